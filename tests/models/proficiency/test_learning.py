import numpy as np
import pytest
from pytest import approx

from cotakt_models.proficiency import Doubt, Estimator, backtest, repeated, time_worked
from tests.support.work import DAY, curve, job, jobs, minutes, taught


def team(kind="fit", people=6):
    return [each for n in range(people) for each in jobs(f"p{n}", curve(40), kind, seed=n)]


def test_a_learning_curve_is_followed_and_levels_off():
    estimator = taught(team(), jobs("ana", curve(4)))
    assert minutes(estimator, "ana") == approx(curve(5)[-1], rel=0.12)
    assert minutes(estimator, "ana", ahead=30) == approx(10, rel=0.12)
    assert minutes(estimator, "ana", ahead=10**6) > 5
    outlook = estimator.outlook("p0", "fit")
    assert outlook.estimate(50).spread > outlook.estimate().spread > outlook.estimate().shared_spread > 0


def test_a_newcomer_starts_where_colleagues_started():
    estimator = taught(team())
    assert minutes(estimator, "new") == approx(25, rel=0.15)
    assert estimator.outlook("new", "fit").learning() > 5 * estimator.outlook("p0", "fit").learning()
    assert estimator.outlook("new", "weld") is None
    assert estimator.outlook("arm", "fit", robot=True) is None


def test_a_team_of_old_hands_is_not_expected_to_speed_up():
    estimator = taught(*(jobs(f"p{n}", [10] * 30, seed=n) for n in range(5)))
    assert minutes(estimator, "p0", ahead=100) == approx(10, rel=0.05)


def test_stated_experience_places_a_person_on_the_curve():
    assert taught(team()).expect(job("old", 1, experience=200)).median < 11 * 60


def test_practice_and_aptitude_carry_over_most_within_a_family():
    history = team("fit") + team("weld") + jobs("ana", curve(40, plateau=6))
    apart, together = taught(history), taught(history, families={"fit": "metal", "weld": "metal"})
    assert minutes(apart, "ana", "weld") < 0.95 * minutes(apart, "new", "weld")
    assert minutes(together, "ana", "weld") < 0.6 * minutes(apart, "ana", "weld")


def test_absence_widens_the_estimate_and_gives_back_some_gain():
    estimator = taught(each._replace(time=60.0 * n) for n, each in enumerate(team()))
    fresh, weekend, year = (estimator.outlook("p0", "fit", now=days * DAY) for days in (0, 3, 365))
    assert weekend.estimate() == fresh.estimate()
    assert 1.1 * fresh.estimate().median < year.estimate().median < 60 * minutes(estimator, "new")
    assert year.estimate().spread > 1.5 * fresh.estimate().spread
    assert year.estimate(20).median < 1.05 * fresh.estimate().median


def test_a_robot_does_not_learn_and_its_drift_shows():
    drifting = jobs("arm", np.linspace(10, 12, 200), noise=0.005, robots=("arm",))
    estimator = taught(drifting)
    assert minutes(estimator, "arm") == approx(12, rel=0.015)
    assert minutes(estimator, "arm", ahead=100) == approx(minutes(estimator, "arm"), rel=0.015)
    assert estimator.outlook("arm", "fit").estimate().spread < 0.02


@pytest.mark.parametrize("noise", [0.02, 0.15, 0.8])
def test_the_noise_is_learnt_and_the_quantiles_hold(noise):
    log = [each for n in range(12) for each in jobs(f"p{n}", curve(120), noise=noise, seed=n)]
    scored = repeated(log, backtest(log, Estimator()))
    assert np.mean([e.low < each.worked < e.high for each, e in scored]) == approx(0.9, abs=0.04)
    # Beside the noise there is a bias of about 1%, as this curve is not the estimator's own.
    bias = np.median([np.log(each.worked / e.median) for each, e in scored])
    assert abs(bias) < 0.01 + 0.1 * noise


