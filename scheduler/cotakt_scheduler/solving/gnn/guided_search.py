"""Improves a plan in rounds: the plan network reads it, and the timetable rebuilds it as the network decides.

A round moves every job at once and costs about two passes, so a few rounds do more for a large site than
seconds of annealing.
"""

from collections.abc import Sequence
from itertools import cycle
from typing import Protocol

import numpy as np

from cotakt_models.instance import Plan
from cotakt_models.planning.plan_network import Decisions, forward
from cotakt_models.planning.weights import Weights
from cotakt_scheduler.solving.gnn.layers import CompiledOperations
from cotakt_scheduler.solving.gnn.rebuilding import NOISE, Reading, Rebuilder
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.found import NO_PLAN, Rank
from cotakt_scheduler.solving.search.timetable.construction import InsertionRule
from cotakt_scheduler.solving.search.timetable.epochs import PlanSource

WANDERING = 3  # Rounds with no gain, after which a chain goes back to its best plan.
SHORTEST_STEP = 0.3  # As a share of the shifts that the network asks for.
PATIENCE = 20  # Rounds with no gain, after which a search ends.
ROUND_MOVES = 3  # What a round counts for in a budget of moves, for each task.


class ChainSource(PlanSource, Protocol):
    def new_rebuilder(self) -> Rebuilder: ...


def decide(weights: Weights, reading: Reading) -> Decisions:
    decisions = forward(reading.graph, CompiledOperations(weights.plan), weights.passes_messages)
    return Decisions(*map(np.nan_to_num, decisions))


class Chain:
    """One thread's rounds, from a pass of the rule. Jobs that a `selective` pass skips stay out."""

    def __init__(
        self,
        rebuilder: Rebuilder,
        weights: Weights,
        generator: np.random.Generator,
        selective: bool,
        greedy_rounds: int,
    ) -> None:
        """After the `greedy_rounds`, the network's decisions are varied by chance."""
        self._rebuilder, self._weights, self._generator = rebuilder, weights, generator
        self._selective, self._greedy_rounds = selective, greedy_rounds
        self._last: tuple[Plan, Rank] | None = None
        self._best: Reading | None = None
        self._failures = 0

    def advance(self) -> tuple[Plan, Rank]:
        present = self._present(*self._last or self._rebuilder.by_rule(InsertionRule(), self._selective))
        with np.errstate(all="ignore"):  # Bad weights may overflow. Any order still gives a legal plan.
            decisions = decide(self._weights, present)
            self._greedy_rounds -= 1
            self._last = self._rebuilder.rebuild(
                present, self._varied(decisions) if self._greedy_rounds < 0 else decisions
            )
        return self._last

    def _present(self, plan: Plan, rank: Rank) -> Reading:
        if self._best is None or rank < self._best.rank:
            self._best, self._failures = self._rebuilder.read(plan, rank), 0
            return self._best
        self._failures += 1
        return self._rebuilder.read(plan, rank) if self._failures % WANDERING else self._best

    def _varied(self, decisions: Decisions) -> Decisions:
        """All jobs are varied alike. Noise on each would cancel out in a large plan, and only do harm."""
        step = self._generator.uniform(SHORTEST_STEP, 1)
        return decisions._replace(
            task_shift=step * decisions.task_shift,
            job_shift=step * decisions.job_shift,
            site=decisions.site + NOISE.site * self._generator.standard_normal(len(decisions.site)),
        )


class GuidedSearch:
    def __init__(
        self,
        source: ChainSource,
        weights: Weights,
        selections: Sequence[bool],
        count: int,
        greedy_rounds: int,
    ) -> None:
        """It has `count` chains, and at least one for each of the `selections`. Those begin greedily."""
        self._source, self.rank = source, NO_PLAN.rank
        generators = source.generator.spawn(max(count, len(selections)))
        self._chains = [
            Chain(
                source.new_rebuilder(),
                weights,
                generator,
                selective,
                greedy_rounds * (number < len(selections)),
            )
            for number, (generator, selective) in enumerate(zip(generators, cycle(selections)))
        ]

    def advance(self) -> bool:
        """One round of each chain. Returns whether it gained."""
        before = self.rank
        for plan, rank in self._source.threads.map(Chain.advance, self._chains):
            self.rank = min(self.rank, self._source.found(plan, rank).rank)
        return self.rank < before

    def run(self, budget: Budget, rounds: int) -> None:
        moves, idle = len(self._chains) * ROUND_MOVES * (10 + len(self._source.instance.tasks)), 0
        for _ in range(rounds):
            if budget.spent or idle >= PATIENCE:
                break
            idle = 0 if self.advance() else idle + 1
            budget.spend(min(moves, budget.moves or 0))
