"""What is known: the validated problem as arrays, with its timing rules."""
