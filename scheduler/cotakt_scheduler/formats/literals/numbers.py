"""Numbers, with either decimal mark and with or without grouped thousands."""

import re
from collections.abc import Iterable
from decimal import Decimal

from cotakt_models.validation.suggestions import quote

_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([,.'\u2019 \xa0\u202f])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d+)?")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_CLEAR_MARK = re.compile(r"[+-]?(?:\d+([.,])(?:\d{1,2}|\d{4,})|0([.,])\d+)")
_LONGEST = 100
INT32 = range(-(2**31), 2**31)


def decimal_mark(texts: Iterable[str], default: str | None) -> str | None:
    """The decimal mark that some numbers show, or None if they show both."""
    marks = {match[1] or match[2] for text in texts if (match := _CLEAR_MARK.fullmatch(text.strip()))}
    return default if not marks else marks.pop() if len(marks) == 1 else None


def parse_number(text: str, mark: str | None, *, whole: bool = False) -> Decimal:
    """A number. `mark` is the file's decimal mark where known, which settles one such as 1.234."""
    digits = text.strip().replace("\u2212", "-")
    if (either := _EITHER_WAY.fullmatch(digits)) and either[1] != mark:
        if not (mark and whole):
            thousands = digits.replace(either[1], "")
            raise ValueError(
                f"{quote(text)} could be {thousands} or a decimal; write {thousands} or {digits}0"
            )
        digits = digits.replace(either[1], "")
    elif not either and (grouped := _GROUPED.fullmatch(digits)):
        digits = grouped[1].replace(grouped[2], "") + (grouped[3] or "")
    if len(digits) > _LONGEST or not _PLAIN.fullmatch(digits):
        raise ValueError(f"{quote(text)} is not a number; write one such as {'3' if whole else '2.5'}")
    return Decimal(digits.replace(",", "."))


def whole_number(number: Decimal | float) -> int:
    if not INT32.start <= number < INT32.stop or number != int(number):
        raise ValueError(f"{number} is not a whole number up to {INT32.stop - 1:,}; correct it")
    return int(number)
