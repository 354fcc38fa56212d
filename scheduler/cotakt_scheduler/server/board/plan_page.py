"""What the plan's page shows. Instants are epoch seconds."""

import asyncio
import math
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cotakt.v1 import Activity, Agent, PlannedHold, PlannedTask, Task
from cotakt_models.defaults import capacity_of
from cotakt_models.timing.levels import as_amount
from cotakt_models.timing.windows import merged, rounded_outward
from cotakt_scheduler.server.board.arguments import Arguments
from cotakt_scheduler.server.board.history.steps import step_id
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.service.access import AccessRole, Caller
from cotakt_scheduler.sites.config import DAY
from cotakt_scheduler.sites.events.amendments import time_off_in
from cotakt_scheduler.sites.events.index import AGENT, RESOURCE, TASK, Subject
from cotakt_scheduler.sites.events.task_state import TaskStage, TaskState
from cotakt_scheduler.sites.planning.objections import news_since
from cotakt_scheduler.sites.plans import PublishedPlan
from cotakt_scheduler.sites.state import SiteState
from cotakt_scheduler.support import overview

Json = dict[str, Any]
_PAST, _FURTHEST_BREAKS, _MOST_DONE, _MOST_ABSENCES = DAY // 2, 62 * DAY, 1000, 500
_SURE = 0.8  # A job that is less sure to be on time is at risk.


async def view(host: Host, caller: Caller, arguments: Arguments) -> Json:
    """All that has changed since the `version`, `checksum` and `revision` that the page was last given."""
    caller.require(AccessRole.READ, name := arguments.text("site"))
    site = await host.site(name)
    version, checksum, revision = map(arguments.number, ("version", "checksum", "revision"))
    state, summary = site.replica.state, site.plan.summary
    always = {"now": state.now(time.time()), "decided": state.decisions.last_number}
    if version and (version, checksum, revision) == (summary.version, summary.checksum, state.revision):
        return always
    held = await asyncio.to_thread(state.version, version) if version else None
    held = held if held and held.summary.checksum == checksum else None
    # What people really took is pace data, which a schedule does not hold.
    sees_past = caller.may(AccessRole.PACE, name)
    answer, plan, tasks = await site.run(lambda replica: _site_view(replica.state, held, revision, sees_past))
    return always | answer | await asyncio.to_thread(_plan, plan, held, tasks)


def task_row(task: PlannedTask, state: TaskState | None) -> Json:
    """Fields that are empty are left out."""
    work, override = task.assignment, task.override
    row: Json = {
        "start": work.start_time.seconds,
        "end": work.end_time.seconds,
        "job": task.job,
        "type": task.type,
        "location": task.location,
        "due": task.due_time.seconds,
        "left": task.exact_remaining_quantity or task.remaining_quantity,
        "notBefore": task.not_before_time.seconds,
    }
    if state:
        row |= {"deadline": state.task.deadline.seconds, "quantity": state.quantity}
        row["refusedBy"] = sorted(state.refused_by)
    if work.activities or task.under_way:
        begun = [activity_row(each) | {"isUnderWay": True} for each in task.under_way]
        row["activities"] = [*begun, *map(activity_row, work.activities)]
    if task.HasField("override"):
        fixed = {"crew": override.agents[:], "start": override.start_time.seconds}
        row["override"] = {"author": override.author, "reason": override.reason, **fixed}
    if state and work.HasField("start_time") and work.mode < len(state.task.modes):
        row |= _resources(state.task, work.mode)
    always = {"id": work.task, "crew": work.agents[:], "state": PlannedTask.State.Name(task.state).lower()}
    return always | {name: value for name, value in row.items() if value}


def _resources(task: Task, mode: int) -> Json:
    names = sorted(name for name, amount in task.modes[mode].resources.items() if amount)
    return {"resources": names, "isInterruptible": task.interruptible} if names else {}


def activity_row(activity: Activity) -> Json:
    times = {"start": activity.start_time.seconds, "end": activity.end_time.seconds}
    used = {"resource": activity.resource} if activity.resource else {}
    return used | {"activity": Activity.Kind.Name(activity.kind).lower(), "crew": activity.agents[:], **times}


def _hold_row(hold: PlannedHold) -> Json:
    row = {"agent": hold.agent, "resource": hold.resource, "job": hold.job, "isUnderWay": hold.under_way}
    row |= {"id": hold.id, "task": hold.task, "start": hold.start_time.seconds, "end": hold.end_time.seconds}
    return {name: value for name, value in row.items() if value}


