"""Changes to a solution. Each returns whether it made one, and leaves the re-timing to `propagate`."""
