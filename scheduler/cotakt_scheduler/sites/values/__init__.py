"""Turns choices, past schedules and overrides into lessons, and what was learnt into plans."""
