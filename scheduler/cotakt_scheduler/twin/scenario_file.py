"""A model as a YAML file to read and edit: a line for each team and step, and what it rests on."""

import math
import textwrap
from collections.abc import Iterator
from typing import Any

import yaml
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from cotakt_models.validation.audit import nanoseconds
from cotakt_scheduler.formats.documents.encoding import encode
from cotakt_scheduler.formats.literals.durations import format_duration
from cotakt_scheduler.twin.models import Model

WIDTH = 120
_FIRST = ("name", "days", "plain", "measuring", "rule", "site")
_GUIDE = (
    "A step's length is its mode's `duration`, which is the median where it has a `spread`. If it has a "
    "`time`, "
    "that is how long it really takes. A team's `count` is its places on that shift, and its `turnover` is "
    "lost after each task. A step's `wait` needs nobody. Under `then`, the branch with no `share` takes "
    "the rest, and one with no `step` ends the case."
)


def scenario_text(model: Model) -> str:
    notes = {"Measured": model.measured, "Calibration": model.calibration, "Assumed": model.assumed}
    lines = _comment(f"Fitted to {model.source}, {model.fitted}. {_GUIDE}", "# ", "# ")
    for heading, own in notes.items():
        lines += ["#", f"# {heading}:"] * bool(own) + [
            line for each in own for line in _comment(each, "# - ", "#   ")
        ]
    for key, value in _tree(model.scenario).items():
        lines += [""] * (key in ("name", "site", "teams", "jobs", "lists"))
        lines += _field(key, value, "", (key,), model.remarks)
    return "\n".join(lines) + "\n"


def _comment(text: str, first: str, rest: str) -> list[str]:
    safe = "".join(each if each.isprintable() else " " for each in text)
    return textwrap.wrap(safe, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)


def _tree(message: Message) -> dict[str, Any]:
    """As `encode`, but with lengths of time and weekdays as people write them."""
    tree = encode(message)
    for field, value in message.ListFields():
        kind = field.message_type or field.enum_type
        if (
            kind
            and kind.name != "Timestamp"
            and not (field.message_type and field.message_type.GetOptions().map_entry)
        ):
            plain = tree[field.json_name]
            tree[field.json_name] = (
                [_value(field, *pair) for pair in zip(value, plain, strict=True)]
                if field.is_repeated
                else _value(field, value, plain)
            )
    first = _FIRST if message.DESCRIPTOR.name == "Scenario" else ("id",)
    return {key: tree[key] for key in first if key in tree} | tree


def _value(field: FieldDescriptor, value: Any, plain: Any) -> Any:
    if field.enum_type:
        return plain[:3].title() if field.enum_type.name == "Day" else plain
    return format_duration(nanoseconds(value)) if value.DESCRIPTOR.name == "Duration" else _tree(value)


def _flow(node: object) -> str:
    text = yaml.dump(
        [node], Dumper=_Dumper, default_flow_style=True, sort_keys=False, width=math.inf, allow_unicode=True
    )
    return str(text).strip()[1:-1]


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        """Line breaks are escaped, so that a value stays on its line."""
        return self.represent_scalar("tag:yaml.org,2002:str", data, None if data.isprintable() else '"')


_Dumper.add_representer(str, _Dumper.represent_str)
_Path = tuple[str, ...]
_Remarks = dict[_Path, str]


def _field(key: str, value: Any, indent: str, path: _Path, remarks: _Remarks) -> Iterator[str]:
    line, is_table = (
        f"{indent}{_flow(key)}: {_flow(value)}",
        isinstance(value, list) and isinstance(value[0], dict),
    )
    if is_table and (len(line) > WIDTH or key in ("teams", "jobs", "steps", "lists")):
        yield f"{indent}{key}:"
        for entry in value:
            yield from _entry(entry, indent + "  ", (*path, entry.get("id", "")), remarks)
    elif isinstance(value, dict) and len(line) > WIDTH and "quantiles" not in value:
        yield f"{indent}{_flow(key)}:"
        for name, own in value.items():
            yield from _field(name, own, indent + "  ", path, remarks)
    else:
        yield line


def _entry(entry: dict[str, Any], indent: str, path: _Path, remarks: _Remarks) -> Iterator[str]:
    remark = f"  # {remarks[path]}" if path in remarks else ""
    if len(line := f"{indent}- {_flow(entry)}") <= WIDTH and "steps" not in entry:
        yield line + remark
        return
    first, *rest = (
        line for key, value in entry.items() for line in _field(key, value, indent + "  ", path, remarks)
    )
    yield from (f"{indent}- {first.lstrip()}{remark}", *rest)
