"""Builds the problem that a site poses, replans it, and decides whether to publish the result."""
