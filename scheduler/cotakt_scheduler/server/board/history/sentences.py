"""Says what events report. No sentence has the time at which work was done."""

from collections.abc import Sequence
from datetime import datetime, tzinfo

from google.protobuf.timestamp_pb2 import Timestamp

from cotakt.v1 import Activity, Event
from cotakt_models.defaults import units_done_of
from cotakt_scheduler.sites.events.amendments import only_adds_time_off, time_off_in
from cotakt_scheduler.sites.events.index import Fact
from cotakt_scheduler.sites.events.task_state import is_binding
from cotakt_scheduler.support.overview import number
from cotakt_scheduler.support.wording import counted, listed

_MOST_TOLD = 3
_PLAIN = {
    "task_changed": "{} is changed",
    "task_paused": "{} is paused",
    "task_resumed": "{} goes on",
    "task_failed": "{} is broken off",
    "task_cancelled": "{} is cancelled",
    "task_finished": "{} is finished",
    "task_reopened": "{} is to be planned again",
    "task_reserved": "The reservation of {} is changed",
    "lease_renewed": "{} is in touch",
    "came_back": "{} is back",
    "material_expected": "Other deliveries of {} are expected",
    "material_removed": "{} is no longer tracked",
    "battery_read": "The battery of {} is read",
    "break_started": "{} takes a break",
    "agent_changed": "The details of {} are changed",
    "resource_changed": "The details of {} are changed",
    "lifts_changed": "The lifts are changed",
    "order_held": "The order {} is put on hold",
    "order_released": "The order {} is released",
    "order_split": "The order {} is split",
    "order_cancelled": "The order {} is cancelled",
    "rework_reported": "The order {} needs rework",
}


def summary(facts: Sequence[Fact], zone: tzinfo) -> str:
    return shortened(sentences(facts, zone))


def shortened(told: Sequence[str]) -> str:
    """The first few sentences, and how many more there are."""
    rest = [f"And {counted(len(told) - _MOST_TOLD, 'more change')}."] * (len(told) > _MOST_TOLD)
    return " ".join([*told[:_MOST_TOLD], *rest])


def sentences(facts: Sequence[Fact], zone: tzinfo) -> list[str]:
    """One for each fact, but one for all the new tasks of a job."""
    jobs: dict[str, list[Event]] = {}
    others, is_counted = [], any(fact.kind == "step_reported" for fact in facts)
    for fact in facts:
        if (event := fact.event).HasField("task_added"):
            jobs.setdefault(event.task_added.task.job or fact.subject[1], []).append(event)
        elif not (is_counted and fact.kind == "task_progressed"):  # A count's total says nothing new.
            others.append(_clause(fact, event, zone))
    return [f"{clause}." for clause in (*(_added(job, own, zone) for job, own in jobs.items()), *others)]


def _added(job: str, events: Sequence[Event], zone: tzinfo) -> str:
    tasks = [event.task_added.task for event in events]
    due = max((task.due_time for task in tasks), key=lambda time: time.seconds)
    what = f"{job} is added, with {counted(len(tasks), 'task')}" if tasks[1:] else f"{tasks[0].id} is added"
    return what + _at(", due", due, zone)


def _clause(fact: Fact, event: Event, zone: tzinfo) -> str:
    name, detail = fact.subject[1], getattr(event, fact.kind)
    match fact.kind:
        case "task_pinned" | "task_overridden" if is_binding(detail):
            crew = f" to {listed(detail.agents)}" * bool(detail.agents)
            reason = f": {detail.reason}" if getattr(detail, "reason", "") else ""
            return f"{name} is fixed{crew}{_at(' at', detail.start_time, zone)}{reason}"
        case "task_pinned" | "task_overridden":
            return f"{name} is no longer fixed"
        case "task_refused":
            return f"{detail.agent} cannot do {name}" + f": {detail.reason}" * bool(detail.reason)
        case "task_started":
            return f"{name} is started" + f" by {listed(detail.agents)}" * bool(detail.agents)
        case "task_progressed":
            units = units_done_of(detail)
            done = "has a new estimate" if units is None else f"has {number(units)} done"
            return f"{name} {done}{_at(', and should end', detail.expected_end_time, zone)}"
        case "went_down":
            until = _at(" until", detail.expected_end_time, zone) or " until further notice"
            return f"{name} is out{until}" + f": {detail.reason}" * bool(detail.reason)
        case "position_read":
            return f"{name} is at {detail.location}"
        case "agent_changed" | "resource_changed" if only_adds_time_off(event):
            spans = [
                _at("from", w.start_time, zone) + _at(" until", w.end_time, zone) for w in time_off_in(event)
            ]
            return f"{name} is away {listed(spans)}"
        case "hold_assigned":
            return f"The hold {detail.hold} keeps {detail.agent or 'whoever suits the plan'}"
        case "job_changed":
            return f"{name} is {'optional' if detail.HasField('skip_cost') else 'required'}"
        case "material_delivered":
            return f"{number(detail.amount)} of {name} has arrived"
        case "material_counted":
            return f"{number(detail.amount)} of {name} is counted"
        case "activity_started" | "activity_finished":
            kind = "set-up" if detail.kind == Activity.SETUP else Activity.Kind.Name(detail.kind).lower()
            return f"A {kind} of {name} is {fact.kind.removeprefix('activity_')}"
        case "order_added" | "order_changed":
            what = f"{number(detail.quantity or 1)} of {detail.item or detail.routing}"
            how = "added, for" if fact.kind == "order_added" else "changed to"
            return f"The order {name} is {how} {what}{_at(', due', detail.due_time, zone)}"
        case "step_reported":
            counts = {"good": "good_quantity", "scrapped": "scrap_quantity"}
            made = [
                f"{number(getattr(detail, f))} {word}" for word, f in counts.items() if detail.HasField(f)
            ]
            state = "finished" if detail.finished else "reported"
            return f"{name}/{detail.step} is {state}" + f", with {listed(made)}" * bool(made)
    return _PLAIN[fact.kind].format(name)


def _at(word: str, time: Timestamp, zone: tzinfo) -> str:
    if not time.seconds:
        return ""
    try:
        moment = datetime.fromtimestamp(time.seconds, zone)
    except (OverflowError, ValueError):
        return f"{word} a time outside the calendar"
    return f"{word} {moment:%a} {moment.day} {moment:%b %H:%M}"
