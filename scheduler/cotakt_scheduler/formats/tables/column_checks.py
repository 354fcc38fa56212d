"""Faults of a workbook that only a whole column shows."""

from collections import Counter
from datetime import date

from cotakt_models.errors import Fault
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.literals.dates import readings_of, span
from cotakt_scheduler.formats.tables.grid import Grid, column_letters

# A workbook stores a repeated text once, so a small one can stand for gigabytes.
FREE_REPEATED, REPEATED_PER_ROW = 10_000_000, 200


def repeated_text(grid: Grid, position: int) -> Fault | None:
    if grid.delimiter:
        return None
    counts = Counter(cell for cell in grid.column(position) if type(cell) is str)
    limit = FREE_REPEATED + REPEATED_PER_ROW * counts.total()
    if sum(len(text) * (count - 1) for text, count in counts.items()) <= limit:
        return None
    return Fault(_place(grid, position), f"repeats over {limit:,} characters; shorten what it repeats")


def half_converted(grid: Grid, position: int) -> Fault | None:
    """A spreadsheet that expects the other order swaps the dates that it can, and leaves the rest as text."""
    cells = set(grid.column(position))
    days = [date(cell.year, cell.month, cell.day) for cell in cells if isinstance(cell, date)]
    if not days or any(day.day > 12 for day in days):
        return None
    texts = {cell: found for cell in cells if isinstance(cell, str) and (found := readings_of(cell))}
    typed = [day for found in texts.values() for day in found]
    swapped = [day.replace(month=day.day, day=day.month) for day in days]
    if not texts or len(typed) > len(texts) or span(swapped + typed) >= span(days + typed):
        return None
    cause = (
        f"has text such as {quote(min(texts))} beside date cells that seem to have day and month swapped; "
        "read the original CSV file, or type the dates again"
    )
    return Fault(_place(grid, position), cause)


def _place(grid: Grid, position: int) -> str:
    return f"{grid.place}, column {column_letters(position)}"
