"""Tells a dispatch rule which tasks are about to miss a deadline or a waiting limit."""

from collections.abc import Iterable

from cotakt.v1 import DispatchRule
from cotakt_models.dispatch import Tail
from cotakt_sim.world.things import NEVER, FloorTask

DEADLINE_MARGIN = 2.0


class HardLimits:
    def __init__(self, rule: DispatchRule) -> None:
        self._margin = rule.deadline_margin if rule.HasField("deadline_margin") else DEADLINE_MARGIN
        self._tails: dict[FloorTask, Tail] = {}  # Of those that lead to a deadline, along such links alone.
        self._may_not_wait: set[FloorTask] = set()

    def add(self, work: FloorTask, length: float) -> None:
        """Its followers must have been added."""
        later = [tie for tie in work.followers if tie.after in self._tails] if self._tails else []
        if later or work.deadline < NEVER:
            self._tails[work] = tail = Tail(length, work.deadline, 1)
            for tie in later:
                tail.add_follower(self._tails[tie.after], tie.gap, gap_is_work=True)
        for tie in work.ties:
            if tie.link.HasField("max_gap"):
                self._may_not_wait.add(work)

    def pressing(self, ready: Iterable[FloorTask], now: int) -> list[FloorTask]:
        """Those that should come before all others, the one that must start soonest first."""
        if not (self._tails or self._may_not_wait):
            return []
        starts = {work: start for work in ready if (start := self._latest_start(work, now)) < NEVER}
        return sorted(starts, key=starts.__getitem__)

    def _latest_start(self, work: FloorTask, now: int) -> float:
        """NEVER if it has time, or if its limit has passed and cannot be kept."""
        starts: list[float] = []
        if (tail := self._tails.get(work)) and now <= tail.due:
            work_left = tail.due - tail.latest_start
            starts += [tail.latest_start] if tail.due - now < self._margin * work_left else []
        for tie in work.ties if work in self._may_not_wait else ():
            if tie.link.HasField("max_gap") and (before := tie.before.attempt):
                since = before.start if tie.from_start else before.end
                starts += [limit] if (limit := since + tie.link.max_gap.seconds) >= now else []
        return min(starts, default=NEVER)
