"""The graph neural network that makes first plans: its architecture, torch modules and weights."""
