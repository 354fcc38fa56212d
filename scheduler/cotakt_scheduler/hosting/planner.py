"""Keeps sites' plans current: a quick repair after news, and longer searches while it is quiet."""

import asyncio
import contextlib
import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from cotakt.v1 import PreviewChangeResponse, SolveOptions
from cotakt_scheduler import metrics
from cotakt_scheduler.executor import Executor, OverloadedError, StoppingError, WorkerError
from cotakt_scheduler.hosting import NoSuchSiteError
from cotakt_scheduler.hosting.hosted import HostedSite
from cotakt_scheduler.hosting.replica import Replica
from cotakt_scheduler.hosting.solver import RemoteSolver
from cotakt_scheduler.hosting.turns import Repairs, Turns
from cotakt_scheduler.hosting.tutor import Tutor
from cotakt_scheduler.sites.drafting import Draft, draft
from cotakt_scheduler.sites.offers import with_accepted
from cotakt_scheduler.sites.previewing import preview
from cotakt_scheduler.sites.publishing import replan_time
from cotakt_scheduler.sites.replanning import Solver, replan
from cotakt_scheduler.sites.suggesting import searches_needed, suggestion
from cotakt_scheduler.stores import StoreError

Answer = TypeVar("Answer")
_log = logging.getLogger("cotakt")
_GATHER_SECONDS, _QUIET_SECONDS = 0.005, 0.3
_RETRY_SECONDS, _FAULT_SECONDS, _LONGEST_SLEEP = 0.2, 5.0, 30.0
_PATIENCE_SECONDS = 1.0  # How long plans may keep being overtaken by events.
_EFFORTS = (0.25, 1, 3, 6)  # Times `improve_time`. One long search finds more than several short ones.
_PREVIEW_MOVES, _MOST_PREVIEWS = 20_000, 16


class Planner:
    def __init__(self, executor: Executor, workers: int) -> None:
        self._executor = executor
        self._repairs = Repairs(max(1, workers - 1))
        self._improvements = Turns(self._repairs)  # One at a time, so that they never crowd out repairs.
        self._previews = 0
        self.tutor = Tutor(executor)
        self._threads = ThreadPoolExecutor(2 * workers + _MOST_PREVIEWS + 2, thread_name_prefix="planner")

    async def keep_planned(self, site: HostedSite) -> None:
        learning = asyncio.create_task(self.tutor.learn_from_overrides(site))
        try:
            await self._keep_planned(site)
        finally:
            learning.cancel()

    async def _keep_planned(self, site: HostedSite) -> None:
        while True:
            try:
                await self._follow(site)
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
                return await self._aside(lambda: work(search, exact))
        finally:
            self._previews -= 1

    async def _follow(self, site: HostedSite) -> None:
        searches, first_discard = 0, math.inf
        while True:
            site.news.clear()
            seconds = await site.run(_seconds_until_due)
            if seconds <= 0:
                await asyncio.sleep(_GATHER_SECONDS)
                published = await self._repair(
                    site, holding=time.monotonic() > first_discard + _PATIENCE_SECONDS
                )
                searches, first_discard = 0, math.inf if published else min(first_discard, time.monotonic())
            elif searches < len(_EFFORTS):
                gained = await self._improve_until_news(site, _EFFORTS[searches], seconds)
                searches += not gained or searches + 1 < len(_EFFORTS)
            else:
                await _news(site, min(seconds, _LONGEST_SLEEP))

    async def _repair(self, site: HostedSite, holding: bool) -> bool:
        """`holding` makes events wait for the plan, so that a stream of them cannot put it off for ever."""
        floor = site.replica.state.floor
        moves = floor.settings.iteration_limit
        seed = 0 if moves else site.plan.version % 2**31  # Other moves than the last repair tried.
        async with self._repairs.place() as share:
            with RemoteSolver(self._executor, share * floor.setting("repair_time"), moves, seed) as solve:
                if holding:
                    published = await site.run(lambda r: r.publish(now := _draft(r), replan(now, solve)))
                else:
                    drafted = await site.run(_draft)
                    plan = await self._aside(lambda: replan(drafted, solve))
                    published = await site.run(lambda replica: replica.publish(drafted, plan))
        metrics.PLANS.labels("repaired" if published else "stale").inc()
        return published

    async def _improve_until_news(self, site: HostedSite, effort: float, seconds: float) -> bool:
        """Returns whether a better plan was published."""
        improving, news = (
            asyncio.create_task(self._improve(site, effort)),
            asyncio.create_task(site.news.wait()),
        )
        try:
            await asyncio.wait(
                [improving, news], timeout=min(seconds, 3600), return_when=asyncio.FIRST_COMPLETED
            )
            return improving.done() and improving.result()
        finally:
            improving.cancel()
            news.cancel()

    async def _improve(self, site: HostedSite, effort: float) -> bool:
        floor = site.replica.state.floor
        seconds = effort * floor.setting("improve_time")
        if not seconds or floor.settings.iteration_limit or not site.plan.tasks:
            return False
        await asyncio.sleep(_QUIET_SECONDS)
        async with self._improvements.taken(site):
            # It plans from when it will be done, so that nothing in it is past by then.
            drafted = await site.run(lambda replica: _draft_of_all(replica, ahead=seconds))
            each = seconds / searches_needed(drafted)
            with RemoteSolver(self._executor, each, seed=site.plan.version % 2**31) as solve:
                plan = await self._aside(lambda: suggestion(drafted, solve))
        better = plan is not None and await site.run(lambda r: r.publish(drafted, plan))
        metrics.PLANS.labels("improved" if better else "no_gain").inc()
        return better

    async def _aside(self, work: Callable[[], Answer]) -> Answer:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)


def _draft(replica: Replica) -> Draft:
    replica.catch_up()
    return with_accepted(draft(replica.state, replica.state.now(time.time()), replica.basis), replica.offers)


def _draft_of_all(replica: Replica, ahead: float) -> Draft:
    replica.catch_up()
    return draft(replica.state, replica.state.now(time.time() + ahead))


def _seconds_until_due(replica: Replica) -> float:
    seconds = replan_time(replica.state) - replica.state.now(time.time())
    return math.inf if seconds > 0 and replica.state.floor.settings.event_clock else seconds


async def _news(site: HostedSite, seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await site.news.wait()
