"""The tables of one workbook or folder, found by name."""

import logging
from collections.abc import Iterable, Sequence
from functools import partial

from cotakt_models.errors import Fault, InputError
from cotakt_models.validation.suggestions import Suggester, fold, quote
from cotakt_scheduler.formats.tables.cells import Context
from cotakt_scheduler.formats.tables.grid import Grid, Source
from cotakt_scheduler.formats.tables.headers import header_row, known_headers
from cotakt_scheduler.formats.tables.rows import Row, read_rows
from cotakt_scheduler.formats.tables.schema import Table
from cotakt_scheduler.formats.tables.settings import read_settings

_FOR_PEOPLE = {"guide", "notes", "readme"}
_log = logging.getLogger("cotakt")


def names_of(table: Table) -> list[str]:
    return [fold(name) for name in (table.name, *table.aliases)]


class Book:
    """Reads tables on demand, and collects the faults of all."""

    def __init__(self, sources: Iterable[Source], tables: Sequence[Table]) -> None:
        self.faults: list[Fault] = []
        self.context = Context()
        self._sources: dict[Table, Source] = {}
        by_name = {name: table for table in tables for name in names_of(table)}
        unknown = []
        for source in sources:
            if (table := by_name.get(fold(source.name))) is None:
                unknown.append(source)
            elif (first := self._sources.setdefault(table, source)) is not source:
                self.faults.append(Fault(source.place, f"is the same table as {first.place}; keep one"))
        absent = Suggester([name for name, table in by_name.items() if table not in self._sources])
        for source in unknown:
            self._note_unknown(source, by_name.get(absent.closest(source.name) or ""))

    def place(self, table: Table) -> str | None:
        """How messages name a table, if the file has it."""
        return self._sources[table].place if table in self._sources else None

    def rows(self, table: Table) -> list[Row] | None:
        """A table's rows, or None if it is there but cannot be read."""
        if table not in self._sources:
            return []
        grid = self._load(table)
        return read_rows(table, grid, self.context, self.faults) if grid else None

    def settings(self, table: Table) -> dict[str, Row] | None:
        """The rows of a table of settings, by field. Its time zone applies to all that is read later."""
        if table not in self._sources:
            return {}
        if not (grid := self._load(table)):
            return None
        rows, self.context = read_settings(table, grid, self.faults)
        return rows

    def refuse(self, row: Row, field: str, cause: str) -> None:
        self.faults.append(Fault(row.where(field), cause))

    def _load(self, table: Table) -> Grid | None:
        try:
            return self._sources[table].load(partial(known_headers, table))
        except InputError as error:
            self.faults += error.faults
            return None

    def _note_unknown(self, source: Source, meant: Table | None) -> None:
        if meant and _has_headers_of(source, meant):
            self.faults.append(
                Fault(source.place, f"is not a known table; did you mean {quote(meant.name)}?")
            )
            self._sources.setdefault(meant, source)
        elif fold(source.name) not in _FOR_PEOPLE:
            _log.warning("%s is not a known table and is ignored", source.place)


def _has_headers_of(source: Source, table: Table) -> bool:
    """Tells a misspelt name from the planner's own table with a similar one, such as Prices and Paces."""
    try:
        grid = source.load(partial(known_headers, table))
    except InputError:
        return True
    top = header_row(table, grid)
    required = sum(column.required for column in table.columns)
    return top is not None and known_headers(table, grid.rows[top]) >= max(required - 1, 1)
