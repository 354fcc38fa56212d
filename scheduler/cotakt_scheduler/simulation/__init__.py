"""Runs policies against the simulated world, checks what they did, and compares them."""
