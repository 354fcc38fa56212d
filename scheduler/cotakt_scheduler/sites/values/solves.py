"""The solves that learning needs. Each has a limit of moves, so that it gives the same on any machine."""

import copy
from collections.abc import Callable, Iterable

import cotakt_scheduler
from cotakt.v1 import Assignment, Objective, Problem, Schedule
from cotakt_models.subproblems import restricted
from cotakt_models.values.terms import Array, objective

Solve = Callable[[Problem, int], Schedule]  # With this many moves. Raises InputError.


def solve_here(problem: Problem, moves: int) -> Schedule:
    return cotakt_scheduler.solve(problem, solver="search", iteration_limit=moves, threads=1)


def solve_with_weights(weights: Array, problem: Problem, solve: Solve, moves: int) -> Schedule:
    """Solves the problem in `moves` moves, with these weights in place of its objective."""
    weighted = copy.deepcopy(problem)
    weighted.objective.CopyFrom(objective(weights))
    return solve(weighted, moves)


def follow(guide: Iterable[Assignment], problem: Problem, solve: Solve) -> Schedule:
    """Plans with the guide's crews and order, and each task as early as it can be."""
    return solve(to_follow(guide, problem), 1)


def to_follow(guide: Iterable[Assignment], problem: Problem) -> Problem:
    """The problem whose best plan is the guide's, as far as the hard rules allow."""
    guided = copy.deepcopy(problem)
    del guided.previous_assignments[:]
    guided.previous_assignments.extend(guide)
    guided.objective.CopyFrom(Objective(reassignment=1))
    guided.ClearField("deadline_confidence")
    return guided


def sample(problem: Problem, most: int) -> Problem:
    """A problem of the first `most` unstarted tasks, taken job by job, with no previous plan."""
    ranks: dict[str, int] = {}
    waiting = [task for task in problem.tasks if not task.HasField("progress")]
    waiting.sort(key=lambda task: ranks.setdefault(task.job or task.id, len(ranks)))
    part = restricted(problem, {task.id for task in waiting[:most]})
    part.ClearField("previous_assignments")
    part.ClearField("deadline_confidence")
    return part
