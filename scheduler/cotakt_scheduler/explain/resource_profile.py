"""How full a resource is over time, indexed so that a question looks only at the time that it is about."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

from cotakt_scheduler.explain.views import Placement


class ResourceProfile:
    def __init__(self, holders: list[tuple[Placement, int]]) -> None:
        """`holders` has each task that holds the resource, with its amount."""
        self._by_start = sorted(holders, key=lambda each: each[0].start)
        self._by_end = sorted(holders, key=lambda each: -each[0].end)[::-1]
        self._starts = [placed.start for placed, _ in self._by_start]
        self._ends = [placed.end for placed, _ in self._by_end]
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
            self._freeing[room] = [placed for placed, _ in self._by_end if self.at(placed.end - 1) > room]
        count = bisect_right(self._freeing[room], time, key=lambda placed: placed.end)
        return self._freeing[room][count - 1] if count else None

    def crowding(self, room: int, target: Placement) -> list[str]:
        """The other tasks that, at some time during `target`, together hold more than `room`."""
        first, end = bisect_right(self._starts, target.start), bisect_left(self._starts, target.end)
        near = [*self._running(target.start, first), *self._by_start[first:end]]
        others = ResourceProfile([each for each in near if each[0].task.id != target.task.id])
        times = sorted({max(start, target.start) for start in others._starts})
        full = [time for time in times if others.at(time) > room]
        return [
            placed.task.id
            for placed, _ in reversed(others._by_end)
            if bisect_left(full, placed.start) < bisect_left(full, placed.end)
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
