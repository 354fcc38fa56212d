"""Authenticated datagrams between robots. They are not encrypted.

One is the time in milliseconds (6 bytes), the payload, and the first 12 bytes of an HMAC-SHA256 of both. A
listener takes each only once, and only near its own clock, so a replayed datagram is ignored.
"""

import hmac
import logging
import socket
from collections.abc import Iterator, Sequence
from pathlib import Path

from cotakt_scheduler.fleet.radio import LONGEST_PAYLOAD
from cotakt_scheduler.formats.files import read_bytes, refusal

_log = logging.getLogger("cotakt")
_HEAD_BYTES, _TAG_BYTES, _SHORTEST_KEY = 6, 12, 32
OVERHEAD_BYTES = _HEAD_BYTES + _TAG_BYTES
_MOST_AT_ONCE = 4096  # A flood must not hold up the agent's loop.
Address = tuple[str, int]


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
    """Signs and verifies the datagrams of one site. `skew` is how far clocks may differ, in seconds."""

    def __init__(self, key: bytes, site: str, skew: float) -> None:
        self._key, self._skew = hmac.digest(key, f"cotakt fleet 2/{site}".encode(), "sha256"), skew
        self._seen: dict[bytes, float] = {}  # By tag, until when it would pass as fresh.
        self._stamp, self._warnings = 0, _Warnings()

    def sign(self, payload: bytes, now: float) -> bytes:
        stamp = round(1000 * now)
        self._stamp = self._stamp + 1 if self._stamp - 1000 < stamp <= self._stamp else stamp
        body = self._stamp.to_bytes(_HEAD_BYTES) + payload
        return body + self._tag(body)

    def verify(self, data: bytes, now: float) -> bytes | None:
        """The payload, unless the datagram is to be ignored."""
        body, tag = data[:-_TAG_BYTES], data[-_TAG_BYTES:]
        if len(body) < _HEAD_BYTES or not hmac.compare_digest(tag, self._tag(body)):
            self._warnings.warn_once("Ignoring datagrams made with another key, site id or release.")
            return None
        if abs((stamp := int.from_bytes(body[:_HEAD_BYTES]) / 1000) - now) > self._skew:
            self._warnings.warn_once("Ignoring datagrams whose time is over --skew from this clock.")
            return None
        if tag in self._seen:
            return None
        while self._seen and self._seen[oldest := next(iter(self._seen))] < now:
            del self._seen[oldest]
        self._seen[tag] = stamp + self._skew
        return body[_HEAD_BYTES:]

    def _tag(self, body: bytes) -> bytes:
        return hmac.digest(self._key, body, "sha256")[:_TAG_BYTES]


class Transceiver:
    """A UDP socket that never blocks. A peer may be a broadcast address."""

    def __init__(self, listen: Address, peers: Sequence[Address]) -> None:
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

    def send(self, data: bytes, to: Address | None = None) -> None:
        for peer in [to] if to else self._peers:
            try:
                self._socket.sendto(data, peer)
            except OSError as error:  # The protocol tolerates lost datagrams.
                self._warnings.warn_once(f"Cannot send to {peer[0]}:{peer[1]}: {error.strerror}.")

    def receive(self) -> Iterator[tuple[bytes, Address]]:
        for _ in range(_MOST_AT_ONCE):
            try:
                yield self._socket.recvfrom(OVERHEAD_BYTES + LONGEST_PAYLOAD)
            except OSError:
                return
