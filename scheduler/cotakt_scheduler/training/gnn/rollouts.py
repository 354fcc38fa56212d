"""Rolls out a batch of examples in compiled code, and replays the logged decisions in torch for a loss."""

from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch_geometric.utils import scatter

from cotakt_models.planning.architecture import HEAD_KINDS, WIDTH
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
        embeddings = network([example.input_graph for example in examples])
        # One table: the modes, the people, the robots, and a last row for no agent.
        self._embeddings = torch.cat(
            [*(embeddings[kind] for kind in HEAD_KINDS), embeddings["mode"].new_zeros(1, WIDTH)]
        )
        counts = [len(example.input_graph.inputs[kind]) for kind in HEAD_KINDS for example in examples]
        rows = np.split(np.arange(len(self._embeddings) - 1), np.cumsum(counts)[:-1])
        table = self._embeddings.detach().cpu().numpy()
        head = HeadWeights.of(arrays_of(network.head, "head."))
        self._samplers = []
        for slot, example in enumerate(examples):
            own = dict(zip(HEAD_KINDS, rows[slot :: len(examples)], strict=True))
            embedded = {kind: table[own[kind]] for kind in HEAD_KINDS}
            self._samplers.append(Sampler(example, head, embedded, own, len(table) - 1, slot))

    def imitation_loss(self, temperature: float) -> Tensor:
        """The negative log likelihood of the choices that repeat each example's expert plan."""
        return self._loss([sampler.imitate() for sampler in self._samplers], temperature)

    def policy_loss(self, temperature: float, samples: int, seeds: list[int]) -> Tensor:
        """The REINFORCE loss over `samples` rollouts of each example, with ranks as advantages."""
        sample = partial(Sampler.sample, temperature=temperature, samples=samples, seeds=seeds)
        return self._loss(self._pool.map(sample, self._samplers), temperature)

    def _loss(self, parts: list[Decisions], temperature: float) -> Tensor:
        firsts = np.cumsum([0, *(part.decision.max(initial=-1) + 1 for part in parts)])
        parts = [
            part._replace(decision=part.decision + first) for part, first in zip(parts, firsts, strict=False)
        ]
        features, start, mode, agent, decision, advantage = (
            torch.from_numpy(np.concatenate(column)).to(self._device) for column in zip(*parts, strict=True)
        )
        embeddings = self._embeddings.index_select(0, mode) + self._embeddings.index_select(0, agent)
        logits = -(start + self._network.head(features, embeddings)) / temperature
        logits = logits - scatter(logits.detach(), decision, reduce="max")[decision]
        likelihood = logits - scatter(logits.exp(), decision).log().index_select(0, decision)
        loss: Tensor = -(advantage * likelihood).sum() / len(parts)
        return loss
