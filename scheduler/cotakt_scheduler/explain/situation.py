"""A problem and a plan for it, indexed for questions."""

import copy
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial
from typing import cast

from cotakt.v1 import Assignment, Problem, Task, TaskOverride, Violation
from cotakt_models.errors import Fault, InputError
from cotakt_models.validation.suggestions import Suggester, quote
from cotakt_scheduler.checker.agent_rules import by_end, by_start
from cotakt_scheduler.checker.facts import AgentFacts, Facts, LinkFacts, PlacedTask, TaskFacts
from cotakt_scheduler.checker.seconds import Window, within
from cotakt_scheduler.explain.lazy import Lazy
from cotakt_scheduler.explain.loads import Load
from cotakt_scheduler.support.wording import length

_LAST_SHOWN = 253_370_764_800  # The year 9999.


@dataclass
class Situation:
    """Nothing is indexed until it is needed. The last two fields are what only a live site knows."""

    problem: Problem
    assignments: Mapping[str, Assignment]
    violations: list[Violation]
    overrides: Mapping[str, TaskOverride] = field(default_factory=dict)
    refusals: Mapping[str, Collection[str]] = field(default_factory=dict)

    @cached_property
    def facts(self) -> Facts:
        """Reading every waiting task would take longer than most answers."""
        tasks, own = self.tasks, ("tasks", "previous_assignments")
        site = {field.name: value for field, value in self.problem.ListFields() if field.name not in own}
        facts = Facts(Problem(**site, tasks=[task for task in tasks.values() if task.HasField("progress")]))
        facts.reach(max([each.end_time.seconds for each in self.assignments.values()], default=0))
        started, clock = facts.tasks, copy.copy(facts)
        read = Lazy(tasks, lambda name: started.get(name) or TaskFacts(tasks[name], clock))
        facts.tasks = cast("dict[str, TaskFacts]", read)
        return facts

    @cached_property
    def tasks(self) -> dict[str, Task]:
        return {task.id: task for task in self.problem.tasks[:]}

    @cached_property
    def works(self) -> Mapping[str, PlacedTask]:
        return Lazy(self.tasks, partial(_work, self.facts, self.assignments))

    @cached_property
    def routes(self) -> Mapping[AgentFacts, list[PlacedTask]]:
        """Each agent's work, in the checker's order."""
        works, names = self.works, defaultdict[str, dict[str, None]](dict)
        for name, work in self.facts.started.items():
            for each in work.crew:
                names[each.id][name] = None
        for name, assignment in self.assignments.items():
            for agent in assignment.agents[:]:
                names[agent][name] = None

        def route(agent: AgentFacts) -> list[PlacedTask]:
            own = [w for name in names[agent.id] if (w := works.get(name)) and w.is_visit and agent in w.crew]
            return sorted(own, key=lambda w: (not w.started, by_end(w) if w.started else by_start(w)))

        return Lazy({*self.facts.agents.values()}, route)

    @cached_property
    def turns(self) -> Mapping[AgentFacts, dict[str, int]]:
        """The place of each task in each agent's route."""
        routes = self.routes
        return Lazy(
            {*self.facts.agents.values()},
            lambda agent: {work.task.id: turn for turn, work in enumerate(routes[agent])},
        )

    @cached_property
    def loads(self) -> Mapping[str, Load]:
        """By resource."""
        works, names = self.works, defaultdict(list)
        for name, task in self.tasks.items():
            place = task.progress if name in self.facts.started else self.assignments.get(name)
            modes = task.modes
            for resource in modes[place.mode].resources if place and place.mode < len(modes) else ():
                names[resource].append(name)

        def holding(resource: str) -> Load:
            own = [work for name in names[resource] if (work := works.get(name))]
            return Load(
                [(work, amount) for work in own for each, amount in held_by(work) if each == resource]
            )

        return Lazy(self.facts.capacities, holding)

    @cached_property
    def links(self) -> defaultdict[str, list[LinkFacts]]:
        """By task, the links into it and out of it."""
        links = defaultdict(list)
        for link in self.facts.links:
            links[link[0]].append(link)
            links[link[1]].append(link)
        return links

    @cached_property
    def places(self) -> set[str]:
        return {place.id for place in self.problem.locations}

    def overstrains(self, agent: AgentFacts, work: PlacedTask, at: int) -> bool:
        """Whether the work, started then, takes the agent past their limit with the shift's other work."""
        if agent.strain_limit is None or not work.mode.strain:
            return False
        strains, total = self._strains[agent].get(bisect_right(agent.shift_starts, at), ({}, 0))
        return total - strains.get(work.task.id, 0) + work.mode.strain > agent.strain_limit

    def straining(self, agent: AgentFacts, at: int) -> list[str]:
        """The tasks that count towards the agent's strain limit in the shift of a start."""
        return [*self._strains[agent].get(bisect_right(agent.shift_starts, at), ({}, 0))[0]]

    @cached_property
    def _strains(self) -> Mapping[AgentFacts, dict[int, tuple[dict[str, int], int]]]:
        """By agent and shift: each task's strain, and the sum."""
        routes = self.routes

        def by_shift(agent: AgentFacts) -> dict[int, tuple[dict[str, int], int]]:
            shifts = defaultdict[int, dict[str, int]](dict)
            for work in routes[agent]:
                if work.strain:
                    shifts[bisect_right(agent.shift_starts, work.start)][work.task.id] = work.strain
            return {shift: (strains, sum(strains.values())) for shift, strains in shifts.items()}

        return Lazy({*self.facts.agents.values()}, by_shift)

    def task(self, name: str, path: str) -> TaskFacts:
        """Raises InputError."""
        if name not in self.facts.tasks:
            raise unknown("task", name, self.facts.tasks, path)
        return self.facts.tasks[name]

    def time(self, instant: int) -> str:
        """On the site's clock, with the day if that is not the plan's first."""
        if instant >= _LAST_SHOWN:
            return "further notice"
        moment, today = (
            datetime.fromtimestamp(at, self.facts.timing.zone) for at in (instant, self.facts.now)
        )
        return (
            f"{moment:%H:%M}"
            if moment.date() == today.date()
            else f"{moment:%a} {moment.day} {moment:%b %H:%M}"
        )

    def why_unplaced(self, name: str) -> str:
        causes = (each.description for each in self.violations if each.tasks[:1] == [name])
        return next(causes, f"{name} is not in the plan.")


