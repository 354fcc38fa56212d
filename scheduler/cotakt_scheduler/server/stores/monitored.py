"""A store whose failures are logged and counted, whichever call meets them."""

import contextlib
import logging
import math
import threading
import time
from collections.abc import Collection, Iterator

from cotakt_scheduler.server import metrics
from cotakt_scheduler.server.stores import LogTail, Store, StoreError

_log = logging.getLogger("cotakt")
_REPEAT_SECONDS = 60.0


class MonitoredStore:
    """A full store still answers reads and small writes. So after a failure it counts as down until `check`
    has made a write as large as the largest that failed."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._failed_size: int | None = None
        self._logged_at = -math.inf
        metrics.STORE_UP.set(1)

    def check(self) -> None:
        """Find out whether a store that is down is back."""
        if (size := self._failed_size) is None:
            return
        with self._monitored(size):
            self._store.probe(size)
        with self._lock:
            if self._failed_size == size:
                self._failed_size, self._logged_at = None, -math.inf
                metrics.STORE_UP.set(1)
                _log.info("The store takes writes again.")

    def heads(self) -> dict[str, int]:
        with self._monitored():
            return self._store.heads()

    def read(self, site: str, after: int | None) -> LogTail | None:
        with self._monitored():
            return self._store.read(site, after)

    def append(self, site: str, head: int, entry: bytes) -> int | None:
        with self._monitored(len(entry)):
            return self._store.append(site, head, entry)

    def replace(self, site: str, head: int | None, snapshot: bytes) -> int | None:
        with self._monitored(len(snapshot)):
            return self._store.replace(site, head, snapshot)

    def compact(self, site: str, position: int, snapshot: bytes) -> None:
        with self._monitored(len(snapshot)):
            self._store.compact(site, position, snapshot)

    def delete(self, site: str, head: int) -> bool:
        with self._monitored():
            return self._store.delete(site, head)

    def purge(self) -> None:
        self._store.purge()  # One that must wait stops no write.

    def probe(self, size: int) -> None:
        self._store.probe(size)

    def lease(self, sites: Collection[str], seconds: float) -> set[str]:
        with self._monitored():
            return self._store.lease(sites, seconds)

    def close(self) -> None:
        self._store.close()

    @contextlib.contextmanager
    def _monitored(self, size: int = 0) -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            with self._lock:
                self._failed_size = max(size, self._failed_size or 0)
                metrics.STORE_UP.set(0)
                metrics.STORE_FAILURES.inc()
                if (now := time.monotonic()) > self._logged_at + _REPEAT_SECONDS:
                    self._logged_at = now
                    _log.error("%s", error)
            raise
