"""All that a site knows, and the one function that moves it on: `SiteState.apply`."""

import copy
import math
from collections.abc import Iterable, Iterator
from typing import Self

from cotakt.v1 import Outage, Site
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_models.proficiency import Estimator
from cotakt_models.validation.audit import NANOS
from cotakt_scheduler.sites.floor import DAY, Floor
from cotakt_scheduler.sites.journal import AGENT, EVENT, RESOURCE, TASK, Fact, Journal, Subject
from cotakt_scheduler.sites.learning import observation
from cotakt_scheduler.sites.planners import Planners
from cotakt_scheduler.sites.plans import Plan
from cotakt_scheduler.sites.promises import Promises
from cotakt_scheduler.sites.tasks import Stage, TaskState, fold
from cotakt_scheduler.sites.versions import Versions

MEMORY = 50_000  # Events of closed work that are remembered.
_MARKS_KEPT = 5000
_ROUTINE = {"task_started", "task_progressed", "task_paused", "task_resumed", "task_finished", "tick"}


class SiteState:
    """The same entries give the same state, on any machine and at any time."""

    def __init__(self, site: Site, memory: int = MEMORY) -> None:
        self.floor, self.journal, self.estimator = Floor(site), Journal(), Estimator()
        self.promises, self.planners = Promises(), Planners()
        self.revision, self.event_count = 1, 0
        self.open: dict[str, TaskState] = {}
        self.down: dict[Subject, Outage] = {}
        self.versions = Versions()
        # By revision, the event count and the floor then. It is not stored, so a snapshot has none.
        self.marks: dict[int, tuple[int, Floor]] = {}
        self._routine_revisions = 0  # The latest in a row. It is not stored either.
        self._memory = memory
        self._ends: dict[str, dict[str, float]] = {}  # By agent, when each of its finished tasks ended.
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
        before = {name: self.task(name) for kind, name in named if kind == TASK}
        retracted, learnt, closed = set(), [], {}
        for kind, name in self.journal.add(facts):
            if kind == TASK:
                old, new = before[name], fold(self.journal.standing((kind, name)))
                self._replace(name, old, new)
                if learn and name not in self.open:
                    closed[name] = new
                if learn and (was := observation(old, self.floor)) != (job := observation(new, self.floor)):
                    retracted |= {name} if was else set()
                    learnt += [job] if job else []
            elif kind in (AGENT, RESOURCE):
                self._note_outage((kind, name))
        self.estimator.revise(retracted, learnt)
        for name in sorted(closed):
            self.promises.settle(name, closed[name])

    def task(self, name: str) -> TaskState | None:
        """Any task that is remembered, open or not."""
        return self.open.get(name) or fold(self.journal.standing((TASK, name)))

    def finished_since(self, time: float, agent: str = "") -> list[str]:
        """The remembered tasks that an agent, or anyone, has finished, in that order."""
        lists = [self._ends.get(agent, {})] if agent else self._ends.values()
        return [
            name for _, name in sorted({(end, n) for ends in lists for n, end in ends.items() if end > time})
        ]

    def context(self, now: float) -> set[str]:
        """The closed tasks that bear on a plan: those linked to it, and agents' last or straining ones."""
        names = {link.before for state in self.open.values() for link in state.links} - self.open.keys()
        names.update(
            name for name, others in self._crew_partners.items() if not self.open.keys().isdisjoint(others)
        )
        for agent in self.floor.agents.values():
            if ends := self._ends.get(agent.id):
                names.add(max(zip(ends.values(), ends, strict=True))[1])
                if agent.HasField("strain_limit"):
                    names.update(name for name, end in ends.items() if end > now - DAY)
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
        other._ends = {agent: dict(ends) for agent, ends in self._ends.items()}
        other._crew_partners = dict(self._crew_partners)
        return other

    def _replace(self, name: str, old: TaskState | None, new: TaskState | None) -> None:
        self.open.pop(name, None)
        self._crew_partners.pop(name, None)
        for agent in old.crew if old and old.stage is Stage.FINISHED else ():
            self._ends[agent].pop(name, None)
        if new and new.is_open:
            self.open[name] = new
        elif new:
            if partners := {link.before for link in new.links if link.crews}:
                self._crew_partners[name] = partners
            for agent in new.crew:
                self._ends.setdefault(agent, {})[name] = new.end

    def _note_outage(self, subject: Subject) -> None:
        facts = self.journal.standing(subject)
        if facts and facts[-1].kind == "went_down":
            self.down[subject] = facts[-1].event.went_down
        else:
            self.down.pop(subject, None)

    def _redefine(self, site: Site) -> None:
        earlier, self.floor = self.floor, Floor(site)
        self.planners.follow_settings(self.floor)
        if self.floor.settings.learning_disabled:
            self.estimator = Estimator()
        for agent in sorted(self.floor.unlearnt - earlier.unlearnt):
            self.estimator.erase(agent)

    def _forget(self) -> None:
        """Drop the oldest events that no open work needs, past the site's memory."""
        if len(self.journal.by_id) <= self._memory:
            return
        groups = sorted((max(group).time, group) for group in self._spent())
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
        for ends in self._ends.values():
            for name in gone.intersection(ends):
                del ends[name]

    def _spent(self) -> Iterator[tuple[Fact, ...]]:
        """Facts that could be forgotten, in groups that go together."""
        needed = self.context(self.journal.newest / NANOS) | self.open.keys()
        for (kind, name), facts in self.journal.by_subject.items():
            if kind in (AGENT, RESOURCE):
                # The last but one stays too, for the case that the last is retracted.
                latest = self.journal.standing((kind, name))[-2:]
                yield from ((fact,) for fact in facts if fact not in latest)
            elif kind == TASK:
                if name not in needed:
                    yield facts
            elif name not in self.journal.by_id or self.journal.by_id[name].subject[0] == EVENT:
                yield from ((fact,) for fact in facts)
