"""Numbers, durations and times as people write them. Each parser raises `ValueError` with the cause."""
