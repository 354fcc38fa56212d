"""Learns what work arrives at short notice, and at what times of day, from the tasks that a site keeps."""

import copy
import math
from collections import defaultdict
from typing import NamedTuple, Self

from cotakt_models.defaults import weight_of
from cotakt_models.replans import SOON, Outlook, Stream
from cotakt_models.timing.seats import seat_roles
from cotakt_models.validation.audit import NANOS
from cotakt_scheduler.sites.config import DAY
from cotakt_scheduler.sites.events.task_state import TaskStage, TaskState

PERIOD = 900  # Seconds for which one forecast stands, so that a single arrival does not change the plan.
WINDOW, MOST_DAYS = 2 * 3600, 14
MOST_SLACK = 3600  # Work that could wait longer than this when it was added is not urgent.


class _Arrived(NamedTuple):
    time: int
    skills: tuple[str, ...]  # Of the seats in its first mode. Empty unless it is urgent.
    weight: float
    slack: float  # How long it could wait for its crew.


class ArrivalIndex:
    """It stores nothing of its own: it follows retractions, and is built again from a snapshot's events."""

    def __init__(self) -> None:
        self._by_task: dict[str, _Arrived] = {}
        self._forecast: tuple[int, float, Outlook] | None = None

    def fork(self) -> Self:
        other = copy.copy(self)
        other._by_task = self._by_task.copy()
        return other

    def note_task(self, key: str, task: TaskState | None) -> None:
        """Takes a task's new state, or None for one that is gone."""
        had, has = self._by_task.pop(key, None), _arrived(task) if task else None
        if has:
            self._by_task[key] = has
        if has != had and self._forecast and any(it and it.time < self._forecast[0] for it in (had, has)):
            self._forecast = None

    def expected(self, now: int, since: float) -> Outlook:
        """The rates of the next hours: those of the last hours, and of the same hours on earlier days.

        Only what arrived after `since` counts, and only the days on which anything did.
        """
        now -= now % PERIOD
        if not self._forecast or self._forecast[:2] != (now, since):
            self._forecast = now, since, self._outlook(now, max(since, now - MOST_DAYS * DAY))
        return self._forecast[2]

    def _outlook(self, now: int, since: float) -> Outlook:
        by_skill, days, has_arrivals = defaultdict[str, list[_Arrived]](list), {0}, False
        for each in self._by_task.values():
            if since < each.time < now:
                days.add(round((now - each.time) / DAY))
                if (each.time - now) % DAY < WINDOW or each.time >= now - WINDOW:
                    has_arrivals = True
                    for skill in each.skills:
                        by_skill[skill].append(each)
        streams = tuple(_stream(skill, own, WINDOW * len(days)) for skill, own in sorted(by_skill.items()))
        return Outlook(streams, has_arrivals=has_arrivals)


def _arrived(state: TaskState) -> _Arrived | None:
    task, time = state.task, state.added.time // NANOS
    if not task.HasField("due_time") or state.stage is TaskStage.CANCELLED:
        return None
    slack = max(0.0, task.due_time.seconds - time - state.standard_time_in(task.modes[0], 0))
    # What is overdue when it is added is a backlog that was entered late, and says nothing of the next hours.
    if slack > SOON or task.due_time.seconds < time or not weight_of(task):
        return None
    roles = seat_roles(task.modes[0]) if slack <= MOST_SLACK and not state.links else ()
    return _Arrived(time, tuple([role.skill for role in roles if role.skill]), weight_of(task), slack)


def _stream(skill: str, arrivals: list[_Arrived], watched: int) -> Stream:
    """Sums are exact, so that the order in which the tasks were noted does not matter."""
    weight = math.fsum(each.weight for each in arrivals)
    slack = math.fsum(each.weight * each.slack for each in arrivals) / weight
    return Stream(skill, len(arrivals) / watched, weight / len(arrivals), slack)
