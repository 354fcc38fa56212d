"""The networks' layers in numba, since torch is optional and slow to import."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cotakt_models.instance import Table
from cotakt_models.planning.architecture import WIDTH
from cotakt_models.planning.plan_network import PREFIX, Edges
from cotakt_scheduler.solving.kernels import borrow, entry
from cotakt_scheduler.solving.kernels.vectors import add_product


class _Product(NamedTuple):
    totals: Table
    inputs: Table
    matrix: Table


def dense(inputs: Table, matrix: Table, bias: Table | float) -> Table:
    """Unlike BLAS, this takes no further threads, and gives the same bits on every processor."""
    totals, outputs = np.empty((len(inputs), WIDTH), np.float32), matrix.shape[1]
    totals[:, :outputs] = bias
    if outputs < WIDTH:
        totals[:, outputs:], matrix = (
            0,
            np.hstack([matrix, np.zeros((len(matrix), WIDTH - outputs), np.float32)]),
        )
    _multiply(_Product(totals.ravel(), inputs.ravel(), matrix.ravel()))
    return totals[:, :outputs]


@entry
def _multiply(whole: _Product) -> None:
    product = borrow(whole)
    count = len(product.matrix) // WIDTH
    for row in range(len(product.totals) // WIDTH):
        add_product(product.totals, row * WIDTH, product.inputs, row * count, product.matrix)


@entry
def add_along(totals: Table, senders: Table, receivers: Table, weights: Table, messages: Table) -> None:
    for edge in range(len(senders)):
        sender, receiver, weight = np.uint64(senders[edge]), np.uint64(receivers[edge]), weights[edge]
        for column in range(totals.shape[1]):
            totals[receiver, column] += weight * messages[sender, column]


class CompiledOperations:
    """For `plan_network.forward`."""

    def __init__(self, tensors: Mapping[str, Table]) -> None:
        self._tensors = tensors

    def array(self, table: Table) -> Table:
        return table

    def dense(self, layer: str, inputs: Table) -> Table:
        return dense(
            inputs, self._tensors[f"{PREFIX}{layer}.matrix"], self._tensors.get(f"{PREFIX}{layer}.bias", 0)
        )

    def add_along(self, totals: Table, edges: Edges, messages: Table) -> Table:
        add_along(totals, *edges, messages)
        return totals

    def zeros(self, rows: int) -> Table:
        return np.zeros((rows, WIDTH), np.float32)
