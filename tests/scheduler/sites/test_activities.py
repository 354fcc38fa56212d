"""Set-ups, charges, rides and breaks across replans, whether they are reported or not."""

import pytest

from cotakt.v1 import Activity, Event, EventResult, ScheduleFilter, Shift
from cotakt_scheduler.sites import privacy, snapshots
from tests.support.builder import equipment, human, link, make, problem, robot, task
from tests.support.events import added, at, event, finished, report, started, tick
from tests.support.live_floor import live, rows, span, stated, valid

SET_UP = {"kind": Activity.SETUP, "agents": ["M", "Sam"], "task": "B"}
BATTERY = {"capacity": 100, "level": 50, "work_per_hour": 60, "charge_per_hour": 120, "chargers": ["dock"]}


def activity(verb, time, **detail):
    return make(Event, id=f"{verb}/{time}", time=time, **{f"activity_{verb}": detail})


def planned(plan, name):
    entry = plan.by_id[name]
    return rows(entry.under_way), rows(entry.assignment.activities), span(plan, name)[0]


def press_site(kind="b", **fields):
    agents = [equipment("M", changeover=30, setter="set"), human("Sam", "set")]
    tasks = [task("A", 10, "M", type="a"), task("B", 10, "M", type=kind)]
    local = live(problem(agents, tasks, [link("A", "B")], **fields))
    assert planned(valid(local, started("A", 0, "M"), finished("A", 10)), "B") == (
        [],
        [(10, 40, "M", "Sam")],
        40,
    )
    return local


def tug_site(*tasks):
    return live(problem([robot("Tug", battery=BATTERY)], tasks, resources=[{"id": "dock"}]))


def level(local):
    return stated(local.state).agents["Tug"].battery.level


@pytest.mark.parametrize(
    "same", [{}, {"kind": "a", "changeovers": [{"from_type": "a", "to_type": "a", "duration": 30}]}]
)
def test_a_set_up_that_nobody_reports_is_done_once(same):
    local = press_site(**same)
    plan = valid(local, added(task("oil", 5, "Sam"), 20))
    assert (planned(plan, "B"), span(plan, "oil")) == (([(10, 40, "M", "Sam")], [], 40), (40, 45))
    assert list(plan.select(ScheduleFilter(agent="Sam"))) == ["B", "oil"]
    assert planned(valid(local, tick(45)), "B") == ([], [], 45)


def test_a_reported_set_up_counts_from_its_own_start_until_its_end():
    plan = valid(local := press_site(), activity("started", 25, **SET_UP))
    assert planned(plan, "B") == ([(25, 55, "M", "Sam")], [], 55)
    assert planned(valid(local, tick(60)), "B")[2] == 62
    assert planned(valid(local, activity("finished", 61, **SET_UP)), "B") == ([], [], 61)
    later = started("B", 61, "M"), finished("B", 71), added(task("C", 10, "M", type="c"), 71)
    valid(local, *later)
    assert planned(valid(local, tick(90)), "C") == ([], [(90, 120, "M", "Sam")], 120)


def test_a_set_up_is_not_taken_as_begun_while_the_machine_still_runs():
    valid(local := press_site(), event("retracted", 10, event="task_finished/A/10"), tick(9))
    under_way, ((start, *_),), _ = planned(valid(local, tick(20)), "B")
    assert not under_way and start > 20


def test_a_set_up_that_an_outage_breaks_off_is_done_again():
    plan = valid(press_site(), event("went_down", 20, agent="Sam", expected_end_time=50))
    assert planned(plan, "B") == ([], [(50, 80, "M", "Sam")], 80)


def test_the_machine_stays_set_up_when_its_setter_is_erased():
    valid(local := press_site(), activity("started", 10, **SET_UP), activity("finished", 40, **SET_UP))
    assert len(privacy.export(local.state, "Sam", at(0)).events) == 2
    local.state = snapshots.load(privacy.erased(local.state, "Sam"))
    assert not privacy.export(local.state, "Sam", at(0)).events
    assert planned(valid(local, tick(41)), "B") == ([], [], 41)


def test_a_battery_follows_the_work_the_charges_and_the_readings():
    local = tug_site(*(task(name, 20, "Tug") for name in "ABC"))
    valid(local, started("A", 0, "Tug"), tick(5))
    assert level(local) == 30
    plan = valid(local, finished("A", 20), started("B", 20, "Tug"), finished("B", 40))
    _, ((start, end, _),), _ = planned(plan, "C")
    assert (level(local), start) == (10, 40)
    plan = valid(local, tick(42))
    assert planned(plan, "C") == ([(40, end, "Tug")], [], end) and level(local) == 10 + 2 * (end - 40)
    assert list(plan.select(ScheduleFilter(resource="dock"))) == ["C"]
    valid(local, started("C", end, "Tug"), event("battery_read", end + 15, agent="Tug", level=70))
    assert level(local) == 65


