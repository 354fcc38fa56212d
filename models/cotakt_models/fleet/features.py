"""Turns one agent's memory and mailbox into the network's inputs. Nothing here depends on the team's size."""

from typing import NamedTuple

import numpy as np

from cotakt_models.fleet.memory import Memory
from cotakt_models.fleet.messages import LIFETIME, WITNESS, Mailbox
from cotakt_models.fleet.percepts import AGE, DURATION, HELD, KINDS, NEEDS, NOWHERE, WAITING, Array

PLACE_FEATURES, RECORD_FEATURES, SENT_FEATURES = 28, 11, 8
_KIND = slice(0, len(KINDS))  # Of the place features.
_ONE_HOT = np.eye(len(KINDS), dtype=np.float32)


class CandidateFeatures(NamedTuple):
    """Features of the places that agents consider.

    Arrays begin [agent, candidate], and the last three go on [slot].
    """

    own: Array
    allowed: Array
    staleness: Array
    sender_kind: Array
    record_age: Array
    levels: Array


class RecordFeatures(NamedTuple):
    """Features of the received records that have not expired."""

    row: Array  # An index into [agent, candidate], flattened.
    slot: Array
    about: Array  # Who sent it and when.


def candidates(memory: Memory, mailbox: Mailbox, announced: Array, count: int) -> Array:
    """[agent, candidate]: its target, then the nearest places with a known job or a recent record."""
    told_since = np.where(mailbox.latest > memory.seen_at, memory.time - mailbox.latest, np.inf)
    rank = memory.distance + np.where(told_since <= LIFETIME, told_since, np.float32(1e6))
    rank = np.where((memory.sightings[..., DURATION] > 0) | announced, memory.distance, rank)
    rank[memory.has_seat()] *= 0.3
    going = memory.target != NOWHERE
    rank[going, memory.target[going]] = -1
    return np.argsort(rank, axis=1, kind="stable")[:, :count]


def candidate_features(memory: Memory, mailbox: Mailbox, places: Array) -> CandidateFeatures:
    at = memory.indices[:, None], places
    staleness = memory.time - memory.seen_at[at]
    sender_kind = memory.setup.roster[memory.indices[:, None, None], mailbox.sender[at]]
    own, age = _place_features(memory, places, staleness), memory.time - mailbox.sent_at[at]
    return CandidateFeatures(
        own, memory.allowed()[at], staleness, sender_kind.astype(np.int8), age, mailbox.levels[at]
    )


def _place_features(memory: Memory, places: Array, staleness: Array) -> Array:
    at = memory.indices[:, None], places
    job, distance, kind = np.moveaxis(memory.sightings[at], 2, 0), memory.distance[at], memory.kind
    seats, is_target = job[NEEDS].sum(axis=0), places == memory.target[:, None]
    rivals = job[WAITING.start + kind, memory.indices]
    columns = (
        *_ONE_HOT[kind].T[:, :, None],
        *np.minimum(job[NEEDS], 2),
        seats > 0,
        seats > 1,
        job[kind, memory.indices] > 0,
        np.minimum(rivals, 2),
        np.minimum(job[WAITING].sum(axis=0) - rivals, 2),
        _squash(job[AGE], 40),
        _squash(job[DURATION], 40),
        _squash(np.maximum(job[HELD] - staleness, 0), 30),
        _squash(distance, 30),
        np.exp(-distance / 6),
        _squash(memory.arrival()[at], 25),
        *np.moveaxis(np.tanh((memory.rival_posts[at] - distance[..., None]) / 25), 2, 0),
        np.exp(-memory.rival_posts[at][..., 0] / 40),
        staleness == 0,
        np.exp(-staleness / 10),
        _squash(staleness, 60),
        is_target,
        is_target * _squash(memory.waited, 20)[:, None],
        _squash(memory.percept.busy, 20)[:, None],
    )
    return _stack_features(columns, places.shape)


def record_features(view: CandidateFeatures) -> RecordFeatures:
    ages = view.record_age.reshape(-1, view.record_age.shape[-1])
    row, slot = np.nonzero(ages <= LIFETIME)
    age, kind = ages[row, slot], view.sender_kind.reshape(ages.shape)[row, slot]
    newer = sum(ages[row, other] < age for other in range(1, ages.shape[1]))
    columns = (
        *_ONE_HOT[kind].T,
        view.own.reshape(len(ages), -1)[:, _KIND][row, kind],
        _squash(age, 25),
        np.exp(-age / 5),
        np.clip((view.staleness.ravel()[row] - age) / 4, -1, 1),
        (newer == 0) | (slot == WITNESS),
        slot == WITNESS,
        (slot != WITNESS) & (ages[row, WITNESS] < age),
    )
    return RecordFeatures(row, slot, _stack_features(columns, row.shape))


class SentRecords:
    """What each agent last sent about each place, and when."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._at = np.full(shape, -1000, np.float32)
        self._job, self._arrival = np.zeros((2, *shape), np.float32)
        self._going = np.zeros(shape, bool)

    def is_announced(self, time: float) -> Array:
        """[agent, place]: whether it announced a job or a trip there, in a record that has not expired."""
        return np.asarray(((self._job > 0) | self._going) & (time - self._at < LIFETIME))

    def compare(self, memory: Memory, places: Array) -> Array:
        """[agent, candidate, feature]: what has changed since its last record about the place."""
        at = memory.indices[:, None], places
        job, going, there_at = self._now = _announcement(memory, places)
        age = memory.time - self._at[at]
        told_job, told_going = self._job[at] * (age < LIFETIME), self._going[at] & (age < LIFETIME)
        drift = (there_at - np.maximum(self._arrival[at], memory.time)) * told_going
        columns = (
            *(going, told_going, told_job > 0, told_job != job, told_going != going),
            *(np.exp(-age / 5), _squash(np.minimum(age, LIFETIME), 30), np.clip(drift / 10, -2, 2)),
        )
        return _stack_features(columns, places.shape)

    def update(self, agent: Array, candidate: Array, place: Array, time: float) -> None:
        self._at[agent, place] = time
        for kept, now in zip((self._job, self._going, self._arrival), self._now, strict=True):
            kept[agent, place] = now[agent, candidate]


def _announcement(memory: Memory, places: Array) -> tuple[Array, Array, Array]:
    at = memory.indices[:, None], places
    job = memory.sightings[..., DURATION][at]
    return job, places == memory.target[:, None], memory.time + memory.arrival()[at]


def _squash(value: Array, scale: float) -> Array:
    """Close to `value / scale` when small, and never over 3, however large the floor or long the job."""
    return np.asarray(3 * np.tanh(value / np.float32(3 * scale)))


def _stack_features(columns: tuple[Array | float, ...], shape: tuple[int, ...]) -> Array:
    stacked = np.empty((len(columns), *shape), np.float32)
    for index, column in enumerate(columns):
        stacked[index] = column
    return np.ascontiguousarray(np.moveaxis(stacked, 0, -1))
