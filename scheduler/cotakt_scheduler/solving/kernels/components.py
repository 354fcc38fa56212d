"""The strongly connected components of a graph, by Gabow's path-based search.

A replan needs those of up to 50 graphs, most of them small. SciPy takes 0.1 ms just to validate each.
"""

import numpy as np

from cotakt_models.instance.tables import INDEX, NONE, Table
from cotakt_scheduler.solving.kernels.compiling import entry


@entry
def strong_components(count: int, tails: Table, heads: Table) -> Table:
    """Each vertex's component. They are numbered as a search from the lowest vertex on completes them."""
    next_edges, earlier_edges = np.full(count, NONE, INDEX), np.empty(len(tails), INDEX)
    for edge in range(len(tails)):
        earlier_edges[edge], next_edges[tails[edge]] = next_edges[tails[edge]], edge
    labels, places = np.full(count, NONE, INDEX), np.full(count, NONE, INDEX)
    # The search's path, the vertices seen that have no label yet, and the places at which cycles part those.
    path, pending, bounds = np.empty(count, INDEX), np.empty(count, INDEX), np.empty(count, INDEX)
    depth = pending_count = bound_count = found = 0
    for root in range(count):
        if places[root] == NONE:
            path[0], depth = root, 1
        while depth:
            vertex = path[depth - 1]
            if places[vertex] == NONE:
                pending[pending_count], places[vertex], bounds[bound_count] = (
                    vertex,
                    pending_count,
                    pending_count,
                )
                pending_count, bound_count = pending_count + 1, bound_count + 1
            if next_edges[vertex] != NONE:
                head, next_edges[vertex] = heads[next_edges[vertex]], earlier_edges[next_edges[vertex]]
                if places[head] == NONE:
                    path[depth], depth = head, depth + 1
                elif labels[head] == NONE:
                    while bounds[bound_count - 1] > places[head]:
                        bound_count -= 1
                continue
            depth -= 1
            if bounds[bound_count - 1] == places[vertex]:
                while pending_count > places[vertex]:
                    pending_count -= 1
                    labels[pending[pending_count]] = found
                bound_count, found = bound_count - 1, found + 1
    return labels
