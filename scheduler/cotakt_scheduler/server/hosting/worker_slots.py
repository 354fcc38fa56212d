"""Shares the workers among sites: several slots for repairs, and one for long searches."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from cotakt_scheduler.server import metrics
from cotakt_scheduler.workers import Executor

Answer = TypeVar("Answer")
Rank = Callable[[], tuple[float, ...]]


class WorkerSlots:
    def __init__(self, executor: Executor, workers: int, other_threads: int) -> None:
        self.executor, self.has_spare_worker = executor, workers > 1
        self.repairs = RepairSlots(max(1, workers - 1))
        self.searches = PriorityLock()  # One at a time, so that they never crowd out repairs.
        self._threads = ThreadPoolExecutor(2 * workers + other_threads + 2, thread_name_prefix="planner")

    async def in_thread(self, work: Callable[[], Answer]) -> Answer:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)


class RepairSlots:
    def __init__(self, places: int) -> None:
        self._places, self._free = places, asyncio.Semaphore(places)
        self._wanted = 0

    @contextlib.asynccontextmanager
    async def place(self) -> AsyncIterator[float]:
        """Yields the share of its time limit that the repair may take: less than all while others wait."""
        asked = time.monotonic()
        self._wanted += 1
        try:
            async with self._free:
                yield min(1.0, self._places / self._wanted)
        finally:
            self._wanted -= 1
        metrics.REPAIR_SECONDS.observe(time.monotonic() - asked)


class PriorityLock:
    """A lock that goes to the waiter whose rank is then lowest, and among equals to the first."""

    def __init__(self) -> None:
        self._waiting: dict[asyncio.Event, Rank] = {}
        self._holder: asyncio.Event | None = None

    @contextlib.asynccontextmanager
    async def taken(self, rank: Rank) -> AsyncIterator[None]:
        self._waiting[granted := asyncio.Event()] = rank
        try:
            self._grant()
            await granted.wait()
            yield
        finally:
            self._waiting.pop(granted, None)
            if self._holder is granted:
                self._holder = None
                self._grant()

    def _grant(self) -> None:
        if self._waiting and not self._holder:
            self._holder = min(self._waiting, key=lambda each: self._waiting[each]())
            del self._waiting[self._holder]
            self._holder.set()
