"""Array helpers for tables that refer to one another's rows."""

import numpy as np

from cotakt_models.instance import Table
from cotakt_scheduler.solving.kernels.components import strong_components


def expand(firsts: Table, ends: Table) -> tuple[Table, Table]:
    """For each row of each range: the number of the range, and the row."""
    sizes = np.maximum(ends - firsts, 0)
    owners = np.arange(len(sizes)).repeat(sizes)
    return owners, np.arange(len(owners)) + (firsts - sizes.cumsum() + sizes).take(owners)


def group_by(owners: Table, count: int) -> tuple[Table, Table]:
    """The rows in order of their owner, and the `count + 1` places at which the owner changes."""
    rows = owners.argsort(kind="stable")
    return rows, owners[rows].searchsorted(np.arange(count + 1))


def joined(*tables: Table) -> Table:
    """The rows of tables of one type. They are copied as bytes: numpy would copy a record field by field."""
    return np.concatenate([each.view(np.uint8) for each in tables]).view(tables[0].dtype)


def among(values: Table, others: Table) -> Table:
    """Whether each value is one of the others. For whole numbers, `np.isin` takes several times as long."""
    ordered = np.sort(others)
    marks: Table = ordered.searchsorted(values) < ordered.searchsorted(values, "right")
    return marks


def distinct(values: Table) -> Table:
    """In order. `np.unique` hashes whole numbers first, which takes far longer."""
    ordered, is_first = np.sort(values), np.ones(len(values), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first]


def median(values: Table) -> float:
    """As `np.median`, which spends most of its time on other things for a site's worth of values."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def component_labels(count: int, edges: list[tuple[Table, Table]], connection: str = "weak") -> Table:
    """Numbers the connected parts of a graph whose edges are given as pairs of arrays, tails and heads.

    Weakly connected parts are numbered in the order of their lowest vertices.
    """
    tails, heads = zip(*edges, strict=True)
    if connection == "weak":
        tails, heads = tails + heads, heads + tails
    return strong_components(int(count), *(np.concatenate(ends, dtype=np.int64) for ends in (tails, heads)))
