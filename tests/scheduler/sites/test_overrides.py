"""What an override beats, and how one that cannot be followed is answered."""

import itertools

import pytest

from cotakt.v1 import EventResult, Link, Rule, Schedule
from tests.scheduler.sites.test_replanning import after, planned
from tests.support.builder import human, link, mode, problem, skill, task
from tests.support.events import added, at, event, finished, started

NURSE = skill("nurse")
FIRST_DOSE = [started("1", 0, "Ann"), finished("1", 10)]


def ward(crews=Link.SAME, doses="12", bob=None, **fields):
    agents = [human("Ann", "nurse"), human("Bob", "nurse", **bob or {}), human("Porter")]
    links = [link(a, b, crews=crews, min_gap=60) for a, b in itertools.pairwise(doses)]
    return planned(problem(agents, [task(name, 10, NURSE, **fields) for name in doses], links))


def overridden(name, *agents, **detail):
    return event("task_overridden", 20, task=name, agents=agents, **detail)


def crews(rows):
    return {name: row and row[2] for name, row in rows.items()}


@pytest.mark.parametrize("sick", [[], [event("went_down", 15, agent="Ann")]])
def test_an_override_beats_the_demand_for_the_same_nurse_and_later_doses_follow_it(sick):
    local = ward(doses="123")
    after(local, *FIRST_DOSE, *sick)
    assert after(local, overridden("2", "Bob")) == {"2": (70, 80, "Bob"), "3": (140, 150, "Bob")}
    assert local.state.plan.summary.status == Schedule.FEASIBLE


def test_the_demand_stands_where_the_other_dose_can_move_too():
    local = ward(bob={"duration_factors": {"": 2}})
    assert crews(after(local, overridden("2", "Bob"))) == {"1": "Bob", "2": "Bob"}


def test_an_override_of_the_last_dose_leaves_the_earlier_ones_with_their_nurse():
    assert crews(after(ward(doses="123"), *FIRST_DOSE, overridden("3", "Bob"))) == {"2": "Ann", "3": "Bob"}


def test_the_demand_returns_when_the_override_is_withdrawn():
    local = ward()
    after(local, *FIRST_DOSE, overridden("2", "Bob"))
    assert crews(after(local, event("task_overridden", 21, task="2"))) == {"2": "Ann"}


def test_an_override_does_not_beat_the_demand_for_a_second_pair_of_eyes():
    local = ward(Link.DIFFERENT)
    *_, result = local.report([*FIRST_DOSE, overridden("2", "Ann")], at(0))
    assert result.outcome == EventResult.HELD and "another crew" in result.description
    assert crews(after(local)) == {"2": "Bob"}


@pytest.mark.parametrize(
    ("bob", "wish", "cause"),
    [
        ({}, overridden("2", "Porter"), 'agents: "2" has no seat for "Porter"'),
        ({}, overridden("2", "Ann", "Bob"), "has no seat"),
        ({}, event("task_pinned", 20, task="2", agents=["Porter"]), "task_pinned.agents"),
        ({}, overridden("2", start_time=25), 'start_time: "2" is not released until'),
        ({"availability": [(0, 15)]}, overridden("2", "Bob"), "working time"),
        ({"absences": [(100, 200)]}, overridden("2", "Bob", start_time=120), "start_time"),
    ],
)
def test_an_override_that_no_plan_could_follow_is_refused_with_the_cause(bob, wish, cause):
    local = ward(Link.CREWS_UNSPECIFIED, bob=bob, release_time=30)
    [result] = local.report([wish], at(0))
    assert result.outcome == EventResult.INVALID and cause in result.description
    assert all(after(local).values())


def test_an_override_to_someone_whose_certificate_has_expired_is_refused():
    agents = [human("Ann", "nurse"), human("Bob", certificates=[{"skill": "nurse", "end_time": 10}])]
    [result] = planned(problem(agents, [task("1", 10, NURSE)])).report([overridden("1", "Bob")], at(0))
    assert result.outcome == EventResult.INVALID and "certificate" in result.description


@pytest.mark.parametrize(
    "news", [event("went_down", 30, agent="Bob"), added(task("2", mode(10, NURSE, strain=9)), 30)]
)
def test_a_task_is_still_planned_where_its_override_can_no_longer_be_followed(news):
    local = ward(Link.CREWS_UNSPECIFIED, bob={"strain_limit": 5})
    after(local, *FIRST_DOSE, overridden("2", "Bob"))
    assert crews(after(local, news)) == {"2": "Ann"}
    [violation] = local.state.plan.summary.violations
    assert violation.rule == Rule.RULE_PINNED_AGENTS and "override of 2" in violation.description
