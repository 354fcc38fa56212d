"""All that a site knows, and the one function that moves it on: `SiteState.apply`."""

import copy
import math
import operator
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Self

from cotakt.v1 import Outage, Site
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_models.proficiency import Estimator, Observation
from cotakt_models.proficiency.bookings import Bookings
from cotakt_models.proficiency.observations import Span
from cotakt_models.validation.audit import NANOS
from cotakt_scheduler.sites.floor import DAY, Floor
from cotakt_scheduler.sites.journal import AGENT, EVENT, RESOURCE, TASK, Fact, Journal, Subject
from cotakt_scheduler.sites.learning import bookings, observation
from cotakt_scheduler.sites.outages import down_spans
from cotakt_scheduler.sites.planners import Planners
from cotakt_scheduler.sites.plans import Plan
from cotakt_scheduler.sites.promises import Promises
from cotakt_scheduler.sites.tasks import Stage, TaskState, fold
from cotakt_scheduler.sites.versions import Versions

MEMORY = 50_000  # Events of closed work that are remembered.
_MARKS_KEPT = 5000
_ROUTINE = {"task_started", "task_progressed", "task_paused", "task_resumed", "task_finished", "tick"}
_Tasks = dict[str, TaskState | None]
_Spans = Mapping[Subject, Sequence[Span]]


