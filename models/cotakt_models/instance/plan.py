"""A plan as arrays: what the solvers hand to one another."""

from typing import NamedTuple

import numpy as np

from cotakt.v1 import Problem, Schedule
from cotakt_models.instance.tables import INDEX, NONE, TIME, Instance, Table


class Plan(NamedTuple):
    """One entry a task, started ones included, but for `crew`."""

    mode: Table  # Counted from the task's first; NONE where it is not placed.
    crew: Table  # The agent in each seat, from the task's `crew_from`; NONE in spare seats.
    start: Table
    end: Table


def empty_plan(instance: Instance) -> Plan:
    count = len(instance.tasks)
    seats = instance.tasks["crew_to"].max(initial=0)
    return Plan(
        np.full(count, NONE, INDEX), np.full(seats, NONE, INDEX), np.zeros(count, TIME), np.zeros(count, TIME)
    )


def write_assignments(schedule: Schedule, plan: Plan, instance: Instance, problem: Problem) -> None:
    """Adds the plan's placed tasks to the schedule, in the problem's ids."""
    agent_ids = [agent.id for agent in problem.agents]
    crew = plan.crew.tolist()
    rows = zip(
        problem.tasks,
        plan.mode.tolist(),
        (plan.start + instance.origin).tolist(),
        (plan.end + instance.origin).tolist(),
        instance.tasks[["crew_from", "crew_to", "started"]].tolist(),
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
