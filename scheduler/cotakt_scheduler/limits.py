"""The range of a solve's options, wherever they come in."""

DEFAULT_TIME_LIMIT = 5.0
LONGEST_TIME_LIMIT = 24 * 3600.0
MOST_THREADS = 256
