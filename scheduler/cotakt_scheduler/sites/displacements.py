"""The places that plans have taken from tasks, by the events that caused it, for an undo to give back."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from cotakt.v1 import ScheduleChange
from cotakt.v1.storage_pb2 import StoredDisplacements
from cotakt_models.indexed import Placement, placements_of
from cotakt_scheduler.sites.events.index import PINNING, EventIndex, Fact
from cotakt_scheduler.sites.events.task_state import is_binding
from cotakt_scheduler.sites.plans import PublishedPlan

# Routine news has a limit of its own, so that a busy floor does not push out the rest.
MOST_KEPT, MOST_ROUTINE, MOST_PLACES = 50, 10, 20_000
JUST_ADDED = 3600  # Seconds. Later, cancelling a task is news of its own and no undo.
ROUTINE = frozenset(
    {
        "task_started",
        "task_finished",
        "task_progressed",
        "task_paused",
        "task_resumed",
        "step_reported",
        "tick",
    }
    | {"activity_started", "activity_finished", "battery_read", "position_read", "break_started"}
    | {"task_reserved", "lease_renewed"}
)


class Guide(NamedTuple):
    """Places for tasks, and agents for holds."""

    places: Mapping[str, Placement] = {}
    holders: Mapping[str, str] = {}

    def over(self, other: "Guide") -> "Guide":
        return Guide({**other.places, **self.places}, {**other.holders, **self.holders})


class Displacement(NamedTuple):
    events: frozenset[str]
    is_routine: bool
    revision: int
    time: int = 0
    before: Guide = Guide()
    undone_at: int = 0  # The revision that first undid one of the events, once that has its plan.


@dataclass(frozen=True)
class Displacements:
    """Never changed, so a copy of a site's state can share it. The oldest come first."""

    planned: tuple[Displacement, ...] = ()
    unplanned: tuple[Displacement, ...] = ()  # Events that wait for their plan.
    undone: Mapping[str, int] = field(default_factory=dict)  # By event, the revision that undid it.

    @classmethod
    def of(cls, stored: StoredDisplacements) -> Self:
        return cls(
            tuple(map(_read, stored.planned)), tuple(map(_read, stored.unplanned)), dict(stored.undone)
        )

    def stored(self) -> StoredDisplacements:
        planned, unplanned = map(_written, self.planned), map(_written, self.unplanned)
        return StoredDisplacements(planned=planned, unplanned=unplanned, undone=self.undone)

    def guide(self) -> Guide:
        """The places from before the events that have been undone since the last plan."""
        guide, since = Guide(), math.inf
        for each in reversed(self.planned) if self.undone else ():
            # The places from before a change still had the effects of any that was undone only later.
            if not each.events.isdisjoint(self.undone) or each.undone_at > since:
                guide, since = each.before.over(guide), each.revision
        return guide

    def after_events(self, facts: Sequence[Fact], revision: int, index: EventIndex) -> Self:
        """`index` has the facts already."""
        undone = {name: revision for fact in facts for name in self._undone_by(fact, index)}
        is_routine = all(fact.kind in ROUTINE for fact in facts)
        batch = Displacement(frozenset([fact.id for fact in facts]), is_routine, revision)
        unplanned = (*self.unplanned, batch)[-MOST_KEPT:]
        return replace(self, unplanned=unplanned, undone={**self.undone, **undone})

    def after_plan(self, old: PublishedPlan, change: ScheduleChange) -> Self:
        """Searches that follow a repair count with it, since they answer the same news."""
        summary, planned = change.summary, list(self.planned)
        if batches := [each for each in self.unplanned if each.revision <= summary.revision]:
            events = frozenset[str]().union(*(each.events for each in batches))
            is_routine = all(each.is_routine for each in batches)
            planned.append(Displacement(events, is_routine, summary.revision, summary.plan_time.seconds))
        if planned and planned[-1].revision == summary.revision:
            planned[-1] = planned[-1]._replace(before=planned[-1].before.over(_taken(old, change)))
        done = 0 if summary.failure else summary.revision
        if undone := {name for name, revision in self.undone.items() if revision <= done}:
            planned = [
                each._replace(undone_at=each.undone_at or done) if each.events & undone else each
                for each in planned
            ]
        return replace(
            self,
            planned=_newest(planned),
            unplanned=self.unplanned[len(batches) :],
            undone={name: revision for name, revision in self.undone.items() if revision > done},
        )

    def _undone_by(self, fact: Fact, index: EventIndex) -> Iterator[str]:
        if fact.kind == "retracted":
            yield fact.subject[1]
        elif fact.kind in PINNING and not is_binding(getattr(fact.event, fact.kind)):
            for earlier in reversed(index.standing(fact.subject)):
                if earlier.kind == fact.kind and earlier < fact:
                    if not is_binding(getattr(earlier.event, earlier.kind)):
                        break
                    yield earlier.id
        elif fact.kind == "task_cancelled":
            since = self.planned[-1].time - JUST_ADDED if self.planned else 0
            recent = [*(each for each in self.planned if each.time >= since), *self.unplanned]
            own = index.standing(fact.subject)
            if all(earlier.kind != "task_started" for earlier in own):
                added = [earlier.id for earlier in own if earlier.kind == "task_added"]
                yield from (name for name in added if any(name in each.events for each in recent))


def _taken(old: PublishedPlan, change: ScheduleChange) -> Guide:
    """The places and holders that a change replaces."""
    names = [*change.removed_tasks, *(task.assignment.task for task in change.tasks)]
    holds = [*change.removed_holds, *(hold.id for hold in change.holds)]
    return Guide(
        {name: place for name in names if (place := old.placements.get(name))},
        {name: hold.agent for name in holds if (hold := old.holds_by_id.get(name)) and hold.agent},
    )


def _newest(planned: list[Displacement]) -> tuple[Displacement, ...]:
    kept, room = set[int](), MOST_PLACES
    for is_routine, most in (False, MOST_KEPT), (True, MOST_ROUTINE):
        alike = [each for each in planned if each.is_routine == is_routine and each.events]
        for newer, each in enumerate(reversed(alike[-most:])):
            if (room := room - len(each.before.places)) >= 0 or not newer:
                kept.add(each.revision)
    return tuple(each for each in planned if each.revision in kept)


def _read(stored: StoredDisplacements.Displacement) -> Displacement:
    before = Guide(placements_of(stored.places), dict(stored.holders))
    return Displacement(
        frozenset(stored.events), stored.routine, stored.revision, stored.time, before, stored.undone_at
    )


def _written(each: Displacement) -> StoredDisplacements.Displacement:
    places = sorted(each.before.places.items(), key=lambda pair: (pair[1].turn, pair[0]))
    return StoredDisplacements.Displacement(
        events=sorted(each.events),
        routine=each.is_routine,
        revision=each.revision,
        time=each.time,
        undone_at=each.undone_at,
        places=[place.assignment(name) for name, place in places],
        holders=each.before.holders,
    )
