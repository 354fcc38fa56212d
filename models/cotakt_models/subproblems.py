"""Copies of a problem with fewer tasks, or with another plan to start from."""

import copy
from collections.abc import Container, Iterable

from cotakt.v1 import Assignment, Problem


def restricted(problem: Problem, names: Container[str]) -> Problem:
    """The problem with only these tasks."""
    part = Problem()
    part.CopyFrom(problem)
    del part.tasks[:], part.links[:], part.previous_assignments[:]
    part.tasks.extend([task for task in problem.tasks if task.id in names])
    part.links.extend([link for link in problem.links if link.after in names and link.before in names])
    part.previous_assignments.extend([old for old in problem.previous_assignments if old.task in names])
    return part


def starting_from(given: Problem, assignments: Iterable[Assignment]) -> Problem:
    """With these laid over its previous assignments."""
    problem, offered = copy.deepcopy(given), {each.task: each for each in assignments}
    starts = [offered.get(old.task, old) for old in given.previous_assignments]
    del problem.previous_assignments[:]
    problem.previous_assignments.extend(sorted(starts, key=lambda each: each.start_time.seconds))
    return problem
