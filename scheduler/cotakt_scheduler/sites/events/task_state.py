"""One task's state, folded from its own events."""

import enum
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

from cotakt.v1 import Hold, Link, Mode, Task, TaskOverride, TaskPin, TaskReservation
from cotakt_models.defaults import quantity_of, units_done_of
from cotakt_models.materials import units_given, units_taken
from cotakt_models.parts import is_divisible
from cotakt_models.proficiency.observations import spans_worked
from cotakt_models.validation.audit import NANOS, nanoseconds
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.sites.events.index import (
    AGENT,
    CLOSING,
    DEFINING,
    JOB,
    MATERIAL,
    PINNING,
    RESOURCE,
    Fact,
    Subject,
)

STARTED = "the task has started; report a hand-over as another start, or report it failed first"


class TaskStage(enum.Enum):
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


class Part(NamedTuple):
    """A stretch of a stint between its pauses. It may have no length, and ends at infinity while in hand."""

    start: float
    end: float
    crew: tuple[str, ...]
    mode: int
    is_first: bool  # Of its attempt.


@dataclass(slots=True)
class Attempt:
    """One attempt at a task, from its start to its finish or failure. Times are in seconds since 1970."""

    stints: list[Stint]
    units_before: float
    restarts: list[float] = field(default_factory=list)  # When it was reported as started or resumed.
    pauses: list[tuple[float, float]] = field(default_factory=list)
    paused_at: float = 0.0
    expected_resume: float = 0.0
    expected_end: float = 0.0
    estimated_at: float = 0.0  # When the crew gave that end.
    counted_at: float = 0.0  # When units were last reported.
    first_count: tuple[float, float] | None = None  # The time and units of the last stint's first report.
    overtime: bool | None = None  # As its starts have said.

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

    def parts_until(self, time: float) -> list[Part]:
        """There is at least one."""
        parts = list[Part]()
        for stint, end in self.stints_until(time):
            for span in spans_worked([(stint.start, end)], self.pauses):
                parts.append(Part(*span, stint.crew, stint.mode, not parts))
        return parts or [Part(self.start, self.start, self.crew, self.mode, True)]

    def stints_until(self, time: float) -> Iterator[tuple[Stint, float]]:
        """Each stint that begins before a time, with its end or that time."""
        ends = [*(stint.start for stint in self.stints[1:]), time]
        return ((s, min(end, time)) for s, end in zip(self.stints, ends, strict=True) if s.start < time)


class Arrival(NamedTuple):
    """Orders tasks by their first definitions. Of event ids that count up, the shorter is the older."""

    time: int  # Nanoseconds since 1970.
    id_length: int
    id: str


class StockChange(NamedTuple):
    """What a task took or gave of a material. Of those at one instant, what is given sorts first."""

    time: float
    taken: bool
    units: int  # Millionths, below zero for what is taken.


