"""A site's part in keeping robots from double work: who has reserved a task, and who is cut off."""

import hashlib
import math
from collections.abc import Iterable, Iterator

from cotakt.v1 import Event
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_models.validation.audit import NANOS
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.sites.events.index import DEFINING, TASK, Fact
from cotakt_scheduler.sites.events.outages import LINK
from cotakt_scheduler.sites.events.task_state import TaskState
from cotakt_scheduler.sites.snapshots import FORMAT
from cotakt_scheduler.sites.state import SiteState

_CLOCK_MARGIN = 10 * NANOS  # For a sender's and a robot's clocks, which are a few seconds out at most.


def mark_of(task: str, added: int) -> int:
    """See `OpenTask.mark`. `added` is in nanoseconds since 1970."""
    return int.from_bytes(hashlib.sha256(f"{added}/{task}".encode()).digest()[:8])


def fleet_of(state: SiteState) -> set[str]:
    """The agents that have ever renewed a lease."""
    return {name for name, own in state.agent_reports.items() if own.lease and name in state.config.agents}


def refused_claims(facts: Iterable[Fact], state: SiteState) -> Iterator[tuple[str, str]]:
    """The ids of the new claims that the site does not grant, each with the reason.

    This is the one place where the order of arrival counts: of two claims on a task, the first wins.
    """
    reservations = [(fact, fact.event.task_reserved) for fact in facts if fact.kind == "task_reserved"]
    turns = dict[str, int]()
    for _, each in reservations:
        turns[each.task] = max(turns.get(each.task, 0), 0 if each.claim else each.turn)
    for fact, claim in reservations:
        if not claim.claim:
            continue
        task, planned = state.open.get(claim.task), state.plan.by_id.get(claim.task)
        last = task.reservation if task else None
        if not task or task.added.time != fact.time:
            cause = "the site has no open task with this id that was added at the event's time"
        elif last and last.agent:
            cause = f"{quote(last.agent)} has reserved it"
        elif claim.turn != 1 + (last.turn if last else 0) or claim.turn <= turns[claim.task]:
            cause = "it has changed hands since"
        elif (task.crew or tuple(planned.assignment.agents if planned else ())) != (claim.agent,):
            cause = f"the plan does not give it to {quote(claim.agent)} alone"
        else:
            turns[claim.task] = claim.turn
            continue
        yield fact.id, f"task_reserved.claim: {cause}"


def is_of_earlier_run(fact: Fact, state: SiteState) -> bool:
    """Whether a robot reports on a task that was closed, and whose id was used again, while it was away.

    By its time the report would count for the new task. An agent puts the task's mark in its id.
    """
    kind, name = fact.subject
    return kind == TASK and any(
        fact.time >= run.until and fact.id.startswith(f"fleet/{mark_of(name, run.state.added.time):016x}.")
        for run in state.earlier.of(name)
    )


def unreported_predecessor(state: SiteState, task: TaskState) -> str:
    """Why the task must wait for one that the site lacks, and that may have been submitted to the robots.

    A robot sends all its reports before it renews its lease, or ends it.
    """
    lacking = [link.before for link in task.links if not state.task(link.before)]
    if not lacking or not (fleet := fleet_of(state)):
        return ""
    facts = state.event_index.standing((TASK, task.task.id))
    since = max(fact.time for fact in facts if fact.kind in DEFINING) + _CLOCK_MARGIN
    for name in sorted(fleet):
        lease = state.agent_reports[name].lease
        if lease and lease.time < since and lease.event.lease_renewed.duration.ToNanoseconds():
            return f"it follows {quote(lacking[0])}, which the site lacks and {quote(name)} may yet report"
    return ""


def next_lapse(state: SiteState) -> float:
    """When the next lease ends, by the site's clock."""
    return min((end for end, _ in _running(state)), default=math.inf)


def lapses(state: SiteState, clock: float) -> StoredEntry | None:
    """The entry that takes out of the plan the robots whose leases have ended, if any have."""
    now, events = state.now(clock) if state.config.settings.event_clock else clock, []
    for end, lease in _running(state):
        if end <= now:
            outage = {"agent": lease.subject[1], "reason": "it is cut off from the server", "source": LINK}
            events.append(event := Event(id=_lapse_id(lease), went_down=outage))
            event.time.FromMicroseconds(round(now * 1e6))
    return StoredEntry(format=FORMAT, events=[e.SerializeToString() for e in events]) if events else None


def _running(state: SiteState) -> Iterator[tuple[float, Fact]]:
    """The ends of the leases whose lapse is not on record. That of a very old one may have been forgotten."""
    index = state.event_index
    for name in sorted(fleet_of(state)):
        lease = state.agent_reports[name].lease
        if lease and lease.time > index.horizon and _lapse_id(lease) not in index.by_id:
            yield (lease.time + lease.event.lease_renewed.duration.ToNanoseconds()) / NANOS, lease


def _lapse_id(lease: Fact) -> str:
    return f"cotakt/lapsed/{lease.id}"
