"""A site corrects its chances of being on time by its own record."""

from random import Random

import pytest

from cotakt_scheduler.sites import snapshots
from cotakt_scheduler.sites.local import LocalSite
from tests.support.builder import human, problem, task
from tests.support.events import added, at, event, finished, site, started

PACE = [{"agent": "Ann", "factor": 1, "spread": 0.1}]


def forecast(local, number):
    """Adds a task that replays find on time nine times in ten."""
    now = 100 * number
    local.report([added(task(f"t{number}", 30, "Ann", due_time=now + 34, paces=PACE), now)], at(now))
    return next(each for each in local.plan(at(now)).summary.risk.chances if each.task == f"t{number}")


def new_site():
    return LocalSite(site(problem([human("Ann")]), iteration_limit=10), at(0))


def work(local, numbers, share_on_time):
    random = Random(0)
    for number in numbers:
        forecast(local, number)
        name, now, wait = f"t{number}", 100 * number, 0 if random.random() < share_on_time else 20
        local.report([started(name, now + wait, "Ann"), finished(name, now + wait + 30)], at(now))


@pytest.mark.parametrize("share", [0.5, 1])
def test_the_chance_starts_as_the_replays_and_ends_as_the_record(share):
    first, local = forecast(new_site(), 0), new_site()
    work(local, range(80), share)
    last = forecast(local, 80)
    assert first.due_time == first.replayed_due_time == pytest.approx(0.9, abs=0.03)
    assert last.replayed_due_time == first.due_time and last.due_time == pytest.approx(share, abs=0.12)
    assert abs(last.due_time - share) < abs(first.due_time - share) * 0.6


def test_a_cancelled_task_or_a_moved_due_time_teaches_nothing():
    local = new_site()
    forecast(local, 0)
    local.report([event("task_cancelled", 50, task="t0")], at(50))
    forecast(local, 1)
    local.report(
        [event("task_changed", 101, task=task("t1", 30, "Ann", due_time=500)), finished("t1", 190)], 0
    )
    chance = forecast(local, 2)
    assert chance.due_time == chance.replayed_due_time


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
    assert corrected.state.calibration.weights == pytest.approx(right.state.calibration.weights, abs=0.01)
