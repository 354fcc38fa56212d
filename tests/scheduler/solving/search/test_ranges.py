"""The array helpers give what the libraries' slower functions do."""

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cotakt_models.instance import tables
from cotakt_scheduler.solving.search.ranges import among, component_labels, distinct, joined, median


@pytest.mark.parametrize("connection", ["weak", "strong"])
def test_components_are_those_that_scipy_finds(connection):
    random = np.random.default_rng(0)
    for _ in range(300):
        count = random.integers(1, 30)
        tails, heads = random.integers(count, size=(2, random.integers(2 * count)))
        graph = coo_array((np.ones(len(tails), bool), (tails, heads)), shape=(count, count))
        expected = connected_components(graph, connection=connection)[1]
        labels = component_labels(count, [(tails[:3], heads[:3]), (tails[3:], heads[3:])], connection)
        assert ((labels[:, None] == labels) == (expected[:, None] == expected)).all()
        assert labels.max() == expected.max()
        if connection == "weak":
            assert (np.diff(np.unique(labels, return_index=True)[1]) > 0).all()


def test_a_long_cycle_is_one_component():
    ring = np.arange(200_000)
    assert not component_labels(len(ring), [(ring, np.roll(ring, -1))], "strong").any()


def test_sets_and_medians_are_those_of_numpy():
    random = np.random.default_rng(0)
    for _ in range(100):
        values, others = (random.integers(-5, 20, size=random.integers(12)) for _ in range(2))
        assert distinct(values).tolist() == np.unique(values).tolist()
        assert among(values, others).tolist() == np.isin(values, others).tolist()
        assert not len(values) or median(values) == np.median(values)


def test_joined_tables_keep_their_rows_and_type():
    first, second = np.zeros(2, tables.LINK), np.zeros(1, tables.LINK)
    first["before"], second["before"] = (1, 2), 3
    both = joined(first, first[:0], second)
    assert both.dtype is tables.LINK
    assert both["before"].tolist() == [1, 2, 3]
