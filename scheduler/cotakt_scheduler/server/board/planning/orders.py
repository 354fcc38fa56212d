"""The order list of a live site, and previews of a hold, a release or another date."""

import asyncio
import copy
import time
from collections.abc import Iterable, Mapping
from functools import partial

from google.protobuf.json_format import MessageToDict

from cotakt.v1 import Event, Order, PlannedTask, Problem, Schedule, TaskDefinition
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_models.errors import Fault, InputError
from cotakt_models.orders.repeats import is_repeated, series_of
from cotakt_models.replans import Replanner
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.reports.orders import OrderLine, order_list
from cotakt_scheduler.server.board.arguments import Arguments
from cotakt_scheduler.server.board.plan_edits import stamped
from cotakt_scheduler.server.board.plan_page import Json
from cotakt_scheduler.server.board.planning.kept_answers import KeptAnswers
from cotakt_scheduler.server.board.planning.overview import clock_of
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.hosting.hosted_site import HostedSite
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.service.access import AccessRole, Caller
from cotakt_scheduler.sites.events.index import signed
from cotakt_scheduler.sites.events.task_state import TaskState
from cotakt_scheduler.sites.events.validation import LAST_EVENT_SECOND
from cotakt_scheduler.sites.planning import previews
from cotakt_scheduler.sites.planning.impact import impact_of
from cotakt_scheduler.sites.planning.offers import offered
from cotakt_scheduler.sites.planning.replanning import after_plan
from cotakt_scheduler.sites.planning.suggestions import suggestion
from cotakt_scheduler.sites.plans import PublishedPlan, is_placed
from cotakt_scheduler.sites.quoting.orders import last_tasks
from cotakt_scheduler.sites.state import SiteState

_UNDER_WAY = (PlannedTask.RUNNING, PlannedTask.PAUSED)
_SEARCH_SECONDS = 2.0


async def orders(host: Host, caller: Caller, arguments: Arguments) -> Json:
    """The open orders and jobs, unless the page's `stamp` is that of the same list."""
    caller.require(AccessRole.READ, name := arguments.text("site"))
    site = await host.site(name)
    return await _LISTS.since(site, arguments.text("stamp")) | clock_of(site.replica.state)


async def _listed(site: HostedSite) -> Json:
    def capture(replica: Replica) -> tuple[list[Order], dict[str, TaskState], PublishedPlan]:
        state, book = replica.state, replica.state.orders
        return (
            [book.entries[name].order for name in book.unfinished(state.open)],
            dict(state.open),
            state.plan,
        )

    return {"orders": await asyncio.to_thread(_rows, *await site.run(capture))}


_LISTS = KeptAnswers(_listed)


def _rows(stated: list[Order], tasks: Mapping[str, TaskState], plan: PublishedPlan) -> list[Json]:
    by_id = {order.id: order for order in stated}
    unseen = {each.task.job for name, each in tasks.items() if name not in plan.by_id}
    running = {plan.by_id[name].job for name in plan.unplanned if plan.by_id[name].state in _UNDER_WAY}
    rows = []
    for line in _lines(stated, tasks.values(), plan):
        order = by_id.get(line.job) or by_id.get(series_of(line.job))
        row = _row(line) | {"isUnderWay": line.job in running}
        if order:
            row |= {"order": order.id, "repeats": is_repeated(order), "priority": order.priority}
        if line.job in unseen and not (order and order.held):
            row["standing"] = "pending"
        rows.append({name: value for name, value in row.items() if value or name == "chance"})
    return rows


def _lines(stated: list[Order], tasks: Iterable[TaskState], plan: PublishedPlan) -> list[OrderLine]:
    passed_over = {name for name in plan.unplanned if plan.by_id[name].state == PlannedTask.PASSED_OVER}
    problem = Problem(tasks=[each.task for each in tasks if each.task.id not in passed_over])
    placed = [task.assignment for task in plan.by_id.values() if is_placed(task)]
    schedule = Schedule(assignments=placed, skipped_jobs=plan.skipped_jobs(), risk=plan.summary.risk)
    return order_list(Problem(orders=stated), problem, schedule)


def _row(line: OrderLine) -> Json:
    return line._asdict() | {"standing": line.standing.name.lower()}