def _work(facts: Facts, assignments: Mapping[str, Assignment], name: str) -> PlacedTask | None:
    """Started work is as it was reported. A place counts for nothing if its mode or an agent has gone."""
    if name in facts.started or not (place := assignments.get(name)):
        return facts.started.get(name)
    task, names = facts.tasks[name], place.agents[:]
    if not (mode := task.mode(place.mode)) or not facts.agents.keys() >= {*names}:
        return None
    crew, start, end = (
        [facts.agents[each] for each in names],
        place.start_time.seconds,
        place.end_time.seconds,
    )
    return PlacedTask(start, end, task, mode, crew, task.time_needed(mode, crew), False)


def unknown(what: str, name: str, known: Collection[str], path: str) -> InputError:
    advice = Suggester(known).advice(name, "check the id")
    return InputError([Fault(path, f"the plan has no {what} {quote(name)}; {advice}")])


def held_by(work: PlacedTask) -> list[tuple[str, int]]:
    return [(name, amount) for name, amount in work.mode.resources if amount and work.start < work.end]


def crew_of(work: PlacedTask) -> list[str]:
    return [agent.id for agent in work.crew]


def together(crew: Iterable[AgentFacts], start: int, end: int) -> list[Window]:
    """When, in a span, all of the crew are at work."""
    windows = [(start, end)]
    for agent in crew:
        windows = [part for window in windows for part in within(agent.windows, *window)]
    return windows


def time_worked(work: PlacedTask) -> int:
    if not work.task.message.pausable:
        return work.end - work.start
    return sum(last - first for first, last in together(work.crew, work.start, work.end))


def roughly(seconds: float) -> str:
    """A length of time, in whole minutes from two minutes up."""
    seconds = abs(seconds)
    return length(round(seconds) if seconds < 120 else 60 * round(seconds / 60))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