@dataclass(slots=True)
class TaskState:
    """Never changed once folded, so comparing by identity shows whether a task has had events."""

    task: Task
    links: Sequence[Link]
    added: Arrival
    is_rerun: bool = False  # Its id was finished or cancelled before.
    stage: TaskStage = TaskStage.WAITING
    attempt: Attempt | None = None
    end: float = 0.0
    units_done: float = 0
    cancelled: bool = False  # Work may start on it all the same.
    pin: TaskPin | None = None
    override: TaskOverride | None = None
    refused_by: frozenset[str] = frozenset()
    reservation: TaskReservation | None = None
    is_reopened: bool = False
    is_booked: bool = field(default=False, compare=False)  # Work on it has been reported, if only in vain.
    holds: Sequence[Hold] = ()  # Those that begin with it.
    seats: frozenset[str] = frozenset()  # The holds in which some mode has a seat.
    materials: frozenset[str] = frozenset()  # Those that some mode takes or gives.
    holders: Mapping[str, tuple[float, str]] = field(default_factory=dict)  # By hold, when and whom.
    stock_changes: Mapping[str, list[StockChange]] = field(default_factory=dict)  # By material.
    last_mode: int = 0  # That of the last start, even if it failed.
    abandoned: Sequence[Part] = field(default=(), compare=False)  # Those of attempts that were given up.

    @property
    def key(self) -> str:
        """A name that distinguishes this run from other runs of its id."""
        return f"{self.task.id}#{self.added.time}"

    @property
    def run(self) -> str:
        """The id under which it is learnt from."""
        return self.key if self.is_rerun else self.task.id

    @property
    def quantity(self) -> float:
        return quantity_of(self.task)

    @property
    def is_started(self) -> bool:
        return self.stage is TaskStage.RUNNING or self.stage is TaskStage.PAUSED

    @property
    def is_open(self) -> bool:
        return self.stage is TaskStage.WAITING or self.is_started

    @property
    def is_pinned(self) -> bool:
        """Whether an event has fixed its crew or its start."""
        return bool(self.override or (self.pin and is_binding(self.pin)))

    @property
    def crew(self) -> tuple[str, ...]:
        return self.attempt.crew if self.attempt else ()

    @property
    def barred_agents(self) -> frozenset[str]:
        """Those who have refused it, unless an override gives it to them."""
        return self.refused_by.difference(self.override.agents if self.override else ())

    @property
    def mode(self) -> Mode:
        return self.task.modes[self.attempt.mode if self.attempt else 0]

    @property
    def is_divisible(self) -> bool:
        """Whether it may be done in parts, in the mode in use."""
        return is_divisible(self.task, self.mode)

    def parts(self) -> list[Part]:
        """Those of its attempt, if it has one."""
        if not (attempt := self.attempt):
            return []
        ends = {TaskStage.FINISHED: self.end, TaskStage.PAUSED: attempt.paused_at}
        return attempt.parts_until(ends.get(self.stage, math.inf))

    def resources_in(self, stint: Stint) -> list[str]:
        return sorted(name for name, amount in self.task.modes[stint.mode].resources.items() if amount)

    def held_in(self, stint: Stint) -> list[Subject]:
        """The agents and resources that a stint holds."""
        resources = self.resources_in(stint)
        return [*((AGENT, name) for name in stint.crew), *((RESOURCE, name) for name in resources)]

    def bears_on(self) -> list[Subject]:
        """The job and the materials that its events may change."""
        return [(JOB, self.task.job), *[(MATERIAL, name) for name in self.materials]]

    def still_needs(self, mode: Mode) -> dict[str, int]:
        """By material, the millionths that a start in this mode takes beyond what earlier starts took."""
        needed = {}
        for name, amount in sorted(mode.consumes.items()):
            had = -sum(each.units for each in self.stock_changes.get(name, ()) if each.taken)
            if (units := units_taken(amount) - had) > 0:
                needed[name] = units
        return needed

    def changes_to_start(self, time: float) -> list[tuple[str, StockChange]]:
        needed = self.still_needs(self.task.modes[self.last_mode])
        return [(name, StockChange(time, True, -units)) for name, units in needed.items()]

    def changes_to_finish(self, time: float) -> list[tuple[str, StockChange]]:
        """What it gives at its end, and what it takes then if no start was reported."""
        given = sorted(self.task.modes[self.last_mode].produces.items())
        made = [(name, StockChange(time, False, units_given(amount))) for name, amount in given]
        return [*self.changes_to_start(time), *made]

    def units_left(self, done: float | None = None) -> float:
        return max(0, round(self.quantity - (self.units_done if done is None else done), 9))

    def standard_time(self) -> float:
        """The standard time of the attempt, in seconds."""
        return self.standard_time_in(self.mode, self.attempt.units_before if self.attempt else None)

    def standard_time_in(self, mode: Mode, done: float | None = None) -> float:
        """The standard time of the set-up and of the units that are left after `done`."""
        return self.set_up_time(mode) + self.units_left(done) * self.unit_time(mode)

    def set_up_time(self, mode: Mode) -> float:
        return 0.0 if self.is_batch_time(mode) else nanoseconds(mode.duration) / NANOS

    def unit_time(self, mode: Mode) -> float:
        if self.is_batch_time(mode):
            return nanoseconds(mode.duration) / NANOS / self.quantity
        return nanoseconds(mode.unit_duration) / NANOS

    def is_batch_time(self, mode: Mode) -> bool:
        """Whether the mode's duration is that of several units together, and so shrinks as they are done."""
        is_divisible = self.quantity not in (0, 1) or 0 < self.units_done < self.quantity
        return is_divisible and not nanoseconds(mode.unit_duration)


