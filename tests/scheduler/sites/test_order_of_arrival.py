"""Equal tasks are served first come, first served."""

import random

import pytest

from cotakt.v1 import PlannedTask
from tests.scheduler.sites.test_replanning import after, planned
from tests.support.builder import problem, robot, task
from tests.support.events import added, at, event, finished, started


def waiting_order(local):
    return [name for name, each in local.plan(at(0)).tasks.items() if each.state == PlannedTask.PLANNED]


@pytest.mark.parametrize("settings", [{}, {"frozen_window": 0}])
@pytest.mark.parametrize("planned_between", [False, True])
def test_equal_tasks_are_served_as_they_arrived(settings, planned_between):
    local = planned(problem([robot("R")], [task("busy", 60, "R")]), **settings)
    after(local, started("busy", 0, "R"))
    arrivals = [added(task(name, 10, "R"), minute) for minute, name in enumerate("mzak", 1)]
    for each in arrivals if planned_between else arrivals[::-1]:
        local.report([each], at(0))
        if planned_between:
            local.plan(at(0))
    assert waiting_order(local) == list("mzak")
    after(local, event("task_changed", 9, task=task("m", 10, "R", weight=1)))
    assert waiting_order(local) == list("mzak")


def test_the_first_tasks_are_served_in_the_order_of_the_definition():
    local = planned(problem([robot("R")], [task(name, 10, "R") for name in "mzak"]))
    assert waiting_order(local) == list("mzak")


def test_tasks_of_one_instant_go_by_event_ids_that_count_up():
    local = planned(problem([robot("R")]))
    events = [event("task_added", 1, id=f"e{n}", task=task(name, 1, "R")) for n, name in enumerate("mzak", 8)]
    after(local, *events[::-1])
    assert waiting_order(local) == list("mzak")


@pytest.mark.parametrize("objective", [{}, {"flow_time": 1}])
def test_no_task_starves_under_a_steady_stream(objective):
    local, ids = planned(problem([robot("R")], objective=objective)), random.Random(1).sample(range(999), 25)
    after(local, *(added(task(f"T{ids[n]}", 10, "R"), n / 10) for n in range(5)))
    served = []
    for n, number in enumerate(ids[5:], 1):
        served.append(name := waiting_order(local)[0])
        after(local, started(name, 10 * n, "R"), added(task(f"T{number}", 10, "R"), 10 * n + 1))
        after(local, finished(name, 10 * n + 10))
    assert served == [f"T{number}" for number in ids[:20]]
