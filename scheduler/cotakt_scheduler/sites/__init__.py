"""A live site as a fold over its log. Nothing here does I/O or reads a clock: times are passed in."""
