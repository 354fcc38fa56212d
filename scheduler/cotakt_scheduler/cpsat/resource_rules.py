"""The rules on resources."""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from ortools.sat.python.cp_model import IntervalVar, IntVar

from cotakt_scheduler.cpsat.model import Model
from cotakt_scheduler.cpsat.variables import Hold, StartedTask, TaskVariables, any_of


class Use(NamedTuple):
    interval: IntervalVar
    amount: int | IntVar
    least: int
    most: int


def share_resources(model: Model) -> None:
    """Unstarted tasks hold no more of a resource than started work and downtime leave."""
    claims: dict[int, list[tuple[Hold, int]]] = defaultdict(list)
    taken: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    for task in model.tasks:
        if isinstance(task, StartedTask):
            for resource, amount in task.way.claims:
                taken[resource].append((0, task.latest, amount))
            continue
        for hold in task.resource_holds:
            for resource, amount in hold.way.claims:
                claims[resource].append((hold, amount))
    for resource, holds in model.each(claims.items()):
        capacity, calendar = model.instance.resources[resource].item()
        down = model.catalog.closed_between(calendar, 0, max(hold.task.latest for hold, _ in holds))
        blocked = _blocked(
            model, taken[resource] + [(first, last, capacity) for first, last in down], capacity
        )
        by_task: dict[TaskVariables, list[tuple[Hold, int]]] = defaultdict(list)
        for hold, amount in holds:
            if amount > capacity:
                model.sat.add_bool_or([~hold.literal])
            else:
                by_task[hold.task].append((hold, amount))
        _keep_capacity(model, [_use(model, *own) for own in by_task.items()] + blocked, capacity)


def _use(model: Model, task: TaskVariables, claims: list[tuple[Hold, int]]) -> Use:
    """What a task holds of one resource, in whichever mode."""
    holds, amounts = zip(*claims, strict=True)
    held = any_of(model.sat, [hold.literal for hold in holds])
    interval = task.interval(held, min(h.shortest for h in holds), max(h.longest for h in holds))
    least, most = min(amounts), max(amounts)
    if least == most:
        return Use(interval, least, least, most)
    amount = model.sat.new_int_var(least, most, "")
    for hold, own in claims:
        model.sat.add(amount == own).only_enforce_if(hold.literal)
    return Use(interval, amount, least, most)


def _blocked(model: Model, uses: list[tuple[int, int, int]], capacity: int) -> list[Use]:
    """How much is unavailable when. Started work is a fact, even where it is over the capacity."""
    changes: Counter[int] = Counter()
    for start, end, amount in uses:
        changes[start] += amount
        changes[end] -= amount
    blocked, level = [], 0
    for start, end in pairwise(sorted(changes)):
        if level := level + changes[start]:
            amount = min(level, capacity)
            blocked.append(Use(model.fixed_interval(start, end), amount, amount, amount))
    return blocked


def _keep_capacity(model: Model, uses: list[Use], capacity: int) -> None:
    if sum(use.most for use in uses) <= capacity:
        return
    intervals = [use.interval for use in uses]
    if 2 * min(use.least for use in uses) > capacity:
        model.sat.add_no_overlap(intervals)
    else:
        model.sat.add_cumulative(intervals, [use.amount for use in uses], capacity)
