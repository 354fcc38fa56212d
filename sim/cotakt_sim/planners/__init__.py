"""Simulated planners: noisy, unlike one another, and caring about things that no term captures."""
