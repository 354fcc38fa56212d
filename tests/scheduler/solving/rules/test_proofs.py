"""Holds every proof and lower bound to brute force, on hundreds of tiny problems.

`COTAKT_PROOF_ROUNDS=50` tries 50 times as many.
"""

import math
import os
from random import Random

import pytest

from cotakt.v1 import Schedule
from cotakt_scheduler import solve
from tests.support.brute_force import brute_force
from tests.support.crowded import choice_of_modes, held_jobs, set_ups
from tests.support.every_order import cheapest
from tests.support.honesty import NOISE, VALID, assert_honest
from tests.support.strategies import small_problem

BATCH = 100
ROUNDS = int(os.environ.get("COTAKT_PROOF_ROUNDS", "1"))
SECONDS_TRIED = 12


def task_rules(random):
    return small_problem(random, job_rules=False)


def job_rules(random):
    return small_problem(random, job_rules=True)


def batches(*counts):
    return [
        pytest.param(draw, number, id=f"{draw.__name__}-{number}")
        for draw, count in counts
        for number in range(count * ROUNDS)
    ]


def proved(shop):
    """CP-SAT's plan and the optimum that it claims, which `auto` must not contradict."""
    exact, auto = (solve(shop, solver=name, iteration_limit=100) for name in ("cpsat", "auto"))
    assert exact.status in (Schedule.OPTIMAL, Schedule.INFEASIBLE)
    claimed = exact.cost if exact.status in VALID else math.inf
    assert_honest(shop, auto, claimed)
    assert_honest(shop, exact, claimed)
    return exact, claimed


@pytest.mark.parametrize(("draw", "batch"), batches((choice_of_modes, 3), (set_ups, 1), (task_rules, 1)))
def test_no_proof_or_bound_is_wrong(draw, batch):
    missed = 0
    for seed in range(batch * BATCH, (batch + 1) * BATCH):
        shop = draw(Random(seed))
        _, claimed = proved(shop)
        found = cheapest(shop, below=claimed + NOISE)
        assert found >= claimed - NOISE, seed
        missed += found > claimed + NOISE
    # Brute force waits only so long. If it often missed the optimum, it would show nothing.
    assert missed <= BATCH // 50


@pytest.mark.parametrize(("draw", "batch"), batches((job_rules, 1), (held_jobs, 1)))
def test_nor_where_waiting_can_pay(draw, batch):
    """With holds, materials or earliness, every second must be tried, so the batches are smaller."""
    for seed in range(batch * BATCH // 4, (batch + 1) * BATCH // 4):
        shop = draw(Random(seed))
        exact, claimed = proved(shop)
        found = brute_force(shop, SECONDS_TRIED, below=claimed + NOISE)
        assert found >= claimed - NOISE, seed
        if exact.status in VALID and exact.terms.makespan <= SECONDS_TRIED:
            assert found <= claimed + NOISE, seed
