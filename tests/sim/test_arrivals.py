"""Arrivals by the hour, given cases, booked lists, distributions of time, and plain people."""

import statistics
from collections import Counter
from datetime import datetime
from itertools import pairwise
from random import Random
from zoneinfo import ZoneInfo

import pytest

from cotakt.v1 import Distribution
from cotakt_models.errors import InputError
from cotakt_scheduler.simulation.safety import inspect
from cotakt_sim.scenarios.distributions import mean_of, sampler
from cotakt_sim.world.running import World
from tests.support.scenarios import planned, ruled, written

THEATRES = """
plain: true
rule: {priority: SHORTEST, crew: LONGEST_FREE, way: QUICKEST}
site: {startTime: 2027-03-01 07:00, timeZone: America/Chicago, objective: {flowTime: 1}}
teams:
  - {id: room, count: 2, each: {kind: EQUIPMENT, skills: [room]}, turnover: {mean: 30 min}}
  - {id: surgeon, count: 2, each: {kind: HUMAN, skills: [surgeon]}}
jobs:
  - id: cataract
    holds: &room [{id: room, skill: room, first: operate, last: operate}]
    steps: [{id: operate, modes: [{duration: 20 min, crew: [{skill: surgeon}, {hold: room}]}]}]
  - id: hip
    holds: *room
    steps: [{id: operate, modes: [{duration: 2 h, crew: [{skill: surgeon}, {hold: room}]}]}]
"""
LISTS = """
days: 7
lists:
  - id: two
    agents: {room: room-2}
    inOrder: true
    plans:
      - {days: [Mon],
         bookings: [{time: 08:00, job: hip}, {time: 08:00, job: cataract}, {time: 13:00, job: hip}]}
      - {days: [Mon], weight: 0, bookings: [{time: 09:00, job: cataract}]}
"""
CASES = """    cases:
      - id: 2027/17
        time: 2027-03-01 08:00
        agents: {room: room-1}
        steps: [{step: operate, time: 95 min, booked: 1 h, wait: 5 min}]
      - {time: 2027-03-03 09:00, agents: {surgeon: surgeon-2, room: room-1}}
      - {id: old, time: 2027-02-01 09:00}
"""


def local(time):
    return datetime.fromtimestamp(time, ZoneInfo("America/Chicago"))


def diary(world):
    return [
        (
            each.order.work.job,
            *(w.name for w in each.order.crew),
            f"{local(each.start):%a %H:%M}",
            each.worked / 60,
        )
        for each in world.attempts
    ]


def hips(extra):
    return THEATRES[: THEATRES.index("  - id: hip")].replace("cataract", "hip") + extra


@pytest.mark.parametrize("run", [ruled, planned])
def test_a_booked_list_is_done_in_its_order_and_its_room_with_a_turnover_between(tmp_path, run):
    world = run(written(THEATRES + LISTS, tmp_path))
    assert [(job, room, start) for job, _, room, start, _ in diary(world)] == [
        ("hip-1", "room-2", "Mon 08:00"),
        ("cataract-1", "room-2", "Mon 10:30"),
        ("hip-2", "room-2", "Mon 13:00"),
    ]
    assert not inspect(world).violations


def test_cases_arrive_when_they_did_and_take_their_own_times_of_which_the_planner_is_not_told(tmp_path):
    world = ruled(written(hips(CASES), tmp_path))
    assert diary(world) == [
        ("2027/17", "Mon 08:00", 5),
        ("2027/17", "surgeon-1", "room-1", "Mon 08:05", 95),
        ("hip-2", "surgeon-2", "room-1", "Wed 09:00", 20),
    ]
    assert world.attempts[1].order.work.definition().modes[0].duration.seconds == 3600


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ("surgeon: surgeon-2", "surgeon: room-1", 'jobs[0].cases[1].agents["surgeon"]'),
        ("step: operate", "step: sew", "jobs[0].cases[0].steps[0].step"),
        ("id: old", "id: 2027/17", "jobs[0].cases[2].id"),
        ("id: old", "id: hip-7", "jobs[0].cases[2].id"),
        (", time: 2027-02-01 09:00", "", "jobs[0].cases[2].time"),
        ("2027-03-03", "2028-03-03", "days"),
    ],
)
def test_a_case_that_cannot_be_replayed_is_refused(tmp_path, old, new, field):
    with pytest.raises(InputError) as error:
        written(hips(CASES.replace(old, new)), tmp_path)
    assert [fault.field for fault in error.value.faults] == [field]


