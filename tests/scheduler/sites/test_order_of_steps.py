"""Steps that are cancelled or passed over."""

import itertools

import pytest

from cotakt.v1 import Link, Schedule
from cotakt_scheduler.sites import snapshots
from cotakt_scheduler.sites.local import LocalSite
from cotakt_scheduler.sites.planning.problem_builder import build_problem
from tests.scheduler.sites.test_replanning import after, planned
from tests.support.builder import human, link, problem, robot, skill, task
from tests.support.events import added, at, event, finished, site, started, tick


def line(*links, count=3, others=(), memory=50_000):
    """Steps 1, 2 and so on, of 30 minutes, each on a machine of its own."""
    names = [str(number) for number in range(1, count + 1)]
    links = links or [link(*pair) for pair in itertools.pairwise(names)]
    agents = [robot(f"M{name}") for name in names]
    definition = problem(agents, [*(task(name, 30, f"M{name}") for name in names), *others], links)
    return LocalSite(site(definition), at(0), memory=memory)


def cancelled(name, time=5):
    return event("task_cancelled", time, task=name)


def passed_over(local):
    return sorted(name for name, each in local.plan(at(0)).tasks.items() if each.state == each.PASSED_OVER)


@pytest.mark.parametrize("count", [3, 6])
def test_a_step_still_waits_for_what_cancelled_steps_waited_for(count):
    local, middle = line(count=count), [cancelled(str(n)) for n in range(2, count)]
    local.plan(at(0))
    assert after(local, started("1", 0, "M1"), *middle)[str(count)][0] == 30


def test_a_long_chain_of_cancelled_steps_is_bridged():
    names = [f"T{n}" for n in range(3000)]
    links = [link(*pair) for pair in itertools.pairwise(names)]
    local = LocalSite(site(problem([robot("R")], [task(name, 1, "R") for name in names], links)), at(0))
    local.report([cancelled(name) for name in names[1:-1]], at(0))
    assert [(each.before, each.after) for each in build_problem(local.state, int(at(5))).problem.links] == [
        ("T0", "T2999")
    ]


@pytest.mark.parametrize(
    ("first", "second", "start"),
    [
        ({"min_gap": 20}, {"min_gap": 100}, 50),
        ({"kind": Link.START_TO_START, "min_gap": 10}, {}, 10),
        ({}, {"kind": Link.START_TO_START}, 30),
        ({"kind": Link.UNORDERED, "crews": Link.DIFFERENT}, {}, 5),
    ],
)
def test_the_wait_after_the_earlier_step_is_kept(first, second, start):
    local = line(link("1", "2", **first), link("2", "3", **second))
    assert after(local, started("1", 0, "M1"), cancelled("2"))["3"][0] == start


def test_waiting_limits_around_a_cancelled_step_allow_what_they_allowed_together():
    local = line(link("1", "2", max_gap=0), link("2", "3", max_gap=5))
    rows = after(local, cancelled("2"), event("went_down", 5, agent="M3", expected_end_time=200))
    assert rows["3"][0] == 200 and rows["3"][0] - rows["1"][1] <= 35


@pytest.mark.parametrize(("second", "nurse"), [(Link.SAME, "Bob"), (Link.DIFFERENT, "Ann")])
def test_demands_on_the_crew_reach_across_a_cancelled_step(second, nurse):
    nurses = [
        human(name, "nurse", duration_factors={"": 3 if name == nurse else 1}) for name in ("Ann", "Bob")
    ]
    links = [link("1", "2", crews=Link.SAME), link("2", "3", crews=second)]
    local = planned(problem(nurses, [task(name, 10, skill("nurse")) for name in "123"], links))
    assert after(local, started("1", 0, "Bob"), finished("1", 4), cancelled("2"))["3"][2] == nurse


def test_a_cycle_of_cancelled_steps_holds_nothing_up():
    local = line()
    loop = event("task_changed", 1, task=task("1", 30, "M1"), links=[Link(before="2")])
    assert after(local, loop, cancelled("1"), cancelled("2")) == {"3": (5, 35, "M3")}


def test_steps_that_were_never_booked_are_listed_as_passed_over_and_not_planned():
    local = line(count=4)
    local.plan(at(0))
    rows = after(local, started("3", 1, "M3"), finished("3", 31))
    assert rows == {"4": (31, 61, "M4"), "1": None, "2": None}
    assert passed_over(local) == ["1", "2"]
    summary = local.state.plan.summary
    assert summary.status == Schedule.FEASIBLE and '"1" was passed over' in summary.warnings[0]


@pytest.mark.parametrize(
    ("kind", "left"),
    [("task_finished", {}), ("task_cancelled", {}), ("task_reopened", {"1": (40, 70, "M1")})],
)
def test_a_step_that_was_passed_over_can_be_closed_or_reopened(kind, left):
    local = line(count=2)
    after(local, finished("2", 30))
    assert after(local, event(kind, 40, task="1")) == left
    assert not local.state.estimator.pairs()


@pytest.mark.parametrize("kind", ["task_reopened", "task_progressed"])
def test_a_step_that_was_left_running_behind_a_finished_one_frees_its_machine_until_it_is_heard_of(kind):
    local = line(count=2, others=[task("Next", 5, "M1")])
    assert after(local, started("1", 0, "M1"), started("2", 30, "M2"))["1"]
    assert after(local, finished("2", 60)) == {"Next": (60, 65, "M1"), "1": None}
    assert passed_over(local) == ["1"]
    assert after(local, event(kind, 61, task="1"))["1"][::2] == (0, "M1")


def test_a_step_is_planned_again_if_its_follower_was_booked_by_mistake():
    local, slip = line(count=2), started("2", 1, "M2")
    assert after(local, slip)["1"] is None
    assert after(local, event("retracted", 2, event=slip.id), tick(2))["1"] == (2, 32, "M1")


def test_the_remainder_of_a_failed_step_and_a_step_added_afterwards_are_planned():
    local = line(link("1", "2"), count=2)
    after(local, started("1", 0, "M1"), event("task_failed", 5, task="1"), started("2", 6, "M2"))
    rework = event("task_changed", 9, task=task("2", 30, "M2"), links=[Link(before="1"), Link(before="New")])
    assert all(after(local, added(task("New", 5, "M1"), 9), rework).values())


def test_another_follower_keeps_its_wait_after_a_step_that_was_passed_over():
    local = line(link("1", "2"), link("1", "3", min_gap=60))
    assert after(local, started("2", 10, "M2"))["3"][0] == 70


def test_what_shows_the_order_is_not_forgotten():
    local = line(
        link("1", "2"), link("2", "3"), link("4", "5"), link("5", "6"), link("6", "7"), count=7, memory=5
    )
    local.report(
        [cancelled("2"), finished("3", 6), started("4", 0, "M4"), cancelled("5"), cancelled("6")], at(0)
    )
    for n in range(20):
        local.report([tick(7 + n / 10)], at(0))
    local.state = snapshots.load(snapshots.dump(local.state))
    assert local.state.event_index.horizon and passed_over(local) == ["1"]
    assert after(local)["7"][0] == 30
