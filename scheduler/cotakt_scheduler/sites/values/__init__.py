"""Learns planners' values from their answers, past schedules and overrides, and plans by dispatch trees."""
