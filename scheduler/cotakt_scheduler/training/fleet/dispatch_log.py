"""A dispatcher's log as a demonstrator: its jobs are replayed on its floor, with its orders."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cotakt_models.errors import Fault, InputError
from cotakt_models.fleet.percepts import KINDS, NOWHERE, TICK, Array
from cotakt_models.validation.suggestions import fold, quote
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.formats.literals.zones import UnknownZone
from cotakt_scheduler.formats.logs.sheets import load_table
from cotakt_scheduler.formats.tables.cells import DURATION, INSTANT, REAL, TEXT, Context
from cotakt_scheduler.formats.tables.rows import Row, read_rows
from cotakt_scheduler.formats.tables.schema import Column, Table
from cotakt_scheduler.training.fleet.demonstrators import Orders, in_varied_conditions
from cotakt_sim.fleet.scenarios import MOST_AGENTS, Scenario, Shift, spread_posts
from cotakt_sim.fleet.world import FleetWorld

_KINDS_OF_CELL = {"job": TEXT, "place": TEXT, "x": REAL, "y": REAL, "appeared": INSTANT, "duration": DURATION}
_KINDS_OF_CELL |= {"agent": TEXT, "kind": TEXT, "sent": INSTANT}
_TABLE = Table(
    "Log", "", tuple(Column(name, name, kind, required=True) for name, kind in _KINDS_OF_CELL.items())
)
# Rows that share the first must agree on the others.
_FACTS = {"job": ("place", "appeared", "duration"), "place": ("x", "y"), "agent": ("kind",)}
_FEWEST_JOBS, _MOST_PLACES, _FAULTS_SHOWN = 10, 1000, 20
_WIDEST_FLOOR = 5000  # Metres.
_TRAINING_SHARE = 0.8


class LoggedJobs(NamedTuple):
    """In the order in which their crews were complete. Times are in seconds."""

    appeared: Array
    place: Array
    duration: Array
    sent: Array  # [job, agent], infinite for those not in the crew.


class DispatchLog:
    can_label = False

    def __init__(self, places: Array, kinds: Array, jobs: LoggedJobs) -> None:
        self._places, self._kinds, self._posts, self._jobs = places, kinds, spread_posts(places, kinds), jobs
        self.name = (
            "log " + hashlib.sha256(b"".join(each.tobytes() for each in (places, kinds, *jobs))).hexdigest()
        )
        # The last fifth of the jobs is kept for validation.
        self._held_from = np.sort(jobs.appeared)[int(_TRAINING_SHARE * len(jobs.appeared))]
        if self._held_from == jobs.appeared.min():
            raise refusal("nearly all jobs appear at one instant; give `appeared` with its time of day")

    def training_shifts(self, agents: int, ticks: int, rng: np.random.Generator) -> tuple[FleetWorld, Orders]:
        appeared = self._jobs.appeared
        starts = rng.choice(appeared[appeared <= self._held_from], max(1, agents // len(self._kinds)))
        spans = [self._span(start, min(start + ticks * TICK, self._held_from)) for start in starts - TICK]
        world = in_varied_conditions([self._shift(span, int(rng.integers(2**31))) for span in spans], rng)
        sent = np.full((*world.state.ends.shape, world.agents), np.inf)
        for index, span in enumerate(spans):
            sent[index, : len(span.sent)] = span.sent
        return world, lambda _: _orders(world, sent)

    def validation(self, runs: int) -> FleetWorld:
        appeared, seconds = self._jobs.appeared, Scenario.seconds
        windows = np.unique((appeared[appeared >= self._held_from] - self._held_from) // seconds)[:runs]
        spans = [self._span(start, start + seconds) for start in self._held_from + windows * seconds]
        return FleetWorld(
            [Scenario()] * len(spans), [self._shift(span, seed) for seed, span in enumerate(spans)]
        )

    def _span(self, start: float, end: float) -> LoggedJobs:
        inside = (start <= self._jobs.appeared) & (self._jobs.appeared < end)
        jobs = LoggedJobs(*(each[inside] for each in self._jobs))
        return jobs._replace(appeared=jobs.appeared - start, sent=jobs.sent - start)

    def _shift(self, jobs: LoggedJobs, seed: int) -> Shift:
        needs = np.isfinite(jobs.sent) @ np.eye(len(KINDS), dtype=np.int64)[self._kinds]
        appears, duration = jobs.appeared // TICK, np.maximum(1, np.rint(jobs.duration / TICK))
        return Shift(
            seed,
            self._places,
            self._kinds,
            self._posts,
            appears,
            jobs.place.astype(np.int64),
            needs,
            duration,
        )


def _orders(world: FleetWorld, sent: Array) -> Array:
    """Each agent's first job that has yet to start, once it has been sent to it."""
    state, shift = world.state, np.arange(world.shifts)[:, None]
    job = (is_to_do := np.isfinite(sent) & (state.ends < 0)[..., None]).argmax(axis=1)
    is_sent = is_to_do.any(axis=1) & (sent[shift, job, np.arange(world.agents)] <= world.time)
    return np.where(
        is_sent & (state.appears[shift, job] <= world.tick), state.place[shift, job], NOWHERE
    ).ravel()


