"""The store in a Redis server, which replicas share. Each operation is one script, and so atomic.

At `maxmemory`, Redis stops a script only if its first write could add data. Those that must still work then
begin by deleting.
"""

import hashlib
import secrets
import time
from collections.abc import Collection
from typing import Any

import redis

from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.server.stores import (
    ENTRIES_KEPT,
    LogTail,
    PurgeForbiddenError,
    StoreError,
    first_position,
)
from cotakt_scheduler.server.stores.redis_link import RedisLink

LAYOUT = b"1"
_FORMAT, _HEADS, _PURGES, _PURGE_SECONDS = "cotakt:format", "cotakt:heads", "cotakt:purges", 300
_MOST_LOST = 2**24  # A head that has gone back further than this is that of a site made anew.
_PRELUDE = """
local heads, site, log, purges, id, at = KEYS[1], KEYS[2], KEYS[3], KEYS[4], ARGV[1], tonumber(ARGV[2])
local head, base = tonumber(redis.call('HGET', heads, id)), tonumber(redis.call('HGET', site, 'base'))
"""
_READ = """
if not head then return false end
local snapshot, lost = '', at and at > head and at - head < tonumber(ARGV[4])
if ARGV[3] ~= '' and at <= head then
  local last = redis.call('LINDEX', log, string.format('%d', at - head - 1))
  lost = last and redis.sha1hex(last) ~= ARGV[3]
end
if lost or not at or at > head or at < head - redis.call('LLEN', log) then
  snapshot, at = redis.call('HGET', site, 'snapshot'), base
end
return {snapshot, at < head and redis.call('LRANGE', log, at - head, -1) or {}, head, lost and 1 or 0}
"""
_APPEND = """
if head ~= at then return false end
redis.call('RPUSH', log, ARGV[3])
return redis.call('HINCRBY', heads, id, 1)
"""
_REPLACE = """
if head ~= at then return false end
if head then
  redis.call('DEL', log)
  redis.call('HINCRBY', purges, 'owed', 1)
end
redis.call('HSET', site, 'base', ARGV[4], 'snapshot', ARGV[3])
redis.call('HSET', heads, id, ARGV[4])
return tonumber(ARGV[4])
"""
_COMPACT = """
if not head or at < base or at > head then return false end
redis.call('LTRIM', log, at - head - tonumber(ARGV[4]), -1)
redis.call('HSET', site, 'base', ARGV[2], 'snapshot', ARGV[3])
"""
_DELETE = """
if head ~= at then return false end
redis.call('HDEL', heads, id)
redis.call('HINCRBY', purges, 'owed', 1)
return redis.call('DEL', site, log)
"""
_PURGED = """
local done = math.max(tonumber(redis.call('HGET', KEYS[1], 'done') or 0), tonumber(ARGV[1]))
redis.call('HDEL', KEYS[1], 'done')
redis.call('HSET', KEYS[1], 'done', done)
"""
_PROBE = """
redis.call('SET', KEYS[1], ARGV[1])
redis.call('DEL', KEYS[1])
"""
_LEASE = """
local held = {}
for index, key in ipairs(KEYS) do
  if (redis.call('GET', key) or ARGV[1]) == ARGV[1] then
    redis.call('SET', key, ARGV[1], 'PX', ARGV[2])
    table.insert(held, index - 1)
  end
end
return held
"""


