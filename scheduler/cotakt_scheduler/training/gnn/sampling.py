"""Samples rollouts on one example. It needs no torch, and can run on another machine."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple, Protocol

import numpy as np
from scipy.stats import rankdata

from cotakt_models.instance import Table
from cotakt_models.planning.architecture import CHOICE_FEATURES
from cotakt_scheduler.solving.gnn.policy_state import HeadWeights, Log, PolicyState
from cotakt_scheduler.training.gnn.examples import TrainingExample

LOG_ROWS = 200_000
UNLIKELY = 6.0  # A choice whose key is this many temperatures above the best is too rare to matter.


class Decisions(NamedTuple):
    """A row for each choice."""

    features: Table
    start: Table  # In typical tasks' lengths, from the decision's first.
    mode: Table  # Its row among the batch's embeddings.
    agent: Table
    decision: Table  # Counted from 0.
    advantage: Table  # For a choice that was made: how much more likely it should become. Else 0.


class Sampler(NamedTuple):
    example: TrainingExample
    head: HeadWeights
    embeddings: dict[str, Table]
    rows: dict[str, Table]  # Where those are among the batch's embeddings,
    no_agent: int  # and where the embedding of no agent is.
    slot: int  # Its place in the batch.

    def imitate(self) -> Decisions:
        """The choices that repeat the example's expert plan."""
        policy = self._policy()
        policy = policy._replace(context=policy.context._replace(guide=self.example.expert_plan))
        policy.status.imitating = True
        next(self.example.passes(policy, np.random.default_rng(0)))
        return self._decisions(policy, np.ones(policy.status.decisions + 1), np.inf)

    def sample(self, temperature: float, samples: int, seeds: list[int]) -> Decisions:
        """Samples rollouts. The advantage of a choice is the centred rank of its rollout among them."""
        policy, generator = self._policy(), np.random.default_rng([*seeds, self.slot])
        policy.status.temperature, ranks, ends = temperature, [], []
        for _, rank in islice(self.example.passes(policy, generator), samples):
            ranks.append(rank)
            ends.append(policy.status.decisions)
        in_order = sorted(ranks)
        merit = 1 - 2 * (rankdata([in_order.index(rank) for rank in ranks]) - 1) / (samples - 1)
        advantage = np.repeat(merit / samples, np.diff(ends, prepend=-1))
        return self._decisions(policy, advantage, UNLIKELY * temperature)

    def _policy(self) -> PolicyState:
        return self.example.policy(self.head, self.embeddings, Log.with_room(LOG_ROWS))

    def _decisions(self, policy: PolicyState, advantage: Table, reach: float) -> Decisions:
        """Keeps the choices within `reach` of their decision's best key, where more than one is left."""
        example, rows, choices = self.example, self.rows, policy.log.choices[: policy.status.logged]
        decision, key, made = (choices[field].copy() for field in ("decision", "key", "made"))
        best = np.full(len(advantage), np.inf)
        np.minimum.at(best, decision, key)
        near = (made | (key <= best[decision] + reach)) & ~choices["lost"]
        informative = (np.bincount(decision, near, len(advantage)) > 1) & (advantage != 0)
        informative &= np.bincount(decision, near & made, len(advantage)) > 0
        kept = np.flatnonzero(near & informative[decision])
        decision, start = decision[kept], choices["start"][kept] / example.forecast.typical
        agents = np.append(
            np.concatenate([rows["human"], rows["robot"]])[example.input_graph.agent_rows], self.no_agent
        )
        return Decisions(
            policy.log.features.reshape(-1, CHOICE_FEATURES)[kept],
            (start - best[decision]).astype(np.float32),
            rows["mode"][choices["mode"][kept]],
            agents[choices["lead"][kept]],
            (np.cumsum(informative) - 1)[decision],
            (advantage[decision] * made[kept]).astype(np.float32),
        )


class SamplerPool(Protocol):
    """Runs samplers in parallel: on threads, or on a Ray cluster."""

    def map(self, work: Callable[[Sampler], Decisions], items: Sequence[Sampler]) -> list[Decisions]: ...
