"""Validates a site's events, indexes them, and folds them into the state of each task, agent and resource."""
