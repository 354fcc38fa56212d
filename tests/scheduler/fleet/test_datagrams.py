from hypothesis import given, settings
from hypothesis import strategies as st

from cotakt_scheduler.fleet.runtime.datagrams import OVERHEAD_BYTES, Authenticator, Topic

KEY = b"k" * 32


def seal(me, key=KEY, context=b"site", started=0):
    return Authenticator(key, context, me, skew=5, now=started)


def test_a_datagram_is_taken_once_and_in_order():
    sender, listener = seal(1), seal(2)
    first, second, third = (sender.sign(Topic.POLICY, bytes([number]), 100) for number in range(3))
    assert len(first) == 1 + OVERHEAD_BYTES
    assert listener.verify(second, 100) == (Topic.POLICY, 1, b"\1")
    assert listener.verify(second, 100) is listener.verify(first, 100) is sender.verify(third, 100) is None
    assert listener.verify(third, 100)


def test_a_recording_is_worthless_later_and_after_a_restart():
    early_clock = seal(1).sign(Topic.DONE, b"x", 104)
    assert seal(2).verify(early_clock, 100)
    assert seal(2, started=100).verify(early_clock, 101) is None
    assert seal(2).verify(early_clock, 110) is seal(2).verify(early_clock, 98) is None


def test_another_key_or_site_is_not_heard():
    data = seal(1).sign(Topic.POLICY, b"abc", 100)
    assert seal(2, key=b"x" * 32).verify(data, 100) is seal(2, context=b"other").verify(data, 100) is None


def test_why_a_peer_is_not_heard_is_said_once(caplog):
    listener = seal(2)
    for now in (100, 101):
        listener.verify(seal(1, key=b"x" * 32).sign(Topic.POLICY, b"", now), now)
        listener.verify(seal(1).sign(Topic.POLICY, b"", now - 60), now)
    key, clock = caplog.messages
    assert "another key" in key and "--skew" in clock


@settings(derandomize=True, max_examples=100)
@given(st.binary(max_size=24), st.integers(0, 999), st.integers(1, 255))
def test_any_change_is_noticed(payload, position, flip):
    data, listener = seal(1).sign(Topic.POLICY, payload, 100), seal(2)
    changed = bytearray(data)
    changed[position % len(data)] ^= flip
    assert listener.verify(bytes(changed), 100) is listener.verify(data[: position % len(data)], 100) is None
    assert listener.verify(data, 100).payload == payload
