"""Keeps one site's plan current: a repair after events, and searches beside the repairs."""

import asyncio
import math
import time
from functools import partial

from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_models.replans import Replanner, Step
from cotakt_scheduler.server import metrics
from cotakt_scheduler.server.hosting.hosted_site import HostedSite
from cotakt_scheduler.server.hosting.remote_solver import RemoteReplanner
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.hosting.site_searches import Candidate, SiteSearches, is_routine
from cotakt_scheduler.server.hosting.worker_slots import WorkerSlots
from cotakt_scheduler.sites.leases import lapses, next_lapse
from cotakt_scheduler.sites.orders.upkeep import next_repeats
from cotakt_scheduler.sites.planning import proposals
from cotakt_scheduler.sites.planning.large_repairs import repaired
from cotakt_scheduler.sites.planning.problem_builder import SiteProblem
from cotakt_scheduler.sites.planning.publication import replan_time
from cotakt_scheduler.sites.planning.replanning import after_plan, replan, replanned, request_for
from cotakt_scheduler.sites.planning.suggestions import caught_up
from cotakt_scheduler.sites.state import SiteState

_LONGEST_SLEEP, _LARGE_TASKS = 30.0, 1000
_PATIENCE_SECONDS = 1.0  # How long plans may keep being overtaken by events.
_RECONNECTING_SECONDS = 20.0  # After a start, robots get this long to renew their leases.
_LEASES_EVERY = 5.0


