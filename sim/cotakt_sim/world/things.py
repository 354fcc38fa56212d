"""The records that a policy sees: workers, resources, tasks, holds and orders. Times are epoch seconds."""

import math
from bisect import bisect_right
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from cotakt.v1 import Agent, Hold, Link, Task, TaskDefinition
from cotakt_models.timing.windows import end_with_pauses
from cotakt_sim.world.rest import Rest

NEVER = 1 << 60
Windows = list[tuple[int, int]]
_EMPTY: Mapping[Any, Any] = MappingProxyType({})


def open_until(windows: Windows, time: int) -> int:
    """The end of the window that holds the time, or 0."""
    index = bisect_right(windows, (time, math.inf))
    return windows[index - 1][1] if index and time < windows[index - 1][1] else 0


class HasHours(Protocol):
    hours: Windows
    shifts: Windows  # Its hours, with the breaks closed up.


@dataclass(slots=True, eq=False)
class Calendar:
    """A resource's opening hours, or an agent's hours with its overtime."""

    hours: Windows
    shifts: Windows


@dataclass(slots=True, eq=False)
class Worker:
    """A person, a robot or a piece of equipment."""

    name: str
    agent: Agent
    robot: bool  # Or equipment.
    bit: int  # Sets of workers are sums of these.
    skill_count: int
    hours: Windows
    shifts: Windows  # Its hours, with the breaks closed up.
    longest_stretch: int  # Of its hours.
    certificates: dict[str, Windows]
    strain_limit: float
    strain_starts: Sequence[int]  # When each shift begins, as its strain limit counts them.
    factors: dict[str, float]
    location: str
    free_since: int
    practice: dict[str, float] = field(default_factory=dict)  # By type, as a supervisor knows it.
    until: int = 0  # When its present hours end, or 0 while it is off.
    since: int = 0  # When they began.
    shift: tuple[int, int] = (0, 0)  # The present one, or the last.
    outages: int = 0
    attempt: "Execution | None" = None
    last_type: str | None = None
    borne: float = 0.0  # The strain of this shift, which began at:
    strain_since: int = 0
    # The place that it is going to and the type that it is setting up for, and since when.
    heading: tuple[str | None, int] = (None, 0)
    preparing: tuple[str | None, int] = (None, 0)
    capacity: int = 1
    is_holdable: bool = False  # Whether some hold could keep it.
    offered: Calendar | None = None  # If it has overtime on offer.
    rest: Rest | None = None  # If it has floating breaks or a least rest.
    has_battery: bool = False
    level: float = 0.0
    has_preparations: bool = False  # Whether it may need charges, rides or set-ups.
    is_preparing: bool = False  # Whether it is at one of those or on its way with them, and if for another:
    is_setting: bool = False
    leg: "Leg | None" = None
    strayed: int = 0  # The seconds of travel since its last task that led to none.
    last_attempt: "Execution | None" = None
    team: str = ""
    has_turnover: bool = False

    @property
    def place(self) -> str:
        return self.leg.place if self.leg else self.location


@dataclass(slots=True, eq=False)
class Stock:
    """A resource, and how much of it is in use."""

    capacity: int
    hours: Windows
    has_downtime: bool
    opening: Calendar | None = None  # If it is not always open. Its `hours` only leave out its downtime.
    is_batch: bool = False
    hourly_cost: float = 0.0
    location: str = ""
    held: int = 0  # By tasks, charges and rides.
    is_holdable: bool = False
    cycle: Sequence["Execution"] = ()  # Its last batch.

    @property
    def in_service(self) -> list[Windows]:
        return [self.hours, self.opening.hours] if self.opening else [self.hours]


@dataclass(slots=True, eq=False)
class Supply:
    """A material. Amounts are in millionths."""

    name: str
    opening: int
    coming: int  # In the deliveries that are still to arrive.
    is_made: bool = False  # Whether some task gives it.


