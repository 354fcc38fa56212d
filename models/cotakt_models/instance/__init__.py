"""A validated problem as arrays, and a plan for it. `timing` and `fitting` hold the rules on time."""

from cotakt_models.instance.compiler import compile_problem
from cotakt_models.instance.plan import Plan, empty_plan, write_assignments
from cotakt_models.instance.tables import ALWAYS, DIFFERENT, NEVER, NONE, SAME, Instance, Table
from cotakt_models.timing.durations import STRAIN_UNITS

__all__ = [
    "ALWAYS",
    "DIFFERENT",
    "NEVER",
    "NONE",
    "SAME",
    "STRAIN_UNITS",
    "Instance",
    "Plan",
    "Table",
    "compile_problem",
    "empty_plan",
    "write_assignments",
]
