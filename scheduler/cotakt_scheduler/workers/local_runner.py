"""Runs a study's calls on the same pool of worker processes that the service uses."""

import asyncio
import concurrent.futures
import math
import pickle
import threading
from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import Any, Self

from cotakt_scheduler.simulation.replications import Call, one_by_one
from cotakt_scheduler.simulation.trials import ProgressListener
from cotakt_scheduler.workers import WorkerError, WorkerLostError, messages
from cotakt_scheduler.workers.handle import WorkerHandle
from cotakt_scheduler.workers.pool import WorkerPool
from cotakt_scheduler.workers.process import WorkerProcess


class LocalRunner:
    """A `Runner` on up to `count` processes. Leaving its `with` block ends the calls in hand."""

    def __init__(self, count: int) -> None:
        self._pool = WorkerPool(count, partial(WorkerProcess.spawn, for_calls=True))
        self._waiting: deque[tuple[int, Call]] = deque()
        self._batch = asyncio.Lock()

    def __enter__(self) -> Self:
        # On a thread of its own, since the caller's may be running an event loop already.
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def __call__(self, calls: Sequence[Call], on_progress: ProgressListener) -> list[Any]:
        if self._pool.size == 1 or len(calls) <= 1:
            return one_by_one(calls, on_progress)
        shares = [0.0] * len(calls)
        batch = asyncio.run_coroutine_threadsafe(self._run_batch(calls, shares), self._loop)
        while not concurrent.futures.wait([batch], messages.PROGRESS_SECONDS).done:
            on_progress(sum(shares) / len(calls))
        answers = batch.result()
        on_progress(1.0)
        return answers

    async def _run_batch(self, calls: Sequence[Call], shares: list[float]) -> list[Any]:
        answers: list[Any] = [None] * len(calls)
        errors = []

        async def run_waiting() -> None:
            worker = await self._pool.borrow(math.inf)
            try:
                while self._waiting:
                    index, call = self._waiting.popleft()
                    answers[index] = await _run_on(worker, call, partial(shares.__setitem__, index))
            except Exception as error:
                errors.append(error)
                self._stop()
            finally:
                self._pool.give_back(worker)

        async with self._batch:
            self._waiting = deque(enumerate(calls))
            await self._pool.grow(count := min(self._pool.size, len(calls)))
            await asyncio.gather(*(run_waiting() for _ in range(count)))
        if errors:
            raise errors[0]
        return answers

    def _stop(self) -> None:
        self._waiting.clear()
        for worker in self._pool.lent:
            worker.stop()

    async def _close(self) -> None:
        self._stop()
        async with self._batch:  # Calls clean up as they end, as by deleting their sites from a server.
            await self._pool.close()


async def _run_on(worker: WorkerHandle, call: Call, on_progress: ProgressListener) -> Any:
    worker.send(messages.StartCall(pickle.dumps(call)))
    try:
        while isinstance(reply := await worker.receive(), messages.Progress):
            on_progress(reply.share)
    except WorkerError:
        raise WorkerLostError("A process was killed. If memory ran out, use fewer --processes.") from None
    assert isinstance(reply, messages.CallEnded)
    if reply.raised:
        raise pickle.loads(reply.outcome)
    on_progress(1.0)
    return pickle.loads(reply.outcome)
