"""The compiled engine: a dispatch rule for a first plan, and searches that improve it."""
