"""The simulated world: generated factories and hospitals."""
