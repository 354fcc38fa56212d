"""The columns of a work log, and which of a file's many columns they are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cotakt.v1 import Agent
from cotakt_models.errors import Fault, InputError
from cotakt_models.validation.suggestions import Suggester, fold, quote
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.formats.literals.durations import UNITS
from cotakt_scheduler.formats.logs.options import LogOptions
from cotakt_scheduler.formats.tables.cells import DURATION, INSTANT, REAL, TEXT, CellKind, choice
from cotakt_scheduler.formats.tables.grid import Cell
from cotakt_scheduler.formats.tables.headers import split_unit
from cotakt_scheduler.formats.tables.schema import Column, Table


def _column(header: str, field: str, kind: CellKind, aliases: str = "") -> Column:
    return Column(header, field, kind, aliases=tuple(filter(None, aliases.split(", "))))


# Where a file has several of a column's names, the first listed is read.
LOG = Table(
    "Log",
    "",
    (
        _column(
            "agent",
            "agent",
            TEXT,
            "worker, operator, employee, person, worker id, operator id, employee id, staff id, staff, "
            "staff member, staff name, surgeon, nurse, clinician, resource, machine, "
            "theatre, operating room, or suite",
        ),
        _column(
            "type",
            "type",
            TEXT,
            "task type, activity, operation, procedure, task name, task, "
            "operation code, procedure code, cpt code, opcs code",
        ),
        _column(
            "duration",
            "duration",
            DURATION,
            "seconds, worked, time worked, actual time, minutes, hours, activity duration",
        ),
        _column("start", "start", INSTANT, "start time, started, start timestamp, clock in"),
        _column(
            "end",
            "end",
            INSTANT,
            "end time, ended, finished, finish, finish time, complete timestamp, clock out, timestamp",
        ),
        _column("date", "date", INSTANT),
        _column("quantity", "quantity", REAL, "qty, units, qty completed, quantity completed"),
        _column("standard", "standard", DURATION, "standard time, standard duration"),
        _column("unit standard", "unit_standard", DURATION, "standard per unit, unit duration"),
        _column("kind", "kind", choice(Agent.Kind.DESCRIPTOR), "agent kind"),
        _column("family", "family", TEXT, "type family"),
        _column("experience", "experience", REAL),
        _column("task id", "task id", TEXT),
        _column("status", "status", TEXT),
        _column("id", "id", TEXT, "report id, event id"),
    ),
)
FIELDS = {column.field.replace(" ", "_"): column for column in LOG.columns}


def with_named(options: LogOptions) -> Table:
    """The table with the user's own headers too, by which its header row and delimiter are found."""
    named = tuple(header for headers in options.columns.values() for header in headers)
    return replace(LOG, columns=(*LOG.columns, Column("agent", "agent", TEXT, aliases=named)))


def choose(header: Sequence[Cell], options: LogOptions, where: str) -> dict[str, list[int]]:
    """The positions that each field is read from."""
    chosen = {
        name: [position_of(each, header, where) for each in named] for name, named in options.columns.items()
    }
    for name, column in FIELDS.items():
        if name not in chosen:
            taken = {position for positions in chosen.values() for position in positions}
            if usual := [position for position in _usual(column, header) if position not in taken]:
                chosen[name] = usual[:1]
    missing = [name for name in ("agent", "type") if name not in chosen]
    if "duration" not in chosen and not {"start", "end"} <= chosen.keys():
        missing.append("duration")
    if missing:
        advice = 'no column holds the {0}; name one with --column {0}=HEADER, or head it "{0}"'
        causes = [
            advice.format(name) + ', or give "start" and "end"' * (name == "duration") for name in missing
        ]
        raise InputError(Fault(where, cause) for cause in [*causes, listed_columns(header)])
    return chosen


def position_of(name: str, header: Sequence[Cell], where: str) -> int:
    names = [str(cell).strip() for cell in header]
    exact = [position for position, each in enumerate(names) if each == name]
    if found := exact or [position for position, each in enumerate(names) if fold(each) == fold(name)]:
        return found[0]
    advice = Suggester(names).advice(name, listed_columns(header))
    raise refusal(f"there is no column {quote(name)}; {advice}", where)


def usual_header(name: str, written: str, options: LogOptions) -> str:
    """The header under which the table reader takes a column for that field, in the right unit."""
    column = FIELDS[name]
    if column.kind is not DURATION:
        return column.field
    words = "".join(each if each.isalpha() else " " for each in written.lower()).split()
    stated = next((word for word in words[::-1] if word in UNITS), None)
    if bracketed := split_unit(LOG, written)[1]:
        stated = bracketed
    return f"{column.field} ({unit})" if (unit := stated or options.unit) else column.field


def listed_columns(header: Sequence[Cell]) -> str:
    return f"the columns are {', '.join(quote(str(cell).strip()) for cell in header[:40])}"


def _usual(column: Column, header: Sequence[Cell]) -> Iterator[int]:
    for name in map(fold, (column.header, column.field, *column.aliases)):
        yield from (position for position, cell in enumerate(header) if fold(str(cell)) == name)
    yield from (position for position, cell in enumerate(header) if split_unit(LOG, str(cell))[0] is column)
