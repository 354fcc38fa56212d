"""An SQLite database that threads and processes share: its connection, its locks and its disk space."""

import contextlib
import fcntl
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from cotakt_scheduler.server.stores import StoreError
from cotakt_scheduler.server.stores.reserve import Reserve

Answer = TypeVar("Answer")
FILE = "cotakt.sqlite3"
_RESERVE, _PLANNER_LOCK = "reserve", "planner.lock"
_WAIT_SECONDS, _POLL_SECONDS = 10, 0.001
# FULL syncs the write-ahead log at each commit. On macOS only `fullfsync` reaches the disk.
_SETTINGS = ("journal_mode = WAL", "synchronous = FULL", "fullfsync = ON", "secure_delete = ON")
# What rewriting data needs in the log: its old pages zeroed, which may be half empty, and its new ones.
_ROOM_PER_BYTE, _LEAST_ROOM = 3, 2**18


class Database:
    """Every write and checkpoint holds a lock on the folder.

    Before 3.51.3, SQLite can lose commits when one connection writes while another begins a checkpoint
    (https://sqlite.org/wal.html#walresetbug), and its own locks allow that.
    """

    def __init__(self, folder: Path, *, in_memory: bool = False) -> None:
        """With `in_memory`, it is a copy, and making it needs no free disk space."""
        self.path, self._lock, self._in_memory = folder / FILE, threading.RLock(), in_memory
        self._reserve, self._files = Reserve(folder / _RESERVE), contextlib.ExitStack()
        if in_memory:
            with self.in_use():
                self._db = _copy_in_memory(self.path)
            return
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in (FILE, _RESERVE, _PLANNER_LOCK):
            _create(folder / name)
        self._folder = os.open(folder, os.O_RDONLY)
        self._files.callback(os.close, self._folder)
        self._planner_lock = self._files.enter_context((folder / _PLANNER_LOCK).open("a"))
        self._db = self._retried_with_reserve(self._connect, self._connect)

    def close(self) -> None:
        with self.in_use(), self._files:
            self._db.close()  # It checkpoints only where no other connection is open.

    def take_planner_lock(self) -> bool:
        """Whether this process has it. The system frees it the moment that its holder dies."""
        return _try_lock(self._planner_lock.fileno())

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.Error as error:
                raise StoreError(f"The store {self.path} failed: {error}.") from error

    @contextlib.contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self.in_use(), self._db:
            self._db.execute("BEGIN")
            yield self._db

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._alone(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    def reserve_for(self, size: int) -> None:
        """Set aside the space that rewriting this many stored bytes would need."""
        if not self._in_memory:
            with self.in_use(), contextlib.suppress(OSError):
                log = self.path.with_name(f"{FILE}-wal").stat().st_size
                self._reserve.grow(_LEAST_ROOM + _ROOM_PER_BYTE * size + log)

    def using_reserve(self, work: Callable[[], Answer]) -> Answer:
        """Run work that must succeed on a full disk too. It is run again if it fails for want of space."""

        def with_an_empty_log() -> Answer:
            self.empty_log()
            answer = work()
            with contextlib.suppress(StoreError):
                self.empty_log()  # So that there is space for the reserve again.
            return answer

        return self._retried_with_reserve(work, with_an_empty_log)

    def empty_log(self) -> bool:
        """Move the write-ahead log into the database. False, at once, while a reader needs older pages."""
        with self._alone():
            self._db.execute("PRAGMA busy_timeout = 0")
            try:
                return not self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            finally:
                self._db.execute(f"PRAGMA busy_timeout = {1000 * _WAIT_SECONDS}")

    def _retried_with_reserve(self, first: Callable[[], Answer], second: Callable[[], Answer]) -> Answer:
        with self.in_use():
            try:
                return first()
            except StoreError as error:
                if not _may_lack_space(error.__cause__):
                    raise
            size = self._reserve.release()
            try:
                return second()
            finally:
                self._reserve.grow(size)

    def _connect(self) -> sqlite3.Connection:
        with self._alone(), contextlib.ExitStack() as on_failure:
            db = on_failure.enter_context(contextlib.closing(_connection(self.path)))
            for setting in _SETTINGS:
                db.execute(f"PRAGMA {setting}")
            on_failure.pop_all()
        return db

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        with self.in_use(), contextlib.ExitStack() as stack:
            if not self._in_memory:
                give_up = time.monotonic() + _WAIT_SECONDS
                while not _try_lock(self._folder):
                    if time.monotonic() > give_up:
                        raise StoreError(f"Another process has held {self.path} for {_WAIT_SECONDS} s.")
                    time.sleep(_POLL_SECONDS)
                stack.callback(fcntl.flock, self._folder, fcntl.LOCK_UN)
            yield


def _connection(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False)


def _copy_in_memory(path: Path) -> sqlite3.Connection:
    def copied(locking: str) -> sqlite3.Connection:
        with contextlib.closing(_connection(path)) as source:
            source.execute(f"PRAGMA locking_mode = {locking}")
            source.execute("BEGIN")
            source.execute("PRAGMA user_version")  # Unlike the copying, this gives up on a locked file.
            source.backup(copy := _connection(":memory:"))
        return copy

    try:
        return copied("NORMAL")
    except sqlite3.Error as error:
        if not _may_lack_space(error):
            raise
        return copied("EXCLUSIVE")  # With no server running, the log's index is then made in memory.


def _create(path: Path) -> None:
    """For the folder's owner only, even where root runs the command."""
    with contextlib.suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
        if os.geteuid() == 0:
            folder = path.parent.stat()
            with contextlib.suppress(PermissionError):
                os.chown(path, folder.st_uid, folder.st_gid)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _may_lack_space(error: BaseException | None) -> bool:
    """SQLite reports a quota, and a log's index that cannot grow, as errors of I/O."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
