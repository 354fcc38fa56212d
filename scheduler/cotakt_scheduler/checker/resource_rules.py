"""Capacities and downtime."""

from collections import defaultdict
from heapq import heappop, heappush
from operator import itemgetter

from cotakt.v1 import Rule
from cotakt_scheduler.checker.facts import Facts, PlacedTask
from cotakt_scheduler.checker.findings import Findings
from cotakt_scheduler.checker.seconds import Window, overlapping
from cotakt_scheduler.support.wording import listed

# Bounds the size of a violation on a resource of great capacity.
HOLDERS_NAMED = 50

# (start, end, task id, amount, whether it has started)
Hold = tuple[int, int, str, int, bool]


def check_resources(facts: Facts, planned: list[PlacedTask], found: Findings) -> None:
    holds: dict[str, list[Hold]] = defaultdict(list)
    for start, end, task, mode, _, _, started in (*facts.started.values(), *planned):
        for name, amount in mode.resources:
            if amount and start < end:
                holds[name].append((start, end, task.id, amount, started))
    for name, capacity in facts.capacities.items():
        _check_capacity(name, capacity, holds[name], found)
    for name, downtime in facts.downtime.items():
        _check_downtime(name, downtime, holds[name], found)


def _check_capacity(name: str, capacity: int, holds: list[Hold], found: Findings) -> None:
    """No unstarted task takes more than is left. Started work began earlier, so it never tips the balance."""
    holders: list[tuple[int, str, int]] = []
    held = 0
    for start, end, task, amount, started in sorted(holds, key=itemgetter(0)):
        while holders and holders[0][0] <= start:
            held -= heappop(holders)[2]
        held += amount
        if held > capacity and not started:
            tasks = [*(holder for _, holder, _ in holders[:HOLDERS_NAMED]), task]
            description = (
                f"{name} has a capacity of {capacity}, but at {found.time(start)} "
                f"it is asked for {held} by {listed(tasks)}."
            )
            found.add(Rule.RULE_CAPACITY, description, tasks, resources=[name])
        heappush(holders, (end, task, amount))


def _check_downtime(name: str, downtime: list[Window], holds: list[Hold], found: Findings) -> None:
    for start, end, task, _, started in holds:
        hit = overlapping(downtime, start, end)
        if hit.start < hit.stop and not started:
            first, last = downtime[hit.start]
            description = (
                f"{task} holds {name} while it is down, from {found.time(first)} to {found.time(last)}."
            )
            found.add(Rule.RULE_DOWNTIME, description, [task], resources=[name])
