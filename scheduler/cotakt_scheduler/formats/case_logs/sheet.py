"""A log's cells by column. Each distinct cell is read once, so that a million rows take seconds."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cotakt_models.validation.audit import NANOS
from cotakt_models.validation.suggestions import fold, quote
from cotakt_scheduler.formats.case_logs.fields import words_of
from cotakt_scheduler.formats.case_logs.log import Floats, on_clock
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.formats.literals.dates import DateOrder, is_unclear, parse_date
from cotakt_scheduler.formats.literals.durations import UNITS
from cotakt_scheduler.formats.literals.instants import parse_instant
from cotakt_scheduler.formats.literals.numbers import decimal_mark
from cotakt_scheduler.formats.logs.options import LogOptions
from cotakt_scheduler.formats.tables.cells import DURATION, REAL, Context
from cotakt_scheduler.formats.tables.grid import ERRORS, Cell, Grid, UnusableCell
from cotakt_scheduler.support.wording import counted

DAY = 86_400
UNREADABLE_SHARE = 0.05  # With more of a column's cells unreadable, it is the column that is wrong.
_SAMPLE, _ROWS_SHOWN = 200, 5
_NOTHING = {"", "-", "--", "?", "n/a", "na", "nan", "nat", "null", "none", "missing", "unknown", "\\n"}
_NOTHING |= {each.lower() for each in ERRORS}
_TIME = re.compile(
    r"(?<![\d:+])(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)?( ?[ap]\.?m\.?)? ?(z|utc|gmt|(?:utc|gmt)?[+-][\d:]+)?$",
    re.I,
)
_SERIAL = re.compile(r"[3-6]\d{4}([.,]\d{3,})?")  # Days since 1900, as a spreadsheet counts them.
_SERIAL_OF_1970 = 25_569
_AMBIGUOUS = re.compile("the order given|or a decimal")
_UNKNOWN = (np.nan, np.nan, np.nan)
Mask = NDArray[np.bool_]


class Times(NamedTuple):
    seconds: Floats  # On the site's clock.
    offsets: Floats  # From UTC, as written. NaN where none is.
    undated: Mask  # Whether the day is that of another column.


class Sheet:
    def __init__(self, grid: Grid, top: int, options: LogOptions) -> None:
        """Takes the grid's rows away from it."""
        self._grid, self._options, head = grid, options, grid.rows[top]
        self.header = [unicodedata.normalize("NFKC", str(cell)).strip() for cell in head]
        self.where = grid.where(top + 1)
        kept = [at for at in range(top + 1, len(grid.rows)) if any(cells := grid.rows[at]) and cells != head]
        self.numbers = np.array(kept, int) + 1
        self._cells = pd.DataFrame([grid.rows[at][: len(head)] for at in kept], dtype=object)
        self._cells = self._cells.reindex(columns=range(len(head)))
        self._distinct: dict[int, tuple[NDArray[np.intp], list[Cell]]] = {}
        self._order = DateOrder(self._dates, options.day_first)
        self._day = cache(lambda text: (parse_date(text, self._order) - date(1970, 1, 1)).days * DAY)
        self.remarks: list[str] = []
        grid.rows = []

    def keep(self, rows: Mask) -> None:
        self._cells, self.numbers, self._distinct = self._cells[rows], self.numbers[rows], {}

    def set_aside(self, numbers: Any, why: str) -> None:
        """Notes the rows with these numbers."""
        if len(numbers := np.unique(numbers)):
            shown = [self._grid.where(number) for number in numbers[:_ROWS_SHOWN]]
            shown = shown if self._grid.sequels else [f"row {number}" for number in numbers[:_ROWS_SHOWN]]
            more = " and more" * (len(numbers) > _ROWS_SHOWN)
            self.remarks.append(f"{counted(len(numbers), 'row')} {why} ({', '.join(shown)}{more}).")

    def texts(self, position: int) -> NDArray[np.object_]:
        """Spellings that differ only in letter case and spaces become the commonest of them."""
        codes, cells = self._factorised(position)
        texts = [_text(cell) for cell in cells]
        usual: dict[str, str] = {}
        for at in np.argsort(-np.bincount(codes, minlength=len(cells)), kind="stable"):
            usual.setdefault(texts[at].casefold(), texts[at])
        return np.array([usual[text.casefold()] for text in texts], object)[codes]

    def holds_times(self, position: int) -> bool:
        """Whether most of its cells have a time of day."""
        sample = [cell for cell in self._factorised(position)[1][:_SAMPLE] if _text(cell)]
        timed = [
            isinstance(cell, datetime | time)
            or bool(
                _TIME.search(text := str(cell).strip()) or ((serial := _SERIAL.fullmatch(text)) and serial[1])
            )
            for cell in sample
        ]
        return 2 * sum(timed) > len(sample)

    def times(self, position: int, dated_by: int | None = None) -> Times:
        day, second, offset = self._read(position, self._time_parts, _UNKNOWN).T
        undated = np.isnan(day) & ~np.isnan(second)
        if undated.any():
            name = fold(self.header[position]).replace("time", "date")
            own = [at for at, each in enumerate(self.header) if fold(each) == name and at != position]
            if own or dated_by is not None:
                days = self._read(own[0] if own else dated_by or 0, self._time_parts, _UNKNOWN)[:, 0]
                day, undated = np.where(undated, days, day), undated & (not own)
            elif undated.mean() > UNREADABLE_SHARE:
                cause = "has a time but no date; name the column of dates with --column date=HEADER"
                raise refusal(cause, self._grid.where_cell(self.numbers[undated][0], position))
        seconds, known = day + np.nan_to_num(second), ~np.isnan(offset)
        if self._options.time_zone and known.any():
            sane = known & (seconds > 0) & (seconds < 2**33)
            shown = on_clock((seconds - offset)[sane], self._options.time_zone)
            offset[sane] += shown - seconds[sane]
            seconds[sane] = shown
        return Times(seconds, offset, undated)

    def has_times_of_day(self, position: int) -> bool:
        return bool(np.nansum(self._read(position, self._time_parts, _UNKNOWN)[:, 1]))

    def durations(self, position: int, unit: int | None) -> Floats:
        """`unit` is the seconds that a bare number counts."""
        context = Context(decimal_mark=self._decimal_mark(position), unit=unit)

        def seconds(cell: Cell) -> float:
            length = DURATION.read(cell, context)
            return float(length.get("seconds", 0) + length.get("nanos", 0) / NANOS)

        return self._read(position, seconds, np.nan)

    def stated_unit(self, position: int) -> int | None:
        """By the header, or else by the user."""
        words = [*words_of(self.header[position])[::-1], (self._options.unit or "").lower()]
        return next((UNITS[word] for word in words if word in UNITS), None)

    def reals(self, position: int) -> Floats:
        context = Context(decimal_mark=self._decimal_mark(position))
        return self._read(position, lambda cell: REAL.read(cell, context), np.nan)

    def _decimal_mark(self, position: int) -> str | None:
        texts = (cell for cell in self._factorised(position)[1] if isinstance(cell, str))
        return decimal_mark(texts, None if self._grid.delimiter == ";" else ".")

    def _factorised(self, position: int) -> tuple[NDArray[np.intp], list[Cell]]:
        if position not in self._distinct:
            codes, cells = pd.factorize(self._cells[position].to_numpy(object), use_na_sentinel=False)
            self._distinct[position] = codes, list(cells)
        return self._distinct[position]

    def _read(self, position: int, read: Callable[[Cell], Any], unknown: Any) -> Floats:
        """A few cells that cannot be read count as empty. Raises InputError for many, or an unclear one."""
        codes, cells = self._factorised(position)
        values, causes = np.full((len(cells), *np.shape(unknown)), np.nan), {}
        is_filled = np.array([bool(_text(cell)) for cell in cells], bool)
        for at in np.flatnonzero(is_filled).tolist():
            try:
                values[at] = read(cells[at])
            except ValueError as error:
                causes[at] = str(error)
        if causes:
            bad = np.isin(codes, list(causes))
            unclear = [at for at, cause in causes.items() if is_unclear(cause) or _AMBIGUOUS.search(cause)]
            if unclear or bad.sum() > max(
                len(causes) < is_filled.sum(), UNREADABLE_SHARE * is_filled[codes].sum()
            ):
                first = unclear[0] if unclear else next(iter(causes))
                cause = causes[first] + ", or give --day-first or --month-first" * is_unclear(causes[first])
                cause += ", or give --unit" * ("has no unit" in cause)
                raise refusal(cause, self._grid.where_cell(self.numbers[codes == first][0], position))
            self.set_aside(
                self.numbers[bad], f"had a cell under {quote(self.header[position])} that cannot be read"
            )
            for at in causes:
                cells[at] = ""
        return values[codes]

    def _time_parts(self, cell: Cell) -> tuple[float, float, float]:
        """The seconds of its day, of its time of day and of its offset."""
        if isinstance(cell, timedelta):
            return np.nan, cell.total_seconds(), np.nan
        if _SERIAL.fullmatch(text := _text(cell)):
            days, second = divmod(round((float(text.replace(",", ".")) - _SERIAL_OF_1970) * DAY), DAY)
            return days * DAY, second, np.nan
        if not isinstance(cell, str | date | time):
            raise ValueError(f"holds {cell}, which is not a date or a time; write it as 2027-01-31 06:00")
        if not (match := _TIME.search(text, max(0, len(text) - 40))):
            return self._day(text), np.nan, np.nan
        day = text[: match.start()].removesuffix("T").removesuffix(" at ").rstrip(", ")
        second = _second_of_day(match[1] + (match[2] or ""))
        offset = -_second_of_day(f"00:00 {match[3]}") if match[3] else np.nan
        return self._day(day) if day else np.nan, second, offset

    def _dates(self) -> Iterator[str]:
        for position in range(len(self.header)):
            if self.holds_times(position) or "date" in fold(self.header[position]):
                cells = self._factorised(position)[1]
                yield from dict.fromkeys(_TIME.sub("", cell) for cell in cells if isinstance(cell, str))


@cache
def _second_of_day(text: str) -> int:
    try:
        return parse_instant(f"1970-01-01 {text}", UTC) // NANOS
    except ValueError:
        raise ValueError(f"{quote(text)} is a time that no clock shows; correct it") from None


def _text(cell: Cell) -> str:
    if isinstance(cell, str):
        text = " ".join(
            (cell if cell.isascii() else unicodedata.normalize("NFKC", cell)).replace("\0", "").split()
        )
    elif cell is None or isinstance(cell, UnusableCell):
        text = ""
    else:
        text = f"{cell:.15g}" if isinstance(cell, float) else str(cell)
    return "" if len(text) < 9 and text.lower() in _NOTHING else text