async def preview(host: Host, caller: Caller, arguments: Arguments) -> Json:
    """What an `action` on a `job` would do to it and to the others, with the offer that books it."""
    caller.require(AccessRole.READ, name := arguments.text("site"))
    caller.require(AccessRole.REPORT, name)
    job, action, due = arguments.text("job"), arguments.text("action"), arguments.number("due")
    author = caller.name or arguments.text("author")

    def entry_for(state: SiteState) -> StoredEntry:
        events = _redated(state, job, due) if action == "redate" else [_held(state, job, action)]
        signed(stamped(state, events, arguments.call_id), author)
        try:
            return previews.assumed(state, events, None, time.time())
        except InputError as error:
            raise InputError(Fault("", cause) for _, cause in error.faults) from None

    found = await host.planner.preview(await host.site(name), entry_for, partial(_searched, job))
    return await asyncio.to_thread(_described, found, job)


def _searched(job: str, change: previews.Change, replanner: Replanner) -> previews.Preview:
    """A repair changes as little as it can, so one that leaves the job late is followed by a search."""
    found = previews.preview(change, replanner)
    config, own = change.changed.config, (each for each in found.after.by_id.values() if each.job == job)
    if not any(0 < each.due_time.seconds < each.assignment.end_time.seconds for each in own):
        return found
    seconds, moves = min(config.setting("improve_time"), _SEARCH_SECONDS), config.settings.iteration_limit
    repaired = after_plan(change.changed, found.after)
    if not (seconds and (better := suggestion(repaired, replanner, seconds, moves=moves).plan)):
        return found
    offer = offered(change.without, better, entry=change.entry, before=found.before)
    return found._replace(after=better, offer=offer)


def _described(found: previews.Preview, job: str) -> Json:
    own = [each for each in found.change.changed.open.values() if each.task.job == job]
    return {
        "order": next(map(_row, _lines([], own, found.after)), None),
        "impact": MessageToDict(impact_of(found.before, found.after)),
        "broken": max(0, found.after.summary.violation_count - found.before.summary.violation_count),
        "offerId": found.stored.id if found.stored else "",
    }


def _open_order(state: SiteState, job: str) -> Order | None:
    entry = state.orders.entries.get(job) or state.orders.entries.get(series_of(job))
    is_open = entry and not entry.is_cancelled and not state.orders.is_finished(entry.order.id, state.open)
    return entry.order if entry and is_open else None


def _held(state: SiteState, job: str, action: str) -> Event:
    if action not in ("hold", "release"):
        raise InputError([Fault("action", "must be hold, release or redate")])
    if not (order := _open_order(state, job)):
        raise _refusal(f"{quote(job)} is not an open order.")
    if order.held == (action == "hold"):
        raise _refusal(f"{quote(order.id)} is {'already' if order.held else 'not'} on hold.")
    reference = {"order": order.id}
    return Event(order_released=reference) if order.held else Event(order_held=reference)


def _redated(state: SiteState, job: str, due: int) -> list[Event]:
    """For a job of plain tasks, the date is that of its last ones. No other stays due after it."""
    if not 0 < due < LAST_EVENT_SECOND:
        raise _refusal("The date must be between the years 1970 and 2200.")
    if order := _open_order(state, job):
        if is_repeated(order):
            raise _refusal(f"{quote(order.id)} repeats, so it has no one date.")
        event = Event(order_changed=copy.deepcopy(order))
        event.order_changed.due_time.FromSeconds(due)
        return [event]
    own = [each for each in state.open.values() if job and each.task.job == job]
    if not own:
        raise _refusal(f"{quote(job)} is not an open order.")
    given = [TaskDefinition(task=each.task, links=each.links, holds=each.holds) for each in own]
    last, old = {task.id for task in last_tasks(given)}, max(each.task.due_time.seconds for each in own)
    dated = [
        each for each in given if each.task.id in last or each.task.due_time.seconds >= min(old, due) > 0
    ]
    for each in dated:
        each.task.due_time.FromSeconds(due)
    return [Event(task_changed=each) for each in dated]


def _refusal(cause: str) -> InputError:
    return InputError([Fault("", cause)])
