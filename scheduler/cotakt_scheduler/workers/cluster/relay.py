"""The Ray actor that keeps an ordinary worker process on its node, and passes messages to and fro."""

import asyncio
import socket
import time

from cotakt_scheduler.workers import messages
from cotakt_scheduler.workers.process import WorkerProcess


class Relay:
    """A solver that crashes takes only its process with it, so that is never mistaken for a lost node."""

    def __init__(self) -> None:
        self._passed = 0
        self._early: dict[int, messages.Order] = {}

    async def spawn(self) -> str:
        self._process = await WorkerProcess.spawn()
        return f"{self._process.name} on {socket.gethostname()}"

    async def send(self, number: int, order: messages.Order, sent: float) -> None:
        """Ray may deliver calls in any order. `sent` is on the sender's clock, as a job's instants are."""
        if isinstance(order, messages.StartJob):
            job, ahead = order.job, time.monotonic() - sent
            order = order._replace(job=job._replace(arrived=job.arrived + ahead, due=job.due + ahead))
        self._early[number] = order
        while self._passed in self._early:
            self._process.send(self._early.pop(self._passed))
            self._passed += 1

    async def receive(self) -> messages.Reply:
        return await self._process.receive()

    async def until_ended(self) -> str:
        ending = await self._process.until_ended()
        await asyncio.sleep(0.1)  # So that the job in hand learns of it first, and not from the actor's end.
        return ending
