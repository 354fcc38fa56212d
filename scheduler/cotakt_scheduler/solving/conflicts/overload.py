"""Overload checking: finds tasks that need more agent or resource time, within their windows, than exists."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, Table
from cotakt_scheduler.solving.conflicts.propagation import TimeWindows, end_of, start_of
from cotakt_scheduler.solving.conflicts.subproblems import Subinstance
from cotakt_scheduler.solving.cpsat.budget import ExactBudget
from cotakt_scheduler.solving.cpsat.catalog import Catalog, ModeOption

AgentSet = frozenset[int]
# Bounds the work on a pool of many thousands of tasks.
MOST_STARTS = 500


class Supplier(NamedTuple):
    """An agent or a resource."""

    calendar: int
    ready: int
    capacity: int


class CapacityPool(NamedTuple):
    suppliers: list[Supplier]
    needs: dict[int, int]  # The least seconds of it that each task takes.


def overloaded_tasks(subinstance: Subinstance, windows: TimeWindows, budget: ExactBudget) -> list[int]:
    """The fewest tasks found that overload a pool, or none."""
    unstarted = [task for task, started in enumerate(windows.bounds.started) if not started]
    pools = (
        *_agent_pools(subinstance, windows, unstarted, budget),
        *_resource_pools(subinstance.catalog, unstarted),
    )
    found = [
        tasks
        for pool in pools
        if len(pool.needs) > 1
        for tasks in _overloads(subinstance.catalog, pool, windows, budget)
    ]
    return min(found, key=len, default=[])


def _agent_pools(
    subinstance: Subinstance, windows: TimeWindows, tasks: list[int], budget: ExactBudget
) -> Iterator[CapacityPool]:
    """A pool for all who can fill a role, one for all who can do a task in any mode, and one for all."""
    catalog, agents = subinstance.catalog, subinstance.catalog.instance.agents
    seats = {task: [_seats(windows, task, mode) for mode in catalog.modes(task)] for task in tasks}
    groups = {group for modes in seats.values() for _, roles in modes for group, _ in roles}
    groups |= {
        AgentSet().union(*(group for _, roles in modes for group, _ in roles)) for modes in seats.values()
    }
    groups.add(AgentSet().union(*groups))
    groups_of: dict[int, list[AgentSet]] = defaultdict(list)
    for group in sorted(groups, key=sorted):
        for agent in group if group.isdisjoint(subinstance.unbound_agents) else ():
            groups_of[agent].append(group)

    @cache
    def containing(group: AgentSet) -> list[AgentSet]:
        budget.check()
        return [larger for larger in groups_of[min(group, default=-1)] if group <= larger]

    needs: dict[AgentSet, dict[int, int]] = defaultdict(dict)
    for task, modes in seats.items():
        for group in dict.fromkeys(larger for members, _ in modes[0][1] for larger in containing(members)):
            if need := min(_need(mode, roles, group) for mode, roles in modes):
                needs[group][task] = need
    for group, own in needs.items():
        yield CapacityPool(
            [Supplier(catalog.agent_calendars[a], int(agents["ready"][a]), 1) for a in sorted(group)], own
        )


def _seats(
    windows: TimeWindows, task: int, mode: ModeOption
) -> tuple[ModeOption, list[tuple[AgentSet, int]]]:
    return mode, [(AgentSet(role.members), len(role.seats)) for role in windows.bounds.roles(task, mode)]


def _need(mode: ModeOption, roles: list[tuple[AgentSet, int]], group: AgentSet) -> int:
    """The seconds that a mode takes from the group. Pinned agents' roles come last, and repeat its seats."""
    filled = [count if members <= group else 0 for members, count in roles]
    own = len(mode.roles)
    return mode.shortest * max(sum(filled[:own]), sum(filled[own:]))


def _resource_pools(catalog: Catalog, tasks: list[int]) -> Iterator[CapacityPool]:
    needs: dict[int, dict[int, int]] = defaultdict(dict)
    for task in tasks:
        modes = catalog.modes(task)
        for resource, _ in modes[0].claims:
            if need := min(mode.shortest * dict(mode.claims).get(resource, 0) for mode in modes):
                needs[resource][task] = need
    for resource, own in needs.items():
        capacity, calendar = catalog.instance.resources[resource].item()
        yield CapacityPool([Supplier(calendar, 0, capacity)], own)


def _overloads(
    catalog: Catalog, pool: CapacityPool, windows: TimeWindows, budget: ExactBudget
) -> Iterator[list[int]]:
    """For each earliest start, the first latest end by which the tasks between them do not fit."""
    tasks = np.array(sorted(pool.needs, key=lambda task: windows.latest[end_of(task)]))
    starts = np.array([windows.earliest[start_of(task)] for task in tasks.tolist()])
    ends = np.array([windows.latest[end_of(task)] for task in tasks.tolist()])
    needs = np.array([pool.needs[task] for task in tasks.tolist()], float)
    openings = np.unique(starts)[:: 1 + len(tasks) // MOST_STARTS]
    by_end, by_opening = np.split(_supply(catalog, pool, np.concatenate([ends, openings])), [len(ends)])
    for opening, gone in zip(openings.tolist(), by_opening.tolist(), strict=True):
        budget.check()
        inside = np.where(starts >= opening, needs, 0)
        supply = by_end - gone
        # The margin keeps rounding in very large sums from passing for a proof.
        over = np.flatnonzero((inside > 0) & (np.cumsum(inside) > supply + 1e-12 * by_end))
        if len(over):
            largest_first = np.argsort(-inside[: over[0] + 1], kind="stable")
            enough = np.searchsorted(np.cumsum(inside[largest_first]), supply[over[0]], side="right") + 1
            yield tasks[largest_first[:enough]].tolist()


def _supply(catalog: Catalog, pool: CapacityPool, times: Table) -> Table:
    """The seconds of capacity that the pool supplies up to each time."""
    total = np.zeros(len(times))
    for calendar, ready, capacity in pool.suppliers:
        first, end = catalog.instance.calendars[calendar].item()
        rows = catalog.instance.windows[first:end]
        if len(rows):
            opens = np.clip(rows["start"], 0, NEVER)
            lengths = np.minimum(rows["end"], NEVER) - opens
            until = np.maximum(times, ready)
            current = np.maximum(np.searchsorted(opens, until, side="right") - 1, 0)
            given = (np.cumsum(lengths) - lengths)[current] + np.clip(
                until - opens[current], 0, lengths[current]
            )
            total += float(capacity) * given
    return total