class SiteState:
    """The same entries give the same state, on any machine and at any time."""

    def __init__(self, site: Site, memory: int = MEMORY) -> None:
        self.floor, self.journal, self.estimator = Floor(site), Journal(), Estimator()
        self.promises, self.planners = Promises(), Planners()
        self.revision, self.event_count = 1, 0
        self.open: dict[str, TaskState] = {}
        self.down: dict[Subject, Outage] = {}
        self.outages: dict[Subject, tuple[Span, ...]] = {}
        self.versions = Versions()
        # By revision, the event count and the floor then. It is not stored, so a snapshot has none.
        self.marks: dict[int, tuple[int, Floor]] = {}
        self._routine_revisions = 0  # The latest in a row. It is not stored either.
        self._memory = memory
        # By agent and resource, when each finished task that held it started and ended.
        self._finished: dict[Subject, dict[str, Span]] = {}
        self._bookings = Bookings()
        self._crew_partners: dict[str, set[str]] = {}  # By finished task, those whose crews it bears on.

    @property
    def plan(self) -> Plan:
        return self.versions.latest

    @property
    def is_routine(self) -> bool:
        """Whether all news since the plan is that work goes on, and its cost alone says how good it is."""
        summary = self.plan.summary
        if summary.violation_count or self.floor.definition.deadline_confidence:
            return False
        return self.revision - summary.revision <= self._routine_revisions

    def version(self, number: int) -> Plan | None:
        return self.versions.get(number)

    def now(self, clock: float) -> int:
        """The site's present in whole seconds, given the time by the wall clock."""
        if self.floor.settings.event_clock:
            return max(-(-self.journal.newest // NANOS), self.floor.definition.start_time.seconds)
        return math.ceil(clock)

    def apply(self, entry: StoredEntry) -> None:
        """Take one entry of the log. Its events have passed `screen` in this very state."""
        if entry.HasField("lesson"):
            self.planners.teach(entry.lesson)
            return
        if entry.HasField("change"):
            self.planners.note_plan(self.plan, entry.change)
            self.versions = self.versions.after(entry.change)
            self.promises.note(self.plan, self.open)
            return
        self.marks[self.revision] = self.event_count, self.floor
        self.marks.pop(self.revision - _MARKS_KEPT, None)
        self.revision += 1
        if entry.HasField("site"):
            self._redefine(entry.site)
        if entry.HasField("approval"):
            self.planners.approve(entry.approval, self.floor)
        elif entry.undo:
            self.planners.undo()
        self.take(facts := list(map(Fact.of, entry.events)), learn=True)
        is_routine = bool(facts) and not entry.HasField("site") and all(f.kind in _ROUTINE for f in facts)
        self._routine_revisions = self._routine_revisions + 1 if is_routine else 0
        self.planners.note_events(facts, self.plan, self.open, self.journal, self.floor)
        before, self.event_count = self.event_count, self.event_count + len(entry.events)
        step = max(1, self._memory // 5)
        if before // step != self.event_count // step:
            self._forget()

    def take(self, facts: Iterable[Fact], *, learn: bool) -> None:
        """Add facts, and fold again whatever they are about."""
        facts = list(facts)
        named = {fact.subject for fact in facts}
        targets = [self.journal.by_id.get(name) for kind, name in named if kind == EVENT]
        named |= {target.subject for target in targets if target}
        before: _Tasks = {name: self.task(name) for kind, name in named if kind == TASK}
        changed = self.journal.add(facts)
        outages = {each: self._fold_outages(each) for each in changed if each[0] in (AGENT, RESOURCE)}
        after = {name: fold(self.journal.standing((kind, name))) for kind, name in changed if kind == TASK}
        # An outage that is reported late changes how long finished tasks were worked on.
        stopped = self._finished_during(outages, self.outages, operator.xor) if learn else {}
        taught = self._observations(stopped | before) if learn else {}
        self.outages |= outages
        for name, new in after.items():
            self._replace(name, before[name], new)
        flipped = self._bookings.update({name: bookings(new) for name, new in after.items()})
        if learn:
            # News of one task can show that another was, or was not, worked on at the same time.
            beside = {name: self.task(name) for name in flipped - taught.keys()}
            for name, task in beside.items():
                taught[name] = (
                    observation(task, self.floor, self.outages) if name in self._bookings.together else None
                )
            self._relearn(taught, stopped | beside | after)
            for name in sorted(after.keys() - self.open.keys()):
                self.promises.settle(name, after[name])

    def task(self, name: str) -> TaskState | None:
        """Any task that is remembered, open or not."""
        return self.open.get(name) or fold(self.journal.standing((TASK, name)))

    def observation(self, task: TaskState | None) -> Observation | None:
        """What a task teaches, if anything."""
        if task and task.task.id in self._bookings.together:
            return None
        return observation(task, self.floor, self.outages)

    def finished_since(self, time: float, agent: str = "") -> list[str]:
        """The remembered tasks that an agent, or anyone, has finished, in that order."""
        lists = [own for (kind, name), own in self._finished.items() if kind == AGENT and agent in ("", name)]
        ends = {(end, name) for own in lists for name, (_, end) in own.items() if end > time}
        return [name for _, name in sorted(ends)]

    def context(self, now: float) -> set[str]:
        """The closed tasks that bear on a plan: those linked to it, and agents' last or straining ones."""
        names = {link.before for state in self.open.values() for link in state.links} - self.open.keys()
        names.update(
            name for name, others in self._crew_partners.items() if not self.open.keys().isdisjoint(others)
        )
        for agent in self.floor.agents.values():
            if own := self._finished.get((AGENT, agent.id)):
                names.add(max(zip(map(operator.itemgetter(1), own.values()), own, strict=True))[1])
                if agent.HasField("strain_limit"):
                    names.update(name for name, (_, end) in own.items() if end > now - DAY)
        return names

    def describe(self) -> Site:
        site = copy.deepcopy(self.floor.site)
        site.revision, site.event_count = self.revision, self.event_count
        site.open_task_count, site.schedule_version = len(self.open), self.plan.version
        if self.journal.horizon:
            site.horizon_time.FromNanoseconds(self.journal.horizon)
        return site

    def fork(self) -> Self:
        """A copy to try things on. It shares all that learns, so nothing may be learnt in it."""
        other, journal = copy.copy(self), copy.copy(self.journal)
        journal.by_id, journal.by_subject = dict(journal.by_id), dict(journal.by_subject)
        other.journal, other.open, other.down = journal, dict(self.open), dict(self.down)
        other.outages = dict(self.outages)
        other._finished = {subject: dict(own) for subject, own in self._finished.items()}
        other._crew_partners, other._bookings = dict(self._crew_partners), self._bookings.copy()
        return other

    def _replace(self, name: str, old: TaskState | None, new: TaskState | None) -> None:
        self.open.pop(name, None)
        self._crew_partners.pop(name, None)
        for subject in _held_to_the_end(old):
            self._finished[subject].pop(name, None)
        if new and new.is_open:
            self.open[name] = new
        elif new:
            if partners := {link.before for link in new.links if link.crews}:
                self._crew_partners[name] = partners
            for subject in _held_to_the_end(new):
                assert new.attempt
                self._finished.setdefault(subject, {})[name] = new.attempt.start, new.end

    def _fold_outages(self, subject: Subject) -> tuple[Span, ...]:
        """Notes whether it is down now, and returns when it has been."""
        spans = down_spans(facts := self.journal.standing(subject))
        if spans and spans[-1][1] == math.inf:
            self.down[subject] = next(f for f in reversed(facts) if f.kind == "went_down").event.went_down
        else:
            self.down.pop(subject, None)
        return spans

    def _finished_during(
        self, new: _Spans, old: _Spans, differing: Callable[[set[Span], set[Span]], set[Span]]
    ) -> _Tasks:
        """The finished tasks that held an agent or a resource in one of its spans that differ."""
        names = set()
        for subject, spans in new.items():
            if changes := sorted(differing(set(spans), set(old.get(subject, ())))):
                reach = [-math.inf, *accumulate((last for _, last in changes), max)]
                own = self._finished.get(subject, {}).items()
                names |= {name for name, (start, end) in own if start < reach[bisect_right(changes, (end,))]}
        return {name: self.task(name) for name in names}

    def _observations(self, tasks: _Tasks) -> dict[str, Observation | None]:
        return {name: self.observation(task) for name, task in tasks.items()}

    def _relearn(self, taught: dict[str, Observation | None], tasks: _Tasks) -> None:
        """Replaces what these tasks have taught by what they teach now."""
        jobs = {name: job for name, job in self._observations(tasks).items() if job != taught[name]}
        self.estimator.revise({name for name in jobs if taught[name]}, filter(None, jobs.values()))

    def _redefine(self, site: Site) -> None:
        earlier, floor = self.floor, Floor(site)
        # Only added stops count: past ones are often dropped from a definition though they took place.
        stopped = self._finished_during(floor.planned_stops, earlier.planned_stops, operator.sub)
        taught, self.floor = self._observations(stopped), floor
        self._relearn(taught, stopped)
        self.planners.follow_settings(self.floor)
        if self.floor.settings.learning_disabled:
            self.estimator = Estimator()
        for agent in sorted(self.floor.unlearnt - earlier.unlearnt):
            self.estimator.erase(agent)

    def _forget(self) -> None:
        """Drop the oldest events that no open work needs, past the site's memory."""
        if len(self.journal.by_id) <= self._memory:
            return
        groups = sorted(self._spent())
        excess = sum(len(group) for _, group in groups) - self._memory
        forgotten: list[Fact] = []
        for _, group in groups:
            if len(forgotten) + len(group) > excess:
                break
            forgotten += group
        self.journal.forget(forgotten)
        gone = {name for fact in forgotten for kind, name in [fact.subject] if kind == TASK}
        for name in gone:
            self._crew_partners.pop(name, None)
        self._bookings.update({name: [] for name in gone})
        for own in self._finished.values():
            for name in gone.intersection(own):
                del own[name]
        for subject in self.outages.keys() & {fact.subject for fact in forgotten}:
            self.outages[subject] = down_spans(self.journal.standing(subject))

    def _spent(self) -> Iterator[tuple[float, tuple[Fact, ...]]]:
        """Facts that could be forgotten, in groups that go together, each with the time of its last use."""
        needed = self.context(self.journal.newest / NANOS) | self.open.keys()
        running = [task.attempt.start for task in self.open.values() if task.attempt]
        for (kind, name), facts in self.journal.by_subject.items():
            if kind in (AGENT, RESOURCE):
                yield from self._spent_outages((kind, name), min(running, default=math.inf))
            elif kind == TASK:
                if name not in needed:
                    yield max(facts).time / NANOS, facts
            elif name not in self.journal.by_id or self.journal.by_id[name].subject[0] == EVENT:
                yield from ((fact.time / NANOS, (fact,)) for fact in facts)

    def _spent_outages(
        self, subject: Subject, oldest_start: float
    ) -> Iterator[tuple[float, tuple[Fact, ...]]]:
        """An outage is forgotten whole, and no sooner than the work that it may have stopped."""
        spans = self.outages.get(subject, ())
        # The last but one stays too, for the case that the last is retracted.
        kept_from = min([oldest_start, *(f.time / NANOS for f in self.journal.standing(subject)[-2:])])
        work = sorted(self._finished.get(subject, {}).values())
        last_ends = [0.0, *accumulate((end for _, end in work), max)]
        groups: dict[Span, list[Fact]] = {}
        for fact in self.journal.by_subject[subject]:
            index = bisect_right(spans, (time := fact.time / NANOS, math.inf)) - 1
            span = spans[index] if index >= 0 and time <= spans[index][1] else (time, time)
            groups.setdefault(span, []).append(fact)
        for (_, end), facts in groups.items():
            if end < kept_from:
                yield max(end, last_ends[bisect_right(work, (end,))]), tuple(facts)


def _held_to_the_end(task: TaskState | None) -> list[Subject]:
    finished = task and task.stage is Stage.FINISHED
    return task.held_in(task.attempt.stints[-1]) if task and finished and task.attempt else []
