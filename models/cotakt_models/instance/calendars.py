"""When agents, certificates and resources can be used, as lists of windows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from functools import cache, lru_cache
from math import ceil, floor
from zoneinfo import ZoneInfo

from cotakt.v1 import Agent, Certificate, Problem, Resource, Shift, ShiftPattern
from cotakt_models.instance.clock import Clock, Span, inward
from cotakt_models.instance.tables import NEVER, append_rows

Spans = list[tuple[float, float]]

ENDLESS: Spans = [(-NEVER, NEVER)]
DAYS_BEFORE, YEAR_DAYS, MOST_YEARS = 7, 366, 10
REST = 4 * 3600  # A pause this long ends a shift.
LONGEST_SHIFT = 48 * 3600  # A longer stretch with no rest is a shift for each calendar day.
DAY_MINUTES = 24 * 60


def merged(spans: Iterable[tuple[float, float]]) -> Spans:
    result: Spans = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(result[-1][1], end))
        elif start < end:
            result.append((start, end))
    return result


def without(spans: Spans, gaps: Iterable[tuple[float, float]]) -> Spans:
    """What is left of merged `spans` outside the `gaps`."""
    result = list(spans)
    for gap_start, gap_end in merged(gaps):
        first = bisect_left(result, gap_start, key=lambda span: span[1])
        last = bisect_left(result, gap_end, key=lambda span: span[0])
        if first < last:
            edges = (result[first][0], gap_start), (gap_end, result[last - 1][1])
            result[first:last] = [(start, end) for start, end in edges if start < end]
    return result


def minutes_of(clock_time: str) -> int:
    hours, minutes = clock_time.split(":")
    return int(hours) * 60 + int(minutes)


def worked_minutes(shift: Shift) -> Spans:
    """The parts of a shift between its breaks, in minutes from the midnight before it begins."""

    def next_after(minute: int, clock_time: str) -> int:
        return minute + (minutes_of(clock_time) - minute - 1) % DAY_MINUTES + 1

    start = minutes_of(shift.start)
    pauses = [(begins := next_after(start - 1, b.start), next_after(begins, b.end)) for b in shift.breaks]
    return without([(start, next_after(start, shift.end))], pauses)


def share_at_work(pattern: ShiftPattern) -> float:
    """Of an ordinary week."""
    minutes = sum(len(shift.days) * (b - a) for shift in pattern.shifts for a, b in worked_minutes(shift))
    return min(1.0, minutes / (7 * DAY_MINUTES))


def epoch_seconds(local: datetime) -> int:
    """The first instant at which the clocks show `local`, or have jumped past it."""
    first, second = int(local.timestamp()), int(local.replace(fold=1).timestamp())
    if first <= second:
        return first
    # For a skipped time the two readings lie either side of the jump.
    instants = range(second, first + 1)
    return instants[
        bisect_left(instants, True, key=lambda at: datetime.fromtimestamp(at, local.tzinfo) > local)
    ]


def local_instant(day: date, minutes: float, zone: ZoneInfo) -> int:
    return epoch_seconds(datetime.combine(day, time(), zone) + timedelta(minutes=minutes))


def _days(first_day: date, years: int) -> list[date]:
    last = min(years * YEAR_DAYS, (date.max - first_day).days - 3)
    return [first_day + timedelta(days=offset) for offset in range(-DAYS_BEFORE, last + 1)]


@lru_cache(maxsize=16)
def _midnights(zone: ZoneInfo, first_day: date, years: int) -> list[int]:
    return [local_instant(day, 0, zone) for day in _days(first_day, years)]


@lru_cache(maxsize=256)
def _years_of(serialised: bytes, zone: ZoneInfo, first_day: date, years: int) -> Spans:
    """A pattern's working time in epoch seconds. A live site asks for the same all day, at 10 ms a time."""
    pattern, spans = ShiftPattern.FromString(serialised), Spans()
    days_off = set(map(date.fromisoformat, pattern.days_off))
    days = _days(first_day, years)
    for shift in pattern.shifts:
        parts, weekdays = worked_minutes(shift), set(shift.days)
        for day in days:
            if day.isoweekday() in weekdays and day not in days_off:
                spans += [(local_instant(day, a, zone), local_instant(day, b, zone)) for a, b in parts]
    return merged(spans)


class Calendars:
    """Numbers each distinct list of windows, so that agents on one pattern share theirs."""

    def __init__(self, problem: Problem, clock: Clock, years: int = 1) -> None:
        self.ranges: list[Span] = []
        self.windows: list[Span] = []
        self._clock, self._years = clock, years
        self._zone = ZoneInfo(problem.time_zone or "UTC")
        self._first_day = datetime.fromtimestamp(problem.start_time.seconds, self._zone).date()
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
        stretches: Spans = []
        for start, end in self._rota(agent):
            goes_on = bool(stretches) and start - stretches[-1][1] < REST
            stretches.append((stretches.pop()[0] if goes_on else start, end))
        starts, origin = [], self._clock.origin
        for start, end in map(inward, stretches):
            starts.append(start)
            if end - start > LONGEST_SHIFT:
                midnights = _midnights(self._zone, self._first_day, self._years)
                inside = slice(bisect_right(midnights, start + origin), bisect_left(midnights, end + origin))
                starts += [midnight - origin for midnight in midnights[inside]]
        return starts

    def _rota(self, agent: Agent) -> Spans:
        pattern = self._pattern(agent.shift_pattern) if agent.shift_pattern else []
        if agent.availability:
            return merged([*pattern, *map(self._clock.span, agent.availability)])
        return pattern if agent.shift_pattern else ENDLESS

    def _shifted(self, pattern: ShiftPattern) -> Spans:
        origin = self._clock.origin
        spans = _years_of(pattern.SerializeToString(), self._zone, self._first_day, self._years)
        return [(start - origin, end - origin) for start, end in spans]

    def _number(self, spans: Spans) -> int:
        key = tuple(spans)
        if key not in self._numbers:
            self._numbers[key] = len(self.ranges)
            whole = [(ceil(start), floor(end)) for start, end in spans if end >= 1]
            windows = [window for window in whole if window[0] < window[1]]
            self.ranges.append(append_rows(self.windows, windows))
        return self._numbers[key]
