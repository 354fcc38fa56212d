"""Trains the fleet policy. `run.py` is the script to read first."""
