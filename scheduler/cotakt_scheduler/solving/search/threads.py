"""Runs searches in parallel on a pool of threads."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# A search limited by moves always has this many searches, so that its plan does not depend on the cores.
REPEATABLE_SEARCHES = 2


class Threads:
    def __init__(self, count: int, repeatable: bool) -> None:
        self.count = count
        self.searches = REPEATABLE_SEARCHES if repeatable else count
        self._others = ThreadPoolExecutor(count - 1, "cotakt-search") if count > 1 else None

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """The calling thread takes the first item itself."""
        if self._others is None:
            return list(map(work, items))
        rest = [self._others.submit(work, item) for item in items[1:]]
        return [work(items[0]), *(future.result() for future in rest)]

    def beside(self, work: Callable[[], Result], filler: Callable[[threading.Event], None]) -> Result:
        """Another thread runs `filler`, which should return once its event says that the work is done."""
        assert self._others
        filling = self._others.submit(filler, done := threading.Event())
        try:
            return work()
        finally:
            done.set()
            filling.result()

    def close(self) -> None:
        if self._others:
            self._others.shutdown()
