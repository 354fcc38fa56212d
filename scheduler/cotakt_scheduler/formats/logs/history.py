"""Fitted states as files, and a backtest written beside its log's rows."""

import json
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from cotakt_models.proficiency import Doubt, Estimate, Estimator
from cotakt_models.validation.suggestions import fold
from cotakt_scheduler.formats.documents.json_text import format_json
from cotakt_scheduler.formats.files import read_text, refusal, write_bytes
from cotakt_scheduler.formats.logs.options import LogOptions
from cotakt_scheduler.formats.logs.reader import WorkLog, read_log
from cotakt_scheduler.formats.tables.csv_files import write_csv
from cotakt_scheduler.formats.tables.grid import Cell, Page
from cotakt_scheduler.formats.tables.names import format_name

_ADDED = ["predicted", "low", "high"]


def is_state(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def read_history(path: str | PathLike[str], options: LogOptions | None = None) -> Estimator:
    """The estimator that is fitted to a work log, or read from a fitted state."""
    if not is_state(path := Path(path)):
        return fit(read_log(path, options))[0]
    return parse_state(read_text(path))


def parse_state(text: str) -> Estimator:
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise refusal(f"is not JSON ({error}); fit the log again") from None
    return Estimator.from_state(stored)


def fit(log: WorkLog) -> tuple[Estimator, list[Doubt | None]]:
    """The estimator, which keeps none of the log's rows, and why each job was set aside, if it was."""
    estimator = Estimator(log.families, window=0)
    return estimator, estimator.learn(log.jobs)


def write_state(estimator: Estimator, path: Path) -> None:
    write_bytes(path, format_json(estimator.to_state()).encode())


def write_backtest(log: WorkLog, estimates: Iterable[tuple[int, Estimate | None]], path: Path) -> None:
    """The rows that were read, in the file's order, each with the seconds expected for its job."""
    by_row = {number: estimate for index, estimate in estimates for number in log.rows[index]}
    kept = [position for position, cell in enumerate(log.header) if fold(str(cell)) not in _ADDED]
    rows = [
        [_as_text(log.grid.cell(number - 1, position)) for position in kept]
        + ([f"{seconds:.9g}" for seconds in estimate[:3]] if estimate else ["", "", ""])
        for number, estimate in sorted(by_row.items())
    ]
    headers = [_as_text(log.header[position]) for position in kept]
    write_csv(Page("Backtest", headers + _ADDED, rows), path, for_scripts=True)


def _as_text(cell: Cell) -> Cell:
    """A cell that a spreadsheet would run as a formula goes in quotes."""
    if not isinstance(cell, str) or cell[:1].isalnum() or not cell.strip("-+0123456789.,: "):
        return cell
    return format_name(cell, guard_formulas=True)
