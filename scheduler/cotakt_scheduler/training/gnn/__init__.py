"""Trains the planner's network: first on the solvers' plans, then on its own."""
