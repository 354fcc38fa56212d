"""Finds the jobs whose time says nothing about a pace, because an agent had other jobs open during it."""

import math
from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from cotakt_models.proficiency.observations import Observation, Span

SHARED = 0.25  # A job is set aside if others overlap more than this share of an agent's time on it.
MUCH_LONGER = 4.0  # So long a booking was left open or put by, and does not spoil the jobs done meanwhile.

Booking = tuple[str, Span]  # An agent, and when it worked on a job. Work in hand ends at infinity.
_Row = tuple[float, float, str]  # The end, the start and the job.


class Bookings:
    """When each agent worked on each job. `together` depends on the bookings alone, not on their order."""

    def __init__(self) -> None:
        self.together: set[str] = set()  # The finished jobs that are set aside.
        self._jobs: dict[str, Sequence[Booking]] = {}
        # By agent, then by a bound on the length. That keeps a search short though one booking lasts months.
        self._rows: dict[str, dict[float, list[_Row]]] = {}

    def copy(self) -> Self:
        other = type(self)()
        other.together, other._jobs = set(self.together), dict(self._jobs)
        other._rows = {name: {b: list(rows) for b, rows in own.items()} for name, own in self._rows.items()}
        return other

    def update(self, jobs: Mapping[str, Sequence[Booking]]) -> set[str]:
        """Replaces these jobs' bookings. Returns the jobs that have joined or left `together`."""
        changed = {job: new for job, new in jobs.items() if new != self._jobs.get(job, [])}
        touched = {booking for job, new in changed.items() for booking in (*self._jobs.get(job, ()), *new)}
        for job in changed:
            for agent, (start, end) in self._jobs.pop(job, ()):
                rows = self._rows[agent][_bound(start, end)]
                del rows[bisect_left(rows, (end, start, job))]
        affected = {row[2] for agent, span in touched for row in self._overlapping(agent, *span)}
        for job, new in changed.items():
            for agent, (start, end) in new:
                insort(self._rows.setdefault(agent, {}).setdefault(_bound(start, end), []), (end, start, job))
            if new:
                self._jobs[job] = new
        flipped = {job for job in affected.union(changed) if self._is_shared(job) != (job in self.together)}
        self.together ^= flipped
        return flipped

    def _is_shared(self, job: str) -> bool:
        bookings, lengths = self._jobs.get(job, ()), dict[str, float]()
        for agent, (start, end) in bookings:
            lengths[agent] = lengths.get(agent, 0.0) + end - start
        shared = dict.fromkeys(lengths, 0.0)
        for agent, (start, end) in () if math.inf in lengths.values() else bookings:
            for last, first, other in self._overlapping(agent, start, end):
                if (
                    other != job
                    and (end if last == math.inf else last) - first < MUCH_LONGER * lengths[agent]
                ):
                    shared[agent] += min(end, last) - max(start, first)
                    if shared[agent] > SHARED * lengths[agent]:
                        return True
        return False

    def _overlapping(self, agent: str, start: float, end: float) -> Iterator[_Row]:
        for bound, rows in self._rows.get(agent, {}).items():
            if rows and rows[-1][0] > start:
                for index in range(bisect_right(rows, (start, math.inf)), len(rows)):
                    if rows[index][0] > end + bound:
                        break
                    if rows[index][1] < end:
                        yield rows[index]


def booked_as_one(jobs: Sequence[Observation]) -> list[int]:
    """Of jobs that have an end but no start: those that share an agent, the end and the time worked."""
    counts = Counter((agent, job.time, job.worked) for job in jobs for agent in set(job.crew))
    return [
        n
        for n, job in enumerate(jobs)
        if job.time is not None and any(counts[agent, job.time, job.worked] > 1 for agent in job.crew)
    ]


def _bound(start: float, end: float) -> float:
    """The power of 16 that the length is below."""
    return end if end == math.inf else 16.0 ** (max(0, math.frexp(end - start)[1] + 3) // 4)
