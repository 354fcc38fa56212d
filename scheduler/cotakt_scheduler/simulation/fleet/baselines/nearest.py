"""Each agent goes to the nearest job that it has seen and that has a seat for it."""

import numpy as np

from cotakt_models.fleet.memory import Memory, PatrolSettings
from cotakt_models.fleet.percepts import NOWHERE, WAITING, FleetAction, FleetSetup, Percept, without_message

# The best that `tests.benchmarks.fleet_tuning` found.
PATROL = PatrolSettings(max_wait=60, avoid_seconds=60, post_weight=3, distance_offset=5)


class Nearest:
    def __init__(self, setup: FleetSetup, patrol: PatrolSettings = PATROL) -> None:
        self._memory = Memory(setup, patrol)

    def act(self, percept: Percept) -> FleetAction:
        memory = self._memory
        memory.observe(percept)
        seats = memory.sightings[memory.indices, :, memory.kind]
        taken = memory.sightings[memory.indices, :, WAITING.start + memory.kind]
        distance = np.where(memory.allowed() & (seats > taken), memory.distance, np.inf)
        return without_message(
            memory.set_target(np.where(distance.min(axis=1) < np.inf, distance.argmin(axis=1), NOWHERE))
        )
