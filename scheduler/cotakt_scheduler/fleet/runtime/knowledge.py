"""What an agent knows about tasks: from its own work, from its peers and from the last schedule."""

import hashlib
import math
from collections.abc import Iterable, Sequence

from cotakt.v1 import GetScheduleResponse, Link, PlannedTask, TaskOverride
from cotakt_scheduler.fleet.runtime.journal import KEPT_SECONDS, Journal

HASH_BYTES = 12
_DAY = 86_400


def task_hash(task: str) -> bytes:
    """A fixed-length hash of a task's id, for datagrams and the journal."""
    return hashlib.sha256(task.encode()).digest()[:HASH_BYTES]


class TaskKnowledge:
    def __init__(self, journal: Journal, now: float) -> None:
        self._journal = journal
        self._forget_old(now)
        self._hold(journal.recall(GetScheduleResponse) or GetScheduleResponse())

    def is_closed(self, task: str) -> bool:
        """Finished or cancelled."""
        return task_hash(task) in self._closed

    def closed_among(self, hashes: Iterable[bytes]) -> list[bytes]:
        return [each for each in hashes if each in self._closed]

    def met_at(self, link: Link, task: str) -> float:
        """A time no earlier than that from which a link's gap runs, or infinity if none is known."""
        times = [self._closed.get(task_hash(link.before), math.inf)]
        if before := self.planned.get(link.before):
            if link.kind == Link.START_TO_START and before.state in (before.RUNNING, before.PAUSED):
                times.append(before.assignment.start_time.seconds + 1)
        elif task in self.planned:  # The site has the task, and nothing open by that name before it.
            start = self.planned[task].assignment.start_time.seconds or math.inf
            times.append(min(self.schedule.summary.plan_time.seconds, start - link.min_gap.seconds))
        return min(times)

    def override(self, task: str) -> TaskOverride | None:
        planned = self.planned.get(task)
        return planned.override if planned and planned.HasField("override") else None

    def close(self, hashes: Iterable[bytes], now: float, reopened: Sequence[bytes] = ()) -> None:
        if now > self._tidied_at + _DAY:
            self._forget_old(now)
        added = {each: now for each in hashes if each not in self._closed}
        if added or reopened:
            self._journal.change_closed(added, reopened)
            self._closed |= added
            for each in reopened:
                del self._closed[each]

    def adopt(self, schedule: GetScheduleResponse, is_reconciled: bool, now: float) -> None:
        """Take a new schedule, and close the tasks that it no longer has.

        If it `is_reconciled` with all of this agent's reports, closed tasks that it still has are reopened.
        """
        if not schedule.summary.status:
            return  # No solve made it, so it may leave open tasks out, as one does after an erasure.
        # A site that was restored or made anew has lost tasks that are not done.
        is_later = schedule.summary.revision >= self.schedule.summary.revision
        before = set(self.planned if is_later else ())
        self._hold(schedule)
        reopened = self.closed_among(map(task_hash, self.planned)) if is_reconciled else []
        self.close(map(task_hash, before - self.planned.keys()), now, reopened)
        self._journal.keep(schedule)

    def _hold(self, schedule: GetScheduleResponse) -> None:
        self.schedule = schedule
        # A task that was passed over counts as done.
        tasks = (task for task in schedule.tasks if task.state != PlannedTask.PASSED_OVER)
        self.planned: dict[str, PlannedTask] = {task.assignment.task: task for task in tasks}

    def _forget_old(self, now: float) -> None:
        self._closed, self._tidied_at = self._journal.closed(since=now - KEPT_SECONDS), now
