"""A controller's store on disk, so that a restart in an outage loses nothing."""

import contextlib
import json
import sqlite3
from collections import UserDict
from collections.abc import Iterator
from pathlib import Path

from cotakt.v1 import RobotBrief, Site
from cotakt_scheduler.formats.files import refusal

LAYOUT = 2
_OPENING = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, value BLOB);
"""


class Journal(UserDict[str, bytes]):
    """Changes reach the disk together, at `commit`. A second process is refused."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)  # It holds people's shifts and work.
        self._changed: set[str] = set()
        try:
            self._database = database = sqlite3.connect(path, timeout=0, check_same_thread=False)
            if (layout := database.execute("PRAGMA user_version").fetchone()[0]) not in range(LAYOUT + 1):
                raise refusal(f"has layout {layout}, and this version knows {LAYOUT}; upgrade it", str(path))
            database.executescript(_OPENING)
            if layout == 1:
                database.executemany("INSERT INTO records VALUES (?, ?)", list(_from_first_layout(database)))
                for table in "outbox", "reported", "closed", "kept":
                    database.execute(f"DROP TABLE IF EXISTS {table}")
                path.chmod(0o600)
            database.execute(f"PRAGMA user_version = {LAYOUT}")
            database.commit()
            self.data = dict(database.execute("SELECT key, value FROM records"))
        except sqlite3.Error as error:
            raise refusal(f"cannot be used ({error}); is this agent already running?", str(path)) from None

    def __setitem__(self, key: str, value: bytes) -> None:
        self.data[key] = value
        self._changed.add(key)

    def __delitem__(self, key: str) -> None:
        del self.data[key]
        self._changed.add(key)

    def commit(self) -> None:
        if not self._changed:
            return
        rows = [(key, self.data[key]) for key in self._changed if key in self.data]
        with self._database:
            self._database.executemany("DELETE FROM records WHERE key = ?", [(key,) for key in self._changed])
            self._database.executemany("INSERT INTO records VALUES (?, ?)", rows)
        self._changed.clear()

    def close(self) -> None:
        self._database.close()


def _from_first_layout(database: sqlite3.Connection) -> Iterator[tuple[str, bytes]]:
    """Its reports, sent or not, and its site. Its schedule reserved nothing, and so is no use any more."""
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    query = "SELECT id, event FROM {} ORDER BY rowid"
    sent = database.execute(query.format("reported")).fetchall() if "reported" in tables else []
    for number, (_, event) in enumerate([*sent, *database.execute(query.format("outbox"))], 1):
        yield f"{'sent' if number <= len(sent) else 'outbox'}/{number:012}", event
    yield "unconfirmed", json.dumps([name for name, _ in sent[-1:]]).encode()
    for (data,) in database.execute("SELECT message FROM kept WHERE name = 'Site'"):
        site = Site.FromString(data)
        brief = RobotBrief(revision=1, definition=site.definition, settings=site.settings)
        brief.create_time.CopyFrom(site.create_time)
        yield "brief", brief.SerializeToString()
