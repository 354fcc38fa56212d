import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from cotakt_models.instance import NONE, compile_problem
from cotakt_scheduler.checker import check
from cotakt_scheduler.solving.cpsat import ExactResult, model_size, solve_exactly
from cotakt_sim.generators import factory, hospital
from tests.scheduler.solving.rules.paper_cases import CASES
from tests.support.builder import SECOND, human, mode, problem, robot, skill, task
from tests.support.exact import as_schedule, exact

YEAR = 365 * 1440


def assert_optimal(shop, cost, **options):
    outcome, schedule = exact(shop, **options)
    verdict = check(shop, schedule)
    assert outcome.proved and verdict.violations == []
    assert outcome.lower_bound == pytest.approx(cost) == verdict.cost


def test_a_plan_far_beyond_the_first_horizon_is_found():
    slivers = [(day * 1440, day * 1440 + 5) for day in range(200)]
    ann = human("Ann", availability=[*slivers, (YEAR, YEAR + 10)])
    assert_optimal(problem([ann], [task("A", 10, "Ann")]), (YEAR + 10) * 60)


def test_a_cheaper_plan_beyond_the_first_horizon_is_not_missed():
    slivers = [(day * 1440, day * 1440 + 5) for day in range(200)]
    agents = [human("Ann"), robot("R", availability=[*slivers, (YEAR, YEAR + 10)])]
    choice = task("A", mode(10, "Ann", strain=1), mode(10, "R"))
    assert_optimal(problem(agents, [choice], objective={"strain": 1}), 0)


def test_a_large_crew_is_not_enumerated():
    people = [
        human(f"P{n}", "lift", duration_factors={"x": 1 + n / 10}, absences=[(n + 1, n + 2)])
        for n in range(40)
    ]
    shop = problem(people, [task("A", 1, skill("lift", 20), type="x", release_time=50, pausable=True)])
    assert_optimal(shop, 50 * 60 + 174)


def test_weights_too_far_apart_to_scale_claim_nothing_false():
    tasks = [task("A", 2, "Ann", due_time=-9 * YEAR, weight=1e6), task("B", 1, "Ann")]
    shop = problem([human("Ann")], tasks, objective={"tardiness": 1e6, "flow_time": np.pi * 1e-9})
    outcome, schedule = exact(shop)
    verdict = check(shop, schedule)
    assert verdict.violations == [] and not outcome.proved
    assert 0.999 * verdict.cost <= outcome.lower_bound <= verdict.cost


def test_the_largest_values_do_not_overflow():
    most = 2**31 - 1
    slow = human("Ann", duration_factors={"x": 100})
    tasks = [task(name, mode(9 * YEAR, "Ann", resources={"bay": most}), type="x") for name in "AB"]
    assert_optimal(problem([slow], tasks, resources=[{"id": "bay", "capacity": most}]), 1800 * YEAR * 60)


def test_a_crew_so_quick_that_the_task_becomes_a_milestone():
    quick = human("Ann", "weld", duration_factors={"x": 0.1}, absences=[(0, 5)])
    assert_optimal(
        problem([quick, human("Bob", "weld")], [task("A", 2 * SECOND, skill("weld"), type="x")]), 0
    )


@pytest.fixture(scope="module")
def ward():
    shop = hospital(14, 3, all_rules=True)
    return shop, compile_problem(shop)


def test_each_plan_reported_is_valid_and_the_last_is_returned(ward):
    shop, instance = ward
    plans = []
    outcome = solve_exactly(instance, threads=2, on_plan=plans.append)
    assert outcome.proved and outcome.plan is plans[-1]
    assert all(check(shop, as_schedule(plan, shop)).violations == [] for plan in plans)


def test_a_valid_hint_is_the_first_plan(ward):
    _, instance = ward
    hint, plans = solve_exactly(instance).plan, []
    solve_exactly(instance, hint=hint, seed=-5, on_plan=plans.append)
    assert all(map(np.array_equal, plans[0], hint))


@pytest.mark.parametrize("spoil", [lambda plan: plan.mode[-3:].fill(NONE), lambda plan: plan.start.fill(0)])
def test_a_spoilt_hint_does_no_harm(ward, spoil):
    shop, instance = ward
    best = solve_exactly(instance)
    spoil(best.plan)
    assert_optimal(shop, best.lower_bound, hint=best.plan)


def test_a_work_limit_gives_the_same_result_on_any_number_of_threads():
    instance = compile_problem(factory(25, 0))
    one, four = (solve_exactly(instance, threads=threads, work_limit=0.1) for threads in (1, 4))
    assert one.plan and not one.proved
    assert one[1:] == four[1:] and all(map(np.array_equal, one.plan, four.plan))


def test_stopping_keeps_the_plan_so_far():
    stop = threading.Event()
    outcome = solve_exactly(compile_problem(factory(30, 0)), stop=stop, on_plan=lambda _: stop.set())
    assert outcome.plan and not outcome.proved


def test_running_out_of_time_proves_nothing():
    instance = compile_problem(CASES["a chain against a deadline"].problem)
    assert solve_exactly(instance, deadline=time.monotonic()) == ExactResult()
    assert solve_exactly(instance) == ExactResult(proved=True)


def test_a_model_too_large_for_memory_is_not_built():
    instance = compile_problem(factory(1500, 0, tasks_per_agent=250))
    assert model_size(instance) > 1000 * model_size(compile_problem(factory(10, 0)))
    assert solve_exactly(instance) == ExactResult()


def test_sizing_and_quick_conflicts_do_not_import_or_tools():
    script = """
import sys
from cotakt_models.instance import compile_problem
from cotakt_scheduler.solving import conflicts, cpsat
from cotakt_sim.generators import factory
shop = factory(20, 0)
shop.tasks[3].deadline.CopyFrom(shop.start_time)
instance = compile_problem(shop)
assert cpsat.model_size(instance) and conflicts.quick_conflict(shop, instance)
assert "ortools" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
