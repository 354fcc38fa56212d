"""Corrects the chances of meeting due times, deadlines and quotes by how the site's own forecasts turned out.

A replay knows nothing of new work, rework, absence or replanning. So the site keeps a record of its forecasts
and their outcomes, and fits `chance_model` to it.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

import numpy as np

from cotakt.v1 import PlannedTask, Risk
from cotakt.v1.storage_pb2 import StoredPromises
from cotakt_scheduler.sites.config import DAY
from cotakt_scheduler.sites.events.task_state import TaskStage, TaskState
from cotakt_scheduler.sites.planning.chance_model import (
    FIRST_WEIGHTS,
    Array,
    Forecast,
    Weights,
    chances,
    fitted,
)
from cotakt_scheduler.sites.plans import PublishedPlan, is_placed

LIMITS: tuple[Literal["due_time", "deadline"], ...] = "due_time", "deadline"  # Of a task and its chance.
_REPLAYED: dict[str, Literal["replayed_due_time", "replayed_deadline"]] = {
    "due_time": "replayed_due_time",
    "deadline": "replayed_deadline",
}
LEAST_DIFFERENCE, MOST_FORECASTS = 1.0, 8  # A task's forecast is kept if it differs this much from its last.
REMEMBERED = 1000  # The latest outcomes. Older ones may be of another way of working.
# Work that is on time is done first. So a shorter record counts the times that have passed, done or not.
YOUNG_RECORD = 500
REFIT_SHARE = 0.04  # The weights are fitted again once so much of the record is new.
SAME_DAY_CORRELATION = 0.5  # Of outcomes. A bad day spoils many tasks.
LEAST_EVIDENCE = 0.15  # Of an outcome in a full record, which a large site fills in one day.


class Promise(NamedTuple):
    """A task's due time or deadline, and the forecasts that were made for it."""

    task: str
    limit: str
    time: int
    forecasts: tuple[Forecast, ...]

    @classmethod
    def read(cls, stored: StoredPromises.Pending) -> "Promise":
        rows = zip_longest(stored.odds, stored.slacks, stored.leads, stored.waits, fillvalue=0.0)
        forecasts = (Forecast(*row, stored.deadline, stored.quoted and not n) for n, row in enumerate(rows))
        return cls(stored.task, LIMITS[stored.deadline], stored.due_seconds, tuple(forecasts))

    def stored(self) -> StoredPromises.Pending:
        odds, slacks, leads, waits, deadline, quoted = zip(*self.forecasts, strict=True)
        return StoredPromises.Pending(
            task=self.task,
            due_seconds=self.time,
            odds=odds,
            slacks=slacks,
            leads=leads,
            waits=waits,
            deadline=deadline[0],
            quoted=quoted[0],
        )

    def stands(self, task: TaskState) -> bool:
        return bool(getattr(task.task, self.limit).seconds == self.time)


class _Outcome(NamedTuple):
    promise: Promise
    run: str
    met: bool


