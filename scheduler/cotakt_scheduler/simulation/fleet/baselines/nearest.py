"""Each agent goes to the nearest job that it has seen and that has a seat for it."""

import numpy as np

from cotakt_models.fleet.memory import Habits, Memory
from cotakt_models.fleet.percepts import NOWHERE, WAITING, Act, Briefing, Percept, silently

# The best that `tests.benchmarks.fleet_tuning` found.
HABITS = Habits(patience=60, shunning=60, homing=3, reach=5)


class Nearest:
    def __init__(self, briefing: Briefing, habits: Habits = HABITS) -> None:
        self._memory = Memory(briefing, habits)

    def act(self, percept: Percept) -> Act:
        memory = self._memory
        memory.observe(percept)
        seats = memory.sightings[memory.everyone, :, memory.kind]
        taken = memory.sightings[memory.everyone, :, WAITING.start + memory.kind]
        distance = np.where(memory.allowed() & (seats > taken), memory.distance, np.inf)
        return silently(memory.go(np.where(distance.min(axis=1) < np.inf, distance.argmin(axis=1), NOWHERE)))
