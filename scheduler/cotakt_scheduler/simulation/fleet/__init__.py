"""Simulated outages of a fleet, and the baselines that its learned policy is measured against."""
