"""Shares a pool of workers among solves, wherever those workers are."""

import asyncio
import contextlib
import logging
import math
import time

from cotakt_scheduler.workers import (
    OverloadedError,
    PlanListener,
    StoppingError,
    WorkerError,
    WorkerJob,
    WorkerLostError,
)
from cotakt_scheduler.workers.handle import WorkerHandle
from cotakt_scheduler.workers.pool import WorkerPool

_log = logging.getLogger("cotakt")

# A waiting job is urgent for this last share of its time limit, but no longer than this.
_URGENT_SHARE, _URGENT_SECONDS = 0.8, 2.0
_QUICK_SOLVE_SECONDS = 0.1
_CANCEL_GRACE_SECONDS = 2.0
_MOST_REPEATS = 8  # A lost machine takes several workers, and a job may try each before that is known.
# A first plan is finished even past the limit, and a large problem's takes a while.
_OVERRUN_SECONDS_PER_BYTE = 10 / 2**20


class PooledExecutor:
    """As many solves run at once as the pool has places; up to `max_queued` more wait.

    A time limit runs while its job waits. So that the reply is still on time, a job whose limit is
    nearly over gets a quick solve on a worker that is kept for that.
    """

    def __init__(self, pool: WorkerPool, max_queued: int, overrun_seconds: float = 30.0) -> None:
        self._pool = pool
        self._capacity = pool.size + max_queued
        self._overrun_seconds = overrun_seconds
        self._taken = 0
        self._all_ended = asyncio.Event()
        self._runs: set[asyncio.Task[bytes]] = set()
        self._abandoned: set[WorkerHandle] = set()  # About to be free, so they get no share of the cores.
        self._background: set[WorkerHandle] = set()
        self._draining = False
        self._hurried = False

    async def start(self) -> None:
        await self._pool.start()

    async def solve(self, job: WorkerJob, on_plan: PlanListener | None = None) -> bytes:
        if self._draining:
            raise StoppingError
        if self._taken >= self._capacity:
            raise OverloadedError(f"The server has {self._taken} solves in hand, its limit. Try again later.")
        self._taken += 1
        self._all_ended.clear()
        if self._taken > self._pool.size and not job.is_background:
            for worker in self._background:
                worker.stop()
        try:
            for _ in range(_MOST_REPEATS):
                with contextlib.suppress(WorkerLostError):
                    return await self._solve_on(await self._pool.borrow(_urgent_from(job)), job, on_plan)
                _log.warning("A worker's machine was lost, so its job starts again on another.")
            return await self._solve_on(await self._pool.borrow(_urgent_from(job)), job, on_plan)
        finally:
            self._taken -= 1
            if not self._taken:
                self._all_ended.set()

    async def drain(self) -> None:
        self._draining = True
        if self._taken:
            await self._all_ended.wait()

    def hurry(self) -> None:
        self._hurried = True
        for worker in self._pool.lent:
            worker.stop()

    async def close(self) -> None:
        await self._pool.close()

    async def _solve_on(self, worker: WorkerHandle, job: WorkerJob, on_plan: PlanListener | None) -> bytes:
        if self._pool.is_reserve(worker):
            _log.warning("Every worker is busy, so a solve is cut short to reply in time. See --workers.")
            job = _cut_short(job, self._pool.waiting)
        if job.is_background:
            self._background.add(worker)
        sharing = self._background if job.is_background else self._pool.lent - self._background
        worker.begin(job, len(sharing - self._abandoned), streaming=on_plan is not None)
        if self._hurried or (job.is_background and self._pool.waiting):
            worker.stop()
        # The run outlives a cancelled call, so that the worker's last reply is read and it stays warm.
        run = asyncio.create_task(self._collect(worker, job, on_plan))
        self._runs.add(run)
        run.add_done_callback(self._forget)
        try:
            return await asyncio.shield(run)
        except asyncio.CancelledError:
            self._abandon(worker, run)
            raise

    async def _collect(self, worker: WorkerHandle, job: WorkerJob, on_plan: PlanListener | None) -> bytes:
        overrun = self._overrun_seconds + len(job.request) * _OVERRUN_SECONDS_PER_BYTE
        patience = max(job.due - time.monotonic(), 0) + overrun
        try:
            async with asyncio.timeout(patience if math.isfinite(patience) else None):
                return await worker.result(on_plan)
        except TimeoutError:
            worker.kill()
            raise WorkerError(f"The solver ran {overrun:.0f} s past its time limit and was killed.") from None
        finally:
            self._abandoned.discard(worker)
            self._background.discard(worker)
            self._pool.give_back(worker)

    def _forget(self, run: asyncio.Task[bytes]) -> None:
        self._runs.remove(run)
        if not run.cancelled():
            run.exception()  # Marks it as seen, for a caller who has gone.

    def _abandon(self, worker: WorkerHandle, run: asyncio.Task[bytes]) -> None:
        """Stop a run that nobody waits for. Once it is done, its worker may be someone else's."""

        def kill_if_running() -> None:
            if not run.done():
                worker.kill()

        if not run.done():
            self._abandoned.add(worker)
            worker.stop()
            asyncio.get_running_loop().call_later(_CANCEL_GRACE_SECONDS, kill_if_running)


def _urgent_from(job: WorkerJob) -> float:
    if job.is_simulation:
        return math.inf
    return job.due - min(_URGENT_SECONDS, (job.due - job.arrived) * _URGENT_SHARE)


def _cut_short(job: WorkerJob, others_waiting: int) -> WorkerJob:
    now = time.monotonic()
    share = (job.due - now) / (others_waiting + 1)
    return job._replace(due=now + min(share, _QUICK_SOLVE_SECONDS))
