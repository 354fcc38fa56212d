"""Packs, unpacks and stores messages. A message is a few records, each about one place.

A record is three bytes, or four where there are over 128 places. It has the place's number, a bit for
whether the sender has the place in sight, four bits for the kinds of agent that it is addressed to, and
four values of three bits each, whose meaning is learnt.
"""

from typing import NamedTuple

import numpy as np

from cotakt_models.fleet.percepts import KINDS, TICK, Array, FleetSetup, Inbox

VALUES, LEVELS = 4, 8
SLOTS, WITNESS = 5, 0  # Records kept for each place, and the slot of the latest from someone who saw it.
LIFETIME = 90.0  # Seconds.
MOST_PLACES = 2**15
_OTHER_KINDS_AGE = 10.0  # Seconds added to a record's age, for eviction, if its sender is of another kind.
_VALUE_SHIFTS, _AUDIENCE_SHIFTS = 3 * np.arange(VALUES), 12 + np.arange(len(KINDS))
_SIGHT_SHIFT, _PLACE_SHIFT = 16, 17


class Records(NamedTuple):
    owner: Array  # The index of its sender when packing, and of its message when unpacking.
    place: Array
    in_sight: Array
    audience: Array  # [record, kind]
    levels: Array  # [record, value]


def record_bytes(setup: FleetSetup) -> int:
    return 3 if setup.places.shape[1] <= 128 else 4


def pack(records: Records, setup: FleetSetup) -> tuple[Array, Array]:
    """Each agent's bytes, and their number. The records are sorted by sender and fit the budget."""
    size, count = record_bytes(setup), len(setup.number)
    words = records.place.astype(np.int64) << _PLACE_SHIFT
    words += records.in_sight.astype(np.int64) << _SIGHT_SHIFT
    words += (records.audience << _AUDIENCE_SHIFTS).sum(axis=1)
    words += (records.levels << _VALUE_SHIFTS).sum(axis=1)
    turn = np.arange(len(words)) - np.searchsorted(records.owner, records.owner)
    data = np.zeros((count, setup.byte_budget), np.uint8)
    for byte in range(size):
        data[records.owner, turn * size + byte] = (words >> 8 * byte) & 255
    return data, np.bincount(records.owner, minlength=count) * size


def unpack(inbox: Inbox, setup: FleetSetup) -> Records:
    size = record_bytes(setup)
    message, turn = np.nonzero(np.arange(inbox.data.shape[1] // size) < (inbox.length // size)[:, None])
    octets = inbox.data[message[:, None], turn[:, None] * size + np.arange(size)].astype(np.int64)
    words = (octets << 8 * np.arange(size)).sum(axis=1, keepdims=True)
    audience = (words >> _AUDIENCE_SHIFTS) & 1 == 1
    place, in_sight = words[:, 0] >> _PLACE_SHIFT, (words[:, 0] >> _SIGHT_SHIFT) & 1 == 1
    return Records(message, place, in_sight, audience, (words >> _VALUE_SHIFTS) % LEVELS)


class Mailbox:
    """For each place, the latest records of the last few senders. Arrays are [agent, place, slot].

    The latest record from a sender who saw the place has a slot of its own, so that others cannot evict it.
    """

    def __init__(self, setup: FleetSetup) -> None:
        self._setup, self._kind = setup, setup.kind
        shape = (*setup.places.shape[:2], SLOTS)
        self.sender = np.full(shape, -1, np.int32)
        self.sent_at = np.full(shape, -np.inf, np.float32)
        self.levels = np.zeros((*shape, VALUES), np.int8)
        self.latest = np.full(shape[:2], -np.inf, np.float32)

    def receive(self, inbox: Inbox, time: float) -> None:
        records = unpack(inbox, self._setup)
        listener, sender = inbox.listener[records.owner], inbox.sender[records.owner]
        wanted = records.audience[np.arange(len(listener)), self._kind[listener]]
        waiting = np.flatnonzero(wanted & (records.place < self.sender.shape[1]))
        while len(waiting):  # Records about one place take their slots in turn.
            _, first = np.unique(listener[waiting] * MOST_PLACES + records.place[waiting], return_index=True)
            now, waiting = waiting[first], np.delete(waiting, first)
            for record, slot in self.slots_for(
                listener[now], records.place[now], sender[now], records.in_sight[now]
            ):
                at = listener[now[record]], records.place[now[record]], slot
                self.sender[at], self.levels[at] = sender[now[record]], records.levels[now[record]]
                self.sent_at[at] = self.latest[at[:2]] = time - TICK

    def slots_for(
        self, listener: Array, place: Array, sender: Array, in_sight: Array
    ) -> list[tuple[Array, Array]]:
        """Which records go to which slots. One replaces its sender's earlier record, or else the oldest."""
        senders, sent_at = self.sender[listener, place, 1:], self.sent_at[listener, place, 1:]
        is_other_kind = self._setup.roster[listener[:, None], senders] != self._kind[listener, None]
        priority = np.where(
            senders == sender[:, None], -np.inf, np.maximum(sent_at, -1e9) - _OTHER_KINDS_AGE * is_other_kind
        )
        witnessed = np.flatnonzero(in_sight)
        return [
            (np.arange(len(place)), 1 + priority.argmin(axis=1)),
            (witnessed, np.full_like(witnessed, WITNESS)),
        ]
