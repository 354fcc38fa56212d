"""Plans the work of mixed teams of people and robots."""