def read_dispatch_log(path: Path) -> DispatchLog:
    """Read the log at `path`, which has a row for each agent sent to a job. Raises InputError."""
    rows = _read_rows(path)
    job, place, agent = (_first_rows(rows, key) for key in _FACTS)
    if faults := list(islice(_faults(rows), _FAULTS_SHOWN)):
        raise InputError(faults)
    if len(job) < _FEWEST_JOBS or len(agent) > MOST_AGENTS or len(place) > _MOST_PLACES:
        limits = f"at least {_FEWEST_JOBS} jobs, and at most {MOST_AGENTS} agents and {_MOST_PLACES:,} places"
        raise refusal(
            f"has {len(job)} jobs, {len(agent)} agents and {len(place)} places; a log needs {limits}"
        )
    jobs, places, agents = ({name: index for index, name in enumerate(each)} for each in (job, place, agent))
    sent = np.full((len(job), len(agent)), np.inf)
    for row in rows:
        sent[jobs[row.values["job"]], agents[row.values["agent"]]] = row.values["sent"]
    facts = np.array(
        [
            (row.values["appeared"], places[row.values["place"]], row.values["duration"])
            for row in job.values()
        ]
    )
    order = np.argsort(np.where(np.isfinite(sent), sent, -math.inf).max(axis=1), kind="stable")
    positions = np.array([(row.values["x"], row.values["y"]) for row in place.values()])
    return DispatchLog(
        (positions - positions.min(axis=0)).astype(np.float32),  # A map grid's millions would lose metres.
        np.array([KINDS.index(row.values["kind"]) for row in agent.values()]),
        LoggedJobs._make([*facts[order].T, sent[order]]),
    )


def _read_rows(path: Path) -> list[Row]:
    grid, _ = load_table(path, _TABLE)
    faults: list[Fault] = []
    rows = read_rows(_TABLE, grid, Context(UnknownZone("give all times an offset, or none")), faults) or []
    if faults:
        raise InputError(faults[:_FAULTS_SHOWN])
    for row in rows:
        row.values["kind"] = fold(row.values["kind"])
        for name in ("appeared", "duration", "sent"):
            row.values[name] = float(row.values[name].get("seconds", 0))
    return rows


def _first_rows(rows: Sequence[Row], key: str) -> dict[str, Row]:
    """By sorted name, so that the order of the rows does not matter."""
    return dict(sorted({row.values[key]: row for row in reversed(rows)}.items()))


def _faults(rows: Sequence[Row]) -> Iterator[Fault]:
    firsts = {key: _first_rows(rows, key) for key in _FACTS}
    seats: Counter[tuple[str, str]] = Counter()
    for row in rows:
        values = row.values
        if values["kind"] not in KINDS:
            yield Fault(row.where("kind"), f"{quote(values['kind'])} is not one of {', '.join(KINDS)}")
        if values["duration"] <= 0:
            yield Fault(row.where("duration"), "must be at least a second")
        seats[seat := (values["job"], values["agent"])] += 1
        if seats[seat] > 1:
            yield Fault(row.where("agent"), "is sent to this job twice; keep the row of the order that stood")
        for key, names in _FACTS.items():
            first = firsts[key][values[key]]
            for name in (name for name in names if values[name] != first.values[name]):
                yield Fault(row.where(name), f"differs from row {first.number}, which has the same {key}")
    for axis in "xy":
        yield from _extent_faults(rows, axis)


def _extent_faults(rows: Sequence[Row], axis: str) -> Iterator[Fault]:
    along = sorted(rows, key=lambda row: row.values[axis])
    if along and (apart := along[-1].values[axis] - along[0].values[axis]) > _WIDEST_FLOOR:
        cause = f"is {apart:,.7g} m from row {along[0].number}, over the limit of {_WIDEST_FLOOR:,}"
        yield Fault(along[-1].where(axis), f"{cause}; give positions in metres")
