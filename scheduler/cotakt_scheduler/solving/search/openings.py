"""Finds the next window that is long enough, without looking at every one on the way."""

from cotakt_models.instance import NEVER, Instance
from cotakt_models.instance.fitting import window_after
from cotakt_scheduler.solving.kernels import inlined, kernel
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph


@kernel
def index_windows(instance: Instance, graph: PrecedenceGraph) -> None:
    """Points each window to its calendar's next longer one, and sums the time from it on."""
    windows, onward = instance.windows, graph.onward
    for calendar in range(len(instance.calendars)):
        end, left, longest = instance.calendars[calendar].windows_to, 0, 0
        for row in range(end - 1, instance.calendars[calendar].windows_from - 1, -1):
            length, longer = windows[row].end - windows[row].start, row + 1
            while longer < end and windows[longer].end - windows[longer].start <= length:
                longer = onward[longer].longer
            left, longest = left + length, max(longest, length)
            onward[row].longer, onward[row].time_left, onward[row].longest = longer, left, longest


@inlined
def is_too_short(instance: Instance, graph: PrecedenceGraph, calendar: int, length: int) -> bool:
    """Whether the calendar has no window of this length at all."""
    first = instance.calendars[calendar].windows_from
    return bool(first == instance.calendars[calendar].windows_to or graph.onward[first].longest < length)


@kernel
def first_opening(instance: Instance, graph: PrecedenceGraph, calendar: int, time: int, length: int) -> int:
    """The first start from `time` at which the calendar stays open for this long, or NEVER."""
    if is_too_short(instance, graph, calendar, length):
        return NEVER
    windows, end = instance.windows, instance.calendars[calendar].windows_to
    row = window_after(instance, calendar, time)
    if row < end and max(time, windows[row].start) + length > windows[row].end:
        row += 1
        while row < end and windows[row].end - windows[row].start < length:
            row = graph.onward[row].longer
    return int(max(time, windows[row].start)) if row < end else NEVER


@kernel
def time_left(instance: Instance, graph: PrecedenceGraph, calendar: int, time: int) -> int:
    """For how long in all the calendar is open from `time` on."""
    row = window_after(instance, calendar, time)
    if row == instance.calendars[calendar].windows_to:
        return 0
    return int(graph.onward[row].time_left - max(0, time - instance.windows[row].start))