@dataclass(slots=True, eq=False)
class Seat:
    skill: str
    candidates: tuple[Worker, ...]
    bits: int
    certified: bool  # Whether some hold the skill only for a period.
    hold: str = ""  # The name by which its task knows the hold whose agent fills it.
    handover: bool = False
    name: str = ""


@dataclass(slots=True, eq=False)
class FloorMode:
    """One mode of a task, with its seats and resource claims resolved."""

    number: int
    standard: float
    seats: tuple[Seat, ...]
    claims: tuple[tuple[Stock, int], ...]
    strain: float
    can_lapse: bool  # Whether downtime or a certificate may cut it off.
    attended: bool  # Whether its crew must be free and there: it takes time, or has a location.
    takes: tuple[tuple[Supply, int], ...] = ()
    gives: tuple[tuple[Supply, int], ...] = ()
    openings: tuple[Calendar, ...] = ()  # Of its resources.
    batches: tuple[Stock, ...] = ()
    is_divisible: bool = False  # Whether it may be done in parts.
    energy: float = 0.0
    cost: float = 0.0


@dataclass(slots=True, eq=False)
class Pattern:
    """What the tasks of one step share."""

    task: Task
    ways: tuple[FloorMode, ...]
    bits: int  # All who could have a seat, or every bit if some way needs nobody.
    pausable: bool
    started: bool  # Before the run began.
    paces: dict[str, float]
    pinned: frozenset[str]
    interruptible: bool
    most_parts: int
    is_divisible: bool  # In some mode.
    is_wait: bool = False  # Then it needs nobody, and the world starts it as soon as it can.

    @property
    def may_stop(self) -> bool:
        """Between parts."""
        return self.pausable or self.interruptible


class Lot(NamedTuple):
    """A transfer lot, in seconds."""

    first: int  # From the start of a task until its first lot is ready.
    overlap: int  # The most by which the next task may start before it ends.


@dataclass(slots=True, eq=False)
class FloorLink:
    """A link between two tasks on the floor."""

    before: "FloorTask"
    after: "FloorTask"
    gap: int
    from_start: bool
    link: Link  # Without its ids.
    to_end: bool = False
    lot: Lot | None = None
    hours: Windows | None = None  # Those that count towards its gap, if not all do.

    def over(self, time: int) -> int:
        """When the shortest gap is over, if it begins at this time."""
        return (
            time + self.gap if self.hours is None else min(NEVER, end_with_pauses(self.hours, time, self.gap))
        )


@dataclass(slots=True, eq=False)
class FloorHold:
    """One job's hold."""

    id: str
    given: Hold  # For what is held.
    first: "FloorTask"
    last: "FloorTask"
    until_start: bool
    amount: int
    stock: Stock | None
    candidates: tuple[Worker, ...]
    parts: list["FloorTask"]  # Its first and last tasks, and those with a seat in it.
    is_over: bool = False

    def definition(self) -> Hold:
        hold = Hold()
        hold.CopyFrom(self.given)
        hold.id, hold.first, hold.last = self.id, self.first.id, self.last.id
        return hold


@dataclass(slots=True, eq=False)
class OptionalJob:
    id: str
    skip_cost: float
    works: list["FloorTask"]

    @property
    def has_begun(self) -> bool:
        return any(work.attempts or work.order for work in self.works)

    def dependants(self) -> set["FloorTask"]:
        """The tasks of other jobs that could not be done without it."""
        found = {tie.after for work in self.works for tie in work.followers}
        found.update(part for work in self.works for hold in work.begins for part in hold.parts if part.seats)
        found.update(hold.first for work in self.works for hold in work.ends)
        return found.difference(self.works)


