"""Runs a `Body`, which senses tickets and claims them, as a `Robot`."""

import math

from cotakt.v1 import Problem, Task
from cotakt_scheduler.fleet.commands import Action, Command, Outcome, Status
from cotakt_scheduler.fleet.runtime.body import Body, Sensed, Work


class TicketRobot:
    joins = True

    def __init__(self, body: Body) -> None:
        self._body, self._places = body, dict[str, tuple[float, float]]()
        self._command, self._location = Command(), ""
        self._sensed = Sensed((0, 0), (), (), None)
        self._earlier: Work | None = None  # What the body had done before it was given the action.

    def define(self, definition: Problem) -> None:
        self._places = {each.id: (each.x, each.y) for each in definition.locations}

    def objection(self, task: Task) -> str:
        return "" if task.location else "it has no location"

    def status(self, now: float) -> Status:
        """It counts as at a location that is in sensor range, since a claim waits until it has arrived."""
        sensed = self._sensed = self._body.sense()
        if self._command.location in sensed.places:
            self._location = self._command.location
        elif near := [name for name in sensed.places if name in self._places]:
            self._location = min(near, key=lambda name: math.dist(self._places[name], sensed.position))
        status, action = Status(self._location), self._command.action
        if action and (work := self._work_on(action)):
            outcome = Outcome.FAILED if work.has_failed else Outcome.DONE if work.is_over else Outcome.RUNNING
            end = work.end if work.is_over else 0.0
            return status._replace(action=action.id, outcome=outcome, start=work.start, end=end)
        if action and action.task and action.is_withdrawn:  # It has stopped standing ready by now.
            is_there = any(job.task.id == action.task.id for job in sensed.jobs)
            reason = "" if is_there else "its ticket is not at its location"
            return status._replace(action=action.id, outcome=Outcome.DECLINED, reason=reason)
        return status

    def obey(self, command: Command, now: float) -> None:
        action, last, sensed = command.action, self._command.action, self._sensed
        if action and (not last or last.id != action.id):
            self._earlier = None if action.is_resumed else sensed.work
        self._command = command
        if sensed.work and not sensed.work.is_over:
            return
        is_wanted = action and command.location and not action.is_withdrawn and not self._work_on(action)
        task = action.task.id if action and action.task and is_wanted else None
        self._body.head_for(command.location or None, task)
        for job in sensed.jobs:
            if action and job.task.id == task and set(action.crew) <= set(job.ready):
                self._body.claim(task, action.mode, action.crew)

    def _work_on(self, action: Action) -> Work | None:
        work = self._sensed.work
        is_for_it = work and action.task and work.task == action.task.id
        return work if is_for_it and work != self._earlier else None
