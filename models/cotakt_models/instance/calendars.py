"""When agents, certificates and resources can be used, as lists of windows."""

from bisect import bisect_left
from functools import cache
from math import ceil, floor

from cotakt.v1 import Agent, Certificate, Problem, Resource, ShiftPattern
from cotakt_models.instance.clock import Clock, Span, inward
from cotakt_models.instance.tables import NEVER, append_rows
from cotakt_models.timing.shifts import Horizon, pattern_windows, shift_starts
from cotakt_models.timing.windows import merged, without

Spans = list[tuple[float, float]]

ENDLESS: Spans = [(-NEVER, NEVER)]


class Calendars:
    """Numbers each distinct list of windows, so that agents on one pattern share theirs."""

    def __init__(self, problem: Problem, clock: Clock, years: int = 1) -> None:
        self.ranges: list[Span] = []
        self.windows: list[Span] = []
        self._clock, self._horizon = clock, Horizon.of(problem, years)
        patterns = {pattern.id: pattern for pattern in problem.shift_patterns}
        self._pattern = cache(lambda name: self._shifted(patterns[name]))
        self._of_pattern = cache(lambda name: self._number(self._pattern(name)))
        self._numbers: dict[tuple[tuple[float, float], ...], int] = {}
        self._number(ENDLESS)

    def of_agent(self, agent: Agent) -> int:
        if agent.shift_pattern and not agent.absences and not agent.availability:
            return self._of_pattern(agent.shift_pattern)
        return self._number(without(self._rota(agent), map(self._clock.span, agent.absences)))

    def of_resource(self, resource: Resource) -> int:
        return self._number(without(ENDLESS, map(self._clock.span, resource.downtime)))

    def of_certificates(self, certificates: list[Certificate]) -> int:
        periods = (
            (
                self._clock.exact(held.start_time) if held.HasField("start_time") else -NEVER,
                self._clock.exact(held.end_time) if held.HasField("end_time") else NEVER,
            )
            for held in certificates
        )
        return self._number(merged(periods))

    def time_at_work(self, agent: Agent, since: int) -> int:
        """Its working seconds from a past time to 0. Numbered calendars leave the past out."""
        rota = self._rota(agent)
        past = rota[: bisect_left(rota, 0.0, key=lambda span: span[0])]
        windows = map(inward, without(past, map(self._clock.span, agent.absences)))
        return sum(max(0, min(end, 0) - max(start, since)) for start, end in windows)

    def shift_starts(self, agent: Agent) -> list[int]:
        return shift_starts(self._rota(agent), self._horizon, self._clock.origin)

    def _rota(self, agent: Agent) -> Spans:
        pattern = self._pattern(agent.shift_pattern) if agent.shift_pattern else []
        if agent.availability:
            return merged([*pattern, *map(self._clock.span, agent.availability)])
        return pattern if agent.shift_pattern else ENDLESS

    def _shifted(self, pattern: ShiftPattern) -> Spans:
        origin = self._clock.origin
        return [(start - origin, end - origin) for start, end in pattern_windows(pattern, self._horizon)]

    def _number(self, spans: Spans) -> int:
        key = tuple(spans)
        if key not in self._numbers:
            self._numbers[key] = len(self.ranges)
            whole = [(ceil(start), floor(end)) for start, end in spans if end >= 1]
            windows = [window for window in whole if window[0] < window[1]]
            self.ranges.append(append_rows(self.windows, windows))
        return self._numbers[key]
