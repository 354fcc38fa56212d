"""Runs CP-SAT on its own, without the rest of `solve`."""

import math

from cotakt.v1 import Schedule
from cotakt_models.instance import compile_problem, write_assignments
from cotakt_scheduler.solving.cpsat import solve_exactly


def as_schedule(plan, problem):
    schedule = Schedule(status=Schedule.FEASIBLE)
    write_assignments(schedule, plan, compile_problem(problem), problem)
    return schedule


def exact(problem, **options):
    """The outcome, and its plan as a schedule if it has one."""
    outcome = solve_exactly(compile_problem(problem), **options)
    return outcome, outcome.plan and as_schedule(outcome.plan, problem)


def optimum(problem):
    """The proved lowest cost, or infinity where no plan is valid."""
    outcome, schedule = exact(problem)
    assert outcome.proved
    return outcome.lower_bound if schedule else math.inf
