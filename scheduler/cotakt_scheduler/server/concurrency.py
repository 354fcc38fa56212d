"""Caps how much of one kind of work the server has in hand, and runs work side by side."""

import asyncio
import contextlib
from collections.abc import Coroutine, Iterator
from typing import Any

from cotakt_scheduler.workers import OverloadedError


class ConcurrencyLimit:
    """Refuses at once what would otherwise queue without end. `what` and `advice` go into the error."""

    def __init__(self, most: int, what: str, advice: str = " Try again later.") -> None:
        self._most, self._message = most, f"The server has {most} {what}, its limit.{advice}"
        self.count = 0

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        if self.count >= self._most:
            raise OverloadedError(self._message)
        self.count += 1
        try:
            yield
        finally:
            self.count -= 1


async def until_one_ends(*works: Coroutine[Any, Any, None]) -> None:
    """Cancels the others then. Unlike a `TaskGroup`, it raises an error as it is."""
    tasks = [asyncio.create_task(work) for work in works]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.gather(*ended)
    finally:
        for task in tasks:
            task.cancel()
