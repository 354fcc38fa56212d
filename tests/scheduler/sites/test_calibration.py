"""A site corrects its chances of being on time by its own record."""

from functools import partial

import pytest

from cotakt.v1 import NewOrder
from cotakt.v1.storage_pb2 import StoredPromises
from cotakt_scheduler.sites import snapshots
from cotakt_scheduler.sites.local import LocalSite
from cotakt_scheduler.sites.planning.calibration import Calibration
from cotakt_scheduler.sites.planning.chance_model import FIRST_WEIGHTS, Forecast, chances
from tests.support.builder import human, problem, task
from tests.support.events import added, at, event, finished, site, started

PACE = [{"agent": "Ann", "factor": 1, "spread": 0.1}]


def forecast(local, number, limit="due_time"):
    """Adds a task that replays find on time nine times in ten."""
    now = 100 * number
    local.replan(at(now))
    local.report([added(task(f"t{number}", 30, "Ann", paces=PACE, **{limit: now + 34}), now)], at(now))
    return next(each for each in local.plan(at(now)).summary.risk.chances if each.task == f"t{number}")


def new_site():
    return LocalSite(site(problem([human("Ann")]), iteration_limit=10), at(0))


def work(local, numbers, share_on_time, promise=forecast):
    for number in numbers:
        promise(local, number)
        name, now, wait = f"t{number}", 100 * number, 0 if number % 4 < 4 * share_on_time else 20
        local.report([started(name, now + wait, "Ann"), finished(name, now + wait + 29)], at(now))
        local.report([event("tick", now + 100 * numbers.step - 1)], at(now))


@pytest.mark.parametrize(("limit", "share"), [("due_time", 0.5), ("due_time", 1), ("deadline", 0.25)])
def test_the_chance_starts_below_the_replays_and_ends_as_the_record(limit, share):
    first, local = forecast(new_site(), 0, limit), new_site()
    work(local, range(0, 144, 3), share, partial(forecast, limit=limit))
    last, replayed = forecast(local, 144, limit), getattr(first, f"replayed_{limit}")
    assert 0.6 < getattr(first, limit) < replayed == pytest.approx(0.9, abs=0.03)
    assert getattr(last, f"replayed_{limit}") == pytest.approx(replayed, abs=0.03)
    assert getattr(last, limit) == pytest.approx(share, abs=0.1)


def quoted(local, number):
    """Books a task for its planned end, which replays meet every second time."""
    local.plan(at(100 * number))
    order = NewOrder(work={"tasks": [task(f"t{number}", 30, "Ann", paces=PACE)]})
    option = local.quote(order, at(100 * number)).options[0]
    local.commit(option.offer.id, at(100 * number))
    return option


@pytest.mark.parametrize("share", [0.75, 1])
def test_the_chance_of_a_quote_and_its_sure_time_follow_the_quotes_that_were_booked(share):
    first, local = quoted(new_site(), 0), new_site()
    work(local, range(0, 120, 3), share, quoted)
    local.state = snapshots.load(snapshots.dump(local.state))
    last = quoted(local, 120)
    assert first.chance == pytest.approx(0.5, abs=0.07) and last.chance == pytest.approx(share, abs=0.12)
    margins = [each.sure_time.seconds - each.end_time.seconds for each in (first, last)]
    assert margins[0] > 0 and (share < 1 or margins[1] < margins[0] / 2)


def test_work_that_is_overdue_counts_before_it_is_done():
    local = new_site()
    for number in range(1, 5):
        local.report([added(task(f"slow{number}", 1, "Ann", due_time=90, paces=PACE), 0)], at(0))
    local.plan(at(0))
    local.report([started("slow1", 0, "Ann"), finished("slow1", 1), event("tick", 99)], at(0))
    local.plan(at(99))
    assert local.state.calibration.weights[0] < FIRST_WEIGHTS[0]


def test_a_record_from_before_deadlines_were_calibrated_is_learnt_from():
    local, pending = new_site(), {"task": "old", "odds": [2.2], "slacks": [0.26]}
    settled = [{"pending": pending | {"due_seconds": 20_000 * n}, "run": f"old{n}"} for n in range(50)]
    local.state.calibration = Calibration(StoredPromises(weights=[-3, 1, 0], settled=settled))
    assert forecast(local, 0).due_time < 0.3


def test_a_cancelled_task_or_a_moved_due_time_teaches_nothing():
    local = new_site()
    forecast(local, 0)
    local.report([event("task_cancelled", 50, task="t0")], at(50))
    forecast(local, 1)
    local.report(
        [event("task_changed", 101, task=task("t1", 30, "Ann", due_time=500)), finished("t1", 190)], 0
    )
    forecast(local, 2)
    assert local.state.calibration.weights == FIRST_WEIGHTS and not local.state.calibration.stored().settled


def test_a_snapshot_keeps_the_record_and_the_open_forecasts():
    local, restored = new_site(), new_site()
    work(local, range(5), 0.5)
    forecast(local, 5)
    restored.state = snapshots.load(snapshots.dump(local.state))
    for each in (local, restored):
        each.report([finished("t5", 590)], at(590))
    assert forecast(restored, 6) == forecast(local, 6)


def test_a_finish_that_is_corrected_teaches_as_if_it_had_been_right_at_first():
    right, corrected = new_site(), new_site()
    for local, end in ((right, 30), (corrected, 90)):
        forecast(local, 0)
        local.report([finished("t0", end)], at(0))
        work(local, range(1, 2), 0)
    assert forecast(corrected, 2).due_time < forecast(right, 2).due_time
    corrected.state = snapshots.load(snapshots.dump(corrected.state))
    corrected.report([event("retracted", 200, event=finished("t0", 90).id)], at(0))
    corrected.report([finished("t0", 30)], at(0))
    assert forecast(corrected, 3).due_time == pytest.approx(forecast(right, 3).due_time, abs=0.01)


def test_a_full_record_counts_work_that_was_done_long_before_its_time():
    pending = {"task": "early", "odds": [0], "slacks": [0], "leads": [0], "waits": [0]}
    late, early = ({"pending": pending | {"due_seconds": t}, "met": t > 1} for t in (1, 2**32))
    local = new_site()
    local.state.calibration = Calibration(StoredPromises(settled=[late, *[early] * 9] * 100))
    local.replan(at(0))
    [chance] = chances([Forecast(0, 0, 0, 0)], local.state.calibration.weights)
    assert chance == pytest.approx(0.9, abs=0.02)


def test_one_bad_day_teaches_less_than_as_many_misses_over_weeks():
    def chance_after(seconds_apart):
        pending = {"task": "missed", "odds": [2], "slacks": [1], "leads": [0], "waits": [0]}
        settled = [{"pending": pending | {"due_seconds": 1 + n * seconds_apart}} for n in range(30)]
        local = new_site()
        local.state.calibration = Calibration(StoredPromises(settled=settled))
        local.replan(at(0))
        return chances([Forecast(2, 1, 0, 0)], local.state.calibration.weights)[0]

    assert chance_after(86_400) < 0.2 < 0.4 < chance_after(60)
