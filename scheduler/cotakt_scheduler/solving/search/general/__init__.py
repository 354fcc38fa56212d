"""The planner that knows every rule: a dispatch rule and simulated annealing, on one representation.

A plan is an order of the tasks plus a mode and crew for each. Every agent and resource is a lane that
serves its tasks in that order, and each task starts as early as its links, lanes and calendars allow.
A change is journalled, re-times only the tasks that it reaches, and is then kept or undone.
"""
