"""Gets erased data out of the store's files, however long that must wait."""

import asyncio
import contextlib
import logging
import time
from concurrent.futures import ThreadPoolExecutor

from cotakt_scheduler.server import metrics
from cotakt_scheduler.server.stores import PurgeForbiddenError, Store, StoreError

_log = logging.getLogger("cotakt")
WAIT_SECONDS, _RETRY_SECONDS = 20.0, 0.1


class Purger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="purge")  # So that no other call waits.
        self._callers, self._is_owed = 0, False

    async def purge(self) -> None:
        """Wait for a purge. After a StoreError it stays owed, for `catch_up`."""
        give_up = time.monotonic() + WAIT_SECONDS
        self._callers += 1
        try:
            while (error := await self._try()) and time.monotonic() < give_up:
                await asyncio.sleep(_RETRY_SECONDS)
        finally:
            self._callers -= 1
        if error:
            self._warn(error)
            raise StoreError(f"The data is erased, but is still in the store's files for now. {error}")

    async def catch_up(self) -> None:
        """Try a purge that is owed, as after a restart or where its caller gave up."""
        with contextlib.suppress(PurgeForbiddenError):
            if not self._callers and (error := await self._try()):
                self._warn(error)

    async def _try(self) -> StoreError | None:
        try:
            await asyncio.get_running_loop().run_in_executor(self._thread, self._store.purge)
        except StoreError as error:
            return error
        except PurgeForbiddenError as error:
            _log.warning("%s", error)
            raise
        if self._is_owed:
            _log.info("No erased data is left in the store's files.")
        self._is_owed = False
        metrics.PURGE_OWED.set(0)
        return None

    def _warn(self, error: StoreError) -> None:
        if not self._is_owed:
            _log.warning("Any erased data stays in the store's files for now. %s", error)
        self._is_owed = True
        metrics.PURGE_OWED.set(1)