@dataclass(slots=True, eq=False)
class FloorTask:
    """A task on the floor, and how far it has got."""

    id: str
    job: str
    type: str
    location: str
    pattern: Pattern
    release: int
    due: int
    weight: float
    ready_at: int  # No sooner than this, by what has happened so far.
    ties: list[FloorLink] = field(default_factory=list)  # Into it.
    followers: list[FloorLink] = field(default_factory=list)  # Out of it, where they order the two.
    partners: list[tuple["FloorTask", bool]] = field(default_factory=list)  # With whether to share an agent.
    unmet: int = 0  # The ties that it still waits for.
    order: "Order | None" = None
    first_order: "Order | None" = None
    parts: tuple["Order", ...] = ()  # If it may be done in parts, its orders that have not begun.
    attempt: "Execution | None" = None  # The running one, or the one that finished it.
    attempts: int = 0
    done: bool = False
    early_weight: float = 1.0
    deadline: int = NEVER
    optional: OptionalJob | None = None
    begins: tuple[FloorHold, ...] = ()
    ends: tuple[FloorHold, ...] = ()
    seats: Mapping[str, FloorHold] = field(default_factory=lambda: _EMPTY)  # By `Seat.hold`.
    taken: Mapping[Supply, int] = field(default_factory=lambda: _EMPTY)  # It stays with a task that fails.
    kind: str = ""  # Of its job, and the id of its step. A task of the site has neither.
    step: str = ""
    first_ties: list[FloorLink] | None = None  # Those that it was announced with, if they have changed.

    def needs(self, mode: FloorMode) -> list[tuple[Supply, int]]:
        """What a start in this mode takes, beyond what earlier attempts took."""
        return [(each, more) for each, units in mode.takes if (more := units - self.taken.get(each, 0)) > 0]

    def stated_factor(self, worker: Worker) -> float:
        return self.pattern.paces.get(worker.name) or worker.factors.get(self.type, 1.0)

    def definition(self) -> Task:
        task = Task()
        task.CopyFrom(self.pattern.task)
        if not task.id:
            task.id, task.job, task.location, task.weight = self.id, self.job, self.location, self.weight
            task.release_time.seconds = self.release
            if self.due < NEVER:
                task.due_time.seconds = self.due
            if self.deadline < NEVER:
                task.deadline.seconds = self.deadline
            for role in (
                [role for mode in task.modes for role in mode.crew if role.hold] if self.seats else ()
            ):
                role.hold = self.seats[role.hold].id
        return task

    def announcement(self, ties: Sequence[FloorLink] | None = None) -> TaskDefinition:
        """The task with its holds and its incoming links, or `ties`, as an event gives them to a site."""
        told = TaskDefinition(task=self.definition())
        for tie in self.ties if ties is None else ties:
            told.links.add(before=tie.before.id).MergeFrom(tie.link)
        told.holds.extend(hold.definition() for hold in self.begins)
        if self.pattern.started:  # A site takes only tasks that could be planned, which this need not be.
            # The stock at the start already shows what it took, and perhaps what it gave.
            for given, mode in zip(told.task.modes, self.pattern.ways, strict=True):
                given.ClearField("consumes")
                if not mode.gives:
                    given.ClearField("produces")
                for role in given.crew:
                    role.handover = False
            told.task.interruptible = False
            told.task.ClearField("progress")
            told.task.ClearField("pinned_agents")
            told.task.modes.add()
        return told


