"""Fits the dispatch rule's weights to one problem, by trying variations of the best so far."""

import time
from collections.abc import Callable, Iterator

import numpy as np

from cotakt_scheduler.engine.budget import Budget
from cotakt_scheduler.engine.found import Rank
from cotakt_scheduler.engine.general.choosing import Rule
from cotakt_scheduler.engine.general.walker import Layout
from cotakt_scheduler.engine.threads import Threads

MOST_ROUNDS, SPREAD = 30, 0.6
Dispatch = Callable[[Rule], tuple[Layout, Rank]]


def tuned_layouts(
    dispatch: Dispatch,
    first: Rank,
    moves_each: int,
    seconds_each: float,
    threads: Threads,
    seed: int,
    budget: Budget,
) -> Iterator[tuple[Layout, Rank]]:
    """Better and better layouts than the default rule's, which ranked `first`."""
    generator, best_rule, best = np.random.default_rng(seed), Rule(), first
    for _ in range(MOST_ROUNDS):
        if not budget.allows(moves_each * threads.walkers, seconds_each):
            return
        began = time.monotonic()
        factors = np.exp(SPREAD * generator.standard_normal((threads.walkers, len(best_rule))))
        rules = [Rule(*weights) for weights in (factors * best_rule).tolist()]
        for rule, (layout, rank) in zip(rules, threads.map(dispatch, rules), strict=True):
            if rank < best:
                best_rule, best = rule, rank
                yield layout, rank
        budget.spend(moves_each * threads.walkers)
        seconds_each = time.monotonic() - began
