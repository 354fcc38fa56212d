"""The one interface through which solves are handed out.

Messages cross it in their wire form, so the server never holds a parsed problem for long.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

PlanListener = Callable[[bytes], None]


class WorkerJob(NamedTuple):
    """A solve or a simulation. Its instants are on `time.monotonic()` of the machine that made it."""

    request: bytes
    """A serialised `SolveRequest`, or for a simulation a `RunScenarioRequest`."""

    arrived: float

    due: float
    """When the plan is wanted: at the end of its time limit or sooner. Infinite if it has none."""

    is_simulation: bool = False
    """If so, its plans are serialised `RunScenarioResponse`s, and it is given up when it is due."""

    is_background: bool = False
    """If so, other work gets the cores first, and ends this job early if it needs the worker."""


class OverloadedError(Exception):
    """Too many solves are waiting already."""


class StoppingError(Exception):
    """The executor takes no more work."""

    def __str__(self) -> str:
        return "The server is shutting down."


class WorkerError(Exception):
    """A worker crashed, hung, could not start, or met a fault of its own."""


class WorkerLostError(WorkerError):
    """A worker's machine is gone, through no fault of the job in hand."""


class Executor(Protocol):
    """Runs solves outside the calling process."""

    async def start(self) -> None:
        """Return once a solve can begin without delay. Raises WorkerError."""

    async def solve(self, job: WorkerJob, on_plan: PlanListener | None = None) -> bytes:
        """Return the final serialised `Schedule`, after passing better ones to `on_plan`.

        Cancelling the call ends the solve. Raises InputError or one of this module's errors.
        """

    async def drain(self) -> None:
        """Refuse new solves, and return once those already taken have ended."""

    def hurry(self) -> None:
        """From now on, have every solve end as soon as it has a plan."""

    async def close(self) -> None:
        """Kill the workers."""
