"""Plans for all of a replica's sites, on workers and threads that they share."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from cotakt.v1 import CommitOfferResponse, SolveOptions
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_models.errors import InputError
from cotakt_models.replans import Replanner
from cotakt_scheduler.explain.files import Solvers
from cotakt_scheduler.server import metrics
from cotakt_scheduler.server.concurrency import ConcurrencyLimit
from cotakt_scheduler.server.hosting import NoSuchSiteError
from cotakt_scheduler.server.hosting.hosted_site import HostedSite
from cotakt_scheduler.server.hosting.preference_learner import PreferenceLearner
from cotakt_scheduler.server.hosting.remote_solver import OneOffReplanner, RemoteReplanner, RemoteSolver
from cotakt_scheduler.server.hosting.replan_loop import ReplanLoop
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.hosting.worker_slots import WorkerSlots
from cotakt_scheduler.server.stores import StoreError
from cotakt_scheduler.sites.planning import previews
from cotakt_scheduler.sites.planning.commits import Commit
from cotakt_scheduler.sites.planning.publication import failure
from cotakt_scheduler.sites.state import SiteState
from cotakt_scheduler.workers import Executor, OverloadedError, StoppingError, WorkerError

Answer = TypeVar("Answer")
_log = logging.getLogger("cotakt")
_RETRY_SECONDS, _FAULT_SECONDS, _OVERLOAD_SECONDS = 0.2, 5.0, 10.0
_PREVIEW_MOVES, _MOST_PREVIEWS = 20_000, 16
_MOST_CHECKS = 8


class SitePlanner:
    def __init__(self, executor: Executor, workers: int) -> None:
        self._executor, self._slots = executor, WorkerSlots(executor, workers, _MOST_PREVIEWS)
        self._previews = ConcurrencyLimit(_MOST_PREVIEWS, "previews in hand", advice="")
        self.learner = PreferenceLearner(executor)

    async def keep_planned(self, site: HostedSite) -> None:
        learning = asyncio.create_task(self.learner.learn_from_overrides(site))
        try:
            await self._keep_planned(site)
        finally:
            learning.cancel()

    async def _keep_planned(self, site: HostedSite) -> None:
        stuck_at, since = -1, 0.0  # The version that tries have not got past, and from when.
        while True:
            try:
                await ReplanLoop(site, self._slots).run()
            except (StoreError, StoppingError, NoSuchSiteError):
                await asyncio.sleep(_RETRY_SECONDS)
            except Exception as error:
                if site.plan.version != stuck_at:
                    stuck_at, since = site.plan.version, time.monotonic()
                await self._recover(site, error, time.monotonic() - since)

    async def _recover(self, site: HostedSite, error: Exception, stuck_seconds: float) -> None:
        """Tells the site's readers, unless the next try may well succeed, and waits for that try."""
        may_pass = isinstance(error, WorkerError | OverloadedError)
        patience = _OVERLOAD_SECONDS if isinstance(error, OverloadedError) else _RETRY_SECONDS * may_pass
        is_told = stuck_seconds >= patience or bool(site.plan.summary.failure)
        if is_told or not isinstance(error, OverloadedError):
            metrics.PLANS.labels("failed").inc()
            _log.error("Planning %s failed.", site.name, exc_info=error, extra={"site": site.name})
        site.changed.clear()
        if is_told:
            await _publish_failure(site, _cause(error))
        await asyncio.sleep(_RETRY_SECONDS)
        if is_told and (site.plan.summary.failure or not may_pass):
            with contextlib.suppress(TimeoutError):  # An event may remove the cause.
                await asyncio.wait_for(site.changed.wait(), _FAULT_SECONDS)

    async def run_trial(self, site: HostedSite, work: Callable[[Replanner], Answer]) -> Answer:
        """Runs work that stores nothing on a thread, with a replanner that goes to a worker with the site."""
        with self._previews.held(), RemoteReplanner(self._executor, site) as replanner:
            return await self._slots.in_thread(lambda: work(replanner))

    async def run_apart(self, work: Callable[[Solvers], Answer]) -> Answer:
        """As `run_trial`, for work on a problem that is no site's."""
        with (
            self._previews.held(),
            RemoteSolver(self._executor, _PREVIEW_MOVES) as search,
            RemoteSolver(self._executor, _PREVIEW_MOVES, SolveOptions.AUTO) as exact,
            OneOffReplanner(self._executor) as replanner,
        ):
            return await self._slots.in_thread(lambda: work(Solvers(search, exact, replanner)))

    async def preview(
        self,
        site: HostedSite,
        entry_for: Callable[[SiteState], StoredEntry],
        plan: Callable[[previews.Change, Replanner], previews.Preview] = previews.preview,
    ) -> previews.Preview:
        """Plans the change that `entry_for` makes in the newest state, and stores the offer if it can."""

        def prepare(replica: Replica) -> previews.Change:
            replica.catch_up()
            return previews.site_problems(replica.state, entry_for(replica.state), time.time(), replica.basis)

        found = await self.run_trial(site, partial(plan, await site.run(prepare)))
        if offer := found.offer:
            with contextlib.suppress(StoreError):  # What a change would do is still worth knowing.
                return found._replace(stored=(await site.run(lambda replica: replica.offer([offer])))[0])
        return found

    async def commit(self, site: HostedSite, commit: Commit) -> CommitOfferResponse:
        """Books an offer on this replica, whichever plans the site. Raises OfferRefusedError."""

        def in_one_turn(replica: Replica) -> CommitOfferResponse:
            for _ in range(_MOST_CHECKS):
                if response := replica.commit(commit):
                    return response
                commit.check(replanner)
            raise StoreError("Other replicas kept taking events while the offer was checked. Try again.")

        if response := await site.run(lambda replica: replica.commit(commit)):
            return response
        await self.run_trial(site, commit.check)
        # If events have overtaken that check, they wait for the next, so that it ends.
        with RemoteReplanner(self._executor, site, is_repair=True) as replanner:
            return await site.run(in_one_turn)

    def solver(self, site: HostedSite, solver: SolveOptions.Solver = SolveOptions.SEARCH) -> RemoteSolver:
        """A solver of whole problems with a fixed effort, which a trial may call within its `with` block."""
        moves = site.replica.state.config.settings.iteration_limit or _PREVIEW_MOVES
        return RemoteSolver(self._executor, moves, solver)


async def _publish_failure(site: HostedSite, cause: str) -> None:
    try:
        await site.run(lambda r: r.decide(lambda state: failure(state, state.now(time.time()), cause)))
    except (StoreError, NoSuchSiteError):
        pass  # The next failure tries again.
    except Exception:
        _log.exception("The failure at %s could not be published.", site.name, extra={"site": site.name})


def _cause(error: Exception) -> str:
    if isinstance(error, InputError):
        return "; ".join(str(fault).removeprefix("problem.") for fault in error.faults[:5])
    if isinstance(error, WorkerError | OverloadedError):
        return str(error)
    # Its text could hold anything, and readers of a schedule may not see all of a site.
    return f"an internal error ({type(error).__name__}); the server's log has the details"
