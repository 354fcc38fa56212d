"""A shift lead's changes. Each is some events, which can be previewed, and are one step of the history."""

import asyncio
import time
from collections.abc import Sequence

from cotakt.v1 import CommitOfferRequest, Event, EventResult, PlannedHold, ReportEventsRequest, Trial
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_models.errors import Fault, InputError
from cotakt_models.validation.audit import NANOS
from cotakt_scheduler.explain.comparison import compare
from cotakt_scheduler.server.board.arguments import Arguments
from cotakt_scheduler.server.board.history import corrections, decisions, reversals
from cotakt_scheduler.server.board.history.sentences import summary
from cotakt_scheduler.server.board.history.steps import step_id
from cotakt_scheduler.server.board.plan_page import Json, task_row
from cotakt_scheduler.server.board.repeats import event_id, reported_by
from cotakt_scheduler.server.board.rush_orders import check_names, rush_order
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.service.access import AccessRole, Caller
from cotakt_scheduler.server.service.site_service import authored_events, commit_offer
from cotakt_scheduler.sites.events.index import Fact, signed, subject_of
from cotakt_scheduler.sites.events.validation import validate_events
from cotakt_scheduler.sites.live_trials import as_schedule
from cotakt_scheduler.sites.planning import previews
from cotakt_scheduler.sites.planning.objections import overtaken
from cotakt_scheduler.sites.state import SiteState


async def preview(host: Host, caller: Caller, arguments: Arguments) -> Json:
    """The tasks and holds that would differ, the cost beside the plan without, and the offer.

    For an undo or a correction, `since` tells what has been reported of the same things after the step.
    """
    caller.require(AccessRole.READ, name := arguments.text("site"))
    is_decision = decisions.is_decision(step := arguments.text("undo"))
    caller.require(AccessRole.MANAGE if is_decision else AccessRole.REPORT, name)
    notes: Json = {}

    def entry_for(state: SiteState) -> StoredEntry:
        if is_decision:
            return reversals.undoing_entry(state, step, caller)
        events = _events(state, caller, arguments)
        _check(validate_events(state, events, time.time())[0])
        notes["since"] = _since(state, arguments)
        return previews.assumed(state, events, None, time.time())

    plan = reversals.previewed if is_decision else previews.preview
    found = await host.planner.preview(await host.site(name), entry_for, plan)
    return notes | await asyncio.to_thread(_described, found)


def _described(found: previews.Preview) -> Json:
    without = found.change.without
    trial = compare(as_schedule(found.before), as_schedule(found.after), without.indexed.objective)
    change = found.after.change_from(without.previous)
    tasks, was = change.tasks, without.previous.by_id
    holds = found.after.change_from(found.before).holds
    had = {hold.id: found.before.holds_by_id.get(hold.id, PlannedHold()).agent for hold in holds}
    return {
        "version": without.previous.version,
        "sentence": trial.sentence,
        "verdict": Trial.Verdict.Name(trial.verdict),
        "tasks": [task_row(task, found.change.changed.open.get(task.assignment.task)) for task in tasks],
        "removed": change.removed_tasks[:],
        "restated": [t.assignment.task for t in tasks if t.state != was.get(t.assignment.task, t).state],
        "holds": [
            {"id": hold.id, "agent": hold.agent, "was": had[hold.id]}
            for hold in holds
            if hold.agent != had[hold.id]
        ],
        "offerId": found.stored.id if found.stored else "",
    }


async def apply(host: Host, caller: Caller, arguments: Arguments) -> Json:
    """Commits an offer, with any events in place of its own, or else makes the change with no preview.

    That is refused if it would go over something that came after the page's `revision`, or after the step
    to `undo`. The answer has the ids of the events, and that of their `step`.
    """
    if decisions.is_decision(arguments.text("undo")):
        return await _undo_decision(host, caller, arguments)
    caller.require(AccessRole.REPORT, name := arguments.text("site"))
    site = await host.site(name)

    def events(replica: Replica) -> list[Event]:
        replica.catch_up()
        return _events(replica.state, caller, arguments)

    def reported(replica: Replica) -> list[str]:
        replica.catch_up()
        if earlier := reported_by(state := replica.state, arguments.call_id):
            return earlier
        own = _events(state, caller, arguments)
        facts = [Fact.of_event(event, b"") for event in own]
        news = [each.description for each in overtaken(facts, arguments.number("revision"), state)]
        if told := _since(state, arguments) or " ".join(news[:2]):
            raise InputError([Fault("", f"Nothing was changed, since there is news: {told}")])
        report_all(replica, own)
        return [event.id for event in own]

    if offer_id := arguments.text("offerId"):
        request = CommitOfferRequest(site_id=name, offer_id=offer_id, events=await site.run(events))
        ids = (await commit_offer(host, request, caller)).event_ids[:]
    else:
        ids = await site.run(reported)
    return {"ids": ids, "step": step_id(min(ids, default=""))}


