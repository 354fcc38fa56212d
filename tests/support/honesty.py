"""What any solver's answer must live up to."""

import math

import pytest

from cotakt.v1 import Rule, Schedule
from cotakt_scheduler.checker import check

VALID = (Schedule.OPTIMAL, Schedule.FEASIBLE)
# All that a best-effort plan may break. Its status makes the breach of form.
MAY_BEND = {
    Rule.RULE_FORM,
    Rule.RULE_PLACEMENT,
    Rule.RULE_DEADLINE,
    Rule.RULE_MAX_GAP,
    Rule.RULE_PINNED_START,
}
NOISE = 1e-6


def assert_honest(problem, schedule, optimum):
    """The schedule claims nothing false of a problem with this optimum: infinite if there is none."""
    verdict = check(problem, schedule)
    assert schedule.cost == pytest.approx(verdict.cost)
    assert schedule.lower_bound <= optimum + NOISE
    if schedule.status in VALID:
        assert verdict.violations == []
        assert schedule.cost >= optimum - NOISE
    else:
        assert {violation.rule for violation in verdict.violations} <= MAY_BEND
        assert schedule.violations
    if schedule.status == Schedule.OPTIMAL:
        assert schedule.cost == pytest.approx(optimum, abs=NOISE)
    if schedule.status == Schedule.INFEASIBLE:
        assert optimum == math.inf
        assert schedule.conflict.tasks
