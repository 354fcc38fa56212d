"""Ids that are used again, and what a site answers where an event will not be in effect."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cotakt.v1 import EventResult, Link
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_scheduler.sites import privacy, snapshots
from cotakt_scheduler.sites.local import LocalSite
from tests.scheduler.sites.test_events import FIT, TEAM, any_event, essence, names, outcomes, times
from tests.scheduler.sites.test_replanning import after, planned
from tests.support.builder import mode, task
from tests.support.events import added, at, event, finished, site, started, tick

A = task("A", 10, FIT, type="fit")


def run(start, agent="Ann", minutes=12):
    return [added(A, start), started("A", start, agent), finished("A", start + minutes)]


def learnt(local, agent="Ann"):
    return [job["worked"] / 60 for job in local.state.estimator.export(agent)["recent"]]


@pytest.mark.parametrize("closing", ["task_finished", "task_cancelled"])
@pytest.mark.parametrize("again", [12, 20])
def test_a_closed_id_that_is_added_again_is_new_work_in_any_order(closing, again):
    refusal, count = event("task_refused", 1, task="A", agent="Bob"), {"task": "A", "units_done": 1}
    first = [added(A), refusal, started("A", 2, "Ann"), event("task_progressed", 12, **count)]
    for events in itertools.permutations([event(closing, 12, task="A"), added(task("A", 5, "Bob"), again)]):
        local = planned(TEAM)
        assert after(local, *first) and all(outcomes(local, each) == ["APPLIED"] for each in events)
        assert after(local) == {"A": (again, again + 5, "Bob")}
        assert local.state.plan.tasks["A"].remaining_quantity == 1


def test_a_task_that_is_added_after_its_id_was_cancelled_in_vain_is_planned():
    local = planned(TEAM)
    assert outcomes(local, event("task_cancelled", 1, task="A")) == ["HELD"]
    assert after(local, added(A, 2)).keys() == {"A"}


def test_each_run_of_an_id_is_learnt_once_and_can_be_corrected():
    local, events = planned(TEAM), [*run(0), *run(12, minutes=9), *run(30, minutes=11)]
    for each in events:
        assert outcomes(local, each) == ["APPLIED"]
    assert learnt(local) == [12, 9, 11]
    assert set(outcomes(local, *events)) == {"DUPLICATE"}
    outcomes(local, event("retracted", 50, event=events[5].id), finished("A", 22))
    outcomes(local, event("went_down", 1, agent="Ann"), event("came_back", 3, agent="Ann"))
    assert learnt(local) == [10, 10, 11]


def test_an_id_can_be_used_for_ever_in_bounded_memory():
    local, events = (
        LocalSite(site(TEAM), at(0), memory=30),
        [each for n in range(800) for each in run(20 * n)],
    )
    for first in range(0, len(events), 6):
        assert set(outcomes(local, *events[first : first + 6])) == {"APPLIED"}
    assert len(local.state.event_index.by_id) < 50 and len(learnt(local)) == 800
    assert set(outcomes(local, *events)) == {"DUPLICATE", "TOO_OLD"}


def test_the_limit_on_a_tasks_events_counts_one_run():
    local = LocalSite(site(TEAM), at(0))
    for n in range(7):
        assert set(outcomes(local, *(e for k in range(100) for e in run(20 * (100 * n + k))))) == {"APPLIED"}


def test_erasure_reaches_the_earlier_runs_of_an_id_that_is_in_hand():
    local = planned(TEAM)
    after(local, *run(0), *run(20, "Bob"), *run(40)[:2])
    assert len(privacy.export(local.state, "Ann", 0).events) == 5
    local.state = snapshots.load(privacy.erased(local.state, "Ann"))
    starts = [each for each in privacy.export(local.state, "Ann", 0).events if each.HasField("task_started")]
    assert [each.time.seconds for each in starts] == [at(40)]
    assert after(local)["A"][::2] == (40, "Ann") and learnt(local, "Bob") == [12]


def test_an_id_that_was_added_again_in_the_first_format_stays_closed():
    local = planned(TEAM)
    events = [each.SerializeToString() for each in [*run(0), added(A, 20)]]
    local.state.apply(StoredEntry(format=1, events=events))
    stored = snapshots.stored_site(local.state)
    stored.format, stored.format_1_event_count = 1, 0
    local.state = snapshots.load(snapshots.dump(snapshots.load(stored.SerializeToString())))
    assert after(local) == {}
    assert after(local, added(A, 30)).keys() == {"A"}


with_reruns = any_event | st.builds(
    added,
    st.builds(task, names, st.just(mode(3, FIT)), type=st.just("fit")),
    times,
    st.just([Link(before="Z")]),
)
reopening = st.builds(event, st.just("task_reopened"), times, task=names)


@settings(max_examples=120, derandomize=True, deadline=None)
@given(st.lists(with_reruns | reopening, min_size=12, max_size=30), st.randoms())
def test_ids_that_are_used_again_give_the_same_state_in_any_order(events, random):
    events += [added(task("Z", 3, FIT), links=[Link(before="C")]), added(A, 0), added(A, 6), added(A, 9)]
    events += [started("A", 1, "Ann"), finished("A", 6), started("A", 7, "Bob"), finished("A", 8)]
    for number, each in enumerate(events):
        each.id = str(number)
    clean, muddled = (LocalSite(site(TEAM), at(0)) for _ in range(2))
    clean.report(events, at(0))
    random.shuffle(events)
    for number, each in enumerate(events):
        muddled.report([each], at(0))
        if number == 9:
            muddled.state = snapshots.load(snapshots.dump(muddled.state))
    assert essence(muddled.state) == essence(clean.state)


def on_a(kind, time, **detail):
    return event(f"task_{kind}", time, task="A", **detail)


def changed(time):
    return event("task_changed", time, task=task("A", time, FIT))


DONE, RUNNING = run(0)[1:], [started("A", 5, "Ann")]
OVERRIDE = on_a("overridden", 5, agents=["Ann"])


@pytest.mark.parametrize(
    ("before", "idle", "cause"),
    [
        ([], started("B", 1, "Ann"), 'no task "B"'),
        (DONE, started("A", 20, "Ann"), "is finished"),
        (DONE, finished("A", 20), "is finished"),
        (DONE, on_a("cancelled", 20), "is finished"),
        (DONE, on_a("reopened", 20), "is finished"),
        (DONE, changed(20), "is finished"),
        (DONE, added(task("A", 7, FIT), 11), "is finished"),
        ([on_a("cancelled", 5)], changed(20), "is cancelled"),
        ([on_a("cancelled", 5)], on_a("pinned", 4, agents=["Bob"]), "is cancelled"),
        ([finished("B", 5)], added(task("B", 7, FIT), 9), "is finished"),
        ([added(task("B", 7, FIT), 9)], event("task_cancelled", 5, task="B"), "added later"),
        ([], on_a("paused", 1), "had not started"),
        ([], on_a("resumed", 1), "had not started"),
        ([], on_a("failed", 1), "had not started"),
        ([], on_a("progressed", 1, expected_end_time=9), "had not started"),
        (RUNNING, on_a("pinned", 6, agents=["Bob"]), "has started"),
        (RUNNING, on_a("overridden", 4, agents=["Bob"]), "has started"),
        ([*RUNNING, on_a("paused", 8)], on_a("resumed", 7), "still paused"),
        ([changed(9)], changed(8), "later time"),
        ([OVERRIDE], on_a("overridden", 4, agents=["Bob"]), "later time"),
        ([OVERRIDE], on_a("pinned", 6, agents=["Bob"]), "override stands"),
        ([OVERRIDE], on_a("refused", 6, agent="Ann"), "beats a refusal"),
        ([on_a("refused", 1, agent="Ann")], on_a("pinned", 6, agents=["Ann"]), "has refused"),
        ([event("went_down", 1, agent="Ann")], OVERRIDE, "is down"),
        ([event("went_down", 5, agent="Ann")], event("came_back", 4, agent="Ann"), "still down"),
        ([event("retracted", 1, event=OVERRIDE.id)], OVERRIDE, "been retracted"),
        ([], event("retracted", 1, event="typo"), 'no event "typo"'),
        (
            [event("retracted", 1, id="r", event="x")],
            event("retracted", 2, event="r"),
            "cannot be taken back",
        ),
    ],
)
def test_an_event_that_is_not_in_effect_is_held_with_the_cause(before, idle, cause):
    local = LocalSite(site(TEAM), at(0))
    local.report([added(A), *before], at(0))
    [result] = local.report([idle], at(0))
    assert result.outcome == EventResult.HELD and cause in result.description


def test_a_whole_history_in_one_call_is_applied():
    history = [added(A), changed(1), on_a("pinned", 2, agents=["Bob"]), on_a("pinned", 3), OVERRIDE, *RUNNING]
    history += [on_a("paused", 6), on_a("resumed", 7), on_a("failed", 8), started("A", 8, "Bob"), *run(0)[2:]]
    history += [event(kind, n, agent="Ann") for n, kind in enumerate(["came_back", "went_down"] * 2, 20)]
    assert set(outcomes(LocalSite(site(TEAM), at(0)), *history[:-4], *history[-3:])) == {"APPLIED"}


def test_a_start_in_a_mode_that_the_task_lacks_says_so():
    _, result = LocalSite(site(TEAM), at(0)).report([added(A), started("A", 0, "Ann", mode=2)], at(0))
    assert result.outcome == EventResult.APPLIED and "no mode 2" in result.description


def test_events_that_wait_for_their_task_are_told_of_and_outlast_a_busy_day():
    local = LocalSite(site(TEAM), at(0), memory=10)
    outcomes(local, *run(0)[1:])
    for n in range(40):
        outcomes(local, tick(20 + n))
    assert '"A"' in local.plan(at(0)).summary.warnings[0]
    outcomes(local, added(A, 60))
    assert after(local) == {} and learnt(local) == [12]
    assert not local.state.plan.summary.warnings


def test_an_event_clock_comes_back_when_a_mistyped_time_is_retracted():
    local, slip = planned(TEAM), tick(365 * 24 * 60)
    assert after(local, added(A, 5), slip)["A"][0] == 365 * 24 * 60
    assert after(local, event("retracted", 365 * 24 * 60, event=slip.id))["A"][0] == 5
    assert snapshots.load(snapshots.dump(local.state)).now(0) == at(5)
