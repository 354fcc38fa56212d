"""States each of a site's tasks as its problem has it, with the links into it."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from cotakt.v1 import Link, Mode, Role, Task
from cotakt_models.indexed import LinkedTask
from cotakt_models.validation.audit import NANOS
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.sites.config import SiteConfig
from cotakt_scheduler.sites.events.index import ACTIVITY, AGENT, JOB, MATERIAL, TASK
from cotakt_scheduler.sites.events.outages import LINK
from cotakt_scheduler.sites.events.precedence import LinkBypass
from cotakt_scheduler.sites.events.task_state import TaskStage, TaskState
from cotakt_scheduler.sites.leases import fleet_of, unreported_predecessor
from cotakt_scheduler.sites.live_holds import drop_unknown_bars
from cotakt_scheduler.sites.planning.derived import Inputs
from cotakt_scheduler.sites.planning.end_forecasts import Forecaster
from cotakt_scheduler.sites.planning.fixed_gaps import fix_gaps
from cotakt_scheduler.sites.planning.held_work import StatedHold, bar, fit_to_holds
from cotakt_scheduler.sites.planning.moment import HOLD, Moment
from cotakt_scheduler.sites.planning.seating import seated
from cotakt_scheduler.sites.planning.stalled_work import why_stalled
from cotakt_scheduler.sites.planning.supplies import state_flows


class StatedTask(NamedTuple):
    linked: LinkedTask
    warnings: tuple[str, ...] = ()
    context: tuple[str, ...] = ()  # The tasks that it is linked from, and that are not open.
    is_running: bool = False
    is_overridden: bool = False  # It waits, and an override names its agents.
    stalled: str = ""  # Why it has no end.
    ruled_out: str = ""  # Why no plan can have it.
    overtime: bool = False  # It is running, and goes on through its crew's overtime.

    @property
    def is_ordinary(self) -> bool:
        """Whether it has no bearing on the problem but for its own message and links."""
        return not any(self[1:])


def open_task(
    moment: Moment, holds: Mapping[str, StatedHold], forecaster: Forecaster, name: str, inputs: Inputs
) -> StatedTask | None:
    if not (state := moment.state.open.get(name)):
        return None
    inputs.read(TASK, name)
    if job := state.task.job:
        inputs.read(JOB, job)
    for material in state.materials:
        inputs.read(MATERIAL, material)
    own = {}
    for hold in [*state.seats, *(each.id for each in state.holds)]:
        inputs.read(HOLD, hold)
        if hold in holds:
            own[hold] = holds[hold]
    linked_from = moment.state.precedence.linked_from(state)
    for before in linked_from:
        inputs.read(TASK, before)
    writer = _Writer(moment, name, state, inputs)
    if name in moment.passed_over:
        stated = writer.passed_over()
    else:
        stated = writer.running(own, forecaster) if state.is_started else writer.waiting(own)
    context = tuple([before for before in linked_from if before not in moment.state.open])
    return stated._replace(context=context) if context else stated


def finished_task(moment: Moment, name: str, inputs: Inputs) -> StatedTask | None:
    state = moment.task(name, inputs)
    is_finished = state and state.stage is TaskStage.FINISHED
    return _Writer(moment, name, state, inputs).finished() if state and is_finished else None


def _stated_start(state: TaskState, config: SiteConfig) -> int:
    """That of its last part, if its crew's rest would otherwise count from work that was not theirs."""
    assert state.attempt
    is_handed_over = state.attempt.handed_over and not config.with_rest.isdisjoint(state.crew)
    return math.floor(
        state.parts()[-1].start if is_handed_over or state.is_divisible else state.attempt.start
    )


