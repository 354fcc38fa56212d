"""Tasks that no window can hold are found before any search, and the rest is planned as usual."""

import random

import pytest

from cotakt.v1 import Role, Schedule
from cotakt_models.instance import compile_problem
from cotakt_models.subproblems import restricted
from cotakt_scheduler import solve
from cotakt_scheduler.sites.local import LocalSite
from cotakt_scheduler.solving.search.remainder import Remainder
from tests.support.builder import human, link, mode, problem, skill, spans, task
from tests.support.events import added, at, site, table
from tests.support.strategies import small_problem

WEEK = [1, 2, 3, 4, 5]
BREAKS = [{"start": "09:00", "end": "09:15"}, {"start": "12:00", "end": "12:30"}]
PATTERNS = [
    {"id": "days", "shifts": [{"days": WEEK, "start": "06:00", "end": "14:00", "breaks": BREAKS}]},
    {"id": "nights", "shifts": [{"days": WEEK, "start": "22:00", "end": "04:00"}]},
]
FIT, WELD = skill("fit"), skill("weld")
PAUSABLE = "make it pausable"


def floor(*tasks, agents=(), links=()):
    fitters = [human(f"F{n}", "fit", shift_pattern="days", strain_limit=10) for n in range(4)]
    welders = [human(f"W{n}", "weld", shift_pattern="nights") for n in range(2)]
    visitor = human("visitor", certificates=[{"skill": "audit", "end_time": -60}], availability=[(0, 60)])
    oven = {"id": "oven", "downtime": [(30, 10**9)]}
    return problem(
        [*fitters, *welders, visitor, *agents], tasks, links, shift_patterns=PATTERNS, resources=[oven]
    )


CASES = [
    (task("T", 300, Role(skill="fit", barred_agents=["F0"])), "fit (other than F0) is at work for 5 h", True),
    (task("T", 300, FIT), "no agent with the skill fit is at work for 5 h at a stretch", True),
    (task("T", 300, skill("fit", 3)), "too few agents with the skill fit are at work for 5 h", True),
    (task("T", mode(999, "visitor"), mode(300, "F1")), "F1 is not at work for 5 h at a stretch", True),
    (task("T", 300, "visitor"), "visitor is not at work for 5 h after", False),
    (task("T", 300, "visitor", pausable=True), "visitor is not at work for 5 h after", False),
    (task("T", 10, "visitor", release_time=55), "not at work for 10 min after 2027-01-04 06:55", False),
    (task("T", 10, FIT, WELD), "no crew for it is ever all there", False),
    (task("T", 10, FIT, WELD, pausable=True), "no crew for it is ever all there", False),
    (task("T", mode(40, FIT, resources={"oven": 1})), "downtime never leaves oven free for 40 min", False),
    (task("T", 10, skill("audit")), "visitor is not certified for 10 min", False),
    (task("T", mode(10, FIT, strain=11)), "over the strain limit of every agent with the skill fit", False),
]


@pytest.mark.parametrize(("misfit", "reason", "pausing_helps"), CASES)
@pytest.mark.parametrize("solver", ["auto", "rule"])
def test_each_kind_is_reported_with_its_cause_and_cure(misfit, reason, pausing_helps, solver):
    shop = floor(misfit, task("other", 60, FIT))
    assert Remainder(compile_problem(shop)).misfits == [0]
    schedule = solve(shop, solver=solver, iteration_limit=500)
    [violation] = schedule.violations
    assert reason in violation.description
    assert (PAUSABLE in violation.description) == pausing_helps
    assert spans(schedule) == {"other": (0, 60)}
    assert schedule.status == (Schedule.INFEASIBLE if solver == "auto" else Schedule.UNKNOWN)
    if pausing_helps:
        shop.tasks[0].pausable = True
        assert not solve(shop, solver="rule").violations


def test_a_slow_agent_is_judged_at_a_pace_that_the_reason_does_not_give_away():
    paces = [{"agent": f"F{n}", "factor": 2} for n in range(4)]
    shop = floor(task("T", 100, FIT, paces=paces), agents=[human("quick", "fit", availability=[(0, 5)])])
    [violation] = solve(shop, solver="rule").violations
    assert (
        "skill fit is at work for 1 h 40 min at a stretch, scaled by their pace, after"
        in violation.description
    )


def test_a_pinned_agent_that_cannot_do_it_is_named():
    shop = floor(task("T", 300, FIT, pinned_agents=["F2"]), agents=[human("always", "fit")])
    [violation] = solve(shop, solver="rule").violations
    assert violation.agents == ["F2"]


@pytest.mark.parametrize("solver", ["auto", "rule", "gnn", "search", "cpsat"])
def test_a_floor_of_misfits_leaves_the_solvers_nothing_to_search(solver):
    tasks = [task(f"T{n}", 300 + n % 7, FIT) for n in range(400)]
    tasks += [task(f"C{n}", 1 + n % 7, FIT, WELD) for n in range(400)]
    schedule = solve(
        floor(*tasks, task("next", 5, FIT), links=[link("T0", "next")]), solver=solver, time_limit=3600
    )
    assert len(schedule.violations) == 801
    assert sum(PAUSABLE in each.description for each in schedule.violations) == 400


@pytest.mark.parametrize("solver", ["rule", "gnn"])
def test_the_one_long_window_of_the_year_is_found(solver):
    saturday = (299 * 1440, 299 * 1440 + 300)
    shop = floor(
        task("T", 300, FIT), agents=[human("extra", "fit", shift_pattern="days", availability=[saturday])]
    )
    assert spans(solve(shop, solver=solver)) == {"T": saturday}


def test_a_live_site_names_the_cure_and_plans_the_rest():
    local = LocalSite(site(floor(task("other", 60, "F0"))), at(0))
    local.report([added(task(f"T{number}", 300, FIT)) for number in range(300)], at(0))
    plan = local.plan(at(0))
    assert {name: row for name, row in table(plan.tasks.values()).items() if row} == {"other": (0, 60, "F0")}
    assert plan.summary.violation_count == 300
    assert PAUSABLE in plan.summary.violations[0].description


def test_whatever_is_called_a_misfit_has_no_plan_even_alone(monkeypatch):
    dice, alone = random.Random(5), []
    while len(alone) < 40:
        shop = small_problem(dice, 4)
        del shop.links[:]
        for agent in shop.agents:  # With the hours and the work as drawn, hardly a task is a misfit.
            del agent.availability[2:]
        for way in (way for each in shop.tasks if not each.HasField("progress") for way in each.modes):
            way.duration.seconds *= dice.choice([1, 4, 10])
            way.strain *= dice.choice([1, 2])
        started = {each.id for each in shop.tasks if each.HasField("progress")}
        alone += [
            restricted(shop, started | {shop.tasks[task].id})
            for task in Remainder(compile_problem(shop)).misfits
        ]
    monkeypatch.setattr("cotakt_scheduler.solving.search.remainder.find_misfits", lambda *_: [])
    for shop in alone:
        for each in shop.tasks:
            each.ClearField("deadline")
        for job in shop.jobs:  # Alone, its job may be optional. Then only having no plan can skip it.
            job.skip_cost = 1e9
        found = solve(shop, solver="cpsat", iteration_limit=1000)
        assert found.status == Schedule.INFEASIBLE or (
            found.status == Schedule.OPTIMAL and found.skipped_jobs
        )
