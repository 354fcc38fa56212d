"""First come, first served, among plans of equal cost.

The solvers ignore arrival order. Their final plan is rearranged here, in ways that never raise its cost.
"""
