"""What is put down to people, to the job, to practice and to a crew."""

import numpy as np
import pytest
from pytest import approx

from cotakt_models.proficiency import Estimator, backtest, repeated
from tests.support.work import curve, job, jobs, minutes, taught

STANDARD = 1200


def ward(paces, count, scatter, seed, crew=1, types=1):
    """Jobs of 20 minutes. The slowest of a crew sets the pace, and each patient scatters the time."""
    random, log = np.random.default_rng(seed), []
    for number in range(count):
        seats = random.choice(len(paces), crew, replace=False) if crew > 1 else [number % len(paces)]
        time = 20 * max(paces[seat] for seat in seats) * random.lognormal(0, scatter)
        log.append(
            job("+".join(f"n{s}" for s in seats), time, f"t{random.integers(types)}", standard=STANDARD)
        )
    return log


def factors(estimator, ahead=0):
    return [estimator.outlook(*pair).estimate(ahead).median for pair in estimator.pairs()]


@pytest.mark.parametrize(("scatter", "crew"), [(0.3, 1), (0.6, 1), (0.6, 3)])
def test_like_people_get_like_paces_however_the_jobs_scatter(scatter, crew):
    for seed in range(5):
        estimator = taught(ward([1] * 8, 480, scatter, seed, crew))
        assert factors(estimator) == approx([1] * 8, abs=0.15)
        assert factors(estimator, ahead=200) == approx(factors(estimator))
        assert estimator.outlook("n0", "t0").estimate().spread == approx(scatter, rel=0.25)


def test_types_with_few_jobs_each_borrow_what_the_site_shows():
    errors = [np.log(factors(taught(ward([1] * 8, 480, 0.6, seed, types=12)))) for seed in range(3)]
    assert np.concatenate(errors).std() < 0.08  # A person's own five jobs of a type would give 0.27.


def test_people_who_do_differ_are_told_apart():
    paces = [0.6, 0.8, 1, 1, 1, 1, 1.3, 1.7]
    assert factors(taught(ward(paces, 480, 0.4, seed=0))) == approx(paces, rel=0.15)


def test_a_slow_member_of_changing_crews_is_found_and_the_others_are_not_blamed():
    *others, slow = factors(taught(ward([1] * 7 + [1.5], 400, 0.25, seed=0, crew=2)))
    assert slow == approx(1.5, rel=0.1) and others == approx([1] * 7, rel=0.1)


def test_one_very_slow_case_moves_nobody_in_its_crew():
    estimator = taught(ward([1] * 6, 120, 0.3, seed=0, crew=3))
    before = factors(estimator)
    assert estimator.observe(job("n0+n1+n2", 55, "t0", standard=STANDARD)) is None
    assert factors(estimator) == approx(before, rel=0.02)


@pytest.mark.parametrize("crew", [2, 5])
def test_a_crews_time_is_predicted_without_bias_and_within_its_interval(crew):
    log = ward([1] * 10, 600, 0.4, seed=1, crew=crew)
    scored = [(log[index].worked, estimate) for index, estimate, _ in backtest(log, Estimator(window=0))][50:]
    assert np.mean([worked < each.median for worked, each in scored]) == approx(0.5, abs=0.06)
    assert np.mean([each.low < worked < each.high for worked, each in scored]) == approx(0.9, abs=0.04)


@pytest.mark.parametrize("crew", ["ana", "press", "ana+press", "ana+ben+press"])
@pytest.mark.parametrize("count", [1, 2, 30])
def test_work_in_the_standard_time_leaves_every_pace_at_one(crew, count):
    estimator = taught([job(crew, 20, standard=STANDARD, robots=("press",))] * count)
    assert factors(estimator) + factors(estimator, ahead=50) == approx(
        [1] * 2 * len(crew.split("+")), abs=1e-3
    )


