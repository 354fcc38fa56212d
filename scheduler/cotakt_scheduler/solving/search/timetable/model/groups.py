"""Groups of tasks that must be placed together, and bundles of groups that belong to one job."""

from collections import defaultdict
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, NONE, Instance, Table
from cotakt_models.instance.tables import INDEX, record
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.ranges import among, component_labels, group_by
from cotakt_scheduler.solving.search.timetable.model.bounds import SeatPairs

GROUP = record(tasks_from=INDEX, tasks_to=INDEX, holds_from=INDEX, holds_to=INDEX, bundle=INDEX)
Edges = tuple[Table, Table]


class Groups(NamedTuple):
    """Started work is in no group."""

    rows: Table
    tasks: Table  # By group, and within each in the order of placing.
    holds: Table  # By group.
    bundled: Table  # The groups by bundle.
    bundle_bounds: Table


def find_groups(instance: Instance, graph: PrecedenceGraph, pairs: SeatPairs) -> tuple[Groups, Table]:
    """Returns the groups, and each task's. A group takes in all that links put between its tasks."""
    count, links, holds = len(instance.tasks), instance.links, instance.holds
    waiting, numbers = ~instance.tasks["started"], np.arange(len(instance.holds))
    limits = links.compress((links["max_gap"] < NEVER) & waiting[links["before"]])
    members = np.concatenate([holds["first"], holds["last"], pairs.task])
    vertices = count + np.concatenate([numbers, numbers, pairs.hold])
    members, vertices = members[waiting[members]], vertices[waiting[members]]
    forward = links["before"], links["after"]
    ties = [(limits["after"], limits["before"]), (members, vertices), (vertices, members)]
    labels = component_labels(count + len(holds), [forward, *ties], "strong")

    in_order = graph.link_order[graph.link_order < count]
    in_order = in_order[waiting[in_order]]
    used, firsts = np.unique(labels[in_order], return_index=True)
    renumbered = np.full(len(labels), NONE)
    renumbered[used[np.argsort(firsts)]] = np.arange(len(used))
    group_of, hold_group = renumbered[labels[:count]], renumbered[labels[count:]]

    rows = np.zeros(len(used), GROUP)
    by_group, bounds = group_by(group_of[in_order], len(rows))
    rows["tasks_from"], rows["tasks_to"], tasks = bounds[:-1], bounds[1:], in_order[by_group]
    held, bounds = group_by(hold_group, len(rows))
    rows["holds_from"], rows["holds_to"] = bounds[:-1], bounds[1:]
    if len(holds):
        _put_holds_in_order(instance, pairs, group_of, rows, tasks)
    rows["bundle"] = _bundles(instance, group_of, len(rows))
    bundled, bundle_bounds = group_by(rows["bundle"], rows["bundle"].max(initial=NONE) + 1)
    return Groups(rows, *(table.astype(INDEX) for table in (tasks, held, bundled, bundle_bounds))), group_of


def _put_holds_in_order(
    instance: Instance, pairs: SeatPairs, group_of: Table, rows: Table, tasks: Table
) -> None:
    """Where links allow, a hold's first task is placed before its others, and its last after them."""
    holds, links, count = instance.holds, instance.links, len(group_of)
    edges: list[Edges] = [(links["before"], links["after"])]
    for tails, heads in (
        (holds["first"][pairs.hold], pairs.task),
        (holds["first"], holds["last"]),
        (pairs.task, holds["last"][pairs.hold]),
    ):
        cycle = component_labels(count, [*edges, (tails, heads)], "strong")
        edges.append((tails[cycle[tails] != cycle[heads]], heads[cycle[tails] != cycle[heads]]))
    tails, heads = (np.concatenate(ends) for ends in zip(*edges, strict=True))
    inside = (group_of[tails] == group_of[heads]) & (group_of[tails] != NONE)
    tails, heads, steps = tails[inside], heads[inside], np.zeros(count, INDEX)
    steps[tasks] = np.arange(len(tasks))
    unsorted = among(group_of[tails], group_of[tails[steps[tails] > steps[heads]]])
    sorters: defaultdict[int, TopologicalSorter[int]] = defaultdict(TopologicalSorter)
    for tail, head in zip(tails[unsorted].tolist(), heads[unsorted].tolist(), strict=True):
        sorters[int(group_of[tail])].add(head, tail)
    for group, sorter in sorters.items():
        own = tasks[rows["tasks_from"][group] : rows["tasks_to"][group]]
        for task in own.tolist():
            sorter.add(task)
        own[:] = list(sorter.static_order())


def _bundles(instance: Instance, group_of: Table, count: int) -> Table:
    """A bundle is a job, or tasks with no job that are linked."""
    tasks, links = instance.tasks, instance.links
    waiting = np.flatnonzero(group_of != NONE)
    loose = links.compress(~tasks["in_job"][links["before"]] & ~tasks["in_job"][links["after"]])
    edges = [
        (group_of[waiting], count + tasks["job"][waiting]),
        (count + tasks["job"][loose["before"]], count + tasks["job"][loose["after"]]),
    ]
    return component_labels(count + len(instance.job_releases), edges)[:count]