class ReplanLoop:
    def __init__(self, site: HostedSite, slots: WorkerSlots) -> None:
        self._site, self._slots = site, slots
        self._searches, self._key = SiteSearches(site, slots), site.key
        self._first_discard, self._is_loaded = math.inf, False
        self._revision = site.plan.summary.revision  # Of the last plan that it has made or seen.
        self._leases_from = time.monotonic() + _RECONNECTING_SECONDS

    async def run(self) -> None:
        try:
            while True:
                await self._step()
        finally:
            self._searches.end()

    async def _step(self) -> None:
        site, searches = self._site, self._searches
        site.changed.clear()
        if self._key != site.key:
            self._key, self._is_loaded = site.key, False
            searches.end()
        if self._revision < (revision := site.plan.summary.revision):
            self._revision = revision
            searches.note_booking()
        if site.replica.state.orders.recurring:
            await site.run(_add_repeats)
        until_lapse = await self._end_leases()
        has_news = site.plan.summary.revision < site.replica.state.revision
        seconds = 0.0 if has_news else await site.run(_seconds_until_replan)
        if seconds <= 0:
            await self._repair()
        else:
            self._first_discard = math.inf
        if searches.task and searches.task.done():
            await self._adopt(searches.finished())
        elif self._first_discard == math.inf:
            if seconds > 0 and not self._is_loaded:
                await self._load()
            searches.begin()
            if seconds > 0:
                await self._wait(min(seconds, until_lapse, _LONGEST_SLEEP))

    async def _end_leases(self) -> float:
        """Returns the seconds until it is to be called again."""
        state = self._site.replica.state
        if not state.agent_reports:
            return math.inf
        if (seconds := self._leases_from - time.monotonic()) <= 0:
            seconds = await self._site.run(_end_leases)
            self._leases_from = time.monotonic() + min(seconds, _LEASES_EVERY)
        return min(seconds, _LEASES_EVERY)

    async def _load(self) -> None:
        """Has a worker compile a large site, as after a restart, so that its next report need not wait."""
        self._is_loaded = True
        if len(self._site.plan.by_id) >= _LARGE_TASKS:
            with RemoteReplanner(self._slots.executor, self._site) as replanner:
                site_problem = await self._site.run(lambda replica: replica.basis)
                request = request_for(site_problem, Step.KEEP)
                await self._slots.in_thread(partial(replanned, site_problem, replanner, request))

    async def _wait(self, seconds: float) -> None:
        changed, searching = asyncio.create_task(self._site.changed.wait()), self._searches.task
        try:
            awaited = [changed, searching] if searching else [changed]
            await asyncio.wait(awaited, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            changed.cancel()

    async def _repair(self) -> None:
        site, self._is_loaded = self._site, True
        async with self._slots.repair():
            with RemoteReplanner(self._slots.executor, site, is_repair=True) as replanner:
                if time.monotonic() > self._first_discard + _PATIENCE_SECONDS:
                    # Events wait for this plan, so that a stream of them cannot put it off for ever.
                    found = await site.run(lambda r: _published(r, _repaired(_site_problem(r), replanner)))
                    if found:
                        self._searches.note_news(found.site_problem)
                else:
                    self._searches.note_news(site_problem := await site.run(_site_problem))
                    found = await self._publish(
                        await self._slots.in_thread(partial(_repaired, site_problem, replanner))
                    )
        metrics.PLANS.labels("repaired" if found else "stale").inc()
        self._first_discard = math.inf if found else min(self._first_discard, time.monotonic())
        if found:
            self._revision = found.site_problem.revision
            self._searches.note_repair(found)

    async def _adopt(self, found: Candidate | None) -> None:
        published: Candidate | None = None
        if found is not None and await self._site.run(partial(_may_publish, found)):
            published = await self._publish(found) or await self._publish(await self._caught_up(found))
        if published:
            self._revision = published.site_problem.revision
        self._searches.note_outcome(bool(published))

    async def _caught_up(self, found: Candidate) -> Candidate | None:
        """None after an upset or a booking, which a search for older facts must not undo."""
        with RemoteReplanner(self._slots.executor, self._site, is_repair=True) as replanner:
            site_problem = await self._site.run(_site_problem)
            if not is_routine(site_problem) or site_problem.previous.summary.revision != self._revision:
                return None
            return await self._slots.in_thread(partial(_caught_up, found, site_problem, replanner))

    async def _publish(self, found: Candidate | None) -> Candidate | None:
        return found and await self._site.run(lambda replica: _published(replica, found))


def _repaired(site_problem: SiteProblem, replanner: Replanner) -> Candidate:
    return Candidate(site_problem, repaired(site_problem, replanner))


def _caught_up(found: Candidate, site_problem: SiteProblem, replanner: Replanner) -> Candidate | None:
    """A busy site always has news that no plan accounts for. The gain is then over a repair for it."""
    planned = site_problem
    if site_problem.revision > site_problem.previous.summary.revision:
        planned = after_plan(site_problem, replan(site_problem, replanner))
    plan = caught_up(found.plan, planned, replanner)
    return Candidate(site_problem, plan) if plan else None


def _may_publish(found: Candidate, replica: Replica) -> bool:
    """If not, a search's plan has become the site's proposal, or is dropped."""
    screenings = []

    def entry_for(state: SiteState) -> StoredEntry | None:
        screenings.append(proposals.screened(state, *found, time.time()))
        return screenings[-1].entry

    replica.decide(entry_for)
    return screenings[-1].may_publish


def _published(replica: Replica, found: Candidate) -> Candidate | None:
    return found if replica.publish(*found) else None


def _add_repeats(replica: Replica) -> None:
    if next_repeats(replica.state, time.time()):  # Most often there are none, and the store is not read.
        replica.decide(lambda state: next_repeats(state, time.time()))


def _end_leases(replica: Replica) -> float:
    if lapses(replica.state, time.time()):
        replica.decide(lambda state: lapses(state, time.time()))
    return max(0.1, next_lapse(replica.state) - replica.state.now(time.time()))


def _site_problem(replica: Replica) -> SiteProblem:
    replica.catch_up()
    return replica.problem()


def _seconds_until_replan(replica: Replica) -> float:
    state = replica.state
    state.versions.pack()
    seconds = replan_time(state) - state.now(time.time())
    return math.inf if seconds > 0 and state.config.settings.event_clock else seconds
