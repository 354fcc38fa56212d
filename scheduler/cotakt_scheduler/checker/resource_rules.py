"""Capacities and downtime."""

from collections import defaultdict
from heapq import heappop, heappush
from operator import itemgetter

from cotakt.v1 import Rule
from cotakt_scheduler.checker.parsed_problem import ParsedProblem, PlacedTask
from cotakt_scheduler.checker.seconds import Window, overlapping
from cotakt_scheduler.checker.violation_log import ViolationLog
from cotakt_scheduler.support.wording import listed

# Bounds the size of a violation on a resource of great capacity.
HOLDERS_NAMED = 50

# (start, end, task id, amount, whether it has started)
Hold = tuple[int, int, str, int, bool]


def check_resources(parsed: ParsedProblem, planned: list[PlacedTask], log: ViolationLog) -> None:
    holds: dict[str, list[Hold]] = defaultdict(list)
    for start, end, task, mode, _, _, started in (*parsed.started.values(), *planned):
        for name, amount in mode.resources:
            if amount and start < end:
                holds[name].append((start, end, task.id, amount, started))
    for name, capacity in parsed.capacities.items():
        _check_capacity(name, capacity, holds[name], log)
    for name, downtime in parsed.downtime.items():
        _check_downtime(name, downtime, holds[name], log)


def _check_capacity(name: str, capacity: int, holds: list[Hold], log: ViolationLog) -> None:
    """Sweeps the starts in order: no unstarted task may take more than is left."""
    holders: list[tuple[int, str, int]] = []
    held = 0
    for start, end, task, amount, started in sorted(holds, key=itemgetter(0)):
        while holders and holders[0][0] <= start:
            held -= heappop(holders)[2]
        held += amount
        if held > capacity and not started:
            tasks = [*(holder for _, holder, _ in holders[:HOLDERS_NAMED]), task]
            description = (
                f"{name} has a capacity of {capacity}, but at {log.time(start)} "
                f"it is asked for {held} by {listed(tasks)}."
            )
            log.add(Rule.RULE_CAPACITY, description, tasks, resources=[name])
        heappush(holders, (end, task, amount))


def _check_downtime(name: str, downtime: list[Window], holds: list[Hold], log: ViolationLog) -> None:
    for start, end, task, _, started in holds:
        hit = overlapping(downtime, start, end)
        if hit.start < hit.stop and not started:
            first, last = downtime[hit.start]
            description = f"{task} holds {name} while it is down, from {log.time(first)} to {log.time(last)}."
            log.add(Rule.RULE_DOWNTIME, description, [task], resources=[name])