def _site_view(
    state: SiteState, held: PublishedPlan | None, revision: int, sees_past: bool
) -> tuple[Json, PublishedPlan, dict[str, TaskState]]:
    config, plan, now = state.config, state.plan, state.now(time.time())
    last_end = max((task.assignment.end_time.seconds for task in plan.tasks.values()), default=0)
    span = now - _PAST, min(max(now, last_end) + DAY, now + _FURTHEST_BREAKS)
    agents = [
        {"id": name, "kind": Agent.Kind.Name(agent.kind).lower(), "off": config.times_off([name], *span)}
        | _outage(state, (AGENT, name))
        for name, agent in config.agents.items()
    ]
    gone: Iterable[str] = (
        held.tasks.keys() - plan.tasks.keys() if held else state.finished_since(span[0])[-_MOST_DONE:]
    )
    if held and sees_past:  # A report on finished work may have been corrected.
        gone = {*gone, *(name for kind, name in news_since(revision, state) if kind == TASK)}
    answer = {
        "now": now,
        "revision": state.revision,
        "name": config.definition.name,
        "zone": config.definition.time_zone or "UTC",
        "agents": agents,
        "resources": [_resource_row(state, name, span) for name in sorted(config.resources)],
        "absences": list(_absences(state, now)),
        "overdue": list(_overdue(state, now)),
        "skills": sorted({skill for _, skill in config.qualifications}),
        "locations": sorted(config.locations),
        "done": list(_done(state, gone)) if sees_past else [],
    }
    if not held:  # There may be thousands, and they seldom change.
        items = config.catalogue.made_items
        answer |= {"items": items, "routings": sorted(config.catalogue.routings.keys() - items)}
    return answer, plan, dict(state.open)


def _outage(state: SiteState, subject: Subject) -> Json:
    outage = state.down.get(subject)
    return {"out": {"until": outage.expected_end_time.seconds}} if outage else {}


def _absences(state: SiteState, now: int) -> Iterator[Json]:
    """Planned absences and downtime that are not over, each with the `step` that reported it, if one did."""
    config = state.config
    steps = {
        (each.start_time.seconds, each.end_time.seconds, fact.subject[1]): step_id(fact.id)
        for fact in config.amendments
        for each in time_off_in(fact.event)
    }
    own = [(name, each.absences) for name, each in config.agents.items()]
    own += [(name, each.downtime) for name, each in config.resources.items()]
    spans = {(each.start_time.seconds, each.end_time.seconds, name) for name, times in own for each in times}
    for start, end, name in sorted(span for span in spans if span[1] > now)[:_MOST_ABSENCES]:
        yield {"id": name, "start": start, "end": end, "step": steps.get((start, end, name), "")}


def _resource_row(state: SiteState, name: str, span: tuple[int, int]) -> Json:
    resource = state.config.resources[name]
    off = state.config.times_off([], *span, [name]) + rounded_outward(resource.downtime)
    row = {"id": name, "capacity": capacity_of(resource), "off": merged(off)}
    return row | _outage(state, (RESOURCE, name))


def _overdue(state: SiteState, now: int) -> Iterator[Json]:
    """The deliveries that should have come, by material."""
    for name, account in sorted(state.ledger.accounts.items()):
        if late := [each for each in account.expected if each.time < now and not each.lapsed]:
            yield {"material": name, "due": late[0].time, "amount": as_amount(late[0].units)}


def _done(state: SiteState, names: Iterable[str]) -> Iterator[Json]:
    for name in names:
        if (task := state.task(name)) and task.stage is TaskStage.FINISHED and task.attempt:
            about = {"id": name, "job": task.task.job, "type": task.task.type, "crew": task.crew}
            about |= (
                _resources(task.task, task.attempt.mode) if task.attempt.mode < len(task.task.modes) else {}
            )
            yield about | {"state": "done", "start": int(task.attempt.start), "end": int(task.end)}


def _plan(plan: PublishedPlan, held: PublishedPlan | None, tasks: Mapping[str, TaskState]) -> Json:
    change, summary = plan.change_from(held), plan.summary
    return {
        "version": plan.version,
        "checksum": summary.checksum,
        "reset": change.reset,
        "tasks": [task_row(task, tasks.get(task.assignment.task)) for task in change.tasks],
        "removed": change.removed_tasks[:],
        "holds": [_hold_row(hold) for hold in change.holds],
        "removedHolds": change.removed_holds[:],
        "risks": _risks(plan, tasks),
        "broken": [{"text": each.description, "tasks": each.tasks[:]} for each in summary.violations],
        "brokenCount": summary.violation_count,
        "failure": summary.failure,
    }


def _risks(plan: PublishedPlan, tasks: Mapping[str, TaskState]) -> list[Json]:
    """For each job that cannot finish, is late or is unsure, its worst task. The worst job comes first."""
    chances = [overview.chances(plan.summary.risk, field) for field in ("due_time", "deadline")]
    worst: dict[str, tuple[float, float, str]] = {}
    for name, task in plan.tasks.items():
        limits = (task.due_time.seconds, tasks[name].task.deadline.seconds if name in tasks else 0)
        end, chance = task.assignment.end_time.seconds, min(each.get(name, 1.0) for each in chances)
        late: float = max([0, *(end - limit for limit in limits if limit)])
        if not end and task.state not in (PlannedTask.SKIPPED, PlannedTask.PASSED_OVER):
            late, chance = math.inf, 0.0
        if late or chance < _SURE:
            job, risk = task.job or name, (-late, chance, name)
            worst[job] = min(worst.get(job, risk), risk)
    return [
        {"job": job, "chance": chance, "task": name}
        | ({"late": 0, "isStranded": True} if math.isinf(early) else {"late": -early})
        for job, (early, chance, name) in sorted(worst.items(), key=lambda each: each[1])
    ]
