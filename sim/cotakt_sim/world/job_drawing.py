"""Draws the whole way of each job of a kind, with its tasks and their hidden times."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import NamedTuple

from cotakt.v1 import Case, Distribution, Hold, JobKind, Role, Task
from cotakt_models.defaults import seats_of
from cotakt_sim.scenarios.distributions import Sampler, mean_of, sampler
from cotakt_sim.scenarios.expansion import pattern_task
from cotakt_sim.scenarios.routes import Routes, Way
from cotakt_sim.world.arrival_times import Arrival, NamedAgents
from cotakt_sim.world.layout import SiteLayout
from cotakt_sim.world.precedences import Precedences
from cotakt_sim.world.random_streams import AttemptDraws, TaskDraws
from cotakt_sim.world.things import NEVER, FloorTask, Pattern

RUSH_WEIGHT, RUSH_TIME = 3.0, 0.5
_NO_LUCK = AttemptDraws(0.0, 1.0, 1.0)


@dataclass(slots=True, eq=False)
class Visit:
    """One time that a job comes to a step."""

    step: int
    work: FloorTask | None  # None if the job lacks the step.
    wait: FloorTask | None = None
    has_jumped: bool = False  # Whether it came from elsewhere than the step before in the list.


class _Wait(NamedTuple):
    mean: int
    draw: Sampler


class _StepTemplate(NamedTuple):
    """A step of a kind of job, read from its message once for all jobs."""

    id: str
    type: str
    location: str
    due: int | None
    deadline: int | None
    spread: float
    rework: float
    time: Sampler | None
    wait: _Wait | None


class _Job(NamedTuple):
    id: str
    arrival: Arrival
    weight: float
    due_factor: float
    location: str
    passes: dict[int, int]  # How often it has had each step so far.


class JobDrawer:
    def __init__(
        self, kind: JobKind, layout: SiteLayout, random: Random, draws: dict[FloorTask, TaskDraws]
    ) -> None:
        """`draws` gets those of each task."""
        self.kind, self.routes = kind, Routes(kind)
        self.precedences, self.holds = Precedences(self.routes), cache(self._holds)
        self.skip_cost = kind.skip_cost if kind.HasField("skip_cost") else None
        self._layout, self._random, self._draws, self._id = layout, random, draws, kind.id
        self._steps = [self._template(index) for index in range(len(kind.steps))]
        self._pattern, self._wait_pattern = cache(self._pattern_of), cache(self._wait_pattern_of)
        ways = [way for each in (self.routes.first, *self.routes.then) for way in each]
        self._waits = {id(way): _wait(way.wait) for way in ways if way.wait is not None}
        self._places, self._rush = list(kind.locations) or [""], kind.rush
        self._weight = kind.weight if kind.HasField("weight") else 1.0
        self._early_weight = kind.early_weight if kind.HasField("early_weight") else 1.0
        for step in range(len(kind.steps)):  # The floor's rules must not depend on what is drawn.
            self._pattern(step, (), None)

    def draw(self, number: int, arrival: Arrival) -> list[Visit]:
        weight, due_factor = (RUSH_WEIGHT, RUSH_TIME) if self._random.random() < self._rush else (1.0, 1.0)
        name, place = arrival.id or f"{self._id}-{number}", self._random.choice(self._places)
        job = _Job(name, arrival, self._weight * weight, due_factor, arrival.location or place, {})
        return list(self._replayed(job) if arrival.steps else self._walked(job))

    def _walked(self, job: _Job) -> Iterator[Visit]:
        routes, random, has = self.routes, self._random, dict[int, bool]()
        way, last = self._chosen(routes.first), -1
        while (step := way.step) < routes.end:
            if (leader := routes.leaders[step]) == step:
                has[step] = routes.shares[step] >= 1 or random.random() < routes.shares[step]
            if has.get(leader):
                yield self._visit(job, way, step != last + 1)
                way = self._chosen(routes.then[step])
            else:
                yield Visit(step, None, None, step != last + 1)
                way = Way(routes.passed[step], 1)
            last = step

    def _replayed(self, job: _Job) -> Iterator[Visit]:
        routes, ways, last = self.routes, self.routes.first, -1
        for given in job.arrival.steps:
            step = routes.index[given.step]
            way = next((each for each in ways if each.step == step), Way(step, 1))
            is_left_out = step > last and all(map(routes.is_optional, range(last + 1, step)))
            for lacking in range(last + 1, step) if is_left_out else ():
                yield Visit(lacking, None)
            yield self._visit(job, way, not is_left_out, given)
            ways, last = routes.then[step], step

    def _chosen(self, ways: list[Way]) -> Way:
        return ways[0] if len(ways) == 1 else self._random.choices(ways, [way.share for way in ways])[0]

    def _visit(self, job: _Job, way: Way, has_jumped: bool, given: Case.Visit | None = None) -> Visit:
        step, random, arrival = self._steps[way.step], self._random, job.arrival.time
        number = job.passes[way.step] = job.passes.get(way.step, 0) + 1
        booked = given.booked.seconds if given and given.HasField("booked") else None
        pattern = self._pattern(way.step, job.arrival.agents, booked)
        name = f"{job.id}/{step.id}#{number}" if number > 1 else f"{job.id}/{step.id}"
        due = NEVER if step.due is None else arrival + round(step.due * job.due_factor)
        place = step.location or job.location
        work = FloorTask(name, job.id, step.type, place, pattern, arrival, due, job.weight, arrival)
        work.early_weight, work.kind, work.step = self._early_weight, self._id, step.id
        if step.deadline is not None:
            work.deadline = arrival + step.deadline
        size = math.exp(step.spread * random.gauss()) if step.spread else 1.0
        if given and given.HasField("time"):
            size = given.time.seconds / (pattern.ways[0].standard or 1)
        elif step.time:
            size = step.time(random) / (self._pattern(way.step, (), None).ways[0].standard or 1)
        self._draws[work] = TaskDraws(size, 0.0 if given else step.rework, AttemptDraws.drawn(random))
        wait = self._waits.get(id(way), step.wait)
        if given and given.HasField("wait"):
            seconds = given.wait.seconds
            wait = _Wait(wait.mean if wait else seconds, lambda random: seconds)
        return Visit(way.step, work, self._wait_for(work, wait) if wait and wait.mean else None, has_jumped)

    def _wait_for(self, work: FloorTask, wait: _Wait) -> FloorTask:
        pattern, name = self._wait_pattern(work.type, wait.mean), f"{work.id} (wait)"
        made = FloorTask(
            name,
            work.job,
            pattern.task.type,
            work.location,
            pattern,
            work.release,
            NEVER,
            work.weight,
            work.release,
        )
        made.kind = work.kind
        self._draws[made] = TaskDraws(wait.draw(self._random) / wait.mean, 0.0, _NO_LUCK)
        return made

    def _template(self, index: int) -> _StepTemplate:
        step = self.kind.steps[index]
        return _StepTemplate(
            step.id,
            step.type or step.id,
            step.location,
            step.due.seconds if step.HasField("due") else None,
            step.deadline.seconds if step.HasField("deadline") else None,
            step.spread,
            step.rework,
            sampler(step.time) if step.HasField("time") else None,
            _wait(step.wait) if step.HasField("wait") else None,
        )

    def _pattern_of(self, step: int, agents: NamedAgents, booked: int | None) -> Pattern:
        task = pattern_task(self.kind, self.kind.steps[step])
        if booked is not None:
            task.modes[0].ClearField("unit_duration")
            task.modes[0].duration.FromSeconds(booked)
        for mode in task.modes:
            for skill, agent in agents:
                if role := next((each for each in mode.crew if each.skill == skill), None):
                    if seats_of(role) > 1:
                        mode.crew.append(role)
                        mode.crew[-1].count = seats_of(role) - 1
                    role.CopyFrom(Role(agent=agent, name=role.name))
        return self._layout.pattern(task, {hold.id: hold for hold in self.holds(agents)})

    def _wait_pattern_of(self, kind: str, seconds: int) -> Pattern:
        task = Task(type=f"wait for {kind}", modes=[{"duration": {"seconds": seconds}}])
        pattern = self._layout.pattern(task, {})
        pattern.is_wait = True
        return pattern

    def _holds(self, agents: NamedAgents) -> list[Hold]:
        holds, named = [Hold.FromString(hold.SerializeToString()) for hold in self.kind.holds], dict(agents)
        for hold in holds:
            if agent := named.pop(hold.skill, None):
                hold.ClearField("skill")
                hold.ClearField("barred_agents")
                hold.agent = agent
        return holds


def _wait(given: Distribution) -> _Wait:
    return _Wait(math.ceil(mean_of(given)), sampler(given))
