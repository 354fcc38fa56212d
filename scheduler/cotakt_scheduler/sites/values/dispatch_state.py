"""A dispatcher's view of a problem as it is worked off: who is free, what is ready, and how urgent it is.

Its times are estimates. The engine gives a dispatched plan its real ones, and keeps it within the hard rules.
"""

import heapq
import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from graphlib import CycleError, TopologicalSorter

from cotakt.v1 import Agent, Assignment, Link, Mode, Problem, Task
from cotakt_models.values.trees.decisions import DecisionPoint, Option
from cotakt_scheduler.checker import Timing
from cotakt_scheduler.checker.seconds import FOREVER, Window
from cotakt_scheduler.checker.timing import set_up_by
from cotakt_scheduler.sites.values.perturbation import holders, seats
from cotakt_scheduler.sites.values.problem_features import shift_left, standard_seconds

MOST_OPTIONS = 50  # Those that have waited longest. Nobody looks through more.
PRESSING_GAP = 2 * 3600
DAY_MINUTES, LONGEST_LOOK = 1440, 100_000


@dataclass(eq=False, slots=True)
class DispatchTask:
    """A task, with what follows it in view."""

    task: Task
    seats: list[list[list[str]]]  # By mode.
    ready: int
    due: float
    latest_start: float = math.inf
    work_left: float = 0
    weight: float = 0
    blockers: int = 0
    followers: list[tuple["DispatchTask", Link]] = field(default_factory=list)
    takers: dict[str, Mode] = field(default_factory=dict)  # Who may take it, each with their quickest mode.


@dataclass(eq=False, slots=True)
class DispatchAgent:
    agent: Agent
    windows: list[Window]
    free: int
    place: str
    last_type: str | None = None
    queue: dict[DispatchTask, None] = field(default_factory=dict)

    def opening(self, time: int, length: int = 1) -> int:
        """The first time from this one at which it is at work for so long."""
        for index in range(max(0, bisect_right(self.windows, (time, FOREVER)) - 1), len(self.windows)):
            opens, closes = self.windows[index]
            if max(time, opens) + length <= closes:
                return max(time, opens)
        return FOREVER

    def factor(self, task: Task) -> float:
        paces = (pace.factor for pace in task.paces if pace.agent == self.agent.id)
        return next(paces, None) or self.agent.duration_factors.get(task.type, 1.0)


