"""Writes tables as an Excel workbook."""

import io
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

import xlsxwriter

from cotakt_scheduler.formats.files import refusal, write_bytes
from cotakt_scheduler.formats.tables.grid import Cell, Page, column_letters

_ROWS_MEASURED = 500
_MOST_PAGE_BREAKS = 1023
_WIDEST = 90


def write_workbook(pages: Iterable[Page], path: Path) -> None:
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as workbook:
        styles = _Styles(workbook)
        for page in pages:
            sheet = workbook.add_worksheet(page.name)
            _lay_out(sheet, page, styles)
            _fill(sheet, page, styles)
    write_bytes(path, data.getvalue())


class _Styles:
    def __init__(self, workbook: Any) -> None:
        left = {"align": "left"}
        self.header = workbook.add_format({"bold": True, "bg_color": "#DDE6F0", "bottom": 1})
        self.number = workbook.add_format(left)
        self.minute = workbook.add_format(left | {"num_format": "yyyy-mm-dd hh:mm"})
        self.second = workbook.add_format(left | {"num_format": "yyyy-mm-dd hh:mm:ss"})
        # Keeps a spreadsheet from turning what is typed, such as 007 or 1-2, into something else.
        self.text = workbook.add_format({"num_format": "@"})


def _lay_out(sheet: Any, page: Page, styles: _Styles) -> None:
    for column, header in enumerate(page.headers):
        cells = [row[column] for row in page.rows[:_ROWS_MEASURED]]
        width = max(len(str(cell)) for cell in [f"{header}  ", *cells]) + 2
        sheet.set_column(column, column, min(width, _WIDEST), styles.text if _is_text(cells) else None)
    sheet.freeze_panes(1, 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)
    if page.grouped:
        sheet.autofilter(0, 0, len(page.rows), len(page.headers) - 1)
        firsts = [row + 1 for row in range(1, len(page.rows)) if page.rows[row][0] != page.rows[row - 1][0]]
        sheet.set_h_pagebreaks(firsts[:_MOST_PAGE_BREAKS])


def _is_text(cells: list[Cell]) -> bool:
    return any(cells) and all(isinstance(cell, str) for cell in cells)


def _fill(sheet: Any, page: Page, styles: _Styles) -> None:
    sheet.write_row(0, 0, page.headers, styles.header)
    for row, cells in enumerate(page.rows, 1):
        for column, cell in enumerate(cells):
            if cell != "" and _write_cell(sheet, row, column, cell, styles) != 0:
                where = f"sheet {page.name}, row {row + 1}, column {column_letters(column)}"
                raise refusal("is past Excel's limit on rows or on a cell's length; write JSON", where)


def _write_cell(sheet: Any, row: int, column: int, cell: Cell, styles: _Styles) -> object:
    """Text is always written as text, so none becomes a formula or a link. Gives 0 for success."""
    if isinstance(cell, str):
        return sheet.write_string(row, column, cell)
    if isinstance(cell, datetime):
        return sheet.write_datetime(row, column, cell, styles.second if cell.second else styles.minute)
    return sheet.write_number(row, column, cell, styles.number)
