"""Weekly shift patterns as windows of real time."""

from bisect import bisect_left
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from cotakt.v1 import Shift, ShiftPattern
from cotakt_scheduler.checker.seconds import Window, merged, without

DAYS_BEFORE, DAYS_AFTER = 7, 366
MINUTES_A_DAY = 24 * 60


def pattern_windows(pattern: ShiftPattern, zone: ZoneInfo, start: int) -> list[Window]:
    """The working time of a pattern, for a problem that starts at the epoch second `start`."""
    today = datetime.fromtimestamp(start, zone).toordinal()
    days_off = {date.fromisoformat(day).toordinal() for day in pattern.days_off}
    days = range(today - DAYS_BEFORE, today + DAYS_AFTER + 1)
    midnights = [datetime.fromordinal(day).replace(tzinfo=zone) for day in days if day not in days_off]
    windows: list[Window] = []
    for shift in pattern.shifts:
        weekdays, stretches = set(shift.days), _worked_minutes(shift)
        offsets = [(timedelta(minutes=first), timedelta(minutes=last)) for first, last in stretches]
        windows += [
            (_instant(midnight + first), _instant(midnight + last))
            for midnight in midnights
            if midnight.isoweekday() in weekdays
            for first, last in offsets
        ]
    return merged(windows)


def _worked_minutes(shift: Shift) -> list[Window]:
    """The shift less its breaks, in minutes on the clock since the midnight before it."""
    start = _minutes(shift.start)
    breaks = []
    for pause in shift.breaks:
        first = _next(pause.start, after=start - 1)
        breaks.append((first, _next(pause.end, after=first)))
    return without([(start, _next(shift.end, after=start))], breaks)


def _minutes(clock: str) -> int:
    hours, minutes = clock.split(":")
    return int(hours) * 60 + int(minutes)


def _next(clock: str, after: int) -> int:
    return after + 1 + (_minutes(clock) - after - 1) % MINUTES_A_DAY


def _instant(local: datetime) -> int:
    """A repeated time is its first occurrence, and a skipped one is the moment the clocks jump."""
    first, second = int(local.timestamp()), int(local.replace(fold=1).timestamp())
    if first <= second:
        return first
    zone = local.tzinfo
    new_offset = datetime.fromtimestamp(first, zone).utcoffset()
    return second + bisect_left(
        range(second, first), True, key=lambda at: datetime.fromtimestamp(at, zone).utcoffset() == new_offset
    )
