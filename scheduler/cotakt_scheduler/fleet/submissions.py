"""Jobs that reach the robots while the site is away: the same `task_added` events that the site takes."""

import copy
from collections.abc import Iterator, Sequence

from cotakt.v1 import Event, Hold, OpenTask, Problem
from cotakt_models.errors import Fault
from cotakt_models.validation import find_faults
from cotakt_models.validation.audit import is_instant
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.fleet.ledger import Ledger
from cotakt_scheduler.fleet.tied_tasks import is_shared
from cotakt_scheduler.sites.briefs import needs_site
from cotakt_scheduler.sites.events.task_state import seats_in
from cotakt_scheduler.sites.events.validation import LONGEST_ID
from cotakt_scheduler.sites.leases import mark_of
from cotakt_scheduler.support.limits import MOST_SKEW

_OLDEST = 86_400  # Seconds. Robots remember what they have done for longer than this.


def marks_of(events: Sequence[Event]) -> list[int]:
    return [mark_of(each.task_added.task.id, each.time.ToNanoseconds()) for each in events]


def open_tasks(events: Sequence[Event], known: dict[str, int]) -> list[OpenTask]:
    """As the site will list them. `known` has the marks of other tasks, by id."""
    own = dict(zip([each.task_added.task.id for each in events], marks_of(events), strict=True))
    holds, tasks = _holds(events), []
    for event in events:
        added = event.task_added
        task = OpenTask(mark=own[added.task.id], added_time=event.time, task=added.task, event=event)
        task.holds.extend(holds[name] for name in sorted(seats_in(added.task)) if name in holds)
        for link in added.links:
            task.links.append(link)
            task.links[-1].after = added.task.id
            task.predecessors[link.before] = own.get(link.before) or known.get(link.before, 0)
        task.needs_site = needs_site(added.task, added.links, added.holds)
        tasks.append(task)
    return tasks


def submission_faults(events: Sequence[Event], ledger: Ledger, now: float) -> list[Fault]:
    """Why a robot cannot take these jobs. It takes only whole ones, which robots can do without the site."""
    if not events:
        return [Fault("events", "there are none")]
    if faults := [
        fault for index, each in enumerate(events) for fault in _of_event(index, each, ledger, now)
    ]:
        return faults
    tasks = open_tasks(events, ledger.marks)
    problem, names = copy.deepcopy(ledger.brief.definition), {each.task.id for each in tasks}
    problem.MergeFrom(Problem(start_time={"seconds": int(now)}, holds=_holds(events).values()))
    for each in tasks:
        problem.tasks.append(each.task)
        problem.links.extend(link for link in each.links if link.before in names)
    return [f for index, task in enumerate(tasks) for f in _of_task(index, task)] or find_faults(problem)


def _holds(events: Sequence[Event]) -> dict[str, Hold]:
    holds = {}
    for added in [each.task_added for each in events]:
        for given in added.holds:
            hold = holds[given.id] = copy.deepcopy(given)
            hold.first = added.task.id
    return holds


def _of_event(index: int, event: Event, ledger: Ledger, now: float) -> Iterator[Fault]:
    field, added = f"events[{index}]", event.task_added
    oldest = max(now - _OLDEST, ledger.brief.horizon_time.seconds + 1)
    if not event.HasField("task_added"):
        yield Fault(field, "robots take only `task_added`; keep other events for the server")
    elif not 0 < len(event.id) <= LONGEST_ID:
        yield Fault(f"{field}.id", f"must have 1 to {LONGEST_ID} characters")
    elif not is_instant(event.time) or not oldest <= event.time.seconds <= now + MOST_SKEW:
        yield Fault(f"{field}.time", "must be about now; check the clock and the zone")
    elif added.task.id in ledger.marks:
        yield Fault(f"{field}.task_added.task.id", f"there is a task {quote(added.task.id)} already")
    elif ledger.entry(*marks_of([event])).mark:
        yield Fault(field, f"the robots have been given {quote(added.task.id)} before; send only new jobs")
    elif added.task.HasField("progress"):
        yield Fault(f"{field}.task_added.task.progress", "is set, but the task must be new")
    elif any(hold.id == other.id for hold in added.holds for t in ledger.tasks.values() for other in t.holds):
        yield Fault(f"{field}.task_added.holds", "another task has a hold with this id")


def _of_task(index: int, task: OpenTask) -> Iterator[Fault]:
    field = f"events[{index}].task_added"
    if cause := task.needs_site or "it is not for one robot alone" * is_shared(task):
        yield Fault(field, f"it needs the server, since {cause}")
    for name in [name for name, mark in task.predecessors.items() if not mark]:
        yield Fault(
            f"{field}.links", f"the robot knows no task {quote(name)}; if that is done, drop the link"
        )
