"""The records that a policy sees: workers, resources, tasks and orders. Times are epoch seconds."""

import math
from bisect import bisect_right
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from cotakt.v1 import Agent, Link, Task, TaskDefinition
from cotakt_models.timing.durations import seconds_up

NEVER = 1 << 60
Windows = Sequence[tuple[int, int]]


def open_until(windows: Windows, time: int) -> int:
    """The end of the window that holds the time, or 0."""
    index = bisect_right(windows, (time, math.inf))
    return windows[index - 1][1] if index and time < windows[index - 1][1] else 0


@dataclass(slots=True, eq=False)
class Worker:
    """A person or a robot."""

    name: str
    agent: Agent
    robot: bool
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


@dataclass(slots=True, eq=False)
class Stock:
    """A resource, and how much of it is in use."""

    capacity: int
    hours: Windows
    has_downtime: bool
    held: int = 0


@dataclass(slots=True, eq=False)
class Seat:
    skill: str
    candidates: tuple[Worker, ...]
    bits: int
    certified: bool  # Whether some hold the skill only for a period.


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


@dataclass(slots=True, eq=False)
class Pattern:
    """What the tasks of one step share."""

    task: Task
    ways: tuple[FloorMode, ...]
    bits: int  # All who could have a seat, or every bit if some way needs nobody.
    pausable: bool
    started: bool  # Before the run began.
    deadline: int
    paces: dict[str, float]
    pinned: frozenset[str]


@dataclass(slots=True, eq=False)
class FloorLink:
    """A link between two tasks on the floor."""

    before: "FloorTask"
    after: "FloorTask"
    gap: int
    from_start: bool
    link: Link  # Without its ids.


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
    attempt: "Execution | None" = None  # The running one, or the one that finished it.
    attempts: int = 0
    done: bool = False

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
        return task

    def announcement(self) -> TaskDefinition:
        """The task and its incoming links, as a `task_added` event gives them to a site."""
        told = TaskDefinition(task=self.definition())
        for tie in self.ties:
            told.links.add(before=tie.before.id).MergeFrom(tie.link)
        if self.pattern.started:  # A site takes only tasks that could be planned, which this need not be.
            told.task.ClearField("progress")
            told.task.ClearField("pinned_agents")
            told.task.modes.add()
        return told


def tie(before: FloorTask, after: FloorTask, link: Link) -> None:
    """Links two tasks, and counts the link among those that `after` waits for."""
    made = FloorLink(before, after, seconds_up(link.min_gap), link.kind == Link.START_TO_START, link)
    after.ties.append(made)
    if link.kind != Link.UNORDERED:
        before.followers.append(made)
        after.unmet += 1
    if link.crews:
        before.partners.append((after, link.crews == Link.SAME))
        after.partners.append((before, link.crews == Link.SAME))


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


@dataclass(slots=True, eq=False)
class Execution:
    """One attempt at a task. A failed one is followed by another."""

    order: Order
    start: int
    number: int  # From 0.
    travel: int = 0  # The seconds that its crew travelled to it.
    end: int = 0  # These three are known once it is over.
    worked: int = 0
    failed: bool = False
