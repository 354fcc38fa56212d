"""Lets the synchronous site logic solve on the executor's workers."""

import asyncio
import concurrent.futures
import math
import time
from typing import Self

from cotakt.v1 import Problem, Schedule, SolveOptions, SolveRequest
from cotakt_scheduler.workers import Executor, WorkerJob

_LEAST_SHARE = 2 / 3


class RemoteSolver:
    """Made on the event loop and called from a thread. Leaving its `with` block ends the solve in hand."""

    def __init__(
        self,
        executor: Executor,
        seconds: float,
        moves: int = 0,
        seed: int = 0,
        solver: SolveOptions.Solver = SolveOptions.SEARCH,
        is_background: bool = False,
    ) -> None:
        self._is_background = is_background
        self._executor, self._loop = executor, asyncio.get_running_loop()
        self._seconds = math.inf if moves else seconds
        self._options = SolveOptions(solver=solver, iteration_limit=moves, seed=seed)
        self._ended = asyncio.Event()

    def __call__(self, problem: Problem, moves: int = 0) -> Schedule:
        request, now = SolveRequest(problem=problem, options=self._options), time.monotonic()
        request.options.iteration_limit = moves or self._options.iteration_limit
        job = WorkerJob(
            request.SerializeToString(), now, now + self._seconds, is_background=self._is_background
        )
        solving = self._solve(job)
        return Schedule.FromString(asyncio.run_coroutine_threadsafe(solving, self._loop).result())

    def deduct(self, seconds: float) -> None:
        """Takes time that was spent on preparing out of the limit, but leaves enough for a search."""
        self._seconds = max(self._seconds - seconds, _LEAST_SHARE * self._seconds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._ended.set()

    async def _solve(self, job: WorkerJob) -> bytes:
        if not self._ended.is_set():
            solving = asyncio.create_task(self._executor.solve(job))
            ended = asyncio.create_task(self._ended.wait())
            try:
                await asyncio.wait([solving, ended], return_when=asyncio.FIRST_COMPLETED)
            finally:
                ended.cancel()
                solving.cancel()
            if solving.done():
                return solving.result()
        raise concurrent.futures.CancelledError
