"""The central planner: it sees every job and agent, and is obeyed at once. It does not see the future.

Every tick it improves one order of all waiting jobs, with a crew for each, to lower the sum of their ends.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from cotakt_models.fleet.percepts import NOWHERE, Array, FleetAction, Percept, without_message
from cotakt_models.kernel_cache import cached
from cotakt_sim.fleet.physics import WorldState
from cotakt_sim.fleet.world import FleetWorld

_MOST_PLANNED = 96  # In an overload, later jobs wait their turn to be planned.
_JOB = 0  # A plan's first column. The other two are its seats, with -1 in one that is unused.


class Effort(NamedTuple):
    moves_per_job: int = 20
    travel_weight: float = 0.15  # Travel time is lost to jobs that are yet to appear.


class Central:
    def __init__(self, world: FleetWorld, effort: Effort | None = None) -> None:
        self._world, self._effort = world, effort or Effort()
        self._plans = np.full((world.shifts, _MOST_PLANNED, 3), -1)
        self._known = np.zeros(world.shifts, np.int64)

    def orders(self) -> Array:
        """The place of each agent's next job, or NOWHERE."""
        world = self._world
        orders = np.full((world.shifts, world.agents), NOWHERE)
        _replan(world.state, world.tick, world.seeds, self._plans, self._known, orders, *self._effort)
        return orders.ravel()

    def act(self, percept: Percept) -> FleetAction:
        orders = self.orders()
        return without_message(np.where(orders == NOWHERE, self._world.setup.post, orders))


@cached
@njit
def _replan(
    state: WorldState,
    now: int,
    seeds: Array,
    plans: Array,
    known: Array,
    orders: Array,
    moves: int,
    weight: float,
) -> None:
    for shift in range(len(plans)):
        np.random.seed((seeds[shift] * 7919 + now) % 2**32)
        plan = plans[shift, : _refresh(state, shift, now, plans[shift], known)]
        _improve(state, shift, now, plan, moves * len(plan), weight)
        for step in range(len(plan) - 1, -1, -1):
            for seat in range(1, 3):
                if plan[step, seat] >= 0:
                    orders[shift, plan[step, seat]] = state.place[shift, plan[step, _JOB]]


@cached
@njit
def _refresh(state: WorldState, shift: int, now: int, plan: Array, known: Array) -> int:
    """Drop the jobs that have started and append the new ones. Returns the plan's length."""
    length = 0
    for step in range(len(plan)):
        if plan[step, _JOB] >= 0 and state.ends[shift, plan[step, _JOB]] < 0:
            _swap(plan, length, step)
            length += 1
    plan[length:] = -1
    while length < len(plan) and known[shift] < state.ends.shape[1]:
        job = known[shift]
        if state.appears[shift, job] > now:
            break
        known[shift] += 1
        if state.ends[shift, job] < 0:
            plan[length, _JOB], seat = job, 1
            for kind in range(state.needs.shape[2]):
                for _ in range(state.needs[shift, job, kind]):
                    plan[length, seat] = _pick(state, shift, job, kind, plan[length, 1], 12)
                    seat += 1
            length += 1
    return length


@cached
@njit(forceinline=True)
def _pick(state: WorldState, shift: int, job: int, kind: int, other_than: int, draws: int) -> int:
    """The nearest to a job of some agents of a kind, drawn at random. There must be one."""
    place, best, nearest = state.place[shift, job], -1, np.inf
    while draws > 0:
        agent = np.random.randint(state.kind.shape[1])
        if state.kind[shift, agent] == kind and agent != other_than:
            across = state.places[shift, place, 0] - state.position[shift, agent, 0]
            along = state.places[shift, place, 1] - state.position[shift, agent, 1]
            if across * across + along * along < nearest:
                best, nearest = agent, across * across + along * along
            draws -= 1
    return best


@cached
@njit
def _improve(state: WorldState, shift: int, now: int, plan: Array, moves: int, weight: float) -> None:
    agents, places = np.empty((state.kind.shape[1], 3)), np.empty((state.head.shape[1], 2), np.int64)
    best, trial = _cost(state, shift, now, plan, weight, agents, places), plan.copy()
    for _ in range(moves):
        _mutate(state, shift, trial)
        cost = _cost(state, shift, now, trial, weight, agents, places)
        kept, dropped = (trial, plan) if cost <= best else (plan, trial)
        best = min(best, cost)
        for step in range(len(plan)):
            for column in range(3):
                dropped[step, column] = kept[step, column]


@cached
@njit(forceinline=True)
def _mutate(state: WorldState, shift: int, plan: Array) -> None:
    """Give a seat to another agent, perhaps in exchange for one of that agent's, or move a job, or both."""
    step, uniform = np.random.randint(len(plan)), np.random.random()
    if uniform < 0.7:
        seat = 1 if plan[step, 2] < 0 else 1 + np.random.randint(2)
        old, draws = plan[step, seat], 1 + np.random.randint(1 + state.kind.shape[1] // 6)
        new = _pick(state, shift, plan[step, _JOB], state.kind[shift, old], plan[step, 3 - seat], draws)
        if uniform < 0.3:
            for other in range(len(plan)):
                for its in range(1, 3):
                    if plan[other, its] == new and plan[other, 3 - its] != old:
                        plan[other, its] = old
        plan[step, seat] = new
    if uniform > 0.45:
        to = np.random.randint(len(plan))
        direction = 1 if to > step else -1
        for between in range(step, to, direction):
            _swap(plan, between, between + direction)


@cached
@njit(forceinline=True)
def _swap(plan: Array, one: int, other: int) -> None:
    for column in range(3):
        plan[one, column], plan[other, column] = plan[other, column], plan[one, column]


@cached
@njit(forceinline=True)
def _cost(
    state: WorldState, shift: int, now: int, plan: Array, weight: float, agents: Array, places: Array
) -> float:
    """`agents` and `places` are scratch: where and when each is free, and each place's next job."""
    for agent in range(len(agents)):
        agents[agent, 0], agents[agent, 1] = state.position[shift, agent, 0], state.position[shift, agent, 1]
        agents[agent, 2] = max(now, state.busy_until[shift, agent])
    for step in range(len(plan)):
        place = state.place[shift, plan[step, _JOB]]
        places[place, 0], places[place, 1] = state.head[shift, place], state.free_at[shift, place]
    total = 0.0
    for step in range(len(plan)):
        job = plan[step, _JOB]
        place = state.place[shift, job]
        if places[place, 0] != job:
            total = np.inf
        x, y, start = state.places[shift, place, 0], state.places[shift, place, 1], float(places[place, 1])
        for seat in range(1, 3):
            agent = plan[step, seat]
            if agent >= 0:
                metres = np.sqrt((agents[agent, 0] - x) ** 2 + (agents[agent, 1] - y) ** 2)
                start = max(start, agents[agent, 2] + np.ceil(metres / state.stride[shift, agent]))
                total += weight * metres / state.stride[shift, agent]
        end = start + state.duration[shift, job]
        for seat in range(1, 3):
            agent = plan[step, seat]
            if agent >= 0:
                agents[agent, 0], agents[agent, 1], agents[agent, 2] = x, y, end
        places[place, 0], places[place, 1] = state.behind[shift, job], end
        total += end - now
    return total
