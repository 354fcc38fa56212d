"""What runs on a robot. `Controller` decides, with no I/O of its own, and `runtime` connects it."""
