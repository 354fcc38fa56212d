"""Resolves a log's dates, using evidence from the whole file."""

import re
from collections.abc import Collection, Iterator
from datetime import datetime, time

from cotakt_scheduler.formats.literals.dates import without_midnight
from cotakt_scheduler.formats.tables.grid import Cell, as_unusable

_TIME_ALONE = re.compile(r"\s*\d\d?:\d\d(:[\d.,]+)?\s*([AaPp]\.?[Mm]\.?)?\s*")
_SURELY_A_DATE = re.compile(r"\d/\d\d?/\d{4}(?!\d)|\d\.\d\d?\.\d{4}(?!\d)|\d:\d\d")


def dates_in(rows: list[list[Cell]], positions: Collection[int]) -> Iterator[str]:
    """The texts in these columns, and those in others that cannot be a code such as 13-02-01."""
    for cells in rows:
        for position, cell in enumerate(cells):
            if isinstance(cell, str) and (position in positions or _SURELY_A_DATE.search(cell)):
                yield cell


def on_day(day: Cell, cell: Cell) -> Cell:
    """A time of day joined with its row's date. Anything else stays as it is."""
    if not (isinstance(cell, time) or (isinstance(cell, str) and _TIME_ALONE.fullmatch(cell))):
        return cell
    if as_unusable(day):
        return ""  # The date's own cell is refused.
    day = day.date() if isinstance(day, datetime) else without_midnight(str(day))
    return f"{day} {cell}" if day else cell
