"""A body for trying agents out: a floor in an SQLite file, shared by processes on one machine, in real time.

A task lies at its location from its release until it is claimed. The floor checks only what a real one
would, so qualifications and links are kept by the agents or not at all.
"""

import json
import math
import sqlite3
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from cotakt.v1 import Problem
from cotakt_models.defaults import capacity_of
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.fleet.runtime.body import Job, Sensed, Work
from cotakt_scheduler.fleet.runtime.floor import kind_of
from cotakt_scheduler.fleet.runtime.rules import standard_seconds
from cotakt_scheduler.formats.files import refusal
from cotakt_sim.fleet.scenarios import Scenario

_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS ready (agent TEXT PRIMARY KEY, task TEXT);
    CREATE TABLE IF NOT EXISTS work (task TEXT, mode INTEGER, crew TEXT, start REAL, end REAL);
"""


class SimulatedBody:
    def __init__(self, problem: Problem, agent: str, path: Path) -> None:
        me = next((each for each in problem.agents if each.id == agent), None)
        if me is None or not problem.locations:
            raise refusal(f"the problem needs locations and the agent {quote(agent)}", "--simulate")
        self._problem, self._me, self._tasks = problem, me, {task.id: task for task in problem.tasks}
        self._places = {each.id: complex(each.x, each.y) for each in problem.locations}
        self._position, self._moved_at = self._places[me.location or problem.locations[0].id], time.time()
        self._heading: str | None = None
        self._database = sqlite3.connect(path, timeout=30, isolation_level=None)
        self._database.executescript(_SCHEMA)

    def history(self) -> list[Work]:
        """All the work ever claimed on this floor."""
        now, rows = time.time(), self._database.execute("SELECT * FROM work ORDER BY rowid").fetchall()
        return [
            Work(task, mode, tuple(json.loads(crew)), start, end, end <= now)
            for task, mode, crew, start, end in rows
        ]

    def sense(self) -> Sensed:
        self._drive()
        history, ready, sight = self.history(), self._ready(), Scenario.sensor_ranges[kind_of(self._me)]
        places = {name for name, place in self._places.items() if abs(place - self._position) <= sight}
        taken, links = {work.task for work in history}, self._problem.links
        jobs = [
            Job(
                task,
                [link for link in links if link.after == name],
                [each for each in ready if ready[each] == name],
                since,
            )
            for name, task in self._tasks.items()
            if task.location in places and name not in taken
            if (since := max(task.release_time.seconds, self._problem.start_time.seconds)) <= self._moved_at
        ]
        mine = next((work for work in reversed(history) if self._me.id in work.crew), None)
        return Sensed((self._position.real, self._position.imag), places, jobs, mine)

    def head_for(self, place: str | None, task: str | None) -> None:
        if place is not None and place not in self._places:
            raise refusal(f"the problem lacks the site's location {quote(place)}", "--simulate")
        self._drive()
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            is_busy = any(self._me.id in work.crew and not work.is_over for work in self.history())
            self._heading = None if is_busy else place
            is_there = self._heading is not None and self._position == self._places[self._heading]
            self._database.execute(
                "REPLACE INTO ready VALUES (?, ?)", (self._me.id, task if is_there else None)
            )

    def claim(self, task: str, mode: int, crew: Sequence[str]) -> None:
        way = self._tasks[task].modes[mode]
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            history, ready, now = self.history(), self._ready(), time.time()
            is_unclaimed = all(work.task != task for work in history)
            is_crew_ready = all(ready.get(each) == task for each in crew)
            if is_unclaimed and is_crew_ready and self._can_hold(dict(way.resources), history):
                end = now + standard_seconds(self._tasks[task], way)
                self._database.execute(
                    "INSERT INTO work VALUES (?, ?, ?, ?, ?)", (task, mode, json.dumps(crew), now, end)
                )
                self._database.execute("DELETE FROM ready WHERE task = ?", (task,))

    def _can_hold(self, wanted: dict[str, int], history: list[Work]) -> bool:
        held = Counter(wanted)
        for work in history:
            held.update({} if work.is_over else dict(self._tasks[work.task].modes[work.mode].resources))
        return all(held[each.id] <= capacity_of(each) for each in self._problem.resources)

    def _ready(self) -> dict[str, str | None]:
        return dict(self._database.execute("SELECT agent, task FROM ready"))

    def _drive(self) -> None:
        before, self._moved_at = self._moved_at, time.time()
        if self._heading is not None:
            stride = (self._moved_at - before) * self._me.speed if self._me.speed else math.inf
            way = (goal := self._places[self._heading]) - self._position
            self._position = goal if abs(way) <= stride else self._position + way * stride / abs(way)
