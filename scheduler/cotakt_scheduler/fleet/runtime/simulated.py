"""A robot for trying agents out, in real time. Those on one machine share a floor in an SQLite file."""

import json
import sqlite3
from pathlib import Path

from cotakt.v1 import Problem, Task
from cotakt_models.fleet.jobs import HOUR
from cotakt_models.timing import SiteTiming
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.fleet.commands import Action, Command, Outcome, Status
from cotakt_scheduler.formats.files import refusal

_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS ready (agent TEXT PRIMARY KEY, task TEXT, action TEXT);
    CREATE TABLE IF NOT EXISTS work (
        agent TEXT, action TEXT, task TEXT, crew TEXT, start REAL, end REAL, PRIMARY KEY (agent, action));
"""


class SimulatedRobot:
    """It makes each journey whole, and does whatever it is told once its crew is there."""

    joins = True

    def __init__(self, problem: Problem, agent: str, path: Path) -> None:
        me = next((each for each in problem.agents if each.id == agent), None)
        if me is None or not problem.locations:
            raise refusal(f"the problem needs locations and the agent {quote(agent)}", "--simulate")
        self._me, self._timing, self._places = (
            me,
            SiteTiming(problem),
            {each.id for each in problem.locations},
        )
        level = me.battery.level if me.battery.HasField("level") else me.battery.capacity
        self._status = Status(
            me.location or problem.locations[0].id, level if me.HasField("battery") else None
        )
        self._action: Action | None = None
        self._database = sqlite3.connect(path, timeout=30, isolation_level=None)
        self._database.executescript(_SCHEMA)

    def define(self, definition: Problem) -> None:
        """It keeps to the problem that it was given."""

    def objection(self, task: Task) -> str:
        return "" if task.location in self._places else f"the simulated floor lacks {quote(task.location)}"

    def status(self, now: float) -> Status:
        status, action = self._status._replace(is_moving=now < self._status.arrival), self._action
        if action and (span := self._span(action)):
            is_new = (status.action, status.outcome) != (action.id, Outcome.DONE)
            outcome = Outcome.DONE if now >= span[1] else Outcome.RUNNING
            status = status._replace(action=action.id, outcome=outcome, start=span[0], end=span[1])
            if is_new and outcome is Outcome.DONE and status.battery is not None:
                used = (span[1] - span[0]) * self._me.battery.work_per_hour / HOUR
                used += action.task.modes[action.mode].energy if action.task else 0
                status = status._replace(battery=status.battery - used if action.task else action.level)
        elif action and action.is_withdrawn:
            status = status._replace(action=action.id, outcome=Outcome.DECLINED)
        self._status = status
        return status

    def obey(self, command: Command, now: float) -> None:
        status, action, last, self._action = self._status, command.action, self._action, command.action
        is_ready = action and not action.is_withdrawn and command.location == status.location
        if action and is_ready and not status.is_moving and status.action != action.id:
            self._stand_ready(action, now)
        elif last:
            self._database.execute("DELETE FROM ready WHERE agent = ?", (self._me.id,))
        if command.location not in ("", status.location) and not status.is_moving:
            seconds = self._timing.travel(self._me, status.location, command.location)
            level = status.battery and status.battery - seconds * self._me.battery.travel_per_hour / HOUR
            self._status = status._replace(location=command.location, arrival=now + seconds, battery=level)

    def _span(self, action: Action) -> tuple[float, float] | None:
        query = "SELECT start, end FROM work WHERE agent = ? AND action = ?"
        span: tuple[float, float] | None = self._database.execute(query, (self._me.id, action.id)).fetchone()
        return span

    def _stand_ready(self, action: Action, now: float) -> None:
        """The last of a crew to be ready starts them all."""
        database, me, task = self._database, self._me.id, action.task.id if action.task else ""
        with database:
            database.execute("BEGIN IMMEDIATE")
            if self._span(action):
                return
            database.execute("REPLACE INTO ready VALUES (?, ?, ?)", (me, task, action.id))
            ready = dict(database.execute("SELECT agent, action FROM ready WHERE task = ?", (task,)))
            if ready.keys() >= set(crew := action.crew or (me,)):
                work = task, json.dumps(crew), now, now + action.end - action.start
                rows = [(name, ready[name], *work) for name in crew]
                database.executemany("INSERT INTO work VALUES (?, ?, ?, ?, ?, ?)", rows)
                database.executemany("DELETE FROM ready WHERE agent = ?", [(name,) for name in crew])
