"""Intervals have only possible values, and still cover the truth."""

import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cotakt.v1 import Findings
from cotakt_scheduler.simulation import answers, stopping, wording
from cotakt_scheduler.simulation.confidence_intervals import (
    NOT_NEGATIVE,
    PERCENTAGE,
    difference,
    interval,
    relative_change,
    share,
)
from cotakt_scheduler.simulation.estimates import estimate
from cotakt_scheduler.simulation.trials import RunResult

COST = Findings.Measure(name="cost", label="Cost (h)", least=0)
ON_TIME = Findings.Measure(name="on_time", label="On time (%)", least=0, most=100)
TRIES = 2000


def compared(measure, baseline, own, tail=0.025):
    """The findings of two arms with these measures in their runs."""
    first, second = ([RunResult(each) for each in runs] for runs in (baseline, own))
    arms = [
        {"label": "this", "estimates": {measure.name: estimate(measure, first, (), tail)}},
        {"label": "that", "estimates": {measure.name: estimate(measure, second, first, tail)}},
    ]
    return Findings(measures=[measure], measure=measure.name, arms=arms, seeds=range(len(own)))


def runs_of(measure, values):
    return [{measure.name: value} for value in values]


def coverage(draw, truth):
    return sum(each.low <= truth <= each.high for each in (draw() for _ in range(TRIES))) / TRIES


def test_far_from_the_ends_of_its_range_an_interval_is_students():
    found, margin = interval([1011, 1022, 1033], NOT_NEGATIVE), 4.3027 * 11 / 3**0.5
    assert (found.low, found.high) == pytest.approx((1022 - margin, 1022 + margin), abs=0.5)
    paired = difference([11, 22, 33], [10, 20, 30], NOT_NEGATIVE)
    assert (paired.low, paired.high) == pytest.approx((-0.484, 4.484), abs=0.001)
    assert not interval([1], NOT_NEGATIVE).HasField("low")


def test_a_share_of_many_independent_jobs_has_wilsons_interval():
    found = share([40, 40], [50, 50], days=1000)
    assert (found.low, found.high) == pytest.approx((71.12, 86.66), abs=0.01)


def test_a_share_weighs_each_run_by_its_jobs_and_perfect_runs_prove_little():
    assert share([1, 45], [1, 99], days=1).mean == 46
    assert share([500] * 3, [500] * 3, days=1).low < 50 < 90 < share([500] * 3, [500] * 3, days=20).low < 100


def test_three_uneven_runs_do_not_promise_to_save_more_than_everything():
    findings = compared(COST, runs_of(COST, [90, 1400, 130]), runs_of(COST, [50, 420, 70]))
    change = findings.arms[1].estimates["cost"]
    assert next(answers.answer(findings)).endswith("from 540 to 180 h, and lower in 3 of 3 runs.")
    assert (
        change.difference.low / 540
        < -1
        < change.relative_change.low
        < change.relative_change.mean
        == pytest.approx(-2 / 3)
    )


def test_a_baseline_of_zero_has_its_change_in_its_own_unit():
    findings = compared(COST, runs_of(COST, [0, 0, 0]), runs_of(COST, [4, 5, 6]))
    assert next(answers.answer(findings)).startswith(
        "That would raise cost by 5.00 (3.06 to 8.18), from 0 to 5 h"
    )


def test_a_bound_that_would_take_a_percentage_past_its_range_is_left_out():
    findings = compared(ON_TIME, runs_of(ON_TIME, [95, 97, 98, 98]), runs_of(ON_TIME, [100, 99, 100, 100]))
    assert wording.change(findings.arms[1].estimates["on_time"], ON_TIME) == "+2.8 points (at least +0.4)"
    assert "by 2.8 points (at least 0.4), from 97.0% to 99.8%" in next(answers.answer(findings))
    findings = compared(ON_TIME, runs_of(ON_TIME, [5, 3, 2, 2]), runs_of(ON_TIME, [0, 1, 0, 0]))
    assert wording.change(findings.arms[1].estimates["on_time"], ON_TIME) == "-2.8 points (at most -0.4)"
    assert "by 2.8 points (at least 0.4)" in next(answers.answer(findings))


