"""Reads a work log from a CSV file or a workbook."""

import logging
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from cotakt_models.errors import Fault, InputError
from cotakt_models.proficiency import Observation
from cotakt_models.validation.settings import zone_fault
from cotakt_models.validation.suggestions import fold, quote
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.formats.literals.dates import SWAPPED, YEAR_UNCLEAR, DateOrder
from cotakt_scheduler.formats.literals.durations import UNITS
from cotakt_scheduler.formats.literals.instants import COMES_TWICE, IS_SKIPPED
from cotakt_scheduler.formats.literals.zones import UnknownZone, zone_named
from cotakt_scheduler.formats.logs import columns, dates
from cotakt_scheduler.formats.logs.jobs import assemble
from cotakt_scheduler.formats.logs.options import LogOptions
from cotakt_scheduler.formats.logs.sheets import load_table
from cotakt_scheduler.formats.tables.cells import INSTANT, Context, text_of
from cotakt_scheduler.formats.tables.grid import Cell, Grid, UnusableCell, as_unusable
from cotakt_scheduler.formats.tables.headers import is_blank
from cotakt_scheduler.formats.tables.rows import Row, read_rows

_FAULTS_SHOWN = 20
_TOTALS = {"total", "totals", "subtotal", "grandtotal", "sum"}
_log = logging.getLogger("cotakt")
_ADVICE = {
    IS_SKIPPED: "or give the log's own --time-zone",
    "has no unit": "or give --unit",
    SWAPPED: "or give --day-first or --month-first",
    YEAR_UNCLEAR: "or, if it is last, give --day-first or --month-first",
    "correct it, or the order given": "which is --day-first or --month-first",
}


class WorkLog(NamedTuple):
    jobs: list[Observation]
    rows: list[list[int]]  # The numbers of each job's rows, from 1.
    families: dict[str, str]
    grid: Grid
    header: list[Cell]
    read_from: dict[str, list[str]]  # Each field's headers.


def read_log(path: Path, options: LogOptions | None = None) -> WorkLog:
    """Raises InputError for cells that cannot be read. Rows that make no sense are jobs with a doubt."""
    options = options or LogOptions()
    _check(options)
    grid, top = _load_log(path, options)
    header, where = grid.rows[top], grid.where(top + 1)
    for position, cell in enumerate(header):
        if isinstance(cell, UnusableCell):
            raise refusal(cell.cause, grid.where_cell(top + 1, position))
    chosen = columns.choose(header, options, where)
    dated = {chosen[name][0] for name in chosen if columns.FIELDS[name].kind is INSTANT}
    order = DateOrder(partial(dates.dates_in, grid.rows[top + 1 :], dated), options.day_first)
    context = Context(zone_named(options.time_zone, UnknownZone("give --time-zone")), date_order=order)
    rows = _read_rows(_plain_grid(grid, top, chosen, options, where), context)
    if not rows:
        raise refusal("no row matches --where" if options.where else "has no rows under its header", where)
    _note_missing_units(rows)
    jobs, numbers = assemble(rows, options.robots, zone_named(options.time_zone))
    families = {row.values.get("type", ""): row.values["family"] for row in rows if "family" in row.values}
    read_from = {name: [str(header[position]).strip() for position in chosen[name]] for name in chosen}
    return WorkLog(jobs, numbers, families, grid, header, read_from)


def _check(options: LogOptions) -> None:
    known = ", ".join(columns.FIELDS)
    faults = [
        Fault("--column", f"{quote(name)} is not a field of a log; use one of {known}")
        for name in options.columns
        if name not in columns.FIELDS
    ]
    faults += [
        Fault("--column", f"{name} is given twice; only type can be read from several columns")
        for name, headers in options.columns.items()
        if len(headers) > 1 and name != "type"
    ]
    if faults := faults + option_faults(options):
        raise InputError(faults)


def option_faults(options: LogOptions) -> list[Fault]:
    """Those of the unit and the time zone."""
    faults = []
    if options.unit and options.unit.lower() not in UNITS:
        faults.append(Fault("--unit", f"{quote(options.unit)} is not a unit; use s, min, h or d"))
    if cause := zone_fault(options.time_zone):
        faults.append(Fault("--time-zone", cause))
    return faults


