"""Shares the workers among sites: several places for repairs, and one for long searches."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import AsyncIterator
from weakref import WeakKeyDictionary

from cotakt_scheduler import metrics
from cotakt_scheduler.hosting.hosted import HostedSite

_LONGEST_REST = 6  # Times the turn before, if every place for repairs was in use throughout.


class Repairs:
    def __init__(self, places: int) -> None:
        self._places, self._free = places, asyncio.Semaphore(places)
        self._wanted = 0
        self.used = 0.0  # The seconds for which the average place has been in use.

    @contextlib.asynccontextmanager
    async def place(self) -> AsyncIterator[float]:
        """Yields the share of its time limit that the repair may take: less than all while others wait."""
        asked = time.monotonic()
        self._wanted += 1
        try:
            async with self._free:
                began = time.monotonic()
                yield min(1.0, self._places / self._wanted)
        finally:
            self._wanted -= 1
        self.used += (time.monotonic() - began) / self._places
        metrics.REPAIR_SECONDS.observe(time.monotonic() - asked)


class Turns:
    """The waiting site whose last turn is longest ago goes next.

    In a plain queue, news would send a site to the back. Once the wait is as long as the gaps between
    events, turns would then come only just before the events that end them.

    Repairs during a turn put off the next, since they search only where there is news and so gain more.
    """

    def __init__(self, repairs: Repairs) -> None:
        self._repairs, self._resume = repairs, 0.0
        self._last = WeakKeyDictionary[HostedSite, int]()
        self._numbers = itertools.count(1)
        self._waiting: dict[asyncio.Event, HostedSite] = {}
        self._holder: asyncio.Event | None = None

    @contextlib.asynccontextmanager
    async def taken(self, site: HostedSite) -> AsyncIterator[None]:
        self._waiting[granted := asyncio.Event()] = site
        try:
            self._grant()
            await granted.wait()
            await asyncio.sleep(self._resume - time.monotonic())
            self._last[site], used = next(self._numbers), self._repairs.used
            try:
                yield
            finally:
                self._resume = time.monotonic() + _LONGEST_REST * (self._repairs.used - used)
        finally:
            self._waiting.pop(granted, None)
            if self._holder is granted:
                self._holder = None
                self._grant()

    def _grant(self) -> None:
        if self._waiting and not self._holder:
            self._holder = min(self._waiting, key=lambda each: self._last.get(self._waiting[each], 0))
            del self._waiting[self._holder]
            self._holder.set()
