"""Connections to Redis, and what makes a write on them durable."""

import contextlib
import logging
from collections.abc import Iterator
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from cotakt_scheduler.server.stores import StoreError

_log = logging.getLogger("cotakt")
# With any other value, Redis can answer a write that it then loses.
REQUIRED = {
    "appendonly": "yes",
    "appendfsync": "always",
    "no-appendfsync-on-rewrite": "no",
    "maxmemory-policy": "noeviction",
}
_MOST_CONNECTIONS, _WAIT_SECONDS, _CONFIRM_MILLISECONDS = 64, 10, 3000
# The DEL lets the script go on at `maxmemory`.
_MARK = "redis.call('DEL', KEYS[1]) redis.call('SET', KEYS[1], '')"
_UNCHECKED_SYNC = (
    "Redis allows neither CONFIG GET nor WAITAOF, so it cannot show that it syncs each write. "
    'Set "appendfsync always" with its provider, or use Redis 7.2 or later.'
)


class UnsafeRedisError(redis.RedisError):
    """Raised for each new connection, since a Redis may come back with other settings."""


class RedisLink:
    def __init__(self, url: str, *, to_read: bool) -> None:
        # A call waits for a free connection, since each site's thread needs one while Redis pauses.
        self._pool = redis.BlockingConnectionPool.from_url(
            url,
            max_connections=_MOST_CONNECTIONS,
            timeout=_WAIT_SECONDS,
            socket_connect_timeout=_WAIT_SECONDS / 2,
            socket_timeout=_WAIT_SECONDS,
            retry=Retry(NoBackoff(), 0),
            redis_connect_func=None if to_read else self._check,
        )
        self.client: Any = redis.Redis.from_pool(self._pool)
        self._replicas, self._waits_for_sync, self._has_warned = 0, False, False
        self._is_confirmed = True

    @contextlib.contextmanager
    def failures(self) -> Iterator[None]:
        try:
            yield
        except redis.RedisError as error:
            if isinstance(error, redis.ReadOnlyError):  # After a failover, the address may name another.
                self._pool.disconnect(inuse_connections=False)
            raise StoreError(f"The Redis store failed: {error}") from error

    def write(self, *command: object) -> Any:
        """Returns the reply once the write is on Redis's disk, and on every replica that is online."""
        with self.failures():
            reply, is_confirmed = self._send(*command)
            self._is_confirmed &= is_confirmed
        self.confirm()
        return reply

    def confirm(self) -> None:
        """Raises StoreError while an earlier write is unconfirmed, lest its repeat be taken as safe."""
        if not self._is_confirmed:
            with self.failures():  # Redis waits for a connection's own writes, and so for all before them.
                if not self._send("EVAL", _MARK, 1, "cotakt:confirmed")[1]:
                    raise StoreError("A replica of Redis, or its disk, has not confirmed a write in time.")
            self._is_confirmed = True

    def _send(self, *command: object) -> tuple[Any, bool]:
        batch, syncs = self.client.pipeline(transaction=False), self._waits_for_sync
        batch.execute_command(*command)
        batch.execute_command("WAIT", self._replicas, _CONFIRM_MILLISECONDS)
        batch.info("replication")
        if syncs:
            batch.execute_command("WAITAOF", 1, 0, _CONFIRM_MILLISECONDS)
        reply, copies, replication, *synced = batch.execute(raise_on_error=False)
        for error in (reply, replication, *synced):
            if isinstance(error, Exception):
                raise error
        self._replicas = _online_replicas(replication)
        if self._replicas and isinstance(copies, Exception):
            raise UnsafeRedisError(f"Redis has replicas, so it must allow WAIT: {copies}")
        is_copied = not self._replicas or copies >= self._replicas
        return reply, is_copied and all(local for local, _ in synced)

    def _check(self, connection: Any) -> None:
        connection.on_connect()
        info = _info(connection)
        if info.get("cluster_enabled") == "1":
            raise UnsafeRedisError("Redis Cluster is not supported; give a Redis with one primary")
        try:
            found = {name: _setting(connection, name) for name in REQUIRED}
        except (redis.ResponseError, LookupError):  # Managed services forbid CONFIG, or hide settings.
            found = {"appendonly": "yes" if info.get("aof_enabled") == "1" else "no"}
            found["maxmemory-policy"] = info.get("maxmemory_policy", "")
        wrong = [
            f'"{n} {REQUIRED[n]}" (it is "{value}")' for n, value in found.items() if value != REQUIRED[n]
        ]
        if wrong:
            raise UnsafeRedisError(f"Redis could lose acknowledged events; set {', '.join(wrong)}")
        self._waits_for_sync = found != REQUIRED and _allows(connection, "WAITAOF", 0, 0, 1)
        if found != REQUIRED and not self._waits_for_sync and not self._has_warned:
            self._has_warned = True
            _log.warning(_UNCHECKED_SYNC)


def _online_replicas(replication: dict[str, Any]) -> int:
    return sum(isinstance(each, dict) and each.get("state") == "online" for each in replication.values())


def _reply(connection: Any, *command: object) -> Any:
    connection.send_command(*command)
    return connection.read_response()


def _info(connection: Any) -> dict[str, str]:
    lines = bytes(_reply(connection, "INFO")).decode(errors="replace").splitlines()
    return dict(line.partition(":")[::2] for line in lines)


def _setting(connection: Any, name: str) -> str:
    reply = _reply(connection, "CONFIG", "GET", name)
    return bytes(reply[name.encode()] if isinstance(reply, dict) else reply[1]).decode()


def _allows(connection: Any, *command: object) -> bool:
    try:
        _reply(connection, *command)
    except redis.ResponseError:
        return False
    return True