def test_a_reported_charge_adds_for_as_long_as_it_lasts():
    charge, local = {"kind": Activity.CHARGE, "agents": ["Tug"], "resource": "dock"}, tug_site()
    valid(local, activity("started", 10, **charge), activity("finished", 25, **charge), tick(60))
    assert level(local) == 80


def test_a_level_outlives_the_events_that_led_to_it():
    local = tug_site()
    local.state._memory = 20
    for n in range(40):
        name = f"T{n}"
        report(local, added(task(name, 1, "Tug"), n), started(name, n, "Tug"), finished(name, n + 1))
    assert local.state.task("T0") is None and level(local) == 10
    valid(local, tick(41))


def test_a_ride_that_has_begun_is_not_made_again():
    places = [
        {"id": "pharmacy", "x": 60},
        {"id": "L0"},
        {"id": "L5", "floor": "5"},
        {"id": "ward", "floor": "5", "x": 120},
    ]
    lift = {"resource": "lift", "stops": ["L0", "L5"], "duration": 5}
    tug, drop = robot("Tug", speed=1, location="pharmacy"), task("drop", 1, "Tug", location="ward")
    local = live(problem([tug], [drop], locations=places, lifts=[lift], resources=[{"id": "lift"}]))
    assert planned(local.state.plan, "drop") == ([], [(1, 6, "Tug")], 8)
    assert planned(valid(local, tick(3)), "drop") == ([(1, 6, "Tug")], [], 8)
    assert planned(valid(local, tick(7)), "drop") == ([], [], 8)


def ward_site():
    lunch = {"start": "07:00", "end": "09:00", "duration": 30}
    days = {
        "id": "days",
        "shifts": [{"days": [Shift.MONDAY], "start": "06:00", "end": "14:00", "breaks": [lunch]}],
    }
    return live(problem([human("Ann", shift_pattern="days")], [task("A", 60, "Ann")], shift_patterns=[days]))


@pytest.mark.parametrize(("gap", "start"), [(30, 100), (20, 130)])
def test_a_gap_between_two_tasks_counts_as_the_break(gap, start):
    first = started("A", 0, "Ann"), finished("A", 60), added(task("B", 10, "Ann"), 60)
    second = started("B", 60 + gap, "Ann"), finished("B", 100), added(task("C", 120, "Ann"), 100)
    assert span(valid(ward_site(), *first, *second), "C")[0] == start


def test_a_reported_break_is_not_cut_short_or_taken_twice():
    valid(
        local := ward_site(),
        started("A", 0, "Ann"),
        finished("A", 60),
        event("break_started", 85, agent="Ann"),
    )
    assert span(valid(local, added(task("B", 120, "Ann"), 95)), "B")[0] == 115


@pytest.mark.parametrize(
    ("news", "field"),
    [
        (activity("started", 1, kind=Activity.PART, agents=["Tug"]), "kind"),
        (activity("started", 1, kind=Activity.CHARGE, resource="dock"), "names no agent"),
        (activity("started", 1, kind=Activity.CHARGE, agents=["Tug"]), "resource"),
        (
            activity("started", 1, kind=Activity.RIDE, agents=["Tug"], resource="dock", location="x"),
            "location",
        ),
        (activity("finished", 1, kind=Activity.SETUP, agents=["Tug"]), "task"),
        (event("battery_read", 1, agent="Tug", level=float("nan")), "level"),
        (event("break_started", 1, agent="Nobody"), "agent"),
        (event("position_read", 1, agent="Tug"), "location"),
    ],
)
def test_a_malformed_report_is_refused_by_its_field(news, field):
    (result,) = tug_site().report([news], at(0))
    assert result.outcome == EventResult.INVALID and field in result.description


def test_travel_is_planned_from_a_reported_position_until_later_work():
    places = [{"id": "near"}, {"id": "middle", "x": 600}, {"id": "far", "x": 1800}]
    tasks = [task("A", 10, "Tug", location="near"), task("B", 10, "Tug", location="middle")]
    local = live(problem([robot("Tug", location="near", speed=1)], tasks, [link("A", "B")], locations=places))
    plan = valid(local, event("position_read", 1, agent="Tug", location="far"))
    assert planned(plan, "A") == ([], [], 31)
    assert planned(valid(local, started("A", 31, "Tug"), finished("A", 41)), "B") == ([], [], 51)
    assert planned(valid(local, event("position_read", 42, agent="Tug", location="far")), "B")[2] == 62
