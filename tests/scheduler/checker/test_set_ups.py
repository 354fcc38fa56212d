"""Changeovers in working time, and milestones that a crew must reach."""

import pytest

from cotakt.v1 import Rule
from cotakt_scheduler.checker import check
from tests.scheduler.solving.rules.paper_cases import CASES, PLACES, WALKER, changeovers
from tests.support.builder import assign, human, mode, problem, schedule, task


def faults(shop, *plan):
    violations = check(shop, schedule(*plan)).violations
    assert {each.rule for each in violations} <= {Rule.RULE_AGENT}
    return [(each.description, each.excess.seconds / 60) for each in violations]


def test_a_changeover_does_not_go_on_overnight():
    shop, first = CASES["a changeover pauses overnight"].problem, assign("A", 0, 420, "P")
    assert faults(shop, first, assign("B", 1560, 1800, "P")) == []
    assert faults(shop, first, assign("B", 1440, 1680, "P")) == [
        ("P needs 3 h of changeover between A and B, but is at work for 1 h of the time between them.", 120)
    ]


def test_a_milestone_must_be_reached():
    shop, pick = CASES["a pick-up and a drop"].problem, assign("pick", 10, 10, "R")
    assert faults(shop, assign("drop", 20, 20, "R"), pick) == []
    assert faults(shop, assign("drop", 19, 19, "R"), pick) == [
        ("R needs 10 min of travel between pick and drop, and is 1 min short.", 1)
    ]


@pytest.mark.parametrize(("minute", "is_free"), [(0, True), (4, False), (10, True)])
def test_a_milestone_may_touch_other_work_but_not_interrupt_it(minute, is_free):
    tasks = [task("A", 10, "R", location="here"), task("M", 0, "R", location="here")]
    plan = assign("A", 0, 10, "R"), assign("M", minute, minute, "R")
    assert (not faults(problem([WALKER], tasks, locations=PLACES), *plan)) == is_free


def test_milestones_in_one_second_are_taken_as_listed():
    tasks = [task(kind, 0, "R", location="here", type=kind) for kind in "xy"]
    shop = problem([WALKER], tasks, locations=PLACES, changeovers=changeovers(xy=9))
    x, y = (assign(name, 0, 0, "R") for name in "xy")
    assert faults(shop, x, y) and not faults(shop, y, x)


def test_a_milestone_that_is_reached_strains_nobody():
    lift = task("M", mode(0, "Ann", strain=9), location="here")
    shop = problem([human("Ann", strain_limit=1)], [lift], locations=PLACES)
    verdict = check(shop, schedule(assign("M", 0, 0, "Ann")))
    assert verdict.violations == [] and verdict.terms.strain == 0
