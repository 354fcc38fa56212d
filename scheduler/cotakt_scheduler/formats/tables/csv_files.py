"""CSV files, alone or in a folder."""

import csv
import io
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path

from cotakt_scheduler.formats.files import read_text, refusal, write_bytes
from cotakt_scheduler.formats.tables.grid import Cell, Grid, Page, Source
from cotakt_scheduler.formats.tables.headers import TITLE_ROWS

_DELIMITERS = ",;\t|"


def folder_sources(folder: Path) -> list[Source]:
    return [csv_source(path) for path in csv_paths(folder)]


def csv_paths(folder: Path) -> list[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise refusal(f"cannot read {folder}: {error.strerror}") from None
    return [path for path in paths if path.suffix.lower() in (".csv", ".tsv") and path.name[0] not in ".~"]


def csv_source(path: Path) -> Source:
    return Source(path.stem, path.name, partial(_load, path))


def _load(path: Path, known_headers: Callable[[Sequence[Cell]], int]) -> Grid:
    if not (text := read_text(path)).strip():  # As a failed export leaves it.
        raise refusal(f"{path.name} is empty; export it again, or delete it")
    lines = list(islice(filter(str.strip, io.StringIO(text, newline=None)), TITLE_ROWS))

    def fit(delimiter: str) -> int:
        return max((known_headers(line.split(delimiter)) for line in lines if delimiter in line), default=0)

    grid = Grid(path.name, [], max(_DELIMITERS, key=fit))
    stream = io.StringIO(text, newline="")
    try:
        for cells in csv.reader(stream, delimiter=grid.delimiter or ",", skipinitialspace=True, strict=True):
            grid.rows.append(cells)
    except csv.Error as error:
        cause = f"is not CSV ({error}); close each quote, and double a quote that is inside a cell"
        if "field limit" in str(error):
            cause = (
                f"has a cell of over {csv.field_size_limit():,} characters; close each quote, or shorten it"
            )
        raise refusal(cause, f"{path.name}, row {len(grid.rows) + 1}") from None
    return grid


def write_csv(page: Page, path: Path, *, for_scripts: bool = False) -> None:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
    writer.writerow(page.headers)
    writer.writerows(map(_dumps, cells) for cells in page.rows)
    # Without the mark, Excel takes the file for the computer's legacy code page.
    marked = not (for_scripts and text.getvalue().isascii())
    write_bytes(path, text.getvalue().encode("utf-8-sig" if marked else "utf-8"))


def _dumps(cell: Cell) -> Cell:
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "seconds" if cell.second else "minutes")
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else cell
