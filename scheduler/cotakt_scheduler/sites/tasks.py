"""One task's state, folded from its own events."""

import enum
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cotakt.v1 import Link, Mode, Task, TaskOverride, TaskPin
from cotakt_models.validation.audit import NANOS, nanoseconds
from cotakt_scheduler.sites.journal import AGENT, DEFINING, RESOURCE, TASK, Fact, Subject

SKILL, JOB = "skill", "job"


class Stage(enum.Enum):
    WAITING = enum.auto()
    RUNNING = enum.auto()
    PAUSED = enum.auto()
    FINISHED = enum.auto()
    CANCELLED = enum.auto()


class Stint(NamedTuple):
    """The part of an attempt from a start to the next hand-over."""

    start: float
    crew: tuple[str, ...]
    mode: int


@dataclass(slots=True)
class Attempt:
    """One go at a task, from its start to its finish or failure. Times are in seconds since 1970."""

    stints: list[Stint]
    units_before: int
    restarts: list[float] = field(default_factory=list)  # When it was reported as started or resumed.
    pauses: list[tuple[float, float]] = field(default_factory=list)
    paused_at: float = 0.0
    expected_resume: float = 0.0
    expected_end: float = 0.0
    counted_at: float = 0.0  # When units were last reported.

    @property
    def start(self) -> float:
        return self.stints[0].start

    @property
    def crew(self) -> tuple[str, ...]:
        return self.stints[-1].crew

    @property
    def mode(self) -> int:
        return self.stints[-1].mode

    @property
    def handed_over(self) -> bool:
        return len(self.stints) > 1

    def stints_until(self, time: float) -> Iterator[tuple[Stint, float]]:
        """Each stint that begins before a time, with its end or that time."""
        ends = [*(stint.start for stint in self.stints[1:]), time]
        return ((s, min(end, time)) for s, end in zip(self.stints, ends, strict=True) if s.start < time)


@dataclass(slots=True)
class TaskState:
    """Never changed once folded, so a draft can tell by identity whether a task has had news."""

    task: Task
    links: Sequence[Link]
    stage: Stage = Stage.WAITING
    attempt: Attempt | None = None
    end: float = 0.0
    units_done: int = 0
    cancelled: bool = False  # Work may start on it all the same.
    pin: TaskPin | None = None
    override: TaskOverride | None = None
    refused_by: frozenset[str] = frozenset()
    _needs: frozenset[Subject] = field(default=frozenset(), compare=False, repr=False)

    @property
    def is_started(self) -> bool:
        return self.stage is Stage.RUNNING or self.stage is Stage.PAUSED

    @property
    def is_open(self) -> bool:
        return self.stage is Stage.WAITING or self.is_started

    @property
    def crew(self) -> tuple[str, ...]:
        return self.attempt.crew if self.attempt else ()

    @property
    def mode(self) -> Mode:
        return self.task.modes[self.attempt.mode if self.attempt else 0]

    def held_in(self, stint: Stint) -> list[Subject]:
        """The agents and resources that a stint holds."""
        resources = sorted(name for name, amount in self.task.modes[stint.mode].resources.items() if amount)
        return [*((AGENT, name) for name in stint.crew), *((RESOURCE, name) for name in resources)]

    def needs(self) -> frozenset[Subject]:
        """All that it could have in common with another task."""
        self._needs = self._needs or frozenset(self._list_needs())
        return self._needs

    def _list_needs(self) -> Iterator[Subject]:
        yield from ((TASK, name) for name in [self.task.id, *(link.before for link in self.links)])
        yield from ((AGENT, name) for name in self.crew)
        if self.task.job:
            yield JOB, self.task.job
        for mode in self.task.modes:
            yield from ((RESOURCE, name) for name in mode.resources)
            yield from ((AGENT, role.agent) if role.agent else (SKILL, role.skill) for role in mode.crew)

    def units_left(self, done: int | None = None) -> int:
        quantity = self.task.quantity if self.task.HasField("quantity") else 1
        return max(0, quantity - (self.units_done if done is None else done))

    def standard_time(self) -> float:
        """Of the attempt, in seconds."""
        units = self.units_left(self.attempt.units_before if self.attempt else None)
        return (nanoseconds(self.mode.duration) + units * nanoseconds(self.mode.unit_duration)) / NANOS


def fold(facts: Iterable[Fact]) -> TaskState | None:
    """The state after these facts, which are in order. None while nothing defines the task."""
    defining, others = None, []
    for fact in facts:
        if fact.kind in DEFINING:
            defining = fact
        else:
            others.append(fact)
    if defining is None:
        return None
    definition = getattr(defining.event, defining.kind)
    state = TaskState(definition.task, definition.links[:])
    failures = {fact.time for fact in others if fact.kind == "task_failed"}
    for fact in others:
        time = fact.time / NANOS
        if state.stage is Stage.FINISHED or (fact.kind == "task_failed" and fact.time not in failures):
            continue
        if (
            fact.kind == "task_started"
            and fact.time in failures
            and state.attempt
            and state.attempt.start < time
        ):
            # The failure is that of the attempt before, though it sorts after the start.
            failures.remove(fact.time)
            _abandon(state)
        _step(state, fact.kind, getattr(fact.event, fact.kind), time)
    return state


def _step(state: TaskState, kind: str, detail: Any, time: float) -> None:
    match kind:
        case "task_started":
            _start(state, tuple(detail.agents), detail.mode, time)
        case "task_finished":
            _resume(state, time)
            state.stage, state.end = Stage.FINISHED, time
        case "task_cancelled":
            state.cancelled = True
            _abandon(state)
        case "task_failed" if state.is_started:
            _abandon(state)
        case "task_paused" if state.attempt:
            _resume(state, time)
            state.stage, state.attempt.paused_at, state.attempt.expected_end = Stage.PAUSED, time, 0.0
            state.attempt.expected_resume = detail.expected_resume_time.seconds
        case "task_resumed" if state.attempt:
            _resume(state, time)
            state.attempt.restarts.append(time)
        case "task_progressed":
            _progress(state, detail, time)
        case "task_pinned":
            state.pin = detail
        case "task_overridden":
            state.override = detail if detail.agents or detail.HasField("start_time") else None
        case "task_refused":
            state.refused_by |= {detail.agent}
            if detail.agent in state.crew:
                _abandon(state)


def _abandon(state: TaskState) -> None:
    state.stage, state.attempt = Stage.CANCELLED if state.cancelled else Stage.WAITING, None


def _start(state: TaskState, crew: tuple[str, ...], mode: int, time: float) -> None:
    _resume(state, time)
    stint = Stint(time, crew, mode if mode < len(state.task.modes) else 0)
    if not (attempt := state.attempt):
        state.stage, state.attempt = Stage.RUNNING, (attempt := Attempt([stint], state.units_done))
    elif set(crew) != set(attempt.crew) or stint.mode != attempt.mode:
        attempt.stints.append(stint)
    else:
        attempt.stints[-1] = attempt.stints[-1]._replace(crew=crew)
    attempt.restarts.append(time)


def _resume(state: TaskState, time: float) -> None:
    if state.stage is Stage.PAUSED and state.attempt:
        state.attempt.pauses.append((state.attempt.paused_at, time))
        state.stage = Stage.RUNNING


def _progress(state: TaskState, detail: Any, time: float) -> None:
    if detail.HasField("units_done"):
        state.units_done = detail.units_done
    if attempt := state.attempt:
        attempt.expected_end = detail.expected_end_time.seconds
        attempt.counted_at = time if detail.HasField("units_done") else attempt.counted_at
