"""Limits, wording and process settings that every room may use."""
