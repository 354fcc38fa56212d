"""YAML text to a tree and back.

The tree is built from the parser's events with every scalar left as text, because YAML's own typing
would turn `22:00` into 1320, `no` into false and `007` into 7.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from cotakt_models.errors import InputError
from cotakt_scheduler.formats.documents.tree import DuplicateKeys, Tree, make_object
from cotakt_scheduler.formats.files import refusal

MAX_DEPTH = 32
# Aliases may stand for this many values, and for so many more for each value that is written out.
FREE_ALIASED, ALIASED_PER_WRITTEN = 500_000, 50
# And for this many characters, and so many more for each character of the file.
FREE_CHARACTERS, CHARACTERS_PER_WRITTEN = 10_000_000, 50
_NULLS = {"", "~", "null", "Null", "NULL"}
_MERGE = "<<"
_TOO_DEEP = f"is nested deeper than {MAX_DEPTH} levels; check the brackets"
_TAGS = {None, "!"} | {
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "timestamp", "seq", "map")
}
# Text that any YAML reader takes for text without quotes.
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|true|false|on|off|null)\Z)[A-Za-z][\w.-]*|\d+s", re.ASCII)


def parse_yaml(text: str) -> object:
    try:
        return _Builder(text).document()
    except yaml.MarkedYAMLError as error:
        cause = f"is not YAML ({error.problem}); check the indentation, quotes and brackets"
        raise refusal(cause, _position(error.problem_mark)) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise refusal(f"is not YAML ({error.reason}); remove the character", f"line {line}") from None


class _Anchored(NamedTuple):
    node: object
    values: int
    characters: int
    levels: int


class _Builder:
    def __init__(self, text: str) -> None:
        self._next = yaml.CBaseLoader(text).get_event
        self._anchors: dict[str, _Anchored] = {}
        self._values = 0  # Those written and those that aliases stand for.
        self._aliased = 0
        self._characters = 0
        self._most_characters = FREE_CHARACTERS + CHARACTERS_PER_WRITTEN * len(text)
        self._deepest = 0  # Within the node that is being built.

    def document(self) -> object:
        self._next()
        trees = []
        while isinstance(start := self._next(), yaml.DocumentStartEvent):
            if (tree := self._node(self._next(), 0)) is not None:
                trees.append(tree)
            if len(trees) > 1:
                raise _refusal(start, "begins a second document; put each in its own file")
            self._next()
        return trees[0] if trees else None

    def _node(self, event: Any, depth: int) -> object:
        if type(event) is yaml.AliasEvent:
            return self._alias(event, depth)
        if event.tag not in _TAGS:
            raise _refusal(event, f"has the tag {event.tag}, which is not supported; remove it")
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = depth
        self._values += 1
        node: object
        if type(event) is yaml.ScalarEvent:
            node = None if event.value in _NULLS and event.implicit[0] else event.value
            self._characters += len(event.value)
        elif depth == MAX_DEPTH:
            raise _refusal(event, _TOO_DEEP)
        elif type(event) is yaml.SequenceStartEvent:
            node = [self._node(child, depth + 1) for child in self._until(yaml.SequenceEndEvent)]
        else:
            node = self._object(event, depth + 1)
        if event.anchor:
            size = self._values - values, self._characters - characters, self._deepest - depth
            self._anchors[event.anchor] = _Anchored(node, *size)
        self._deepest = max(deepest, self._deepest)
        return node

    def _until(self, end: type) -> Iterator[Any]:
        while type(event := self._next()) is not end:
            yield event

    def _object(self, start: yaml.Event, depth: int) -> Tree:
        pairs = []
        merged: list[object] = []
        for event in self._until(yaml.MappingEndEvent):
            key = self._node(event, depth)
            value = self._node(self._next(), depth)
            key = event.value if type(event) is yaml.ScalarEvent else key
            if not isinstance(key, str):
                raise _refusal(event, "has a list or an object as a key; use a name")
            if key == _MERGE and not getattr(event, "style", None):
                merged += value if isinstance(value, list) else [value]
            else:
                pairs.append((key, value))
        tree = make_object(pairs)
        for defaults in merged:
            if not isinstance(defaults, dict) or isinstance(defaults, DuplicateKeys):
                raise _refusal(start, f"{_MERGE} takes objects that give each key once; correct it")
            tree.update({key: value for key, value in defaults.items() if key not in tree})
        return tree

    def _alias(self, event: Any, depth: int) -> object:
        if event.anchor not in self._anchors:
            raise _refusal(event, f"*{event.anchor} is not defined yet; put &{event.anchor} before it")
        node, size, characters, levels = self._anchors[event.anchor]
        self._deepest = max(self._deepest, depth + levels)
        if self._deepest > MAX_DEPTH:
            raise _refusal(event, _TOO_DEEP)
        self._characters += characters
        if self._characters > self._most_characters:
            cause = f"aliases stand for over {self._most_characters:,} characters; shorten what they repeat"
            raise _refusal(event, cause)
        self._values += size
        self._aliased += size
        limit = FREE_ALIASED + ALIASED_PER_WRITTEN * (self._values - self._aliased)
        if self._aliased > limit:
            raise _refusal(event, f"aliases stand for over {limit:,} values; write more of them out")
        return node


def _refusal(event: yaml.Event, cause: str) -> InputError:
    return refusal(cause, _position(event.start_mark))


def _position(mark: Any) -> str:
    return f"line {mark.line + 1}, column {mark.column + 1}"


def format_yaml(tree: Tree) -> str:
    start = [yaml.StreamStartEvent(), yaml.DocumentStartEvent()]
    end = [yaml.DocumentEndEvent(), yaml.StreamEndEvent()]
    events = (event for part in (start, _events(tree, 0), end) for event in part)
    text: str = yaml.emit(events, Dumper=yaml.CSafeDumper, allow_unicode=True, width=110)
    return text


def _events(node: object, depth: int) -> Iterator[yaml.Event]:
    if isinstance(node, dict):
        yield yaml.MappingStartEvent(None, None, True, flow_style=depth > 2)
        for key, value in node.items():
            yield _scalar(key)
            yield from _events(value, depth + 1)
        yield yaml.MappingEndEvent()
    elif isinstance(node, list):
        yield yaml.SequenceStartEvent(None, None, True, flow_style=not isinstance(node[0], dict))
        for value in node:
            yield from _events(value, depth + 1)
        yield yaml.SequenceEndEvent()
    else:
        yield _scalar(node)


def _scalar(value: object) -> yaml.Event:
    if not isinstance(value, str):
        return yaml.ScalarEvent(None, None, (True, True), json.dumps(value))
    return yaml.ScalarEvent(None, None, (True, True), value, style=None if _PLAIN.fullmatch(value) else '"')
