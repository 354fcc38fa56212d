"""Keeps the crews and the order of the tasks that are about to start."""

import copy

from cotakt.v1 import Assignment, Link, Problem
from cotakt_scheduler.sites.drafting import Draft
from cotakt_scheduler.sites.journal import AGENT, RESOURCE
from cotakt_scheduler.sites.tasks import TaskState


def in_window(problem: Problem, draft: Draft) -> list[Assignment]:
    window = draft.floor.setting("frozen_window")
    return [
        old for old in problem.previous_assignments if window and old.start_time.seconds < draft.now + window
    ]


def with_frozen(problem: Problem, draft: Draft) -> Problem | None:
    """The problem with the crews and order of the next tasks fixed, if there are any to fix."""
    if not (soon := in_window(problem, draft)):
        return None
    frozen, last = copy.deepcopy(problem), dict[str, str]()
    tasks = {task.id: task for task in frozen.tasks}
    busy_until, grace = _busy_until(problem), draft.floor.setting("overrun_grace")
    for old in soon:
        state, task = draft.open[old.task], tasks[old.task]
        if state.is_started or task.pinned_agents or task.HasField("pinned_start_time"):
            continue
        # Otherwise the window would roll on with an overrun, and hold the task however long that took.
        held_up = any(busy_until.get(agent, 0) >= old.start_time.seconds + grace for agent in old.agents)
        if not held_up and _still_possible(old, state, draft):
            task.pinned_agents[:] = old.agents
            for before in sorted({last[agent] for agent in old.agents if agent in last}):
                frozen.links.add(before=before, after=old.task, kind=Link.START_TO_START)
            last |= dict.fromkeys(old.agents, old.task)
    return frozen if last else None


def _busy_until(problem: Problem) -> dict[str, int]:
    """When each agent's work in hand should end."""
    ends = [(task.progress.end_time.seconds, name) for task in problem.tasks for name in task.progress.agents]
    return {name: end for end, name in sorted(ends) if end > problem.start_time.seconds}


def _still_possible(old: Assignment, state: TaskState, draft: Draft) -> bool:
    if old.mode >= len(state.task.modes) or not state.refused_by.isdisjoint(old.agents):
        return False
    needs = [(AGENT, name) for name in old.agents]
    needs += [(RESOURCE, name) for name in state.task.modes[old.mode].resources]
    return draft.down.keys().isdisjoint(needs) and all(name in draft.floor.agents for name in old.agents)
