"""Authenticated datagrams between peers. They are not encrypted.

One is its topic (1 byte), its sender's number (2), the time in milliseconds (6), the payload, and the first
12 bytes of an HMAC-SHA256 of all that. A listener takes each sender's times in rising order and only near its
own clock, so a replayed datagram is ignored.
"""

import enum
import hmac
import logging
import socket
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cotakt_scheduler.formats.files import read_bytes, refusal

_log = logging.getLogger("cotakt")
_HEAD_BYTES, _TAG_BYTES, _SHORTEST_KEY = 9, 12, 32
OVERHEAD_BYTES, LONGEST_PAYLOAD = _HEAD_BYTES + _TAG_BYTES, 1200
_MOST_AT_ONCE = 4096  # A flood must not hold up the agent's loop.


class Topic(enum.IntEnum):
    POLICY = 1  # The policy's message.
    ASKING = 2  # Are these tasks done?
    DONE = 3


class Datagram(NamedTuple):
    topic: int
    sender: int
    payload: bytes


def read_key(path: Path) -> bytes:
    if len(key := read_bytes(path).strip()) < _SHORTEST_KEY:
        raise refusal(
            f"must hold at least {_SHORTEST_KEY} bytes; make it with `openssl rand -hex 32`", str(path)
        )
    return key


class _Warnings:
    """Logs each warning once. Without them, robots that cannot hear one another would only seem slow."""

    def __init__(self) -> None:
        self._logged: set[str] = set()

    def warn_once(self, warning: str) -> None:
        if warning not in self._logged:
            self._logged.add(warning)
            _log.warning(warning)


class Authenticator:
    """Signs and verifies datagrams.

    `context` is whatever peers must agree on. `skew` is how far their clocks may differ, in seconds.
    """

    def __init__(self, key: bytes, context: bytes, me: int, skew: float, now: float) -> None:
        self._key, self._me, self._skew = hmac.digest(key, context, "sha256"), me, skew
        self._latest, self._warnings = {me: 0}, _Warnings()
        self._earliest = 1000 * (now + skew)  # Anything earlier might have been taken before a restart.

    def sign(self, topic: Topic, payload: bytes, now: float) -> bytes:
        stamp = self._latest[self._me] = max(round(1000 * now), self._latest[self._me] + 1)
        body = bytes([topic]) + self._me.to_bytes(2) + stamp.to_bytes(6) + payload
        return body + self._tag(body)

    def verify(self, data: bytes, now: float) -> Datagram | None:
        body, tag = data[:-_TAG_BYTES], data[-_TAG_BYTES:]
        if len(body) < _HEAD_BYTES or not hmac.compare_digest(tag, self._tag(body)):
            self._warnings.warn_once("Ignoring datagrams made with another key, weights or site definition.")
            return None
        sender, stamp = int.from_bytes(body[1:3]), int.from_bytes(body[3:_HEAD_BYTES])
        if sender == self._me or stamp <= self._latest.get(sender, 0):
            return None
        if abs(stamp / 1000 - now) > self._skew:
            self._warnings.warn_once("Ignoring datagrams whose time is over --skew from this clock.")
            return None
        if stamp <= self._earliest:
            return None
        self._latest[sender] = stamp
        return Datagram(body[0], sender, body[_HEAD_BYTES:])

    def _tag(self, body: bytes) -> bytes:
        return hmac.digest(self._key, body, "sha256")[:_TAG_BYTES]


class Transceiver:
    """A UDP socket that never blocks. A peer may be a broadcast address."""

    def __init__(self, listen: tuple[str, int], peers: Sequence[tuple[str, int]]) -> None:
        self._peers, self._warnings = peers, _Warnings()
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        self._socket.setblocking(False)
        try:
            self._socket.bind(listen)
        except OSError as error:
            self.close()
            raise refusal(
                f"cannot listen on port {listen[1]} of {listen[0]}: {error.strerror}", "--listen"
            ) from None

    def close(self) -> None:
        self._socket.close()

    def send(self, data: bytes) -> None:
        for peer in self._peers:
            try:
                self._socket.sendto(data, peer)
            except OSError as error:  # The policy tolerates lost datagrams.
                self._warnings.warn_once(f"Cannot send to {peer[0]}:{peer[1]}: {error.strerror}.")

    def receive(self) -> Iterator[bytes]:
        for _ in range(_MOST_AT_ONCE):
            try:
                yield self._socket.recv(OVERHEAD_BYTES + LONGEST_PAYLOAD)
            except OSError:
                return
