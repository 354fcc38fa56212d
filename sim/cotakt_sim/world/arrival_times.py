"""When the jobs of a run arrive: at random, from booked lists, or as given."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from operator import attrgetter
from random import Random
from typing import NamedTuple

from cotakt.v1 import Arrivals, BookedList, Case, Scenario
from cotakt_models.timing.durations import seconds_up
from cotakt_models.timing.shifts import local_instant, minutes_of
from cotakt_sim.scenarios.days import cases_within, dates_of, plans_on, span_of, zone_of
from cotakt_sim.scenarios.expansion import scale_of
from cotakt_sim.world.random_streams import stream

NamedAgents = tuple[tuple[str, str], ...]  # Skills, each with the agent who fills it.


class Arrival(NamedTuple):
    time: int
    id: str = ""
    location: str = ""
    steps: Sequence[Case.Visit] = ()
    agents: NamedAgents = ()
    list: Hashable = None  # That whose jobs begin in order, and where in it this one is written:
    place: int = 0


def arrivals_by_kind(scenario: Scenario, seed: int | str) -> dict[str, list[Arrival]]:
    """Each kind's are in the order of their times."""
    found, written = defaultdict[str, list[Arrival]](list), 0
    for kind in scenario.jobs:
        for number, arrivals in enumerate(kind.arrivals):
            found[kind.id] += map(
                Arrival, _times(scenario, arrivals, stream(seed, "arrivals", kind.id, number))
            )
        for case in cases_within(scenario, kind):
            written += 1
            found[kind.id] += (_replayed(case, copy, written) for copy in range(scale_of(scenario)))
    for booked in scenario.lists:
        for copy in range(scale_of(scenario)):
            for name, arrival in _booked(scenario, booked, copy, stream(seed, "list", booked.id, copy)):
                found[name].append(arrival)
    return {kind.id: sorted(found[kind.id], key=attrgetter("time")) for kind in scenario.jobs}


def _replayed(case: Case, copy: int, place: int) -> Arrival:
    name = f"{case.id} ({copy + 1})" if copy and case.id else case.id
    agents, listed = tuple(sorted(case.agents.items())), (case.list, copy) if case.list else None
    return Arrival(case.time.seconds, name, case.location, case.steps, agents, listed, place)


def _booked(
    scenario: Scenario, booked: BookedList, copy: int, random: Random
) -> Iterator[tuple[str, Arrival]]:
    zone, agents = zone_of(scenario), tuple(sorted(booked.agents.items()))
    for day in dates_of(scenario):
        plans, chances = plans_on(booked, day.isoweekday())
        listed = (booked.id, copy, day) if booked.in_order else None
        for place, booking in enumerate(random.choices(plans, chances)[0].bookings if plans else ()):
            time = local_instant(day, minutes_of(booking.time), zone)
            if time >= seconds_up(scenario.site.start_time):
                yield booking.job, Arrival(time, agents=agents, list=listed, place=place)


def _times(scenario: Scenario, arrivals: Arrivals, random: Random) -> Iterator[int]:
    zone, (opens, length) = zone_of(scenario), span_of(arrivals)
    means = [count * scale_of(scenario) for count in arrivals.counts or [arrivals.count]]
    earliest, spread = seconds_up(scenario.site.start_time) + arrivals.after.seconds, arrivals.day_spread
    for day in dates_of(scenario):
        if arrivals.days and day.isoweekday() not in arrivals.days:
            continue
        edges = [
            local_instant(day, opens + length * part / len(means), zone) for part in range(len(means) + 1)
        ]
        factor = math.exp(spread * random.gauss() - spread**2 / 2) if spread else 1
        for mean, start, end in zip(means, edges, edges[1:], strict=False):
            count = (
                int(factor * mean + random.random()) if arrivals.exact else _poisson(factor * mean, random)
            )
            drawn = [int(start + (end - start) * random.random()) for _ in range(count)]
            yield from (each for each in drawn if each >= earliest)


def _poisson(mean: float, random: Random) -> int:
    count = 0
    while (mean := mean - random.expovariate(1)) > 0:
        count += 1
    return count
