"""Failures, tasks that give way, and the cost of replays, against what can be worked out on paper."""

import math

import pytest
from pytest import approx

from cotakt.v1 import Problem
from cotakt_models.instance import compile_problem
from cotakt_models.orders import expanded
from cotakt_models.validation import find_faults
from cotakt_scheduler import solve
from cotakt_scheduler.checker import check
from cotakt_scheduler.solving.risk import assess, trial
from cotakt_sim.generators import busy_plant, machining_plant
from tests.support.builder import assign, equipment, human, link, make, problem, schedule, task
from tests.support.spreads import pace, plan_of, with_spreads, within


def risk_of(shop, plan):
    instance = compile_problem(shop)
    return assess(shop, instance, plan_of(plan, shop, instance), 0, check(shop, plan).cost).risk


@pytest.mark.parametrize("between", [600, 6])
def test_failures_come_at_their_rate_and_lose_their_mean_time(between):
    mill = equipment("mill", time_between_failures=between, time_to_repair=60)
    risk = risk_of(
        problem([mill], [task("A", 300, "mill", due_time=300)], objective={"makespan": 1}),
        schedule(assign("A", 0, 300, "mill")),
    )
    assert risk.chances[0].due_time == approx(math.exp(-300 / between), abs=0.04)
    assert risk.expected_cost == approx(60 * 300 * (1 + 60 / between), rel=0.02)


def test_the_machines_of_a_work_centre_fail_as_it_says():
    centre = {"id": "Mill", "count": 2, "time_between_failures": 600, "time_to_repair": 1}
    agents = expanded(make(Problem, start_time=0, work_centres=[centre])).agents
    assert [(each.time_between_failures.seconds, each.time_to_repair.seconds) for each in agents] == [
        (36000, 60)
    ] * 2


@pytest.mark.parametrize(
    ("agent", "field", "words"),
    [
        (human("a", time_between_failures=60, time_to_repair=5), "time_between_failures", "person"),
        (equipment("a", time_to_repair=5), "time_between_failures", "missing"),
        (equipment("a", time_between_failures=60), "time_to_repair", "missing"),
        (equipment("a", time_between_failures=0.5, time_to_repair=5), "time_between_failures", "unit"),
        (equipment("a", time_between_failures=60, time_to_repair=-5), "time_to_repair", "negative"),
    ],
)
def test_a_failure_rate_that_cannot_be_used_is_refused(agent, field, words):
    [fault] = find_faults(problem([agent]))
    assert fault.field == f"agents[0].{field}" and words in fault.cause


def test_a_task_that_misses_its_shift_holds_up_its_job_and_its_crew_but_not_its_machine():
    tasks = [
        task("A", 470, "Ann", "mill", paces=pace(), due_time=600),
        task("next step", 10, "Bob", due_time=900),
        task("other job", 60, "mill", due_time=900),
        task("tomorrow", 60, "Ann", due_time=1500),
    ]
    agents = [human("Ann", availability=[(0, 480), (1440, 2880)]), human("Bob"), equipment("mill")]
    plan = schedule(
        assign("A", 0, 470, "Ann", "mill"),
        assign("next step", 470, 480, "Bob"),
        assign("other job", 470, 530, "mill"),
        assign("tomorrow", 1440, 1500, "Ann"),
    )
    shop = problem(agents, tasks, [link("A", "next step")])
    shop.tasks[0].paces.add(agent="mill", factor=0.01)
    shop.tasks[3].release_time.CopyFrom(plan.assignments[3].start_time)
    fits = within(485 / 470)
    assert [each.due_time for each in risk_of(shop, plan).chances] == [fits, fits, approx(1, abs=0.01), fits]


def test_the_expected_cost_counts_flow_time_earliness_and_hourly_costs():
    tasks = [task(name, 60, "Ann", job="J", paces=pace(spread=0.4)) for name in "AB"]
    tasks[1].due_time.CopyFrom(assign("B", 0, 1000).end_time)
    plan, minutes = schedule(assign("A", 0, 60, "Ann"), assign("B", 60, 120, "Ann")), 120 * math.exp(0.08)
    for objective, cost in ({"flow_time": 1}, 60 * minutes), ({"money": 2}, 2 * 30 * minutes / 60):
        shop = problem([human("Ann", hourly_cost=30)], tasks, [link("A", "B")], objective=objective)
        assert risk_of(shop, plan).expected_cost == approx(cost, rel=0.03)
    shop = problem([human("Ann")], tasks[1:], objective={"earliness": 1})
    assert risk_of(shop, schedule(assign("B", 0, 60, "Ann"))).expected_cost == approx(
        60 * (1000 - minutes / 2), rel=0.005
    )


@pytest.mark.parametrize("shop", [busy_plant(100, 0), machining_plant(1, 0, load=0.2)])
def test_with_no_variation_the_expected_cost_is_the_cost(shop):
    plan = solve(shop, solver="rule")
    assert risk_of(with_spreads(shop, plan, 1e-15), plan).expected_cost == approx(plan.cost)


def test_a_task_has_the_same_luck_in_every_plan():
    shop = problem([human("Ann")], [task(name, 10, "Ann", paces=pace()) for name in "AB"])
    instance, costs = compile_problem(shop), []
    for first, second in "AB", "BA":
        plan = plan_of(schedule(assign(first, 0, 10, "Ann"), assign(second, 10, 20, "Ann")), shop, instance)
        costs.append(trial(shop, instance, plan, 1200, 0).costs)
    assert (costs[0] == costs[1]).all() and costs[0].std() > 100
