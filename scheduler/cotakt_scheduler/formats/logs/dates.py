"""Makes a log's dates plain, using what a whole column shows that one cell does not."""

import re
from collections.abc import Collection
from datetime import date, datetime, time

from cotakt_scheduler.formats.tables.grid import Cell

_YEAR_LAST = re.compile(r"\s*((?:[A-Za-z]+\.?,? )?)(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})(?!\d)")
_TIME_ALONE = re.compile(r"\s*\d\d?:\d\d(:[\d.,]+)?\s*([AaPp]\.?[Mm]\.?)?\s*")


def settle_order(rows: list[list[Cell]], positions: Collection[int], day_first: bool | None) -> None:
    """Puts the year first, if the order of day and month is given or some date shows it."""
    found = [
        (cells, position, match)
        for cells in rows
        for position in positions
        if isinstance(cells[position], str) and (match := _YEAR_LAST.match(cells[position]))
    ]
    shown = {int(match[2]) > 12 for *_, match in found if max(int(match[2]), int(match[3])) > 12}
    if day_first is None and len(shown) != 1:
        return
    day, month = (2, 3) if (shown.pop() if day_first is None else day_first) else (3, 2)
    for cells, position, match in found:
        cells[position] = f"{match[4]}-{match[month]}-{match[day]}{match.string[match.end() :]}"


def on_day(day: Cell, cell: Cell) -> Cell:
    """A time of day joined with its row's date. Anything else stays as it is."""
    if not (isinstance(cell, time) or (isinstance(cell, str) and _TIME_ALONE.fullmatch(cell))):
        return cell
    return (
        f"{day.date() if isinstance(day, datetime) else day} {cell}" if day or isinstance(day, date) else cell
    )
