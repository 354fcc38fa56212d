"""Whether the events that a site is about to take will be in effect, and why not."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from cotakt.v1 import Activity, EventResult, Link, TaskOverride
from cotakt_models.validation.audit import NANOS
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.sites.events.index import (
    ACTIVITY,
    AGENT,
    AMENDMENT,
    DEFINING,
    EVENT,
    JOB,
    MATERIAL,
    PINNING,
    TASK,
    Fact,
    Subject,
)
from cotakt_scheduler.sites.events.outages import down_spans, longest_outage, standing_outages
from cotakt_scheduler.sites.events.task_runs import facts_after, split_runs
from cotakt_scheduler.sites.events.task_state import (
    STARTED,
    TaskStage,
    TaskState,
    is_binding,
    materials_of,
    why_closed,
)
from cotakt_scheduler.sites.state import SiteState

Effect = tuple[EventResult.Outcome, str]
_NORMAL_ORDER = ["task_added", "task_started", "task_finished"]
_DECISIONS = (*DEFINING, *PINNING, "task_refused", "task_reopened")
_REPLACED_BY = {"material_delivered": ("material_counted",)}
_SUPERSEDED = "an event with a later time replaces it; check the clock, or send it again with the time now"


class Effects:
    """Judges new facts as they will stand once all are taken. The state is not changed."""

    def __init__(self, state: SiteState, facts: Iterable[Fact]) -> None:
        self._state, self._index = state, state.event_index
        self._new: defaultdict[Subject, list[Fact]] = defaultdict(list)
        for fact in facts:
            self._new[fact.subject].append(fact)
        self._tasks: dict[str, TaskState | None] = {}
        self._ineffective: dict[str, str] = {}
        self._normal: dict[Subject, bool] = {}

    def of(self, fact: Fact) -> Effect | None:
        """The fact's outcome with the reason, or None if it is wholly in effect."""
        kind, name = fact.subject
        if self._is_retracted(fact) and kind != EVENT:
            return EventResult.HELD, "it has been retracted"
        if kind == TASK:
            return None if self._is_in_normal_order(fact.subject) else self._on_task(fact)
        if kind == EVENT:
            if not (target := self._index.by_id.get(name) or self._known.get(name)):
                return EventResult.HELD, f"the site has no event {quote(name)} yet"
            return _on_retraction(target)
        if fact.kind == "came_back" and not fact.event.came_back.source and self._is_too_early(fact):
            return EventResult.HELD, f"{quote(name)} went down no earlier than this, so it is still down"
        if kind == ACTIVITY:
            return self._on_activity(fact)
        if kind in (JOB, MATERIAL):
            return self._on_job_or_material(fact)
        return None

    def task(self, name: str) -> TaskState | None:
        """The latest run of an id."""
        if name not in self._tasks:
            targets = self._retracted.get((TASK, name), ())
            if not (changes := [*self._new.get((TASK, name), ()), *targets]):
                return self._state.task(name)
            earlier = self._state.earlier.before(name, min(changes).time)
            facts = self._standing(
                [*facts_after(self._index, name, earlier), *self._new.get((TASK, name), ())]
            )
            self._tasks[name] = split_runs(facts, is_rerun=bool(earlier), ineffective=self._ineffective)[1]
        return self._tasks[name]

    def standing(self, subject: Subject) -> list[Fact]:
        """The stored and the new facts about something that are not retracted, in order."""
        return self._standing(self._facts_of(subject))

    @cached_property
    def _known(self) -> dict[str, Fact]:
        return {fact.id: fact for facts in self._new.values() for fact in facts}

    @cached_property
    def _retracted(self) -> dict[Subject, list[Fact]]:
        """The stored facts that the new ones retract."""
        found = defaultdict(list)
        for kind, name in self._new:
            if kind == EVENT and (fact := self._index.by_id.get(name)):
                found[fact.subject].append(fact)
        return found

    def _is_retracted(self, fact: Fact) -> bool:
        return (EVENT, fact.id) in self._new or self._index.is_retracted(fact)

    def _standing(self, facts: Iterable[Fact]) -> list[Fact]:
        return sorted(fact for fact in facts if not self._is_retracted(fact))

    def _facts_of(self, subject: Subject) -> list[Fact]:
        return [*self._index.by_subject.get(subject, ()), *self._new.get(subject, ())]

    def _is_in_normal_order(self, subject: Subject) -> bool:
        """Whether a task is only added, started and finished, in that order. Most are, and need no fold."""
        if subject not in self._normal:
            facts = self._facts_of(subject)
            facts = self._standing(facts) if len(facts) <= len(_NORMAL_ORDER) else facts
            is_normal = [fact.kind for fact in facts] == _NORMAL_ORDER[: len(facts)]
            self._normal[subject] = is_normal and not (len(facts) > 1 and facts[1].event.task_started.mode)
        return self._normal[subject]

    def _is_too_early(self, back: Fact) -> bool:
        """Whether a return ends no outage, and comes no later than the one that still lasts."""
        subject, time = back.subject, back.time / NANOS
        spans = down_spans(self._standing(self._facts_of(subject)))
        if not spans or spans[-1][1] < math.inf or any(end == time for _, end in spans):
            return False
        return len(spans) < 2 or spans[-2][1] < time < spans[-1][0]

    def _on_activity(self, fact: Fact) -> Effect | None:
        name, detail = fact.subject[1], getattr(fact.event, fact.kind)
        if fact.kind == "battery_read" and name not in self._state.config.with_battery:
            is_given = any(kind == AMENDMENT and agent == name for kind, agent in self._new)
            return None if is_given else (EventResult.HELD, f"{quote(name)} has no battery")
        if getattr(detail, "kind", None) == Activity.SETUP and not self.task(detail.task):
            return EventResult.HELD, f"the site has no task {quote(detail.task)} yet"
        return None

    def _on_job_or_material(self, fact: Fact) -> Effect | None:
        kind, name = fact.subject
        rivals = _REPLACED_BY.get(fact.kind, (fact.kind,))
        stored = self._index.by_subject.get(fact.subject, ())
        if any(each > fact and each.kind in rivals and not self._is_retracted(each) for each in stored):
            if fact.kind == "material_delivered":
                return EventResult.APPLIED, "the stock stays as it is, since it was counted later than this"
            return EventResult.HELD, _SUPERSEDED
        if kind == MATERIAL and fact.kind != "material_removed" and not self._knows_material(name):
            return (
                EventResult.APPLIED,
                f"no task or event has named {quote(name)} before, so it is a new material",
            )
        return None

    def _knows_material(self, name: str) -> bool:
        return self._state.ledger.knows(name) or name in self._materials

    @cached_property
    def _materials(self) -> set[str]:
        """Those that the open tasks or the new ones name."""
        new = [getattr(fact.event, fact.kind).task for fact in self._known.values() if fact.kind in DEFINING]
        named = (*(task.materials for task in self._state.open.values()), *map(materials_of, new))
        return set[str]().union(*named)

    def _on_task(self, fact: Fact) -> Effect | None:
        if not (task := self.task(name := fact.subject[1])):
            return EventResult.HELD, f"the site has no task {quote(name)} yet"
        cause = self._ineffective.get(fact.id) or next(self._blockers(fact, task), "")
        if cause:
            return EventResult.HELD, cause
        if fact.kind == "task_started" and (mode := fact.event.task_started.mode) >= len(task.task.modes):
            return EventResult.APPLIED, f"the task has no mode {mode}, so mode 0 stands in for it"
        return None

    def _blockers(self, fact: Fact, task: TaskState) -> Iterator[str]:
        """What keeps a fact from the plan, though it had an effect in its turn."""
        if fact.kind == "task_resumed" and task.stage is TaskStage.PAUSED and task.attempt:
            time = fact.time / NANOS
            if time < task.attempt.paused_at and all(end != time for _, end in task.attempt.pauses):
                yield "the task was paused later than this, so it is still paused"
        if fact.kind not in _DECISIONS:
            return
        stored = self._standing(self._index.by_subject.get(fact.subject, ()))
        rivals = DEFINING if fact.kind == "task_changed" else (fact.kind,)
        detail = getattr(fact.event, fact.kind)
        if fact.kind != "task_refused" and any(
            each > fact and each.kind in rivals and getattr(each.event, each.kind) != detail
            for each in stored
        ):
            yield _SUPERSEDED
        # The first definition of a run is in effect, and so is a decision that the same call goes on from.
        was = self._state.task(fact.subject[1])
        if fact.id == task.added.id and task.stage is TaskStage.FINISHED and task.end < fact.time / NANOS:
            if not any(each.kind == "task_finished" for each in self._new[fact.subject]):
                yield why_closed(task)
        elif fact.id == task.added.id or not was:
            yield from self._conflicts(fact, task)
        elif not task.is_open and not was.is_open and fact.time >= task.added.time:
            yield why_closed(task)
        elif task.is_rerun and fact.time < task.added.time <= was.added.time:
            yield "the task was closed and added again later than this; send it again with the time now"
        elif task.is_started and was.is_started and fact.kind in PINNING:
            yield from [STARTED] if is_binding(detail) else []
        else:
            yield from self._conflicts(fact, task)

    def _conflicts(self, fact: Fact, task: TaskState) -> Iterator[str]:
        """The other decisions and the outages that beat a decision on a waiting task."""
        if task.stage is not TaskStage.WAITING:
            return
        detail, override = getattr(fact.event, fact.kind), task.override
        if fact.kind == "task_pinned" and detail == task.pin and is_binding(detail):
            if override:
                yield "an override stands, which beats pins; withdraw it"
            yield from (f"{quote(n)} has refused the task" for n in detail.agents if n in task.refused_by)
        elif fact.kind == "task_refused" and override and detail.agent in override.agents:
            yield f"an override gives the task to {quote(detail.agent)}, which beats a refusal; withdraw it"
        elif fact.kind == "task_overridden" and override and detail == override:
            yield from self._against_override(override, task)

    def _against_override(self, override: TaskOverride, task: TaskState) -> Iterator[str]:
        for name in override.agents:
            facts = self._standing(self._facts_of((AGENT, name)))
            if standing_outages(facts) and not longest_outage(facts).expected_end_time.seconds:
                yield f"{quote(name)} is down until further notice"
        for link in task.links:
            if link.crews == Link.DIFFERENT and (other := self.task(link.before)):
                for name in sorted(set(other.crew).intersection(override.agents)):
                    yield f"{quote(name)} worked on {quote(link.before)}, and the task needs another crew"


def _on_retraction(target: Fact) -> Effect | None:
    if target.subject[0] != EVENT:
        return None
    return EventResult.HELD, "a retraction cannot be taken back; send the first event again with a new id"