class _Writer:
    def __init__(self, moment: Moment, name: str, state: TaskState, inputs: Inputs) -> None:
        self._moment, self._name, self._state, self._inputs = moment, name, state, inputs
        self._warnings: list[str] = []

    def waiting(self, holds: Mapping[str, StatedHold]) -> StatedTask:
        state, task = self._state, self._copy()
        if state.units_done:
            task.quantity = state.units_left()
            task.ClearField("whole_quantity")
            for mode in task.modes:
                if state.is_batch_time(mode):
                    mode.duration.FromNanoseconds(round(state.standard_time_in(mode) * NANOS))
        if pin := state.override or state.pin:
            task.pinned_agents[:] = pin.agents
            task.ClearField("pinned_start_time")
            if pin.HasField("start_time"):
                task.pinned_start_time.seconds = pin.start_time.seconds
        if task.HasField("pinned_start_time") and self._inputs.is_past(task.pinned_start_time.seconds):
            task.ClearField("pinned_start_time")
        cause = fit_to_holds(task, state, holds) or self._reserved_away()
        if state.refused_by and (refusers := state.barred_agents):
            task.pinned_agents[:] = [name for name in task.pinned_agents if name not in refusers]
            for role in [role for mode in task.modes for role in mode.crew if not role.hold]:
                bar(role, refusers, self._moment.config)
        linked, is_overridden = self._linked(task, self._links()), state.override and state.override.agents
        if self._warnings:  # A link from a task that the site lacks has one.
            cause = cause or self._unreported_predecessor()
        return StatedTask(linked, tuple(self._warnings), is_overridden=bool(is_overridden), ruled_out=cause)

    def _unreported_predecessor(self) -> str:
        site = self._moment.state
        for name in sorted(fleet_of(site).union(site.config.robots)):
            self._inputs.read(ACTIVITY, name)
        return unreported_predecessor(site, self._state)

    def _reserved_away(self) -> str:
        """A robot that is cut off may be doing what it has reserved, or may have done it."""
        if not (owner := self._state.reservation and self._state.reservation.agent):
            return ""
        self._inputs.read(AGENT, owner)
        if (outage := self._moment.state.down.get((AGENT, owner))) and outage.source == LINK:
            return f"{quote(owner)} has reserved it, and is cut off; see `cotakt fleet release --help`"
        return ""

    def running(self, holds: Mapping[str, StatedHold], forecaster: Forecaster) -> StatedTask:
        state, task = self._state, self._copy()
        for stint in state.attempt.stints if state.attempt else ():
            for subject in state.held_in(stint):
                self._inputs.read(*subject)
        overtime = self._works_overtime()
        end, until = forecaster._replace(overtime=overtime).foresee(state)
        self._inputs.lasts_until(until)
        self._set_progress(task, self._inputs.by_now(end) if end == math.inf else end)
        fit_to_holds(task, state, holds)
        is_stalled = end == math.inf and not self._can_go_on(task)
        cause = why_stalled(state, self._moment.state.down) if is_stalled else ""
        if seats := self._named_seats(task):
            task.progress.agents[:] = [agent for agent, _ in seats]
        linked = self._linked(task, self._links_out_of_turn())
        return StatedTask(linked, tuple(self._warnings), is_running=True, stalled=cause, overtime=overtime)

    def _works_overtime(self) -> bool:
        """As was reported, or else as the plan has had it."""
        attempt = self._state.attempt
        if not attempt or self._moment.config.with_overtime.isdisjoint(attempt.crew):
            return False
        if attempt.overtime is not None:
            return attempt.overtime
        self._inputs.lasts_until(-math.inf)  # The plan is no input that is kept track of.
        entry = self._moment.state.plan.by_id.get(self._name)
        return bool(entry and entry.assignment.overtime)

    def _can_go_on(self, task: Task) -> bool:
        """Whether work that has stopped for good frees what it holds, or can be taken over."""
        state, moment = self._state, self._moment
        if not state.is_divisible or task.interruptible or not state.attempt:
            return task.interruptible
        seats = seated(task.progress.agents[:], task.modes[state.attempt.mode], moment.config.staff)
        kept = {*state.held_in(state.attempt.stints[-1])} - {(AGENT, a) for a, role in seats if role.handover}
        return all(spans[-1][1] < math.inf for each in kept if (spans := moment.outages.get(each)))

    def _named_seats(self, task: Task) -> list[tuple[str, Role]]:
        """The seats of its reported crew, if a link may ask for one by name."""
        mode = (
            task.modes[self._state.attempt.mode] if task.modes and self._state.attempt else self._state.mode
        )
        if not any(role.name for role in mode.crew):
            return []
        return seated(task.progress.agents[:], mode, self._moment.config.staff)

    def passed_over(self) -> StatedTask:
        state, successor = self._state, self._moment.passed_over[self._name]
        known = self._moment.task(successor.name, self._inputs)
        fact = "is finished, but its own end was not" if state.attempt else "has begun, but no work on it was"
        cause = f"{quote(known.task.id if known else successor.name)} follows it and {fact} reported"
        warning = f"{quote(self._name)} was passed over: {cause}. Report it finished, cancelled or reopened."
        return StatedTask(self._linked(self._done(successor.start), ()), (warning,))

    def finished(self) -> StatedTask:
        linked = self._linked(self._done(self._state.end), self._links_out_of_turn())
        return StatedTask(linked, tuple(self._warnings))

    def _linked(self, task: Task, links: tuple[Link, ...]) -> LinkedTask:
        # Solvers break ties by position, so this order makes equal tasks first come, first served.
        return LinkedTask(task, links, tuple(self._state.added))

    def _copy(self) -> Task:
        task = self._state.task.__deepcopy__()
        drop_unknown_bars([role for mode in task.modes for role in mode.crew], self._moment.config.agents)
        if self._state.materials:
            state_flows(task, self._state, self._moment.state.ledger)
        return task

    def _done(self, end: float) -> Task:
        """With only what later work depends on, so that it adds nothing to the cost."""
        state, locations = self._state, self._moment.config.locations
        task = Task(id=self._name, type=state.task.type, location=state.task.location)
        if task.location not in locations:
            # It has been removed since. Where there are any, one is needed.
            task.location = min(locations, default="")
        self._set_progress(task, self._inputs.by_now(end))
        seats = self._named_seats(task)
        task.modes.append(Mode(strain=state.mode.strain, crew=[Role(agent=a, name=r.name) for a, r in seats]))
        if seats:
            task.progress.agents[:] = [agent for agent, _ in seats]
        task.progress.mode = 0
        return task

    def _set_progress(self, task: Task, end: float) -> None:
        progress, attempt = task.progress, self._state.attempt
        progress.agents.extend(name for name in self._state.crew if name in self._moment.config.agents)
        progress.mode = attempt.mode if attempt else 0
        start = _stated_start(self._state, self._moment.config) if attempt else math.floor(end)
        progress.start_time.seconds = int(self._inputs.by_now(start))
        progress.end_time.seconds = math.ceil(round(end, 3))

    def _links(self) -> tuple[Link, ...]:
        moment, links = self._moment, []
        for given in LinkBypass(moment.state.precedence.cancelled).links_into(self._state):
            if not (before := moment.task(given.before, self._inputs)):
                fact = f"{quote(self._name)} follows {quote(given.before)}"
                self._warnings.append(f"{fact}, which the site lacks.")
                continue
            links.append(link := given.__deepcopy__())
            link.after = self._name
            is_past = before.stage is not TaskStage.WAITING or given.before in moment.passed_over
            if is_past and not self._has_known_crew(before, link):
                link.ClearField("crews")
            if before.attempt and link.kind == Link.START_TO_START:
                fix_gaps(
                    link,
                    math.floor(before.attempt.start),
                    _stated_start(before, moment.config),
                    moment.config,
                )
            elif before.stage is TaskStage.FINISHED:
                end = math.ceil(round(before.end, 3))
                fix_gaps(link, end, end, moment.config)
                if link.HasField("max_gap") and self._is_spent(link, end):
                    link.ClearField("max_gap")
        return tuple(links)

    def _is_spent(self, link: Link, end: int) -> bool:
        """Whether a waiting limit has passed, and says no more about the plan.

        That is so once an attempt has been made, and for a step that follows at once on what is held for it:
        only its booking can be late.
        """
        is_at_once = not link.max_gap.seconds and bool(self._state.seats)
        is_moot = link.kind != Link.FINISH_TO_FINISH and (self._state.is_booked or is_at_once)
        return is_moot and self._inputs.is_past(end + link.max_gap.seconds)

    def _links_out_of_turn(self) -> tuple[Link, ...]:
        """A task that has started before one that it is linked from still bears on that one's crew."""
        moment, state, links = self._moment, self._state, []
        for given in [link for link in state.links if link.crews]:
            self._inputs.read(TASK, given.before)
            before = None if given.before in moment.passed_over else moment.state.open.get(given.before)
            # Another run of what it followed is new work, with crews of its own.
            if before and not before.is_started and not (before.is_rerun and before.added > state.added):
                link = Link(before=given.before, after=self._name, kind=Link.UNORDERED, crews=given.crews)
                if self._has_known_crew(state, link):
                    links.append(link)
        return tuple(links)

    def _has_known_crew(self, started: TaskState, link: Link) -> bool:
        known, name = not self._moment.config.agents.keys().isdisjoint(started.crew), started.task.id
        if not known and link.crews == Link.DIFFERENT:
            other = link.after if name == link.before else link.before
            fact = f"{quote(other)} needs another crew than {quote(name)}'s"
            self._warnings.append(f"{fact}, which is not known.")
        return known
