"""The events that a plant's or hospital's system gets from the floor. They may be late, repeated or lost."""

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple

from cotakt.v1 import (
    ActivityReport,
    BatteryReading,
    Event,
    HoldChoice,
    Job,
    MaterialAmount,
    Reporting,
    TaskPause,
    TaskStart,
)
from cotakt_sim.world.random_streams import stream
from cotakt_sim.world.things import Execution, FloorLink, FloorTask, Order, Worker

NOTICED_AFTER = 1800  # Seconds until someone enters an end that was not reported.


class Outage(NamedTuple):
    worker: Worker
    expected_end: int  # 0 when it comes back.


class Relinked(NamedTuple):
    work: FloorTask
    ties: list[FloorLink]


Report = HoldChoice | Job | MaterialAmount | TaskStart | TaskPause | ActivityReport | BatteryReading
LogEntry = tuple[
    int, str, FloorTask | Execution | Outage | Relinked | Report
]  # When, the field of `Event`, and to what.


class Mail:
    """Events are written only when they are collected, so a policy that reads none pays nothing."""

    def __init__(
        self, log: list[LogEntry], reporting: Reporting, seed: int | str, known_until: int | None = None
    ) -> None:
        """With `known_until`, nothing is told of work that had started by then, but for its later end."""
        self._known_until = known_until
        self._log, self._reporting, self._seed = log, reporting, seed
        self._posted = 0
        self._in_transit: list[tuple[int, int, int, Event]] = []

    def collect(self, now: float) -> list[Event]:
        """The events that have arrived since the last call, in their order of arrival."""
        for number in range(self._posted, len(self._log)):
            for copy, (arrival, event) in enumerate(self._reports(number, self._log[number])):
                heapq.heappush(self._in_transit, (arrival, number, copy, event))
        self._posted, events = len(self._log), []
        while self._in_transit and self._in_transit[0][0] <= now:
            events.append(heapq.heappop(self._in_transit)[-1])
        return events

    @property
    def next_arrival(self) -> float:
        """When the next event arrives, of those that were in transit at the last `collect`."""
        return self._in_transit[0][0] if self._in_transit else math.inf

    def _reports(self, number: int, entry: LogEntry) -> Iterator[tuple[int, Event]]:
        time, kind, subject = entry
        if self._known_until is not None and time <= self._known_until and _is_of_started(subject):
            return
        event = _event(f"sim-{number}", entry)
        if not isinstance(subject, Execution) or (told := subject.order.work.pattern).started or told.is_wait:
            yield time, event
            return
        work, faults = subject.order.work, self._reporting
        mode = subject.order.way
        is_scanned = work.begins or work.ends or work.optional or mode.takes or mode.is_divisible
        if kind != "task_finished" and is_scanned:
            yield time, event  # What is taken or handed on is scanned on the spot.
            return
        random = stream(self._seed, kind, work.id, subject.number)
        missing, late, repeated = random.random(), random.random(), random.random()
        delay = round(random.expovariate(1) * faults.delay.seconds)
        if missing < faults.missing and kind == "task_finished":
            time = event.time.seconds = time + NOTICED_AFTER
        # Work whose crew bears on a rule is signed for, so its start is never lost.
        elif (
            missing < faults.missing
            and kind == "task_started"
            and not (work.partners or subject.order.way.strain)
        ):
            return
        yield time + delay * (late < faults.late), event
        if repeated < faults.repeated:
            yield time + delay, event


def start_of(order: Order) -> TaskStart:
    report = TaskStart(task=order.work.id, agents=[each.name for each in order.crew], mode=order.way.number)
    if any(each.offered for each in order.crew):
        report.overtime = order.overtime
    return report


def _is_of_started(subject: object) -> bool:
    work = subject.order.work if isinstance(subject, Execution) else subject
    return isinstance(work, FloorTask) and work.pattern.started


def _event(name: str, entry: LogEntry) -> Event:
    time, kind, subject = entry
    event = Event(id=name, time={"seconds": time})
    detail = getattr(event, kind)
    if isinstance(subject, FloorTask):
        detail.CopyFrom(subject.announcement(subject.first_ties))
    elif isinstance(subject, Relinked):
        detail.CopyFrom(subject.work.announcement(subject.ties))
    elif isinstance(subject, Report):
        detail.CopyFrom(subject)
    elif isinstance(subject, Outage):
        detail.agent = subject.worker.name
        if subject.expected_end:
            detail.expected_end_time.seconds = subject.expected_end
    else:
        detail.task = subject.order.work.id
        if kind == "task_started":
            detail.CopyFrom(start_of(subject.order))
        elif kind == "task_progressed":
            detail.expected_end_time.seconds = subject.start + round(subject.order.seconds)
    return event
