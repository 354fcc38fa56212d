"""What an agent keeps on disk, so that a restart in an outage loses nothing."""

import contextlib
import sqlite3
import threading
from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from google.protobuf.message import Message

from cotakt.v1 import Event
from cotakt_scheduler.formats.files import refusal

Kept = TypeVar("Kept", bound=Message)
LAYOUT = 1
KEPT_SECONDS = 7 * 86_400
_SCHEMA = f"""
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS outbox (id TEXT PRIMARY KEY, event BLOB);
    CREATE TABLE IF NOT EXISTS reported (id TEXT PRIMARY KEY, task TEXT, time INTEGER, event BLOB);
    CREATE INDEX IF NOT EXISTS reported_by_time ON reported (time);
    CREATE TABLE IF NOT EXISTS closed (mark BLOB PRIMARY KEY, time REAL);
    CREATE TABLE IF NOT EXISTS kept (name TEXT PRIMARY KEY, message BLOB);
    PRAGMA user_version = {LAYOUT};
    COMMIT;
"""


def task_of(report: Event) -> str:
    return str(getattr(report, str(report.WhichOneof("kind"))).task)


class Journal:
    """An SQLite outbox and cache. Threads may share it, and a second process is refused."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)  # It holds people's shifts and work.
        self._lock = threading.Lock()
        try:
            self._database = sqlite3.connect(path, timeout=0, check_same_thread=False)
            if (layout := self._database.execute("PRAGMA user_version").fetchone()[0]) not in (0, LAYOUT):
                raise refusal(f"has layout {layout}, and this version knows {LAYOUT}; upgrade it", str(path))
            self._database.executescript(_SCHEMA)
        except sqlite3.Error as error:
            raise refusal(f"cannot be used ({error}); is this agent already running?", str(path)) from None

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def post(self, event: Event) -> None:
        self._write("INSERT OR IGNORE INTO outbox VALUES (?, ?)", [(event.id, event.SerializeToString())])

    def unsent(self) -> list[Event]:
        return [Event.FromString(data) for (data,) in self._read("SELECT event FROM outbox ORDER BY rowid")]

    def sent(self, events: Sequence[Event]) -> None:
        """Move events out of the outbox. They are kept for a week, in case a restored site lacks them."""
        rows = [(each.id, task_of(each), each.time.seconds, each.SerializeToString()) for each in events]
        with self._lock, self._database:
            self._database.executemany("INSERT OR IGNORE INTO reported VALUES (?, ?, ?, ?)", rows)
            self._database.executemany("DELETE FROM outbox WHERE id = ?", [row[:1] for row in rows])
            newest = max((each.time.seconds for each in events), default=0)
            self._database.execute("DELETE FROM reported WHERE time < ?", (newest - KEPT_SECONDS,))

    def reported(self, tasks: Container[str], since: int) -> list[Event]:
        """The reports about these tasks that the site has taken, oldest first."""
        rows = self._read("SELECT task, event FROM reported WHERE time >= ? ORDER BY rowid", since)
        return [Event.FromString(data) for task, data in rows if task in tasks]

    def closed(self, since: float) -> dict[bytes, float]:
        self._write("DELETE FROM closed WHERE time < ?", [(since,)])
        return dict(self._read("SELECT mark, time FROM closed"))

    def change_closed(self, added: dict[bytes, float], removed: Iterable[bytes]) -> None:
        self._write("INSERT OR IGNORE INTO closed VALUES (?, ?)", added.items())
        self._write("DELETE FROM closed WHERE mark = ?", [(task_hash,) for task_hash in removed])

    def keep(self, message: Message) -> None:
        """Store a message in place of the last one of its type."""
        self._write(
            "REPLACE INTO kept VALUES (?, ?)", [(type(message).__name__, message.SerializeToString())]
        )

    def recall(self, kind: type[Kept]) -> Kept | None:
        rows = self._read("SELECT message FROM kept WHERE name = ?", kind.__name__)
        return kind.FromString(rows[0][0]) if rows else None

    def _read(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(query, values).fetchall()

    def _write(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self._lock, self._database:
            self._database.executemany(statement, rows)
