"""What the rules need from a problem, read from its messages once."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from google.protobuf.timestamp_pb2 import Timestamp

from cotakt.v1 import Agent, Link, Mode, Problem, Task
from cotakt_scheduler.checker.seconds import (
    FOREVER,
    NANOS,
    Window,
    inner_seconds,
    nearest,
    outer_seconds,
    rounded_up,
)
from cotakt_scheduler.checker.timing import Timing

# Strain is kept to three decimals, so it is summed in whole thousandths.
STRAIN_SCALE = 1000


class AgentFacts:
    def __init__(self, agent: Agent, timing: Timing) -> None:
        self.id = agent.id
        self.is_human = agent.kind == Agent.HUMAN
        self.location = agent.location
        self.skills = frozenset(agent.skills)
        self.certificates = _certified_periods(agent)
        self.factors = dict(agent.duration_factors)
        self.learning = {each.type: each.learning for each in agent.duration_spreads if each.learning}
        self.strain_limit = (
            round(agent.strain_limit * STRAIN_SCALE) if agent.HasField("strain_limit") else None
        )
        self._timing = timing

    @cached_property
    def windows(self) -> list[Window]:
        return self._timing.working_windows(self.id)

    @cached_property
    def shift_starts(self) -> list[int]:
        return self._timing.shift_starts(self.id)

    def forget_shifts(self) -> None:
        for name in "windows", "shift_starts":
            vars(self).pop(name, None)


class ModeFacts:
    __slots__ = ("resources", "roles", "seat_count", "standard_time", "strain")

    def __init__(self, mode: Mode, task: Task) -> None:
        duration = mode.duration
        self.standard_time = duration.seconds + duration.nanos / NANOS
        if mode.HasField("unit_duration"):
            quantity = task.quantity if task.HasField("quantity") else 1
            self.standard_time += quantity * mode.unit_duration.ToNanoseconds() / NANOS
        # Each role as (agent, skill, seats); one of the first two is empty.
        self.roles: list[tuple[str, str, int]] = []
        self.seat_count = 0
        for role in mode.crew[:]:
            count = role.count if role.HasField("count") else 1
            self.roles.append((role.agent, role.skill, count))
            self.seat_count += count
        held = mode.resources
        self.resources = tuple([(name, held[name]) for name in held]) if held else ()
        self.strain = round(mode.strain * STRAIN_SCALE)


class TaskFacts:
    __slots__ = (
        "_modes",
        "deadline",
        "exact_due",
        "exact_release",
        "id",
        "job",
        "location",
        "message",
        "paces",
        "pinned_agents",
        "pinned_start",
        "release",
        "type",
    )

    def __init__(self, task: Task, facts: "Facts") -> None:
        has = task.HasField
        self.message = task
        self.id, self.type, self.job, self.location = task.id, task.type, task.job, task.location
        self.release = facts.now
        # The cost counts fractions of a second, so these two are exact, in seconds from `now`.
        self.exact_release = facts.exact_start
        self.exact_due = facts.from_now(task.due_time) if has("due_time") else FOREVER
        if has("release_time"):
            self.release = max(facts.now, rounded_up(task.release_time))
            self.exact_release = max(facts.exact_start, facts.from_now(task.release_time))
        self.deadline = task.deadline.seconds if has("deadline") else FOREVER
        self.pinned_start = task.pinned_start_time.seconds if has("pinned_start_time") else None
        self.pinned_agents = tuple(task.pinned_agents) if task.pinned_agents else ()
        self.paces = {pace.agent: pace.factor for pace in paces} if (paces := task.paces[:]) else None
        self._modes: dict[int, ModeFacts] = {}

    @property
    def weight(self) -> float:
        return self.message.weight if self.message.HasField("weight") else 1.0

    def mode(self, index: int) -> ModeFacts | None:
        """A mode is read when it is first used. None if the task has no such mode."""
        mode = self._modes.get(index)
        if mode is None and 0 <= index < len(modes := self.message.modes):
            mode = self._modes[index] = ModeFacts(modes[index], self.message)
        return mode

    def time_needed(self, mode: ModeFacts, crew: list[AgentFacts]) -> float:
        """The standard time, times the largest factor in the crew."""
        slowest = 0.0 if crew else 1.0
        for agent in crew:
            factor = (self.paces and self.paces.get(agent.id)) or agent.factors.get(self.type, 1.0)
            if factor > slowest:
                slowest = factor
        return mode.standard_time * slowest


class PlacedTask(NamedTuple):
    """A task with its mode, crew and times."""

    start: int
    end: int
    task: TaskFacts
    mode: ModeFacts
    crew: list[AgentFacts]
    time_needed: float
    started: bool

    @property
    def is_visit(self) -> bool:
        """Whether its crew must be free and there. A milestone asks that only if it has a location."""
        return self.start < self.end or (self.start == self.end and bool(self.task.location))

    @property
    def strain(self) -> int:
        """On each person in its crew. A milestone strains nobody."""
        return self.mode.strain if self.start < self.end else 0


class Facts:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.timing = Timing(problem)
        self.now = rounded_up(problem.start_time)
        self.exact_start = self.from_now(problem.start_time)
        self.agents = {agent.id: AgentFacts(agent, self.timing) for agent in problem.agents}
        tasks = [TaskFacts(task, self) for task in problem.tasks[:]]
        self.tasks = {task.id: task for task in tasks}
        self.started = {
            task.id: self._started_work(task) for task in tasks if task.message.HasField("progress")
        }
        self.links = [_link_facts(link) for link in problem.links[:]]
        self.capacities = {r.id: r.capacity if r.HasField("capacity") else 1 for r in problem.resources}
        self.downtime = {r.id: outer_seconds(r.downtime) for r in problem.resources if r.downtime}
        # Each task's earlier crew and start.
        self.previous = {
            old.task: (set(old.agents[:]), old.start_time.seconds) for old in problem.previous_assignments[:]
        }

    def reach(self, until: int) -> None:
        """Makes the agents' shifts known until then."""
        for agent in self.agents.values() if self.timing.reach(until) else ():
            agent.forget_shifts()

    def from_now(self, time: Timestamp) -> float:
        return time.seconds - self.now + time.nanos / NANOS

    def _started_work(self, task: TaskFacts) -> PlacedTask:
        progress = task.message.progress
        mode = ModeFacts(task.message.modes[progress.mode], task.message)
        crew = [self.agents[name] for name in progress.agents]
        start = progress.start_time.seconds
        if progress.HasField("end_time"):
            end = rounded_up(progress.end_time)
        else:
            end = max(self.now, start + nearest(task.time_needed(mode, crew)))
        return PlacedTask(start, end, task, mode, crew, end - start, True)


# (before, after, kind, shortest gap, longest gap, crews)
LinkFacts = tuple[str, str, int, int, int, int]


def _link_facts(link: Link) -> LinkFacts:
    shortest = rounded_up(link.min_gap) if link.HasField("min_gap") else 0
    longest = link.max_gap.seconds if link.HasField("max_gap") else FOREVER
    return link.before, link.after, link.kind, shortest, longest, link.crews


def _certified_periods(agent: Agent) -> dict[str, list[Window]]:
    periods: dict[str, list[Window]] = defaultdict(list)
    for certificate in agent.certificates:
        has = certificate.HasField
        start = certificate.start_time.ToNanoseconds() if has("start_time") else -FOREVER * NANOS
        end = certificate.end_time.ToNanoseconds() if has("end_time") else FOREVER * NANOS
        periods[certificate.skill].append((start, end))
    return {skill: inner_seconds(windows) for skill, windows in periods.items()}
