"""When a site needs a new plan, and whether a finished one may still be published."""

import copy
import math
import zlib

from cotakt.v1 import Assignment, PlannedTask
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_scheduler.sites.drafting import Draft
from cotakt_scheduler.sites.plans import Plan
from cotakt_scheduler.sites.replanning import planned_task
from cotakt_scheduler.sites.snapshots import FORMAT
from cotakt_scheduler.sites.state import SiteState
from cotakt_scheduler.sites.tasks import Stage, TaskState


def replan_time(state: SiteState) -> float:
    """The site's time from which its plan is out of date: at once after news, else after silent lateness."""
    if state.plan.summary.revision < state.revision:
        return -math.inf
    planned = state.plan.summary.plan_time.seconds
    returns = [end for outage in state.down.values() if (end := outage.expected_end_time.seconds)]
    return max(planned, min([state.plan.next_milestone, *returns])) + state.floor.setting("overrun_grace")


def publication(state: SiteState, draft: Draft, plan: Plan) -> StoredEntry | None:
    """The entry that publishes a plan, or None if something that happened since its draft contradicts it.

    News that agrees with it is laid over it, so that a busy site still gets plans. Its revision stays that
    of the draft, so another follows at once.
    """
    if state.floor is not draft.floor or state.plan is not draft.previous or state.down != draft.down:
        return None
    tasks = {}
    for name, entry in plan.tasks.items():
        was, task = draft.open[name], state.open.get(name)
        if task is was:
            tasks[name] = entry
        elif task:
            if not (updated := _updated(entry, was, task)):
                return None
            tasks[name] = updated
    for name in state.open.keys() - draft.open.keys():
        # A task that is already started, or open again, holds agents and successors that the plan counts on.
        if state.open[name].is_started or any(link.before == name for link in draft.problem.links):
            return None
    summary = copy.deepcopy(plan.summary)
    summary.version = state.plan.version + 1
    change = Plan(summary, tasks).change_from(state.plan)
    change.summary.checksum = zlib.crc32(change.SerializeToString(), state.plan.summary.checksum)
    return StoredEntry(format=FORMAT, change=change)


def _updated(entry: PlannedTask, was: TaskState, task: TaskState) -> PlannedTask | None:
    """The entry after news about its task, if that is only that the planned crew is at work on it."""
    old, attempt = entry.assignment, task.attempt
    if not attempt or task.task != was.task or entry.state == PlannedTask.UNPLACED:
        return None
    if set(attempt.crew) != set(old.agents) or attempt.mode != old.mode:
        return None
    if was.stage is Stage.WAITING and attempt.start < old.start_time.seconds - 1:
        return None  # Out of turn: the plan may have the crew on something else now.
    if task.stage is Stage.PAUSED or attempt.expected_end > old.end_time.seconds:
        return None  # The crew is held for longer than the plan has it.
    start = math.floor(attempt.start)
    end = start + old.end_time.seconds - old.start_time.seconds
    times = {"start_time": {"seconds": start}, "end_time": {"seconds": end}}
    return planned_task(task, Assignment(task=old.task, mode=old.mode, agents=attempt.crew, **times))
