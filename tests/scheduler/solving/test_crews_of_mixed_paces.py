"""Machines of different paces, in steps that an operator loads and a machine then runs."""

import pytest

from cotakt.v1 import Agent, Problem, Role
from cotakt_scheduler import solve

MINUTE = 60


def cell(paces):
    problem = Problem(start_time={}, objective={"flow_time": 1})
    for name, pace in paces.items():
        problem.agents.add(id=name, kind=Agent.EQUIPMENT, skills=["milling"], duration_factors=pace)
    problem.agents.add(id="operator", kind=Agent.HUMAN, skills=["loading"])
    return problem


def add_step(problem, run_minutes):
    machine = Role(hold="machine")
    loading = {"duration": {"seconds": 10 * MINUTE}, "crew": [machine, Role(skill="loading")]}
    problem.tasks.add(id="load", job="order", type="load", modes=[loading])
    running = {"duration": {"seconds": run_minutes * MINUTE}, "crew": [machine]}
    problem.tasks.add(id="run", job="order", type="run", modes=[running])
    problem.links.add(before="load", after="run")
    problem.holds.add(id="machine", skill="milling", first="load", last="run")


def planned(problem, task):
    [assignment] = (each for each in solve(problem, solver="rule").assignments if each.task == task)
    return list(assignment.agents), assignment.end_time.seconds / MINUTE


@pytest.mark.parametrize("order", [1, -1])
def test_the_load_goes_to_the_machine_that_runs_faster(order):
    add_step(problem := cell(dict([("old", {"run": 2}), ("new", {})][::order])), 100)
    assert planned(problem, "run") == (["new"], 110)


def test_a_gap_that_only_a_quicker_crew_would_fit_does_not_draw_the_task_behind_all_other_work():
    problem = cell({"quick": {"load": 0.5}, "other": {}})
    add_step(problem, 20)
    for name, machine, start, minutes in ("long", "quick", 27, 2000), ("short", "other", 0, 30):
        mode = {"duration": {"seconds": minutes * MINUTE}, "crew": [{"agent": machine}]}
        problem.tasks.add(id=name, modes=[mode], pinned_start_time={"seconds": start * MINUTE})
    assert planned(problem, "run") == (["other"], 60)
