"""A site's state, which `SiteState.apply` folds from the entries of its log."""

import copy
import math
import operator
import sys
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Self

from cotakt.v1 import Outage, ScheduleChange, Site
from cotakt.v1.storage_pb2 import StoredEntry, StoredPaces
from cotakt_models.mappings import patched
from cotakt_models.proficiency import Estimator, Observation
from cotakt_models.proficiency.bookings import Bookings
from cotakt_models.proficiency.observations import Span
from cotakt_models.validation.audit import NANOS
from cotakt_scheduler.sites.agent_history import AgentHistory
from cotakt_scheduler.sites.battery_levels import defined_level
from cotakt_scheduler.sites.config import DAY, SiteConfig
from cotakt_scheduler.sites.decision_log import DecisionLog
from cotakt_scheduler.sites.displacements import Displacements
from cotakt_scheduler.sites.events.activity_reports import (
    AgentReports,
    fold_reports,
)
from cotakt_scheduler.sites.events.arrivals import ArrivalIndex
from cotakt_scheduler.sites.events.assumptions import Assumptions
from cotakt_scheduler.sites.events.finished_work import FinishedWork
from cotakt_scheduler.sites.events.holds import HoldIndex
from cotakt_scheduler.sites.events.index import (
    ACTIVITY,
    AGENT,
    AMENDMENT,
    JOB,
    MATERIAL,
    ORDER,
    READINGS,
    RESOURCE,
    TASK,
    EventIndex,
    Fact,
    Subject,
)
from cotakt_scheduler.sites.events.jobs import JobIndex
from cotakt_scheduler.sites.events.journal import Journal
from cotakt_scheduler.sites.events.observations import bookings, observation
from cotakt_scheduler.sites.events.outages import down_spans, longest_outage
from cotakt_scheduler.sites.events.precedence import SuccessorIndex
from cotakt_scheduler.sites.events.retention import group_of, oldest_beyond
from cotakt_scheduler.sites.events.stock import Ledger
from cotakt_scheduler.sites.events.stoppages import with_other_work
from cotakt_scheduler.sites.events.task_runs import EarlierRuns, Run, fold_runs
from cotakt_scheduler.sites.events.task_state import TaskState
from cotakt_scheduler.sites.events.work_log import WorkLog
from cotakt_scheduler.sites.forgetting import forgettable
from cotakt_scheduler.sites.offer_book import OfferBook
from cotakt_scheduler.sites.orders.book import OrderBook
from cotakt_scheduler.sites.planner_records import PlannerRecords
from cotakt_scheduler.sites.planning.calibration import Calibration, Promise
from cotakt_scheduler.sites.plans import PublishedPlan
from cotakt_scheduler.sites.versions import Versions

FIRST_REVISION = 2  # That of a new site, which has taken the work of its definition as events.
MEMORY = 50_000  # Events of closed work that are remembered.
_MARKS_KEPT = 5000
_Tasks = dict[str, TaskState | None]
_Spans = Mapping[Subject, Sequence[Span]]


