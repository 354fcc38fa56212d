"""When a site's agents work, and how long they need between tasks."""

import math
from collections import defaultdict
from functools import cached_property

from cotakt.v1 import Agent, Certificate, Problem, Route
from cotakt_models.timing.durations import round_half_down, seconds, seconds_up
from cotakt_models.timing.shifts import MOST_YEARS, YEAR_DAYS, Horizon, pattern_windows, shift_starts
from cotakt_models.timing.windows import (
    ALL_TIME,
    FOREVER,
    NANOS,
    Window,
    rounded_inward,
    rounded_outward,
    without,
)

_DAY = 86_400
_LONGEST_TRAVEL = 3e11  # Keeps a journey at a vanishing speed finite.


class SiteTiming:
    """The calendars, travel and changeovers of a valid problem, each read when it is first needed.

    Shifts are known for a year from the problem's start, or up to the epoch second `until` if that is later.
    """

    def __init__(self, problem: Problem, until: int = 0) -> None:
        years = math.ceil((until - problem.start_time.seconds + 2 * _DAY) / (YEAR_DAYS * _DAY))
        self._problem, self._horizon = problem, Horizon.of(problem, min(max(years, 1), MOST_YEARS))
        self._patterns = {pattern.id: pattern for pattern in problem.shift_patterns}
        self.zone = self._horizon.zone

    def working_windows(self, agent: Agent) -> list[Window]:
        """When the agent is at work. An open end is `FOREVER`, or minus that."""
        return without(self._rota(agent), rounded_outward(agent.absences))

    def shift_starts(self, agent: Agent) -> list[int]:
        """When each of the agent's shifts begins, as strain limits count them."""
        return shift_starts(self._rota(agent), self._horizon)

    def travel(self, agent: Agent, origin: str, destination: str) -> int:
        """The agent's seconds between two locations, given by id. An empty id means no travel."""
        if origin == destination or not (origin and destination and agent.speed):
            return 0
        distance, delay = math.dist(self._points[origin], self._points[destination]), 0.0
        routes = self._routes
        if route := routes.get((origin, destination, agent.kind)) or routes.get((origin, destination, 0)):
            distance, delay = route.distance if route.HasField("distance") else distance, seconds(route.delay)
        return round_half_down(min(distance / agent.speed + delay, _LONGEST_TRAVEL))

    def changeover(self, agent: Agent, from_type: str, to_type: str) -> int:
        """The agent's seconds between tasks of two types."""
        if listed := self._changeovers.get((from_type, to_type)):
            for name in agent.id, None:
                if name in listed:
                    return listed[name]
        return 0 if from_type == to_type else seconds_up(agent.changeover)

    def _rota(self, agent: Agent) -> list[Window]:
        """The agent's working time before absences."""
        name = agent.shift_pattern
        shifts = pattern_windows(self._patterns[name], self._horizon) if name else []
        if not agent.availability:
            return shifts if name else ALL_TIME
        extra = [
            (each.start_time.ToNanoseconds(), each.end_time.ToNanoseconds()) for each in agent.availability
        ]
        return rounded_inward([(start * NANOS, end * NANOS) for start, end in shifts] + extra)

    @cached_property
    def _points(self) -> dict[str, tuple[float, float]]:
        return {location.id: (location.x, location.y) for location in self._problem.locations}

    @cached_property
    def _routes(self) -> dict[tuple[str, str, int], Route]:
        """By origin, destination and kind of agent, which is 0 for any."""
        routes: dict[tuple[str, str, int], Route] = {}
        for route in self._problem.routes:
            routes[route.origin, route.destination, route.kind] = route
            if not route.one_way:
                routes[route.destination, route.origin, route.kind] = route
        return routes

    @cached_property
    def _changeovers(self) -> dict[tuple[str, str], dict[str | None, int]]:
        """By pair of types, then by agent, which is None for any."""
        table = defaultdict[tuple[str, str], dict[str | None, int]](dict)
        for entry in self._problem.changeovers:
            names = entry.agents or [None]
            table[entry.from_type, entry.to_type] |= dict.fromkeys(names, seconds_up(entry.duration))
        return table


def certified_windows(agent: Agent) -> dict[str, list[Window]]:
    """When the agent's certificates are valid, by skill."""
    by_skill = defaultdict(list)
    for certificate in agent.certificates:
        by_skill[certificate.skill].append(_validity(certificate))
    return {skill: rounded_inward(periods) for skill, periods in by_skill.items()}


def _validity(certificate: Certificate) -> Window:
    """In nanoseconds."""
    return (
        certificate.start_time.ToNanoseconds() if certificate.HasField("start_time") else -FOREVER * NANOS,
        certificate.end_time.ToNanoseconds() if certificate.HasField("end_time") else FOREVER * NANOS,
    )
