"""The events that a site remembers, by what they are about."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from cotakt.v1 import Event
from cotakt_models.validation.audit import nanoseconds

TASK, AGENT, RESOURCE, EVENT, CLOCK = "task", "agent", "resource", "event", "clock"
JOB, MATERIAL, ORDER = "job", "material", "order"
ACTIVITY, AMENDMENT = "activity", "amendment"  # What an agent does between tasks; a change of the definition.
DEFINING = ("task_added", "task_changed")
CLOSING = ("task_finished", "task_cancelled")
PINNING = ("task_pinned", "task_overridden")
Subject = tuple[str, str]  # One of the kinds above, and an id.
_LATEST_KEPT = 32
_RANKS = {field.name: field.number for field in Event.DESCRIPTOR.fields}

# Only an agent's latest of these counts, so a repeat of a forgotten one does no harm.
READINGS = frozenset({"battery_read", "position_read", "lease_renewed"})


class Fact(NamedTuple):
    """An event in wire form, which takes a fraction of the memory. Facts sort as they take effect."""

    time: int  # Nanoseconds since 1970.
    rank: int
    id: str
    kind: str
    subject: Subject
    data: bytes
    may_rerun: bool = True  # False for those stored in format 1, where a closed id stayed closed.

    @classmethod
    def of(cls, data: bytes, may_rerun: bool = True) -> Self:
        return cls.of_event(Event.FromString(data), data, may_rerun)

    @classmethod
    def of_event(cls, event: Event, data: bytes, may_rerun: bool = True) -> Self:
        kind = event.WhichOneof("kind") or "tick"
        return cls(nanoseconds(event.time), _RANKS[kind], event.id, kind, subject_of(event), data, may_rerun)

    @property
    def event(self) -> Event:
        return Event.FromString(self.data)


def subject_of(event: Event) -> Subject:
    kind = event.WhichOneof("kind") or "tick"
    detail = getattr(event, kind)
    if kind in DEFINING:
        return TASK, detail.task.id
    if kind.startswith(("task_", "hold_")):
        return TASK, detail.task
    if kind.startswith("material_"):
        return MATERIAL, detail.material
    if kind.startswith(("order_", "step_", "rework_")):
        return ORDER, detail.order if hasattr(detail, "order") else detail.id
    if kind == "job_changed":
        return JOB, detail.id
    if kind == "retracted":
        return EVENT, detail.event
    if kind == "tick":
        return CLOCK, ""
    if kind.startswith("activity_"):
        return ACTIVITY, next(iter(detail.agents), "")
    if kind in ("battery_read", "position_read", "break_started", "lease_renewed"):
        return ACTIVITY, detail.agent
    if kind == "lifts_changed":
        return AMENDMENT, "lifts"
    if kind in ("agent_changed", "resource_changed"):
        return AMENDMENT, getattr(detail, kind.removesuffix("_changed")).id
    return (AGENT, detail.agent) if detail.HasField("agent") else (RESOURCE, detail.resource)


def signed(events: list[Event], author: str) -> list[Event]:
    """Gives the events an author, if there is one, in place of any that they name."""
    for event in events if author else ():
        event.author = author
        if event.HasField("task_overridden"):
            event.task_overridden.author = author
    return events


class EventIndex:
    def __init__(self) -> None:
        self.by_id: dict[str, Fact] = {}
        self.by_subject: dict[Subject, tuple[Fact, ...]] = {}
        self.scrubbed: set[str] = set()  # Edited by an erasure, so a repeat no longer equals them.
        self.horizon = 0  # The time of the newest forgotten event that was no reading.
        self.newest = 0  # The time of the newest event that is not retracted or a retraction.
        self._latest: list[Fact] = []  # So that a retraction seldom needs a search for the newest.

    def add(self, facts: Iterable[Fact]) -> set[Subject]:
        """Returns the subjects whose state may have changed."""
        added: dict[Subject, list[Fact]] = {}
        for fact in facts:
            self.by_id[fact.id] = fact
            added.setdefault(fact.subject, []).append(fact)
        for subject, own in added.items():
            self.by_subject[subject] = (*self.by_subject.get(subject, ()), *own)
        targets = [self.by_id.get(name) for kind, name in added if kind == EVENT]
        new = [fact for own in added.values() for fact in own if fact.kind != "retracted"]
        self._latest = sorted(self._latest + new)[-_LATEST_KEPT:]
        if any(target and target.time >= self.newest for target in targets):
            latest = self._newest_of(fact for fact in self._latest if self.by_id.get(fact.id) is fact)
            self.newest = max(self.horizon, latest or self._newest_of(self.by_id.values()))
        else:
            self.newest = max(self.newest, self._newest_of(new))
        return {*added, *(target.subject for target in targets if target)}

    def is_retracted(self, fact: Fact) -> bool:
        return (EVENT, fact.id) in self.by_subject

    def _newest_of(self, facts: Iterable[Fact]) -> int:
        known = self.by_subject
        return max((f.time for f in facts if f.kind != "retracted" and (EVENT, f.id) not in known), default=0)

    def standing(self, subject: Subject, since: int = 0) -> list[Fact]:
        """The facts from a time on that are not retracted, in order."""
        known = self.by_subject
        return sorted([f for f in known.get(subject, ()) if f.time >= since and (EVENT, f.id) not in known])

    def forget(self, facts: list[Fact]) -> None:
        for fact in facts:
            del self.by_id[fact.id]
            self.scrubbed.discard(fact.id)
            if fact.kind not in READINGS:
                self.horizon = max(self.horizon, fact.time)
        for subject in {fact.subject for fact in facts}:
            if left := tuple([fact for fact in self.by_subject.pop(subject) if fact.id in self.by_id]):
                self.by_subject[subject] = left
