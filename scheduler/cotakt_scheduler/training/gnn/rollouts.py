"""Runs the compiled constructor on a batch of lessons, and gives torch the decisions that it made."""

from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch_geometric.utils import scatter

from cotakt_models.planning.architecture import JUDGED, WIDTH
from cotakt_models.planning.network import SchedulingNetwork, arrays_of
from cotakt_scheduler.solving.gnn.policy_state import HeadWeights
from cotakt_scheduler.training.gnn.examples import TrainingExample
from cotakt_scheduler.training.gnn.sampling import Decisions, Sampler, SamplerPool


class Rollouts:
    def __init__(
        self, network: SchedulingNetwork, examples: list[TrainingExample], pool: SamplerPool
    ) -> None:
        self._network, self._pool = network, pool
        self._device = network.head.first.weight.device
        offers = network([example.input_graph for example in examples])
        # One table: the modes, the people, the robots, and a last row for no agent.
        self._offers = torch.cat([*(offers[kind] for kind in JUDGED), offers["mode"].new_zeros(1, WIDTH)])
        counts = [len(example.input_graph.inputs[kind]) for kind in JUDGED for example in examples]
        rows = np.split(np.arange(len(self._offers) - 1), np.cumsum(counts)[:-1])
        table, head = self._offers.detach().cpu().numpy(), HeadWeights.of(arrays_of(network.head, "head."))
        self._samplers = []
        for slot, example in enumerate(examples):
            own = dict(zip(JUDGED, rows[slot :: len(examples)], strict=True))
            offered = {kind: table[own[kind]] for kind in JUDGED}
            self._samplers.append(Sampler(example, head, offered, own, len(table) - 1, slot))

    def imitation_loss(self, temperature: float) -> Tensor:
        """How unlikely the choices are that repeat each lesson's answer."""
        return self._loss([sampler.follow() for sampler in self._samplers], temperature)

    def policy_loss(self, temperature: float, samples: int, seeds: list[int]) -> Tensor:
        sample = partial(Sampler.sample, temperature=temperature, samples=samples, seeds=seeds)
        return self._loss(self._pool.map(sample, self._samplers), temperature)

    def _loss(self, parts: list[Decisions], temperature: float) -> Tensor:
        firsts = np.cumsum([0, *(part.decision.max(initial=-1) + 1 for part in parts)])
        parts = [
            part._replace(decision=part.decision + first) for part, first in zip(parts, firsts, strict=False)
        ]
        features, start, mode, agent, decision, credit = (
            torch.from_numpy(np.concatenate(column)).to(self._device) for column in zip(*parts, strict=True)
        )
        offers = self._offers.index_select(0, mode) + self._offers.index_select(0, agent)
        logits = -(start + self._network.head(features, offers)) / temperature
        logits = logits - scatter(logits.detach(), decision, reduce="max")[decision]
        likelihood = logits - scatter(logits.exp(), decision).log().index_select(0, decision)
        loss: Tensor = -(credit * likelihood).sum() / len(parts)
        return loss
