"""The solves that learning needs. Each has a limit of moves, so that it gives the same on any machine."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise

import cotakt_scheduler
from cotakt.v1 import Assignment, Problem, Schedule
from cotakt_models.indexed import IndexedProblem, Placement, placements_of
from cotakt_models.objective import with_default
from cotakt_models.plain_plans import schedule_of
from cotakt_models.replans import Frozen, Replan, Replanner, Step
from cotakt_models.subproblems import restricted
from cotakt_models.timing.holds import held_seats
from cotakt_models.validation.limits import MAX_SKIP_COST, MAX_WEIGHT
from cotakt_models.values.terms import LATE, Array, objective, vector

Solve = Callable[[Problem, int], Schedule]  # With this many moves. Raises InputError.


def solve_here(problem: Problem, moves: int) -> Schedule:
    plain = Problem(plain_plan=True)  # Planners compare plans by their planned terms.
    plain.MergeFrom(problem)
    return cotakt_scheduler.solve(plain, solver="search", iteration_limit=moves, threads=1)


def solve_with_weights(weights: Array, problem: Problem, solve: Solve, moves: int) -> Schedule:
    """Solves the problem in `moves` moves, with these weights in place of those that are learnt.

    Earliness and the costs of skipping keep their worth against lateness.
    """
    weighted = copy.deepcopy(problem)
    weighted.objective.CopyFrom(objective(weights))
    if problem.objective.earliness or problem.jobs:
        given = vector(with_default(problem.objective))
        scale = weights[LATE] / given[LATE] if given[LATE] else weights.sum() / (given.sum() or weights.sum())
        weighted.objective.earliness = min(MAX_WEIGHT, scale * problem.objective.earliness)
        for job in [job for job in weighted.jobs if job.HasField("skip_cost")]:
            job.skip_cost = min(MAX_SKIP_COST, scale * job.skip_cost)
    return solve(weighted, moves)


def follow(guide: Iterable[Assignment], problem: IndexedProblem, replanner: Replanner) -> Schedule:
    """Plans with the guide's crews and order, and each task as early as it can be."""
    request = following(guide, problem, Replan(Step.RETIME, 0, 1))
    # Retiming alone would let a task jump into an earlier gap, though the planner had left it for later.
    answer = replanner(problem, request._replace(frozen=Frozen(order=successions(request.guide))))
    if answer.violations:
        answer = min(answer, replanner(problem, request), key=lambda each: len(each.violations))
    return schedule_of(problem, answer)


def successions(guide: Mapping[str, Placement | None]) -> tuple[tuple[str, str], ...]:
    """The pairs of tasks that an agent does one after the other."""
    routes = defaultdict(list)
    for place, name in sorted((place, name) for name, place in guide.items() if place):
        for agent in place.agents if place.start < place.end else ():
            routes[agent].append(name)
    return tuple(dict.fromkeys(pair for route in routes.values() for pair in pairwise(route)))


def following(guide: Iterable[Assignment], problem: IndexedProblem, request: Replan) -> Replan:
    """The request with the guide in place of the whole previous plan. Its crews say whom holds keep."""
    tasks = problem.tasks
    works = [w for w in guide if w.task in tasks and not tasks[w.task].task.HasField("progress")]
    holders: dict[str, str] = {}
    for work in sorted(works, key=lambda work: -work.start_time.seconds) if problem.holds else ():
        holders.update(held_seats(tasks[work.task].task, work.mode, work.agents[:]))
    return request._replace(
        guide=dict.fromkeys(problem.previous) | placements_of(works), guide_holders=holders
    )


def sample(problem: Problem, most: int) -> Problem:
    """A problem of the first `most` unstarted tasks, taken job by job, with no previous plan."""
    ranks: dict[str, int] = {}
    waiting = [task for task in problem.tasks if not task.HasField("progress")]
    waiting.sort(key=lambda task: ranks.setdefault(task.job or task.id, len(ranks)))
    part = restricted(problem, {task.id for task in waiting[:most]}, supplied=True)
    part.ClearField("jobs")  # Plans that skip different jobs cannot be compared by their terms.
    part.ClearField("previous_assignments")
    part.ClearField("deadline_confidence")
    return part
