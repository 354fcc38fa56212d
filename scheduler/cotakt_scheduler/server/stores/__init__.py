"""Where sites are kept: for each, a snapshot and a log of what followed, both as opaque bytes."""

import secrets
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple, Protocol

ENTRIES_KEPT = 64  # From before the snapshot, so that a replica that is a little behind need not reload.


class StoreError(Exception):
    """The store cannot be used just now. A write that raised this may or may not have been made."""


class PurgeForbiddenError(Exception):
    """The store does not let its files be rewritten, so trying again cannot help."""


class LogTail(NamedTuple):
    snapshot: bytes | None  # None where the entries follow on from the reader's position.
    entries: list[bytes]
    head: int
    has_lost_writes: bool = False  # The store no longer has what this reader last read or wrote.


class Store(Protocol):
    """Safe for threads and for several processes. A write that has returned is on disk.

    A site's head is a position that rises by one with each write. Writes name the head that they expect,
    and return None if it is another. Replacing and deleting a site work even when the store is full.
    """

    def heads(self) -> dict[str, int]: ...

    def read(self, site: str, after: int | None) -> LogTail | None:
        """What a reader at this position lacks. None if there is no such site."""

    def append(self, site: str, head: int, entry: bytes) -> int | None: ...

    def replace(self, site: str, head: int | None, snapshot: bytes) -> int | None:
        """Put a snapshot in place of all that is stored. With no head, create the site."""

    def compact(self, site: str, position: int, snapshot: bytes) -> None:
        """Put a snapshot in place of the entries up to a position, unless a later one is there."""

    def delete(self, site: str, head: int) -> bool: ...

    def purge(self) -> None:
        """Return once nothing that was replaced or deleted is left in the store's files.

        It does nothing where none is owed. One that fails stays owed, even across a restart.
        """

    def probe(self, size: int) -> None:
        """Raise StoreError unless a write of this many bytes can be made."""

    def lease(self, sites: Collection[str], seconds: float) -> set[str]:
        """Take or keep the right to plan sites, and return those held. It lapses if the holder dies."""

    def close(self) -> None: ...


def first_position() -> int:
    """Random, so that no position in a deleted site is one in its namesake. It stays exact as a double."""
    return secrets.randbits(50)


def open_store(folder: Path, redis: str | None, *, to_read: bool = False) -> Store:
    """Raises InputError for a store that is unfit, and StoreError for one that does not answer.

    With `to_read`, opening it changes nothing, and works while it is full.
    """
    if redis:
        from cotakt_scheduler.server.stores.redis_store import RedisStore

        return RedisStore(redis, to_read=to_read)
    from cotakt_scheduler.server.stores.sqlite_store import SqliteStore

    return SqliteStore(folder, to_read=to_read)
