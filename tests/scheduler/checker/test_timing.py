from datetime import datetime

import pytest
from hypothesis import given

from cotakt.v1 import Agent, Shift
from cotakt_models.instance import compile_problem
from cotakt_scheduler.checker.timing import Timing
from cotakt_scheduler.solving.cpsat.catalog import Catalog
from tests.support.builder import SECOND, START, human, problem, robot
from tests.support.strategies import examples, small_problems


def instant(text):
    return int(datetime.fromisoformat(text).timestamp())


def on_saturdays(start, end, *breaks, days_off=(), zone="Europe/Berlin"):
    shift = {"days": [Shift.SATURDAY], "start": start, "end": end, "breaks": breaks}
    patterns = [{"id": "p", "shifts": [shift], "days_off": days_off}]
    return problem([human("Ann", shift_pattern="p")], shift_patterns=patterns, time_zone=zone)


def windows_from(shop, day):
    return [window for window in Timing(shop).working_windows("Ann") if window[0] >= instant(f"{day}T00:00Z")]


@pytest.mark.parametrize(
    ("day", "end", "expected"),
    [
        ("2027-01-09", "06:00", "2027-01-10T06:00+01:00"),
        ("2027-01-09", "24:00", "2027-01-10T00:00+01:00"),
        ("2027-01-09", "22:00", "2027-01-10T22:00+01:00"),
        ("2027-03-27", "06:00", "2027-03-28T06:00+02:00"),
        ("2027-03-27", "02:30", "2027-03-28T03:00+02:00"),  # Skipped.
        ("2027-10-30", "02:30", "2027-10-31T02:30+02:00"),  # Repeated.
    ],
)
def test_a_shift_follows_the_local_clock(day, end, expected):
    assert windows_from(on_saturdays("22:00", end), day)[0][1] == instant(expected)


def test_breaks_may_cross_midnight_and_days_off_have_no_shift():
    breaks = {"start": "23:45", "end": "00:15"}, {"start": "03:00", "end": "03:30"}
    shop = on_saturdays("22:00", "06:00", *breaks, days_off=["2027-01-09"], zone="UTC")
    edges = ["16T22:00", "16T23:45", "17T00:15", "17T03:00", "17T03:30", "17T06:00"]
    found = [edge for window in windows_from(shop, "2027-01-04")[:3] for edge in window]
    assert found == [instant(f"2027-01-{edge}Z") for edge in edges]


def test_a_pattern_covers_a_week_back_and_a_year_ahead():
    windows = Timing(on_saturdays("08:00", "09:00", zone="UTC")).working_windows("Ann")
    assert (windows[0][0], windows[-1][0]) == (instant("2027-01-02T08:00Z"), instant("2028-01-01T08:00Z"))


def test_windows_merge_before_they_are_rounded_and_lose_absences():
    ann = human("Ann", availability=[(5 + SECOND / 2, 30), (0, 5 + SECOND / 2)], absences=[(10, 12)])
    start = int(START.timestamp())
    assert Timing(problem([ann])).working_windows(ann) == [(start, start + 600), (start + 720, start + 1800)]


def test_the_most_specific_route_and_changeover_win():
    timing = Timing(
        problem(
            [human("Ann", speed=2, changeover=1), robot("R", speed=1), robot("Still")],
            locations=[{"id": "p"}, {"id": "q", "x": 15}],
            routes=[
                {"origin": "p", "destination": "q", "distance": 100, "one_way": True},
                {"origin": "q", "destination": "p", "delay": 1, "kind": Agent.ROBOT},
            ],
            changeovers=[
                {"from_type": "x", "to_type": "x", "duration": 3, "agents": ["R"]},
                {"from_type": "x", "to_type": "x", "duration": 2},
            ],
        )
    )
    journeys = [("Ann", "p", "q"), ("Ann", "q", "p"), ("R", "p", "q"), ("Still", "p", "q"), ("R", "", "q")]
    assert [timing.travel(*journey) for journey in journeys] == [50, 7, 75, 0, 0]
    changes = [("R", "x", "x"), ("Ann", "x", "x"), ("Ann", "x", "y"), ("Ann", "y", "y")]
    assert [timing.changeover(*change) for change in changes] == [180, 120, 60, 0]


def assert_same_calendars_as_the_solvers(shop):
    instance = compile_problem(shop)
    catalog, timing, origin, years = Catalog(instance), Timing(shop), instance.origin, 10**9

    def ahead(windows):
        return [(max(start, 0), min(end, years)) for start, end in windows if end > 0]

    for agent, calendar in zip(shop.agents, catalog.agent_calendars, strict=True):
        own = [(start - origin, end - origin) for start, end in timing.working_windows(agent)]
        assert ahead(own) == ahead(catalog.windows(calendar))


@examples(40)
@given(small_problems())
def test_the_solvers_have_the_same_calendars(shop):
    assert_same_calendars_as_the_solvers(shop)


@pytest.mark.parametrize(
    "zone", ["America/Santiago", "Australia/Lord_Howe", "America/Nuuk", "Asia/Kathmandu"]
)
def test_the_solvers_have_the_same_clock_changes(zone):
    breaks = {"start": "23:30", "end": "00:30"}, {"start": "01:45", "end": "02:15"}
    assert_same_calendars_as_the_solvers(on_saturdays("22:00", "02:45", *breaks, zone=zone))
