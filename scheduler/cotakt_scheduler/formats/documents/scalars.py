"""Single values: strictly as proto3 JSON has them, or as people write them in YAML."""

import re
from datetime import datetime, tzinfo
from decimal import Decimal

from google.protobuf.descriptor import EnumDescriptor

from cotakt_scheduler.formats.documents.tree import mismatch, time_fields
from cotakt_scheduler.formats.literals import dates, durations, instants, numbers, words

_NUMBER = re.compile(r"-?(\d+(\.\d+)?([eE][+-]?\d+)?|Infinity)|NaN", re.ASCII)
_DURATION = re.compile(r"-?\d{1,20}(\.\d{1,9})?s", re.ASCII)
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:?\d\d)", re.ASCII)


class JsonScalars:
    """Each method gives a field's value or raises `ValueError` with the cause."""

    def __init__(self, zone: tzinfo) -> None:
        self._zone = zone

    def text(self, node: object) -> str:
        if not isinstance(node, str):
            raise mismatch(node, "text, in quotes")
        if not node.isascii() and re.search(r"[\ud800-\udfff]", node):
            raise mismatch(node, "whole Unicode characters")
        return node

    def time_of_day(self, node: object) -> str:
        return instants.note_time_of_day(self.text(node), self._zone)

    def date(self, node: object) -> str:
        return self.text(node)

    def flag(self, node: object) -> bool:
        if not isinstance(node, bool):
            raise mismatch(node, "true or false")
        return node

    def real(self, node: object) -> float:
        if type(node) in (int, float) or (isinstance(node, str) and _NUMBER.fullmatch(node)):
            return float(str(node))
        raise mismatch(node, "a number")

    def whole(self, node: object) -> int:
        if type(node) is int and node in numbers.INT32:
            return node
        return numbers.whole_number(self.real(node))

    def choice(self, node: object, enum: EnumDescriptor) -> int:
        if not isinstance(node, str):
            return self.whole(node)
        if node not in enum.values_by_name:
            raise words.unknown_choice(node, enum)
        return int(enum.values_by_name[node].number)

    def duration(self, node: object) -> dict[str, int]:
        if not (isinstance(node, str) and _DURATION.fullmatch(node)):
            raise mismatch(node, 'seconds in quotes with an "s", such as "900s"')
        return time_fields(durations.count_units(Decimal(node[:-1]), 1), signed=True)

    def instant(self, node: object) -> dict[str, int]:
        if not (isinstance(node, str) and _TIMESTAMP.fullmatch(node)):
            raise mismatch(node, 'an instant with its offset, such as "2027-01-31T06:00:00Z"')
        return time_fields(instants.parse_instant(node, self._zone))

    def end(self, node: object) -> dict[str, int]:
        return self.instant(node)


class YamlScalars(JsonScalars):
    """Every scalar arrives as text, and its field says what it is."""

    def __init__(self, zone: tzinfo, order: dates.DateOrder | None = None) -> None:
        super().__init__(zone)
        self._order = order

    def date(self, node: object) -> str:
        return dates.parse_date(_scalar(node, "a date"), self._order).isoformat()

    def time_of_day(self, node: object) -> str:
        return super().time_of_day(instants.parse_time_of_day(_scalar(node, "a time of day")))

    def flag(self, node: object) -> bool:
        return words.parse_flag(_scalar(node, "true or false"))

    def real(self, node: object) -> float:
        return float(numbers.parse_number(_scalar(node, "a number").replace("_", ""), "."))

    def choice(self, node: object, enum: EnumDescriptor) -> int:
        text = _scalar(node, "a name")
        return self.whole(text) if text.isdigit() else words.parse_choice(text, enum)

    def duration(self, node: object) -> dict[str, int]:
        return time_fields(durations.parse_duration(_scalar(node, "a length of time"), "."), signed=True)

    def instant(self, node: object) -> dict[str, int]:
        return time_fields(instants.parse_instant(_scalar(node, "a date and time"), self._zone, self._order))

    def end(self, node: object) -> dict[str, int]:
        """The contract's ends are exclusive, but people's last days are not, so a date alone is unclear."""
        if not instants.has_time(text := _scalar(node, "a date and time")):
            day = dates.parse_date(text, self._order)
            if day < datetime.max.date():
                raise ValueError(
                    f'{day} has no time; write "{day} 24:00" to include that day, or "{day} 00:00"'
                )
        return self.instant(node)


def _scalar(node: object, expected: str) -> str:
    if not isinstance(node, str):
        raise mismatch(node, expected)
    return node