class SiteState:
    """The same entries give the same state, on any machine and at any time."""

    def __init__(self, site: Site, memory: int = MEMORY) -> None:
        self.config, self.event_index, self.estimator = SiteConfig(site), EventIndex(), Estimator()
        self.calibration, self.planners = Calibration(), PlannerRecords()
        self.revision, self.event_count = 1, 0
        self.open: dict[str, TaskState] = {}
        self.earlier = EarlierRuns()
        self.unknown: set[str] = set()  # The ids that events name, and that nothing defines.
        self.precedence = SuccessorIndex()
        self.holds, self.jobs, self.ledger = HoldIndex(), JobIndex(), Ledger()
        self.orders, self.arrivals = OrderBook(), ArrivalIndex()
        self.down: dict[Subject, Outage] = {}
        self.outages: dict[Subject, tuple[Span, ...]] = {}
        self.versions, self.offers, self.displacements = Versions(), OfferBook(), Displacements()
        self.decisions = DecisionLog()
        self.paces: Mapping[str, StoredPaces] = {}  # By type, the learnt ones that the plan was made with.
        # By revision, the event count and the config then. It is not stored, so a snapshot has none.
        self.marks: dict[int, tuple[int, SiteConfig]] = {}
        # Since the plan: the kinds of event, or "definition", and the tasks. Each has its last revision.
        self.news: dict[str, int] = {}
        self.touched: dict[str, int] = {}
        self._memory = memory
        self.finished, self.journal = FinishedWork(), Journal()
        self._bookings = Bookings()
        self.work_log, self.assumptions = WorkLog(), Assumptions()
        self.work_log.is_on = self.config.needs_history
        self.agent_reports: Mapping[str, AgentReports] = {}
        self._amendments: Sequence[
            Fact
        ] = ()  # All that stand, in order, even if an update has replaced them.

    @property
    def plan(self) -> PublishedPlan:
        return self.versions.latest

    def note_planned(self) -> None:
        """Forgets the news that the plan accounts for."""
        revision = self.plan.summary.revision
        self.news = {kind: at for kind, at in self.news.items() if at > revision}
        self.touched = {name: at for name, at in self.touched.items() if at > revision}

    def version(self, number: int) -> PublishedPlan | None:
        return self.versions.get(number)

    def now(self, clock: float) -> int:
        """The site's present in whole seconds, given the time by the wall clock."""
        if self.config.settings.event_clock:
            return max(-(-self.event_index.newest // NANOS), self.config.definition.start_time.seconds)
        return math.ceil(clock)

    def apply(self, entry: StoredEntry) -> None:
        """Apply one entry of the log. Its events must have passed `validate_events` in this state."""
        if entry.HasField("lesson"):
            self.planners.teach(entry.lesson)
            return
        if entry.HasField("decision"):
            self.decisions = self.decisions.after(entry.decision, self.event_count)
        is_of_plans = entry.HasField("change") or entry.offers or entry.withdrawn_offers
        if entry.events or entry.HasField("site") or not is_of_plans:
            self._revise(entry)
        if (booked := self.offers.kept.get(entry.booking.offer)) and booked.stored.HasField("promise"):
            self.calibration.expect(Promise.read(booked.stored.promise))
        self.offers = self.offers.after(entry, self.revision)
        if entry.HasField("change"):
            self._publish(entry.change)
        if entry.paces:
            self.paces = {**self.paces, **{each.type: copy.deepcopy(each) for each in entry.paces}}

    def assuming(self, entry: StoredEntry) -> Self:
        """A copy that has the entry's events, site and approval, and has learnt from them."""
        other = self.fork()
        other.marks, other._memory = {}, sys.maxsize  # Forgetting would edit what the two share.
        other.planners, other.calibration = copy.copy(self.planners), copy.copy(self.calibration)
        other.estimator = self.estimator.copy()
        other._revise(entry)
        return other

    def _publish(self, change: ScheduleChange) -> None:
        if self.config.has_activities:  # What the plan in hand has had agents do must outlast it.
            now = change.summary.plan_time.seconds
            self.assumptions = self.history().until(now).summed_up(now)
        self.planners.note_plan(self.plan, change)
        self.holds.note_plan(self.plan.holds_by_id, change)
        self.displacements = self.displacements.after_plan(self.plan, change)
        self.offers = self.offers.after_plan(change.summary, self.config.settings.event_clock)
        self.versions = self.versions.after(change)
        self.calibration.note(self.plan, self.open)
        self.note_planned()

    def history(self) -> AgentHistory:
        records = self.work_log, self.agent_reports, self.assumptions
        return AgentHistory(self.config, self.plan, *records, self.outages, self.task)

    def _revise(self, entry: StoredEntry) -> None:
        self.marks[self.revision] = self.event_count, self.config
        self.marks.pop(self.revision - _MARKS_KEPT, None)
        self.revision += 1
        if entry.HasField("site"):
            self._redefine(entry.site)
        if entry.HasField("approval"):
            self.planners.approve(entry.approval, self.config)
        elif entry.undo:
            self.planners.undo()
        self.take(facts := [Fact.of(data, entry.format != 1) for data in entry.events], learn=True)
        self.planners.note_events(facts, self.plan, self.open, self.event_index, self.config)
        if self.plan.version:
            self.displacements = self.displacements.after_events(facts, self.revision, self.event_index)
        before, self.event_count = self.event_count, self.event_count + len(entry.events)
        step = max(1, self._memory // 5)
        if before // step != self.event_count // step:
            self._forget()

    def take(self, facts: Iterable[Fact], *, learn: bool) -> None:
        """Add facts, and refold what they are about. With `learn`, update the paces too."""
        facts = list(facts)
        since: dict[str, int] = {}  # By task, the time of the first fact that comes or goes.
        of_materials: dict[str, list[Fact]] = {}
        for fact in facts:
            changed = self.event_index.by_id.get(fact.subject[1], fact) if fact.kind == "retracted" else fact
            if changed.subject[0] == TASK:
                name = changed.subject[1]
                since[name] = min(changed.time, since.get(name, changed.time))
            elif changed.subject[0] == MATERIAL:
                of_materials.setdefault(changed.subject[1], []).append(changed)
        self.news |= dict.fromkeys([fact.kind for fact in facts], self.revision)
        self.touched |= dict.fromkeys(since, self.revision)
        kept = {name: self.earlier.before(name, time) for name, time in since.items()}
        before = self._tasks_after(kept)
        subjects = self.event_index.add(facts)
        for name, own in of_materials.items():
            self.ledger.note_facts(name, own, self.event_index)
        self._fold_jobs(subjects)
        self._fold_site(subjects)
        outages = {each: self._fold_outages(each) for each in subjects if each[0] in (AGENT, RESOURCE)}
        # An outage that is reported late changes how long finished tasks were worked on.
        stopped = self._finished_during(outages, self.outages, operator.xor) if learn else {}
        learnt = self._observations(stopped | before) if learn else {}
        self.outages |= outages
        after = dict.fromkeys(before) | self._fold_tasks(kept)
        for key, new in after.items():
            self._replace(key, old := before.get(key), new)
            subjects.update([(TASK, key)], old.bears_on() if old else (), new.bears_on() if new else ())
        self._keep_work_log(any(new and new.attempt and new.is_divisible for new in after.values()))
        self.journal.note(subjects)
        flipped = self._bookings.update({key: bookings(new) for key, new in after.items()})
        if learn:
            # An event of one task can show that another was, or was not, worked on at the same time.
            beside = {key: self.task(key) for key in flipped - stopped.keys() - after.keys()}
            for key in beside.keys() & self._bookings.together:
                if job := observation(beside[key], self.config, self.outages):
                    learnt[job.id] = job
            self._relearn(learnt, stopped | beside | after)
            self.calibration.settle(before, after)

    def task(self, name: str) -> TaskState | None:
        """Any task that is remembered, open or not: the latest run of an id, or an earlier one by its key."""
        known = self.open.get(name) or self.precedence.cancelled.get(name) or self.earlier.by_key.get(name)
        if known or (TASK, name) not in self.event_index.by_subject:
            return known
        return fold_runs(self.event_index, name, self.earlier.of(name))[1]

    def observation(self, task: TaskState | None) -> Observation | None:
        """The pace observation that a finished task gives, if any."""
        if task and self.earlier.key_of(task) in self._bookings.together:
            return None
        outages = with_other_work(task, self.outages, self.work_log) if task else self.outages
        return observation(task, self.config, outages)

    def finished_since(self, time: float, agent: str = "") -> list[str]:
        """The remembered tasks that an agent, or anyone, has finished, in that order."""
        agents = [agent] if agent else self.finished.agents()
        ends = {(work.end, work.task) for name in agents for work in self.finished.of((AGENT, name), time)}
        return [name for _, name in sorted(ends)]

    def recent_work(self, now: float) -> set[str]:
        """Agents' last and straining tasks, and the closed ones that bear on the crews of open ones."""
        names = {*self.finished.last_tasks(self.config.agents), *self.finished.partners_of(self.open)}
        for agent in self.config.strain_limited:
            names.update([work.task for work in self.finished.of((AGENT, agent), now - DAY)])
        return names

    def gone(self) -> set[str]:
        """The agents that are down with no expected end."""
        return {
            each.agent for each in self.down.values() if each.agent and not each.expected_end_time.seconds
        }

    def describe(self) -> Site:
        """The site as `GetSite` shows it, with its counters."""
        site = copy.deepcopy(self.config.site)
        site.revision, site.event_count = self.revision, self.event_count
        site.open_task_count, site.schedule_version = len(self.open), self.plan.version
        if self.event_index.horizon:
            site.horizon_time.FromNanoseconds(self.event_index.horizon)
        return site

    def fork(self) -> Self:
        """A copy for previews. It shares the estimator and the calibration, so pass it `learn=False`."""
        other, event_index = copy.copy(self), copy.copy(self.event_index)
        event_index.by_id, event_index.by_subject = event_index.by_id.copy(), event_index.by_subject.copy()
        other.event_index, other.open, other.down = event_index, self.open.copy(), dict(self.down)
        other.outages, other.precedence = dict(self.outages), self.precedence.fork()
        other.holds, other.jobs, other.ledger = self.holds.fork(), self.jobs.fork(), self.ledger.fork()
        other.orders, other.arrivals = self.orders.fork(), self.arrivals.fork()
        other.news, other.touched = dict(self.news), dict(self.touched)
        other.earlier, other.unknown = self.earlier.fork(), set(self.unknown)
        other.finished, other.journal = self.finished.fork(), self.journal.copy()
        other._bookings, other.work_log = self._bookings.copy(), self.work_log.fork()
        return other

    def _tasks_after(self, kept: Mapping[str, tuple[Run, ...]]) -> _Tasks:
        """By key, the runs of some ids that follow the given ones."""
        tasks = {name: self.task(name) for name in kept}
        for name, runs in kept.items():
            for run in self.earlier.of(name)[len(runs) :]:
                tasks[run.key] = run.state
        return tasks

    def _fold_tasks(self, kept: Mapping[str, tuple[Run, ...]]) -> _Tasks:
        """By key, the runs that follow the given ones, folded again from their facts."""
        tasks: _Tasks = {}
        for name, runs in kept.items():
            later, tasks[name] = fold_runs(self.event_index, name, runs)
            if later or self.earlier.of(name):
                self.earlier.replace(name, len(runs), later)
                tasks |= {run.key: run.state for run in later}
            if tasks[name] or not self.event_index.standing((TASK, name)):
                self.unknown.discard(name)
            else:
                self.unknown.add(name)
        return tasks

    def _replace(self, name: str, old: TaskState | None, new: TaskState | None) -> None:
        self.precedence.note(name, new)
        for index in self.holds, self.jobs, self.ledger, self.orders, self.arrivals:
            index.note_task(name, new)
        self.open.pop(name, None)
        self.finished.note_task(name, old, new)
        if self.work_log.is_on:
            self.work_log.note_task(name, new)
        if new and new.is_open:
            self.open[name] = new

    def _keep_work_log(self, is_needed: bool) -> None:
        """Switches it on, with all the work that is remembered, once a rule or a report has need of it."""
        if not self.work_log.is_on and (is_needed or self.config.needs_history or self.agent_reports):
            self.work_log.is_on = True
            names = [name for kind, name in self.event_index.by_subject if kind == TASK]
            for name in (*names, *self.earlier.by_key):
                self.work_log.note_task(name, self.task(name))

    def _fold_site(self, subjects: Collection[Subject]) -> None:
        """Folds agents' own reports, and the changes to the definition."""
        standing = self.event_index.standing
        if own := {name: standing((kind, name)) for kind, name in subjects if kind == ACTIVITY}:
            reports = {name: fold_reports(facts) if facts else None for name, facts in own.items()}
            self.agent_reports = patched(self.agent_reports, reports)
        if amended := {each for each in subjects if each[0] == AMENDMENT}:
            kept = [fact for fact in self._amendments if fact.subject not in amended]
            self._amendments = sorted([*kept, *(fact for each in amended for fact in standing(each))])
            self._configure(self.config.site)

    def _configure(self, site: Site) -> None:
        """A battery that is new, or has another level than before, has that level from now."""
        earlier, self.config = self.config, SiteConfig(site, self._amendments)
        self.news["definition"] = self.revision
        now = max(self.event_index.newest / NANOS, self.plan.summary.plan_time.seconds, self.config.start)
        levels = {name: defined_level(self.config.agents[name], now) for name in self.config.with_battery}
        had = {name: defined_level(earlier.agents[name], now) for name in earlier.with_battery}
        self.assumptions = self.assumptions.with_levels(
            {n: at for n, at in levels.items() if at != had.get(n)}
        )

    def _fold_jobs(self, subjects: Iterable[Subject]) -> None:
        for subject in subjects:
            if subject[0] == JOB:
                self.jobs.note_facts(subject[1], self.event_index.standing(subject))
            elif subject[0] == ORDER:
                self.orders.note_facts(subject[1], self.event_index.standing(subject))

    def _fold_outages(self, subject: Subject) -> tuple[Span, ...]:
        """Notes whether it is down now, and returns when it has been."""
        spans = down_spans(facts := self.event_index.standing(subject))
        if spans and spans[-1][1] == math.inf:
            self.down[subject] = longest_outage(facts)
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
                own = self.finished.of(subject, after=changes[0][0])
                names |= {name for end, start, name in own if start < reach[bisect_right(changes, (end,))]}
        return {name: self.task(name) for name in names}

    def _observations(self, tasks: _Tasks) -> dict[str, Observation]:
        """The tasks' pace observations, by id."""
        return {job.id: job for task in tasks.values() if (job := self.observation(task))}

    def _relearn(self, learnt: dict[str, Observation], tasks: _Tasks) -> None:
        """Replace the observations learnt from these tasks by those that they give now."""
        jobs = self._observations(tasks)
        retracted = {run for run, job in learnt.items() if job != jobs.get(run)}
        self.estimator.revise(retracted, [job for run, job in jobs.items() if job != learnt.get(run)])

    def _redefine(self, site: Site) -> None:
        earlier = self.config
        self._configure(site)
        config, self.config = self.config, earlier
        # Only added stops count: past ones are often dropped from a definition though they took place.
        stopped = self._finished_during(config.planned_stops, earlier.planned_stops, operator.sub)
        learnt, self.config = self._observations(stopped), config
        self._relearn(learnt, stopped)
        self.planners.follow_settings(self.config)
        if self.config.settings.learning_disabled or self.config.unlearnt != earlier.unlearnt:
            self.paces = {}
        if self.config.settings.learning_disabled:
            self.estimator = Estimator()
        for agent in sorted(self.config.unlearnt - earlier.unlearnt):
            self.estimator.erase(agent)

    def _forget(self) -> None:
        """Drop the oldest events that no open work needs, past the site's memory."""
        if len(self.event_index.by_id) <= self._memory:
            return
        # Events that wait for their task have a memory of their own, so that a busy site does not lose them.
        waiting = (group_of(self.event_index.by_subject[TASK, name]) for name in self.unknown)
        # So have robots' readings, which are many and would soon push out the record of work.
        groups = list(forgettable(self))
        readings = (group for group in groups if group[1][0].kind in READINGS)
        others = (group for group in groups if group[1][0].kind not in READINGS)
        forgotten = [fact for own in (others, readings, waiting) for fact in oldest_beyond(own, self._memory)]
        # So have orders that are over, or an export that still lists one would add it again.
        forgotten += oldest_beyond(self.orders.forgettable(self.event_index, self.open), self._memory)
        going = self.holds.forgettable({fact.subject[1] for fact in forgotten if fact.subject[0] == TASK})
        forgotten = [fact for fact in forgotten if fact.subject[0] != TASK or fact.subject[1] in going]
        counted = [f for f in forgotten if f.subject[0] == MATERIAL and not self.event_index.is_retracted(f)]
        self.event_index.forget(forgotten)
        subjects, gone = {fact.subject for fact in forgotten}, set[str]()
        for name in [name for kind, name in subjects if kind == TASK]:
            if runs := self.earlier.of(name):
                gone.update(run.key for run in runs if run.facts[0].id not in self.event_index.by_id)
                self.earlier.replace(name, 0, [run for run in runs if run.key not in gone])
            if (TASK, name) not in self.event_index.by_subject:
                gone.add(name)
        self.unknown -= gone
        for name in gone:
            self.precedence.note(name, None)
            self.holds.note_task(name, None)
            self.jobs.note_task(name, None)
            self.orders.note_task(name, None)
            self.work_log.note_task(name, None)
            self.arrivals.note_task(name, None)
        self.holds.tidy()
        self.ledger.forget(counted, gone, self.event_index)
        self._fold_jobs(subjects)
        self._amendments = [fact for fact in self._amendments if fact.id in self.event_index.by_id]
        self._bookings.update({name: [] for name in gone})
        self.finished.forget(gone)
        self.journal.note([*subjects, *((TASK, name) for name in gone)])
        for subject in self.outages.keys() & subjects:
            self.outages[subject] = down_spans(self.event_index.standing(subject))