def seats_in(task: Task) -> frozenset[str]:
    """The ids of the holds in which any of the task's modes has a seat."""
    return frozenset([hold for mode in task.modes[:] for role in mode.crew[:] if (hold := role.hold)])


def materials_of(task: Task) -> frozenset[str]:
    flows = [flow for mode in task.modes[:] for flow in (mode.consumes, mode.produces) if flow]
    return frozenset([name for flow in flows for name in flow])


def fold(
    facts: Iterable[Fact], *, is_rerun: bool = False, ineffective: dict[str, str] | None = None
) -> TaskState | None:
    """The state after one run's facts, which are in order. None while nothing defines the task.

    `ineffective` is filled with the reason, by id, why a fact had no effect in its turn.
    """
    defining, others = list[Fact](), list[Fact]()
    for fact in facts:
        (defining if fact.kind in DEFINING else others).append(fact)
    if not defining:
        return None
    first, definition = defining[0], getattr(defining[-1].event, defining[-1].kind)
    arrival = Arrival(first.time, len(first.id), first.id)
    state = TaskState(definition.task, definition.links[:], arrival, is_rerun)
    state.holds, state.seats, state.materials = (
        definition.holds[:],
        seats_in(state.task),
        materials_of(state.task),
    )
    wanted_from = first.time if first.kind == "task_added" and first.may_rerun else 0
    failures = {fact.time for fact in others if fact.kind == "task_failed"}
    for index, fact in enumerate(others):
        time, detail = fact.time / NANOS, getattr(fact.event, fact.kind)
        if fact.kind == "task_failed" and fact.time not in failures:
            continue
        if fact.kind == "task_cancelled" and fact.time < wanted_from:
            if ineffective is not None:
                ineffective[fact.id] = "the task was added later than this, so it is wanted"
            continue
        if ineffective is not None:
            ineffective[fact.id] = _why_ineffective(state, fact.kind, detail)
        if state.stage is TaskStage.FINISHED and fact.kind != "hold_assigned":
            continue
        if (
            fact.kind == "task_started"
            and fact.time in failures
            and state.attempt
            and state.attempt.start < time
        ):
            # The failure, and any count with it, is that of the attempt before, though it sorts later.
            failures.remove(fact.time)
            for count in takewhile(lambda later: later.kind != "task_failed", others[index:]):
                if count.kind == "task_progressed":
                    _progress(state, count.event.task_progressed, time)
            _abandon(state, time)
        _step(state, fact.kind, detail, time)
    return state


def why_closed(state: TaskState) -> str:
    stage = "finished" if state.stage is TaskStage.FINISHED else "cancelled"
    return f"the task is {stage}; retract that event if it is wrong, or add the task again as new work"


def _why_ineffective(state: TaskState, kind: str, detail: Any) -> str:
    """Why the event has no effect on this state. Empty if it has one, or repeats what is so already."""
    if kind == "hold_assigned":
        is_known = any(hold.id == detail.hold and not hold.resource for hold in state.holds)
        return "" if is_known else f"the task's definition has no hold {quote(detail.hold)} on an agent"
    if state.stage is TaskStage.FINISHED:
        return why_closed(state)
    if state.stage is TaskStage.CANCELLED and kind != "task_started" and kind not in CLOSING:
        return why_closed(state)
    needs_start = kind in ("task_paused", "task_resumed", "task_failed") or (
        kind == "task_progressed" and units_done_of(detail) is None
    )
    if needs_start and not state.attempt:
        return "the task had not started by then; report its start"
    if kind in PINNING and state.attempt and is_binding(detail):
        return STARTED
    return ""


