"""The rules on resources."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from ortools.sat.python.cp_model import IntervalVar

from cotakt_scheduler.solving.cpsat.model import SchedulingModel
from cotakt_scheduler.solving.cpsat.variables import Hold, StartedTask, TaskVariables, any_of


def share_resources(model: SchedulingModel) -> None:
    """Unstarted tasks hold no more of a resource than started work and downtime leave."""
    claims: dict[int, list[tuple[Hold, int]]] = defaultdict(list)
    taken: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    for task in model.tasks:
        if isinstance(task, StartedTask):
            for resource, amount in task.mode.claims:
                taken[resource].append((0, task.latest, amount))
            continue
        for hold in task.resource_holds:
            for resource, amount in hold.mode.claims:
                claims[resource].append((hold, amount))
    for resource, holds in model.each(claims.items()):
        capacity, calendar = model.instance.resources[resource].item()
        down = model.catalog.closed_between(calendar, 0, max(hold.task.latest for hold, _ in holds))
        blocked = _blocked(
            model, taken[resource] + [(first, last, capacity) for first, last in down], capacity
        )
        by_task: dict[TaskVariables, dict[int, list[Hold]]] = defaultdict(dict)
        for hold, amount in holds:
            if amount > capacity:
                model.sat.add_bool_or([~hold.literal])
            else:
                by_task[hold.task].setdefault(amount, []).append(hold)
        uses = [use for task, by_amount in by_task.items() for use in _uses(model, task, by_amount)]
        _keep_capacity(model, uses + blocked, capacity)


def _uses(
    model: SchedulingModel, task: TaskVariables, by_amount: dict[int, list[Hold]]
) -> Iterator[tuple[IntervalVar, int]]:
    """An interval for each amount. With both length and amount variable, OR-Tools 9.15 can prove too much."""
    for amount, holds in by_amount.items():
        held = any_of(model.sat, [hold.literal for hold in holds])
        shortest, longest = min(hold.shortest for hold in holds), max(hold.longest for hold in holds)
        yield task.interval(held, shortest, longest, copy=len(by_amount) > 1), amount


def _blocked(
    model: SchedulingModel, uses: list[tuple[int, int, int]], capacity: int
) -> list[tuple[IntervalVar, int]]:
    """Fixed intervals for the capacity that is unavailable. Started work may exceed the capacity."""
    changes: Counter[int] = Counter()
    for start, end, amount in uses:
        changes[start] += amount
        changes[end] -= amount
    blocked, level = [], 0
    for start, end in pairwise(sorted(changes)):
        if level := level + changes[start]:
            blocked.append((model.fixed_interval(start, end), min(level, capacity)))
    return blocked


def _keep_capacity(model: SchedulingModel, uses: list[tuple[IntervalVar, int]], capacity: int) -> None:
    intervals, amounts = [interval for interval, _ in uses], [amount for _, amount in uses]
    if sum(amounts) <= capacity:
        return
    if 2 * min(amounts) > capacity:
        model.sat.add_no_overlap(intervals)
    else:
        model.sat.add_cumulative(intervals, amounts, capacity)
