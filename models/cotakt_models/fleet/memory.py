"""What each agent remembers having seen, and the habits that need no network."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from cotakt_models.fleet.percepts import (
    KINDS,
    NOWHERE,
    SIGHTING_COLUMNS,
    TICK,
    Array,
    Briefing,
    Percept,
    distances,
)

_LONG_AGO = 60.0  # How stale every place counts as at first.
_SCOUT = KINDS.index("scout")
AT_PLACE = 0.5  # Metres.


class Habits(NamedTuple):
    patience: float = 120.0  # Seconds to wait for a partner. It ends deadlocks.
    shunning: float = 16.0  # Seconds to keep away after that.
    homing: float = 1.0  # How much rounds keep near the post.
    reach: float = 20.0  # Metres added to each distance: more favours the stalest place over the nearest.
    resting: float = 120.0  # Seconds with no job, or no word from a scout, after which it leaves its post.


class Memory:
    def __init__(self, briefing: Briefing, habits: Habits) -> None:
        count, places = briefing.places.shape[:2]
        self.briefing, self.kind, self._habits = briefing, briefing.kind, habits
        self.everyone = np.arange(count)
        self.sightings = np.zeros((count, places, SIGHTING_COLUMNS), np.float32)
        self.seen_at = np.full((count, places), -_LONG_AGO, np.float32)
        self.target = np.full(count, NOWHERE)  # Set by the policy, where it goes for a job.
        self.waited = np.zeros(count, np.float32)
        self._shunned_until = np.zeros((count, places), np.float32)
        self._scout_heard_at, self._idle_for = np.full(count, -np.inf), np.zeros(count)
        self._from_post = distances(briefing.places, briefing.places[self.everyone, briefing.post])

    @cached_property
    def rival_posts(self) -> Array:
        """[agent, place, 2]: how far the two nearest posts of others of its kind are."""
        briefing = self.briefing
        nearest = np.full((*briefing.places.shape[:2], 3), np.inf, np.float32)
        for teammate in range(briefing.roster.shape[1]):
            is_rival = (briefing.roster[:, teammate] == self.kind) & (briefing.number != teammate)
            apart = distances(briefing.places, briefing.places[self.everyone, briefing.posts[:, teammate]])
            nearest[..., 2] = np.where(is_rival[:, None], apart, np.inf)
            nearest.sort(axis=2)
        return nearest[..., :2]

    def observe(self, percept: Percept) -> None:
        self.percept, self.time = percept, percept.time
        self.distance = distances(self.briefing.places, percept.position)
        self.sightings[percept.seen] = percept.sightings[percept.seen]
        self.seen_at[percept.seen] = percept.time
        there = (self.target != NOWHERE) & (self.distance[self.everyone, self.target] < AT_PLACE)
        self.waited = np.where(there & (percept.busy == 0), self.waited + TICK, 0)
        tired = self.waited > self._habits.patience
        self._shunned_until[tired, self.target[tired]] = self.time + self._habits.shunning
        listener, sender = percept.mail.listener, percept.mail.sender
        self._scout_heard_at[listener[self.briefing.roster[listener, sender] == _SCOUT]] = self.time

    def has_seat(self) -> Array:
        """[agent, place]: whether the job last seen there needs its kind."""
        return np.asarray(self.sightings[self.everyone, :, self.kind] > 0)

    def allowed(self) -> Array:
        """[agent, place]: all but those that it shuns, or where it sees that it is not needed."""
        return np.asarray((self.has_seat() | ~self.percept.seen) & (self._shunned_until <= self.time))

    def go(self, target: Array) -> Array:
        """Note each agent's choice of job. Returns where to head for.

        Those with none wait at their posts while a scout keeps watch, which is where their teammates expect
        them. Otherwise they look where they have not looked for longest.
        """
        self.target, self._idle_for = target, np.where(target == NOWHERE, self._idle_for + TICK, 0)
        restlessness = np.maximum(self._idle_for, self.time - self._scout_heard_at)
        rests = (restlessness < self._habits.resting) & (self.kind != _SCOUT)
        effort = self.distance + self._habits.homing * self._from_post + self._habits.reach
        worth = (self.time - self.seen_at) / effort
        rounds = np.where(worth.max(axis=1) > 0, worth.argmax(axis=1), NOWHERE)
        return np.where(target == NOWHERE, np.where(rests, self.briefing.post, rounds), target)
