"""Shares the one place for long searches among sites."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import AsyncIterator
from weakref import WeakKeyDictionary

from cotakt_scheduler.hosting.hosted import HostedSite

_LONGEST_REST = 6  # Times the turn before, if every place for repairs was in use throughout.


class Turns:
    """The waiting site whose last turn is longest ago goes next.

    In a plain queue, news would send a site to the back. Once the wait is as long as the gaps between
    events, turns would then come only just before the events that end them.
    """

    def __init__(self, repair_places: int) -> None:
        self._repair_places = repair_places
        self._repaired = self._resume = 0.0
        self._last = WeakKeyDictionary[HostedSite, int]()
        self._numbers = itertools.count(1)
        self._waiting: dict[asyncio.Event, HostedSite] = {}
        self._holder: asyncio.Event | None = None

    def note_repair(self, seconds: float) -> None:
        """Repairs during a turn put off the next. They search only where there is news, and so gain more."""
        self._repaired += seconds

    @contextlib.asynccontextmanager
    async def taken(self, site: HostedSite) -> AsyncIterator[None]:
        self._waiting[granted := asyncio.Event()] = site
        try:
            self._grant()
            await granted.wait()
            await asyncio.sleep(self._resume - time.monotonic())
            self._last[site], self._repaired = next(self._numbers), 0.0
            try:
                yield
            finally:
                self._resume = time.monotonic() + _LONGEST_REST * self._repaired / self._repair_places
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
