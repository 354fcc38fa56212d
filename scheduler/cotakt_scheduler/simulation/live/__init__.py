"""Simulates a live site from its present state, with and without changes."""
