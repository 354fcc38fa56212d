"""What comes back when not everything fits."""

from collections import Counter

import pytest

from cotakt.v1 import Rule, Schedule
from cotakt_scheduler import solve
from cotakt_scheduler.checker import check
from cotakt_sim.generators import factory, hospital
from tests.support.builder import human, link, problem, robot, skill, spans, task
from tests.support.honesty import MAY_BEND


def reasons(schedule):
    return {v.tasks[0]: v.description for v in schedule.violations if v.rule == Rule.RULE_PLACEMENT}


@pytest.mark.parametrize("solver", ["auto", "search", "cpsat"])
def test_a_short_shift_keeps_the_more_important_work(solver):
    tasks = [task(f"T{weight}", 30, "H", weight=weight) for weight in (1, 9, 2, 7, 3)]
    schedule = solve(
        problem([human("H", availability=[(0, 60)])], tasks), solver=solver, iteration_limit=20_000
    )
    assert schedule.status == (Schedule.UNKNOWN if solver == "search" else Schedule.INFEASIBLE)
    assert set(spans(schedule)) == {"T9", "T7"}
    assert set(reasons(schedule)) == {"T1", "T2", "T3"}
    assert "H, the best choice found, is not at work for 30 min" in reasons(schedule)["T1"]
    assert "Other work has the time" in reasons(schedule)["T1"]


def test_the_less_important_task_misses_its_deadline():
    tasks = [task("minor", 10, "H", deadline=10), task("major", 10, "H", deadline=10, weight=5)]
    schedule = solve(problem([human("H")], tasks), iteration_limit=5000)
    assert spans(schedule) == {"major": (0, 10), "minor": (10, 20)}
    [missed] = schedule.violations
    assert (missed.rule, missed.tasks, missed.excess.seconds) == (Rule.RULE_DEADLINE, ["minor"], 600)


def test_each_task_left_out_has_its_own_reason():
    agents = [human("H", certificates=[{"skill": "weld", "end_time": 5}], strain_limit=1), robot("R")]
    tasks = [task("weld", 10, skill("weld")), task("paint", 10, "R"), task("lift", 10, "H")]
    tasks += [task("make", 5, "R"), task("verify", 5, "R")]
    tasks[2].modes[0].strain = 2
    links = [link("weld", "paint"), link("make", "verify", crews="DIFFERENT")]
    schedule = solve(problem(agents, tasks, links), iteration_limit=5000)
    assert spans(schedule) == {"make": (0, 5)}
    found = reasons(schedule)
    assert "is not certified" in found["weld"]
    assert "it follows weld" in found["paint"]
    assert "strain limit of H" in found["lift"]
    assert "link to the crew of make" in found["verify"]


@pytest.mark.parametrize("site", [factory, hospital])
def test_an_overloaded_day_of_1000_tasks_bends_no_safety_rule_and_favours_weight(site):
    shop = site(1000, 6, tasks_per_agent=120)
    for agent in shop.agents:
        del agent.availability[2:]
    important = {job for index, job in enumerate(dict.fromkeys(t.job for t in shop.tasks)) if index % 4 == 3}
    for each in shop.tasks:
        each.weight = 10 if each.job in important else 1
        each.ClearField("release_time")
    schedule = solve(shop, solver="search", iteration_limit=400_000)
    assert schedule.status == Schedule.UNKNOWN
    assert {violation.rule for violation in check(shop, schedule).violations} <= MAY_BEND
    lost = set(reasons(schedule))
    assert lost == {each.id for each in shop.tasks} - set(spans(schedule))
    left_out = Counter(each.weight for each in shop.tasks if each.id in lost)
    assert left_out[1] > 50
    assert left_out[10] < 0.05 * left_out[1]
