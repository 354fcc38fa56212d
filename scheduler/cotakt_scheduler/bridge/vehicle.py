"""Makes a VDA 5050 robot the body of `cotakt agent`, whose controller then stands in for the site.

The driver is the bridge's own. It is shown a plan of one task, and its events become the body's status.
"""

import logging
import math

from cotakt.v1 import (
    Activity,
    Agent,
    Event,
    PlannedHold,
    PlannedTask,
    Problem,
    ScheduleChange,
    Site,
    Task,
)
from cotakt_models.errors import InputError
from cotakt_scheduler.bridge.broker import Broker
from cotakt_scheduler.bridge.driver import Driver, Surroundings
from cotakt_scheduler.bridge.layout import Layout
from cotakt_scheduler.bridge.link import Link
from cotakt_scheduler.bridge.plans import Plan
from cotakt_scheduler.bridge.settings import PICK, Settings, mismatches
from cotakt_scheduler.bridge.steps import NO_HOLD, lack
from cotakt_scheduler.fleet.commands import Action, Command, Outcome, Status

log = logging.getLogger("cotakt.bridge")


class Vehicle:
    joins = False

    def __init__(self, site: str, name: str, settings: Settings, broker: Broker, now: float) -> None:
        """`settings` has the robot `name`."""
        robot = settings.robots[name]
        self._site, self._name, self._broker, self._connections = site, name, broker, 0
        self._settings = settings.model_copy(update={"robots": {name: robot}})
        self._plan, self._link = Plan([name]), Link(name, robot, settings, broker.publish, now)
        around = Surroundings(site, self._plan, self._settings, lambda _: self._is_given(), self._is_barred)
        self._driver = Driver(name, self._link, around, is_quiet=True)
        self._agent, self._command, self._status = Agent(), Command(), Status("")

    def define(self, definition: Problem) -> None:
        if faults := list(mismatches(self._settings, Site(id=self._site, definition=definition))):
            if not self._agent.id:
                raise InputError(faults)
            log.error("The site's last definition is kept. The new one does not fit: %s", faults[0])
            return
        self._agent = next(each for each in definition.agents if each.id == self._name)
        self._driver.define(self._agent, Layout(definition, self._agent.kind, self._settings))

    def objection(self, task: Task) -> str:
        roles = [role for mode in task.modes for role in mode.crew]
        if self._settings.action_type(task.type) == PICK and not any(role.hold for role in roles):
            return NO_HOLD
        is_alone = all(len(mode.crew) == 1 for mode in task.modes)
        return lack(self._settings, self._link.factsheet, task.type, task.location, is_alone)

    def status(self, now: float) -> Status | None:
        """Until the first command, the driver's plan counts as failed, so that it only reads."""
        if self._connections != (connections := self._broker.connections):
            self._connections = connections
            self._link.doubt()
        for message in self._broker.take():
            self._link.receive(message.topic.rpartition("/")[2], message.payload, message.is_retained, now)
        self._plan.summary.failure = "" if self._plan.summary.version else "there is no command yet"
        self._driver.step(now)
        for event in self._driver.reports.unsent:
            self._take(event, now)
        self._driver.reports.unsent = []
        if (trouble := self._driver.reports.trouble) is None:
            return None
        self._status = self._with_readings(self._status._replace(trouble=trouble))
        return self._status

    def obey(self, command: Command, now: float) -> None:
        action, self._command = command.action, command
        if action and self._status.action != action.id:
            if action.is_resumed and action.task:  # The driver finds out what has become of it.
                self._status = self._status._replace(action=action.id, outcome=Outcome.RUNNING, start=now)
            elif action.is_withdrawn:
                self._status = self._status._replace(action=action.id, outcome=Outcome.DECLINED, reason="")
        change = ScheduleChange(reset=True, summary={"version": 1})
        is_over = action and self._status.action == action.id and self._status.outcome is not Outcome.RUNNING
        if (wanted := action or command.upcoming) and not is_over:
            change.tasks.append(entry := self._entry(wanted))
            change.holds.add(id="", agent=self._name, task=entry.assignment.task)
        job = change.tasks[0].job if change.tasks else ""
        change.holds.extend(
            PlannedHold(id=first, agent=self._name, task=first, job=job, under_way=True)
            for first in command.loads
        )
        self._plan.apply(change)

    def _entry(self, action: Action) -> PlannedTask:
        is_running = bool(action.id and action.task) and self._status.action == action.id
        start = self._status.start if is_running else action.start
        entry = PlannedTask(state=PlannedTask.RUNNING if is_running else PlannedTask.PLANNED)
        work, entry.location = entry.assignment, action.location
        work.start_time.seconds, work.end_time.seconds = (
            int(start),
            math.ceil(start + action.end - action.start),
        )
        work.agents[:] = action.crew or [self._name]
        if task := action.task:
            work.task, entry.job, entry.type = task.id, task.job, task.type
        else:
            times = {"start_time": work.start_time, "end_time": work.end_time}
            work.activities.add(kind=Activity.CHARGE, agents=[self._name], resource=action.charger, **times)
        return entry

    def _is_given(self) -> bool:
        return bool(self._command.action and not self._command.action.is_withdrawn)

    def _is_barred(self, _charger: str, _robot: str) -> bool:
        return not self._is_given()

    def _take(self, event: Event, now: float) -> None:
        kind, action = event.WhichOneof("kind") or "", self._command.action
        if not action or not kind.startswith("task_" if action.task else "activity_"):
            return
        status = self._status if self._status.action == action.id else Status("", action=action.id, start=now)
        if kind in ("task_finished", "activity_finished"):
            status = status._replace(outcome=Outcome.DONE)
        elif kind == "task_failed":
            status = status._replace(outcome=Outcome.FAILED, reason=self._driver.last_failure)
        elif kind not in ("task_started", "activity_started"):
            return
        self._status = status._replace(location=self._status.location)

    def _with_readings(self, status: Status) -> Status:
        if not (state := self._link.state):
            return status
        layout, level = self._driver.layout, state.battery.per_cent * self._agent.battery.capacity / 100
        place, turn = layout.place_of(state), state.decision_point[0]
        location = turn if state.node_states and turn in layout.locations else place and place.location
        battery = level if self._agent.HasField("battery") else None
        return status._replace(
            location=location or status.location, is_moving=bool(state.base), battery=battery
        )
