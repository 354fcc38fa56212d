"""Crews and pools at the limits of size."""

import threading

import pytest

from cotakt.v1 import Schedule
from cotakt_models.instance import compile_problem
from cotakt_models.planning.weights import SHIPPED, load
from cotakt_scheduler import solve
from cotakt_scheduler.solving.gnn.rollout import Constructor
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.critical_path import analysed_graph
from cotakt_sim.generators import factory
from tests.support.builder import human, problem, skill, spans, task


@pytest.mark.parametrize("solver", ["rule", "gnn"])
def test_a_crew_of_100_is_the_quickest_100_with_its_pinned_member(solver):
    agents = [human(f"H{n}", "lift", duration_factors={"": 2 if n % 3 == 0 else 1}) for n in range(300)]
    tasks = [
        task("A", 10, skill("lift", 100), pinned_agents=["H299"]),
        task("B", 10, skill("lift", 100), release_time=10),
    ]
    schedule = solve(problem(agents, tasks), solver=solver)
    assert spans(schedule) == {"A": (0, 10), "B": (10, 20)}
    assert "H299" in schedule.assignments[0].agents


def test_all_of_a_huge_pool_is_put_to_work():
    agents = [human(f"H{n}", "pick") for n in range(3000)]
    schedule = solve(problem(agents, [task(f"T{n}", 10, skill("pick")) for n in range(2000)]), solver="rule")
    assert schedule.status == Schedule.OPTIMAL


def test_the_one_member_of_a_huge_pool_who_is_at_work_is_found():
    agents = [human(f"H{n}", "pick", availability=[(0, 60 if n == 2500 else 5)]) for n in range(3000)]
    [assignment] = solve(problem(agents, [task("T", 10, skill("pick"))]), solver="rule").assignments
    assert assignment.agents == ["H2500"]


def test_the_networks_pass_ends_when_the_time_is_up():
    instance = compile_problem(factory(50, 1))
    with Budget(0.0, None, threading.Event()).alarm() as halt:
        while not halt[0]:
            pass
        layout, _ = Constructor(instance, analysed_graph(instance), 0).greedy_pass(load(SHIPPED), halt)
    assert not layout.position.any()
