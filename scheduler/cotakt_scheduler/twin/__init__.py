"""Builds a scenario from a site's log, and checks a scenario against a log."""
