"""Training of the graph network and of the fleet policy."""
