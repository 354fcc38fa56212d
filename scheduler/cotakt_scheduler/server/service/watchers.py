"""Sends one site's changes to its watchers, at a bounded cost to the rest of the server.

A change is worked out once, and only the watchers that it concerns get it at once. The others are told of the
new version at leisure. A watcher that never reads looks like any other until megabytes of its changes have
filled gRPC's buffers, so a crowd takes turns within a share of the processor's time.
"""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Iterator

from cotakt.v1 import ScheduleChange, ScheduleFilter, WatchScheduleResponse
from cotakt_scheduler.server.hosting.hosted_site import HostedSite
from cotakt_scheduler.sites.plan_differences import PlanDifference
from cotakt_scheduler.sites.plan_filters import is_selective
from cotakt_scheduler.sites.planning import proposals
from cotakt_scheduler.sites.plans import NO_PLAN, PublishedPlan

# A new watcher's first changes have a queue of their own, since its caller is often waiting for just one.
_FIRST_CHANGES, _FIRST_SHARE, _CONCERNED_SHARE, _OTHER_SHARE = 3, 0.3, 0.1, 0.03
_BURST_SECONDS, _WRITE_SECONDS = 0.1, 0.00015  # The latter is what gRPC takes to send one message.
_FEW_WATCHERS = 8  # So many are never made to wait.
_MOST_SHARED_BYTES = 16 * 2**20
_PROPOSAL_SECONDS = 0.5  # A proposal can lapse with time alone, so it is polled for.


class Watcher:
    def __init__(self, wanted: ScheduleFilter, held: PublishedPlan | None) -> None:
        self.wanted, self.key, self.held, self.sent = wanted, wanted.SerializeToString(), held, 0
        self.response: asyncio.Future[bytes] | None = None  # That its call is waiting for.


class _Responses:
    """The responses that bring watchers to one version, each made once."""

    def __init__(self, plan: PublishedPlan) -> None:
        self.plan = plan
        self._differences: dict[PublishedPlan, PlanDifference] = {}
        self._made: dict[tuple[PublishedPlan | None, bytes] | None, bytes] = {}
        self._size = 0

    def difference_from(self, held: PublishedPlan) -> PlanDifference:
        if held not in self._differences:
            self._differences[held] = self.plan.difference_from(held)
        return self._differences[held]

    def to(self, watcher: Watcher) -> bytes:
        is_summary = watcher.held and not self.difference_from(watcher.held).concerns(watcher.wanted)
        if (key := None if is_summary else (watcher.held, watcher.key)) not in self._made:
            if self._size > _MOST_SHARED_BYTES:
                self._made, self._size = {}, 0
            change = self._change(watcher.held, watcher.wanted)
            self._made[key] = WatchScheduleResponse(change=change).SerializeToString()
            self._size += len(self._made[key])
        return self._made[key]

    def _change(self, held: PublishedPlan | None, wanted: ScheduleFilter) -> ScheduleChange:
        if not held:
            return self.plan.change_from(None, wanted)
        whole = None if is_selective(wanted) else self.plan.published_change(held)
        return whole or self.difference_from(held).change(wanted)


class _Queue:
    """Serves watchers in order, within a share of the processor's time: a token bucket."""

    def __init__(self, share: float, serve: Callable[[Watcher], None]) -> None:
        self._share, self._serve = share, serve
        self.waiting: dict[Watcher, None] = {}
        self._full_at, self._is_set = 0.0, False

    def add(self, watcher: Watcher) -> None:
        self.waiting[watcher] = None
        self._set_timer()

    def _set_timer(self) -> None:
        if self.waiting and not self._is_set:
            self._is_set, loop = True, asyncio.get_running_loop()
            # Even a wait of nothing lets other calls in between.
            loop.call_later(self._full_at - loop.time() - _BURST_SECONDS / self._share, self._serve_next)

    def _serve_next(self) -> None:
        self._is_set = False
        if watcher := next(iter(self.waiting), None):
            del self.waiting[watcher]
            began = time.thread_time()
            self._serve(watcher)
            cost = time.thread_time() - began + _WRITE_SECONDS
            self._full_at = max(self._full_at, asyncio.get_running_loop().time()) + cost / self._share
            self._set_timer()


