"""How work is spread over a crew's hours."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from cotakt_sim.world.things import NEVER, Worker, open_until


def together(crew: Sequence[Worker], time: int) -> Iterator[tuple[int, int]]:
    """The spans from this time on in which all of the crew are at work."""
    while time < NEVER:
        opens, closes = time, NEVER
        for worker in crew:
            index = bisect_right(worker.hours, time, key=lambda window: window[1])
            if index == len(worker.hours):
                return
            opens, closes = max(opens, worker.hours[index][0]), min(closes, worker.hours[index][1])
        if opens < closes:
            yield opens, closes
        time = max(opens, closes)


def end_with_pauses(crew: Sequence[Worker], start: int, work: int, stay_on: int) -> int:
    """The crew stays on at the end of a shift if that finishes it, or if no hours are left."""
    end = start
    for opens, closes in together(crew, start):
        if work <= closes - opens:
            return opens + work
        work, end = work - (closes - opens), closes
        if work <= stay_on and not all(open_until(worker.shifts, closes) for worker in crew):
            break
    return end + work


def end_of_changeover(worker: Worker, start: int, seconds: int) -> int:
    """It stops while the worker is off. NEVER if their hours run out first."""
    for opens, closes in together([worker], start):
        if seconds <= closes - opens:
            return opens + seconds
        seconds -= closes - opens
    return NEVER


def time_at_work(crew: Sequence[Worker], start: int, end: int) -> int:
    total = 0
    for opens, closes in together(crew, start):
        if opens >= end:
            break
        total += min(closes, end) - opens
    return total
