"""Lets the synchronous site logic solve on the executor's workers."""

import asyncio
import concurrent.futures
import math
import secrets
import time
from collections.abc import Awaitable, Callable
from typing import Any, Self, TypeVar

from cotakt.v1 import Problem, Schedule, SolveOptions, SolveRequest
from cotakt_models.indexed import IndexedProblem
from cotakt_models.replans import Replan, Replanned
from cotakt_scheduler.server.hosting.hosted_site import HostedSite
from cotakt_scheduler.workers import Executor, ReplanJob, WorkerJob

Answer = TypeVar("Answer")


class _Remote:
    """Made on the event loop and called from a thread. Leaving its `with` block ends the job in hand."""

    def __init__(self, executor: Executor) -> None:
        self._executor, self._loop = executor, asyncio.get_running_loop()
        self._in_hand: set[asyncio.Task[Any]] = set()
        self._has_ended = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._has_ended = True
        for task in self._in_hand:
            task.cancel()

    def _wait_for(self, job: Callable[[], Awaitable[Answer]]) -> Answer:
        async def run() -> Answer:
            if self._has_ended or not (task := asyncio.current_task()):
                raise concurrent.futures.CancelledError
            self._in_hand.add(task)
            try:
                return await job()
            finally:
                self._in_hand.remove(task)

        return asyncio.run_coroutine_threadsafe(run(), self._loop).result()


class RemoteSolver(_Remote):
    """Solves whole problems with a fixed number of moves, for callers that compare planned costs."""

    def __init__(
        self, executor: Executor, moves: int, solver: SolveOptions.Solver = SolveOptions.SEARCH
    ) -> None:
        super().__init__(executor)
        self._options = SolveOptions(solver=solver, iteration_limit=moves)

    def __call__(self, problem: Problem, moves: int = 0, seed: int = 0) -> Schedule:
        request = SolveRequest(problem=problem, options=self._options)
        request.options.iteration_limit = moves or self._options.iteration_limit
        request.options.seed, request.problem.plain_plan = seed, True
        job = WorkerJob(request.SerializeToString(), time.monotonic(), math.inf)
        return Schedule.FromString(self._wait_for(lambda: self._executor.solve(job)))


class RemoteReplanner(_Remote):
    """A `Replanner` that goes to the site's resident solvers. `ReplanJob` explains the options."""

    def __init__(
        self,
        executor: Executor,
        site: HostedSite,
        *,
        is_repair: bool = False,
        lane: int | None = None,
        sharing: int = 1,
    ) -> None:
        super().__init__(executor)
        self._site, self._key, self._options = site, site.key, (is_repair, lane, sharing)

    def __call__(self, problem: IndexedProblem, request: Replan) -> Replanned:
        job = ReplanJob(self._key, problem, request, *self._options)
        return self._wait_for(lambda: self._executor.replan(job))

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        if self._site.key != self._key:  # Its work may have sent the workers what they had just forgotten.
            self._executor.forget(self._key)


class OneOffReplanner(_Remote):
    """A `Replanner` for a problem that is no site's. The workers keep it until the `with` block ends."""

    def __init__(self, executor: Executor) -> None:
        super().__init__(executor)
        self._key = secrets.token_hex(12)

    def __call__(self, problem: IndexedProblem, request: Replan) -> Replanned:
        return self._wait_for(lambda: self._executor.replan(ReplanJob(self._key, problem, request)))

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        self._executor.forget(self._key)
