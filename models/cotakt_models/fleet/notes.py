"""A message is a few notes, each about one place. What a note says there is learnt.

On the air a note is three bytes, or four where there are over 128 places. It has the place's number, a bit
for whether the sender has the place in sight, four bits for the kinds of agent that it is addressed to, and
four values of three bits each.
"""

from typing import NamedTuple

import numpy as np

from cotakt_models.fleet.percepts import KINDS, TICK, Array, Briefing, Inbox

VALUES, LEVELS = 4, 8
SLOTS, WITNESS = 5, 0  # Notes kept for each place, and the slot of the latest from someone who saw it.
LIFETIME = 90.0  # Seconds.
MOST_PLACES = 2**15
_OTHER_KINDS_AGE = 10.0  # Seconds added to a note's age, when making room, if it is not from a rival.
_VALUE_SHIFTS, _AUDIENCE_SHIFTS = 3 * np.arange(VALUES), 12 + np.arange(len(KINDS))
_SIGHT_SHIFT, _PLACE_SHIFT = 16, 17


class Notes(NamedTuple):
    owner: Array  # The index of its sender when packing, and of its message when unpacking.
    place: Array
    in_sight: Array
    audience: Array  # [note, kind]
    levels: Array  # [note, value]


def note_bytes(briefing: Briefing) -> int:
    return 3 if briefing.places.shape[1] <= 128 else 4


def pack(notes: Notes, briefing: Briefing) -> tuple[Array, Array]:
    """Each agent's bytes, and their number. The notes are sorted by sender and fit the budget."""
    size, count = note_bytes(briefing), len(briefing.number)
    words = (notes.place.astype(np.int64) << _PLACE_SHIFT) + (notes.in_sight.astype(np.int64) << _SIGHT_SHIFT)
    words += (notes.audience << _AUDIENCE_SHIFTS).sum(axis=1) + (notes.levels << _VALUE_SHIFTS).sum(axis=1)
    turn = np.arange(len(words)) - np.searchsorted(notes.owner, notes.owner)
    data = np.zeros((count, briefing.byte_budget), np.uint8)
    for byte in range(size):
        data[notes.owner, turn * size + byte] = (words >> 8 * byte) & 255
    return data, np.bincount(notes.owner, minlength=count) * size


def unpack(mail: Inbox, briefing: Briefing) -> Notes:
    size = note_bytes(briefing)
    message, turn = np.nonzero(np.arange(mail.data.shape[1] // size) < (mail.length // size)[:, None])
    spelling = mail.data[message[:, None], turn[:, None] * size + np.arange(size)].astype(np.int64)
    words = (spelling << 8 * np.arange(size)).sum(axis=1, keepdims=True)
    audience = (words >> _AUDIENCE_SHIFTS) & 1 == 1
    place, in_sight = words[:, 0] >> _PLACE_SHIFT, (words[:, 0] >> _SIGHT_SHIFT) & 1 == 1
    return Notes(message, place, in_sight, audience, (words >> _VALUE_SHIFTS) % LEVELS)


class Mailbox:
    """For each place, the latest notes of the last few senders. Arrays are [agent, place, slot].

    A witness's note has a slot of its own too, so that in a large fleet hearsay cannot crowd it out.
    """

    def __init__(self, briefing: Briefing) -> None:
        self._briefing, self._kind = briefing, briefing.kind
        shape = (*briefing.places.shape[:2], SLOTS)
        self.sender = np.full(shape, -1, np.int32)
        self.sent_at = np.full(shape, -np.inf, np.float32)
        self.levels = np.zeros((*shape, VALUES), np.int8)
        self.latest = np.full(shape[:2], -np.inf, np.float32)

    def receive(self, mail: Inbox, time: float) -> None:
        notes = unpack(mail, self._briefing)
        listener, sender = mail.listener[notes.owner], mail.sender[notes.owner]
        wanted = notes.audience[np.arange(len(listener)), self._kind[listener]]
        waiting = np.flatnonzero(wanted & (notes.place < self.sender.shape[1]))
        while len(waiting):  # Notes about one place take their slots in turn.
            _, first = np.unique(listener[waiting] * MOST_PLACES + notes.place[waiting], return_index=True)
            now, waiting = waiting[first], np.delete(waiting, first)
            for note, slot in self.slots_for(
                listener[now], notes.place[now], sender[now], notes.in_sight[now]
            ):
                at = listener[now[note]], notes.place[now[note]], slot
                self.sender[at], self.levels[at] = sender[now[note]], notes.levels[now[note]]
                self.sent_at[at] = self.latest[at[:2]] = time - TICK

    def slots_for(
        self, listener: Array, place: Array, sender: Array, in_sight: Array
    ) -> list[tuple[Array, Array]]:
        """Which notes go to which slots. One replaces its sender's earlier note, or else the oldest."""
        senders, sent_at = self.sender[listener, place, 1:], self.sent_at[listener, place, 1:]
        is_other_kind = self._briefing.roster[listener[:, None], senders] != self._kind[listener, None]
        worth = np.where(
            senders == sender[:, None], -np.inf, np.maximum(sent_at, -1e9) - _OTHER_KINDS_AGE * is_other_kind
        )
        witnessed = np.flatnonzero(in_sight)
        return [
            (np.arange(len(place)), 1 + worth.argmin(axis=1)),
            (witnessed, np.full_like(witnessed, WITNESS)),
        ]
