"""An agent's set-ups, charges, rides, breaks, positions and battery readings, folded from its own events."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cotakt.v1 import Activity
from cotakt_models.validation.audit import NANOS
from cotakt_scheduler.sites.events.index import Fact

ACTIVITIES_KEPT = 24  # For each agent: more than a battery's level is ever worked out from.
POSITION = Activity.KIND_UNSPECIFIED  # A reported position is kept as an activity of no length.


class BegunActivity(NamedTuple):
    """A set-up, a charge or a ride. Times are in seconds since 1970."""

    start: float
    end: float  # Infinite until it is known to be over.
    kind: Activity.Kind
    agents: tuple[str, ...]
    task: str = ""
    resource: str = ""
    location: str = ""  # Where it leaves its agent.
    type: str = ""  # Of its task.
    expected_end: float = 0.0

    def message(self) -> Activity:
        times = {"start_time": {"seconds": int(self.start)}, "end_time": {"seconds": math.ceil(self.end)}}
        return Activity(kind=self.kind, agents=self.agents, resource=self.resource, **times)


class AgentReports(NamedTuple):
    activities: Sequence[BegunActivity] = ()  # By start.
    reading: tuple[float, float] | None = None  # The time and the level of the last one.
    last_break: tuple[float, float] | None = None  # When it began, and its expected end or 0.
    lease: Fact | None = None  # The last one.


def fold_reports(facts: Sequence[Fact]) -> AgentReports:
    """The facts are one agent's, in order."""
    activities, reading, last_break, lease = list[BegunActivity](), None, None, None
    for fact in latest_reports(facts):
        time, detail = fact.time / NANOS, getattr(fact.event, fact.kind)
        if fact.kind == "battery_read":
            reading = time, detail.level
        elif fact.kind == "lease_renewed":
            lease = fact
        elif fact.kind == "position_read":
            seen = BegunActivity(time, time, POSITION, (detail.agent,), location=detail.location)
            _start(activities, seen)
        elif fact.kind == "break_started":
            last_break = time, detail.expected_end_time.seconds
        else:
            about = detail.kind, tuple(detail.agents), detail.task, detail.resource, detail.location
            given = BegunActivity(time, math.inf, *about, expected_end=detail.expected_end_time.seconds)
            (_start if fact.kind == "activity_started" else _finish)(activities, given)
    return AgentReports(activities, reading, last_break, lease)


def latest_reports(facts: Sequence[Fact]) -> list[Fact]:
    """Of one agent's standing facts, the last of each kind. Earlier ones no longer bear on its state."""
    counts, kept = Counter[str](), []
    for fact in reversed(facts):
        counts[fact.kind] += 1
        if counts[fact.kind] <= (ACTIVITIES_KEPT if fact.kind.startswith("activity_") else 2):
            kept.append(fact)
    return kept[::-1]


def _start(activities: list[BegunActivity], given: BegunActivity) -> None:
    if activities and activities[-1].end == math.inf:
        activities[-1] = activities[-1]._replace(end=given.start)
    activities.append(given)


def _finish(activities: list[BegunActivity], given: BegunActivity) -> None:
    # A start sorts before a finish of the same instant, and has then ended the activity before it.
    if any(each.kind == given.kind and each.end == given.start for each in activities[-2:]):
        return
    if activities and activities[-1].end == math.inf and activities[-1].kind == given.kind:
        activities[-1] = activities[-1]._replace(end=given.start)
    else:
        _start(activities, given._replace(end=given.start))
