"""Earliest and latest times by links alone, as in the critical path method."""

from cotakt_models.instance import NEVER, Instance
from cotakt_models.instance.timing import factor, nearest_second
from cotakt_scheduler.engine.kernels import borrow, entry, kernel
from cotakt_scheduler.engine.network import Network, build_network
from cotakt_scheduler.engine.scarcity import set_prices


def surveyed_network(instance: Instance) -> Network:
    network = build_network(instance)
    _survey(instance, network)
    set_prices(instance, network)
    return network


@entry
def _survey(whole_instance: Instance, whole_network: Network) -> None:
    instance, network = borrow(whole_instance), borrow(whole_network)
    least_work, queue = network.least_work, network.link_order
    for task in range(len(instance.tasks)):
        least = NEVER
        for mode in range(instance.tasks[task].modes_from, instance.tasks[task].modes_to):
            least_work[mode] = _least_work(instance, task, mode)
            least = min(least, least_work[mode])
        network.nodes[task].least_work = least
    _look_ahead(network)
    for place in range(len(network.nodes) - 1, -1, -1):
        _look_back(network, queue[place], queue[place] < len(instance.tasks))


@kernel
def _least_work(instance: Instance, task: int, mode: int) -> int:
    way = instance.modes[mode]
    if instance.tasks[task].started or way.seats_from == way.seats_to:
        return nearest_second(way.standard)
    slowest = 0.0
    for seat in range(way.seats_from, way.seats_to):
        fastest = float(NEVER)
        for member in range(instance.seats[seat].members_from, instance.seats[seat].members_to):
            fastest = min(fastest, factor(instance, task, int(instance.members[member].key)))
        slowest = max(slowest, fastest)
    return nearest_second(way.standard * slowest)


@kernel
def _look_ahead(network: Network) -> None:
    nodes, queue, queued = network.nodes, network.link_order, 0
    for task in range(len(nodes)):
        nodes[task].earliest_start = nodes[task].release
        nodes[task].waiting = nodes[task].before_to - nodes[task].before_from
        if nodes[task].waiting == 0:
            queue[queued] = task
            queued += 1
    for place in range(len(nodes)):
        node = nodes[queue[place]]
        for row in range(node.after_from, node.after_to):
            arc = network.arcs[row]
            ready = node.earliest_start + (0 if arc.from_start else node.least_work) + arc.min_gap
            nodes[arc.other].earliest_start = max(nodes[arc.other].earliest_start, min(ready, NEVER))
            nodes[arc.other].waiting -= 1
            if nodes[arc.other].waiting == 0:
                queue[queued] = arc.other
                queued += 1


@kernel
def _look_back(network: Network, task: int, is_task: bool) -> None:
    node = network.nodes[task]
    node.tail = 0 if is_task else -NEVER
    node.due_start = (node.due if is_task and node.lateness > 0 else NEVER) - node.least_work
    node.stake = node.importance if node.after_from == node.after_to or node.lateness > 0 else 0.0
    node.last_start = min(node.latest_start, node.deadline - node.least_work)
    for row in range(node.after_from, node.after_to):
        arc = network.arcs[row]
        later = network.nodes[arc.other]
        lag = arc.min_gap + (0 if arc.from_start else node.least_work)
        node.tail = max(node.tail, lag - node.least_work + later.least_work + later.tail)
        node.due_start = min(node.due_start, later.due_start - lag)
        node.stake = max(node.stake, later.stake)
        node.last_start = min(node.last_start, later.last_start - lag)
