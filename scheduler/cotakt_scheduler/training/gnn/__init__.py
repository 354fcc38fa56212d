"""Trains the planner's network: by imitation of the solvers' plans, and then by policy gradient."""
