"""Fits work into a crew's hours. The world does this itself, so that it can expose a planner's mistakes."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from cotakt_models.timing.windows import total_length
from cotakt_sim.world.things import NEVER, Worker, open_until


def common_windows(crew: Sequence[Worker], time: int, until: int = NEVER) -> Iterator[tuple[int, int]]:
    """The spans between `time` and `until` in which all of the crew are at work."""
    while time < until:
        opens, closes = time, until
        for worker in crew:
            index = bisect_right(worker.hours, time, key=lambda window: window[1])
            if index == len(worker.hours):
                return
            opens, closes = max(opens, worker.hours[index][0]), min(closes, worker.hours[index][1])
        if opens < closes:
            yield opens, closes
        time = max(opens, closes)


def end_with_pauses(crew: Sequence[Worker], start: int, work: int, stay_on: int) -> int:
    """When `work` seconds of pausable work that begin at `start` are done.

    The crew works overtime if at most `stay_on` seconds are left at the end of a shift, or if it has no more
    hours.
    """
    end = start
    for opens, closes in common_windows(crew, start):
        if work <= closes - opens:
            return opens + work
        work, end = work - (closes - opens), closes
        if work <= stay_on and not all(open_until(worker.shifts, closes) for worker in crew):
            break
    return end + work


def end_of_changeover(worker: Worker, start: int, seconds: int) -> int:
    """When a changeover ends that pauses while the worker is off. NEVER if their hours run out first."""
    for opens, closes in common_windows([worker], start):
        if seconds <= closes - opens:
            return opens + seconds
        seconds -= closes - opens
    return NEVER


def time_at_work(crew: Sequence[Worker], start: int, end: int) -> int:
    """The seconds from `start` to `end` in which all of the crew are at work."""
    return total_length(common_windows(crew, start, end))
