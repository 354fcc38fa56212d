"""A live site's past days as a booked list, so that each run meets the jobs of one of them again."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple
from zoneinfo import ZoneInfo

from cotakt.v1 import BookedList, JobKind, Link, Step, Task
from cotakt_models.defaults import quantity_of, weight_of
from cotakt_models.timing.durations import standard_time
from cotakt_models.validation.audit import NANOS
from cotakt_scheduler.sites.events.index import TASK
from cotakt_scheduler.sites.events.task_state import TaskStage, TaskState
from cotakt_scheduler.sites.state import SiteState
from cotakt_sim.scenarios.expansion import DAY

MOST_DAYS, LEAST_ALIKE = 28, 2
_ARRIVAL = "arrival"  # A step that no job has, so that several can begin side by side after it.


class PastDays(NamedTuple):
    kinds: list[JobKind]
    booked: BookedList
    days: list[date]  # Those that are drawn from.


def past_days(state: SiteState, today: date, weekdays: set[int], zone: ZoneInfo) -> PastDays:
    """For each of the weekdays, the last days like it that the site remembers. There may be none."""
    # The work of its definition counts as added in 1970, and did not arrive.
    since = max(DAY, state.event_index.horizon // NANOS, state.config.settings.history_start_time.seconds)
    jobs = [(datetime.fromtimestamp(each[0].added.time // NANOS, zone), each) for each in _jobs(state, since)]
    first = min((moment.date() for moment, _ in jobs), default=today)
    days = [day for back in range(MOST_DAYS, 0, -1) if (day := today - timedelta(back)) >= first]
    days = [day for day in days if day > first] or days  # The first may be incomplete, or have a backlog.
    serves = defaultdict[date, list[int]](list)
    for weekday in sorted(weekdays):
        for day in _alike(days, weekday):
            serves[day].append(weekday)
    plans = {day: BookedList.DayPlan(days=own) for day, own in sorted(serves.items())}  # type: ignore[arg-type]
    kinds, counts = dict[bytes, JobKind](), Counter[str]()
    for moment, tasks in jobs:
        if moment.date() in plans and (kind := _kind(tasks, state)):
            kind = kinds.setdefault(kind.SerializeToString(deterministic=True), kind)
            if not kind.id:
                counts[name := kind.steps[1].type.replace("/", " ")[:40]] += 1
                kind.id = f"new {name} {counts[name]}"
            plans[moment.date()].bookings.add(time=f"{moment:%H:%M}", job=kind.id)
    return PastDays(list(kinds.values()), BookedList(id="past days", plans=plans.values()), list(plans))


def _alike(days: Sequence[date], weekday: int) -> Sequence[date]:
    """Those of the same weekday if there are enough, or else of the same part of the week, or else all."""
    same = [day for day in days if day.isoweekday() == weekday]
    similar = [day for day in days if (day.isoweekday() > 5) == (weekday > 5)]
    return same if len(same) >= LEAST_ALIKE else similar or days


def _jobs(state: SiteState, since: float) -> Iterator[list[TaskState]]:
    """The tasks of each job that came after `since`, as they were added. Recurring work is open already."""
    names = [name for kind, name in state.event_index.by_subject if kind == TASK]
    repeats = {name for order in state.orders.recurring for name in state.orders.tasks(order)}
    tasks = [*filter(None, map(state.task, names)), *state.earlier.by_key.values()]
    jobs = defaultdict[str, list[dict[str, TaskState]]](lambda: [{}])
    for each in sorted(tasks, key=lambda each: each.added):
        if each.stage is not TaskStage.CANCELLED and each.task.id not in repeats:
            runs = jobs[each.task.job or each.task.id]
            runs += [{}] * (each.task.id in runs[-1])
            runs[-1][each.task.id] = each
    found = (list(run.values()) for runs in jobs.values() for run in runs)
    return (tasks for tasks in found if tasks[0].added.time > since * NANOS)


def _kind(tasks: list[TaskState], state: SiteState) -> JobKind | None:
    """It has no id, and equal jobs give equal kinds. None if its links go round in a circle."""
    by_id, arrival = {each.task.id: each for each in tasks}, tasks[0].added.time // NANOS
    links = {
        name: [link for link in each.links if link.before in by_id and link.kind != Link.UNORDERED]
        for name, each in by_id.items()
    }
    try:
        order = list(
            TopologicalSorter({n: [e.before for e in own] for n, own in links.items()}).static_order()
        )
    except CycleError:
        return None
    ids = {name: f"step {number}" for number, name in enumerate(order, 1)}
    holds = [(name, hold) for name in order for hold in by_id[name].holds if hold.last in ids]
    hold_ids = {hold.id: f"hold {number}" for number, (_, hold) in enumerate(holds, 1)}
    kind = JobKind(weight=max(weight_of(each.task) for each in tasks))
    kind.steps.add(
        id=_ARRIVAL, type=by_id[order[0]].task.type, share=0, location=tasks[0].task.location, modes=[{}]
    )
    for name in order:
        kind.steps.append(_step(by_id[name].task, arrival, hold_ids, is_first=not links[name]))
        step, gaps = (
            kind.steps[-1],
            [e.min_gap.seconds for own in links.values() for e in own if e.before == name],
        )
        step.id = ids[name]
        step.after.extend(dict.fromkeys(ids[each.before] for each in links[name]) or [_ARRIVAL])
        if len(crews := {each.crews for each in links[name]}) == 1:
            step.crews = crews.pop()
        if gap := min(gaps, default=0):
            step.then_wait.FromSeconds(gap)
    for name, hold in holds:
        kind.holds.append(hold)
        kind.holds[-1].id, kind.holds[-1].first, kind.holds[-1].last = (
            hold_ids[hold.id],
            ids[name],
            ids[hold.last],
        )
    if (cost := state.jobs.skip_costs.get(tasks[0].task.job)) is not None:
        kind.skip_cost = cost
    return kind


def _step(task: Task, arrival: int, hold_ids: dict[str, str], *, is_first: bool) -> Step:
    step = Step(type=task.type or "task", modes=task.modes, location=task.location, pausable=task.pausable)
    step.interruptible = task.interruptible
    for mode in step.modes:
        mode.duration.FromSeconds(round(standard_time(mode, quantity_of(task))))
        mode.ClearField("unit_duration")
        for role in (role for role in mode.crew if role.hold):
            role.hold = hold_ids.get(role.hold, role.hold)
    for field, own in ("due_time", step.due), ("deadline", step.deadline):
        if task.HasField(field):
            own.FromSeconds(max(0, getattr(task, field).seconds - arrival))
    if is_first and (wait := task.release_time.seconds - arrival) > 0:
        step.wait.mean.FromSeconds(wait)
    return step
