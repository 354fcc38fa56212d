"""The dispatch network in torch, for training. Planning runs the same weights in compiled code."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv

from cotakt_models.instance import Table
from cotakt_models.planning.architecture import (
    CHOICE_FEATURES,
    HEAD_KINDS,
    HEADS,
    INPUTS,
    LEAK,
    MOST_CORRECTION,
    SWEEP,
    WIDTH,
    AttentionLayer,
    InputGraph,
    Relation,
)
from cotakt_models.planning.weights import Tensors, sweep_of


class AttentionStage(nn.Module):
    """One stage of message passing: graph attention for each relation, and a residual update."""

    def __init__(self, stage: AttentionLayer) -> None:
        super().__init__()
        self.stage, self.own, self.update = stage, nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.attend = nn.ModuleList(
            GATConv(
                (WIDTH, WIDTH), WIDTH // HEADS, HEADS, negative_slope=LEAK, add_self_loops=False, bias=False
            )
            for _ in stage.senders
        )

    def forward(self, nodes: Mapping[str, Tensor], edges: Mapping[Relation, Tensor]) -> Tensor:
        own = nodes[self.stage.receiver]
        aggregated = self.own(own)
        for attend, relation in zip(self.attend, self.stage.relations, strict=True):
            aggregated = aggregated + attend((nodes[relation[0]], own), edges[relation])
        updated: Tensor = own + self.update(aggregated.relu())
        return updated


class Head(nn.Module):
    """The policy head: a correction to a choice's start time, in typical tasks' lengths."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(CHOICE_FEATURES, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.last = nn.Linear(WIDTH + CHOICE_FEATURES, 1, bias=False)

    def forward(self, features: Tensor, embeddings: Tensor) -> Tensor:
        hidden = self.second((self.first(features) + embeddings).relu()).relu()
        deep, direct = self.last.weight[0, :WIDTH], self.last.weight[0, WIDTH:]
        correction: Tensor = hidden @ deep + features @ direct
        return correction.clamp(-MOST_CORRECTION, MOST_CORRECTION)


class SchedulingNetwork(nn.Module):
    """The encoder and the head. `sweep` lists the attention stages; with none, no messages pass."""

    def __init__(self, sweep: tuple[AttentionLayer, ...]) -> None:
        super().__init__()
        self.sweep, self.head = sweep, Head()
        self.embed = nn.ModuleDict(
            {
                kind: nn.Sequential(nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
                for kind, inputs in INPUTS.items()
            }
        )
        self.stages = nn.ModuleList(map(AttentionStage, sweep))
        self.offer = nn.ModuleDict({kind: nn.Linear(WIDTH, WIDTH) for kind in HEAD_KINDS})

    @classmethod
    def of(cls, weights: Tensors) -> "SchedulingNetwork":
        network = cls(sweep_of(weights))
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        return network

    @classmethod
    def with_attention(cls, weights: Tensors) -> "SchedulingNetwork":
        """Adds any missing attention stages with zero updates, so that it plans just as `weights` do."""
        network = cls(SWEEP)
        tensors = {
            name: torch.zeros_like(each) for name, each in network.state_dict().items() if ".update." in name
        }
        tensors |= {name: torch.tensor(array) for name, array in weights.items()}
        network.load_state_dict(tensors, strict=False)
        return network

    def forward(self, graphs: Sequence[InputGraph]) -> dict[str, Tensor]:
        """What each mode and each agent adds to the head's first layer, for one graph after another."""
        device, nodes, edges = self.head.first.weight.device, {}, {}
        firsts = {kind: np.cumsum([0, *(len(graph.inputs[kind]) for graph in graphs)]) for kind in INPUTS}
        for kind, embed in self.embed.items():
            nodes[kind] = embed(torch.from_numpy(np.concatenate([g.inputs[kind] for g in graphs])).to(device))
        for relation in {relation for stage in self.sweep for relation in stage.relations}:
            offsets = np.stack([firsts[relation[0]], firsts[relation[2]]], axis=1)[:, :, None]
            joined = np.hstack([graph.edges[relation] + offsets[n] for n, graph in enumerate(graphs)])
            edges[relation] = torch.from_numpy(joined).to(device)
        for stage, module in zip(self.sweep, self.stages, strict=True):
            nodes[stage.receiver] = module(nodes, edges)
        return {kind: offer(nodes[kind]) for kind, offer in self.offer.items()}


def arrays_of(module: nn.Module, prefix: str = "") -> dict[str, Table]:
    return {name: each.cpu().numpy().copy() for name, each in module.state_dict(prefix=prefix).items()}
