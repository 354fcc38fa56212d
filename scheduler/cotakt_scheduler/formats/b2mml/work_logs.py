"""Performances as a work log."""

from collections.abc import Collection, Iterator
from datetime import timedelta
from fractions import Fraction
from pathlib import Path

from cotakt_models.errors import InputError
from cotakt_scheduler.formats.b2mml.actuals import Actual, read_actuals
from cotakt_scheduler.formats.b2mml.catalogue import performances_in
from cotakt_scheduler.formats.b2mml.options import B2mmlOptions
from cotakt_scheduler.formats.b2mml.orders import open_files
from cotakt_scheduler.formats.b2mml.quantities import REPORTED, Amount, produced
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.formats.literals.instants import EPOCH
from cotakt_scheduler.formats.tables.grid import Cell, Grid

_HEADER = ["task id", "agent", "kind", "type", "start", "end", "quantity"]


def work_log(path: Path, zone: str, robots: Collection[str]) -> Grid:
    """The finished segments of a file, or of a folder's performances, as the rows of a work log."""
    options, units = B2mmlOptions(time_zone=zone), dict[str, Amount]()
    roots = open_files(performances_in(path) if path.is_dir() else [path], options)
    # A message may repeat earlier ones, and the rows of one task would add up.
    done = {each[1:5] + tuple(each.people + each.machines): each for each in read_actuals(roots, options)}
    rows = [row for each in done.values() if each.is_done for row in _rows(each, robots, units)]
    if roots and roots[0].notes.faults:
        raise InputError(dict.fromkeys(roots[0].notes.faults))
    if not rows:
        raise refusal("holds no completed SegmentResponse to learn from", path.name)
    return Grid(path.name, [list(_HEADER), *rows])


def _rows(actual: Actual, robots: Collection[str], units: dict[str, Amount]) -> Iterator[list[Cell]]:
    """Equipment beside a person is taken for a station, which has no pace, unless it is a known robot."""
    machines = [name for name in actual.machines if name in robots or not actual.people]
    crew = [(name, "human") for name in actual.people] + [(name, "robot") for name in machines]
    kind = actual.node.text("ProcessSegmentID", "OperationsSegmentID", "ProductSegmentID")
    times, quantity = [_spelt(actual.start), _spelt(actual.end)], _quantity(actual, kind, units)
    for name, what in crew or [("", "")]:
        yield [actual.task, name, what, kind, *times, quantity]


def _quantity(actual: Actual, kind: str, units: dict[str, Amount]) -> Cell:
    """A segment's quantity, in the unit that its type was first reported in."""
    if not (amount := produced(actual.node, REPORTED)):
        return ""
    unit = units.setdefault(kind, amount._replace(number=Fraction(1)))
    if (number := amount.over(unit)) is None:
        cause = f"{amount} cannot be converted to the unit at {unit.node.place}"
        amount.node.refuse(f"{cause}; report each process segment in one unit")
    return float(number or 0)


def _spelt(nanos: int | None) -> str:
    return "" if nanos is None else (EPOCH + timedelta(microseconds=nanos // 1000)).isoformat()
