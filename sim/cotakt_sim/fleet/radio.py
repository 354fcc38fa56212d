"""A broadcast radio with a range, loss, delay and a byte budget."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from cotakt_models.fleet.percepts import TICK, Array, FleetAction, Inbox
from cotakt_sim.fleet.scenarios import Radio

HEADER_BYTES = 2  # Each message also carries its sender and its length.


class RadioChannel:
    """Carries the messages of several shifts. A shift's losses depend on its own seed alone."""

    def __init__(self, radios: Sequence[Radio], seeds: Sequence[int], agents: int) -> None:
        self._agents, self.budget = agents, radios[0].byte_budget
        self._range = np.array([radio.range for radio in radios])
        self._loss = np.array([radio.loss for radio in radios])
        self._rngs = [np.random.default_rng([seed, 1]) for seed in seeds]
        none = np.zeros(0, np.int64)
        silence = Inbox(none, none, np.zeros((0, self.budget), np.uint8), none)
        delay = max(1, math.ceil(radios[0].delay / TICK))
        self._in_flight = deque([silence] * delay, maxlen=delay)
        self.bytes = np.zeros(len(seeds), np.int64)
        self.messages = np.zeros(len(seeds), np.int64)

    @property
    def arrivals(self) -> Inbox:
        return self._in_flight[0]

    def within_range(self, position: Array, shift: Array, sender: Array) -> Array:
        """[message, listener]"""
        apart = np.linalg.norm(position[shift] - position[shift, sender][:, None], axis=2)
        return np.asarray((apart <= self._range[shift, None]) & (np.arange(self._agents) != sender[:, None]))

    def send(self, act: FleetAction, position: Array, counted: Array) -> None:
        """Take one tick's messages. Only the shifts that are `counted` are charged for them."""
        if (longest := act.length.max()) > self.budget:
            raise ValueError(f"A message of {longest} bytes is over the radio's budget of {self.budget}.")
        speakers = np.flatnonzero(act.length)
        shift, sender = np.divmod(speakers, self._agents)
        np.add.at(self.bytes, shift, (act.length[speakers] + HEADER_BYTES) * counted[shift])
        np.add.at(self.messages, shift, counted[shift])
        uniform = np.array([self._rngs[each].random(self._agents) for each in shift])
        heard = uniform.reshape(-1, self._agents) >= self._loss[shift, None]
        message, listener = np.nonzero(heard & self.within_range(position, shift, sender))
        speaker = speakers[message]
        data = np.zeros((len(message), self.budget), np.uint8)
        width = min(self.budget, act.data.shape[1])
        data[:, :width] = act.data[speaker, :width] * (np.arange(width) < act.length[speaker, None])
        self._in_flight.append(
            Inbox(shift[message] * self._agents + listener, sender[message], data, act.length[speaker])
        )
