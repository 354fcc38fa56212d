"""The parent's end of one worker, wherever it runs."""

from abc import ABC, abstractmethod

from cotakt_models.errors import InputError
from cotakt_scheduler.workers import PlanListener, StoppingError, WorkerError, WorkerJob, messages


class WorkerHandle(ABC):
    """It solves one job at a time."""

    name: str

    @property
    @abstractmethod
    def alive(self) -> bool: ...

    @abstractmethod
    def threads(self, running: int) -> int:
        """How many it may use, while so many of the pool's workers are busy."""

    @abstractmethod
    def send(self, order: messages.Order) -> None: ...

    @abstractmethod
    async def receive(self) -> messages.Reply:
        """Raises WorkerError if it has ended."""

    @abstractmethod
    def kill(self) -> None: ...

    @abstractmethod
    async def until_ended(self) -> str:
        """Wait for it to end, and say how it did."""

    async def until_warm(self) -> None:
        await self.receive()

    def begin(self, job: WorkerJob, running: int, streaming: bool) -> None:
        self.send(messages.StartJob(job, self.threads(running), streaming))

    async def result(self, on_plan: PlanListener | None) -> bytes:
        """Read the replies to the job in hand, up to its last."""
        while True:
            match await self.receive():
                case messages.PlanFound(schedule, final=True):
                    return schedule
                case messages.PlanFound(schedule) if on_plan:
                    on_plan(schedule)
                case messages.Refused(faults):
                    raise InputError(faults)
                case messages.Stopped():
                    raise StoppingError
                case messages.Failed(cause):
                    raise WorkerError(f"The solver failed with {cause}. The server's log has the details.")

    def stop(self) -> None:
        """Ask for the best plan so far. An idle worker ignores this."""
        self.send(messages.StopJob())
