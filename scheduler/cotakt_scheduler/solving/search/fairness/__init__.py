"""First come, first served, among plans of equal cost.

No solver knows of it. The plan that they end with is rearranged, in ways that never raise its cost.
"""
