"""Dispatching as one small tree: trained soft, with an embedding for each planner, then made crisp."""
