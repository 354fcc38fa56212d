"""Sets of times, as sorted lists of half-open windows that neither touch nor overlap."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import TypeVar

from cotakt.v1 import TimeWindow
from cotakt_models.timing.durations import seconds_up

Window = tuple[int, int]
Time = TypeVar("Time", int, float)

FOREVER = 2**62
NANOS = 10**9
ALL_TIME = [(-FOREVER, FOREVER)]

_start, _end = itemgetter(0), itemgetter(1)


def merged(windows: Iterable[tuple[Time, Time]]) -> list[tuple[Time, Time]]:
    """The union of windows that come in any order."""
    result: list[tuple[Time, Time]] = []
    for start, end in sorted(windows):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(result[-1][1], end))
        elif start < end:
            result.append((start, end))
    return result


def without(windows: list[tuple[Time, Time]], gaps: Iterable[tuple[Time, Time]]) -> list[tuple[Time, Time]]:
    """What is left of `windows` outside the `gaps`, which may come in any order."""
    result = list(windows)
    for gap_start, gap_end in merged(gaps):
        first, last = bisect_left(result, gap_start, key=_end), bisect_left(result, gap_end, key=_start)
        if first < last:
            edges = (result[first][0], gap_start), (gap_end, result[last - 1][1])
            result[first:last] = [(start, end) for start, end in edges if start < end]
    return result


def overlapping(windows: list[Window], start: int, end: int) -> list[Window]:
    """The windows that share time with the span from `start` to `end`."""
    return windows[bisect_right(windows, start, key=_end) : bisect_left(windows, end, key=_start)]


def within(windows: list[Window], start: int, end: int) -> list[Window]:
    """The parts of the windows that lie between `start` and `end`."""
    return [(max(start, first), min(end, last)) for first, last in overlapping(windows, start, end)]


def intersection(calendars: Iterable[list[Window]], start: int, end: int) -> list[Window]:
    """The times between `start` and `end` at which all the calendars are open."""
    common = [(start, end)]
    for windows in calendars:
        common = [part for window in common for part in within(windows, *window)]
    return common


def covers(windows: list[Window], start: int, end: int) -> bool:
    """Whether one window holds the whole span from `start` to `end`."""
    index = bisect_right(windows, start, key=_start)
    return index > 0 and end <= windows[index - 1][1]


def total_length(windows: Iterable[Window]) -> int:
    return sum(end - start for start, end in windows)


def end_with_pauses(windows: list[Window], start: int, work: int) -> int:
    """When `work` seconds of the windows have passed since `start`. FOREVER if they never do."""
    if not work:
        return start
    for index in range(bisect_right(windows, start, key=_end), len(windows)):
        opens, closes = max(start, windows[index][0]), windows[index][1]
        if work <= closes - opens:
            return opens + work
        work -= closes - opens
    return FOREVER


def common_window(calendars: Sequence[list[Window]], time: int) -> Window:
    """The first span from `time` on in which all the calendars are open, or (FOREVER, FOREVER)."""
    while time < FOREVER:
        closes = FOREVER
        for windows in calendars:
            if (index := bisect_right(windows, time, key=_end)) == len(windows):
                return FOREVER, FOREVER
            time, closes = max(time, windows[index][0]), min(closes, windows[index][1])
        if time < closes:
            return time, closes
    return FOREVER, FOREVER


def earliest_fit(calendars: Sequence[list[Window]], ready: int, work: int, pausable: bool = False) -> Window:
    """The first start from `ready` and the end of `work` seconds in all the calendars, or FOREVER twice."""
    start, closes = common_window(calendars, ready)
    opens = start
    while opens + work > closes and opens < FOREVER:
        if pausable:
            work -= closes - opens
        opens, closes = common_window(calendars, closes)
    return (start if pausable else opens, opens + work) if opens < FOREVER else (FOREVER, FOREVER)


def setup_end(windows: list[Window], free: int, travel: int, changeover: int) -> int:
    """When an agent that works in `windows` and is free from `free` can have travelled and changed over.

    `travel` and `changeover` are seconds. Only the changeover takes working time.
    """
    return max(free + travel + changeover, end_with_pauses(windows, free, changeover))


def rounded_inward(nanoseconds: Iterable[Window]) -> list[Window]:
    """The whole seconds that lie inside the union of windows given in nanoseconds."""
    return merged((-(-start // NANOS), end // NANOS) for start, end in merged(nanoseconds))


def rounded_outward(windows: Iterable[TimeWindow]) -> list[Window]:
    """The whole seconds that any of the windows touches."""
    return merged((window.start_time.seconds, seconds_up(window.end_time)) for window in windows)
