"""Writes what a robot keeps of a site, so that it can work on without the server."""

import copy
import math
from collections.abc import Iterable, Sequence

from cotakt.v1 import Agent, Hold, Link, OpenTask, PlannedTask, RobotBrief, Role, Task
from cotakt_models.validation.precedence import orders_starts, waits_for_end
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.sites.events.index import RESOURCE
from cotakt_scheduler.sites.events.outages import standing_outages
from cotakt_scheduler.sites.events.precedence import LinkBypass
from cotakt_scheduler.sites.events.task_state import TaskStage, TaskState
from cotakt_scheduler.sites.leases import fleet_of, mark_of, unreported_predecessor
from cotakt_scheduler.sites.live_holds import live_holds, plain_role
from cotakt_scheduler.sites.readiness import Readiness
from cotakt_scheduler.sites.state import SiteState


def needs_site(task: Task, links: Iterable[Link], holds: Iterable[Hold]) -> str:
    """Why only the site can tell when a task may start. `holds` are those that it begins or has a seat in."""
    if any(mode.consumes for mode in task.modes):
        return "it takes material"
    shared = [name for mode in task.modes for name, amount in mode.resources.items() if amount]
    if shared := shared or [hold.resource for hold in holds if hold.resource]:
        return f"it takes the resource {quote(min(shared))}"
    for link in links:
        if (
            link.crews == Link.DIFFERENT
            or link.gap_pattern
            or (orders_starts(link) and not waits_for_end(link))
        ):
            return f"its link from {quote(link.before)} asks for more than the end of that task"
    return ""


def brief_for(
    state: SiteState, robot: str, clock: float, sent_events: Sequence[str] = (), peers: Iterable[str] = ()
) -> RobotBrief:
    """It has no person's paces. `peers` are of the fleet though they have no lease."""
    config, summary, fleet = state.config, state.plan.summary, {robot, *peers, *fleet_of(state)}
    site, index = state.describe(), state.event_index
    brief = RobotBrief(
        revision=state.revision,
        plan_revision=0 if summary.failure else summary.revision,
        create_time=site.create_time,
        horizon_time=site.horizon_time,
        settings=config.settings,
        fleet=sorted(fleet),
        missing_events=[name for name in sent_events if name not in index.by_id],
    )
    brief.time.FromMicroseconds(round(clock * 1e6))
    for name in ("time_zone", "routes_only"):
        setattr(brief.definition, name, getattr(config.definition, name))
    for name in ("locations", "routes", "lifts", "resources", "shift_patterns", "changeovers", "objective"):
        if (value := getattr(config.definition, name)) != getattr(brief.definition, name):
            getattr(brief.definition, name).MergeFrom(value)
    brief.definition.agents.extend(
        each for each in config.definition.agents if each.id in fleet or each.kind == Agent.ROBOT
    )
    for person in [each for each in brief.definition.agents if each.kind == Agent.HUMAN]:
        person.ClearField("duration_factors")
        person.ClearField("duration_spreads")
    for subject in sorted(each for each in state.down if each[0] == RESOURCE or each[1] in fleet):
        brief.outages.extend(fact.event for fact in standing_outages(index.standing(subject)).values())
    writer = _Writer(state, robot, fleet, state.now(clock))
    brief.tasks.extend(filter(None, map(writer.task, sorted(state.open.values(), key=lambda t: t.added))))
    return brief


