"""The rules on resources."""

from collections import Counter, defaultdict
from itertools import pairwise

from ortools.sat.python.cp_model import IntervalVar

from cotakt_scheduler.cpsat.model import Model
from cotakt_scheduler.cpsat.variables import Hold, StartedTask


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
        for hold, amount in holds:
            if amount > capacity:
                model.sat.add_bool_or([~hold.literal])
        uses = [(hold.interval, amount) for hold, amount in holds if amount <= capacity]
        _keep_capacity(model, uses + blocked, capacity)


def _blocked(model: Model, uses: list[tuple[int, int, int]], capacity: int) -> list[tuple[IntervalVar, int]]:
    """How much is unavailable when. Started work is a fact, even where it is over the capacity."""
    changes: Counter[int] = Counter()
    for start, end, amount in uses:
        changes[start] += amount
        changes[end] -= amount
    blocked, level = [], 0
    for start, end in pairwise(sorted(changes)):
        if level := level + changes[start]:
            blocked.append((model.fixed_interval(start, end), min(level, capacity)))
    return blocked


def _keep_capacity(model: Model, uses: list[tuple[IntervalVar, int]], capacity: int) -> None:
    intervals, amounts = [interval for interval, _ in uses], [amount for _, amount in uses]
    if sum(amounts) <= capacity:
        return
    if 2 * min(amounts) > capacity:
        model.sat.add_no_overlap(intervals)
    else:
        model.sat.add_cumulative(intervals, amounts, capacity)
