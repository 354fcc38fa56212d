"""Each agent's last sighting of each place, and the rule by which it patrols while it has no job."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from cotakt_models.fleet.percepts import (
    KINDS,
    NOWHERE,
    SIGHTING_COLUMNS,
    TICK,
    Array,
    FleetSetup,
    Percept,
    distances,
)

_LONG_AGO = 60.0  # How stale every place counts as at first.
_SCOUT = KINDS.index("scout")
AT_PLACE = 0.5  # Metres.


class PatrolSettings(NamedTuple):
    max_wait: float = 120.0  # Seconds to wait for a partner. It ends deadlocks.
    avoid_seconds: float = 16.0  # Seconds to keep away after that.
    post_weight: float = 1.0  # How strongly a patrol keeps near the post.
    distance_offset: float = 20.0  # Metres added to each distance: more favours stale places over near ones.
    max_idle: float = 120.0  # Seconds with no job, or no word from a scout, after which it leaves its post.


class Memory:
    def __init__(self, setup: FleetSetup, patrol: PatrolSettings) -> None:
        count, places = setup.places.shape[:2]
        self.setup, self.kind, self._patrol = setup, setup.kind, patrol
        self.indices = np.arange(count)
        self.sightings = np.zeros((count, places, SIGHTING_COLUMNS), np.float32)
        self.seen_at = np.full((count, places), -_LONG_AGO, np.float32)
        self.target = np.full(count, NOWHERE)  # Set by the policy, where it goes for a job.
        self.waited = np.zeros(count, np.float32)
        self._avoid_until = np.zeros((count, places), np.float32)
        self._scout_heard_at, self._idle_for = np.full(count, -np.inf), np.zeros(count)
        self._from_post = distances(setup.places, setup.places[self.indices, setup.post])

    @cached_property
    def rival_posts(self) -> Array:
        """[agent, place, 2]: how far the two nearest posts of others of its kind are."""
        setup = self.setup
        nearest = np.full((*setup.places.shape[:2], 3), np.inf, np.float32)
        for teammate in range(setup.roster.shape[1]):
            is_rival = (setup.roster[:, teammate] == self.kind) & (setup.number != teammate)
            apart = distances(setup.places, setup.places[self.indices, setup.posts[:, teammate]])
            nearest[..., 2] = np.where(is_rival[:, None], apart, np.inf)
            nearest.sort(axis=2)
        return nearest[..., :2]

    def observe(self, percept: Percept) -> None:
        self.percept, self.time = percept, percept.time
        self.distance = distances(self.setup.places, percept.position)
        self.sightings[percept.seen] = percept.sightings[percept.seen]
        self.seen_at[percept.seen] = percept.time
        there = (self.target != NOWHERE) & (self.distance[self.indices, self.target] < AT_PLACE)
        self.waited = np.where(there & (percept.busy == 0), self.waited + TICK, 0)
        gave_up = self.waited > self._patrol.max_wait
        self._avoid_until[gave_up, self.target[gave_up]] = self.time + self._patrol.avoid_seconds
        listener, sender = percept.inbox.listener, percept.inbox.sender
        self._scout_heard_at[listener[self.setup.roster[listener, sender] == _SCOUT]] = self.time

    def arrival(self) -> Array:
        """[agent, place]: seconds until it could be there."""
        return np.asarray(self.distance / self.setup.speed[:, None] + self.percept.busy[:, None])

    def has_seat(self) -> Array:
        """[agent, place]: whether the job last seen there needs its kind."""
        return np.asarray(self.sightings[self.indices, :, self.kind] > 0)

    def allowed(self) -> Array:
        """[agent, place]: false where it gave up waiting lately, or sees that it is not needed."""
        return np.asarray((self.has_seat() | ~self.percept.seen) & (self._avoid_until <= self.time))

    def set_target(self, target: Array) -> Array:
        """Store each agent's choice of job, and return the place that it should head for.

        An agent with no job waits at its post while a scout is heard from, as its teammates expect it there.
        Otherwise it patrols to the place that has gone unseen longest for its distance.
        """
        self.target, self._idle_for = target, np.where(target == NOWHERE, self._idle_for + TICK, 0)
        idle_seconds = np.maximum(self._idle_for, self.time - self._scout_heard_at)
        rests = (idle_seconds < self._patrol.max_idle) & (self.kind != _SCOUT)
        cost = self.distance + self._patrol.post_weight * self._from_post + self._patrol.distance_offset
        priority = (self.time - self.seen_at) / cost
        patrol_target = np.where(priority.max(axis=1) > 0, priority.argmax(axis=1), NOWHERE)
        return np.where(target == NOWHERE, np.where(rests, self.setup.post, patrol_target), target)
