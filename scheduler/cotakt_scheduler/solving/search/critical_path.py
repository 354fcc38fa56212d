"""Earliest and latest times by links alone, as in the critical path method."""

import numpy as np

from cotakt_models.instance import NEVER, Instance, Table
from cotakt_models.instance.tables import FACTOR
from cotakt_models.instance.timing import factor, nearest_second
from cotakt_scheduler.solving.kernels import borrow, entry, kernel
from cotakt_scheduler.solving.search.openings import index_windows
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph, build_precedence_graph
from cotakt_scheduler.solving.search.ranges import median
from cotakt_scheduler.solving.search.scarcity import set_prices
from cotakt_scheduler.solving.search.seating import seats_alike


def analysed_graph(instance: Instance) -> PrecedenceGraph:
    """The instance's precedence graph, with least durations, time bounds and agents' prices."""
    graph = build_precedence_graph(instance)
    _analyse(instance, graph, np.zeros(len(instance.seats), FACTOR))
    set_prices(instance, graph)
    work = graph.nodes["least_work"][graph.nodes["movable"]]
    if not len(work := work[work > 0]):
        return graph
    return graph._replace(typical_work=float(np.minimum(work, 4 * median(work)).mean()))


@entry
def _analyse(whole_instance: Instance, whole_graph: PrecedenceGraph, known: Table) -> None:
    """`known` has room for each crew's least factor, keyed by the last type that it was worked out for."""
    instance, graph = borrow(whole_instance), borrow(whole_graph)
    least_work, queue = graph.least_work, graph.link_order
    for task in range(len(instance.tasks)):
        least = NEVER
        for mode in range(instance.tasks[task].modes_from, instance.tasks[task].modes_to):
            least_work[mode] = _least_work(instance, task, mode, known)
            least = min(least, least_work[mode])
        graph.nodes[task].least_work = least
    index_windows(instance, graph)
    _forward_pass(graph)
    for place in range(len(graph.nodes) - 1, -1, -1):
        _backward_pass(instance, graph, queue[place])


@kernel
def _least_work(instance: Instance, task: int, mode: int, known: Table) -> int:
    mode_row, facts = instance.modes[mode], instance.tasks[task]
    if facts.started or mode_row.seats_from == mode_row.seats_to:
        return nearest_second(mode_row.standard)
    if facts.paces_from < facts.paces_to:
        return nearest_second(mode_row.standard * _least_factor(instance, task, mode))
    last, kind = known[mode_row.seats_from], facts.type if len(instance.factors) else 0
    if not last.factor or last.key != kind:
        last.key, last.factor = kind, _least_factor(instance, task, mode)
    return nearest_second(mode_row.standard * last.factor)


@kernel
def _least_factor(instance: Instance, task: int, mode: int) -> float:
    slowest, seat = 0.0, int(instance.modes[mode].seats_from)
    while seat < instance.modes[mode].seats_to:
        fastest = float(NEVER)
        for member in range(instance.seats[seat].members_from, instance.seats[seat].members_to):
            fastest = min(fastest, factor(instance, task, int(instance.members[member].key)))
        slowest, seat = max(slowest, fastest), seat + seats_alike(instance, mode, seat)
    return slowest


@kernel
def _forward_pass(graph: PrecedenceGraph) -> None:
    nodes, queue, queued = graph.nodes, graph.link_order, 0
    for task in range(len(nodes)):
        nodes[task].earliest_start = nodes[task].release
        nodes[task].waiting = nodes[task].before_to - nodes[task].before_from
        if nodes[task].waiting == 0:
            queue[queued] = task
            queued += 1
    for place in range(len(nodes)):
        node = nodes[queue[place]]
        for row in range(node.after_from, node.after_to):
            arc = graph.arcs[row]
            ready = node.earliest_start + (0 if arc.from_start else node.least_work) + arc.min_gap
            if not arc.to_end:
                nodes[arc.other].earliest_start = max(nodes[arc.other].earliest_start, min(ready, NEVER))
            nodes[arc.other].waiting -= 1
            if nodes[arc.other].waiting == 0:
                queue[queued] = arc.other
                queued += 1


@kernel
def _backward_pass(instance: Instance, graph: PrecedenceGraph, task: int) -> None:
    node, is_task = graph.nodes[task], task < len(instance.tasks)
    # What waits only for the start of a task in parts may be over long before its last part.
    may_split = is_task and instance.tasks[task].activities_from < instance.tasks[task].parts_to
    node.tail = 0 if is_task else -NEVER
    node.due_start = (node.due if is_task and node.lateness > 0 else NEVER) - node.least_work
    node.stake = node.importance if node.after_from == node.after_to or node.lateness > 0 else 0.0
    node.last_start = min(node.latest_start, node.deadline - node.least_work)
    for row in range(node.after_from, node.after_to):
        arc = graph.arcs[row]
        later = graph.nodes[arc.other]
        lag = arc.min_gap + (0 if arc.from_start else node.least_work) - arc.to_end * later.least_work
        if not (may_split and arc.from_start):
            node.tail = max(node.tail, lag - node.least_work + later.least_work + later.tail)
        node.due_start = min(node.due_start, later.due_start - lag)
        node.stake = max(node.stake, later.stake)
        node.last_start = min(node.last_start, later.last_start - lag)
