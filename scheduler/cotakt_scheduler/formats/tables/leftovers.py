"""Judges by its cells whether an unknown column holds a rule, whatever the language of its header."""

import contextlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

from cotakt.v1 import Problem
from cotakt_models.errors import Fault
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.tables.cells import DURATION, END, INSTANT, NAMES, Context, Kind
from cotakt_scheduler.formats.tables.grid import Cell
from cotakt_scheduler.formats.tables.headers import IF_OWN, Leftover, is_blank
from cotakt_scheduler.formats.tables.resemblance import resembled
from cotakt_scheduler.formats.tables.rows import Row
from cotakt_scheduler.formats.tables.schema import Column, Table

_CELLS_JUDGED = 50
_SMALL_NUMBERS = set(map(str, range(100)))  # A count of anything may equal such an id.
# The list of the problem whose ids a column holds.
_REFERS_TO = {
    "after": "tasks",
    "resources": "resources",
    "pinned_agents": "agents",
    "agents": "agents",
    "shift_pattern": "shift_patterns",
    "location": "locations",
}


def lost_rule(table: Table, rows: list[Row], leftover: Leftover, problem: Problem) -> Fault | None:
    """The fault, if the column may stand for one that the table lacks or leaves empty."""
    lines = (row.grid.rows[row.number - 1] for row in rows)
    filled = (
        line for line in lines if leftover.position < len(line) and not is_blank(line[leftover.position])
    )
    # A cell that repeats another in its row adds nothing, as with a task's name beside its id.
    own = (line[leftover.position] for line in filled if line.count(line[leftover.position]) == 1)
    if not (cells := list(islice(own, _CELLS_JUDGED))):
        return None
    used = {field for row in rows for field in (*row.values, *row.unread)}
    unused = [column for column in table.columns if not column.required and column.field not in used]
    named = resembled(leftover.name, {column: (column.header, *column.names) for column in unused})
    meant = [named] if named else [each for each in unused if 2 * _fitting(cells, each, problem) > len(cells)]
    if not meant:
        return None
    advice = f"if its values are rules, put them under {' or '.join(quote(each.header) for each in meant)}"
    return Fault(leftover.where, f"{quote(leftover.name)} is not known; {advice}. {IF_OWN}")


def _fitting(cells: list[Cell], column: Column, problem: Problem) -> int:
    if column.field in _REFERS_TO:
        ids = {entry.id for entry in getattr(problem, _REFERS_TO[column.field])} - _SMALL_NUMBERS
        return sum(not ids.isdisjoint(names) for names in _readable(cells, NAMES))
    if column.kind in (INSTANT, END):  # A past date is more likely a record, such as when it was ordered.
        return sum(end["seconds"] > problem.start_time.seconds for end in _readable(cells, END))
    return sum(length["seconds"] > 0 for length in _readable(cells, DURATION)) * (column.kind is DURATION)


def _readable(cells: list[Cell], kind: Kind) -> Iterator[Any]:
    for cell in cells:
        with contextlib.suppress(ValueError):
            if value := kind.read(cell, Context()):
                yield value
