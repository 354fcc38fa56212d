"""The order in which a replay times the tasks: that of their planned starts, with ties resolved."""

from collections import defaultdict
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NONE, Plan, Table
from cotakt_models.instance.tables import INDEX
from cotakt_scheduler.solving.search.ranges import component_labels

Edges = tuple[Table, Table]  # Tails and heads.


class Ordering(NamedTuple):
    """Tasks that each wait for the other's start, as in a batch or a swap of machines, are one group."""

    order: Table  # The placed tasks, each after all that it waits for outside its group.
    ranks: Table  # By task: the place of the first in its group.


def ordering(plan: Plan, steps: Table, links: Table, handovers: Edges) -> Ordering:
    """`handovers` are further edges between tasks that start in one second, and may pass other nodes."""
    turns, tied = (
        _calls_in_turn(plan, steps),
        links.compress(plan.start[links["before"]] == plan.start[links["after"]]),
    )
    tied, mates = tied[~tied["to_end"]], np.flatnonzero(steps["batch"] != NONE)
    edges = [(tied["before"], tied["after"]), (turns[:, 0], turns[:, 1]), handovers]
    edges += [(mates, steps["batch"][mates]), (steps["batch"][mates], mates)]
    nodes = max(len(steps), *(int(ends.max(initial=0)) + 1 for ends in handovers))
    groups = component_labels(nodes, edges, "strong")
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for tails, heads in edges:
        for before, after in zip(groups[tails].tolist(), groups[heads].tolist(), strict=True):
            if before != after:
                sorter.add(after, before)
    depths, sorted_groups = np.zeros(nodes, np.int64), list(sorter.static_order())
    depths[sorted_groups] = np.arange(len(sorted_groups))
    groups = groups[: len(steps)]
    _, firsts, own = np.unique(groups, return_index=True, return_inverse=True)
    order = np.lexsort((plan.turn, plan.end, firsts[own], depths[groups], ~steps["started"], plan.start))
    order = order[plan.mode[order] != NONE]
    ranks, opens = np.zeros(len(steps), np.int64), np.diff(groups[order], prepend=-1) != 0
    ranks[order] = np.maximum.accumulate(np.where(opens, np.arange(len(order)), 0))
    return Ordering(order, ranks)


def _calls_in_turn(plan: Plan, steps: Table) -> Table:
    """Each call, with the task that one of its crew goes on to in the same second."""
    if not steps["call"].any():
        return np.zeros((0, 2), INDEX)
    visits = (steps["call"] | (plan.start < plan.end)) & ~steps["started"]
    tied = np.flatnonzero(visits & np.isin(plan.start, plan.start[steps["call"]]))
    routes = defaultdict(list)
    for task in tied[np.lexsort((plan.turn[tied], plan.end[tied]))].tolist():
        for agent in plan.crew[steps["seats_from"][task] : steps["seats_to"][task]].tolist():
            routes[agent, plan.start[task]].append(task)
    return np.array([pair for route in routes.values() for pair in pairwise(route)], INDEX).reshape(-1, 2)
