"""How full a resource is over time, indexed so that a question looks only at the time that it is about."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

from cotakt_scheduler.explain.views import Placement


class Load:
    def __init__(self, holders: list[tuple[Placement, int]]) -> None:
        """`holders` has each task that holds the resource, with its amount."""
        self._by_start = sorted(holders, key=lambda each: each[0].start)
        self._by_end = sorted(holders, key=lambda each: -each[0].end)[::-1]
        self._starts = [work.start for work, _ in self._by_start]
        self._ends = [work.end for work, _ in self._by_end]
        self._taken, self._given_back = (
            [0, *accumulate(amount for _, amount in each)] for each in (self._by_start, self._by_end)
        )
        self._freeing: dict[int, list[Placement]] = {}

    def at(self, time: int) -> int:
        return (
            self._taken[bisect_right(self._starts, time)] - self._given_back[bisect_right(self._ends, time)]
        )

    def last_to_free(self, room: int, time: int) -> Placement | None:
        """The last task to end by `time` while more than `room` was held."""
        if room not in self._freeing:
            self._freeing[room] = [work for work, _ in self._by_end if self.at(work.end - 1) > room]
        count = bisect_right(self._freeing[room], time, key=lambda work: work.end)
        return self._freeing[room][count - 1] if count else None

    def crowding(self, room: int, place: Placement) -> list[str]:
        """The other tasks that hold it at some time during `place` at which together they hold more than `room`."""
        first, end = bisect_right(self._starts, place.start), bisect_left(self._starts, place.end)
        near = [*self._running(place.start, first), *self._by_start[first:end]]
        others = Load([each for each in near if each[0].task.id != place.task.id])
        times = sorted({max(start, place.start) for start in others._starts})
        full = [time for time in times if others.at(time) > room]
        return [
            work.task.id
            for work, _ in reversed(others._by_end)
            if bisect_left(full, work.start) < bisect_left(full, work.end)
        ]

    def _running(self, time: int, begun: int) -> list[tuple[Placement, int]]:
        """Those of the first `begun` that have not ended by `time`. The look back ends once all are found."""
        left, running = self.at(time), []
        while left:
            begun -= 1
            if (holder := self._by_start[begun])[0].end > time:
                running.append(holder)
                left -= holder[1]
        return running
