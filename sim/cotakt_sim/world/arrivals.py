"""The work of one run, drawn before it begins."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from cotakt.v1 import Hold, JobKind, Link, Scenario, Task
from cotakt_models.defaults import early_weight_of, weight_of
from cotakt_models.timing.durations import seconds_up
from cotakt_sim.world.arrival_times import Arrival, arrivals_by_kind
from cotakt_sim.world.job_drawing import JobDrawer
from cotakt_sim.world.layout import SiteLayout
from cotakt_sim.world.links import tie
from cotakt_sim.world.pathways import Pathway, is_simple, linked_at_once
from cotakt_sim.world.random_streams import AttemptDraws, TaskDraws, stream
from cotakt_sim.world.things import NEVER, FloorTask, OptionalJob


class Batch(NamedTuple):
    """Tasks that become known together, each after those that it follows."""

    time: int
    works: list[FloorTask]
    turn: int = 0  # In its list.
    behind: Sequence[tuple[FloorTask, FloorTask]] = ()  # Tasks of the job before it there, each with its own.


class Demand:
    def __init__(self, scenario: Scenario, layout: SiteLayout, seed: int | str) -> None:
        self._scenario, self._layout, self._seed = scenario, layout, seed
        self.task_draws: dict[FloorTask, TaskDraws] = {}
        self.decided_by: dict[FloorTask, Pathway] = {}
        self.batches = [Batch(layout.start, self._given())] if scenario.site.tasks else []
        self._lists = defaultdict[Hashable, list[tuple[int, int, int]]](list)  # Time, place and batch.
        arrivals = arrivals_by_kind(scenario, seed)
        for kind in scenario.jobs:
            self._add_jobs(kind, arrivals[kind.id])
        for listed in self._lists.values():
            self._put_in_order([number for *_, number in sorted(listed)])
        self.batches.sort(key=lambda batch: (batch.time, batch.turn))

    def _given(self) -> list[FloorTask]:
        site, random = self._scenario.site, stream(self._seed, "given")
        holds = {hold.id: hold for hold in site.holds}
        works = {task.id: self._work_of(task, holds) for task in site.tasks}
        self._add_holds(site.holds, works)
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
        for name, work in works.items():  # Two states of one live site have different tasks.
            own = stream(self._seed, "given", name) if self._scenario.plain else random
            self.task_draws[work] = TaskDraws(1.0, 0.0, AttemptDraws.drawn(own))
        return [works[name] for name in sorter.static_order()]

    def _add_holds(self, holds: Iterable[Hold], works: Mapping[str, FloorTask]) -> None:
        seated = defaultdict[str, dict[FloorTask, None]](dict)
        for work in works.values():
            for role in (role for mode in work.pattern.task.modes for role in mode.crew if role.hold):
                seated[role.hold][work] = None
        for hold in holds:
            self._layout.add_hold(hold.id, hold, works[hold.first], works[hold.last], [*seated[hold.id]])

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

    def _add_jobs(self, kind: JobKind, arrivals: list[Arrival]) -> None:
        drawer = JobDrawer(kind, self._layout, stream(self._seed, "jobs", kind.id), self.task_draws)
        start, notice, stop = self._layout.start, kind.notice.seconds, self._scenario.stop_after.seconds
        simple = is_simple(kind)
        for number, arrival in enumerate(arrivals, 1):
            if stop and arrival.time >= start + stop:
                break
            visits = drawer.draw(number, arrival)
            if simple:
                works = linked_at_once(drawer, visits)
            elif any(visit.work for visit in visits):
                pathway = Pathway(drawer, visits, arrival.agents, self._layout)
                self.decided_by |= dict.fromkeys(pathway.decisions, pathway)
                works, _ = pathway.advance()
            else:
                continue
            if works and arrival.list:
                self._lists[arrival.list].append((arrival.time, arrival.place, len(self.batches)))
            if works:
                self.batches.append(Batch(max(start, arrival.time - notice), works))

    def _put_in_order(self, numbers: list[int]) -> None:
        """Each job is known no later than the next one of its list, whose starts wait for its own."""
        for turn, (before, after) in reversed(list(enumerate(pairwise(numbers), 1))):
            earlier, later = self.batches[before], self.batches[after]
            own, others = _beginnings(later.works), _beginnings(earlier.works)
            behind = dict.fromkeys((others[name], work) for name, work in own.items() if name in others)
            self.batches[after] = later._replace(turn=turn, behind=list(behind))
            self.batches[before] = earlier._replace(time=min(earlier.time, later.time))


def _beginnings(works: list[FloorTask]) -> dict[str, FloorTask]:
    """The task that begins the job, and by their ids those that begin its holds."""
    first = next(work for work in works if not work.pattern.is_wait)
    return {hold.given.id: work for work in reversed(works) for hold in work.begins} | {"": first}


def _make_optional(job: str, skip_cost: float, works: list[FloorTask]) -> None:
    optional = OptionalJob(job, skip_cost, works)
    for work in works:
        work.optional = optional
