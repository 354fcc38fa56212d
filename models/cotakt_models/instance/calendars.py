"""When agents, certificates and resources can be used, as lists of windows."""

from bisect import bisect_left
from functools import cache
from itertools import pairwise
from math import ceil, floor

from cotakt.v1 import Agent, Certificate, Overtime, Problem, Resource, ShiftPattern
from cotakt_models.instance.clock import Clock, Span, inward
from cotakt_models.instance.tables import NEVER, append_rows
from cotakt_models.timing.durations import seconds_up
from cotakt_models.timing.shifts import (
    REST,
    FloatingBreak,
    Horizon,
    breaks_due,
    floating_breaks,
    pattern_windows,
    shift_starts,
)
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
        self._breaks = cache(lambda name: floating_breaks(patterns[name], self._horizon))
        self.of_pattern = cache(lambda name: self._number(self._pattern(name)))
        # A gap may have begun in the past.
        self.of_gaps = cache(lambda name: self._number(self._pattern(name), -NEVER))
        self._numbers: dict[tuple[int, tuple[tuple[float, float], ...]], int] = {}
        self._number(ENDLESS)

    def of_agent(self, agent: Agent) -> int:
        if agent.shift_pattern and not agent.absences and not agent.availability:
            return self.of_pattern(agent.shift_pattern)
        return self._number(without(self._rota(agent), map(self._clock.span, agent.absences)))

    def with_overtime(self, agent: Agent) -> int:
        return self._number(without(self._offered(agent), map(self._clock.span, agent.absences)))

    def rest_permit(self, agent: Agent) -> int:
        """Closed between any two shifts that are less than the agent's rest apart."""
        gaps = ((end, start) for (_, end), (start, _) in pairwise(self._offered(agent)))
        least = seconds_up(agent.min_rest)
        return self._number(without(ENDLESS, [gap for gap in gaps if REST <= gap[1] - gap[0] < least]))

    def breaks(self, agent: Agent, free: float) -> list[FloatingBreak]:
        """The floating breaks that are due, for an agent whose started work ends at `free`."""
        if not agent.shift_pattern or agent.kind != Agent.HUMAN:
            return []
        origin = self._clock.origin
        taken = self._clock.exact(agent.last_break_time) if agent.HasField("last_break_time") else -NEVER
        own = (
            FloatingBreak(a - origin, b - origin, length)
            for a, b, length in self._breaks(agent.shift_pattern)
        )
        return breaks_due(own, free, taken, 0)

    def hours(self, resource: Resource) -> int:
        return self._number(self._rota(resource))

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
        return shift_starts(self._offered(agent), self._horizon, self._clock.origin)

    def _offered(self, agent: Agent) -> Spans:
        rota = self._rota(agent)
        return merged([*rota, *self._rota(agent.overtime)]) if agent.HasField("overtime") else rota

    def _rota(self, stated: Agent | Resource | Overtime) -> Spans:
        pattern = self._pattern(stated.shift_pattern) if stated.shift_pattern else []
        if stated.availability:
            return merged([*pattern, *map(self._clock.span, stated.availability[:])])
        return pattern if stated.shift_pattern else ENDLESS

    def _shifted(self, pattern: ShiftPattern) -> Spans:
        origin = self._clock.origin
        return [(start - origin, end - origin) for start, end in pattern_windows(pattern, self._horizon)]

    def _number(self, spans: Spans, since: int = 1) -> int:
        key = since, tuple(spans)
        if key not in self._numbers:
            self._numbers[key] = len(self.ranges)
            whole = [(ceil(start), floor(end)) for start, end in spans if end >= since]
            windows = [window for window in whole if window[0] < window[1]]
            self.ranges.append(append_rows(self.windows, windows))
        return self._numbers[key]
