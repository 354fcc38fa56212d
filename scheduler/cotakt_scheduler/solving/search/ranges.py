"""Array helpers for tables that refer to one another's rows."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cotakt_models.instance import Table


def expand(firsts: Table, ends: Table) -> tuple[Table, Table]:
    """For each row of each range: the number of the range, and the row."""
    sizes = np.maximum(ends - firsts, 0)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) + (firsts - np.cumsum(sizes) + sizes)[owners]


def group_by(owners: Table, count: int) -> tuple[Table, Table]:
    """The rows in order of their owner, and the `count + 1` places at which the owner changes."""
    rows = np.argsort(owners, kind="stable")
    return rows, np.searchsorted(owners[rows], np.arange(count + 1))


def component_labels(count: int, edges: list[tuple[Table, Table]], connection: str = "weak") -> Table:
    """Numbers the connected parts of a graph whose edges are given as pairs of arrays, tails and heads."""
    tails, heads = (np.concatenate(ends) for ends in zip(*edges, strict=True))
    graph = coo_array((np.ones(len(tails), bool), (tails, heads)), shape=(count, count))
    labels: Table = connected_components(graph, connection=connection)[1]
    return labels
