"""The sheets of an Excel workbook."""

import zipfile
import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError

from cotakt_models.errors import InputError
from cotakt_scheduler.formats.files import MAX_BYTES, refusal
from cotakt_scheduler.formats.tables.grid import Cell, Grid, Source
from cotakt_scheduler.formats.tables.headers import is_blank
from cotakt_scheduler.formats.tables.xlsx_cells import (
    MAX_CELLS,
    Area,
    Content,
    FilledCells,
    TooManyCellsError,
)
from cotakt_scheduler.formats.tables.xlsx_package import UNCALCULATED, Package

_DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, ExpatError),
    *(LookupError, EOFError, RuntimeError, ValueError),
)


def workbook_sources(path: Path) -> list[Source]:
    try:
        package = Package(path)
    except InputError:
        raise
    except _DAMAGE:
        advice = "save it again as an Excel Workbook (.xlsx) with no password"
        raise refusal(f"{path.name} is not a workbook that can be read; {advice}") from None
    return [Source(name, f"sheet {name}", partial(_load, package, name)) for name in package.sheets]


def _load(package: Package, name: str, _: Callable[[Sequence[Cell]], int]) -> Grid:
    place = f"sheet {name}"
    try:
        with package.archive.open(package.sheets[name]) as sheet:
            filled = FilledCells(sheet)
        values = package.values(name, list(map(Content._make, filled.contents))) if filled.contents else []
        lengths = [len(value) if isinstance(value, str) else 0 for value in values]
        if sum(map(lengths.__getitem__, filled.numbers)) > MAX_BYTES:
            raise refusal(f"stands for over {MAX_BYTES // 2**20} MB of text; shorten what it repeats", place)
        return Grid(place, _Rows(filled, values).listed())
    except InputError:
        raise
    except TooManyCellsError:
        cause = f"has over {MAX_CELLS:,} cells up to the last filled one of each row; delete any stray cells"
        raise refusal(cause, place) from None
    except _DAMAGE as error:
        raise refusal(f"is damaged ({error}); open the workbook and save it again", place) from None


class _Rows:
    """Each row up to its last cell that is not blank."""

    def __init__(self, filled: FilledCells, values: list[Cell]) -> None:
        self._rows: dict[int, list[Cell]] = {}
        self._room = MAX_CELLS
        blank = list(map(is_blank, values))
        for row, column, number in zip(filled.rows, filled.columns, filled.numbers, strict=True):
            if not blank[number]:
                self._put(row, column, values[number])
        self._numbers = sorted(self._rows)
        # Only the first cell of an array formula holds the formula.
        for area in filled.array_formulas:
            if self._first(area) is UNCALCULATED:
                for row in self._filled_rows(area):
                    for column in area.columns:
                        self._put(row, column, UNCALCULATED)
        # Cells merged down a column show one value for all their rows, but store it in the first.
        for area in filled.merged:
            if (first := self._first(area)) != "":
                for row in self._filled_rows(area):
                    self._put(row, area.columns.start, first)

    def listed(self) -> list[list[Cell]]:
        empty: list[Cell] = []
        return [self._rows.get(row, empty) for row in range(self._numbers[-1] + 1)] if self._rows else []

    def _first(self, area: Area) -> Cell:
        cells = self._rows.get(area.rows.start, ())
        return cells[area.columns.start] if area.columns.start < len(cells) else ""

    def _filled_rows(self, area: Area) -> Iterator[int]:
        first, last = (bisect_left(self._numbers, row) for row in (area.rows.start, area.rows.stop))
        return map(self._numbers.__getitem__, range(first, last))

    def _put(self, row: int, column: int, cell: Cell) -> None:
        cells = self._rows.setdefault(row, [])
        gap = column - len(cells)
        self._room -= gap + 1 if gap > 0 else 1
        if self._room < 0:
            raise TooManyCellsError
        if gap < 0:
            cells[column] = cell
        else:
            cells += [""] * gap + [cell]
