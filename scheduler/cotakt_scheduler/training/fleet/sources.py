"""The shifts to train on, and who shows what to do in them: the engine, or a dispatcher's log."""

import copy
import hashlib
from collections.abc import Mapping
from random import Random
from typing import NamedTuple, Protocol

from cotakt.v1 import Problem, Scenario
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.solving import solve
from cotakt_scheduler.support.wording import counted
from cotakt_sim.fleet.contract import radio_of, site_for_seed
from cotakt_sim.fleet.maps import BUILDINGS
from cotakt_sim.fleet.market import Shift
from cotakt_sim.fleet.radio import Radio
from cotakt_sim.fleet.sites import generated_site

VALIDATION, FEWEST_JOBS = "validation", 10  # The first begins the seeds of shifts that are not trained on.
_ROBOTS, _SECONDS = (4, 6, 6, 6, 6, 6, 8, 12), 1800
_MOST_JOBS = 80  # In a shift of a user's site.


class Demonstration(NamedTuple):
    shift: Shift
    takers: Mapping[str, str]  # The robot of each job.


class Source(Protocol):
    """Seeds are text, so that none is that of a simulation or of the benchmark."""

    @property
    def name(self) -> str:
        """It changes with the data."""

    def shift(self, seed: str) -> Shift: ...

    def demonstration(self, seed: str, moves: int) -> Demonstration: ...


class GeneratedSites:
    """Buildings, kinds of robot, loads and radios that differ from shift to shift."""

    name = "generated sites"

    def shift(self, seed: str) -> Shift:
        random = Random(seed)
        layout, robots, load = random.choice([*BUILDINGS]), random.choice(_ROBOTS), random.uniform(0.7, 1.3)
        radio = Radio(range=random.choice((45, 60, 60, 60, 100, 1000)), loss=random.uniform(0, 0.25))
        return Shift(generated_site(layout, robots, _SECONDS, load, seed), seed, radio)

    def demonstration(self, seed: str, moves: int) -> Demonstration:
        return planned(self.shift(seed), moves)


class OwnSite:
    """Stretches of a user's scenario or problem. `takers` are a dispatcher's choices, if any.

    Where the tasks are given and not drawn, the last fifth of them is kept for validation.
    """

    def __init__(self, scenario: Scenario, takers: Mapping[str, str] | None = None) -> None:
        self._scenario, self._takers, self._radio = scenario, takers, radio_of(scenario.fleet)
        data = scenario.SerializeToString(deterministic=True) + repr(takers).encode()
        self.name = f"site {hashlib.sha256(data).hexdigest()}"
        self._whole = Shift(site_for_seed(scenario, "first"), "first", self._radio)
        if len(self._whole.routers) < 2 or len(self._whole.arrivals) < FEWEST_JOBS:
            raise refusal(
                f"has {counted(len(self._whole.routers), 'robot')}, and "
                f"{counted(len(self._whole.arrivals), 'job')} that one robot does alone; training needs "
                f"2 robots and {FEWEST_JOBS} such jobs"
            )

    def shift(self, seed: str) -> Shift:
        if self._scenario.jobs or self._scenario.fleet.layout:
            whole = Shift(site_for_seed(self._scenario, seed), seed, self._radio)
            arrivals = whole.arrivals
        else:
            whole, kept = self._whole, len(self._whole.arrivals) * 4 // 5
            arrivals = whole.arrivals[kept:] if seed.startswith(VALIDATION) else whole.arrivals[:kept]
        first, shift = Random(seed).randrange(max(1, len(arrivals) - _MOST_JOBS + 1)), copy.copy(whole)
        shift.seed, shift.arrivals = seed, arrivals[first : first + _MOST_JOBS]
        return shift

    def demonstration(self, seed: str, moves: int) -> Demonstration:
        shift = self.shift(seed)
        return Demonstration(shift, self._takers) if self._takers else planned(shift, moves)


def planned(shift: Shift, moves: int) -> Demonstration:
    """The engine plans the whole shift at once, so it sees what no robot can: all routes, and later jobs."""
    problem = Problem(plain_plan=True)
    problem.MergeFrom(shift.site)
    for _, job in shift.arrivals:
        problem.tasks.extend(job.tasks)
        problem.holds.extend(job.holds)
        problem.links.extend(job.links)
    for mode in [mode for task in problem.tasks for mode in task.modes]:
        mode.ClearField("consumes")  # What makes it may not be among these jobs.
    crews = {}
    if problem.tasks:
        schedule = solve(problem, solver="search", iteration_limit=moves, threads=1)
        crews = {each.task: each.agents[0] for each in schedule.assignments if each.agents}
    takers = {job.id: crews[job.tasks[0].id] for _, job in shift.arrivals if job.tasks[0].id in crews}
    return Demonstration(shift, takers)