class RedisStore:
    def __init__(self, url: str, *, to_read: bool = False) -> None:
        self._holder = secrets.token_hex(16)
        # For each site, the position and the hash of the newest entry seen. A failover can lose that entry,
        # and another server can then write a different one in its place.
        self._newest: dict[str, tuple[int, str]] = {}
        try:
            self._link = RedisLink(url, to_read=to_read)
            self._redis = self._link.client
            if not (layout := self._redis.get(_FORMAT)) and not to_read:
                self._redis.set(_FORMAT, LAYOUT, nx=True)
        except redis.AuthenticationError:
            cause = "Redis wants another password; give it as in redis://:PASSWORD@HOST:PORT"
            raise InputError([Fault("--redis", cause)]) from None
        except (ValueError, redis.RedisError) as error:
            raise InputError([Fault("--redis", str(error))]) from None
        if not layout and to_read:
            raise InputError([Fault("--redis", "it holds no store; give the server's --redis")])
        if layout and layout != LAYOUT:
            cause = f"the data has format {layout.decode()}, and this release reads 1; upgrade Cotakt"
            raise InputError([Fault("--redis", cause)])

    def heads(self) -> dict[str, int]:
        with self._link.failures():
            return {site.decode(): int(head) for site, head in self._redis.hgetall(_HEADS).items()}

    def read(self, site: str, after: int | None) -> LogTail | None:
        self._link.confirm()
        position, digest = self._newest.get(site, (-1, ""))
        with self._link.failures():
            command = _command(_READ, site, after, digest if position == after else "", _MOST_LOST)
            found = self._redis.execute_command(*command)
        if not found:
            self._newest.pop(site, None)
            return None
        snapshot, entries, head, lost = found
        if entries:
            self._note(site, head, entries[-1])
        elif snapshot:
            self._newest.pop(site, None)
        return LogTail(snapshot or None, entries, head, bool(lost))

    def append(self, site: str, head: int, entry: bytes) -> int | None:
        if not self._write(_APPEND, site, head, entry):
            return None
        self._note(site, head + 1, entry)
        return head + 1

    def replace(self, site: str, head: int | None, snapshot: bytes) -> int | None:
        position = first_position() if head is None else head + 1
        return position if self._write(_REPLACE, site, head, snapshot, position) else None

    def compact(self, site: str, position: int, snapshot: bytes) -> None:
        self._write(_COMPACT, site, position, snapshot, ENTRIES_KEPT)

    def delete(self, site: str, head: int) -> bool:
        return bool(self._write(_DELETE, site, head))

    def purge(self) -> None:
        """The append-only file holds every write since its last rewrite.

        A dump is always written anew, since Redis cannot tell whether an earlier run left one.
        """
        with self._link.failures():
            owed, done = (int(count or 0) for count in self._redis.hmget(_PURGES, "owed", "done"))
            if owed <= done:
                return
            forbidden = [
                command
                for command, status in (
                    ("BGREWRITEAOF", "aof_last_bgrewrite_status"),
                    ("BGSAVE", "rdb_last_bgsave_status"),
                )
                if not self._rewrite(command, status)
            ]
            self._redis.eval(_PURGED, 1, _PURGES, owed)
        if forbidden:
            raise PurgeForbiddenError(
                f"The data is gone from Redis's memory, but Redis forbids {' and '.join(forbidden)}, so its "
                "files keep a copy until they are rewritten. Allow that, or ask its provider to do it."
            )

    def probe(self, size: int) -> None:
        self._link.write("EVAL", _PROBE, 1, "cotakt:probe", bytes(size))

    def lease(self, sites: Collection[str], seconds: float) -> set[str]:
        names = list(sites)
        keys = [f"cotakt:lease:{site}" for site in names]
        with self._link.failures():
            held = self._redis.eval(_LEASE, len(keys), *keys, self._holder, round(seconds * 1000))
        return {names[index] for index in held}

    def close(self) -> None:
        self._redis.close()

    def _note(self, site: str, position: int, entry: bytes) -> None:
        self._newest[site] = position, hashlib.sha1(entry, usedforsecurity=False).hexdigest()

    def _write(self, script: str, site: str, position: int | None, *more: bytes | int) -> Any:
        return self._link.write(*_command(script, site, position, *more))

    def _rewrite(self, command: str, status: str) -> bool:
        """False if Redis forbids the command."""
        self._until_idle()  # One that is under way began too early.
        try:
            self._redis.execute_command(command)
        except redis.ResponseError as error:
            if isinstance(error, redis.exceptions.NoPermissionError) or "unknown command" in str(error):
                return False
            raise
        if self._until_idle()[status] != "ok":
            raise StoreError(f"Redis's {command} failed; see its log.")
        return True

    def _until_idle(self) -> Any:
        give_up = time.monotonic() + _PURGE_SECONDS
        while time.monotonic() < give_up:
            info = self._redis.info("persistence")
            if not any(
                info[n]
                for n in ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")
            ):
                return info
            time.sleep(0.02)
        raise StoreError(f"Redis has not finished rewriting its files in {_PURGE_SECONDS} s.")


def _command(script: str, site: str, position: int | None, *more: bytes | int | str) -> tuple[object, ...]:
    keys = _HEADS, f"cotakt:site:{site}", f"cotakt:log:{site}", _PURGES
    return "EVAL", _PRELUDE + script, len(keys), *keys, site, "" if position is None else position, *more
