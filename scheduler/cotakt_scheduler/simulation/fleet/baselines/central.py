"""The central planner: it sees every job and agent, and is obeyed at once. It does not see the future.

Every tick it improves one order of all waiting jobs, with a crew for each, to lower the sum of their ends.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from cotakt_models.fleet.percepts import NOWHERE, Act, Array, Percept, silently
from cotakt_models.kernel_cache import cached
from cotakt_sim.fleet.physics import Truth
from cotakt_sim.fleet.world import FleetWorld

_MOST_PLANNED = 96  # In an overload, later jobs wait their turn to be planned.
_JOB = 0  # A plan's first column. The other two are its seats, with -1 in one that is unused.


class Effort(NamedTuple):
    moves_per_job: int = 20
    travel_weight: float = 0.15  # Time on the road is lost to jobs that are yet to appear.


class Central:
    def __init__(self, world: FleetWorld, effort: Effort | None = None) -> None:
        self._world, self._effort = world, effort or Effort()
        self._plans = np.full((world.shifts, _MOST_PLANNED, 3), -1)
        self._known = np.zeros(world.shifts, np.int64)

    def orders(self) -> Array:
        """The place of each agent's next job, or NOWHERE."""
        world = self._world
        orders = np.full((world.shifts, world.agents), NOWHERE)
        _replan(world.truth, world.tick, world.seeds, self._plans, self._known, orders, *self._effort)
        return orders.ravel()

    def act(self, percept: Percept) -> Act:
        orders = self.orders()
        return silently(np.where(orders == NOWHERE, self._world.briefing.post, orders))


@cached
@njit
def _replan(
    truth: Truth, now: int, seeds: Array, plans: Array, known: Array, orders: Array, moves: int, weight: float
) -> None:
    for shift in range(len(plans)):
        np.random.seed((seeds[shift] * 7919 + now) % 2**32)
        plan = plans[shift, : _refresh(truth, shift, now, plans[shift], known)]
        _improve(truth, shift, now, plan, moves * len(plan), weight)
        for step in range(len(plan) - 1, -1, -1):
            for seat in range(1, 3):
                if plan[step, seat] >= 0:
                    orders[shift, plan[step, seat]] = truth.place[shift, plan[step, _JOB]]


@cached
@njit
def _refresh(truth: Truth, shift: int, now: int, plan: Array, known: Array) -> int:
    """Drop the jobs that have started and append the new ones. Returns the plan's length."""
    length = 0
    for step in range(len(plan)):
        if plan[step, _JOB] >= 0 and truth.ends[shift, plan[step, _JOB]] < 0:
            _swap(plan, length, step)
            length += 1
    plan[length:] = -1
    while length < len(plan) and known[shift] < truth.ends.shape[1]:
        job = known[shift]
        if truth.appears[shift, job] > now:
            break
        known[shift] += 1
        if truth.ends[shift, job] < 0:
            plan[length, _JOB], seat = job, 1
            for kind in range(truth.needs.shape[2]):
                for _ in range(truth.needs[shift, job, kind]):
                    plan[length, seat] = _pick(truth, shift, job, kind, plan[length, 1], 12)
                    seat += 1
            length += 1
    return length


@cached
@njit(forceinline=True)
def _pick(truth: Truth, shift: int, job: int, kind: int, other_than: int, draws: int) -> int:
    """The nearest to a job of some agents of a kind, drawn at random. There must be one."""
    place, best, nearest = truth.place[shift, job], -1, np.inf
    while draws > 0:
        agent = np.random.randint(truth.kind.shape[1])
        if truth.kind[shift, agent] == kind and agent != other_than:
            across = truth.places[shift, place, 0] - truth.position[shift, agent, 0]
            along = truth.places[shift, place, 1] - truth.position[shift, agent, 1]
            if across * across + along * along < nearest:
                best, nearest = agent, across * across + along * along
            draws -= 1
    return best


@cached
@njit
def _improve(truth: Truth, shift: int, now: int, plan: Array, moves: int, weight: float) -> None:
    agents, places = np.empty((truth.kind.shape[1], 3)), np.empty((truth.head.shape[1], 2), np.int64)
    best, trial = _cost(truth, shift, now, plan, weight, agents, places), plan.copy()
    for _ in range(moves):
        _mutate(truth, shift, trial)
        cost = _cost(truth, shift, now, trial, weight, agents, places)
        kept, dropped = (trial, plan) if cost <= best else (plan, trial)
        best = min(best, cost)
        for step in range(len(plan)):
            for column in range(3):
                dropped[step, column] = kept[step, column]


@cached
@njit(forceinline=True)
def _mutate(truth: Truth, shift: int, plan: Array) -> None:
    """Give a seat to another agent, perhaps in exchange for one of that agent's, or move a job, or both."""
    step, luck = np.random.randint(len(plan)), np.random.random()
    if luck < 0.7:
        seat = 1 if plan[step, 2] < 0 else 1 + np.random.randint(2)
        old, draws = plan[step, seat], 1 + np.random.randint(1 + truth.kind.shape[1] // 6)
        new = _pick(truth, shift, plan[step, _JOB], truth.kind[shift, old], plan[step, 3 - seat], draws)
        if luck < 0.3:
            for other in range(len(plan)):
                for its in range(1, 3):
                    if plan[other, its] == new and plan[other, 3 - its] != old:
                        plan[other, its] = old
        plan[step, seat] = new
    if luck > 0.45:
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
    truth: Truth, shift: int, now: int, plan: Array, weight: float, agents: Array, places: Array
) -> float:
    """`agents` and `places` are scratch: where and when each is free, and each place's next job."""
    for agent in range(len(agents)):
        agents[agent, 0], agents[agent, 1] = truth.position[shift, agent, 0], truth.position[shift, agent, 1]
        agents[agent, 2] = max(now, truth.busy_until[shift, agent])
    for step in range(len(plan)):
        place = truth.place[shift, plan[step, _JOB]]
        places[place, 0], places[place, 1] = truth.head[shift, place], truth.free_at[shift, place]
    total = 0.0
    for step in range(len(plan)):
        job = plan[step, _JOB]
        place = truth.place[shift, job]
        if places[place, 0] != job:
            total = np.inf
        x, y, start = truth.places[shift, place, 0], truth.places[shift, place, 1], float(places[place, 1])
        for seat in range(1, 3):
            agent = plan[step, seat]
            if agent >= 0:
                metres = np.sqrt((agents[agent, 0] - x) ** 2 + (agents[agent, 1] - y) ** 2)
                start = max(start, agents[agent, 2] + np.ceil(metres / truth.stride[shift, agent]))
                total += weight * metres / truth.stride[shift, agent]
        end = start + truth.duration[shift, job]
        for seat in range(1, 3):
            agent = plan[step, seat]
            if agent >= 0:
                agents[agent, 0], agents[agent, 1], agents[agent, 2] = x, y, end
        places[place, 0], places[place, 1] = truth.behind[shift, job], end
        total += end - now
    return total