def _load_log(path: Path, options: LogOptions) -> tuple[Grid, int]:
    if path.suffix.lower() == ".xml" or path.is_dir():
        from cotakt_scheduler.formats.b2mml.work_logs import work_log

        return work_log(path, options.time_zone, options.robots), 0
    return load_table(path, columns.with_named(options))


def _plain_grid(grid: Grid, top: int, chosen: dict[str, list[int]], options: LogOptions, where: str) -> Grid:
    """A copy with the usual headers, in which all that is not to be read is blank or headed as a note."""
    header = grid.rows[top]
    wanted = {
        columns.position_of(name, header, where): set(map(fold, values))
        for name, values in options.where.items()
    }
    width = 1 + max(position for positions in chosen.values() for position in positions)
    times = [chosen[name][0] for name in ("start", "end") if name in chosen]
    rows: list[list[Cell]] = [[]] * len(grid.rows)
    for index, given in enumerate(grid.rows[top + 1 :], top + 1):
        if not given or given == header:
            continue
        if any(fold(_text(grid, index, position)) not in values for position, values in wanted.items()):
            continue
        rows[index] = cells = given + [""] * (width - len(given))
        _clear_total(cells, chosen)
        if len(chosen["type"]) > 1:
            parts = [_text(grid, index, position).strip() for position in chosen["type"]]
            cells[chosen["type"][0]] = " / ".join(filter(None, parts))
        for position in times if "date" in chosen else ():
            cells[position] = dates.on_day(cells[chosen["date"][0]], cells[position])
    rows[top] = ["" if is_blank(cell) else "note" for cell in header]
    for name, (position, *_) in chosen.items():
        rows[top][position] = columns.usual_header(name, str(header[position]), options)
    return replace(grid, rows=rows)


def _clear_total(cells: list[Cell], chosen: dict[str, list[int]]) -> None:
    """A row of totals has no agent or type, and is set aside. Its label may stand where a date should."""
    if all(is_blank(cells[chosen[name][0]]) for name in ("agent", "type")):
        cells[:] = ["" if fold(str(cell)) in _TOTALS else cell for cell in cells]


def _note_missing_units(rows: list[Row]) -> None:
    """Among jobs of many units, one with no quantity is not of one unit. With none, it is set aside."""
    counted = {row.values.get("type") for row in rows if row.values.get("quantity", 1) != 1}
    for values in (row.values for row in rows if row.values.get("type") in counted):
        if "standard" not in values or "unit_standard" in values:
            values.setdefault("quantity", 0.0)


def _read_rows(grid: Grid, context: Context) -> list[Row]:
    faults: list[Fault] = []
    rows = read_rows(columns.LOG, grid, context, faults)
    # A log cannot be mended as a plan can. Without that time, its row is set aside unless it has a duration.
    if twice := [fault.field for fault in faults if COMES_TWICE in fault.cause]:
        _log.warning("%s: times in the hour that comes twice are left out (%d)", twice[0], len(twice))
        faults = [fault for fault in faults if COMES_TWICE not in fault.cause]
    if not faults:
        return rows or []
    # One option mends all the faults of its kind, so the first stands for the rest.
    kinds: dict[str | Fault, Fault] = {}
    for fault in faults:
        kinds.setdefault(next((sign for sign in _ADVICE if sign in fault.cause), fault), fault)
    shown = [_with_advice(fault) for fault in islice(kinds.values(), _FAULTS_SHOWN)]
    if more := len(faults) - len(shown):
        shown.append(Fault(grid.place, f"{more:,} more cells cannot be read"))
    raise InputError(shown)


def _with_advice(fault: Fault) -> Fault:
    advice = [advice for sign, advice in _ADVICE.items() if sign in fault.cause]
    return fault._replace(cause=", ".join([fault.cause, *advice]))


def _text(grid: Grid, row: int, position: int) -> str:
    if broken := as_unusable(cell := grid.cell(row, position)):
        raise refusal(broken.cause, grid.where_cell(row + 1, position))
    return text_of(cell) if isinstance(cell, float) and abs(cell) < 1e15 else str(cell)
