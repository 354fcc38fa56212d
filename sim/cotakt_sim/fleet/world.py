"""Several shifts, stepped together. They must have the same numbers of agents and of places."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cotakt_models.fleet.percepts import SIGHTING_COLUMNS, TICK, Array, FleetAction, FleetSetup, Percept
from cotakt_sim.fleet import physics
from cotakt_sim.fleet.radio import RadioChannel
from cotakt_sim.fleet.scenarios import SPEEDS, Scenario, Shift, generate_shift

_NEVER = 2**40
_OVERTIME = 1200.0  # Seconds after the shift for finishing what is open.


class ShiftResult(NamedTuple):
    """The outcome of some shifts. Each array has a value for each shift."""

    completion_seconds: Array  # The mean from appearing to done. An unfinished job counts up to the close.
    jobs: Array
    unfinished: Array
    bytes: Array  # Sent while jobs were still appearing.
    messages: Array


class FleetWorld:
    """Agents are numbered shift by shift. Only the central planner and the trainer may read `state`."""

    def __init__(self, scenarios: Sequence[Scenario], shifts: Sequence[Shift]) -> None:
        self.scenario, self.tick = scenarios[0], 0
        self.shifts, self.agents = len(shifts), len(shifts[0].kinds)
        self.state = state = _initial_state(scenarios, shifts)
        self.channel = RadioChannel(
            [each.radio for each in scenarios], [shift.seed for shift in shifts], self.agents
        )
        self.seeds = np.array([shift.seed for shift in shifts])
        self.setup = FleetSetup(
            places=np.repeat(state.places, self.agents, axis=0),
            roster=np.repeat(state.kind, self.agents, axis=0),
            posts=np.repeat([shift.posts for shift in shifts], self.agents, axis=0),
            number=np.tile(np.arange(self.agents), self.shifts),
            speed=SPEEDS[state.kind.ravel()],
            byte_budget=self.channel.budget,
        )
        self._real = state.appears < _NEVER

    @classmethod
    def generate(cls, scenario: Scenario, seeds: Iterable[int]) -> "FleetWorld":
        shifts = [generate_shift(scenario, seed) for seed in seeds]
        return cls([scenario] * len(shifts), shifts)

    @property
    def time(self) -> float:
        return self.tick * TICK

    @property
    def is_finished(self) -> bool:
        return self.time >= self.scenario.seconds and not self._undone().any()

    @property
    def is_over(self) -> bool:
        return self.is_finished or self.time >= self.scenario.seconds + _OVERTIME

    def view(self) -> Array:
        """[shift, place, column]: what sensors with no limit would show."""
        view = np.zeros((*self.state.head.shape, SIGHTING_COLUMNS), np.float32)
        physics.fill_view(self.state, self.tick, view)
        return view

    def perceive(self) -> Percept:
        view, count = self.view(), self.shifts * self.agents
        seen = np.zeros((self.shifts, self.agents, view.shape[1]), bool)
        sightings = np.zeros((*seen.shape, SIGHTING_COLUMNS), np.float32)
        physics.sense(self.state, view, seen, sightings)
        return Percept(
            time=self.time,
            position=self.state.position.reshape(count, 2).copy(),
            busy=(np.maximum(0, self.state.busy_until.ravel() - self.tick) * TICK).astype(np.float32),
            seen=seen.reshape(count, -1),
            sightings=sightings.reshape(count, -1, SIGHTING_COLUMNS),
            inbox=self.channel.arrivals,
        )

    def step(self, act: FleetAction) -> None:
        if not -1 <= act.target.min() <= act.target.max() < self.state.head.shape[1]:
            raise ValueError("A target must be the number of a place, or -1.")
        self.channel.send(act, self.state.position, np.full(self.shifts, self.time < self.scenario.seconds))
        physics.advance(self.state, act.target.astype(np.int64).reshape(self.shifts, -1), self.tick)
        self.tick += 1

    def open_jobs(self) -> Array:
        return np.asarray((self._undone() & (self.state.appears < self.tick)).sum(axis=1))

    def seconds_waited(self) -> Array:
        """The sum over each shift's jobs of the time from appearing until done, or until now."""
        ticks = np.where(self._undone(), self.tick, self.state.ends) - self.state.appears
        return np.asarray(TICK * np.maximum(ticks, 0).sum(axis=1))

    def outcome(self) -> ShiftResult:
        jobs, unfinished = self._real.sum(axis=1), self._undone().sum(axis=1)
        mean = self.seconds_waited() / np.maximum(jobs, 1)
        return ShiftResult(mean, jobs, unfinished, self.channel.bytes, self.channel.messages)

    def _undone(self) -> Array:
        return np.asarray(self._real & ((self.state.ends < 0) | (self.state.ends > self.tick)))


def _initial_state(scenarios: Sequence[Scenario], shifts: Sequence[Shift]) -> physics.WorldState:
    most = max(1, *(len(shift.appears) for shift in shifts))

    def padded(columns: Iterable[Array], filler: int = 0) -> Array:
        rows = [(each, np.full((most - len(each), *each.shape[1:]), filler)) for each in columns]
        return np.stack([np.concatenate(row) for row in rows]).astype(np.int64)

    kind = np.stack([shift.kinds for shift in shifts]).astype(np.int64)
    heads, behinds = zip(*map(_queues, shifts), strict=True)
    ranges = np.array([scenario.sensor_ranges for scenario in scenarios], np.float32)
    return physics.WorldState(
        places=np.stack([shift.places for shift in shifts]),
        head=np.stack(heads),
        free_at=np.zeros_like(np.stack(heads)),
        kind=kind,
        stride=SPEEDS[kind] * np.float32(TICK),
        sight=np.take_along_axis(ranges, kind, axis=1),
        position=np.stack([shift.places[shift.posts] for shift in shifts]),
        standing=np.full_like(kind, -1),
        busy_until=np.zeros_like(kind),
        appears=padded((shift.appears for shift in shifts), _NEVER),
        place=padded(shift.place for shift in shifts),
        needs=padded(shift.needs for shift in shifts),
        duration=padded(shift.duration for shift in shifts),
        behind=padded(behinds, -1),
        ends=np.full((len(shifts), most), -1),
    )


def _queues(shift: Shift) -> tuple[Array, Array]:
    """The first job at each place, and the one behind each job: a place serves its jobs in turn."""
    head, behind = np.full(len(shift.places), -1), np.full(len(shift.place), -1)
    for job in reversed(range(len(shift.place))):
        behind[job], head[shift.place[job]] = head[shift.place[job]], job
    return head, behind
