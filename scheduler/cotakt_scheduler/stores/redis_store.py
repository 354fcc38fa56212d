"""The store in a Redis server, which replicas share. Each operation is one script, and so atomic."""

import contextlib
import secrets
import time
from collections.abc import Collection, Iterator
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.stores import ENTRIES_KEPT, StoreError, Tail, first_position

LAYOUT = b"1"
# With any other value, Redis can answer a write that it then loses.
REQUIRED = {
    "appendonly": "yes",
    "appendfsync": "always",
    "no-appendfsync-on-rewrite": "no",
    "maxmemory-policy": "noeviction",
}
_HEADS, _PURGE_SECONDS = "cotakt:heads", 300
_PRELUDE = """
local heads, site, log, id, at = KEYS[1], KEYS[2], KEYS[3], ARGV[1], tonumber(ARGV[2])
local head, base = tonumber(redis.call('HGET', heads, id)), tonumber(redis.call('HGET', site, 'base'))
"""
_READ = """
if not head then return false end
local snapshot = ''
if not at or at > head or at < head - redis.call('LLEN', log) then
  snapshot, at = redis.call('HGET', site, 'snapshot'), base
end
return {snapshot, at < head and redis.call('LRANGE', log, at - head, -1) or {}, head}
"""
_APPEND = """
if head ~= at then return false end
redis.call('RPUSH', log, ARGV[3])
return redis.call('HINCRBY', heads, id, 1)
"""
_REPLACE = """
if head ~= at then return false end
redis.call('HSET', site, 'base', ARGV[4], 'snapshot', ARGV[3])
redis.call('HSET', heads, id, ARGV[4])
redis.call('DEL', log)
return tonumber(ARGV[4])
"""
_COMPACT = """
if not head or at < base or at > head then return false end
redis.call('HSET', site, 'base', ARGV[2], 'snapshot', ARGV[3])
redis.call('LTRIM', log, at - head - tonumber(ARGV[4]), -1)
"""
_DELETE = """
if head ~= at then return false end
redis.call('HDEL', heads, id)
return redis.call('DEL', site, log)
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


class UnsafeRedisError(redis.RedisError):
    """Raised for each new connection, since a Redis may come back with other settings."""


class RedisStore:
    def __init__(self, url: str) -> None:
        self._holder = secrets.token_hex(16)
        try:
            self._redis: Any = redis.Redis.from_url(
                url,
                socket_connect_timeout=2,
                socket_timeout=10,
                retry=Retry(NoBackoff(), 0),
                redis_connect_func=_check_settings,
            )
            self._redis.set("cotakt:format", LAYOUT, nx=True)
            layout: Any = self._redis.get("cotakt:format")
        except redis.AuthenticationError:
            cause = "Redis wants another password; give it as in redis://:PASSWORD@HOST:PORT"
            raise InputError([Fault("--redis", cause)]) from None
        except (ValueError, redis.RedisError) as error:
            raise InputError([Fault("--redis", str(error))]) from None
        if layout != LAYOUT:
            cause = f"the data has format {layout.decode()}, and this release reads 1; upgrade Cotakt"
            raise InputError([Fault("--redis", cause)])

    def heads(self) -> dict[str, int]:
        with _failures():
            return {site.decode(): int(head) for site, head in self._redis.hgetall(_HEADS).items()}

    def read(self, site: str, after: int | None) -> Tail | None:
        found = self._run(_READ, site, after)
        return Tail(found[0] or None, found[1], found[2]) if found else None

    def append(self, site: str, head: int, entry: bytes) -> int | None:
        return head + 1 if self._run(_APPEND, site, head, entry) else None

    def replace(self, site: str, head: int | None, snapshot: bytes) -> int | None:
        position = first_position() if head is None else head + 1
        return position if self._run(_REPLACE, site, head, snapshot, position) else None

    def compact(self, site: str, position: int, snapshot: bytes) -> None:
        self._run(_COMPACT, site, position, snapshot, ENTRIES_KEPT)

    def delete(self, site: str, head: int) -> bool:
        return bool(self._run(_DELETE, site, head))

    def purge(self) -> None:
        """The append-only file holds every write since its last rewrite, and a dump may be older."""
        with _failures():
            self._rewrite("BGREWRITEAOF", "aof_last_bgrewrite_status")
            if self._redis.config_get("save")["save"] or self._redis.info("persistence").get("rdb_saves"):
                self._rewrite("BGSAVE", "rdb_last_bgsave_status")

    def lease(self, sites: Collection[str], seconds: float) -> set[str]:
        names = list(sites)
        keys = [f"cotakt:lease:{site}" for site in names]
        with _failures():
            held = self._redis.eval(_LEASE, len(keys), *keys, self._holder, round(seconds * 1000))
        return {names[index] for index in held}

    def close(self) -> None:
        self._redis.close()

    def _run(self, script: str, site: str, position: int | None, *more: bytes | int) -> Any:
        keys, at = (_HEADS, f"cotakt:site:{site}", f"cotakt:log:{site}"), "" if position is None else position
        with _failures():
            return self._redis.eval(_PRELUDE + script, len(keys), *keys, site, at, *more)

    def _rewrite(self, command: str, status: str) -> None:
        self._until_idle()  # One that is under way began too early.
        self._redis.execute_command(command)
        if self._until_idle()[status] != "ok":
            raise StoreError(f"Redis's {command} failed; see its log.")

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


def _check_settings(connection: Any) -> None:
    connection.on_connect()
    wrong = []
    for name, needed in REQUIRED.items():
        connection.send_command("CONFIG", "GET", name)
        try:
            reply = connection.read_response()
        except redis.ResponseError as error:
            raise UnsafeRedisError(
                f"Redis must allow CONFIG GET, to show that it is durable: {error}"
            ) from None
        value = [*reply.values()] if isinstance(reply, dict) else reply[1:]
        if (found := b"".join(value).decode()) != needed:
            wrong.append(f'"{name} {needed}" (it is "{found}")')
    if wrong:
        raise UnsafeRedisError(f"Redis could lose acknowledged events; set {', '.join(wrong)}")


@contextlib.contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        raise StoreError(f"The Redis store failed: {error}") from error
