"""The plan network's parameters in torch, and its operations with gradients."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from cotakt_models.instance import Table
from cotakt_models.planning.architecture import WIDTH
from cotakt_models.planning.plan_network import INPUTS, PREFIX, Decisions, Edges, PlanGraph, forward, shapes
from cotakt_scheduler.solving.gnn.layers import add_along


class _AlongEdges(torch.autograd.Function):
    """Several times quicker on a CPU than torch's own gather and scatter."""

    @staticmethod
    def forward(context: Any, totals: Tensor, edges: Edges, messages: Tensor) -> Tensor:
        context.edges, context.senders, sums = edges, len(messages), totals.clone()
        add_along(sums.numpy(), *edges, messages.detach().numpy())
        return sums

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, Tensor]:
        senders, receivers, weights = context.edges
        returned = torch.zeros(context.senders, WIDTH)
        add_along(returned.numpy(), receivers, senders, weights, gradients[0].contiguous().numpy())
        return gradients[0], None, returned


class PlanModel(nn.Module):
    """An untrained one changes nothing."""

    def __init__(self, passes_messages: bool) -> None:
        super().__init__()
        self.passes_messages, self._names = passes_messages, [name for name, _ in shapes(passes_messages)]
        self.tensors = nn.ParameterList(_initial(name, shape) for name, shape in shapes(passes_messages))
        self._by_name = dict(zip(self._names, self.tensors, strict=True))

    def load(self, arrays: Mapping[str, Table]) -> None:
        with torch.no_grad():
            for name, tensor in self._by_name.items():
                tensor.copy_(torch.tensor(arrays[name]))

    def arrays(self) -> dict[str, Table]:
        return {name: tensor.detach().numpy().copy() for name, tensor in self._by_name.items()}

    def forward(self, graphs: Sequence[PlanGraph]) -> list[Decisions]:
        whole, counts = (
            _joined(graphs),
            {kind: [len(graph.inputs[kind]) for graph in graphs] for kind in INPUTS},
        )
        decisions = forward(whole, self, self.passes_messages)
        sizes = (
            counts["task"],
            counts["job"],
            counts["job"],
            counts["agent"],
            len(decisions.site) // len(graphs),
        )
        return list(map(Decisions, *(each.split(size) for each, size in zip(decisions, sizes, strict=True))))

    def array(self, table: Table) -> Tensor:
        return torch.from_numpy(table)

    def dense(self, layer: str, inputs: Tensor) -> Tensor:
        matrix, bias = self._by_name[f"{PREFIX}{layer}.matrix"], self._by_name.get(f"{PREFIX}{layer}.bias")
        return inputs @ matrix if bias is None else torch.addmm(bias, inputs, matrix)

    def add_along(self, totals: Tensor, edges: Edges, messages: Tensor) -> Tensor:
        sums: Tensor = _AlongEdges.apply(totals, edges, messages)  # type: ignore[no-untyped-call]
        return sums

    def zeros(self, rows: int) -> Tensor:
        return torch.zeros(rows, WIDTH)


def _initial(name: str, shape: tuple[int, ...]) -> Tensor:
    if len(shape) == 1 or ".head." in name:
        return torch.zeros(shape)
    gain = 1.4 if ".embed." in name else 0.3 if ".update." in name else 0.6
    scaled: Tensor = torch.randn(shape) * gain / shape[0] ** 0.5
    return scaled


def _joined(graphs: Sequence[PlanGraph]) -> PlanGraph:
    firsts = {kind: np.cumsum([0, *(len(graph.inputs[kind]) for graph in graphs)]) for kind in INPUTS}
    edges = {}
    for relation in graphs[0].edges:
        own = [graph.edges[relation] for graph in graphs]
        senders, receivers, weights = map(np.concatenate, zip(*own, strict=True))
        sizes = [len(each.weights) for each in own]
        senders += np.repeat(firsts[relation[0]][:-1], sizes)
        receivers += np.repeat(firsts[relation[2]][:-1], sizes)
        edges[relation] = Edges(senders, receivers, weights)
    return PlanGraph(
        {kind: np.concatenate([graph.inputs[kind] for graph in graphs]) for kind in INPUTS},
        edges,
        np.concatenate([graph.task_spans for graph in graphs]),
        np.concatenate([graph.job_spans for graph in graphs]),
    )
