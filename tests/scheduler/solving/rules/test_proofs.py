"""Holds every proof and lower bound to brute force, on thousands of tiny problems.

`COTAKT_PROOF_ROUNDS=50` tries 50 times as many.
"""

import math
import os
from random import Random

import pytest

from cotakt.v1 import Schedule
from cotakt_scheduler import solve
from tests.support.crowded import choice_of_modes, set_ups
from tests.support.every_order import cheapest
from tests.support.honesty import NOISE, VALID, assert_honest
from tests.support.strategies import small_problem

BATCH = 200
ROUNDS = int(os.environ.get("COTAKT_PROOF_ROUNDS", "1"))
BATCHES = [
    pytest.param(draw, number, id=f"{draw.__name__}-{number}")
    for draw, count in [(choice_of_modes, 7), (set_ups, 2), (small_problem, 2)]
    for number in range(count * ROUNDS)
]


@pytest.mark.parametrize(("draw", "batch"), BATCHES)
def test_no_proof_or_bound_is_wrong(draw, batch):
    missed = 0
    for seed in range(batch * BATCH, (batch + 1) * BATCH):
        shop = draw(Random(seed))
        exact, auto = (solve(shop, solver=name, iteration_limit=100) for name in ("cpsat", "auto"))
        assert exact.status in (Schedule.OPTIMAL, Schedule.INFEASIBLE), seed
        claimed = exact.cost if exact.status in VALID else math.inf
        found = cheapest(shop, below=claimed + NOISE)
        assert found >= claimed - NOISE, seed
        assert_honest(shop, auto, claimed)
        assert_honest(shop, exact, claimed)
        missed += found > claimed + NOISE
    # Brute force waits only so long. If it often missed the optimum, it would show nothing.
    assert missed <= BATCH // 50
