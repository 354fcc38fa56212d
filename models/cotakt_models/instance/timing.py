"""How long things take and when they can happen. Each rule runs in Python and inside compiled kernels."""

import math
from collections.abc import Callable
from typing import TypeVar, cast

from numba.extending import register_jitable

from cotakt_models.instance.tables import ALWAYS, NEVER, NONE, Instance, Table

Function = TypeVar("Function", bound=Callable[..., object])

RULE_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def rule(function: Function) -> Function:
    """Lets compiled code call a plain Python function."""
    return cast(Function, register_jitable(**RULE_OPTIONS)(function))


@rule
def nearest_second(seconds: float) -> int:
    """A half goes down, so that no valid plan can undercut one that is proved optimal."""
    return math.ceil(min(seconds, NEVER) - 0.5 - 1e-9)


@rule
def type_pair(from_type: int, to_type: int) -> int:
    return int(from_type) * (1 << 31) + int(to_type)


@rule
def route_key(destination: int, human: bool) -> int:
    return 2 * destination + (1 if human else 0)


@rule
def find(table: Table, first: int, end: int, key: int) -> int:
    """The row with this key in a range that is sorted by key, or NONE."""
    while first < end:
        middle = (first + end) >> 1
        if table[middle].key == key:
            return middle
        if table[middle].key < key:
            first = middle + 1
        else:
            end = middle
    return NONE


@rule
def pace_row(instance: Instance, task: int, agent: int) -> int:
    """The row of `factors` and `paces` for the agent on this task, or else on its type, or NONE."""
    facts, worker = instance.tasks[task], instance.agents[agent]
    row = find(instance.factors, facts.paces_from, facts.paces_to, agent)
    return find(instance.factors, worker.factors_from, worker.factors_to, facts.type) if row == NONE else row


@rule
def factor(instance: Instance, task: int, agent: int) -> float:
    """The agent's multiplier of the task's standard time."""
    row = pace_row(instance, task, agent)
    return 1.0 if row == NONE else float(instance.factors[row].factor)


@rule
def travel(instance: Instance, agent: int, origin: int, destination: int) -> int:
    worker = instance.agents[agent]
    if worker.speed == 0 or origin < 0 or origin == destination:
        return 0
    here, there = instance.locations[origin], instance.locations[destination]
    row = find(instance.routes, here.routes_from, here.routes_to, route_key(destination, worker.human))
    if row != NONE:
        return nearest_second(instance.routes[row].distance / worker.speed + instance.routes[row].delay)
    across, along = here.x - there.x, here.y - there.y
    return nearest_second(math.sqrt(across * across + along * along) / worker.speed)


@rule
def changeover(instance: Instance, agent: int, from_type: int, to_type: int) -> int:
    if from_type == NONE:
        return 0
    worker = instance.agents[agent]
    row = find(
        instance.changeovers, worker.changeovers_from, worker.changeovers_to, type_pair(from_type, to_type)
    )
    if row != NONE:
        return int(instance.changeovers[row].duration)
    return 0 if from_type == to_type else int(worker.changeover)


@rule
def window_after(instance: Instance, calendar: int, time: int) -> int:
    """The row of the calendar's first window that ends after `time`, or the end of its rows."""
    first, end = int(instance.calendars[calendar].windows_from), int(instance.calendars[calendar].windows_to)
    while first < end:
        middle = (first + end) >> 1
        if instance.windows[middle].end <= time:
            first = middle + 1
        else:
            end = middle
    return first


@rule
def open_window(instance: Instance, calendar: int, time: int) -> tuple[int, int]:
    """The calendar's first window that ends after `time`, or (NEVER, NEVER)."""
    row = window_after(instance, calendar, time)
    if row == instance.calendars[calendar].windows_to:
        return NEVER, NEVER
    return instance.windows[row].start, instance.windows[row].end


@rule
def set_up_by(instance: Instance, agent: int, free: int, way: int, change: int) -> int:
    """When an agent that is free from `free` can have travelled and changed over. NEVER if it cannot.

    The changeover takes working time and may pause. The travel may happen while the agent is off.
    """
    worker, ready = instance.agents[agent], free + way + change
    if worker.calendar == ALWAYS:
        return ready
    time, left = max(free, 0), change - (int(worker.idled) if free < 0 else 0)
    while left > 0:
        opens, closes = open_window(instance, int(worker.calendar), time)
        if opens >= NEVER:
            return NEVER
        time = max(time, opens)
        ready, left, time = max(ready, time + left), left - (closes - time), closes
    return ready
