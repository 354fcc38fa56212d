"""Finds a log's rows in a CSV file, or in the sheets of a workbook."""

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path

from cotakt_models.validation.suggestions import fold
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.formats.tables.csv_files import csv_source
from cotakt_scheduler.formats.tables.fuzzy_names import is_remark
from cotakt_scheduler.formats.tables.grid import Grid
from cotakt_scheduler.formats.tables.headers import header_row, known_headers
from cotakt_scheduler.formats.tables.schema import Table

_HEADERS_OF_A_LOG = 3
_log = logging.getLogger("cotakt")


def load_table(path: Path, table: Table) -> tuple[Grid, int]:
    """The sheet with the most known headers, and the index of its header row.

    Sheets with the same headers, such as one for each month, go on from it.
    """
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        from cotakt_scheduler.formats.tables.xlsx_reader import workbook_sources

        sources = workbook_sources(path)
    else:
        sources = [csv_source(path)]
    sources = [source for source in sources if not is_remark(source.name)] or sources
    grids = (source.load(partial(known_headers, table)) for source in sources)
    filled = [(grid, top) for grid in grids if (top := header_row(table, grid)) is not None]
    if not filled:
        raise refusal(f"{path.name} is empty")
    grid, top = max(filled, key=lambda pair: known_headers(table, pair[0].rows[pair[1]]))
    return _joined(grid, top, [each for each in filled if each[0] is not grid], table), top


def _joined(grid: Grid, top: int, others: list[tuple[Grid, int]], table: Table) -> Grid:
    rows, sequels = list(grid.rows), []
    seen = set(map(tuple, rows)) if others else set()
    for other, start in others:
        if [fold(str(cell)) for cell in other.rows[start]] != [fold(str(cell)) for cell in grid.rows[top]]:
            if known_headers(table, other.rows[start]) >= _HEADERS_OF_A_LOG:
                _log.warning("%s is not read, as its headers are not those of %s", other.place, grid.place)
            continue
        own = [tuple(cells) for cells in other.rows[start + 1 :] if cells]
        if 2 * sum(cells in seen for cells in own) > len(own):
            advice = 'delete the one that is not to be read, or begin its name with "note"'
            raise refusal(f"mostly repeats an earlier sheet; {advice}", other.place)
        seen.update(own)
        sequels.append((len(rows), other.place))
        rows += [[]] * (start + 1) + other.rows[start + 1 :]
    return replace(grid, rows=rows, sequels=sequels)
