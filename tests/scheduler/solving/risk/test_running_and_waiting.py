"""Running work varies too, and missed waiting limits and pinned starts are counted."""

from pytest import approx

from tests.scheduler.solving.risk.test_replays import ANN, BOB, pace, risk_of, within
from tests.support.builder import human, link, problem, task

RUNNING = {"agents": ["Ann"], "start_time": -20}


def test_what_is_left_of_running_work_varies_and_holds_up_its_crew():
    tasks = [
        task("A", 120, "Ann", paces=pace(), progress=RUNNING, due_time=90),
        task("B", 10, "Ann", deadline=130),
    ]
    first, second = risk_of(problem([ANN], tasks)).chances
    assert (first.due_time, second.deadline) == (within(0.9), within(1.2))


def test_running_work_that_overruns_its_shift_goes_on_in_the_next():
    ann = human("Ann", availability=[(-60, 110), (1000, 2000)])
    running = task("A", 120, "Ann", paces=pace(), progress=RUNNING, pausable=True, due_time=999)
    assert risk_of(problem([ann], [running])).chances[0].due_time == within(1.1)


def test_finished_work_does_not_vary():
    done = task("A", 120, "Ann", paces=pace(), progress=RUNNING | {"end_time": 0})
    assert risk_of(problem([ANN], [done, task("B", 10, "Ann")])).makespan_p90 == 600


def test_a_waiting_limit_that_a_slow_colleague_breaks():
    tasks = [
        task("busy", 100, "Ann", paces=pace(), pinned_start_time=0),
        task("mix", 100, "Bob", pinned_start_time=0),
        task("pour", 5, "Ann"),
    ]
    risk = risk_of(problem([ANN, BOB], tasks, [link("mix", "pour", max_gap=10)]))
    assert (1 - risk.missed_limit_chance, risk.missed_limit_tasks) == (within(1.1), ["pour"])


def test_a_pinned_start_that_an_overrun_breaks():
    tasks = [task("A", 100, "Ann", paces=pace()), task("B", 5, "Ann", pinned_start_time=120)]
    risk = risk_of(problem([ANN], tasks))
    assert (1 - risk.missed_limit_chance, risk.missed_limit_tasks) == (within(1.2), ["B"])
    assert risk_of(problem([ANN], tasks[:1])).missed_limit_chance == approx(0)