class DispatchState:
    """The problem need not be valid: a task in a cycle never gets ready."""

    def __init__(self, problem: Problem) -> None:
        self.timing, now, able = Timing(problem), problem.start_time.seconds, holders(problem)
        self.hands = {
            agent.id: DispatchAgent(agent, self.timing.working_windows(agent), now, agent.location)
            for agent in problem.agents
        }
        self.jobs = {task.id: self._job(task, able, now) for task in problem.tasks if task.modes}
        for link in problem.links:
            before, after = self.jobs.get(link.before), self.jobs.get(link.after)
            if before and after and link.kind != Link.UNORDERED and not after.task.HasField("progress"):
                before.followers.append((after, link))
                after.blockers += 1
                if link.HasField("max_gap") and link.max_gap.seconds < PRESSING_GAP:
                    after.takers.clear()  # It is not left in a queue, but gets a crew at once.
        self._look_ahead()
        self.fresh: list[DispatchTask] = []  # Those that nothing blocks any more. The caller may empty it.
        for job in self.jobs.values():
            self._unblock(job, 0)
        started = [_as_started(job.task) for job in self.jobs.values() if job.task.HasField("progress")]
        self.started = sorted(started, key=lambda work: work.end_time.seconds)
        for work in self.started:
            self.place(work)

    def place(self, work: Assignment) -> None:
        job, end = self.jobs[work.task], work.end_time.seconds
        for name in job.takers:
            self.hands[name].queue.pop(job, None)
        for hand in (self.hands[name] for name in work.agents if name in self.hands):
            if end > work.start_time.seconds or job.task.location:
                hand.free, hand.place, hand.last_type = max(hand.free, end), job.task.location, job.task.type
        for after, link in job.followers:
            after.ready = max(after.ready, ready_after(work, link))
            self._unblock(after, 1)

    def setup(self, hand: DispatchAgent, task: Task) -> tuple[int, int]:
        """The seconds of travel and of changeover."""
        change = (
            0 if hand.last_type is None else self.timing.changeover(hand.agent, hand.last_type, task.type)
        )
        return self.timing.travel(hand.agent, hand.place, task.location), change

    def arrival(self, hand: DispatchAgent, task: Task) -> int:
        return set_up_by(hand.windows, hand.free, *self.setup(hand, task))

    def moment(self, hand: DispatchAgent, now: int) -> DecisionPoint:
        ready = [job for job in hand.queue if job.ready <= now]
        oldest = heapq.nsmallest(MOST_OPTIONS, ready, key=lambda job: (job.ready, job.task.id))
        clock = datetime.fromtimestamp(now, self.timing.zone)
        left = min(DAY_MINUTES, shift_left(hand.windows, now) / 60)
        options = [self._option(hand, job, now) for job in oldest]
        return DecisionPoint(options, left, clock.hour + clock.minute / 60, hand.agent.kind == Agent.ROBOT)

    def _option(self, hand: DispatchAgent, job: DispatchTask, now: int) -> Option:
        task, mode = job.task, job.takers[hand.agent.id]
        return Option(
            wait=(now - job.ready) / 60,
            due=(job.due - now) / 60,
            slack=min(LONGEST_LOOK, (job.latest_start - now) / 60),
            weight=job.weight,
            length=standard_seconds(task, mode) * hand.factor(task) / 60,
            setup=sum(self.setup(hand, task)) / 60,
            same_type=task.type == hand.last_type,
            work_left=job.work_left / 60,
            strain=mode.strain,
            task=task.id,
            type=task.type,
        )

    def _job(self, task: Task, able: dict[str, list[str]], now: int) -> DispatchTask:
        limits = [time.seconds for time in (task.due_time, task.deadline) if time.seconds]
        ready = max(now, task.release_time.seconds, task.pinned_start_time.seconds)
        job = DispatchTask(
            task, [seats(mode, able) for mode in task.modes], ready, min(limits, default=math.inf)
        )
        ways = sorted(zip(task.modes, job.seats, strict=True), key=lambda it: standard_seconds(task, it[0]))
        for mode, wanted in ways if standard_seconds(task, ways[-1][0]) or task.location else ():
            for name in (name for able_ones in wanted for name in able_ones if name in self.hands):
                if name in (task.pinned_agents or (name,)):
                    job.takers.setdefault(name, mode)
        return job

    def _look_ahead(self) -> None:
        graph = {job: [after for after, _ in job.followers] for job in self.jobs.values()}
        try:
            order: Sequence[DispatchTask] = list(TopologicalSorter(graph).static_order())
        except CycleError:
            order = list(graph)
        for job in order:
            task, latest_end, after = job.task, job.due, 0.0
            job.weight = task.weight if task.HasField("weight") else 1
            for later, link in job.followers:
                job.due, job.weight = min(job.due, later.due), max(job.weight, later.weight)
                latest_end = min(latest_end, later.latest_start - link.min_gap.seconds)
                after = max(after, later.work_left)
            length = min(standard_seconds(task, mode) for mode in task.modes)
            job.latest_start, job.work_left = latest_end - length, length + after

    def _unblock(self, job: DispatchTask, count: int) -> None:
        job.blockers -= count
        if not job.blockers and not job.task.HasField("progress"):
            self.fresh.append(job)
            for name in job.takers:
                self.hands[name].queue[job] = None


def ready_after(work: Assignment, link: Link) -> int:
    return (
        work.start_time if link.kind == Link.START_TO_START else work.end_time
    ).seconds + link.min_gap.seconds


def _as_started(task: Task) -> Assignment:
    given = task.progress
    work = Assignment(task=task.id, mode=given.mode, agents=given.agents, start_time=given.start_time)
    usual_end = given.start_time.seconds + standard_seconds(task, task.modes[given.mode])
    work.end_time.seconds = given.end_time.seconds or usual_end
    return work
