"""The confidence asked of deadlines, judged by a Monte Carlo of the test's own."""

from random import Random

import numpy as np
import pytest

from cotakt.v1 import Schedule
from cotakt_models.errors import InputError
from cotakt_scheduler import solve
from cotakt_scheduler.checker import check
from tests.support.builder import START, equipment, hold, human, job, problem, task
from tests.support.exact import optimum
from tests.support.honesty import assert_honest
from tests.support.strategies import small_problem

SPREAD = 0.3
PACE = [{"agent": "Ann", "factor": 1, "spread": SPREAD}]
SOLVERS = ["auto", "search", "cpsat"]


def queue(deadline, others=9, **fields):
    """The other tasks are due at once, so the cheapest plan leaves the urgent one to the last moment."""
    tasks = [task(f"t{n}", 10, "Ann", paces=PACE, due_time=0) for n in range(others)]
    tasks.append(task("urgent", 10, "Ann", paces=PACE, deadline=deadline))
    return problem([human("Ann")], tasks, objective={"tardiness": 1}, **fields)


def chance(schedule, deadline):
    (urgent,) = (each for each in schedule.assignments if each.task == "urgent")
    position = (urgent.end_time.seconds - int(START.timestamp())) // 600
    return (
        np.random.default_rng(0).lognormal(np.log(10), SPREAD, (20_000, position)).sum(1) <= deadline
    ).mean()


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_the_plan_keeps_the_slack_and_little_more(solver, confidence):
    plain = solve(queue(81, plain_plan=True), solver=solver, iteration_limit=20_000)
    # CP-SAT is slow to prove each round of this queue, so it is spared those of hedging.
    shop = queue(81, deadline_confidence=confidence, plain_plan=solver == "cpsat")
    sure = solve(shop, solver=solver, iteration_limit=20_000)
    assert chance(plain, 81) < 0.5
    assert confidence <= chance(sure, 81) < 0.999
    assert sure.risk.chances[-1].deadline == pytest.approx(chance(sure, 81), abs=0.04)
    assert not sure.risk.unsure_tasks and not check(shop, sure).violations
    assert sure.status == Schedule.FEASIBLE and sure.lower_bound <= plain.cost < sure.cost


@pytest.mark.parametrize("solver", SOLVERS)
def test_where_the_slack_cannot_be_had_the_plan_is_valid_and_says_so(solver):
    shop = queue(11, deadline_confidence=0.95)
    del shop.tasks[:4]
    shop.tasks[0].deadline.seconds = int(START.timestamp()) + 51 * 60
    schedule = solve(shop, solver=solver, iteration_limit=20_000)
    assert schedule.status in (Schedule.FEASIBLE, Schedule.OPTIMAL) and not check(shop, schedule).violations
    assert list(schedule.risk.unsure_tasks) == ["urgent"]


def test_a_plan_that_is_sure_anyway_stays_optimal():
    shop = problem([human("Ann")], [task("A", 10, "Ann", paces=PACE, deadline=60)], deadline_confidence=0.9)
    assert solve(shop).status == Schedule.OPTIMAL


def test_asking_for_confidence_never_changes_what_is_feasible_or_proved():
    for seed in range(50):
        shop = small_problem(Random(seed), most_tasks=4)
        for pace in (pace for each in shop.tasks for pace in each.paces):
            pace.spread = 0.6
        best, shop.deadline_confidence = optimum(shop), 0.9
        schedule = solve(shop, iteration_limit=2000)
        assert_honest(shop, schedule, best)
        assert (schedule.status == Schedule.INFEASIBLE) == (best == np.inf)


def test_a_percentage_is_refused():
    with pytest.raises(InputError, match=r"deadline_confidence: 95 is out of range"):
        solve(queue(81, deadline_confidence=95))


def test_slack_is_kept_beside_holds_and_skipped_jobs():
    shop = queue(
        51, 5, deadline_confidence=0.9, holds=[hold("H", "urgent", "urgent", agent="bed")], jobs=[job("J", 1)]
    )
    shop.agents.append(equipment("bed"))
    shop.tasks.append(task("extra", 10, "Ann", job="J", deadline=10, paces=PACE))
    sure = solve(shop, iteration_limit=20_000)
    assert sure.skipped_jobs == ["J"] and len(sure.holds) == 1
    assert chance(sure, 51) >= 0.9
    assert not sure.risk.unsure_tasks and not check(shop, sure).violations


def test_a_job_is_not_skipped_to_make_deadlines_sure():
    tasks = [task(name, 10, "Ann", job=name, deadline=20, paces=PACE) for name in "AB"]
    sure = solve(
        problem([human("Ann")], tasks, jobs=[job("B", 1e6)], deadline_confidence=0.9), iteration_limit=2000
    )
    assert not sure.skipped_jobs and sure.risk.unsure_tasks