def is_binding(pin: TaskPin | TaskOverride) -> bool:
    """Whether it fixes agents or a start. An empty one withdraws the one before."""
    return bool(pin.agents) or pin.HasField("start_time")


def _step(state: TaskState, kind: str, detail: Any, time: float) -> None:
    match kind:
        case "task_started":
            _start(state, tuple(detail.agents), detail.mode, time)
            if state.attempt and detail.HasField("overtime"):
                state.attempt.overtime = detail.overtime
        case "task_finished":
            _resume(state, time)
            state.stage, state.end = TaskStage.FINISHED, time
            if state.materials:
                _change_stock(state, state.changes_to_finish(time))
        case "task_cancelled":
            state.cancelled = True
            _abandon(state, time)
        case "task_failed" if state.is_started:
            _abandon(state, time)
        case "task_paused" if state.attempt:
            _resume(state, time)
            state.stage, state.attempt.paused_at, state.attempt.expected_end = TaskStage.PAUSED, time, 0.0
            state.attempt.expected_resume = detail.expected_resume_time.seconds
        case "task_resumed" if state.attempt:
            _resume(state, time)
            state.attempt.restarts.append(time)
        case "task_progressed":
            _progress(state, detail, time)
        case "task_pinned":
            state.pin = detail
        case "task_overridden":
            state.override = detail if is_binding(detail) else None
        case "task_refused":
            state.refused_by |= {detail.agent}
            if detail.agent in state.crew:
                _abandon(state, time)
        case "task_reserved":
            state.reservation = max(state.reservation or detail, detail, key=lambda r: (r.turn, r.agent))
        case "task_reopened":
            state.is_reopened = True
        case "hold_assigned":
            state.holders = {**state.holders, detail.hold: (time, detail.agent)}


def _change_stock(state: TaskState, changes: Iterable[tuple[str, StockChange]]) -> None:
    for name, change in changes:
        state.stock_changes = {**state.stock_changes, name: [*state.stock_changes.get(name, ()), change]}


def _abandon(state: TaskState, time: float) -> None:
    if state.attempt:
        _resume(state, time)
        state.abandoned = (*state.abandoned, *state.attempt.parts_until(time))
    state.stage, state.attempt = TaskStage.CANCELLED if state.cancelled else TaskStage.WAITING, None
    state.holders = {}


def _start(state: TaskState, crew: tuple[str, ...], mode: int, time: float) -> None:
    _resume(state, time)
    stint = Stint(time, crew, mode if mode < len(state.task.modes) else 0)
    if not (attempt := state.attempt):
        state.stage, state.attempt = TaskStage.RUNNING, (attempt := Attempt([stint], state.units_done))
    elif set(crew) != set(attempt.crew) or stint.mode != attempt.mode:
        attempt.stints.append(stint)
        attempt.first_count = None
    else:
        attempt.stints[-1] = attempt.stints[-1]._replace(crew=crew)
    attempt.restarts.append(time)
    state.is_booked, state.last_mode = True, stint.mode
    if state.materials:
        _change_stock(state, state.changes_to_start(time))


def _resume(state: TaskState, time: float) -> None:
    if state.stage is TaskStage.PAUSED and state.attempt:
        state.attempt.pauses.append((state.attempt.paused_at, time))
        state.stage = TaskStage.RUNNING


def _progress(state: TaskState, detail: Any, time: float) -> None:
    if (done := units_done_of(detail)) is not None:
        state.units_done = done
        state.is_booked |= done > 0
    if attempt := state.attempt:
        attempt.expected_end, attempt.estimated_at = detail.expected_end_time.seconds, time
        if done is not None:
            attempt.counted_at, attempt.first_count = time, attempt.first_count or (time, state.units_done)