@pytest.mark.parametrize("robots", [(), ("ben",)])
@pytest.mark.parametrize("usual", [0.05, 20, 400])
def test_with_no_standard_a_crews_first_job_sets_each_members_time(usual, robots):
    estimator = taught([job("ana+ben", usual, robots=robots)])
    assert [minutes(estimator, name) for name in ("ana", "ben")] == approx([usual] * 2, rel=0.01)
    alone = [*jobs("ana", [usual] * 3), *jobs("ben", [usual] * 3, seed=1, robots=robots)]
    assert estimator.learn(alone) == [None] * 6
    assert [minutes(estimator, name) for name in ("ana", "ben")] == approx([usual] * 2, rel=0.07)


def test_a_machine_first_seen_in_a_slower_crew_is_learnt_from_its_own_jobs():
    estimator = taught(jobs("ana", [20] * 10), jobs("ana+arm", [20], robots=("arm",)))
    assert estimator.learn(jobs("arm", [5] * 3, noise=0.01, robots=("arm",))) == [None] * 3
    assert minutes(estimator, "arm") == approx(5, rel=0.05)


def test_a_curve_is_assumed_only_where_the_log_shows_one_and_never_for_a_machine():
    def is_learning(times, **more):
        series = (jobs(f"p{n}", times, seed=n, standard=600, **more) for n in range(3))
        return taught(*series).outlook("p0", "fit").is_learning

    assert is_learning(curve(6)) and not is_learning([14] * 40)
    assert not is_learning(curve(6), robots=("p0", "p1", "p2"))


def test_a_newcomer_among_like_people_is_followed_once_they_prove_slower():
    log = ward([1] * 8, 400, 0.1, seed=0) + jobs("new", [36] * 8, "t0", noise=0.1, standard=STANDARD)
    estimator = Estimator(window=0)
    assert repeated(log, backtest(log, estimator))[-1][1].median == approx(36 * 60, rel=0.15)
    assert factors(estimator) == approx([1] * 8 + [1.8], rel=0.1)


@pytest.mark.parametrize("pace", [0.7, 1.4])
def test_loading_a_machine_shows_the_operators_pace_and_its_runs_show_its_own(pace):
    loads = jobs("ana+press", [20 * pace] * 30, standard=STANDARD, robots=("press",))
    runs = jobs("press", [200] * 30, noise=0.01, standard=10 * STANDARD, robots=("press",))
    assert factors(taught(*zip(loads, runs, strict=True))) == approx([pace, 1], rel=0.03)


def quiet_site(noise):
    series = (
        jobs(name, [20] * 4, kind, noise, ord(name), standard=STANDARD) for name in "abc" for kind in "xy"
    )
    return [each for one in series for each in one]


@pytest.mark.parametrize("noise", [0, 0.02, 0.15])
@pytest.mark.parametrize("crew", ["a", "a+nurse+room"])
@pytest.mark.parametrize("earlier", [[], ["b"] * 3, ["a", "b"] * 2])
def test_one_overrun_moves_a_pace_by_little_and_a_colleagues_by_less(noise, crew, earlier):
    def case(surgeon, length):
        return job(surgeon + crew[1:], length, standard=STANDARD, robots=("room",))

    estimator = taught(quiet_site(noise), [case(name, 20) for name in earlier], [case("a", 36)])
    own, colleagues = (estimator.outlook(name, "fit").estimate().median for name in "ab")
    assert own < 1.25 and colleagues < 1.12


@pytest.mark.parametrize("robots", [(), ("a",)])
def test_a_sites_very_first_overrun_is_believed_only_once_it_is_repeated(robots):
    slow = job("a", 36, standard=STANDARD, robots=robots)
    once, thrice, undone = taught([slow]), taught([slow] * 3), taught([slow, slow._replace(worked=STANDARD)])
    assert 1.1 < factors(once)[0] < 1.35
    assert factors(thrice) == approx([1.8], rel=0.05)
    assert factors(undone) == approx([1], abs=0.12)


@pytest.mark.parametrize("times", [(36, 36), (36, 30), (44, 32), (36, 34, 30)])
def test_one_persons_slow_start_does_not_make_beginners_of_the_others(times):
    estimator = taught([job("a", each, standard=STANDARD) for each in times])
    assert 1 < estimator.outlook("b", "fit").estimate().median < factors(estimator)[0]
