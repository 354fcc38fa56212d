"""Plans for all of a replica's sites, on workers and threads that they share."""

import asyncio
import logging
import math
from collections.abc import Callable
from typing import TypeVar

from cotakt.v1 import PreviewChangeResponse, SolveOptions
from cotakt_scheduler import metrics
from cotakt_scheduler.executor import Executor, OverloadedError, StoppingError, WorkerError
from cotakt_scheduler.hosting import NoSuchSiteError
from cotakt_scheduler.hosting.hosted import HostedSite
from cotakt_scheduler.hosting.keeper import Keeper
from cotakt_scheduler.hosting.solver import RemoteSolver
from cotakt_scheduler.hosting.tutor import Tutor
from cotakt_scheduler.hosting.workshop import Workshop
from cotakt_scheduler.sites.drafting import Draft
from cotakt_scheduler.sites.previewing import preview
from cotakt_scheduler.sites.replanning import Solver
from cotakt_scheduler.stores import StoreError

Answer = TypeVar("Answer")
_log = logging.getLogger("cotakt")
_RETRY_SECONDS, _FAULT_SECONDS = 0.2, 5.0
_PREVIEW_MOVES, _MOST_PREVIEWS = 20_000, 16


class Planner:
    def __init__(self, executor: Executor, workers: int) -> None:
        self._executor, self._workshop = executor, Workshop(executor, workers, _MOST_PREVIEWS)
        self._previews = 0
        self.tutor = Tutor(executor)

    async def keep_planned(self, site: HostedSite) -> None:
        learning = asyncio.create_task(self.tutor.learn_from_overrides(site))
        try:
            await self._keep_planned(site)
        finally:
            learning.cancel()

    async def _keep_planned(self, site: HostedSite) -> None:
        while True:
            try:
                await Keeper(site, self._workshop).keep()
            except (StoreError, OverloadedError, StoppingError, NoSuchSiteError):
                await asyncio.sleep(_RETRY_SECONDS)
            except Exception as error:
                metrics.PLANS.labels("failed").inc()
                crashed = isinstance(error, WorkerError)
                _log.error("Planning %s failed.", site.name, exc_info=True, extra={"site": site.name})
                await asyncio.sleep(_RETRY_SECONDS if crashed else _FAULT_SECONDS)

    async def preview(self, without: Draft, changed: Draft) -> PreviewChangeResponse:
        return await self.trying(without, lambda search, exact: preview(without, changed, search))

    async def trying(self, drafted: Draft, work: Callable[[Solver, Solver], Answer]) -> Answer:
        """Runs work that stores nothing, with a search of fixed effort and with `auto`."""
        if self._previews >= _MOST_PREVIEWS:
            raise OverloadedError(f"The server has {_MOST_PREVIEWS} previews in hand, its limit.")
        self._previews += 1
        try:
            moves = drafted.floor.settings.iteration_limit or _PREVIEW_MOVES
            with (
                RemoteSolver(self._executor, math.inf, moves) as search,
                RemoteSolver(self._executor, math.inf, moves, solver=SolveOptions.AUTO) as exact,
            ):
                return await self._workshop.aside(lambda: work(search, exact))
        finally:
            self._previews -= 1
