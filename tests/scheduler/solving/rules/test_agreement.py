"""Holds the solvers and brute force to one another, on small random problems with all rules mixed."""

import math
from random import Random

import pytest
from hypothesis import given

from cotakt.v1 import Schedule
from cotakt_scheduler import solve
from cotakt_scheduler.checker import check
from tests.support.brute_force import brute_force
from tests.support.exact import exact, optimum
from tests.support.honesty import NOISE, VALID, assert_honest
from tests.support.strategies import examples, small_problem, small_problems

MOVES = 5000
SECONDS_TRIED = 12


@examples(80)
@given(small_problems())
def test_cpsat_agrees_with_brute_force(shop):
    outcome, schedule = exact(shop)
    cheapest = brute_force(shop, SECONDS_TRIED)
    assert outcome.proved
    if schedule is None:
        assert cheapest == math.inf
        return
    verdict = check(shop, schedule)
    assert verdict.violations == []
    assert outcome.lower_bound == pytest.approx(verdict.cost, abs=NOISE)
    assert verdict.cost <= cheapest + NOISE
    if outcome.plan.end.max() <= SECONDS_TRIED:
        assert verdict.cost == pytest.approx(cheapest, abs=NOISE)


@examples(40)
@given(small_problems(most_tasks=5))
def test_every_solver_is_honest_and_auto_is_exact(shop):
    best = optimum(shop)
    schedules = {name: solve(shop, solver=name, iteration_limit=MOVES) for name in ("rule", "gnn", "search")}
    schedules["auto"] = solve(shop, time_limit=60)  # It stops at the proof.
    for schedule in schedules.values():
        assert_honest(shop, schedule, best)
    assert schedules["auto"].status == (Schedule.OPTIMAL if best < math.inf else Schedule.INFEASIBLE)
    if schedules["rule"].status in VALID:
        assert schedules["search"].status in VALID
        assert schedules["search"].cost <= schedules["rule"].cost + NOISE


def test_the_search_nearly_always_reaches_the_optimum():
    shops = [small_problem(Random(seed), most_tasks=5) for seed in range(60)]
    reached = []
    for shop in shops:
        if (best := optimum(shop)) < math.inf:
            schedule = solve(shop, solver="search", iteration_limit=MOVES)
            reached.append(schedule.status in VALID and schedule.cost <= best + NOISE)
    assert len(reached) >= 30
    assert sum(reached) >= 0.9 * len(reached)
