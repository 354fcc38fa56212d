"""Finds tasks that need more of some agents or of a resource, within their windows, than there is."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, Table
from cotakt_scheduler.solving.conflicts.cases import CaseInstance
from cotakt_scheduler.solving.conflicts.propagation import Windows, end_of, start_of
from cotakt_scheduler.solving.cpsat.budget import ExactBudget
from cotakt_scheduler.solving.cpsat.ways import Catalog, ModeOption

Team = frozenset[int]
# Bounds the work on a pool of many thousands of tasks.
MOST_STARTS = 500


class Supplier(NamedTuple):
    """An agent or a resource."""

    calendar: int
    ready: int
    capacity: int


class CapacityPool(NamedTuple):
    sources: list[Supplier]
    needs: dict[int, int]  # The least seconds of it that each task takes.


def overloaded_tasks(part: CaseInstance, windows: Windows, budget: ExactBudget) -> list[int]:
    """The fewest tasks found that overload a pool, or none."""
    unstarted = [task for task, started in enumerate(windows.fitter.started) if not started]
    pools = (*_team_pools(part, windows, unstarted, budget), *_resource_pools(part.catalog, unstarted))
    found = [
        tasks
        for pool in pools
        if len(pool.needs) > 1
        for tasks in _overloads(part.catalog, pool, windows, budget)
    ]
    return min(found, key=len, default=[])


def _team_pools(
    part: CaseInstance, windows: Windows, tasks: list[int], budget: ExactBudget
) -> Iterator[CapacityPool]:
    """A team is all who can fill a role, all who can do a task in any way, or everyone."""
    catalog, agents = part.catalog, part.catalog.instance.agents
    seats = {task: [_seats(windows, task, way) for way in catalog.ways(task)] for task in tasks}
    teams = {team for ways in seats.values() for _, roles in ways for team, _ in roles}
    teams |= {Team().union(*(team for _, roles in ways for team, _ in roles)) for ways in seats.values()}
    teams.add(Team().union(*teams))
    teams_of: dict[int, list[Team]] = defaultdict(list)
    for team in sorted(teams, key=sorted):
        for agent in team if team.isdisjoint(part.unbound_agents) else ():
            teams_of[agent].append(team)

    @cache
    def containing(team: Team) -> list[Team]:
        budget.check()
        return [larger for larger in teams_of[min(team, default=-1)] if team <= larger]

    needs: dict[Team, dict[int, int]] = defaultdict(dict)
    for task, ways in seats.items():
        for team in dict.fromkeys(larger for members, _ in ways[0][1] for larger in containing(members)):
            if need := min(_need(way, roles, team) for way, roles in ways):
                needs[team][task] = need
    for team, own in needs.items():
        yield CapacityPool(
            [Supplier(catalog.agent_calendars[a], int(agents["ready"][a]), 1) for a in sorted(team)], own
        )


def _seats(windows: Windows, task: int, way: ModeOption) -> tuple[ModeOption, list[tuple[Team, int]]]:
    return way, [(Team(role.members), len(role.seats)) for role in windows.fitter.roles(task, way)]


def _need(way: ModeOption, roles: list[tuple[Team, int]], team: Team) -> int:
    """The seats of pinned agents come after the way's own, and are some of the same seats."""
    filled = [count if members <= team else 0 for members, count in roles]
    own = len(way.roles)
    return way.shortest * max(sum(filled[:own]), sum(filled[own:]))


def _resource_pools(catalog: Catalog, tasks: list[int]) -> Iterator[CapacityPool]:
    needs: dict[int, dict[int, int]] = defaultdict(dict)
    for task in tasks:
        ways = catalog.ways(task)
        for resource, _ in ways[0].claims:
            if need := min(way.shortest * dict(way.claims).get(resource, 0) for way in ways):
                needs[resource][task] = need
    for resource, own in needs.items():
        capacity, calendar = catalog.instance.resources[resource].item()
        yield CapacityPool([Supplier(calendar, 0, capacity)], own)


def _overloads(
    catalog: Catalog, pool: CapacityPool, windows: Windows, budget: ExactBudget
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
    """The seconds that the pool has given by each time."""
    total = np.zeros(len(times))
    for calendar, ready, capacity in pool.sources:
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
