"""A rush order with the steps of a job that the site has."""

from dataclasses import replace

from cotakt.v1 import Event, Link, TaskDefinition
from cotakt_models.errors import Fault, InputError
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.server.board.arguments import Arguments
from cotakt_scheduler.sites.events.precedence import LinkBypass
from cotakt_scheduler.sites.events.task_state import TaskState
from cotakt_scheduler.sites.events.validation import LAST_EVENT_SECOND
from cotakt_scheduler.sites.state import SiteState

_MOST_STEPS = 500
_OWN_FIELDS = ("release_time", "deadline", "due_time", "pinned_agents", "pinned_start_time", "weight")


def rush_order(state: SiteState, arguments: Arguments) -> list[Event]:
    """The job `like`, under the name `job`. Its last steps get the `due` time, and all get the `weight`."""
    like, job, due = arguments.text("like"), arguments.text("job"), arguments.number("due")
    steps = _steps(state, like)
    if not 0 < len(steps) <= _MOST_STEPS:
        raise InputError([Fault("like", f"{quote(like)} has {len(steps)} steps; give 1 to {_MOST_STEPS}")])
    if not job or any((task.task.job or name) == job for name, task in state.open.items()):
        raise InputError([Fault("job", "must be a name that no open job has")])
    if not 0 < due < LAST_EVENT_SECOND:
        raise InputError([Fault("due", "is required, and must be before the year 2200")])
    names = {
        name: job + name.removeprefix(like) if name.startswith(like) else f"{job}/{name}" for name in steps
    }
    followed = {link.before for step in steps.values() for link in step.links if link.kind != Link.UNORDERED}
    events = [Event(task_added=_renamed(step, names)) for step in steps.values()]
    for name, event in zip(steps, events, strict=True):
        task = event.task_added.task
        task.job, task.weight = job, arguments.number("weight") or 1
        if name not in followed:
            task.due_time.seconds = due
    return events


def _steps(state: SiteState, job: str) -> dict[str, TaskState]:
    """Its open tasks, and the finished ones that they follow, linked across any that are cancelled."""
    bypass = LinkBypass(state.precedence.cancelled)
    steps = {name: task for name, task in state.open.items() if (task.task.job or name) == job}
    for step in (queue := list(steps.values())):
        for link in bypass.links_into(step):
            before = None if link.before in steps else state.task(link.before)
            if before and before.task.job == job:
                steps[link.before] = before
                queue.append(before)
    return {name: replace(step, links=bypass.links_into(step)) for name, step in steps.items()}


def _renamed(step: TaskState, names: dict[str, str]) -> TaskDefinition:
    links = [link for link in step.links if link.before in names]
    definition = TaskDefinition(task=step.task, links=links)
    definition.task.id = names[step.task.id]
    for field in _OWN_FIELDS:
        definition.task.ClearField(field)
    for link in definition.links:
        link.before, link.after = names[link.before], ""
    return definition