class Watchers:
    """A site's watchers. Each gets the plan that is newest at its turn."""

    def __init__(self, site: HostedSite) -> None:
        self._site, self._responses = site, _Responses(NO_PLAN)
        self._following: asyncio.Task[None] | None = None
        self._ending: Exception | None = None
        self._proposal, self._proposal_due = "", 0.0
        self._all: set[Watcher] = set()
        self._current: dict[Watcher, None] = {}  # They have the newest plan, and wait for the next.
        self._first, self._concerned, self._others = (
            _Queue(share, self._serve) for share in (_FIRST_SHARE, _CONCERNED_SHARE, _OTHER_SHARE)
        )

    @contextlib.contextmanager
    def watcher(self, wanted: ScheduleFilter, held: PublishedPlan | None) -> Iterator[Watcher]:
        """For a caller who has the version `held`, if any."""
        self._all.add(watcher := Watcher(wanted, held))
        self._following = self._following or asyncio.create_task(self._follow())
        try:
            yield watcher
        finally:
            self._all.remove(watcher)
            for waiting in self._current, self._first.waiting, self._concerned.waiting, self._others.waiting:
                waiting.pop(watcher, None)
            if not self._all and self._following:
                self._following.cancel()
                self._following = None

    async def response(self, watcher: Watcher) -> bytes:
        """The watcher's next serialised `WatchScheduleResponse`. Raises what ended the plans."""
        if self._ending:
            raise self._error(self._ending)
        if not watcher.sent and (plan := self._site.plan) is not self._responses.plan:
            self._note(plan)  # The caller may have come with a plan that is still to be announced.
        watcher.response = asyncio.Future()
        self._place(watcher)
        return await watcher.response

    async def responses(self, watcher: Watcher) -> AsyncIterator[bytes]:
        while True:
            yield await self.response(watcher)

    async def proposal_responses(self) -> AsyncIterator[bytes]:
        """Which proposal waits, at first and whenever that changes. The site is asked once for all."""
        told, site = None, self._site
        while True:
            if told is None or time.monotonic() >= self._proposal_due:
                self._proposal_due = time.monotonic() + _PROPOSAL_SECONDS
                self._proposal = await site.run(lambda it: proposals.waiting_id(it.state, time.time()))
            if told != self._proposal:
                yield WatchScheduleResponse(proposal_id=(told := self._proposal)).SerializeToString()
            await asyncio.sleep(_PROPOSAL_SECONDS)

    async def _follow(self) -> None:
        try:
            async for plan in self._site.plans():
                if plan is not self._responses.plan:
                    self._note(plan)
        except Exception as error:
            self._ending = error
            for watcher in self._all:
                if watcher.response and not watcher.response.done():
                    watcher.response.set_exception(self._error(error))

    def _note(self, plan: PublishedPlan) -> None:
        earlier, self._responses = self._responses.plan, _Responses(plan)
        for watcher in list(self._others.waiting):
            if self._responses.difference_from(earlier).concerns(watcher.wanted):
                del self._others.waiting[watcher]
                self._concerned.add(watcher)
        current, self._current = self._current, {}
        for watcher in current:
            self._place(watcher)

    def _place(self, watcher: Watcher) -> None:
        plan = self._responses.plan
        if plan is watcher.held or not plan.version:
            self._current[watcher] = None
        elif len(self._all) <= _FEW_WATCHERS:
            self._serve(watcher)
        elif watcher.sent < _FIRST_CHANGES or not watcher.held:
            self._first.add(watcher)
        elif self._responses.difference_from(watcher.held).concerns(watcher.wanted):
            self._concerned.add(watcher)
        else:
            self._others.add(watcher)

    def _serve(self, watcher: Watcher) -> None:
        if watcher.response and not watcher.response.done():
            watcher.response.set_result(self._responses.to(watcher))
            watcher.held, watcher.sent = self._responses.plan, watcher.sent + 1

    @staticmethod
    def _error(cause: Exception) -> Exception:
        return type(cause)(*cause.args)
