"""Compiled movement, job starts and sensing, over many shifts at once. Times are in ticks.

The kernels call nothing outside this file, so numba's own cache sees every change.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from cotakt_models.fleet.percepts import AGE, DURATION, HELD, NEEDS, TICK, WAITING, Array
from cotakt_models.kernel_cache import cached

_KINDS, _WAITING = NEEDS.stop, WAITING.start


class WorldState(NamedTuple):
    """The true state of the world. Every array has the shift as its first axis."""

    places: Array
    head: Array  # By place: the next job to start there, even if it has yet to appear, or -1.
    free_at: Array  # By place.
    kind: Array
    stride: Array  # Metres a tick.
    sight: Array
    position: Array
    standing: Array  # By agent: the place where it stands ready, or -1.
    busy_until: Array
    appears: Array
    place: Array
    needs: Array
    duration: Array
    behind: Array  # By job: the next at its place, or -1.
    ends: Array  # By job, or -1 until it starts.


@cached
@njit
def advance(state: WorldState, targets: Array, now: int) -> None:
    """Start each job whose crew stands ready at its place, then move those who are free."""
    for shift in range(len(targets)):
        for agent in range(targets.shape[1]):
            if state.standing[shift, agent] != targets[shift, agent]:
                state.standing[shift, agent] = -1
            _move(state, shift, agent, targets[shift, agent], now, 0.0)
        for agent in range(targets.shape[1]):
            if state.standing[shift, agent] >= 0:
                _start(state, shift, state.standing[shift, agent], now)
        for agent in range(targets.shape[1]):
            _move(state, shift, agent, targets[shift, agent], now, state.stride[shift, agent])


@cached
@njit(inline="always")
def _move(state: WorldState, shift: int, agent: int, target: int, now: int, stride: float) -> None:
    if target >= 0 and state.busy_until[shift, agent] <= now:
        across = state.places[shift, target, 0] - state.position[shift, agent, 0]
        along = state.places[shift, target, 1] - state.position[shift, agent, 1]
        distance = np.sqrt(across * across + along * along)
        if distance <= stride:
            state.position[shift, agent, 0] = state.places[shift, target, 0]
            state.position[shift, agent, 1] = state.places[shift, target, 1]
            state.standing[shift, agent] = target
        else:
            state.position[shift, agent, 0] += across * stride / distance
            state.position[shift, agent, 1] += along * stride / distance


@cached
@njit
def _start(state: WorldState, shift: int, place: int, now: int) -> None:
    job = state.head[shift, place]
    if job < 0 or state.appears[shift, job] > now or state.free_at[shift, place] > now:
        return
    open_seats, crew = state.needs[shift, job].copy(), []
    for agent in range(state.kind.shape[1]):
        if state.standing[shift, agent] == place and open_seats[state.kind[shift, agent]] > 0:
            open_seats[state.kind[shift, agent]] -= 1
            crew.append(agent)
    if open_seats.sum() == 0:
        end = now + state.duration[shift, job]
        state.ends[shift, job] = state.free_at[shift, place] = end
        state.head[shift, place] = state.behind[shift, job]
        for agent in crew:
            state.busy_until[shift, agent], state.standing[shift, agent] = end, -1


@cached
@njit
def fill_view(state: WorldState, now: int, view: Array) -> None:
    """Fill `view`, which is [shift, place, column] and zero, with what there is to be seen."""
    for shift in range(len(view)):
        for place in range(view.shape[1]):
            job = state.head[shift, place]
            view[shift, place, HELD] = max(0, state.free_at[shift, place] - now) * TICK
            if job >= 0 and state.appears[shift, job] <= now:
                for kind in range(_KINDS):
                    view[shift, place, kind] = state.needs[shift, job, kind]
                view[shift, place, AGE] = (now - state.appears[shift, job]) * TICK
                view[shift, place, DURATION] = state.duration[shift, job] * TICK
        for agent in range(state.kind.shape[1]):
            if state.standing[shift, agent] >= 0:
                view[shift, state.standing[shift, agent], _WAITING + state.kind[shift, agent]] += 1


@cached
@njit
def sense(state: WorldState, view: Array, seen: Array, sightings: Array) -> None:
    """Copy to each agent the part of the view that is within its range."""
    for shift in range(len(view)):
        for agent in range(seen.shape[1]):
            for place in range(view.shape[1]):
                across = state.places[shift, place, 0] - state.position[shift, agent, 0]
                along = state.places[shift, place, 1] - state.position[shift, agent, 1]
                if across * across + along * along <= state.sight[shift, agent] ** 2:
                    seen[shift, agent, place] = True
                    for column in range(view.shape[2]):
                        sightings[shift, agent, place, column] = view[shift, place, column]
                    if state.standing[shift, agent] == place:
                        sightings[shift, agent, place, _WAITING + state.kind[shift, agent]] -= 1
