"""Fits the dispatch rule's weights to one problem, by trying variations of the best so far."""

import threading
import time
from collections.abc import Callable

import numpy as np

from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.found import Rank
from cotakt_scheduler.solving.search.general.dispatch_rule import Rule
from cotakt_scheduler.solving.search.general.state import Solution
from cotakt_scheduler.solving.search.threads import Threads

MOST_ROUNDS, SPREAD = 30, 0.6


class Tuner:
    def __init__(
        self,
        dispatch: Callable[[Rule], tuple[Solution, Rank]],
        keep: Callable[[Solution, Rank], None],
        seed: int,
    ) -> None:
        """`keep` gets every pass, as even a poor one may be the best for some component."""
        self._dispatch, self._keep, self._generator = dispatch, keep, np.random.default_rng(seed)
        self._passes = 0

    def begin(self, rank: Rank, seconds: float) -> None:
        """From the default rule's pass, which took this long."""
        self._rule, self._rank, self._seconds = Rule(), rank, seconds

    def run_until(self, done: threading.Event) -> None:
        """On the calling thread alone."""
        while not done.is_set() and self._passes < MOST_ROUNDS:
            self._round(Threads(1, repeatable=False))

    def run(self, threads: Threads, moves_each: int, budget: Budget, report: Callable[[], None]) -> None:
        """Passes that were made before count against the budget."""
        moves, earlier = moves_each * threads.searches, self._passes // threads.searches
        for _ in range(earlier, MOST_ROUNDS):
            if not budget.allows(moves * (1 + earlier), self._seconds * (1 + earlier)):
                return
            self._round(threads)
            budget.spend(moves)
            report()

    def _round(self, threads: Threads) -> None:
        began = time.monotonic()
        factors = np.exp(SPREAD * self._generator.standard_normal((threads.searches, len(self._rule))))
        rules = [Rule(*weights) for weights in (factors * self._rule).tolist()]
        for rule, (solution, rank) in zip(rules, threads.map(self._dispatch, rules), strict=True):
            self._keep(solution, rank)
            if rank < self._rank:
                self._rule, self._rank = rule, rank
        self._passes, self._seconds = self._passes + len(rules), time.monotonic() - began
