"""Sends one site's changes to its watchers, at a bounded cost to the rest of the server.

A watcher that never reads looks like any other until megabytes of its changes have filled gRPC's buffers.
"""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable

from cotakt.v1 import ScheduleFilter, WatchScheduleResponse
from cotakt_scheduler.sites.plans import PublishedPlan

# A new watcher's first changes have a queue of their own, since its caller is often waiting for just one.
_FIRST_CHANGES, _FIRST_SHARE, _LATER_SHARE = 3, 0.3, 0.1
_BURST_SECONDS, _WRITE_SECONDS = 0.1, 0.00015  # The latter is what gRPC takes to send one message.
_MOST_SHARED = 64


class _TokenBucket:
    """Gives turns in order, within a share of the processor's time: a token bucket."""

    def __init__(self, share: float) -> None:
        self._share, self._lock = share, asyncio.Lock()
        self._full_at = 0.0

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._lock:
            # Even a wait of nothing lets other calls in between.
            await asyncio.sleep(self._full_at - time.monotonic() - _BURST_SECONDS / self._share)
            began = time.thread_time()
            yield
            cost = time.thread_time() - began + _WRITE_SECONDS
            self._full_at = max(self._full_at, time.monotonic()) + cost / self._share


class Watchers:
    """A site's watchers. They take turns, and each gets the plan that is newest at its turn."""

    def __init__(self, latest: Callable[[], PublishedPlan]) -> None:
        self._latest = latest
        self._first, self._later = _TokenBucket(_FIRST_SHARE), _TokenBucket(_LATER_SHARE)
        self._plan: PublishedPlan | None = None
        self._shared: dict[tuple[PublishedPlan | None, bytes], bytes] = {}

    async def change(
        self, held: PublishedPlan | None, wanted: ScheduleFilter, sent: int
    ) -> tuple[PublishedPlan, bytes]:
        """The newest plan, and the response that brings to it a watcher that has had `sent` others."""
        async with (self._first if sent < _FIRST_CHANGES else self._later).turn():
            plan = self._latest()
            return plan, self._response(plan, held, wanted)

    def _response(self, plan: PublishedPlan, held: PublishedPlan | None, wanted: ScheduleFilter) -> bytes:
        if plan is not self._plan or len(self._shared) >= _MOST_SHARED:
            self._plan, self._shared = plan, {}
        if (key := (held, wanted.SerializeToString())) not in self._shared:
            response = WatchScheduleResponse(change=plan.change_from(held, wanted))
            self._shared[key] = response.SerializeToString()
        return self._shared[key]
