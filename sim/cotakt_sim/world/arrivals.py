"""The work of one run, drawn before it begins."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from graphlib import TopologicalSorter
from random import Random
from typing import NamedTuple
from zoneinfo import ZoneInfo

from cotakt.v1 import Arrivals, Hold, JobKind, Link, Scenario, Step, Task
from cotakt_models.defaults import early_weight_of, weight_of
from cotakt_models.timing.durations import seconds_up
from cotakt_models.timing.shifts import DAY_MINUTES, local_instant, minutes_of
from cotakt_sim.scenarios.expansion import pattern_task, scale_of, share_of
from cotakt_sim.world.layout import SiteLayout
from cotakt_sim.world.links import tie
from cotakt_sim.world.random_streams import AttemptDraws, TaskDraws, stream
from cotakt_sim.world.things import NEVER, FloorTask, OptionalJob, Pattern

RUSH_WEIGHT, RUSH_TIME = 3.0, 0.5


class Batch(NamedTuple):
    """Tasks that become known together, each after those that it follows."""

    time: int
    works: list[FloorTask]


class Demand:
    def __init__(self, scenario: Scenario, layout: SiteLayout, seed: int | str) -> None:
        self._scenario, self._layout, self._seed = scenario, layout, seed
        self.task_draws: dict[FloorTask, TaskDraws] = {}
        self.batches = [Batch(layout.start, self._given())] if scenario.site.tasks else []
        for kind in scenario.jobs:
            self.batches += self._jobs(kind)
        self.batches.sort(key=lambda batch: batch.time)

    def _given(self) -> list[FloorTask]:
        site, random = self._scenario.site, stream(self._seed, "given")
        holds = {hold.id: hold for hold in site.holds}
        works = {task.id: self._work_of(task, holds) for task in site.tasks}
        self._add_holds(site.holds, works, "")
        jobs = defaultdict(list)
        for work in works.values():
            jobs[work.job].append(work)
        for job in site.jobs:
            if job.HasField("skip_cost"):
                _make_optional(job.id, job.skip_cost, jobs[job.id])
        sorter = TopologicalSorter(dict.fromkeys(works, ()))
        for given in site.links:
            link = Link()
            link.CopyFrom(given)
            link.before = link.after = ""
            hours = self._layout.timing.pattern_windows(link.gap_pattern) if link.gap_pattern else None
            tie(works[given.before], works[given.after], link, hours)
            self._layout.has_rules |= bool(link.transfer_quantity or link.seat)
            self._layout.has_rules |= link.kind == Link.FINISH_TO_FINISH
            if link.kind != Link.UNORDERED:
                sorter.add(given.after, given.before)
        self.task_draws |= {work: TaskDraws(1.0, 0.0, AttemptDraws.drawn(random)) for work in works.values()}
        return [works[name] for name in sorter.static_order()]

    def _add_holds(self, holds: Iterable[Hold], works: Mapping[str, FloorTask], prefix: str) -> None:
        """`works` are by the names that the holds know them by."""
        seated = defaultdict[str, dict[FloorTask, None]](dict)
        for work in works.values():
            for role in (role for mode in work.pattern.task.modes for role in mode.crew if role.hold):
                seated[role.hold][work] = None
        for hold in holds:
            self._layout.add_hold(
                prefix + hold.id, hold, works[hold.first], works[hold.last], [*seated[hold.id]]
            )

    def _work_of(self, task: Task, holds: Mapping[str, Hold]) -> FloorTask:
        released = seconds_up(task.release_time)
        return FloorTask(
            task.id,
            task.job,
            task.type,
            task.location,
            self._layout.pattern(task, holds),
            max(self._layout.start, released),
            task.due_time.seconds if task.HasField("due_time") else NEVER,
            weight_of(task),
            ready_at=max(released, task.pinned_start_time.seconds),
            early_weight=early_weight_of(task),
            deadline=task.deadline.seconds if task.HasField("deadline") else NEVER,
        )

    def _jobs(self, kind: JobKind) -> Iterator[Batch]:
        steps = [self._template(kind, index) for index in range(len(kind.steps))]
        times = sorted(
            each
            for number, arrivals in enumerate(kind.arrivals)
            for each in self._times(arrivals, stream(self._seed, "arrivals", kind.id, number))
        )
        random = stream(self._seed, "jobs", kind.id)
        places, notice = list(kind.locations) or [""], kind.notice.seconds
        usual_weight = kind.weight if kind.HasField("weight") else 1.0
        for number, arrival in enumerate(times, 1):
            weight, due_factor = (RUSH_WEIGHT, RUSH_TIME) if random.random() < kind.rush else (1.0, 1.0)
            job = _Job(
                f"{kind.id}-{number}", arrival, usual_weight * weight, due_factor, random.choice(places)
            )
            if works := self._works(job, steps, random):
                self._complete(kind, job.id, works)
                yield Batch(max(self._layout.start, arrival - notice), works)

    def _complete(self, kind: JobKind, job: str, works: list[FloorTask]) -> None:
        if kind.holds:
            self._add_holds(kind.holds, {work.id.rpartition("/")[2]: work for work in works}, f"{job}/")
        if kind.HasField("skip_cost"):
            _make_optional(job, kind.skip_cost, works)
        for work in works if kind.HasField("early_weight") else ():
            work.early_weight = kind.early_weight

    def _works(self, job: "_Job", steps: list["_StepTemplate"], random: Random) -> list[FloorTask]:
        works: list[FloorTask] = []
        # By step: its task, or if it was skipped the tasks before it, each with the index of its step.
        ends: list[list[tuple[FloorTask, int]]] = []
        for index, step in enumerate(steps):
            earlier = list(dict.fromkeys([end for other in step.after for end in ends[other]]))
            if step.share < 1 and random.random() >= step.share:
                ends.append(earlier)
                continue
            due = NEVER if step.due is None else job.arrival + round(step.due * job.due_factor)
            name, place = f"{job.id}/{step.id}", step.location or job.location
            work = FloorTask(
                name, job.id, step.type, place, step.pattern, job.arrival, due, job.weight, job.arrival
            )
            if step.deadline is not None:
                work.deadline = job.arrival + step.deadline
            for before, other in earlier:
                tie(before, work, step.links[other])
            size = math.exp(step.spread * random.gauss()) if step.spread else 1.0
            self.task_draws[work] = TaskDraws(size, step.rework, AttemptDraws.drawn(random))
            ends.append([(work, index)])
            works.append(work)
        return works

    def _template(self, kind: JobKind, index: int) -> "_StepTemplate":
        step, earlier = kind.steps[index], kind.steps[:index]
        after = [number for number, other in enumerate(earlier) if other.id in step.after]
        return _StepTemplate(
            step.id,
            step.type or step.id,
            step.location,
            self._layout.pattern(pattern_task(kind, step), {hold.id: hold for hold in kind.holds}),
            step.due.seconds if step.HasField("due") else None,
            step.deadline.seconds if step.HasField("deadline") else None,
            share_of(step),
            step.spread,
            step.rework,
            after or list(range(index))[-1:],
            [_link(other, step) for other in earlier],
        )

    def _times(self, arrivals: Arrivals, random: Random) -> Iterator[int]:
        scenario, zone = self._scenario, ZoneInfo(self._scenario.site.time_zone or "UTC")
        first = datetime.fromtimestamp(self._layout.start, zone).date()
        opens = minutes_of(arrivals.start)
        length = (minutes_of(arrivals.end) - opens - 1) % DAY_MINUTES + 1 if arrivals.end else 0
        mean, earliest = arrivals.count * scale_of(scenario), self._layout.start + arrivals.after.seconds
        for day in (first + timedelta(days) for days in range(scenario.days or 1)):
            if not arrivals.days or day.isoweekday() in arrivals.days:
                start, end = local_instant(day, opens, zone), local_instant(day, opens + length, zone)
                count = int(mean + random.random()) if arrivals.exact else _poisson(mean, random)
                drawn = [int(start + (end - start) * random.random()) for _ in range(count)]
                yield from (each for each in drawn if each >= earliest)


class _Job(NamedTuple):
    id: str
    arrival: int
    weight: float
    due_factor: float
    location: str


class _StepTemplate(NamedTuple):
    """A step of a kind of job, read from its message once for all jobs."""

    id: str
    type: str
    location: str
    pattern: Pattern
    due: int | None
    deadline: int | None
    share: float
    spread: float
    rework: float
    after: list[int]
    links: list[Link]  # From each earlier step.


def _make_optional(job: str, skip_cost: float, works: list[FloorTask]) -> None:
    optional = OptionalJob(job, skip_cost, works)
    for work in works:
        work.optional = optional


def _link(before: Step, after: Step) -> Link:
    return Link(min_gap=before.then_wait if before.HasField("then_wait") else None, crews=after.crews)


def _poisson(mean: float, random: Random) -> int:
    count = 0
    while (mean := mean - random.expovariate(1)) > 0:
        count += 1
    return count
