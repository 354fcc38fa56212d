"""A dispatcher's log as a site to train on, with the dispatcher as the demonstrator."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from cotakt.v1 import Agent, Problem, Scenario
from cotakt_models.errors import Fault, InputError
from cotakt_models.validation.suggestions import fold
from cotakt_scheduler.formats.literals.zones import UnknownZone
from cotakt_scheduler.formats.logs.sheets import load_table
from cotakt_scheduler.formats.tables.cells import DURATION, INSTANT, REAL, TEXT, Context
from cotakt_scheduler.formats.tables.rows import Row, read_rows
from cotakt_scheduler.formats.tables.schema import Column, Table
from cotakt_scheduler.simulation.reading import validated
from cotakt_scheduler.training.fleet.sources import OwnSite

_KINDS_OF_CELL = {"job": TEXT, "place": TEXT, "x": REAL, "y": REAL, "appeared": INSTANT, "duration": DURATION}
_KINDS_OF_CELL |= {"agent": TEXT, "kind": TEXT}
_REQUIRED = tuple(Column(name, name, kind, required=True) for name, kind in _KINDS_OF_CELL.items())
_TABLE = Table("Log", "", (*_REQUIRED, Column("speed", "speed", REAL), Column("sent", "sent", INSTANT)))
# Rows that share the first must agree on the others.
_FACTS = {"job": ("place", "appeared", "duration"), "place": ("x", "y"), "agent": ("kind", "speed")}
_FAULTS_SHOWN, _SPEED = 20, 1.2
_WIDEST_FLOOR = 5000  # Metres.


def read_dispatch_log(path: Path) -> OwnSite:
    """Read the log at `path`, which has a row for each agent sent to a job. Raises InputError.

    Each row becomes a task for any agent of its kind. An agent starts at the place of its first.
    """
    rows = sorted(_read_rows(path), key=lambda row: row.values["appeared"])
    if faults := list(islice(_faults(rows), _FAULTS_SHOWN)):
        raise InputError(faults)
    site, takers = Problem(objective={"flow_time": 1}), {}
    for name, row in _first_rows(rows, "place").items():
        site.locations.add(id=name, x=row.values["x"], y=row.values["y"])
    for name, row in _first_rows(rows, "agent").items():
        own = {"skills": [row.values["kind"]], "location": row.values["place"], "speed": row.values["speed"]}
        site.agents.add(id=name, kind=Agent.ROBOT, **own)
    for row in rows:
        values = row.values
        task = site.tasks.add(id=f"row {row.number}", location=values["place"])
        task.release_time.seconds, takers[task.id] = values["appeared"], values["agent"]
        task.modes.add(duration={"seconds": values["duration"]}, crew=[{"skill": values["kind"]}])
    if not rows:
        raise InputError([Fault("", "has no rows")])
    site.start_time.CopyFrom(site.tasks[0].release_time)
    return OwnSite(validated(Scenario(site=site)), takers)


def _read_rows(path: Path) -> list[Row]:
    grid, _ = load_table(path, _TABLE)
    faults: list[Fault] = []
    rows = read_rows(_TABLE, grid, Context(UnknownZone("give all times an offset, or none")), faults) or []
    if faults:
        raise InputError(faults[:_FAULTS_SHOWN])
    for row in rows:
        row.values["kind"] = fold(row.values["kind"])
        row.values.setdefault("speed", _SPEED)
        for name in ("appeared", "duration"):
            row.values[name] = int(row.values[name].get("seconds", 0))
    return rows


def _first_rows(rows: Sequence[Row], key: str) -> dict[str, Row]:
    """By sorted name, so that the order of the rows does not matter."""
    return dict(sorted({row.values[key]: row for row in reversed(rows)}.items()))


def _faults(rows: Sequence[Row]) -> Iterator[Fault]:
    firsts = {key: _first_rows(rows, key) for key in _FACTS}
    seats: Counter[tuple[str, str]] = Counter()
    for row in rows:
        values = row.values
        if not values["speed"] > 0:
            yield Fault(row.where("speed"), "must be above 0 metres a second")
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
