"""Where the plan wants a robot next, and what it is to do there."""

import math
from typing import NamedTuple

from cotakt.v1 import Activity, Agent, PlannedTask
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.bridge.layout import Layout
from cotakt_scheduler.bridge.orders import Goal, digest
from cotakt_scheduler.bridge.plans import Plan, is_started
from cotakt_scheduler.bridge.settings import CHARGE, PICK, Settings
from cotakt_scheduler.bridge.states import State

EARLY = 2  # Seconds. Plans round up, and the site has the last word on whether a task may start.
_LEAST_REST = 60  # Seconds at home, for less than which a robot does not go there.
_LONGEST_WAIT = 300  # Seconds at a station. An overdue predecessor moves a start again and again.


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
        """Why the robot cannot be given a task."""
        kind, work = self.settings.action_type(task.type), task.assignment
        if is_started(task):
            return ""
        if kind == PICK and not any(hold.task == work.task for hold in self.plan.holds[self.agent.id]):
            return "a pick must begin a hold on the robot that lasts until its drop"
        if not kind and task.type not in self.settings.stays and len(work.agents) == 1:
            return f"the robots file has no action for tasks of the type {quote(task.type)}"
        return ""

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
            station = self.settings.stations.get(task.location)
            known = {"$task": work.task, "$job": task.job, "$location": task.location}
            given = action.parameters | (station.parameters if station else {})
            values = [(key, known.get(v, v) if isinstance(v, str) else v) for key, v in given.items()]
            goal = Goal(task.location, action.action_type, values, digest(work.task))
        return Step(goal, work.start_time.seconds, task)