class Calibration:
    def __init__(self, stored: StoredPromises | None = None) -> None:
        stored = stored or StoredPromises()
        self._pending = {each[:2]: each for each in map(Promise.read, stored.pending)}
        outcomes = (_Outcome(Promise.read(each.pending), each.run, each.met) for each in stored.settled)
        self._settled = deque(outcomes, maxlen=REMEMBERED)
        self.weights: Weights = tuple(stored.weights)
        self._unfitted = stored.unfitted
        if len(self.weights) != len(FIRST_WEIGHTS):
            self.weights, self._unfitted = FIRST_WEIGHTS, len(self._settled)

    def __copy__(self) -> "Calibration":
        """One that can `settle` by itself."""
        other = Calibration()
        other.weights, other._unfitted = self.weights, self._unfitted
        other._pending, other._settled = dict(self._pending), self._settled.copy()
        return other

    def stored(self) -> StoredPromises:
        stored = StoredPromises(weights=self.weights, unfitted=self._unfitted)
        stored.pending.extend(promise.stored() for _, promise in sorted(self._pending.items()))
        for promise, run, met in self._settled:
            stored.settled.add(pending=promise.stored(), run=run, met=met)
        return stored

    def expect(self, promise: Promise) -> None:
        """Keeps a forecast, unless it says little that the last one for its time did not."""
        known, (new,) = self._pending.get(promise[:2]), promise.forecasts
        if known and known.time == promise.time and not new.is_quoted:
            last = known.forecasts[-1]
            difference = abs(new.odds - last.odds) + abs(new.slack - last.slack)
            if len(known.forecasts) >= MOST_FORECASTS or difference <= LEAST_DIFFERENCE:
                return
            promise = known._replace(forecasts=(*known.forecasts, new))
        self._pending[promise[:2]] = promise

    def note(self, plan: PublishedPlan, open_tasks: Mapping[str, TaskState]) -> None:
        """Keeps the forecasts of a plan that was published, and learns from the outcomes since the last."""
        now = plan.summary.plan_time.seconds
        for _, promise in _promises(plan.summary.risk, plan.by_id, open_tasks, now):
            self.expect(promise)
        if self._unfitted > REFIT_SHARE * len(self._settled):
            self._fit(plan, open_tasks, now)

    def settle(self, before: Mapping[str, TaskState | None], after: Mapping[str, TaskState | None]) -> None:
        """Records the outcomes of tasks that have just finished, and takes back those of corrected ones."""
        if not self._pending and not self._settled:
            return
        old, new = ({task.run: task for task in tasks.values() if task} for tasks in (before, after))
        corrected = {run for run, it in old.items() if it.stage is TaskStage.FINISHED and it != new.get(run)}
        promises = (
            [(each.run, each.promise) for each in self._settled if each.run in corrected] if corrected else []
        )
        if promises:
            self._settled = deque((each for each in self._settled if each.run not in corrected), REMEMBERED)
            self._unfitted = REMEMBERED
        for run, task in old.items():
            for limit in LIMITS if task.is_open else ():
                if promise := self._pending.pop((task.task.id, limit), None):
                    promises.append((run, promise))
        for run, promise in sorted(promises):
            if (state := new.get(run)) and state.is_open:
                self._pending[promise[:2]] = promise
            elif state and state.stage is TaskStage.FINISHED and promise.stands(state):
                self._settled.append(_Outcome(promise, run, state.end <= promise.time))
                self._unfitted = min(self._unfitted + 1, REMEMBERED)

    def _fit(self, plan: PublishedPlan, open_tasks: Mapping[str, TaskState], now: int) -> None:
        record, self._unfitted = [(each.promise, each.met) for each in self._settled], 0
        if len(record) < YOUNG_RECORD:
            record = [(promise, met) for promise, met in record if promise.time < now]
            for _, promise in sorted(self._pending.items()):
                task, entry = open_tasks.get(promise.task), plan.by_id.get(promise.task)
                if promise.time < now and task and entry and is_placed(entry) and promise.stands(task):
                    record.append((promise, False))
            record.sort(key=lambda each: each[0].time)
        forecasts = [each for promise, _ in record for each in promise.forecasts]
        outcomes = [met for promise, met in record for _ in promise.forecasts]
        self.weights = fitted(forecasts, outcomes, _evidence([promise for promise, _ in record]))


def _evidence(promises: Sequence[Promise]) -> Array:
    """What each of their forecasts counts for, by the design effect of a sample that is clustered by day.

    The later ones count for more, since a site's first days, before it knows its paces, are its worst.
    """
    if not promises:
        return np.zeros(0)
    times, counts = np.array([(each.time, len(each.forecasts)) for each in promises]).T
    daily = len(times) / len(np.unique(times // DAY))
    share = max(1 / (1 + SAME_DAY_CORRELATION * (daily - 1)), LEAST_EVIDENCE * len(times) / REMEMBERED)
    recency = (1 + 2 * np.arange(len(times))) / len(times)
    return np.repeat(share * recency / counts.mean(), counts)


def correct(
    risk: Risk, entries: Mapping[str, PlannedTask], tasks: Mapping[str, TaskState], now: int, weights: Weights
) -> None:
    """Replaces the replays' chances in `risk` by the regression's, for the open tasks that are placed."""
    for chance in risk.chances:
        for limit in filter(chance.HasField, LIMITS):
            setattr(chance, _REPLAYED[limit], getattr(chance, limit))
    found = list(_promises(risk, entries, tasks, now))
    corrected = chances([promise.forecasts[0] for _, promise in found], weights)
    for (chance, promise), new in zip(found, corrected, strict=True):
        setattr(chance, promise.limit, new)


def _promises(
    risk: Risk, entries: Mapping[str, PlannedTask], tasks: Mapping[str, TaskState], now: int
) -> Iterator[tuple[Risk.Chance, Promise]]:
    """Those whose times are still ahead, each with the forecast from the replays."""
    for chance in risk.chances:
        entry, task = entries.get(chance.task), tasks.get(chance.task)
        if not (entry and task and is_placed(entry)):
            continue
        start, end = entry.assignment.start_time.seconds, entry.assignment.end_time.seconds
        for limit in LIMITS:
            time, field = getattr(task.task, limit).seconds, _REPLAYED[limit]
            if chance.HasField(field) and time >= now:
                replayed = getattr(chance, field)
                forecast = Forecast.of(replayed, time, start, end, now, is_deadline=limit == "deadline")
                yield chance, Promise(chance.task, limit, time, (forecast,))