@dataclass(slots=True, eq=False)
class Order:
    """A policy's assignment of a task to a mode and a crew."""

    work: FloorTask
    way: FloorMode
    crew: tuple[Worker, ...]  # By seat.
    seconds: float  # How long it is expected to be worked on.
    start: int  # When it is expected to start.
    held_back: bool = False  # Whether it must not start sooner.
    lanes: Sequence[Hashable] = ()  # The queues that it is in: its crew's, or its resources'.
    holders: Mapping[FloorHold, Worker] = field(
        default_factory=lambda: _EMPTY
    )  # For the holds that it begins.
    not_before: int = 0  # If it is not held back, it may start from this time.
    overtime: bool = False  # Whether its crew's overtime counts as working time.
    in_parts: bool = False  # Whether it stops or is handed over when its crew must leave, and at the latest:
    until: int = NEVER
    end: int = NEVER  # When a plan has the whole task end.
    mates: Sequence["Order"] = ()  # Those of its batch, for which it waits.
    planned: Sequence["Preparation"] | None = None  # If it is from a plan, what that has its crew do first.

    @property
    def is_running(self) -> bool:
        attempt = self.work.attempt
        return attempt is not None and attempt.current is self

    def calendars(self, kept_only: bool = False) -> Sequence[HasHours]:
        """It is worked in the hours that these share."""
        if not (self.overtime or self.way.openings or kept_only):
            return self.crew
        crew = [each for each in self.crew if not kept_only or self.keeps(each)]
        return [
            *(each.offered if self.overtime and each.offered else each for each in crew),
            *self.way.openings,
        ]

    def in_seat(self, name: str) -> Worker | None:
        seated = zip(self.way.seats, self.crew, strict=False)
        return next((worker for seat, worker in seated if seat.name == name), None)

    def keeps(self, worker: Worker) -> bool:
        """Whether the task keeps one of this crew between its parts."""
        return not (self.work.pattern.interruptible or self.way.seats[self.crew.index(worker)].handover)

    def seated_holds(self) -> list[FloorHold]:
        return [self.work.seats[seat.hold] for seat in self.way.seats if seat.hold] if self.work.seats else []


class Preparation(NamedTuple):
    """A charge, a ride or a set-up."""

    kind: int
    agents: tuple[Worker, ...]  # The agent, and for a set-up then its setter.
    resource: str
    start: int
    end: int
    work: FloorTask  # That for which it was begun.
    worked: int = 0  # For a set-up.


@dataclass(slots=True, eq=False)
class Leg:
    """How far an agent has got since its last task, by steps that cannot be taken back."""

    worker: Worker
    place: str
    end: int  # Of its last step.
    order: Order | None = None  # That for which it last set out.
    travel: int = 0
    has_arrived: bool = False  # At a task's location.
    type: str | None = None  # What it is set up for, and how long that took.
    changeover: int = 0
    activities: list[Preparation] = field(default_factory=list)
    followed: list[Preparation] = field(default_factory=list)  # Those of a plan that it has carried out.


class Stint(NamedTuple):
    """The work of one crew on a task: a part, or the whole with its pauses."""

    start: int
    end: int
    worked: int
    order: Order


@dataclass(slots=True, eq=False)
class Execution:
    """One attempt at a task. A failed one is followed by another."""

    order: Order
    start: int
    number: int  # From 0.
    current: Order | None  # That of the part in hand. None between parts.
    using: Order  # That whose seats and resources it takes.
    since: int  # When the part in hand began.
    pauses: bool  # Whether that stands still outside its hours.
    travel: int = 0  # The seconds that its crew travelled to it.
    end: int = 0  # These three are known once it is over.
    worked: int = 0
    failed: bool = False
    seats: Mapping[FloorHold, "Tenure"] = field(default_factory=lambda: _EMPTY)
    stints: tuple[Stint, ...] = ()  # The parts that are over.
    preparations: tuple[Preparation, ...] = ()
    batch: Sequence["Execution"] = ()
    left: float = 1.0  # The share of its work that those parts have left.
    expected_end: int = NEVER  # By its order, under the floor's rules, if the part in hand is the last.
    # Hidden from policies: the whole work's seconds at this crew's true pace, and how it will end.
    length: float = 0.0
    due: int = NEVER
    outcome: tuple[int, bool] = (0, False)  # The seconds worked, and whether it fails.
    is_cut: bool = False  # By downtime or a certificate.
    timer: object = None

    def pieces(self) -> Sequence[Stint]:
        """Once it is over."""
        return self.stints or [Stint(self.start, self.end, self.worked, self.order)]


@dataclass(slots=True, eq=False)
class Tenure:
    """One time for which a hold kept what it did. If its first task fails, it is given up and had again."""

    hold: FloorHold
    holder: Worker | None  # None for a resource.
    first: Execution
    last: Execution | None = None  # That with which it ended.
    end: int = NEVER
