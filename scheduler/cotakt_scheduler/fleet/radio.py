"""The bytes of a `RadioMessage`: one that says whether the rest is deflated, and then the rest."""

import zlib
from functools import lru_cache

from google.protobuf.message import DecodeError

from cotakt.v1 import RadioMessage

_PLAIN, _DEFLATED, _RAW = b"\0", b"\1", -15
_WORTH_DEFLATING, _LARGEST = 100, 2**20


def encode(message: RadioMessage) -> bytes:
    data = message.SerializeToString(deterministic=True)
    if len(data) >= _WORTH_DEFLATING and len(packed := zlib.compress(data, wbits=_RAW)) < len(data):
        return _DEFLATED + packed
    return _PLAIN + data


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
