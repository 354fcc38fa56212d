"""Decides which events a site takes. Only definitions, the site's and a task's, can make one invalid."""

import copy
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from cotakt.v1 import Activity, ActivityReport, Event, EventResult, Hold, Material, Problem
from cotakt_models.defaults import quantity_of, units_done_of
from cotakt_models.errors import Fault
from cotakt_models.validation.audit import NANOS, Audit, is_instant, nanoseconds
from cotakt_models.validation.limits import MAX_AMOUNT, MAX_QUANTITY, MAX_SKIP_COST
from cotakt_models.validation.materials import check_material
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.sites.config import DAY, SiteConfig
from cotakt_scheduler.sites.events.amendments import amendment_faults, changed_by
from cotakt_scheduler.sites.events.definition_faults import definition_faults
from cotakt_scheduler.sites.events.effects import Effects
from cotakt_scheduler.sites.events.index import (
    ACTIVITY,
    AMENDMENT,
    CLOSING,
    DEFINING,
    EVENT,
    MATERIAL,
    ORDER,
    PINNING,
    RESOURCE,
    TASK,
    Fact,
    Subject,
    subject_of,
)
from cotakt_scheduler.sites.events.task_state import TaskStage, TaskState, is_binding
from cotakt_scheduler.sites.leases import is_of_earlier_run, refused_claims
from cotakt_scheduler.sites.live_holds import plain_role
from cotakt_scheduler.sites.orders.book import is_following
from cotakt_scheduler.sites.orders.following import Following
from cotakt_scheduler.sites.planning.pins import obstacles
from cotakt_scheduler.sites.state import SiteState
from cotakt_scheduler.support.limits import MOST_OPEN_TASKS, MOST_SKEW

MOST_EVENTS_OF_A_TASK, MOST_MATERIALS = 2000, 250_000
LONGEST_ID, LARGEST_EVENT = 200, 2**20
LAST_EVENT_SECOND = 7_258_118_400  # The year 2200. Much later, nanoseconds no longer fit 64 bits.
_LONGEST_LOOK_AHEAD = 50 * 366 * 86_400
_NOUNS = {RESOURCE: "agent or resource", AMENDMENT: "agent or resource", ACTIVITY: "agent"}


def validate_events(
    state: SiteState, events: Sequence[Event], clock: float
) -> tuple[list[EventResult], list[bytes]]:
    """A result for each event, and in wire form the new ones and those that follow from them for orders.

    The state is not changed.
    """
    batch, results = _Batch(state, clock), []
    now = state.now(clock)
    in_definitions = definition_faults(state.config, events, now)
    for index, event in enumerate(events):
        outcome, description = batch.admit(event, in_definitions.get(index, []))
        results.append(EventResult(id=event.id[:LONGEST_ID], outcome=outcome, description=description))
    effects = Effects(state, batch.taken.values())
    refused = dict(_impossible_pins(batch.taken.values(), effects, state, now))
    refused |= dict(_held_ids(batch.taken.values(), effects, state))
    refused |= dict(refused_claims(batch.taken.values(), state))
    following = Following(state, [fact for fact in batch.taken.values() if fact.id not in refused], now)
    if refused := refused | following.refused:
        batch.taken = {name: fact for name, fact in batch.taken.items() if name not in refused}
        effects = Effects(state, batch.taken.values())
    for result in results:
        if result.id in refused and result.outcome in (EventResult.APPLIED, EventResult.DUPLICATE):
            result.outcome, result.description = EventResult.INVALID, refused[result.id]
        elif result.outcome == EventResult.APPLIED and not is_following(fact := batch.taken[result.id]):
            effect = effects.of(fact) or following.notes.get(fact.id)
            result.outcome, result.description = effect or (EventResult.APPLIED, "")
    return results, [fact.data for fact in (*batch.taken.values(), *following.facts)]