class _Writer:
    def __init__(self, state: SiteState, robot: str, fleet: set[str], now: int) -> None:
        self._state, self._robot, self._fleet, self._now = state, robot, fleet, now
        self._passed_over = state.precedence.passed_over(state.open)[0]
        self._holds, self._readiness = live_holds(state, self._passed_over), Readiness(state)
        self._links = LinkBypass(state.precedence.cancelled)

    def task(self, state: TaskState) -> OpenTask | None:
        name, last = state.task.id, state.reservation
        if name in self._passed_over or not (last or self._is_for_fleet(state)):
            return None
        entry = OpenTask(mark=mark_of(name, state.added.time), task=state.task, reservation=last)
        entry.added_time.FromNanoseconds(state.added.time)
        self._write_seats(entry, state)
        self._write_links(entry, state)
        self._write_plan(entry, state)
        return entry

    def _is_for_fleet(self, state: TaskState) -> bool:
        staff, holds = self._state.config.staff, self._holds
        roles = [
            plain_role(holds[role.hold].hold) if role.hold in holds else role
            for mode in state.task.modes
            for role in mode.crew
        ]
        is_candidate = any(not self._fleet.isdisjoint(staff.candidates(r)) for r in roles if not r.hold)
        return is_candidate or not self._fleet.isdisjoint(state.crew)

    def _write_seats(self, entry: OpenTask, state: TaskState) -> None:
        task, robots = entry.task, self._state.config.robots
        paces = [copy.deepcopy(each) for each in task.paces if each.agent in robots]
        del task.paces[:]
        task.paces.extend(paces)
        if pin := state.override or state.pin:
            task.pinned_agents[:] = pin.agents
            task.pinned_start_time.CopyFrom(pin.start_time)
        _release(task, task.pinned_start_time.seconds)
        task.ClearField("pinned_start_time")
        for role in [role for mode in task.modes for role in mode.crew]:
            if (live := self._holds.get(role.hold)) and live.is_over:
                role.MergeFrom(plain_role(live.hold))
        entry.holds.extend(
            live.hold for name in sorted(state.seats) if (live := self._holds.get(name)) and not live.is_over
        )
        _bar(entry, state.barred_agents)

    def _write_links(self, entry: OpenTask, state: TaskState) -> None:
        for link in self._links.links_into(state):
            if not (before := self._state.task(link.before)):
                continue
            if before.is_open and link.before not in self._passed_over:
                entry.links.append(link)
                entry.links[-1].after = entry.task.id
                entry.predecessors[link.before] = mark_of(link.before, before.added.time)
            elif link.crews == Link.DIFFERENT:
                _bar(entry, before.crew)
            elif link.crews == Link.SAME and len(before.crew) == 1 and not entry.task.pinned_agents:
                entry.task.pinned_agents.extend(before.crew)
        if wait := self._readiness.wait(state, PlannedTask(), self._now):
            _release(entry.task, wait.until)

    def _write_plan(self, entry: OpenTask, state: TaskState) -> None:
        planned = self._state.plan.by_id.get(entry.task.id)
        entry.needs_site = (
            needs_site(state.task, entry.links, state.holds)
            or self._outer_end(entry)
            or unreported_predecessor(self._state, state)
        )
        if state.attempt:
            entry.planned.state = (
                PlannedTask.RUNNING if state.stage is TaskStage.RUNNING else PlannedTask.PAUSED
            )
            work = entry.planned.assignment
            work.mode, work.agents[:] = state.attempt.mode, state.crew
            work.start_time.seconds = math.floor(state.attempt.start)
        elif planned and planned.state not in (PlannedTask.RUNNING, PlannedTask.PAUSED):
            entry.planned.CopyFrom(planned)
            _release(entry.task, planned.not_before_time.seconds)
            if entry.needs_site and self._robot in planned.assignment.agents:
                entry.wait = ", ".join(self._readiness.awaited(state, planned))

    def _outer_end(self, entry: OpenTask) -> str:
        """A robot knows of a hold only through the tasks that have a seat in it."""
        for hold in entry.holds:
            if lacking := self._holds[hold.id].lacking:
                return f"its hold ends with {quote(lacking)}, which the site lacks"
            for end in filter(None, map(self._state.open.get, (hold.first, hold.last))):
                if hold.id not in end.seats:
                    return f"its hold begins or ends with {quote(end.task.id)}, which has no seat in it"
        return ""


def _release(task: Task, second: int) -> None:
    if second > task.release_time.seconds:
        task.release_time.FromSeconds(second)


def _bar(entry: OpenTask, agents: Iterable[str]) -> None:
    demands: list[Role | Hold] = [role for mode in entry.task.modes for role in mode.crew if not role.hold]
    for demand in [*demands, *entry.holds] if (barred := {*agents}) else ():
        demand.barred_agents[:] = sorted(barred.union(demand.barred_agents))
