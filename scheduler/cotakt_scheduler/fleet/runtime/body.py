"""What a robot provides to `cotakt agent`. Times are in seconds since 1970, and ids are the site's."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from cotakt.v1 import Link, Problem, Task
from cotakt_scheduler.fleet.commands import Action, Command, Status

__all__ = ["Action", "Body", "Command", "Job", "Robot", "Sensed", "Status", "Work"]


class Robot(Protocol):
    """Each method returns at once. Steering and collision avoidance are the robot's own."""

    joins: bool  # Whether it waits for the rest of a crew by itself. If not, someone else reports the start.

    def define(self, definition: Problem) -> None:
        """Takes the site's map and robots, at the start and whenever they change."""

    def objection(self, task: Task) -> str:
        """Why the robot cannot do the task, or "" if it can."""

    def status(self, now: float) -> Status | None:
        """None until the robot has been heard from."""

    def obey(self, command: Command, now: float) -> None:
        """Follows each `status`. A command stands until the next, and is mostly the same as the last."""


class Job(NamedTuple):
    """A task that lies unclaimed at its location, as its ticket describes it."""

    task: Task
    links: Sequence[Link] = ()  # Those into it.
    ready: Collection[str] = ()  # The agents that stand there, ready for it.
    since: float | None = None  # When it appeared, if that is known.


class Work(NamedTuple):
    task: str
    mode: int
    crew: tuple[str, ...]
    start: float
    end: float  # While it runs, the expected end.
    is_over: bool = False
    has_failed: bool = False


class Sensed(NamedTuple):
    position: tuple[float, float]
    places: Collection[str]  # The locations within sensor range.
    jobs: Sequence[Job]  # All that lie at those, the most urgent first.
    work: Work | None  # The last that this agent was claimed for, running or over.


class Body(Protocol):
    """In place of a `Robot`: one that senses tasks' tickets, and claims them where they lie."""

    def sense(self) -> Sensed: ...

    def head_for(self, place: str | None, task: str | None) -> None:
        """Drive to a location, or with None stop. Once there, stand ready for `task` until told otherwise.

        Ignore it while at work: a partner may have claimed a job since the last `sense`.
        """

    def claim(self, task: str, mode: int, crew: Sequence[str]) -> None:
        """Take the job where it lies and start the crew on it, or do nothing.

        It must succeed for at most one caller, and only if all of the crew stand ready for it and the mode's
        resources are free. Then each of the crew senses the same `work`, and no longer stands ready.
        """
