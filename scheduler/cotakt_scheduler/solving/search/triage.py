"""Priority biases for further dispatch passes, where not every task fits."""

from collections.abc import Iterator

import numpy as np

from cotakt_models.instance import Instance, Table
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.ties import UNDER_WAY, under_way

# In typical tasks' lengths: how much earlier work goes for being e times as important.
MILD_FAVOUR = 6
LAST = 1e11  # A bias that puts a task behind all others, but for those that are lost anyway.


def steered(graph: PrecedenceGraph, bias: Table) -> PrecedenceGraph:
    """For a pass with this bias on each task, in which tied tasks that do not all fit take no room."""
    padded = np.append(bias, np.zeros(len(graph.nodes) - len(bias)))
    return graph._replace(bias=padded, postponing=True)


def triage_graphs(instance: Instance, graph: PrecedenceGraph) -> Iterator[PrecedenceGraph]:
    """For passes that take work strictly by importance, with a leaning to it, and as usual."""
    stakes = _stakes(instance, graph)
    levels = np.unique(-stakes, return_inverse=True)[1]
    if levels.any():
        yield steered(graph, LAST * levels / levels.max())
        yield steered(graph, -MILD_FAVOUR * graph.typical_work * np.log(stakes))
    if not graph.worth[: len(stakes)].all():
        yield steered(graph, np.zeros(len(stakes)))


def _stakes(instance: Instance, graph: PrecedenceGraph) -> Table:
    """For each task, the greatest importance of all that would go with it."""
    nodes, of_group = graph.nodes[: len(instance.tasks)], np.zeros(len(graph.nodes))
    importance = nodes["importance"].copy()
    importance[under_way(instance)] *= UNDER_WAY
    np.maximum.at(of_group, nodes["group"], importance * nodes["movable"])
    stakes: Table = np.maximum(of_group[nodes["group"]], nodes["stake"])
    return np.where(nodes["movable"], stakes, stakes[nodes["movable"]].max())
