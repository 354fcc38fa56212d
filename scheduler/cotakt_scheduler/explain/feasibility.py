"""Decides an idea that the search could not fit in: finds a plan that has it, or a proof that none can."""

import copy
from collections.abc import Iterable

from cotakt.v1 import Assignment, Conflict, Problem, Question, Rule, Schedule, Violation
from cotakt_models.errors import InputError
from cotakt_models.subproblems import restricted, starting_from
from cotakt_scheduler.explain.plan_view import PlanView
from cotakt_scheduler.explain.trial_planner import Solver, TrialPlanner
from cotakt_scheduler.explain.what_if import prioritising, starting_before, with_idea

_ROUNDS, _MOST_TASKS = 2, 60


def decide_feasibility(planner: TrialPlanner, idea: Question.Idea) -> Schedule | list[Violation]:
    """A plan with the idea, or else the rules that cannot all be met with it: none if nothing was proved."""
    view = planner.relaxed
    problem = with_idea(_without_broken_rules(planner, idea.task), idea)
    if idea.sooner and (was := view.placements.get(idea.task)):
        problem = starting_before(problem, idea.task, was.start)
    own = {task.id for task in problem.tasks} - view.task_messages.keys()
    search, exact = (prioritising(solve, idea.task) if idea.sooner else solve for solve in planner.solvers)
    try:
        found = _plan_core_first(planner, problem, _linked_to(view, [idea.task]) | own, search)
        found = found or exact(problem)
    except InputError:  # Some task cannot be planned at all, with the idea or without.
        return []
    if found.violations:
        return _demands(found.conflict, idea.task, own)
    return planner.checked(with_idea(view.problem, idea), found.assignments)


def _plan_core_first(
    planner: TrialPlanner, problem: Problem, core: set[str], search: Solver
) -> Schedule | None:
    """Plans the `core` alone, and the rest around it. Tasks that then break a rule join the core."""
    for _ in range(_ROUNDS):
        alone = search(restricted(problem, core | planner.relaxed.started.keys()))
        if alone.violations:
            return None
        kept = [each for each in alone.assignments if each.task in core]
        whole = planner.solvers.search(starting_from(_pinned(problem, kept), kept))
        if not whole.violations:
            return whole
        upset = _linked_to(planner.relaxed, [name for each in whole.violations for name in each.tasks])
        if upset <= core or len(core := core | upset) > _MOST_TASKS:
            break
    return None


def _without_broken_rules(planner: TrialPlanner, name: str) -> Problem:
    """The problem without the rules that the baseline breaks too, which must not count against the idea."""
    broken = {(each.rule, *each.tasks) for each in planner.baseline.violations}
    lost = {each.tasks[0] for each in planner.baseline.violations if each.rule == Rule.RULE_PLACEMENT}
    names = {*(planner.part or planner.relaxed.task_messages)} - lost
    problem = restricted(planner.relaxed.problem, names | {name})
    del problem.previous_assignments[:]
    waiting = names - planner.relaxed.started.keys()
    problem.previous_assignments.extend(each for each in planner.baseline.assignments if each.task in waiting)
    for task in problem.tasks:
        if (Rule.RULE_DEADLINE, task.id) in broken:
            task.ClearField("deadline")
        if (Rule.RULE_PINNED_START, task.id) in broken:
            task.ClearField("pinned_start_time")
    for link in problem.links:
        if (Rule.RULE_MAX_GAP, link.before, link.after) in broken:
            link.ClearField("max_gap")
    return problem


def _linked_to(view: PlanView, names: Iterable[str]) -> set[str]:
    """The waiting tasks that any chain of links leads to."""
    found, pending = set[str](), list(names)
    while pending:
        name = pending.pop()
        if name not in found and name in view.tasks and name not in view.started:
            found.add(name)
            pending += [end for link in view.links[name] for end in (link.before, link.after)]
    return found


def _pinned(given: Problem, kept: list[Assignment]) -> Problem:
    problem, by_task = copy.deepcopy(given), {each.task: each for each in kept}
    for task in problem.tasks:
        if assignment := by_task.get(task.id):
            task.pinned_agents[:] = assignment.agents
            task.pinned_start_time.CopyFrom(assignment.start_time)
    return problem


def _demands(conflict: Conflict, name: str, own: set[str]) -> list[Violation]:
    """The conflict's rules, without its summary, which gives task lengths and so could give away a pace."""
    if name not in conflict.tasks:
        return []
    tasks = [each for each in conflict.tasks if each not in own]
    return [
        Violation(rule=demand.rule, description=demand.description, tasks=tasks)
        for demand in conflict.demands
        if not any(demand.description.startswith(mark) for mark in own)
    ]
