"""The spreads and failures that a site itself states, which a plain scenario follows."""

import math
from collections.abc import Iterable

from cotakt.v1 import DurationSpread, Pace
from cotakt_sim.world.random_streams import stream
from cotakt_sim.world.things import FloorTask, Worker


class StatedVariation:
    def __init__(self, workers: Iterable[Worker], seed: int | str) -> None:
        self._seed = seed
        self._spreads = {(w, each.type): each for w in workers for each in w.agent.duration_spreads}

    def factor(self, worker: Worker, work: FloorTask, noise: float) -> float | None:
        """Of the worker's time on the task, whose own draw is `noise`. None if no spread is stated."""
        stated: DurationSpread | Pace | None = self._spreads.get((worker, work.type))
        if worker.name in work.pattern.paces:
            stated = next(each for each in work.pattern.task.paces if each.agent == worker.name)
        if not stated or not stated.spread:
            return None
        shared = stated.shared_spread
        level = shared and shared * stream(self._seed, "pace", worker.name, work.type).gauss()
        return math.exp(level + math.sqrt(max(0, stated.spread**2 - shared**2)) * noise)

    def lost(self, crew: Iterable[Worker], work: FloorTask, seconds: float) -> float:
        """The time for which failures of its machines stop so many seconds of work on the task."""
        lost = 0.0
        for number, agent in enumerate(w.agent for w in crew if w.agent.time_between_failures.seconds):
            random, left = stream(self._seed, "failures", work.id, work.attempts, number), seconds
            while (left := left - random.expovariate(1) * agent.time_between_failures.seconds) > 0:
                lost += random.expovariate(1) * agent.time_to_repair.seconds
        return lost
