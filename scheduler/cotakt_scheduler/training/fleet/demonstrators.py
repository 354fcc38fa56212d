"""The experts whose dispatching the policy imitates. They demonstrate no messages."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from cotakt_models.fleet.memory import Memory
from cotakt_models.fleet.percepts import KINDS, TICK, Array
from cotakt_scheduler.training.fleet.expert import PlannerExpert
from cotakt_sim.fleet.scenarios import LAYOUTS, SCOUT, FloorPlan, Radio, Scenario, Shift, generate_shift
from cotakt_sim.fleet.world import FleetWorld

FIRST_TRAINING_SEED = 1_000_000  # Validation, tuning and the benchmark use lower ones.
_BACKLOG = 40.0  # Seconds of jobs that are waiting at the start, as when a link drops.
_USUAL_SHARE, _BUSIEST_KIND = 0.45, 0.4

Orders = Callable[[Memory], Array]  # From what the team is doing to the place of each agent's next job.


class Demonstrator(Protocol):
    name: str
    can_label: bool  # Whether it can label the states that the policy reaches on its own.

    def training_shifts(self, agents: int, ticks: int, rng: np.random.Generator) -> tuple[FleetWorld, Orders]:
        """Training shifts with about this many agents in all, and the expert's orders for them."""

    def validation(self, runs: int) -> FleetWorld:
        """The same shifts each time, none of which is used for training."""


class CentralDemonstrator:
    """The central planner, on generated floors with six agents."""

    name, can_label = "central planner", True
    _FIRST_VALIDATION_SEED = 600_000

    def training_shifts(self, agents: int, ticks: int, rng: np.random.Generator) -> tuple[FleetWorld, Orders]:
        shifts = [_varied_shift(ticks * TICK, rng) for _ in range(max(1, agents // 6))]
        world = in_varied_conditions(shifts, rng)
        return world, PlannerExpert(world)

    def validation(self, runs: int) -> FleetWorld:
        seeds = range(self._FIRST_VALIDATION_SEED, self._FIRST_VALIDATION_SEED + runs)
        shifts = [generate_shift(Scenario(layout), seed) for layout in LAYOUTS for seed in seeds]
        return FleetWorld([Scenario()] * len(shifts), shifts)


def in_varied_conditions(shifts: Sequence[Shift], rng: np.random.Generator) -> FleetWorld:
    usual = Scenario()
    scenarios = [
        replace(
            usual,
            sensor_ranges=tuple(usual.sensor_ranges * rng.uniform(0.8, 1.2, len(KINDS))),
            radio=Radio(range=rng.uniform(45, 80), loss=rng.uniform(0, 0.4)),
        )
        for _ in shifts
    ]
    return FleetWorld(scenarios, shifts)


def _varied_shift(seconds: float, rng: np.random.Generator) -> Shift:
    scenario = Scenario(
        str(rng.choice(list(LAYOUTS))), seconds=seconds + _BACKLOG, load=rng.uniform(0.9, 1.5)
    )
    layout = LAYOUTS[scenario.layout]
    if rng.random() > _USUAL_SHARE:
        layout = _restaffed(layout, rng)
    shift = generate_shift(scenario, int(rng.integers(FIRST_TRAINING_SEED, 2**31)), layout)
    return shift._replace(appears=np.maximum(0, shift.appears - round(_BACKLOG / TICK)))


def _restaffed(layout: FloorPlan, rng: np.random.Generator) -> FloorPlan:
    """Another team on a larger floor, with work to match. A large fleet has rivals of every kind."""
    counts = rng.multinomial(5, rng.dirichlet([0.4, 1.2, 1.0, 1.0])) + (np.arange(len(KINDS)) == SCOUT)
    needs = layout.seats()
    crews = np.array([min(counts[need > 0] // need[need > 0]) for need in needs])
    shares = crews * np.sqrt([job.share for job in layout.jobs])
    shares /= shares.sum()
    seconds = np.array([(job.shortest + job.longest) / 2 + 20 for job in layout.jobs])
    busiest = ((shares * seconds) @ needs / np.maximum(counts, 1)).max()
    stretch = rng.uniform(1, 1.5)
    return layout._replace(
        width=layout.width * stretch,
        depth=layout.depth * stretch,
        team=tuple(np.repeat(np.arange(len(KINDS)), counts)),
        seconds_between_jobs=busiest / _BUSIEST_KIND,
        jobs=tuple(job._replace(share=share) for job, share in zip(layout.jobs, shares, strict=True)),
    )
