"""Lengths of time, such as `15 min`, `1 h 30 min`, `0:15` and `PT15M`, as nanoseconds."""

import re
from decimal import Decimal

from cotakt_models.validation.audit import NANOS
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.literals.numbers import parse_number

UNITS = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], 60),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], 3600),
    **dict.fromkeys(["d", "day", "days"], 86_400),
}
_LONGEST_SECONDS = 315_576_000_000  # What a protobuf Duration holds.
_LONGEST_TEXT = 100
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(\d+):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?(?: ?h)?")
_ISO = re.compile(r"p(?=.)([\d.,]+d)?(?:t((?:[\d.,]+[hms])+))?")
_PART = re.compile(r"(\d[\d.,]*|[.,]\d+) ?([a-z]+)(?:\.(?!\d))?,? ?")


def parse_duration(text: str, mark: str | None, unit: int | None = None) -> int:
    """A length of time. `unit` is the seconds that a bare number counts, where a header says so."""
    words = " ".join(text.lower().replace("\u2212", "-").split())
    sign = -1 if words.startswith("-") else 1
    words = words.removeprefix("-")
    if len(words) > _LONGEST_TEXT:
        seconds = None
    elif re.fullmatch(r"(\d[\d., ]*|[.,]\d+)(e[+-]?\d+)?", words):
        return count_units(sign * parse_number(words, mark), unit)
    elif clock := _CLOCK.fullmatch(words):
        days, hours, minutes, rest = (Decimal((part or "0").replace(",", ".")) for part in clock.groups())
        seconds = ((days * 24 + hours) * 60 + minutes) * 60 + rest
    else:
        iso = _ISO.fullmatch(words)
        seconds = _sum_parts("".join(iso.groups("")) if iso else words, mark)
    if seconds is None:
        raise ValueError(f'{quote(text)} is not a length of time; write one such as "15 min" or "0:15"')
    return count_units(sign * seconds, 1)


def count_units(count: Decimal, unit: int | None) -> int:
    """The nanoseconds in a number of units. Only zero needs no unit."""
    if count and unit is None:
        raise ValueError(f'{count:g} has no unit; write it as "{count:g} min", or with s, h or d')
    seconds = count * (unit or 0)
    if abs(seconds) > _LONGEST_SECONDS:
        raise ValueError(f"{seconds:g}s is over the limit of 10 years; check its unit")
    return round(seconds * NANOS)


def _sum_parts(words: str, mark: str | None) -> Decimal | None:
    words = re.sub(r"^(\d+ ?h ?[0-5]\d)$", r"\1min", words)
    parts = _PART.findall(words)
    units = [UNITS.get(name, 0) for _, name in parts]
    if not parts or _PART.sub("", words) or not all(units) or units != sorted(set(units), reverse=True):
        return None
    amounts = (parse_number(amount, mark) for amount, _ in parts)
    return sum((amount * unit for amount, unit in zip(amounts, units, strict=True)), Decimal(0))


def format_duration(nanos: int) -> str:
    """The form that `parse_duration` reads back exactly."""
    minutes, rest = divmod(abs(nanos), 60 * NANOS)
    hours, minutes = divmod(minutes, 60)
    seconds = f"{rest // NANOS}.{rest % NANOS:09}".rstrip("0").rstrip(".")
    parts = [f"{hours} h" * bool(hours), f"{minutes} min" * bool(minutes), f"{seconds} s" * bool(rest)]
    return "-" * (nanos < 0) + (" ".join(filter(None, parts)) or "0 s")
