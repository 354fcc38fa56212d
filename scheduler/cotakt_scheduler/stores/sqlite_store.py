"""The store in a folder on this machine."""

import contextlib
import fcntl
import sqlite3
import threading
from collections.abc import Collection, Iterator
from pathlib import Path

from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.stores import ENTRIES_KEPT, StoreError, Tail, first_position

FILE, LAYOUT = "cotakt.sqlite3", 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS sites (id TEXT PRIMARY KEY, base INTEGER NOT NULL, head INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS snapshots (site TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS entries (
    site TEXT, position INTEGER, data BLOB NOT NULL, PRIMARY KEY (site, position)
);
PRAGMA user_version = {LAYOUT};
COMMIT;
"""


class SqliteStore:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path, self._lock = folder / FILE, threading.Lock()
        with contextlib.suppress(FileExistsError):
            self._path.touch(mode=0o600, exist_ok=False)
        self._planner_lock = (folder / "planner.lock").open("a")
        with self._in_use():
            self._db = sqlite3.connect(self._path, timeout=30, isolation_level=None, check_same_thread=False)
            if (layout := self._db.execute("PRAGMA user_version").fetchone()[0]) not in (0, LAYOUT):
                cause = f"has format {layout}, and this release reads {LAYOUT}; upgrade Cotakt"
                raise InputError([Fault(str(self._path), cause)])
            # FULL syncs the write-ahead log at each commit. On macOS only `fullfsync` reaches the disk.
            for setting in (
                "journal_mode = WAL",
                "synchronous = FULL",
                "fullfsync = ON",
                "secure_delete = ON",
            ):
                self._db.execute(f"PRAGMA {setting}")
            self._db.executescript(_SCHEMA)

    def heads(self) -> dict[str, int]:
        with self._in_use():
            return dict(self._db.execute("SELECT id, head FROM sites"))

    def read(self, site: str, after: int | None) -> Tail | None:
        with self._transaction("DEFERRED") as db:
            if not (row := db.execute("SELECT base, head FROM sites WHERE id = ?", (site,)).fetchone()):
                return None
            (base, head), snapshot = row, None
            query = "SELECT coalesce(min(position) - 1, ?) FROM entries WHERE site = ?"
            if after is None or not db.execute(query, (head, site)).fetchone()[0] <= after <= head:
                snapshot = db.execute("SELECT data FROM snapshots WHERE site = ?", (site,)).fetchone()[0]
                after = base
            query = "SELECT data FROM entries WHERE site = ? AND position > ? ORDER BY position"
            return Tail(snapshot, [data for (data,) in db.execute(query, (site, after))], head)

    def append(self, site: str, head: int, entry: bytes) -> int | None:
        with self._transaction() as db:
            if not db.execute(
                "UPDATE sites SET head = head + 1 WHERE id = ? AND head = ?", (site, head)
            ).rowcount:
                return None
            db.execute("INSERT INTO entries VALUES (?, ?, ?)", (site, head + 1, entry))
        return head + 1

    def replace(self, site: str, head: int | None, snapshot: bytes) -> int | None:
        position = first_position() if head is None else head + 1
        with self._transaction() as db:
            if head is not None and not self._remove(site, head):
                return None
            if not db.execute(
                "INSERT OR IGNORE INTO sites VALUES (?, ?, ?)", (site, position, position)
            ).rowcount:
                return None
            db.execute("INSERT INTO snapshots VALUES (?, ?)", (site, snapshot))
        return position

    def compact(self, site: str, position: int, snapshot: bytes) -> None:
        with self._transaction() as db:
            update = "UPDATE sites SET base = :at WHERE id = :site AND :at BETWEEN base AND head"
            if db.execute(update, {"at": position, "site": site}).rowcount:
                db.execute("UPDATE snapshots SET data = ? WHERE site = ?", (snapshot, site))
                db.execute(
                    "DELETE FROM entries WHERE site = ? AND position <= ?", (site, position - ENTRIES_KEPT)
                )

    def delete(self, site: str, head: int) -> bool:
        with self._transaction():
            return self._remove(site, head)

    def purge(self) -> None:
        with self._in_use():
            # Deleted rows are zeroed, but older copies of their pages stay in the write-ahead log.
            self._db.execute("VACUUM")
            if self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise StoreError("Another process is reading the store, so it could not be rewritten yet.")

    def lease(self, sites: Collection[str], seconds: float) -> set[str]:
        """One process plans all the sites. The system frees its lock the moment that it dies."""
        try:
            fcntl.flock(self._planner_lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return set()
        return set(sites)

    def close(self) -> None:
        with self._in_use():
            self._db.close()
            self._planner_lock.close()

    def _remove(self, site: str, head: int) -> bool:
        if not self._db.execute("DELETE FROM sites WHERE id = ? AND head = ?", (site, head)).rowcount:
            return False
        self._db.execute("DELETE FROM snapshots WHERE site = ?", (site,))
        self._db.execute("DELETE FROM entries WHERE site = ?", (site,))
        return True

    @contextlib.contextmanager
    def _in_use(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.Error as error:
                raise StoreError(f"The store {self._path} failed: {error}.") from error

    @contextlib.contextmanager
    def _transaction(self, kind: str = "IMMEDIATE") -> Iterator[sqlite3.Connection]:
        with self._in_use(), self._db:
            self._db.execute(f"BEGIN {kind}")
            yield self._db
