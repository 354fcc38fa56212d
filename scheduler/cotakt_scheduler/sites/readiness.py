"""What a waiting task still lacks, by what has been reported."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from cotakt.v1 import Activity, Hold, Link, PlannedTask
from cotakt_models.defaults import amount_of, capacity_of
from cotakt_models.timing.levels import as_amount
from cotakt_models.timing.seats import seat_roles
from cotakt_models.validation.precedence import orders_starts, waits_for_end
from cotakt_scheduler.sites.events.index import AGENT, RESOURCE
from cotakt_scheduler.sites.events.precedence import LinkBypass
from cotakt_scheduler.sites.events.task_state import TaskStage, TaskState
from cotakt_scheduler.sites.live_holds import HoldReader, LiveHold
from cotakt_scheduler.sites.planning.fixed_gaps import fix_gaps
from cotakt_scheduler.sites.planning.supplies import Stock
from cotakt_scheduler.sites.state import SiteState


class Wait(NamedTuple):
    """A time before which a task may not start."""

    until: int
    cause: str  # "release", "gap", "lot", "set-up" or "pin".
    after: str = ""  # The task that a gap or a first lot counts from.


def waits(state: SiteState, tasks: Iterable[str], clock: float) -> dict[str, str]:
    """By task, what keeps it from starting now as planned, in words. That is empty if nothing does."""
    readiness, found = Readiness(state), {}
    for name in tasks:
        task, planned = state.open.get(name), state.plan.by_id.get(name)
        if not task or not planned or not planned.assignment.HasField("start_time"):
            found[name] = "a place in the plan"
            continue
        wait = readiness.wait(task, planned, state.now(math.floor(clock)))
        found[name] = ", ".join([*readiness.awaited(task, planned), *([f"its {wait.cause}"] if wait else [])])
    return found


class Readiness:
    def __init__(self, state: SiteState) -> None:
        self._state, self._passed_over = state, state.precedence.passed_over(state.open)[0]
        self._stock, self._holds = Stock(state, self._passed_over), dict[str, LiveHold | None]()
        self._reader = HoldReader(state, self._passed_over, state.task)

    def awaited(self, task: TaskState, planned: PlannedTask) -> list[str]:
        """The tasks, materials, resources and held things that it needs to start as `planned`, in words."""
        if task.is_started:
            return []
        found = [*self._tasks(task)]
        if task.reservation and (owner := task.reservation.agent) and owner not in planned.assignment.agents:
            found.append(f"{owner} to hand it over")
        if planned.assignment.mode < len(task.task.modes):
            found += [*self._materials(task, planned), *self._held(task, planned)]
            found += self._resources(task, planned)
        return list(dict.fromkeys(found))

    def wait(self, task: TaskState, planned: PlannedTask, now: int) -> Wait | None:
        """The longest of those that are not over."""
        waits = () if task.is_started else self._waits(task, planned)
        return max((each for each in waits if each.until > now), default=None)

    def _waits(self, task: TaskState, planned: PlannedTask) -> Iterator[Wait]:
        yield Wait(task.task.release_time.seconds, "release")
        fixed = task.override or task.pin
        yield Wait((fixed.start_time if fixed else task.task.pinned_start_time).seconds, "pin")
        start = planned.assignment.start_time.seconds
        for each in (*planned.under_way, *planned.assignment.activities):
            if each.kind == Activity.SETUP and each.start_time.seconds < start:
                yield Wait(each.end_time.seconds, "set-up")
        for link in filter(orders_starts, LinkBypass(self._state.precedence.cancelled).links_into(task)):
            if before := self._state.task(link.before):
                yield from self._gaps(link, before, start)

    def _gaps(self, link: Link, before: TaskState, planned_start: int) -> Iterator[Wait]:
        if link.transfer_quantity and before.is_started and before.units_done < link.transfer_quantity:
            yield Wait(planned_start, "lot", link.before)
        instant = before.end if before.stage is TaskStage.FINISHED else 0
        if (link.kind == Link.START_TO_START or link.transfer_quantity) and before.attempt:
            instant = before.attempt.start
        if instant and link.min_gap.ToNanoseconds():
            gap = Link(min_gap=link.min_gap, gap_pattern=link.gap_pattern)
            fix_gaps(gap, since := math.ceil(instant), since, self._state.config)
            yield Wait(since + gap.min_gap.seconds, "gap", link.before)

    @cached_property
    def _in_use(self) -> Counter[str]:
        """By resource, what started tasks have of it."""
        used = Counter[str]()
        for name, task in self._state.open.items():
            is_set_aside = task.stage is TaskStage.PAUSED and task.task.interruptible
            if task.attempt and not is_set_aside and name not in self._passed_over:
                used.update(dict(task.mode.resources))
        return used

    def _resources(self, task: TaskState, planned: PlannedTask) -> Iterator[str]:
        for name, amount in sorted(task.task.modes[planned.assignment.mode].resources.items()):
            resource = self._state.config.resources.get(name)
            room = capacity_of(resource) - self._in_use[name] if resource else 0
            if amount and (amount > room or (RESOURCE, name) in self._state.down):
                yield name

    def _hold(self, name: str) -> LiveHold | None:
        """None for one that is over."""
        if name not in self._holds:
            hold = self._reader.current(name)
            self._holds[name] = hold if hold and not hold.is_over else None
        return self._holds[name]

    @cached_property
    def _under_way(self) -> list[Hold]:
        index, waiting = self._state.holds, self._state.open
        begun = {name for name, task in waiting.items() if task.attempt}.union(self._passed_over)
        holds = [
            self._hold(each.hold.id)
            for each in index.current(waiting)
            if any(name in begun or name not in waiting for name in index.context(each))
        ]
        return [each.hold for each in holds if each and each.is_under_way]

    def _tasks(self, task: TaskState) -> Iterator[str]:
        for link in LinkBypass(self._state.precedence.cancelled).links_into(task):
            before = None if link.before in self._passed_over else self._state.open.get(link.before)
            if before and (waits_for_end(link) or (orders_starts(link) and not before.is_started)):
                yield link.before

    def _materials(self, task: TaskState, planned: PlannedTask) -> Iterator[str]:
        for name, units in task.still_needs(task.task.modes[planned.assignment.mode]).items():
            if (level := self._stock.level(name)) is not None and (short := units - max(0, level)) > 0:
                yield f"{as_amount(short):g} more of {name}"

    def _held(self, task: TaskState, planned: PlannedTask) -> Iterator[str]:
        state, work, name = self._state, planned.assignment, task.task.id
        roles = seat_roles(task.task.modes[work.mode])
        for role, agent in zip(roles, work.agents, strict=False):
            hold = self._hold(role.hold)
            if hold and not hold.is_under_way and hold.hold.first != name:
                yield hold.hold.first
            elif (hold and (AGENT, agent) in state.down) or (not hold and self._taken(agent, "", name)):
                yield agent
        for key in sorted({*task.seats, *(each.id for each in task.holds)}):
            hold, entry = self._hold(key), state.plan.holds_by_id.get(key)
            if hold and entry and hold.hold.first == name and not hold.is_under_way:
                supplier = state.config.agents.get(entry.agent) or state.config.resources.get(entry.resource)
                room = capacity_of(supplier) - entry.amount if supplier else 0
                if (AGENT, entry.agent) in state.down or self._taken(
                    entry.agent, entry.resource, name
                ) > room:
                    yield entry.agent or entry.resource

    def _taken(self, agent: str, resource: str, starting: str) -> int:
        """What the holds under way have of an agent or a resource, but for those that a task's start ends."""
        return sum(
            amount_of(hold)
            for hold in self._under_way
            if (hold.agent, hold.resource) == (agent, resource)
            and not (hold.last == starting and hold.until == hold.START)
        )
