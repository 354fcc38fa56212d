"""Order, repeats, retraction, stored state and erasure."""

import json
import math
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from cotakt_models.errors import InputError
from cotakt_models.proficiency import Doubt, Estimator, Observation, backtest
from tests.support.work import DAY, curve, job, jobs, minutes, taught

quick = settings(max_examples=60, deadline=None, derandomize=True)
any_job = st.builds(
    Observation,
    crew=st.lists(st.sampled_from(["ana", "ben", "arm"]), min_size=1, max_size=3, unique=True).map(tuple),
    type=st.sampled_from(["fit", "weld"]),
    worked=st.floats(300, 900) | st.floats(0, 1e7),
    quantity=st.sampled_from([1, 1, 40]),
    standard=st.sampled_from([None, 600, 600]),
    time=st.integers(0, 5).map(lambda step: step * 20.0 * DAY),
    robots=st.just(("arm",)),
)
logs = st.lists(any_job, max_size=25).map(lambda log: [j._replace(id=str(n)) for n, j in enumerate(log)])


def figures(estimator):
    return [x for pair in estimator.pairs() for x in estimator.outlook(*pair, now=200 * DAY).estimate(2)]


def observed(log, **options):
    estimator = Estimator({"fit": "metal", "weld": "metal"}, **options)
    for each in log:
        estimator.observe(each)
    return estimator


def test_two_jobs_with_one_timestamp_count_twice_in_either_order():
    first, second = job("ana", 10, time=900.0, id="a"), job("ana", 15, time=900.0, id="b")
    one, other = observed([first, second]), observed([second, first])
    assert other.observe(second) is Doubt.REPEAT
    assert other.observe(second._replace(worked=1.0)) is Doubt.CONFLICT
    assert one.outlook("ana", "fit").jobs == 2
    assert figures(one) == figures(other)


@quick
@given(logs, st.randoms())
def test_order_and_repeats_make_no_difference(log, random):
    muddled = log + log[::3]
    random.shuffle(muddled)
    expected = figures(observed(log))
    assert figures(observed(muddled)) == expected
    assert all(math.isfinite(x) and x > 0 for x in expected)


@quick
@given(logs.filter(lambda log: log and not log[0].flaw()))
def test_a_retracted_job_leaves_no_trace(log):
    estimator = observed(log)
    assert estimator.retract("0") and not estimator.retract("0")
    assert figures(estimator) == figures(observed(log[1:]))


@quick
@given(logs, st.sampled_from([0, 4, 1000]))
def test_a_stored_state_carries_on_as_the_original_does(log, window):
    original = observed(log[:15], window=window)
    restored = Estimator.from_state(json.loads(json.dumps(original.to_state(), allow_nan=False)))
    assert [restored.observe(each) for each in log[12:]] == [original.observe(each) for each in log[12:]]
    assert figures(restored) == approx(figures(original), rel=1e-6)


@pytest.mark.parametrize("window", [0, 10, 1000])
def test_erasure_takes_a_person_out_of_the_state_and_the_team(window):
    others = [each for n in range(3) for each in jobs(f"p{n}", curve(20), seed=n)]
    estimator = taught(others, jobs("ana", curve(20, plateau=18)), window=window)
    assert estimator.export("ana")["tracks"][0]["jobs"] == 20
    assert minutes(estimator, "new") > 1.1 * minutes(taught(others), "new")
    estimator.erase("ana")
    assert "ana" not in json.dumps(estimator.to_state())
    assert estimator.export("ana") == {"tracks": [], "recent": []}
    assert figures(estimator) == approx(figures(taught(others)))
    assert minutes(estimator, "ana") == approx(minutes(taught(others), "new"))


def test_the_state_does_not_grow_with_the_history():
    sizes = [len(json.dumps(taught(jobs("ana", [10] * count), window=5).to_state())) for count in (50, 500)]
    assert sizes[1] < 1.1 * sizes[0]


@pytest.mark.parametrize(
    ("damage", "field"),
    [
        (lambda state: state.pop("format"), ""),
        (lambda state: state.update(version=3), "version"),
        (lambda state: state.pop("tracks"), "tracks"),
        (lambda state: state["tracks"][0].update(noise=math.nan), "tracks[0]"),
        (lambda state: state["tracks"][0].update(covariance=[[-1] * 4] * 4), "tracks[0]"),
        (lambda state: state["tracks"][0].update(means=[1]), "tracks[0]"),
        (lambda state: state["recent"][0].update(worked="long"), "recent"),
    ],
)
def test_a_damaged_or_newer_state_is_refused(damage, field):
    state = taught(jobs("ana", [10] * 5), window=2).to_state()
    damage(state)
    with pytest.raises(InputError) as error:
        Estimator.from_state(state)
    assert error.value.faults[0].field == field


@quick
@given(logs, st.integers(0, 24))
def test_a_backtest_never_looks_at_a_row_or_past_it(log, cut):
    log = sorted(log, key=lambda each: each.time)
    changed = log[:cut] + [each._replace(worked=77.0) for each in log[cut:]]
    one, other = ([result[1] for result in backtest(each, Estimator(window=0))] for each in (log, changed))
    assert one[: cut + 1] == other[: cut + 1]


def test_estimates_from_a_stored_state_do_not_import_the_heavy_libraries():
    state = json.dumps(taught(jobs("ana", [10] * 5), window=0).to_state())
    script = f"""
import json, sys
from cotakt_models.proficiency import Estimator
Estimator.from_state(json.loads({state!r})).outlook("ana", "fit").estimate()
assert not {{"filterpy", "matplotlib", "numba"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_job_whose_time_is_no_number_leaves_the_others_in_order():
    log = [job("ana", 10, time=time) for time in (300.0, math.nan, 100.0, 200.0)]
    assert [index for index, *_ in backtest(log, Estimator(window=0))] == [1, 2, 3, 0]
