"""Caps how much of one kind of work the server has in hand."""

import contextlib
from collections.abc import Iterator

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
