"""Reads and writes JSON and YAML files."""

import gzip
import logging
from collections.abc import Iterator
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import TypeVar

from google.protobuf.message import Message

from cotakt.v1 import Problem, Schedule
from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.formats.documents.decoding import Decoder
from cotakt_scheduler.formats.documents.encoding import encode
from cotakt_scheduler.formats.documents.json_text import format_json, parse_json
from cotakt_scheduler.formats.documents.scalars import JsonScalars, YamlScalars
from cotakt_scheduler.formats.documents.tree import Tree
from cotakt_scheduler.formats.files import read_text, refusal, without_gz, write_bytes
from cotakt_scheduler.formats.literals.dates import DateOrder
from cotakt_scheduler.formats.literals.zones import UnknownZone, zone_named
from cotakt_scheduler.formats.result import ReadResult

Content = TypeVar("Content", bound=Message)
_DATED_KEYS = ("time", "deadline", "until", "daysoff", "days_off")


def read_document(path: Path, expected: type[Problem | Schedule], zone: tzinfo) -> ReadResult:
    """Read a file as what its fields show it to be, or else as what is expected."""
    tree = parse(path)
    if not isinstance(tree, dict):
        raise refusal(f"{path.name} must hold one object, with the fields of a {expected.__name__.lower()}")
    kind = max(expected, Problem, Schedule, key=lambda kind: _known_fields(tree, kind))
    decoder = decoder_for(path, tree, tree, zone)
    message = kind(**decoder.decode(tree, kind))
    return ReadResult(message, decoder.faults, decoder.unread)


def read_messages(path: Path, kind: type[Content], zone: tzinfo | None = None) -> list[Content]:
    """Read one message of any kind, or a list of them. Raises InputError."""
    return decode_messages(path, parse(path), kind, zone)


def decode_messages(
    path: Path, tree: object, kind: type[Content], zone: tzinfo | None = None
) -> list[Content]:
    """As `read_messages`, from the `tree` that `parse` gave for `path`."""
    faults, messages = [], []
    scalars = _scalars_for(path, tree, zone or UnknownZone("give every time its offset"))
    for index, entry in enumerate(tree if isinstance(tree, list) else [tree]):
        where = f"[{index}]" if isinstance(tree, list) else ""
        if not isinstance(entry, dict):
            raise refusal(f"must be an object, with the fields of {kind.__name__}", where)
        decoder = Decoder(scalars)
        messages.append(kind(**decoder.decode(entry, kind)))
        faults += [Fault(f"{where}.{field}".strip("."), cause) for field, cause in decoder.faults]
    if faults:
        raise InputError(faults)
    return messages


def decoder_for(path: Path, tree: Tree, problem: object, otherwise: tzinfo) -> Decoder:
    """Local times are read in the zone that `problem`, the tree or a part of it, names."""
    zone = zone_named(_zone_name(problem) if isinstance(problem, dict) else None, otherwise)
    return Decoder(_scalars_for(path, tree, zone))


def _scalars_for(path: Path, tree: object, zone: tzinfo) -> JsonScalars:
    return JsonScalars(zone) if _is_json(path) else YamlScalars(zone, DateOrder(partial(_dates, tree)))


def _dates(node: object, key: str = "") -> Iterator[object]:
    if isinstance(node, dict):
        for name, child in node.items():
            yield from _dates(child, name)
    elif isinstance(node, list):
        for child in node:
            yield from _dates(child, key)
    elif key.lower().endswith(_DATED_KEYS):
        yield node


def write_document(message: Message, path: Path, *, wall_clock: bool = False) -> None:
    if wall_clock and isinstance(message, Problem):
        advice = "name a time zone first if it is for a live site"
        logging.getLogger("cotakt").warning("%s has the local times as if they were in UTC; %s", path, advice)
    if _is_json(path):
        text = format_json(encode(message))
    else:
        from cotakt_scheduler.formats.documents.yaml_text import format_yaml

        text = format_yaml(encode(message))
    write_bytes(path, text.encode() if without_gz(path) is path else gzip.compress(text.encode(), mtime=0))


def _is_json(path: Path) -> bool:
    return without_gz(path).suffix.lower() == ".json"


def parse(path: Path) -> object:
    text = read_text(path)
    if not text.strip():
        raise refusal(f"{path.name} is empty")
    if _is_json(path):
        return parse_json(text)
    from cotakt_scheduler.formats.documents.yaml_text import parse_yaml

    return parse_yaml(text)


def _known_fields(tree: Tree, kind: type[Problem | Schedule]) -> int:
    return sum(field.name in tree or field.json_name in tree for field in kind.DESCRIPTOR.fields)


def _zone_name(tree: Tree) -> object:
    return tree.get("timeZone") or tree.get("time_zone")
