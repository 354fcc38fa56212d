"""Plans are chosen by their expected cost. The problems are small enough to judge on paper."""

from random import Random

import numpy as np
import pytest

from cotakt.v1 import Schedule
from cotakt_scheduler import solve
from cotakt_scheduler.checker import check
from cotakt_sim.generators import busy_plant
from tests.support.builder import equipment, human, link, problem, skill, spans, task
from tests.support.exact import optimum
from tests.support.honesty import assert_honest
from tests.support.spreads import pace, uncertain
from tests.support.strategies import small_problem

MOVES = 5000


def both(shop, **options):
    """The plain plan and the default one."""
    hedged = solve(shop, iteration_limit=MOVES, **options)
    shop.plain_plan = True
    plain = solve(shop, iteration_limit=MOVES, **options)
    verdict = check(shop, hedged)
    assert not verdict.violations and verdict.cost == hedged.cost
    return plain, hedged


def crew(schedule, name):
    return next(each.agents[0] for each in schedule.assignments if each.task == name)


@pytest.mark.parametrize("solver", ["auto", "search", "cpsat"])
@pytest.mark.parametrize("limit", [{"due_time": 51, "weight": 10}, {"deadline": 51}])
def test_slack_is_kept_before_a_due_time_or_a_deadline(limit, solver):
    tasks = [task(f"t{n}", 10, "Ann", paces=pace(spread=0.3), due_time=0) for n in range(4)]
    tasks.append(task("urgent", 10, "Ann", paces=pace(spread=0.3), **limit))
    plain, hedged = both(problem([human("Ann")], tasks, objective={"tardiness": 1}), solver=solver)
    assert spans(plain)["urgent"][1] == 50 and spans(hedged)["urgent"][1] in (30, 40)
    assert hedged.status == Schedule.FEASIBLE and hedged.lower_bound <= plain.cost < hedged.cost


def test_a_newcomer_who_may_be_faster_does_not_get_the_tight_task():
    paces = [*pace("Ann", 0.05), {"agent": "New", "factor": 0.9, "spread": 0.6}]
    tasks = [task("A", 60, skill("fit"), paces=paces, due_time=65, weight=5)]
    plain, hedged = both(problem([human("Ann", "fit"), human("New", "fit")], tasks))
    assert (crew(plain, "A"), crew(hedged, "A")) == ("New", "Ann")
    minutes = np.random.default_rng(0).lognormal(np.log(60), 0.05, 100_000)
    cost = 60 * (minutes + 5 * np.maximum(minutes - 65, 0)).mean()
    assert hedged.risk.expected_cost == pytest.approx(cost, rel=0.02)
    assert plain.risk.expected_cost > 2 * cost


def test_work_that_only_just_fits_a_shift_goes_to_someone_who_stays_longer():
    early, late = human("Ann", "fit", availability=[(0, 245), (1440, 2000)]), human("Bob", "fit")
    paces = [*pace("Ann"), {"agent": "Bob", "factor": 1.2, "spread": 0.2}]
    plain, hedged = both(problem([early, late], [task("A", 240, skill("fit"), paces=paces)]))
    assert (crew(plain, "A"), crew(hedged, "A")) == ("Ann", "Bob")


def test_a_tight_order_avoids_the_machine_that_fails():
    old = equipment("old", "mill", time_between_failures=600, time_to_repair=180)
    slow = equipment("slow", "mill", duration_factors={"": 1.1})
    plain, hedged = both(problem([old, slow], [task("A", 120, skill("mill"), due_time=140)]))
    assert (crew(plain, "A"), crew(hedged, "A")) == ("old", "slow")
    assert hedged.risk.expected_cost == hedged.cost


def test_a_plan_that_is_best_either_way_stays_optimal():
    tasks = [task(name, 10, "Ann", paces=pace(), due_time=60) for name in "AB"]
    plain, hedged = both(problem([human("Ann")], tasks, [link("A", "B")]))
    assert hedged == plain and hedged.status == Schedule.OPTIMAL


def test_a_plant_gains_and_has_one_plan_on_any_number_of_threads():
    shop, streamed = uncertain(busy_plant(60, 1), 0), []
    alone = solve(shop, iteration_limit=MOVES, solver="search", threads=1, on_plan=streamed.append)
    plain, hedged = both(shop, solver="search", threads=2)
    assert alone == hedged and streamed[-1].assignments == hedged.assignments
    assert hedged.risk.expected_cost < 0.95 * plain.risk.expected_cost


def test_hedging_never_changes_what_is_feasible_or_proved():
    for seed in range(12):
        shop = uncertain(small_problem(Random(seed), most_tasks=4), seed)
        best, schedule = optimum(shop), solve(shop, iteration_limit=2000)
        assert_honest(shop, schedule, best)
        assert (schedule.status == Schedule.INFEASIBLE) == (best == np.inf)