AMOUNTS = st.sampled_from([0.0, 1e-9, 1.0]) | st.floats(1e-3, 1e12)
PERCENTS = st.sampled_from([0.0, 100.0, 100 + 1e-14]) | st.floats(0.001, 100)
COUNTS = st.tuples(st.integers(0, 50), st.integers(0, 50)).filter(any)
COUNTED = COUNTS.map(lambda n: {"on_time": 100 * n[0] / sum(n), "on_time/met": n[0], "on_time/of": sum(n)})


def paired(measure, run):
    return st.tuples(st.just(measure), st.lists(st.tuples(run, run), min_size=1, max_size=6))


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    paired(COST, st.fixed_dictionaries({"cost": AMOUNTS}))
    | paired(ON_TIME, st.fixed_dictionaries({"on_time": PERCENTS}))
    | paired(ON_TIME, COUNTED),
    st.sampled_from([0.25, 0.025, 1e-5]),
)
def test_no_interval_is_impossible_as_a_number_or_in_words(drawn, tail):
    measure, pairs = drawn
    findings = compared(measure, *zip(*pairs, strict=True), tail)
    base, own = (arm.estimates[measure.name] for arm in findings.arms)
    most = measure.most or 1e300

    def assert_within(found, least, greatest):
        bounds = (found.low, found.high) if found.HasField("low") else (found.mean, found.mean)
        assert least - 1e-9 * (1 + abs(least)) <= bounds[0] <= found.mean <= bounds[1] <= greatest + 1e-9

    for each in base, own:
        assert_within(each.value, 0, most)
    low, high = (base.value.low, base.value.high) if len(pairs) > 1 else [base.value.mean] * 2
    assert_within(own.difference, -high, most - low)
    assert_within(own.relative_change, -1, 1e300)
    _, (_, *means, change) = wording.table(findings.arms, [measure], changes=True)
    assert "-" not in "".join(means)
    text = " ".join([change, *answers.answer(findings)])
    assert all(float(each.replace(",", "")) <= 100 for each in re.findall(r"-([\d,.]+)(?:%| points)", text))
    if measure is COST:  # No fall is shown that exceeds the baseline that is shown, but for rounding.
        falls = re.findall(r"-([\d,.]+)(?![\d,.]*%)", change)
        assert all(float(each.replace(",", "")) <= 1.1 * base.value.mean + 0.5 for each in falls)
    else:  # Nor any change that would take the percentage that is shown out of its range.
        changes = [float(each) for each in re.findall(r"[-+][\d.]+", change)]
        assert all(-0.51 <= base.value.mean + each <= 100.51 for each in changes)
    assert not re.search(r"lower cost by [^.]*(\d{3}|\d,\d+)%|nan|inf", text)


@pytest.mark.parametrize("runs", [3, 10])
def test_intervals_cover_the_truth_of_skewed_runs(runs):
    random = Random(runs)

    def costs():
        return interval([random.expovariate(1) for _ in range(runs)], NOT_NEGATIVE)

    def percentages():
        return interval([100 * random.betavariate(18, 2) for _ in range(runs)], PERCENTAGE)

    def ratios():
        loads = [random.lognormvariate(0, 0.6) for _ in range(runs)]
        own, baseline = ([load * mean * random.lognormvariate(0, 0.3) for load in loads] for mean in (0.7, 1))
        return relative_change(own, baseline)

    def days_that_fail_whole():
        jobs = [random.randint(20, 60) for _ in range(runs)]
        return share([each * (random.random() > 0.1) for each in jobs], jobs, days=1)

    for draw, truth in (costs, 1), (percentages, 90), (ratios, -0.3), (days_that_fail_whole, 90):
        assert coverage(draw, truth) > 0.9, draw.__name__


def test_looking_after_each_round_finds_a_difference_between_equals_no_more_often_than_is_stated():
    random, looks = Random(0), stopping.Looks(stopping.halvings(80))
    assert looks.runs == (5, 10, 20, 40, 80)
    samples = [[random.gauss() for _ in range(80)] for _ in range(TRIES)]

    def false_alarms(tail):
        found = ([interval(each[:runs], tail=tail) for runs in looks.runs] for each in samples)
        return sum(any(not each.low <= 0 <= each.high for each in own) for own in found) / TRIES

    assert false_alarms(looks.tail) < 0.055 and false_alarms(0.025) > 0.12