def test_the_median_holds_where_mishaps_skew_the_times():
    extra = np.random.default_rng(0).exponential(2, 2000)
    log = [job(f"p{n // 400}", 10 + each) for n, each in enumerate(extra)]
    scored = repeated(log, backtest(log, Estimator()))
    assert np.mean([each.worked < e.median for each, e in scored]) == approx(0.5, abs=0.03)


def test_time_is_taken_per_unit_or_over_the_standard():
    sizes = [1, 20, 5, 300] * 10
    per_unit = taught(job("ana", 2 * size, quantity=size) for size in sizes)
    assert minutes(per_unit, "ana") == approx(2, rel=0.02)
    relative = taught(job("ana", 1.5 * size, standard=60 * size) for size in sizes)
    assert relative.outlook("ana", "fit").estimate().median == approx(1.5, rel=0.02)
    assert relative.observe(job("ana", 3)) is Doubt.NO_STANDARD


def test_a_crews_time_is_put_down_to_its_slowest():
    known = jobs("ana", [10] * 30), jobs("ben", [20] * 30, seed=1)
    estimator = taught(*known, jobs("ana+ben", [16] * 15))
    assert minutes(estimator, "ben") == approx(16, rel=0.06)
    assert minutes(estimator, "ana") == approx(10, rel=0.06)
    estimator.learn(jobs("ana+cleo", [25] * 15))
    assert minutes(estimator, "cleo") == approx(25, rel=0.1)
    assert minutes(estimator, "ana") == approx(10, rel=0.1)


def test_overlapping_bookings_count_once_and_blocked_time_not_at_all():
    assert time_worked([(0, 30), (20, 40), (60, 70)], [(40, 60)]) == 50
    assert time_worked([(0, 70)], [(40, 60), (50, 55), (65, 90)]) == 45


@pytest.mark.parametrize("standard", [None, 1200])
@pytest.mark.parametrize("count", [1, 3, 40])
def test_a_forgotten_clock_out_is_flagged_and_moves_nothing(count, standard):
    estimator = taught(jobs("ana", [20] * count, standard=standard))
    before = estimator.outlook("ana", "fit").estimate()
    assert estimator.observe(job("ana", 17 * 60, standard=standard)) in (Doubt.LEFT_OPEN, Doubt.TOO_LONG)
    assert estimator.outlook("ana", "fit").estimate() == before


def test_forgotten_clock_outs_never_become_the_pace():
    estimator = taught(jobs("ana", [20] * 10))
    assert estimator.learn([job("ana", 17 * 60)] * 5) == [Doubt.LEFT_OPEN] * 5


@pytest.mark.parametrize(
    ("bad", "doubt"),
    [
        (job("ana", 0), Doubt.NO_TIME),
        (job("ana", -5), Doubt.NO_TIME),
        (job("ana", float("nan")), Doubt.NO_TIME),
        (job("ana", float("inf")), Doubt.OUT_OF_RANGE),
        (job("ana", 20, quantity=0), Doubt.NO_UNITS),
        (job("ana", 20, standard=-1), Doubt.OUT_OF_RANGE),
        (job("ana", 0.05), Doubt.TOO_SHORT),
        (job("ana", 150), Doubt.TOO_LONG),
    ],
)
def test_slips_are_set_aside(bad, doubt):
    estimator = taught(jobs("ana", [20] * 20))
    before = estimator.outlook("ana", "fit").estimate()
    assert estimator.observe(bad) is doubt
    assert estimator.outlook("ana", "fit").estimate() == before


@pytest.mark.parametrize("factor", [0.2, 0.6, 1.3, 2, 5])
def test_a_lasting_change_is_followed_within_five_jobs(factor):
    estimator = taught(jobs("ana", [20] * 60), jobs("ana", [20 * factor] * 5, seed=1))
    assert minutes(estimator, "ana") == approx(20 * factor, rel=0.1)


def test_a_slip_in_the_very_first_row_is_outgrown():
    estimator = taught([job("ana", 17 * 60)], jobs("ana", [20] * 8))
    assert minutes(estimator, "ana") == approx(20, rel=0.1)
    assert minutes(estimator, "new") < 40
