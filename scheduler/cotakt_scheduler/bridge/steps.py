"""Where the plan wants a robot next, and what it is to do there."""

import math
from typing import NamedTuple

from cotakt.v1 import Activity, Agent, PlannedTask
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.bridge.layout import Layout
from cotakt_scheduler.bridge.link import Link
from cotakt_scheduler.bridge.orders import Goal, digest
from cotakt_scheduler.bridge.plans import Plan, is_started
from cotakt_scheduler.bridge.settings import CHARGE, PICK, Settings
from cotakt_scheduler.bridge.states import Factsheet, State

EARLY = 2  # Seconds. Plans round up, and the site has the last word on whether a task may start.
NO_HOLD = "a pick must begin a hold on the robot that lasts until its drop"
_LEAST_REST = 60  # Seconds at home, for less than which a robot does not go there.
_LONGEST_WAIT = 300  # Seconds at a station. An overdue predecessor moves a start again and again.


def lack(settings: Settings, factsheet: Factsheet | None, kind: str, location: str, is_alone: bool) -> str:
    """Why a robot has no way to do a task of this type."""
    if action := settings.action_for(kind):
        return (
            factsheet.lack(action.action_type, settings.parameters_at(action, location)) if factsheet else ""
        )
    is_possible = kind in settings.stays or not is_alone
    return "" if is_possible else f"the robots file has no action for tasks of the type {quote(kind)}"


class Step(NamedTuple):
    goal: Goal
    start: float = 0.0
    task: PlannedTask | None = None  # None on the way home.
    charge: Activity | None = None  # Set for a charge before the task.


class Steps(NamedTuple):
    agent: Agent
    plan: Plan
    settings: Settings
    layout: Layout
    link: Link

    def next(self, here: str, state: State, now: float) -> Step | None:
        """The next task or charge once it is time to leave for it, or else the way home."""
        task, home = (
            next(iter(self.plan.agendas[self.agent.id]), None),
            self.settings.robots[self.agent.id].home,
        )
        is_under_way = bool(state.node_states)
        if task and self.objection(task):
            return None
        if task:
            step = self._charge(task, state) or self._work(task)
            there = step.goal.location
            spare = step.start - now - self._travel(here, there)
            rest = step.start - now - self._travel(here, home) - self._travel(home, there)
            may_go_on = is_under_way and (not home or state.node_states[-1].node_id == there)
            if spare <= (_LONGEST_WAIT if may_go_on else EARLY):
                return step
            if home and rest < _LEAST_REST:
                return step if is_under_way else None
        return Step(Goal(home)) if home and (is_under_way or here != home) else None

    def charging_seconds(self, state: State, target: int) -> float:
        """Until the battery has so many per cent."""
        battery = self.agent.battery
        missing = max(0, target - state.battery.per_cent) / 100 * battery.capacity
        return min(missing / battery.charge_per_hour * 3600, 86_400) if battery.charge_per_hour else 0

    def objection(self, task: PlannedTask) -> str:
        """Why the robot cannot be given a task. It picks up nothing that it could not drop."""
        name, tasks = task.assignment.task, [task]
        if is_started(task) or not name:  # An entry with no id is a charge alone.
            return ""
        if self.settings.action_type(task.type) == PICK:
            if not any(hold.task == name for hold in self.plan.holds[self.agent.id]):
                return NO_HOLD
            tasks += [each for each in self.plan.agendas[self.agent.id] if task.job and each.job == task.job]
        lacks = (
            lack(
                self.settings, self.link.factsheet, each.type, each.location, len(each.assignment.agents) == 1
            )
            for each in tasks
        )
        return next(filter(None, lacks), "")

    def _travel(self, origin: str, destination: str) -> int:
        return self.layout.travel(origin, destination, self.agent.speed)

    def _charge(self, task: PlannedTask, state: State) -> Step | None:
        """The plan charges no more than it needs, so without a margin any error would send the robot back."""
        battery = self.agent.battery
        for each in () if is_started(task) else (*task.under_way, *task.assignment.activities):
            charger = self.layout.chargers.get(each.resource)
            if charger and each.kind == Activity.CHARGE and each.agents[0] == self.agent.id:
                hours = (each.end_time.seconds - each.start_time.seconds) / 3600
                gain = 100 * hours * battery.charge_per_hour / (battery.capacity or math.inf)
                target = min(100, math.ceil(state.battery.per_cent + gain + self.settings.charge_margin))
                return Step(
                    Goal(charger.location, CHARGE, (), str(target)), each.start_time.seconds, task, each
                )
        return None

    def _work(self, task: PlannedTask) -> Step:
        goal, work = Goal(task.location), task.assignment
        if action := self.settings.action_for(task.type):
            known = {"$task": work.task, "$job": task.job, "$location": task.location}
            given = self.settings.parameters_at(action, task.location)
            values = [(key, known.get(v, v) if isinstance(v, str) else v) for key, v in given.items()]
            goal = Goal(task.location, action.action_type, values, digest(work.task))
        return Step(goal, work.start_time.seconds, task)
