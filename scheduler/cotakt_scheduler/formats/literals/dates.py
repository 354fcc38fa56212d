"""Dates. One such as 05/06/2027 is read in the order that its column or its file shows."""

import re
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from cotakt_models.validation.suggestions import fold, quote

SWAPPED = "could have its day and month swapped"
YEAR_UNCLEAR = "could begin or end with its year"
ORDERS = {True: "day first", False: "month first"}
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name[:length]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, 9)
}
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_DATE = re.compile(r"(\d+|[a-z]+)(?:st|nd|rd|th)?[-/., ]+(\d+|[a-z]+)(?:st|nd|rd|th)?[-/., ]+(\d+)\.?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/., ])[-/., ]*(\d\d?)[-/., ]+(\d{4}|\d\d)(?![\d:])")
_MIDNIGHT = re.compile(r"[ T](0?0:00(:00)?|12:00(:00)? AM)$")
_LONGEST_TEXT = 100


class _Figures(NamedTuple):
    """A date in figures alone that does not begin with a four-digit year."""

    text: str
    separator: str
    first: str
    second: str
    year: str

    @classmethod
    def of(cls, text: str) -> "_Figures | None":
        match = _YEAR_LAST.match(tidy(text))
        return cls(text, match[2], match[1], match[3], match[4]) if match else None

    def readings(self) -> dict[bool, date]:
        """The possible dates, keyed by whether the day is first."""
        both = {
            True: _day(self.year, self.second, self.first),
            False: _day(self.year, self.first, self.second),
        }
        return {day_first: day for day_first, day in both.items() if day}

    def year_first(self) -> date | None:
        return _day(self.first, self.second, self.year) if len(self.first) == len(self.year) else None


class DateOrder:
    """What some dates show of the order of their parts. They are looked at only once a date is unclear.

    Only dates with the same separator speak for each other. Where they show no order, `wider` is asked.
    """

    def __init__(
        self,
        texts: Callable[[], Iterable[object]] = tuple,
        day_first: bool | None = None,
        wider: "DateOrder | None" = None,
    ) -> None:
        self._texts, self._day_first, self._wider = texts, day_first, wider

    def within(self, texts: Callable[[], Iterable[object]]) -> "DateOrder":
        """The order for some of its dates, such as a column of a file."""
        return DateOrder(texts, self._day_first, self)

    def read(self, figures: _Figures) -> date | None:
        readings, text = figures.readings(), quote(figures.text)
        if not readings:
            return None
        if self._day_first is not None:
            if self._day_first not in readings:
                raise ValueError(f"{text} is not {ORDERS[self._day_first]}; correct it, or the order given")
            return readings[self._day_first]
        if (
            (other := figures.year_first())
            and other not in readings.values()
            and self._year_may_lead(figures)
        ):
            raise ValueError(f"{text} {YEAR_UNCLEAR}; write the year with four digits")
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        if len(shown := self._shown_for(figures.separator)) == 1:
            return readings[next(iter(shown))]
        conflict = " and ".join(f"{quote(each)} is {ORDERS[order]}" for order, each in shown.items())
        choices = " or ".join(map(str, sorted(readings.values())))
        raise ValueError(f"{text} {SWAPPED}{f', as {conflict}' * bool(shown)}; write the date as {choices}")

    def _shown_for(self, separator: str) -> dict[bool, str]:
        own = self._shown.get(separator, {})
        return own if own or not self._wider else self._wider._shown_for(separator)

    def _year_may_lead(self, figures: _Figures) -> bool:
        if self._wider:
            return self._wider._year_may_lead(figures)
        return self._year_first.get(figures.separator, figures.separator == "-")

    @cached_property
    def _figures(self) -> dict[str, list[_Figures]]:
        """Each distinct date, by its separator."""
        distinct: dict[str, dict[tuple[str, ...], _Figures]] = {}
        for text in dict.fromkeys(each for each in self._texts() if isinstance(each, str)):
            if (figures := _Figures.of(text)) and figures.readings():
                distinct.setdefault(figures.separator, {}).setdefault(figures[2:], figures)
        return {separator: list(found.values()) for separator, found in distinct.items()}

    @cached_property
    def _shown(self) -> dict[str, dict[bool, str]]:
        """The first date that can only be read in each order, by separator."""
        shown: dict[str, dict[bool, str]] = {}
        for separator, found in self._figures.items():
            for figures in found:
                if len(readings := figures.readings()) == 1:
                    shown.setdefault(separator, {}).setdefault(next(iter(readings)), figures.text)
        return shown

    @cached_property
    def _year_first(self) -> dict[str, bool]:
        return {separator: _suits_year_first(found) for separator, found in self._figures.items()}


def parse_date(text: str, order: DateOrder | None = None) -> date:
    return date_in(tidy(text), text, order)


def date_in(words: str, text: str, order: DateOrder | None) -> date:
    """The date that `words`, the tidied start of `text`, spell."""
    day = None
    if match := _DATE.fullmatch(words):
        first, second, third = match.groups()
        if len(first) == 4 and first.isdigit():
            day = _day(first, second, third)
        elif first in _MONTHS or second in _MONTHS:
            day = _day(third, first, second) if first in _MONTHS else _day(third, second, first)
        elif figures := _Figures.of(words):
            day = (order or DateOrder()).read(figures._replace(text=text)) if figures.year == third else None
    if not day:
        raise ValueError(f"{quote(text)} is not a date; write it as 2027-01-31 06:00")
    return day


def parse_order(text: str) -> bool:
    """Whether the day is first."""
    known = {"dayfirst": True, "dmy": True, "monthfirst": False, "mdy": False}
    if (day_first := known.get(fold(text))) is None:
        raise ValueError(f'{quote(text)} is not an order of dates; write "day first" or "month first"')
    return day_first


def readings_of(text: str) -> list[date]:
    """The dates that a text which begins with day and month in figures can be."""
    return list(figures.readings().values()) if (figures := _Figures.of(text)) else []


def is_unclear(cause: str) -> bool:
    """Whether giving the order of dates would mend a fault."""
    return SWAPPED in cause or YEAR_UNCLEAR in cause


def without_midnight(text: str) -> str:
    """A date without the time 00:00 that a spreadsheet may add."""
    return _MIDNIGHT.sub("", text.strip())


def tidy(text: str) -> str:
    """In lower case, with single spaces and no weekday."""
    return _WEEKDAY.sub("", " ".join(text.lower().split())[:_LONGEST_TEXT])


def _day(year: str, month: str, day: str) -> date | None:
    """A two-digit year is in this century."""
    try:
        number = {2: 2000, 4: 0}[len(year)] + int(year)
        return date(number, _MONTHS.get(month) or int(month), int(day))
    except (KeyError, ValueError, OverflowError):
        return None


def _suits_year_first(found: list[_Figures]) -> bool:
    """Whether the dates lie far closer together with the year first, as 27/03/14 and 27/03/15 do.

    A lone date with hyphens is as likely to be either.
    """
    leading = [day for figures in found if (day := figures.year_first())]
    if len(leading) < len(found):
        return False
    if len(found) == 1:
        return found[0].separator == "-"
    return span(leading) < span([min(figures.readings().values()) for figures in found]) - timedelta(300)


def span(days: list[date]) -> timedelta:
    return max(days) - min(days)
