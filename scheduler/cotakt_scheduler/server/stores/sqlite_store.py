"""The store in a folder on this machine.

Each site has a table of its own. SQLite leaves copies of rows in a table's pages as it balances them, but it
zeroes every page of a table that is dropped. So a site is erased with no `VACUUM`, which would hold up all
the others and need as much free space as the whole store.
"""

import sqlite3
from collections.abc import Collection
from pathlib import Path

from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.server.stores import ENTRIES_KEPT, LogTail, StoreError, first_position
from cotakt_scheduler.server.stores.sqlite_file import Database

LAYOUT = 2
_SNAPSHOT = -1  # Its position in a site's table. The entries follow.
_PROBE_MARGIN = 2**16


class SqliteStore:
    def __init__(self, folder: Path, *, to_read: bool = False) -> None:
        self._file = Database(folder, in_memory=to_read)
        with self._file.reading() as db:
            layout = db.execute("PRAGMA user_version").fetchone()[0]
        if layout > LAYOUT:
            cause = f"has format {layout}, and this release reads {LAYOUT}; upgrade Cotakt"
            raise InputError([Fault(str(self._file.path), cause)])
        if layout < LAYOUT:
            with self._file.writing() as db:
                _upgrade(db)
        with self._file.reading() as db:
            self._file.reserve_for(db.execute("SELECT coalesce(max(bytes), 0) FROM sites").fetchone()[0])

    def heads(self) -> dict[str, int]:
        with self._file.reading() as db:
            return dict(db.execute("SELECT id, head FROM sites"))

    def read(self, site: str, after: int | None) -> LogTail | None:
        with self._file.reading() as db:
            if not (row := db.execute("SELECT base, head FROM sites WHERE id = ?", (site,)).fetchone()):
                return None
            (base, head), snapshot, table = row, None, _table(site)
            query = f"SELECT coalesce(min(position) - 1, ?) FROM {table} WHERE position > ?"
            if after is None or not db.execute(query, (head, _SNAPSHOT)).fetchone()[0] <= after <= head:
                query = f"SELECT data FROM {table} WHERE position = ?"
                snapshot, after = db.execute(query, (_SNAPSHOT,)).fetchone()[0], base
            query = f"SELECT data FROM {table} WHERE position > ? ORDER BY position"
            return LogTail(snapshot, [data for (data,) in db.execute(query, (after,))], head)

    def append(self, site: str, head: int, entry: bytes) -> int | None:
        with self._file.writing() as db:
            update = "UPDATE sites SET head = head + 1, bytes = bytes + ? WHERE id = ? AND head = ?"
            if not db.execute(update, (len(entry), site, head)).rowcount:
                return None
            db.execute(f"INSERT INTO {_table(site)} VALUES (?, ?)", (head + 1, entry))
            self._file.reserve_for(db.execute("SELECT bytes FROM sites WHERE id = ?", (site,)).fetchone()[0])
        return head + 1

    def replace(self, site: str, head: int | None, snapshot: bytes) -> int | None:
        position = first_position() if head is None else head + 1

        def write() -> int | None:
            with self._file.writing() as db:
                if head is not None and not _remove(db, site, head):
                    return None
                insert = "INSERT OR IGNORE INTO sites VALUES (?, ?, ?, ?)"
                if not db.execute(insert, (site, position, position, len(snapshot))).rowcount:
                    return None
                db.execute(f"INSERT INTO {_create_table(db, site)} VALUES (?, ?)", (_SNAPSHOT, snapshot))
            return position

        written = write() if head is None else self._file.using_reserve(write)
        self._file.reserve_for(len(snapshot))
        return written

    def compact(self, site: str, position: int, snapshot: bytes) -> None:
        with self._file.writing() as db:
            update = "UPDATE sites SET base = :at WHERE id = :site AND :at BETWEEN base AND head"
            if db.execute(update, {"at": position, "site": site}).rowcount:
                db.execute(f"DELETE FROM {_table(site)} WHERE position <= ?", (position - ENTRIES_KEPT,))
                db.execute(f"REPLACE INTO {_table(site)} VALUES (?, ?)", (_SNAPSHOT, snapshot))
                _count_bytes(db, site)

    def delete(self, site: str, head: int) -> bool:
        def write() -> bool:
            with self._file.writing() as db:
                return _remove(db, site, head)

        return self._file.using_reserve(write)

    def purge(self) -> None:
        """A dropped table's older pages stay in the files until the write-ahead log is emptied."""

        def write() -> None:
            if not self._file.empty_log():
                raise StoreError(f"Another program is reading {self._file.path}, and holds its older pages.")
            with self._file.writing() as db:
                db.execute("UPDATE purges SET done = max(done, ?)", owed)

        with self._file.reading() as db:
            owed = db.execute("SELECT owed FROM purges WHERE owed > done").fetchone()
        if owed:
            self._file.using_reserve(write)

    def probe(self, size: int) -> None:
        with self._file.writing() as db:
            db.execute("CREATE TABLE probe AS SELECT zeroblob(?)", (size + _PROBE_MARGIN,))
            db.execute("DROP TABLE probe")

    def lease(self, sites: Collection[str], seconds: float) -> set[str]:
        """One process plans all the sites."""
        return set(sites) if self._file.take_planner_lock() else set()

    def close(self) -> None:
        self._file.close()


def _table(site: str) -> str:
    return f"site_{site.encode().hex()}"  # Ids differ by letter case, and tables' names do not.


def _create_table(db: sqlite3.Connection, site: str) -> str:
    db.execute(f"CREATE TABLE {_table(site)} (position INTEGER PRIMARY KEY, data BLOB NOT NULL)")
    return _table(site)


def _count_bytes(db: sqlite3.Connection, site: str) -> None:
    total = f"SELECT sum(length(data)) FROM {_table(site)}"
    db.execute(f"UPDATE sites SET bytes = ({total}) WHERE id = ?", (site,))


def _remove(db: sqlite3.Connection, site: str, head: int) -> bool:
    if not db.execute("DELETE FROM sites WHERE id = ? AND head = ?", (site, head)).rowcount:
        return False
    db.execute(f"DROP TABLE {_table(site)}")
    db.execute("UPDATE purges SET owed = owed + 1")
    return True


def _upgrade(db: sqlite3.Connection) -> None:
    """Set up an empty database, or one of layout 1, where all sites shared `snapshots` and `entries`."""
    if db.execute("PRAGMA user_version").fetchone()[0] == LAYOUT:
        return  # Another process was first.
    db.execute(
        "CREATE TABLE IF NOT EXISTS sites (id TEXT PRIMARY KEY, base INTEGER NOT NULL, head INTEGER NOT NULL)"
    )
    db.execute("ALTER TABLE sites ADD bytes INTEGER NOT NULL DEFAULT 0")
    for (site,) in db.execute("SELECT id FROM sites").fetchall():
        table = _create_table(db, site)
        db.execute(f"INSERT INTO {table} SELECT ?, data FROM snapshots WHERE site = ?", (_SNAPSHOT, site))
        db.execute(f"INSERT INTO {table} SELECT position, data FROM entries WHERE site = ?", (site,))
        _count_bytes(db, site)
    db.execute("DROP TABLE IF EXISTS snapshots")
    db.execute("DROP TABLE IF EXISTS entries")
    db.execute("CREATE TABLE purges AS SELECT count(*) AS owed, 0 AS done FROM sites")
    db.execute(f"PRAGMA user_version = {LAYOUT}")
