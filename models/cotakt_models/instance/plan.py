"""A plan as arrays: what the solvers hand to one another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cotakt.v1 import Problem, Schedule
from cotakt_models.indexed import PlannedActivity
from cotakt_models.instance.activities import planned_activities
from cotakt_models.instance.tables import ACTIVITY, FLAG, INDEX, NONE, TIME, Instance, Table


class Plan(NamedTuple):
    """One entry for each task, started ones included, unless a comment says otherwise."""

    mode: Table  # Counted from the task's first; NONE where it is not placed.
    crew: Table  # The agent in each seat, from the task's `crew_from`; NONE in spare seats.
    start: Table
    end: Table
    turn: Table  # Orders the calls that fall in one second, from the lowest. It is never negative.
    holder: Table  # The agent of each hold; NONE for a resource, or where the hold is void.
    skipped: Table  # Whether each job is left out by choice. Its tasks are then not placed.
    activities: Table  # Each task's are from its `activities_from`.

    def copy(self) -> "Plan":
        return Plan(*(column.copy() for column in self))

    def assign(self, source: "Plan") -> None:
        for mine, theirs in zip(self, source, strict=True):
            mine[:] = theirs


def empty_plan(instance: Instance) -> Plan:
    count = len(instance.tasks)
    seats = instance.tasks["crew_to"].max(initial=0)
    start, end = np.zeros((2, count), TIME)
    mode, crew, holder = (np.full(size, NONE, INDEX) for size in (count, seats, len(instance.holds)))
    skipped, activities = (
        np.zeros(len(instance.skip_costs), FLAG),
        np.zeros(len(instance.previous_activities), ACTIVITY),
    )
    return Plan(mode, crew, start, end, np.zeros(count, INDEX), holder, skipped, activities)


def stated_modes(plan: Plan, instance: Instance) -> tuple[Table, Table]:
    """Each task's mode as the problem counts them, and whether it has overtime."""
    first, end = instance.tasks["modes_from"], instance.tasks["modes_to"]
    overtime = instance.modes["overtime"][first + np.maximum(plan.mode, 0)]
    return plan.mode - overtime * (end - first) // 2, overtime


def compiled_modes(tasks: Table, modes: Table, stated: Table, overtime: Table) -> Table:
    """The reverse of `stated_modes`, for some rows of tasks. NONE for a mode that is not there."""
    is_doubled = modes["overtime"][tasks["modes_to"] - 1]
    count = (tasks["modes_to"] - tasks["modes_from"]) >> is_doubled
    return np.where((stated >= 0) & (stated < count), stated + count * (overtime & is_doubled), NONE)


def activities_by_task(
    plan: Plan, instance: Instance, tasks: Table, agents: Sequence[str], resources: Sequence[str]
) -> dict[int, tuple[PlannedActivity, ...]]:
    """For those of these tasks that are placed and have any."""
    used, rows = np.append(0, np.cumsum(plan.activities["kind"] > 0)), instance.tasks
    firsts, ends = rows["activities_from"], rows["activities_to"]
    tasks = tasks[(used[ends[tasks]] > used[firsts[tasks]]) & (plan.mode[tasks] != NONE)]
    return {
        task: planned_activities(
            plan.activities[firsts[task] : ends[task]], agents, resources, instance.origin
        )
        for task in tasks.tolist()
    }


def calls(plan: Plan, instance: Instance) -> Table:
    """Whether each task is a call: one of no length at a location, which its crew has yet to reach."""
    tasks = instance.tasks
    is_call: Table = (plan.start == plan.end) & (plan.mode != NONE) & (tasks["location"] != NONE)
    is_call &= ~tasks["started"] & (np.append(plan.crew, NONE)[tasks["crew_from"]] != NONE)
    is_call &= tasks["crew_from"] < tasks["crew_to"]
    return is_call


def write_assignments(schedule: Schedule, plan: Plan, instance: Instance, problem: Problem) -> None:
    """Adds the plan's tasks, holds and skipped jobs to `schedule`, in the ids of the compiled `problem`."""
    agent_ids = [agent.id for agent in problem.agents]
    crew = plan.crew.tolist()
    tasks, order = problem.tasks[:], _listing(plan, instance)
    modes, overtime = stated_modes(plan, instance)
    rows = zip(
        [tasks[number] for number in order.tolist()],
        modes[order].tolist(),
        (plan.start[order] + instance.origin).tolist(),
        (plan.end[order] + instance.origin).tolist(),
        instance.tasks[["crew_from", "crew_to", "started"]][order].tolist(),
        strict=True,
    )
    for task, mode, start, end, (crew_from, crew_to, started) in rows:
        if mode != NONE:
            assignment = schedule.assignments.add(
                task=task.id,
                mode=task.progress.mode if started else mode,
                agents=[agent_ids[agent] for agent in crew[crew_from:crew_to] if agent != NONE],
            )
            assignment.start_time.seconds = start
            assignment.end_time.seconds = end
    if overtime.any() or len(plan.activities):
        placed = order[plan.mode[order] != NONE]
        added = activities_by_task(plan, instance, placed, agent_ids, [each.id for each in problem.resources])
        for task, assignment in zip(placed.tolist(), schedule.assignments[-len(placed) :], strict=False):
            assignment.overtime = bool(overtime[task])
            assignment.activities.extend([each.message() for each in added.get(task, ())])
    for hold, agent in zip(problem.holds, plan.holder.tolist(), strict=True):
        if agent != NONE:
            schedule.holds.add(id=hold.id, agent=agent_ids[agent])
    skipped = np.flatnonzero(plan.skipped[instance.tasks["job"]]).tolist()
    schedule.skipped_jobs.extend(dict.fromkeys(tasks[number].job for number in skipped))


def _listing(plan: Plan, instance: Instance) -> Table:
    """The tasks in the problem's order, except that calls within one second are in the order made."""
    order, tied = np.arange(len(instance.tasks)), np.flatnonzero(calls(plan, instance))
    places = tied[np.argsort(plan.start[tied], kind="stable")]
    order[places] = tied[np.lexsort((plan.turn[tied], plan.start[tied]))]
    return order
