"""The options that describe a work log, and the account of what was read from it."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cotakt_scheduler.cli import summary, terminal
from cotakt_scheduler.cli.option_groups import option_group
from cotakt_scheduler.formats.logs.options import LogOptions

if TYPE_CHECKING:
    from cotakt_models.proficiency import Doubt
    from cotakt_scheduler.formats.logs.reader import WorkLog

_PANEL = "Reading the log"
_ROWS_SHOWN = 10

Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=HEADER",
        help="Where to read a field: agent, type, duration, start, end, quantity, standard and more.",
        rich_help_panel=_PANEL,
    ),
]
Unit = Annotated[
    str | None,
    typer.Option(metavar="s|min|h", help="For durations whose header has no unit.", rich_help_panel=_PANEL),
]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="HEADER=VALUE", help="Read only the rows with this value.", rich_help_panel=_PANEL),
]
DayFirst = Annotated[
    bool | None,
    typer.Option(
        "--day-first/--month-first", help="For 01/02/2027, if no other date shows it.", rich_help_panel=_PANEL
    ),
]
TimeZone = Annotated[
    str,
    typer.Option(
        metavar="ZONE", help="Of times with no offset.", show_default="the problem's", rich_help_panel=_PANEL
    ),
]
Robots = Annotated[
    list[str] | None,
    typer.Option("--robot", metavar="AGENT", help="An agent that does not learn.", rich_help_panel=_PANEL),
]


def log_options(
    columns: Columns = None,
    unit: Unit = None,
    where: Where = None,
    day_first: DayFirst = None,
    time_zone: TimeZone = "",
    robots: Robots = None,
) -> LogOptions:
    fields = {
        name.lower().replace("-", "_"): headers for name, headers in _pairs(columns, "--column").items()
    }
    return LogOptions(fields, unit, _pairs(where, "--where"), day_first, time_zone, robots or ())


with_options = option_group("options", log_options)


def read(path: Path, options: LogOptions) -> "WorkLog":
    from cotakt_scheduler.formats.logs.reader import read_log

    terminal.show_warnings()
    with terminal.faults_in(path):
        return read_log(path, options)


def print_account(
    path: Path, log: "WorkLog", doubts: Sequence["Doubt | None"], every_row: bool = False
) -> None:
    """Which columns were read, and which rows were set aside and why."""
    terminal.say(f"{path}: learnt from {doubts.count(None):,} of {len(doubts):,} jobs", style="bold")
    read_from = (f"{name}={' / '.join(headers)}" for name, headers in log.read_from.items())
    summary.print_entry("Columns", ", ".join(read_from))
    rows: defaultdict[Doubt | None, list[int]] = defaultdict(list)
    for numbers, doubt in zip(log.rows, doubts, strict=True):
        rows[doubt] += numbers
    lines = [f"{doubt}: {_listed(log, sorted(rows[doubt]), every_row)}" for doubt in rows if doubt]
    summary.print_entry("Set aside", *lines, style="yellow")


def _listed(log: "WorkLog", numbers: list[int], every_row: bool) -> str:
    shown = numbers if every_row else numbers[:_ROWS_SHOWN]
    more = f" and {len(numbers) - len(shown):,} more" if len(shown) < len(numbers) else ""
    if log.grid.sequels:
        return "; ".join(map(log.grid.where, shown)) + more
    return f"row{'s' * (len(numbers) > 1)} {', '.join(map(str, shown))}{more}"


def _pairs(texts: list[str] | None, option: str) -> dict[str, list[str]]:
    pairs = defaultdict(list)
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not equals:
            raise typer.BadParameter(f"{text!r} has no '='.", param_hint=option)
        pairs[name.strip()].append(value.strip())
    return dict(pairs)
