"""The graph network that makes first plans: its shape, its torch form and its weights."""
