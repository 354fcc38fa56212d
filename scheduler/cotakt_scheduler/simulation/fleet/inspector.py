"""Checks a simulated shift from the outside, tick by tick, with none of the world's own code."""

import numpy as np

from cotakt_models.fleet.percepts import KINDS
from cotakt_sim.fleet.world import FleetWorld

_SLACK = 1e-3  # Metres.


class Inspector:
    """For a world of one shift. Call `inspect` after each step."""

    def __init__(self, world: FleetWorld) -> None:
        self._world = world
        self.violations: list[str] = []
        self._remember()

    def inspect(self) -> None:
        state, then = self._world.state, self._world.tick - 1
        reach = np.where(state.busy_until[0] > then, 0, state.stride[0])
        moved = np.linalg.norm(state.position[0] - self._position, axis=1)
        for agent in np.flatnonzero(moved > reach + _SLACK):
            self._note(f"agent {agent} moved too fast, or while at work")
        newly_busy = (state.busy_until[0] != self._busy_until) & (self._busy_until <= then)
        for job in np.flatnonzero(state.ends[0] != self._ends):
            place = state.place[0, job]
            is_there = np.linalg.norm(state.position[0] - state.places[0, place], axis=1) < _SLACK
            crew = np.bincount(state.kind[0, newly_busy & is_there], minlength=len(KINDS))
            if self._ends[job] >= 0 or state.appears[0, job] > then:
                self._note(f"job {job} was started twice, or before it appeared")
            if (crew < state.needs[0, job]).any():
                self._note(f"job {job} was started without a free, qualified crew at its place")
        self._remember()

    def _remember(self) -> None:
        state = self._world.state
        self._position, self._busy_until, self._ends = (
            each[0].copy() for each in (state.position, state.busy_until, state.ends)
        )

    def _note(self, what: str) -> None:
        self.violations.append(f"seed {self._world.seeds[0]}, {self._world.time:.0f} s: {what}")
