"""The parent's end of one worker process."""

import asyncio
import contextlib
import pickle
import signal
import sys
from typing import Self

from cotakt_models.errors import InputError
from cotakt_scheduler.executor import Job, PlanListener, StoppingError, WorkerError, messages


class WorkerProcess:
    """A child that solves one job at a time."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin is not None and process.stdout is not None
        self._process = process
        self._orders = process.stdin
        self._replies = process.stdout
        self.pid = process.pid

    @classmethod
    async def spawn(cls) -> Self:
        # -P: a file in the server's working folder must not stand in for a library.
        command = [sys.executable, "-P", "-m", "cotakt_scheduler.executor.worker"]
        pipe = asyncio.subprocess.PIPE
        return cls(await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe))

    @property
    def alive(self) -> bool:
        return self._process.returncode is None and not self._orders.is_closing()

    async def until_warm(self) -> None:
        await self._receive()

    async def until_ended(self) -> str:
        """Wait for the process to end, and say how it did."""
        status = await self._process.wait()
        return f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"exit status {status}"

    def begin(self, job: Job, threads: int, streaming: bool) -> None:
        self._send(messages.Start(job, threads, streaming))

    async def result(self, on_plan: PlanListener | None) -> bytes:
        """Read the replies to the job in hand, up to its last."""
        while True:
            match await self._receive():
                case messages.Plan(schedule, final=True):
                    return schedule
                case messages.Plan(schedule) if on_plan:
                    on_plan(schedule)
                case messages.Refused(faults):
                    raise InputError(faults)
                case messages.Stopped():
                    raise StoppingError("The server is shutting down.")
                case messages.Failed(cause):
                    raise WorkerError(f"The solver failed with {cause}. The server's log has the details.")

    def stop(self) -> None:
        """Ask for the best plan so far. An idle worker ignores this."""
        self._send(messages.Stop())

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            self._process.kill()
        self._orders.close()

    def _send(self, order: messages.Order) -> None:
        if self.alive:
            self._orders.write(messages.frame(order))

    async def _receive(self) -> messages.Reply:
        try:
            header = await self._replies.readexactly(messages.LENGTH.size)
            body = await self._replies.readexactly(*messages.LENGTH.unpack(header))
        except asyncio.IncompleteReadError:
            ending = await self.until_ended()
            raise WorkerError(f"The worker process ended unexpectedly ({ending}).") from None
        reply: messages.Reply = pickle.loads(body)
        return reply
