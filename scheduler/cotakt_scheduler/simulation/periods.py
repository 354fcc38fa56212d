"""The period over which a run is measured, and the shifts by which its measures are split."""

import copy
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from cotakt.v1 import Agent, Scenario, ShiftPattern
from cotakt_models.timing.shifts import DAY_MINUTES, YEAR_DAYS, Horizon, local_instant, pattern_windows
from cotakt_models.timing.windows import Window, merged, overlapping, total_length, without
from cotakt_sim.scenarios.days import date_of, end_of_arrivals, misses_first_arrivals, zone_of
from cotakt_sim.scenarios.expansion import DAY
from cotakt_sim.world.running import World

MOST_SHIFTS = 8


class Period(NamedTuple):
    """A job counts if it arrives in it. Rates and utilisation count what happens in it."""

    start: int
    end: int
    empty: Sequence[Window] = ()  # Days that rates and utilisation leave out.
    lead: int = 0  # The seconds before its start that count among its days, as nothing could arrive in them.

    @property
    def windows(self) -> list[Window]:
        return without([(self.start, self.end)], self.empty)

    @property
    def days(self) -> float:
        return max(1, (total_length(self.windows) + self.lead) / DAY)

    def has(self, time: int) -> bool:
        return self.start <= time < self.end


def period_of(world: World) -> Period:
    """By default it does not depend on how long the last jobs take, unless they are the site's own tasks."""
    scenario, measuring = world.scenario, world.scenario.measuring
    start = world.start + measuring.warm_up.seconds
    if measuring.HasField("window"):
        return Period(start, min(world.stop_time, start + measuring.window.seconds))
    if scenario.HasField("stop_after"):
        return Period(start, world.stop_time)
    fixed = end_of_arrivals(scenario) if scenario.jobs else world.start
    given = [work for work in world.works if not work.kind and work not in world.floor.skipped]
    ends = [work.attempt.end if work.done and work.attempt else world.floor.now for work in given]
    end = max(start + 1, fixed, *ends, *(work.release + 1 for work in given))
    is_whole = scenario.jobs and start == world.start and not misses_first_arrivals(scenario)
    lead = start - local_instant(date_of(scenario, start), 0, zone_of(scenario)) if is_whole else 0
    return Period(start, end, list(_empty_days(world, max(start, fixed), end)), lead)


def shifts_of(scenario: Scenario, until: int) -> dict[str, list[Window]]:
    """The times of each, with its breaks."""
    site, patterns = scenario.site, list(scenario.measuring.shifts)
    if not patterns:
        agents = [*site.agents, *(team.each for team in scenario.teams)]
        worked = {each.shift_pattern for each in agents if each.kind == Agent.HUMAN}
        patterns = [each for each in site.shift_patterns if each.id in worked]
        patterns = patterns if 2 <= len(patterns) <= MOST_SHIFTS else []
    horizon = Horizon.of(site, min(10, (until - site.start_time.seconds) // (YEAR_DAYS * DAY) + 1))
    return {each.id: pattern_windows(_without_breaks(each), horizon) for each in patterns}


def _without_breaks(given: ShiftPattern) -> ShiftPattern:
    pattern = copy.deepcopy(given)
    for shift in pattern.shifts:
        shift.ClearField("breaks")
    return pattern


def _empty_days(world: World, start: int, end: int) -> Iterator[Window]:
    """The days on which people or robots were there, and none had anything to do."""
    if end - start < DAY:
        return
    staff = {each for each in world.floor.workers.values() if each.agent.kind != Agent.EQUIPMENT}
    hours = merged(window for each in {id(w.hours): w.hours for w in staff}.values() for window in each)
    pieces = [piece for attempt in world.attempts for piece in attempt.pieces()]
    worked = merged((each.start, each.end) for each in pieces if not staff.isdisjoint(each.order.crew))
    zone, first = zone_of(world.scenario), date_of(world.scenario, start)
    for day in (first + timedelta(days) for days in range((end - start) // DAY + 2)) if worked else ():
        span = local_instant(day, 0, zone), min(end, local_instant(day, DAY_MINUTES, zone))
        if start <= span[0] < end and overlapping(hours, *span) and not overlapping(worked, *span):
            yield span
