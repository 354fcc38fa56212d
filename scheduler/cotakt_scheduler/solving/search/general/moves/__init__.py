"""Changes to a layout. Each returns whether it made one, and leaves the re-timing to `propagate`."""