def _impossible_pins(
    facts: Iterable[Fact], effects: Effects, state: SiteState, now: int
) -> Iterator[tuple[str, str]]:
    """The ids of the pins and overrides that no plan could follow, each with the reason."""
    for fact in facts:
        task = effects.task(fact.subject[1]) if fact.kind in PINNING else None
        if task and task.stage is TaskStage.WAITING and is_binding(pin := getattr(fact.event, fact.kind)):
            plain = _with_plain_seats(task, state)
            for field, cause in (
                obstacles(pin, plain, state.config, max(now, fact.time // NANOS)) if plain else ()
            ):
                yield fact.id, str(Fault(f"{fact.kind}.{field}", cause))


def _with_plain_seats(task: TaskState, state: SiteState) -> TaskState | None:
    """The task with ordinary seats for those in holds. None if the site does not have such a hold yet."""
    if not task.seats:
        return task
    holds = {each.hold.id: each.hold for each in map(state.holds.definition, task.seats) if each}
    holds |= {hold.id: hold for hold in task.holds}
    if not task.seats <= holds.keys():
        return None
    plain = replace(task, task=copy.deepcopy(task.task))
    for role in [role for mode in plain.task.modes for role in mode.crew if role.hold]:
        role.MergeFrom(plain_role(holds[role.hold]))
    return plain


def _held_ids(facts: Iterable[Fact], effects: Effects, state: SiteState) -> Iterator[tuple[str, str]]:
    """The ids of the definitions that would take the id of another task's hold, each with the reason."""
    owners: dict[str, str] = {}

    def is_to_end(task: TaskState | None, name: str) -> bool:
        hold = next((each for each in task.holds if each.id == name), None) if task else None
        if not task or not hold or task.stage is TaskStage.CANCELLED:
            return False
        last = effects.task(hold.last)
        return not last or (last.is_open and not (hold.until == Hold.START and last.is_booked))

    for fact in facts:
        name = fact.subject[1]
        for index, hold in enumerate(getattr(fact.event, fact.kind).holds if fact.kind in DEFINING else ()):
            known = state.holds.definition(hold.id)
            owner = owners.get(hold.id, known.task if known else name)
            if owner == name or not is_to_end(effects.task(owner), hold.id):
                owners[hold.id] = name
            elif is_to_end(effects.task(name), hold.id):
                cause = f"{quote(owner)} has a hold {quote(hold.id)} that has not ended; use another id"
                yield fact.id, str(Fault(f"{fact.kind}.holds[{index}].id", cause))


class _Batch:
    def __init__(self, state: SiteState, clock: float) -> None:
        self._state, self._index = state, state.event_index
        self._latest = LAST_EVENT_SECOND if state.config.settings.event_clock else clock + MOST_SKEW
        self._counts: Counter[Subject] = Counter()
        self._defined: set[str] = set()
        self._definition = state.config.definition
        self.taken: dict[str, Fact] = {}

    def admit(self, event: Event, faults: list[Fault]) -> tuple[EventResult.Outcome, str]:
        if known := self._index.by_id.get(event.id) or self.taken.get(event.id):
            if event.id in self._index.scrubbed or _is_repeat(event, known.event):
                return EventResult.DUPLICATE, ""
            return EventResult.CONFLICT, "id: another event has it; retract that one and use a new id"
        kind, subject, data = event.WhichOneof("kind"), subject_of(event), event.SerializeToString()
        if faults := [*self._faults(event, kind, subject, len(data)), *faults]:
            return EventResult.INVALID, "; ".join(map(str, faults[:10]))
        if (fact := Fact.of_event(event, data)).time <= self._index.horizon and not self._remembers(fact):
            return EventResult.TOO_OLD, "time: the site has forgotten events as old as this"
        if is_of_earlier_run(fact, self._state):
            return EventResult.TOO_OLD, f"{kind}.task: it was closed, and its id now names another task"
        self.taken[event.id] = fact
        self._counts[subject] += 1
        if kind in DEFINING:
            self._defined.add(subject[1])
        elif subject[0] == AMENDMENT:
            self._definition = changed_by(self._definition, [event])
        return EventResult.APPLIED, ""

    def _remembers(self, fact: Fact) -> bool:
        """Whether the event would be among those remembered, had it been sent before."""
        kind, name = fact.subject
        if kind == EVENT:
            return name in self._index.by_id
        if kind != TASK or not (task := self._state.task(name)):
            return False
        # What is older may be of a forgotten run of the id.
        runs = self._state.earlier.of(name)
        return fact.time >= (runs[-1].state if runs else task).added.time

    def _count(self, subject: Subject) -> int:
        """The events of a task's latest run."""
        facts, runs = self._index.by_subject.get(subject, ()), self._state.earlier.of(subject[1])
        if runs and len(facts) + self._counts[subject] >= MOST_EVENTS_OF_A_TASK:
            return sum(fact.time >= runs[-1].until for fact in facts) + self._counts[subject]
        return len(facts) + self._counts[subject]

    def _faults(self, event: Event, kind: str | None, subject: Subject, size: int) -> Iterator[Fault]:
        if not 0 < len(event.id) <= LONGEST_ID:
            yield Fault("id", f"must have 1 to {LONGEST_ID} characters")
        if not is_instant(event.time) or event.time.seconds <= 0:
            yield Fault("time", "is required, and must be after 1970")
        elif nanoseconds(event.time) > self._latest * NANOS:
            yield Fault("time", f"{event.time.ToJsonString()} is in the future; check the clock and the zone")
        if size > LARGEST_EVENT:
            yield Fault("", f"{size:,} bytes are over the limit of {LARGEST_EVENT:,}")
        if kind is None:
            yield Fault("kind", "is missing; say what happened")
            return
        if kind != "tick" and not subject[1]:
            yield Fault(kind, f"names no {_NOUNS.get(subject[0], subject[0])}")
        count = self._count(subject) if subject[0] == TASK else 0
        if count >= MOST_EVENTS_OF_A_TASK * (2 if kind in (*CLOSING, "task_added") else 1):
            yield Fault(kind, f"the task has {count:,} events, its limit; it can still be finished")
        is_new = kind in DEFINING and subject[1] not in self._state.open
        if is_new and len(self._state.open) + len(self._defined) >= MOST_OPEN_TASKS:
            yield Fault(kind, f"the site has {MOST_OPEN_TASKS:,} open tasks, its limit")
        known = self._state.ledger.accounts
        if subject[0] == MATERIAL and subject[1] not in known and len(known) >= MOST_MATERIALS:
            yield Fault(kind, f"the site has {MOST_MATERIALS:,} materials, its limit")
        if subject[0] == ORDER:  # It is judged with the order's other events.
            return
        if subject[0] == AMENDMENT:
            faults = amendment_faults(self._definition, event)
        else:
            faults = _detail_faults(self._state.config, getattr(event, kind), event)
        for field, cause in faults:
            yield Fault(f"{kind}.{field}", cause)


def _is_repeat(event: Event, known: Event) -> bool:
    """The server names an event's author after the token, and a retry may come with another.

    A sender that knows the site to have a task may repeat its addition as a change, or the reverse.
    """
    event, known = _in_todays_fields(event), _in_todays_fields(known)
    known.author = event.author
    kind, own = event.WhichOneof("kind") or "", known.WhichOneof("kind") or ""
    if kind in DEFINING and own in DEFINING:
        return (known.time, getattr(known, own)) == (event.time, getattr(event, kind))
    if known.HasField("task_overridden"):
        known.task_overridden.author = event.task_overridden.author
    return known == event


def _in_todays_fields(given: Event) -> Event:
    """A sender may repeat after an upgrade what it first sent in whole units."""
    event = copy.deepcopy(given)
    kind = event.WhichOneof("kind") or ""
    if kind in DEFINING and (task := getattr(event, kind).task).HasField("whole_quantity"):
        task.quantity = quantity_of(task)
        task.ClearField("whole_quantity")
    elif kind == "task_progressed" and (done := units_done_of(event.task_progressed)) is not None:
        event.task_progressed.units_done = done
        event.task_progressed.ClearField("whole_units_done")
    return event


def _activity_faults(report: ActivityReport, *, is_start: bool) -> Iterator[Fault]:
    is_set_up = report.kind == Activity.SETUP
    if not is_set_up and report.kind not in (Activity.CHARGE, Activity.RIDE):
        yield Fault("kind", "must be SETUP, CHARGE or RIDE; report a part by starts and pauses of its task")
    elif is_set_up and not report.task:
        yield Fault("task", "is required; name the task that the set-up is for")
    elif is_start and not is_set_up and not report.resource:
        yield Fault("resource", "is required; name the charger or the lift")
    if len(report.agents) > 1 + is_set_up:
        yield Fault("agents", "lists too many; name the one agent, and for a set-up then its setter")


def _detail_faults(config: SiteConfig, detail: Any, event: Event) -> Iterator[Fault]:
    """Fields of one name mean the same in every kind of event."""
    if detail.DESCRIPTOR.name == "TaskRefusal" and not detail.agent:
        yield Fault("agent", "is required")
    if detail.DESCRIPTOR.name == "HoldChoice" and not detail.hold:
        yield Fault("hold", "is required")
    if detail.DESCRIPTOR.name == "PositionReading" and not detail.location:
        yield Fault("location", "is required")
    if detail.DESCRIPTOR.name == "TaskReservation" and not 0 < detail.turn <= 10**9:
        yield Fault("turn", "is out of range; use 1 to 1,000,000,000")
    if detail.DESCRIPTOR.name == "Lease" and not 0 <= nanoseconds(detail.duration) <= DAY * NANOS:
        yield Fault("duration", "is out of range; use 0 to 24 hours")
    if isinstance(detail, ActivityReport):
        yield from _activity_faults(detail, is_start=event.HasField("activity_started"))
    for field, value in detail.ListFields():
        match name := field.name:
            case "agents" | "agent":
                names = value if name == "agents" else [value]
                yield from (Fault(name, f"unknown agent {quote(n)}") for n in names if n not in config.agents)
                if len(set(names)) < len(names):
                    yield Fault(name, "lists an agent twice")
            case "resource" if value not in config.resources:
                yield Fault(name, f"unknown resource {quote(value)}")
            case "location" if value not in config.locations:
                yield Fault(name, f"unknown location {quote(value)}")
            case "mode" | "units_done" | "whole_units_done" if value < 0:
                yield Fault(name, f"{value:g} is negative")
            case "units_done" if not value <= MAX_QUANTITY:
                yield Fault(name, f"{value:g} is out of range; use 0 to {MAX_QUANTITY:g}")
            case "amount" | "level" | "skip_cost":
                most = MAX_SKIP_COST if name == "skip_cost" else MAX_AMOUNT
                if not 0 <= value <= most:
                    yield Fault(name, f"{value:g} is out of range; use 0 to {most:,}")
            case "deliveries" if is_instant(event.time):
                audit = Audit(Problem(start_time=event.time), ())
                for path, cause in audit.faults_of(
                    check_material, Material(id=detail.material, deliveries=value)
                ):
                    yield Fault(path or name, cause)
            case "start_time" | "expected_end_time" | "expected_resume_time":
                if not is_instant(value) or not 0 < value.seconds < LAST_EVENT_SECOND:
                    yield Fault(name, "is not an instant in the years 1970 to 2199")
                elif value.seconds > event.time.seconds + _LONGEST_LOOK_AHEAD:
                    yield Fault(name, "is over 50 years after the event; leave it out if it is not known")
            case "event" if value == event.id:
                yield Fault(name, "an event cannot retract itself")
            case "task" if not isinstance(value, str) and value.HasField("progress"):
                yield Fault("task.progress", "is set; report the start as an event")
            case "links":
                for index, link in enumerate(value):
                    if link.before in ("", detail.task.id) or link.after not in ("", detail.task.id):
                        yield Fault(f"links[{index}]", "must lead from another task to this one")
