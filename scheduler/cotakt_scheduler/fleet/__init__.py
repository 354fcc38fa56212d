"""Working without the server: baselines, training and the runtime of the fleet policy."""
