"""The tables of one workbook or folder, found by name."""

import contextlib
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, tzinfo
from functools import partial

from cotakt_models.errors import Fault, InputError
from cotakt_models.validation.suggestions import fold, quote
from cotakt_scheduler.formats.literals.dates import DateOrder
from cotakt_scheduler.formats.tables.cells import Context
from cotakt_scheduler.formats.tables.fuzzy_names import closest_match, is_remark
from cotakt_scheduler.formats.tables.grid import Cell, Grid, Source
from cotakt_scheduler.formats.tables.headers import IF_OWN, Ignore, UnknownColumn, header_row, known_headers
from cotakt_scheduler.formats.tables.rows import Row, dated_cells, read_rows
from cotakt_scheduler.formats.tables.schema import Table
from cotakt_scheduler.formats.tables.settings import read_settings

_log = logging.getLogger("cotakt")


def names_of(table: Table) -> list[str]:
    return [fold(name) for name in (table.name, *table.aliases)]


def warn_of_table(grid: Grid) -> None:
    _log.warning("%s is not a known table and is ignored", grid.place)


class Book:
    """Reads tables on demand, and collects the faults of all."""

    def __init__(
        self,
        sources: Iterable[Source],
        tables: Sequence[Table],
        ignore: Callable[[Grid], None] = warn_of_table,
        zone: tzinfo = UTC,
    ) -> None:
        self.faults: list[Fault] = []
        self.context = Context(zone, date_order=DateOrder(self._dates))
        self._sources: dict[Table, Source] = {}
        by_name = {name: table for table in tables for name in names_of(table)}
        unknown = []
        for source in sources:
            if (table := by_name.get(fold(source.name))) is None:
                unknown.append(source)
            elif (first := self._sources.setdefault(table, source)) is not source:
                self.faults.append(Fault(source.place, f"is the same table as {first.place}; keep one"))
        for source in unknown:
            if not is_remark(source.name):
                self._note_unknown(source, tables, ignore)

    def place(self, table: Table) -> str | None:
        """How messages name a table, if the file has it."""
        return self._sources[table].place if table in self._sources else None

    def rows(self, table: Table, ignore: Ignore = UnknownColumn.warn) -> list[Row] | None:
        """A table's rows, or None if it is there but cannot be read."""
        if table not in self._sources:
            return []
        grid = self._load(table)
        return read_rows(table, grid, self.context, self.faults, ignore) if grid else None

    def settings(self, table: Table) -> dict[str, Row] | None:
        """The rows of a table of settings, by field. Its time zone applies to all that is read later."""
        if table not in self._sources:
            return {}
        if not (grid := self._load(table)):
            return None
        rows, self.context = read_settings(table, grid, self.faults, self._dates, self.context.zone)
        return rows

    def refuse(self, row: Row, field: str, cause: str) -> None:
        self.faults.append(Fault(row.where(field), cause))

    def _dates(self) -> Iterator[Cell]:
        for table, source in self._sources.items():
            with contextlib.suppress(InputError):  # It is reported when the table is read.
                yield from dated_cells(table, source.load(partial(known_headers, table)))

    def _load(self, table: Table) -> Grid | None:
        try:
            return self._sources[table].load(partial(known_headers, table))
        except InputError as error:
            self.faults += error.faults
            return None

    def _note_unknown(self, source: Source, tables: Sequence[Table], ignore: Callable[[Grid], None]) -> None:
        named = closest_match(source.name, {table: (table.name, *table.aliases) for table in tables})
        try:
            grid = source.load(lambda cells: max(known_headers(table, cells) for table in tables))
            meant = _meant_tables(named, grid, tables)
        except InputError:
            grid, meant = Grid(source.place, []), [named] if named else []
        if not meant:
            ignore(grid)
            return
        first = self._sources.setdefault(meant[0], source)
        if first is source or len(meant) > 1:
            advice = f"did you mean {' or '.join(quote(table.name) for table in meant)}?"
        else:
            advice = f"move its rows to {first.place}."
        self.faults.append(Fault(source.place, f"is not a known table; {advice} {IF_OWN}"))


def _meant_tables(named: Table | None, grid: Grid, tables: Sequence[Table]) -> list[Table]:
    """The tables whose rules an unknown one may hold, by its name and headers or by its headers alone."""
    # The headers tell a misspelt name from the planner's own table, such as Paces from Prices.
    if named and _headers_found(named, grid):
        return [named]
    found = {table: _headers_found(table, grid) for table in tables}
    return [table for table in tables if found[table] >= max(_required(table), 3, *found.values())]


def _headers_found(table: Table, grid: Grid) -> int:
    top = header_row(table, grid)
    return 0 if top is None else known_headers(table, grid.rows[top])


def _required(table: Table) -> int:
    return sum(column.required for column in table.columns)