async def _undo_decision(host: Host, caller: Caller, arguments: Arguments) -> Json:
    caller.require(AccessRole.MANAGE, name := arguments.text("site"))
    step, author = arguments.text("undo"), caller.name or arguments.text("author")

    def entry_for(state: SiteState) -> StoredEntry:
        if (entry := reversals.undoing_entry(state, step, caller)).decision.displaced_tasks:
            raise InputError([Fault("", "Preview that, and confirm the plan that it gives.")])
        return entry

    def undone(replica: Replica) -> Json:
        replica.decide(entry_for, author)
        decision = replica.state.decisions.kept[-1]
        return {"ids": [], "step": decisions.step_of(decision.number) if decision.parts else ""}

    answer = await (await host.site(name)).run(undone)
    caller.log_use("board/apply", name)
    return answer


def report_all(replica: Replica, events: list[Event]) -> Json:
    """Report all the events or none, since half of an order is of no use. Raises InputError."""
    _check(validate_events(replica.state, events, time.time())[0])
    _check(replica.report(events).results)
    return {"ids": [event.id for event in events]}


def stamped(state: SiteState, events: list[Event], call_id: str) -> list[Event]:
    """Give events ids and the site's present time, after any other event on their subject, so they win."""
    clock = time.time_ns()
    present = state.event_index.newest if state.config.settings.event_clock else clock
    present = max(present, (state.now(clock / NANOS) - 1) * NANOS + 1)
    for index, event in enumerate(events):
        earlier = state.event_index.by_subject.get(subject_of(event), ())
        event.id = event_id(call_id, index)
        event.time.FromNanoseconds(max([present, *(fact.time + 1 for fact in earlier)]))
    return events


def _events(state: SiteState, caller: Caller, arguments: Arguments) -> list[Event]:
    """Those given, those of a rush order, or those that `undo` a step or `correct` it to some `values`."""
    if name := arguments.text("undo"):
        step = corrections.step_named(state, name)
        events = _redated(state, corrections.undone(step, wholly=arguments.has("wholly")), arguments)
    elif name := arguments.text("correct"):
        step, now = corrections.step_named(state, name), state.now(time.time())
        events = _redated(state, corrections.corrected(step, arguments.inner("values"), now), arguments)
    else:
        events = authored_events(arguments.message(ReportEventsRequest, "events"), caller)
        if any(map(arguments.text, ("like", "item", "routing"))):
            events += rush_order(state, arguments)
        check_names(state, events)
        stamped(state, events, arguments.call_id)
    return signed(events, caller.name or arguments.text("author"))


def _redated(state: SiteState, events: list[Event], arguments: Arguments) -> list[Event]:
    """Stamps them, but events that are sent again keep their places in time."""
    times = [event.time.ToNanoseconds() for event in events]
    for event, own in zip(stamped(state, events, arguments.call_id), times, strict=True):
        event.ClearField("author")
        if own:
            event.time.FromNanoseconds(own)
    return events


def _since(state: SiteState, arguments: Arguments) -> str:
    if not (name := arguments.text("undo") or arguments.text("correct")):
        return ""
    return summary(corrections.step_named(state, name).later(state), state.config.zone)


def _check(results: Sequence[EventResult]) -> None:
    causes = [result.description for result in results if result.outcome != EventResult.APPLIED]
    if causes:
        raise InputError(Fault("", cause[:1].upper() + cause[1:]) for cause in dict.fromkeys(causes))