def test_arrivals_follow_their_hours_and_weekdays_and_vary_from_day_to_day(tmp_path):
    spans = "[{start: 08:00, end: 11:00, counts: [10, 0, 30], days: [Tue, Sat], daySpread: 0.3}]"
    times = [
        local(each.release)
        for each in World(written(hips(f"    arrivals: {spans}\ndays: 280"), tmp_path), 0).works
    ]
    hours, days = Counter(each.hour for each in times), Counter(each.date() for each in times)
    assert hours == {8: pytest.approx(800, rel=0.12), 10: pytest.approx(2400, rel=0.12)}
    assert {each.isoweekday() for each in days} == {2, 6}
    assert statistics.variance(days.values()) > 2.5 * 40  # A Poisson count's would be its mean.


@pytest.mark.parametrize(
    ("given", "mean", "deviation"),
    [
        *(
            ({"shape": shape, "deviation": {"seconds": 30}}, 100, 30)
            for shape in Distribution.Shape.keys()[:5]
        ),
        ({"shape": "WEIBULL", "deviation": {"seconds": 150}}, 100, 150),
        ({"shape": "EXPONENTIAL"}, 100, 100),
        ({"share": 0.5}, 50, 50),
        ({"mean": None, "quantiles": [{"seconds": each} for each in (0, 0, 120)]}, 30, 1500**0.5),
    ],
)
def test_a_distribution_has_its_mean_and_deviation(given, mean, deviation):
    distribution, random = Distribution(**{"mean": {"seconds": 100}} | given), Random(1)
    draw = sampler(distribution)
    times = [draw(random) for _ in range(10_000)]
    assert mean_of(distribution) == mean == pytest.approx(statistics.fmean(times), rel=0.04)
    assert statistics.stdev(times) == pytest.approx(deviation, rel=0.06)


def test_plain_people_in_order_of_arrival_wait_as_erlang_says(tmp_path):
    """M/M/2 with a load of 60%: the mean wait is 0.5625 of the mean service."""
    text = """
    plain: true
    days: 40
    rule: {priority: LONGEST_WAITING, crew: LONGEST_FREE, way: QUICKEST}
    site: {startTime: 2027-04-01 00:00}
    teams: [{id: clerk, count: 2, each: {kind: HUMAN, skills: [serve]}}]
    jobs:
      - id: call
        arrivals: [{start: 00:00, end: 24:00, count: 172.8}]
        steps:
          - id: serve
            time: {shape: EXPONENTIAL, mean: 10 min}
            modes: [{duration: 10 min, crew: [{skill: serve}]}]
    """
    world = ruled(written(text, tmp_path))
    waits = [each.start - each.order.work.release for each in world.attempts]
    assert statistics.fmean(waits) == pytest.approx(0.5625 * 600, rel=0.15)
    assert all(a.order.work.release <= b.order.work.release for a, b in pairwise(world.attempts))
    assert not [kind for _, kind, _ in world.log if kind == "went_down"]


def test_the_same_people_can_meet_other_luck(tmp_path):
    scenario = written(THEATRES + LISTS, tmp_path, plain=False)

    def paces(seed, people_seed):
        world = World(scenario, seed, people_seed=people_seed)
        return [body.usual_factor("operate", world.start) for body in world.bodies.values()]

    assert paces(1, 7) == paces(2, 7) != paces(1, 8)
