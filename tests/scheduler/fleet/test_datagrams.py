import random

import pytest

from cotakt.v1 import RadioMessage
from cotakt_scheduler.fleet.radio import LONGEST_PAYLOAD, decode, encode, in_parts
from cotakt_scheduler.fleet.runtime.datagrams import OVERHEAD_BYTES, Authenticator

KEY, NOW = b"k" * 32, 1_800_000_000.0


def test_a_datagram_is_taken_once_and_only_while_it_is_fresh():
    sender, listener = Authenticator(KEY, "site", 5), Authenticator(KEY, "site", 5)
    first, second, late = (sender.sign(b"hello", NOW) for _ in range(3))
    assert len(first) == OVERHEAD_BYTES + 5
    heard = [listener.verify(each, NOW + 1) for each in (second, first, first)]
    assert heard == [b"hello", b"hello", None]
    assert listener.verify(late, NOW + 6) is listener.verify(late, NOW - 6) is None


@pytest.mark.parametrize(("key", "site"), [(b"x" * 32, "site"), (KEY, "other")])
def test_another_fleet_is_ignored_and_the_log_says_so(key, site, caplog):
    assert Authenticator(key, site, 5).verify(Authenticator(KEY, "site", 5).sign(b"hello", NOW), NOW) is None
    assert "another key" in caplog.text


def test_no_changed_or_shortened_datagram_passes():
    data, listener = Authenticator(KEY, "site", 5).sign(b"hello", NOW), Authenticator(KEY, "site", 5)
    for index in range(len(data)):
        assert listener.verify(data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :], NOW) is None
        assert listener.verify(data[:index], NOW) is None


def test_a_long_message_is_deflated_and_an_unreadable_one_is_empty():
    message = RadioMessage(sender="tug", wanted=[7] * 100)
    assert decode(payload := encode(message)) == message and len(payload) < 50
    assert decode(b"\1junk") == decode(b"\0\xff") == decode(b"") == RadioMessage()


def test_tasks_that_do_not_fit_one_datagram_go_in_several_and_before_the_call_for_them():
    message, marks = RadioMessage(sender="tug", calls=[{"marks": [1]}]), list(range(1, 12))
    for mark in marks:
        message.ownerships.add(mark=mark)
        message.tasks.add(mark=mark, task={"id": random.Random(mark).randbytes(15_000).hex()})
    parts = in_parts(message)
    assert all(len(encode(each)) <= LONGEST_PAYLOAD and each.sender == "tug" for each in parts)
    assert [task.mark for each in parts for task in each.tasks] == marks and parts[-1].calls
    assert all([t.mark for t in each.tasks] == [o.mark for o in each.ownerships] for each in parts)
