"""Refuses holds that no plan could keep, whatever the calendars."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Self

from cotakt.v1 import Hold, Link, Mode, Problem, Task
from cotakt_models.defaults import amount_of, seats_of
from cotakt_models.errors import Fault
from cotakt_models.validation.audit import Audit
from cotakt_models.validation.context import Context
from cotakt_models.validation.holds import held_batch
from cotakt_models.validation.precedence import Precedence, Sequencing, takes_time
from cotakt_models.validation.suggestions import quote


def check_holds_are_possible(audit: Audit, problem: Problem, context: Context) -> None:
    """It needs a sound problem."""
    if problem.holds and not audit.faults and not audit.unread:
        audit.each("holds", problem.holds[:], HoldChecks.of(problem, context).check)


class HoldChecks:
    def __init__(self, context: Context, tasks: dict[str, Task], links: Iterable[Link]) -> None:
        """`tasks` and `links` have those of the holds that will be checked, and all paths between them."""
        self._tasks, self._precedence = tasks, Precedence(links, tasks)
        self._skills, self._optional, self._batches = context.skills, context.optional, context.batches
        self._agents, self._resources = context.agent_capacities, context.resource_capacities
        self._largest: dict[tuple[str, ...], int] = {}
        # For each hold, the tasks that have a seat in it whatever their mode.
        self._inside: defaultdict[str, list[str]] = defaultdict(list)
        for name, task in self._tasks.items():
            for hold in set.intersection(*map(_holds_of, task.modes[:])):
                self._inside[hold].append(name)

    @classmethod
    def of(cls, problem: Problem, context: Context | None = None) -> Self:
        return cls(
            context or Context.of(problem), {task.id: task for task in problem.tasks[:]}, problem.links[:]
        )

    def check(self, audit: Audit, hold: Hold) -> None:
        if fault := self.fault(hold):
            audit.refuse(*fault)

    def fault(self, hold: Hold) -> Fault | None:
        first = self._tasks[hold.first]
        required = first.job not in self._optional
        fault = held_batch(hold, self._batches) or (self._skills.unstaffed(hold) if required else None)
        if not fault and not first.HasField("progress"):
            fault = self._reversal(hold) or self._seat_outside(hold) or self._seat_by_name(hold)
            fault = fault or (self._overload(hold) or self._taken_twice(hold) if required else None)
        return fault

    def _after_end(self, hold: Hold, task: str) -> Sequencing:
        return self._precedence.order(hold.last, task, from_end=hold.until != Hold.START)

    def _ends_after(self, hold: Hold, task: str) -> bool:
        order = self._after_end(hold, task)
        return order == Sequencing.LATER or (order == Sequencing.NO_EARLIER and takes_time(self._tasks[task]))

    def _has_work_inside(self, hold: Hold) -> bool:
        return any(takes_time(self._tasks[task]) for task in self._inside[hold.id])

    def _has_length(self, hold: Hold) -> bool:
        order = self._precedence.order(hold.first, hold.last)
        ends_later = hold.until != Hold.START and takes_time(self._tasks[hold.last])
        return order == Sequencing.LATER or bool(order and ends_later) or self._has_work_inside(hold)

    def _reversal(self, hold: Hold) -> Fault | None:
        order = self._after_end(hold, hold.first) if hold.first != hold.last else Sequencing.FREE
        if order == Sequencing.LATER or (order and self._has_work_inside(hold)):
            cause = f"links put {quote(hold.last)} before the hold's first task, {quote(hold.first)}"
            return Fault("last", f"{cause}; swap the two or correct the links")
        return None

    def _seat_outside(self, hold: Hold) -> Fault | None:
        for task in self._inside[hold.id]:
            if self._precedence.order(task, hold.first) == Sequencing.LATER:
                field, cause = "first", f"but links put it before {quote(hold.first)}; begin the hold earlier"
            elif not self._ends_after(hold, task):
                continue
            elif task == hold.last:
                field, cause = "until", "which ends when it starts; use END, or drop the seat"
            else:
                field, cause = "last", f"but links put it after {quote(hold.last)}; end the hold later"
            return Fault(field, f"{quote(task)} has a seat in the hold, {cause}")
        return None

    def _ends(self, hold: Hold) -> list[Task]:
        """The tasks at its ends that overlap the hold, if both they and it have a length."""
        names = [hold.first] if hold.until == Hold.START else [hold.first, hold.last]
        return [self._tasks[name] for name in names]

    def _seat_by_name(self, hold: Hold) -> Fault | None:
        """A task at either end asks for the held agent by name, where a seat in the hold is meant."""
        for task in self._ends(hold) if hold.agent else ():
            named = all(
                any(role.agent == hold.agent and seats_of(role) for role in mode.crew) for mode in task.modes
            )
            if named and takes_time(task) and self._has_length(hold):
                cause = f"{quote(task.id)} asks for {quote(hold.agent)} by name while the hold keeps it"
                return Fault("agent", f"{cause}; name the hold {quote(hold.id)} in that seat instead")
        return None

    def _room(self, hold: Hold) -> int:
        """The capacity of the largest thing that the hold could keep."""
        if not hold.skill:
            return self._agents[hold.agent] if hold.agent else self._resources[hold.resource]
        if (key := (hold.skill, *hold.barred_agents)) not in self._largest:
            self._largest[key] = max(self._agents[name] for name in self._skills.holders(hold.id))
        return self._largest[key]

    def _overload(self, hold: Hold) -> Fault | None:
        name, amount, capacity = hold.skill or hold.agent or hold.resource, amount_of(hold), self._room(hold)
        if amount <= capacity or not self._has_length(hold):
            return None
        unbarred = " that is not barred" if hold.barred_agents else ""
        whose = f"any agent with the skill {quote(name)}{unbarred}" if hold.skill else quote(name)
        cause = f"{amount} is over the capacity of {whose}, {capacity}"
        return Fault("amount", f"{cause}; lower the amount or raise the capacity")

    def _taken_twice(self, hold: Hold) -> Fault | None:
        """A task at either end names the held resource too, and there is not enough for both."""
        name, amount = hold.resource, amount_of(hold)
        for task in self._ends(hold) if name and amount else ():
            total = amount + min(mode.resources.get(name, 0) for mode in task.modes)
            if total > self._resources[name] and takes_time(task) and self._has_length(hold):
                cause = (
                    f"{quote(task.id)} takes {quote(name)} beside the hold, and {total} is over its capacity"
                )
                return Fault("resource", f"{cause}; the hold keeps it already, so remove it from the task")
        return None


def _holds_of(mode: Mode) -> set[str]:
    return {hold for role in mode.crew[:] if (hold := role.hold) and seats_of(role)}
