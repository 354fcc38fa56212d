"""Reads a table's rows into field values, and remembers where each came from."""

import logging
from dataclasses import dataclass, replace
from typing import Any

from cotakt_models.errors import Fault
from cotakt_models.validation.suggestions import fold, quote
from cotakt_scheduler.formats.spelling.numbers import decimal_mark
from cotakt_scheduler.formats.tables.cells import NAMES, REAL, TEXT, Context
from cotakt_scheduler.formats.tables.grid import Broken, Cell, Grid, column_letters
from cotakt_scheduler.formats.tables.headers import Heading, header_row, is_blank, meant_column, read_headings
from cotakt_scheduler.formats.tables.lists import AMOUNTS, CREW
from cotakt_scheduler.formats.tables.schema import Column, Table

_NOT_SET = {"-", "\u2013", "\u2014", "n/a", "na", "null"}
_log = logging.getLogger("cotakt")


@dataclass(slots=True)
class Row:
    """`values` has the filled cells by field, and `unread` the fields of those that are at fault."""

    grid: Grid
    headings: dict[str, Heading]
    number: int
    values: dict[str, Any]
    unread: list[str]

    def where(self, field: str = "") -> str:
        place = f"{self.grid.place}, row {self.number}"
        if not (heading := self.headings.get(field)):
            return place
        return f"{place}, column {column_letters(heading.position)} ({heading.column.header})"

    def read(self, field: str, cell: Cell, context: Context, faults: list[Fault]) -> None:
        column = self.headings[field].column
        try:
            if _is_filled(column, cell):
                self.values[field] = _read_cell(column, cell, context)
            if column.required and self.values.get(field) is None:
                raise ValueError("is empty; fill it in or delete the row")
        except ValueError as error:
            self.unread.append(field)
            faults.append(Fault(self.where(field), str(error)))


def read_rows(table: Table, grid: Grid, context: Context, faults: list[Fault]) -> list[Row] | None:
    """The rows under the header, or None if the table's columns cannot be made out."""
    if (top := header_row(table, grid)) is None:
        return []
    known = len(faults)
    headings = read_headings(table, grid, top, faults)
    if missing := [column for column in table.columns if column.required and column.field not in headings]:
        names = ", ".join(quote(column.header) for column in missing)
        faults.append(Fault(f"{grid.place}, row {top + 1}", f"the header has no column {names}; add it"))
        return None
    header = grid.rows[top]
    rows = [
        Row(grid, headings, number, {}, [])
        for number, cells in enumerate(grid.rows[top + 1 :], top + 2)
        if cells != header and _has_content(cells, headings)
    ]
    _check_unheaded(grid, top, faults)
    reals = [heading.position for heading in headings.values() if heading.column.kind is REAL]
    context = _with_mark(context, grid, [_cell(row, position) for row in rows for position in reals])
    late: list[tuple[int, Fault]] = []
    for heading in headings.values():
        if heading.column.kind:
            late += _read_column(rows, heading, replace(context, unit=heading.unit))
    faults[known:] += [fault for _, fault in sorted(late, key=lambda pair: pair[0])]
    return rows


def read_settings(table: Table, grid: Grid, faults: list[Fault]) -> dict[str, tuple[Row, Cell]]:
    """The rows of a table with one name and value a row, by field, each with its cell yet to be read."""
    found: dict[str, tuple[Row, Cell]] = {}
    named = [(number, cells) for number, cells in enumerate(grid.rows, 1) if not all(map(is_blank, cells))]
    present = {table.by_name.get(fold(str(cell))) for _, cells in named for cell in cells}
    for number, cells in named:
        at = next(index for index, cell in enumerate(cells) if not is_blank(cell))
        name, cell = str(cells[at]), cells[at + 1] if at + 1 < len(cells) else ""
        where = f"{grid.place}, row {number}, column {column_letters(at)}"
        column = table.by_name.get(fold(name))
        if column is None and not is_blank(cell) and fold(str(cell)) != "value":
            column = meant_column(table, name, where, faults, present)
        if column is None or (fold(name), fold(str(cell))) == ("name", "value"):
            continue
        if column.field in found:
            faults.append(
                Fault(where, f"{quote(name)} repeats row {found[column.field][0].number}; keep one")
            )
        found[column.field] = Row(grid, {column.field: Heading(column, at + 1)}, number, {}, []), cell
    return found


def read_setting(row: Row, cell: Cell, context: Context, faults: list[Fault]) -> Any:
    (field,) = row.headings
    row.read(field, cell, _with_mark(context, row.grid, [cell]), faults)
    return row.values.get(field)


def _read_column(rows: list[Row], heading: Heading, context: Context) -> list[tuple[int, Fault]]:
    """Read one column, each distinct text once. Returns its faults with their row numbers."""
    field, required = heading.column.field, heading.column.required
    values: dict[str, Any] = {}
    numbered = []
    for row in rows:
        cell = _cell(row, heading.position)
        if cell == "" and not required:
            continue
        if type(cell) is str and cell in values:
            row.values[field] = values[cell]
            continue
        faults: list[Fault] = []
        row.read(field, cell, context, faults)
        numbered += [(row.number, fault) for fault in faults]
        if type(cell) is str and field in row.values and not faults:
            values[cell] = row.values[field]
    return numbered


def _cell(row: Row, position: int) -> Cell:
    cells = row.grid.rows[row.number - 1]
    return cells[position] if position < len(cells) else ""


def _is_filled(column: Column, cell: Cell) -> bool:
    if is_blank(cell):
        return False
    names = column.kind in (TEXT, NAMES, CREW, AMOUNTS)
    return names or not (isinstance(cell, str) and cell.strip().lower() in _NOT_SET)


def _read_cell(column: Column, cell: Cell, context: Context) -> Any:
    if isinstance(cell, Broken):
        raise ValueError(cell.cause)
    return column.kind.read(cell, context) if column.kind else None


def _has_content(cells: list[Cell], headings: dict[str, Heading]) -> bool:
    return any(h.position < len(cells) and not is_blank(cells[h.position]) for h in headings.values())


def _with_mark(context: Context, grid: Grid, cells: list[Cell]) -> Context:
    # Spreadsheets separate with semicolons where the decimal mark is a comma, but scripts do as they like.
    default = None if grid.delimiter == ";" else "."
    return replace(context, decimal_mark=decimal_mark({c for c in cells if isinstance(c, str)}, default))


def _check_unheaded(grid: Grid, top: int, faults: list[Fault]) -> None:
    """Report cells under no header. In a CSV file, those past the last mean that the row has slipped."""
    headed = {position for position, cell in enumerate(grid.rows[top]) if not is_blank(cell)}
    last, warned = max(headed), set()
    for number, cells in enumerate(grid.rows[top + 1 :], top + 2):
        for position in range(len(cells)) if len(cells) > len(headed) or last >= len(headed) else ():
            if position in headed or position in warned or is_blank(cells[position]):
                continue
            where = f"{grid.place}, row {number}, column {column_letters(position)}"
            if grid.delimiter and position > last:
                advice = f"put quotes round each cell that has a {quote(grid.delimiter)} in it"
                faults.append(Fault(where, f"{quote(cells[position])} is past the last header; {advice}"))
                break
            warned.add(position)
            _log.warning("%s: the column has no header and is ignored", where)
