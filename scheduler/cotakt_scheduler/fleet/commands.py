"""What passes between a robot's controller and its body. Times are in seconds since 1970."""

import enum
from collections.abc import Callable
from typing import NamedTuple

from cotakt.v1 import Task


class Options(NamedTuple):
    """Lengths of time are in seconds."""

    grace: float = 6.0  # Without an answer from the site, after which the robot works on alone.
    lease: float = 60.0  # Without word from the robot, after which the site takes it to be cut off.
    reserve: float = 3600.0  # How far ahead it reserves its planned work.
    bidding: float = 4.0  # How long a call for bids is open.
    review: float = 20.0  # Between two looks at which jobs should go, and between repeats of a message.
    beacon: float = 60.0  # The longest silence on the radio while the site is away.
    retry: float = 30.0  # After a failed action.
    attempts: int = 3  # After which it refuses a job that it has not begun.
    charges: bool = True  # False for a body that charges by itself.
    joins: bool = False  # Whether the body waits for a crew and claims the task on the floor.
    patience: float = 60.0  # How long such a body may wait.
    objection: Callable[[Task], str] = lambda _: ""  # Why the body cannot do a task.


class Outcome(enum.Enum):
    RUNNING = enum.auto()
    DONE = enum.auto()
    FAILED = enum.auto()
    DECLINED = enum.auto()  # It has not begun, and never will.


class Status(NamedTuple):
    location: str  # Where the body stands, or where it can next turn.
    battery: float | None = None  # In the unit of the agent's battery.
    trouble: str = ""  # Why it cannot work.
    action: str = ""  # The id of the last that it has begun or declined.
    outcome: Outcome = Outcome.RUNNING
    reason: str = ""  # For a failure.
    is_moving: bool = False
    start: float = 0.0  # Of that action, if the body knows,
    end: float = 0.0  # and its end, once it is over.
    arrival: float = 0.0  # While it moves, when it will be at `location`, if it knows.


class Action(NamedTuple):
    """A task or a charge. The body carries out each id at most once."""

    id: str
    task: Task | None = None  # None for a charge.
    mode: int = 0
    crew: tuple[str, ...] = ()
    charger: str = ""
    level: float = 0.0  # At which the charge ends.
    location: str = ""
    start: float = 0.0  # When it is to begin,
    end: float = 0.0  # and is expected to end.
    is_resumed: bool = False  # It was given before a restart. A body that cannot tell its fate has trouble.
    is_withdrawn: bool = False  # The body may decline it, unless it has begun.


class Command(NamedTuple):
    location: str = ""  # Where to be. Empty: stay.
    action: Action | None = None  # To be carried out now. It stays until the body reports it as over.
    upcoming: Action | None = None  # What will follow on arrival, or later. It has no id yet.
    loads: tuple[str, ...] = ()  # The first task of each hold that keeps the robot and has been begun.
