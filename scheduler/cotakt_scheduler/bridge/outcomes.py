"""Compares what a robot has done, and what it carries, with what the site has."""

import math
from typing import NamedTuple

from cotakt.v1 import Activity, PlannedTask
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.bridge.orders import ActionId, digest, order_time
from cotakt_scheduler.bridge.plans import Plan, is_started
from cotakt_scheduler.bridge.reports import Reports
from cotakt_scheduler.bridge.settings import DROP, PICK, Settings
from cotakt_scheduler.bridge.states import ActionState, State


class Released(NamedTuple):
    """The action of a robot's order, once it is no longer in the horizon."""

    id: ActionId
    state: ActionState

    @classmethod
    def of(cls, state: State) -> "Released | None":
        found = [] if state.horizon else state.action_states
        own = [cls(key, each) for each in found if (key := ActionId.read(each.action_id, state.order_id))]
        # A robot may go on listing the actions of a horizon that was replaced.
        return max(reversed(own), key=lambda each: each.state.action_status != "WAITING", default=None)

    def is_for(self, task: PlannedTask) -> bool:
        return self.id.kind != "charge" and self.id.subject == digest(task.assignment.task)

    def failure(self, state: State) -> str:
        errors = [str(each) for each in state.errors if each.reference("actionId") == self.state.action_id]
        return "; ".join([*filter(None, [self.state.result]), *errors]) or "the robot gives no reason"


class Outcomes:
    def __init__(self, name: str, settings: Settings, plan: Plan, reports: Reports) -> None:
        self._name, self._settings, self._plan, self._reports = name, settings, plan, reports
        self._failed, self._failures, self._retry_at = "", 0, 0.0  # Of the last task that failed.
        self.last_failure = ""

    def is_alone(self, task: PlannedTask) -> bool:
        """Work that the robot shares is started and finished by the others in its crew."""
        return task.assignment.agents == [self._name]

    def may_try(self, task: PlannedTask, now: float) -> bool:
        return task.assignment.task != self._failed or now >= self._retry_at

    def key(self, task: PlannedTask) -> str:
        """For an event that no action stands behind. The event itself moves the revision on."""
        return f"vda5050/{digest(self._name, task.assignment.task, self._plan.summary.revision)}"

    def start(self, task: PlannedTask, key: object, now: float) -> None:
        name = task.assignment.task
        start = {"task": name, "agents": [self._name], "mode": task.assignment.mode}
        self._reports.once(f"{key}/started", now, f"starts {name}", task_started=start)

    def finish(self, task: PlannedTask, key: object, now: float) -> None:
        name = task.assignment.task
        self._reports.once(f"{key}/finished", now, f"has finished {name}", task_finished={"task": name})

    def fail(self, task: PlannedTask, key: object, why: str, now: float) -> None:
        name, self.last_failure = task.assignment.task, why
        if self._reports.once(
            f"{key}/failed", now, f"has failed at {name}: {why}", task_failed={"task": name}
        ):
            self._failures = self._failures + 1 if name == self._failed else 1
            self._failed, self._retry_at = name, now + self._settings.retry_seconds
            if self._failures >= self._settings.attempts:
                self._failures = 0
                self.refuse(task, key, "it has failed too often", now)

    def refuse(self, task: PlannedTask, key: object, why: str, now: float) -> None:
        name = task.assignment.task
        refusal = {"task": name, "agent": self._name, "reason": why}
        self._reports.once(f"{key}/refused", now, f"refuses {name}: {why}", task_refused=refusal)

    def report(self, action: Released, state: State, now: float) -> None:
        """What has become of a task's action."""
        if not (task := self._plan.in_hand(self._name)) or not action.is_for(task):
            return
        if action.state.action_status == "FAILED":
            self.fail(task, action.id, action.failure(state), now)
        elif action.state.action_status == "FINISHED" and self.is_alone(task):
            self.finish(task, action.id, now)

    def report_lost(self, action: Released, now: float) -> None:
        """A restored site may lack even the start.

        For a task that was added again, the site knows these events as repeats, if it still has them.
        """
        if action.state.action_status != "FINISHED" or order_time(action.id.order) <= self._plan.horizon:
            return
        for task in self._plan.tasks.values():
            if not is_started(task) and len(task.assignment.agents) <= 1 and action.is_for(task):
                self.start(task, action.id, now)
                self.finish(task, action.id, now)

    def report_charge(self, action: Released, state: State, charger: str, end: float, now: float) -> None:
        """For a robot that has begun it."""
        charge = {"kind": Activity.CHARGE, "agents": [self._name], "resource": charger}
        if state.battery.charging:
            begun = charge | {"expected_end_time": {"seconds": math.ceil(end)}}
            self._reports.once(f"{action.id}/started", now, f"charges at {charger}", activity_started=begun)
        else:
            self._reports.once(f"{action.id}/finished", now, "has stopped charging", activity_finished=charge)

    def settle_forgotten(self, task: PlannedTask, state: State, location: str, now: float) -> str:
        """For a started task of which the robot has no record. Returns the trouble, unless its loads tell."""
        kind, name = self._settings.action_type(task.type), task.assignment.task
        if state.loads is None or kind not in (PICK, DROP):
            return f"it has no record of {quote(name)}; report that task as finished or failed"
        key = self.key(task)
        more = len(state.loads) - self._expected_loads()
        if location == task.location and (more > 0 if kind == PICK else more < 0):
            self.finish(task, key, now)
        else:
            self.fail(task, key, "the robot has lost its order", now)
        return ""

    def load_trouble(self, state: State) -> str:
        """For a robot that has no task in hand."""
        if state.loads is None:
            return ""
        if len(state.loads) > self._expected_loads():
            return "it carries a load that no task is to drop; unload it, or undo the cancelling of its drop"
        for hold in () if state.loads else self._plan.carried(self._name):
            own = (task for task in self._plan.tasks.values() if task.job == hold.job)
            if any(self._settings.action_type(task.type) == DROP for task in own):
                return (
                    f"the load of {quote(hold.task)} is not on board; load it, or finish or cancel its drop"
                )
        return ""

    def _expected_loads(self) -> int:
        return len(self._plan.carried(self._name))
