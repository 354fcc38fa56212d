"""Turns a tree into a message's fields, and notes every fault on the way.

Protobuf's own `json_format` stops at the first fault and takes several times as long.
"""

from base64 import b64decode
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from cotakt_models.errors import Fault
from cotakt_models.validation.suggestions import Suggester, quote
from cotakt_scheduler.formats.documents.scalars import JsonScalars
from cotakt_scheduler.formats.documents.tree import DuplicateKeys, Tree, mismatch

# The holder's place and one step from it: cheap to make, and spelt out only for a fault.
Place = tuple["Place", str | int | tuple[str]] | None
Reader = Callable[[Any, Place], Any]
_ENDS = {"end_time", "due_time", "deadline", "repeat_until"}
_TIMES_OF_DAY = {
    f"cotakt.v1.{kind}.{end}" for kind in ("Shift", "Break", "Arrivals") for end in ("start", "end")
}


class _Field(NamedTuple):
    name: str
    read: Reader


class Decoder:
    """Reads what it can. `unread` lists the paths of the values that it had to leave out."""

    def __init__(self, scalars: JsonScalars) -> None:
        self.faults: list[Fault] = []
        self.unread: list[str] = []
        self._scalars = scalars
        self._readers: dict[Descriptor, Reader] = {}

    def decode(self, tree: Tree, kind: type[Message]) -> Tree:
        """The arguments for the message's constructor."""
        descriptor: Any = kind.DESCRIPTOR
        fields: Tree = self._message_reader(descriptor)(tree, None)
        return fields

    def _refuse(self, place: Place, cause: object) -> None:
        self.faults.append(Fault(_path(place), str(cause)))
        self.unread.append(_path(place))

    def _message_reader(self, descriptor: Descriptor) -> Reader:
        if known := self._readers.get(descriptor):
            return known
        fields: dict[str, _Field] = {}
        names = Suggester([field.json_name for field in descriptor.fields])
        rivals = [{field.name for field in one.fields} for one in descriptor.oneofs if len(one.fields) > 1]

        def guess(key: str, node: Tree, place: Place) -> _Field | None:
            """Read on as if the nearest name were written, so that the faults behind it show too."""
            listing = ", ".join(field.json_name for field in descriptor.fields)
            advice = names.advice(key, f"remove it or use one of {listing}")
            step = key if key.isidentifier() else quote(key)
            self.faults.append(Fault(_path((place, step)), f"unknown field {quote(key)}; {advice}"))
            meant = fields.get(names.closest(key) or "")
            return None if any(fields.get(given) is meant for given in node) else meant

        def read(node: object, place: Place) -> Tree | None:
            if not isinstance(node, dict):
                self._refuse(place, mismatch(node, f"an object with the fields of a {descriptor.name}"))
                return None
            values: Tree = {}
            for key, child in node.items():
                field = fields.get(key) or guess(key, node, place)
                if field is None:
                    continue
                name, read_field = field
                if name in values or (type(node) is DuplicateKeys and key in node.repeated):
                    self._refuse((place, name), "is given twice; keep one")
                if child is not None:
                    values[name] = read_field(child, (place, name))
            for group in rivals:
                if len(given := sorted(group & values.keys())) > 1:
                    self._refuse(place, f"has both {given[0]} and {given[1]}; keep one")
            return values

        self._readers[descriptor] = read  # First, since a message may hold its own kind.
        for field in descriptor.fields:
            fields[field.name] = fields[field.json_name] = _Field(field.name, self._field_reader(field))
        return read

    def _field_reader(self, field: FieldDescriptor) -> Reader:
        entry = field.message_type
        if entry and entry.GetOptions().map_entry:
            return partial(self._read_map, self._value_reader(entry.fields_by_name["value"]))
        if field.is_repeated:
            blank: object = {} if entry else 0 if field.enum_type else ""
            return partial(self._read_list, self._value_reader(field), blank)
        return self._value_reader(field)

    def _read_list(self, read: Reader, blank: object, node: object, place: Place) -> list[Any] | None:
        if not isinstance(node, list):
            self._refuse(place, mismatch(node, "a list, in square brackets"))
            return None
        values = [read(child, (place, index)) for index, child in enumerate(node)]
        # A blank keeps the later entries at their indices.
        return [blank if value is None else value for value in values] if self.unread else values

    def _read_map(self, read: Reader, node: object, place: Place) -> Tree | None:
        if not isinstance(node, dict):
            self._refuse(place, mismatch(node, "an object of names and numbers"))
            return None
        for key in node.repeated if isinstance(node, DuplicateKeys) else ():
            self._refuse((place, (key,)), "is given twice; keep one")
        values = {}
        for key, child in node.items():
            entry = (place, (key,))
            if (value := read(child, entry)) is not None:
                try:
                    values[self._scalars.text(key)] = value
                except ValueError as error:
                    self._refuse(entry, error)
        return values

    def _value_reader(self, field: FieldDescriptor) -> Reader:
        parse = self._scalar_parser(field)
        if parse is None:
            assert field.message_type
            return self._message_reader(field.message_type)
        parsed: dict[str, Any] = {}

        def read(node: object, place: Place) -> Any:
            try:
                if type(node) is not str:
                    return parse(node)
                if node not in parsed:
                    parsed[node] = parse(node)
                return parsed[node]
            except ValueError as error:
                self._refuse(place, error)
                return None

        return read

    def _scalar_parser(self, field: FieldDescriptor) -> Callable[[object], Any] | None:
        scalars = self._scalars
        if field.message_type and field.message_type.name == "Timestamp" and field.name in _ENDS:
            return scalars.end
        if field.message_type:
            return {"Duration": scalars.duration, "Timestamp": scalars.instant}.get(field.message_type.name)
        if field.name == "days_off":
            return scalars.date
        if field.enum_type:
            return partial(scalars.choice, enum=field.enum_type)
        by_type: dict[int, Callable[[object], Any]] = {
            field.TYPE_STRING: scalars.time_of_day if field.full_name in _TIMES_OF_DAY else scalars.text,
            field.TYPE_BOOL: scalars.flag,
            field.TYPE_DOUBLE: scalars.real,
            field.TYPE_INT32: scalars.whole,
            field.TYPE_BYTES: lambda node: b64decode(scalars.text(node), validate=True),
        }
        return by_type[field.type]


def _path(place: Place) -> str:
    if place is None:
        return ""
    holder, step = place
    if isinstance(step, str):
        return f"{_path(holder)}.{step}" if holder else step
    return f"{_path(holder)}[{step if isinstance(step, int) else quote(step[0])}]"
