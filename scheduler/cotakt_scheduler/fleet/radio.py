"""The bytes of a `RadioMessage`: one that says whether the rest is deflated, and then the rest."""

import copy
import zlib
from functools import lru_cache

from google.protobuf.message import DecodeError

from cotakt.v1 import RadioMessage

_PLAIN, _DEFLATED, _RAW = b"\0", b"\1", -15
_WORTH_DEFLATING, _LARGEST = 100, 2**20
LONGEST_PAYLOAD = 60_000


def encode(message: RadioMessage) -> bytes:
    data = message.SerializeToString(deterministic=True)
    if len(data) >= _WORTH_DEFLATING and len(packed := zlib.compress(data, wbits=_RAW)) < len(data):
        return _DEFLATED + packed
    return _PLAIN + data


def fits(message: RadioMessage, spare: int = 0) -> bool:
    """Whether it can be sent and read as one datagram, with `spare` bytes left."""
    size = message.ByteSize() + spare
    return size < LONGEST_PAYLOAD or (size <= _LARGEST and len(encode(message)) + spare <= LONGEST_PAYLOAD)


def in_parts(message: RadioMessage) -> list[RadioMessage]:
    """Shares out the tasks of one that is too long, each with its ownership. All else comes last."""
    if fits(message) or len(message.tasks) < 2:
        return [message]
    rest, first = copy.deepcopy(message), RadioMessage()
    first.sender, first.revision = message.sender, message.revision
    first.is_unable, first.charger = message.is_unable, message.charger
    first.tasks.extend(message.tasks[: (half := len(message.tasks) // 2)])
    del rest.tasks[:half], rest.ownerships[:]
    marks = {each.mark for each in first.tasks}
    for each in message.ownerships:
        (first if each.mark in marks else rest).ownerships.append(each)
    return [*in_parts(first), *in_parts(rest)]


@lru_cache(maxsize=64)
def decode(payload: bytes) -> RadioMessage:
    """An empty message if it cannot be read. Simulated robots share the result, so it must not be changed."""
    try:
        is_deflated, data = payload[:1] == _DEFLATED, payload[1:]
        return RadioMessage.FromString(
            zlib.decompressobj(_RAW).decompress(data, _LARGEST) if is_deflated else data
        )
    except (DecodeError, zlib.error):
        return RadioMessage()
