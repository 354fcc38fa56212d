"""Elements by their local names, so that one reader serves every version's namespace."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from decimal import Decimal
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TypeVar

from cotakt_models.errors import Fault
from cotakt_models.validation.suggestions import fold
from cotakt_scheduler.formats.b2mml.documents import Element, local_name, parse
from cotakt_scheduler.formats.b2mml.verbs import Action, action_of, envelopes
from cotakt_scheduler.formats.literals.durations import UNITS, parse_duration
from cotakt_scheduler.formats.literals.instants import parse_instant
from cotakt_scheduler.formats.literals.numbers import parse_number

Value = TypeVar("Value")
TIME_UNITS = UNITS | {"hur": 3600}  # The UN/CEFACT code.
_NO_YEARS_OR_MONTHS = re.compile(r"^P(0+Y)?(0+M)?(?=.)", re.IGNORECASE)
_instant = lru_cache(1024)(parse_instant)  # Each segment asks for its request's and its definition's times.


@lru_cache(1024)
def _duration(text: str, unit: int | None) -> int:
    return parse_duration(_NO_YEARS_OR_MONTHS.sub("P", text), ".", unit)


@dataclass
class ReaderMessages:
    """What the readers of some files have to say about them."""

    zone: tzinfo = UTC  # Of times with no offset.
    faults: list[Fault] = field(default_factory=list)
    gaps: list[Fault] = field(default_factory=list)  # What a plan needs and the files lack.
    warnings: list[Fault] = field(default_factory=list)
    actions: dict[Element, Action] = field(default_factory=dict)  # By envelope.


class Node:
    def __init__(
        self, element: Element, file: str, notes: ReaderMessages, parent: "Node | None" = None
    ) -> None:
        self.element, self.file, self.notes, self.parent = element, file, notes, parent
        self.name = local_name(element.tag)
        self.action: Action = notes.actions.get(element) or (parent.action if parent else Action.ADD)

    @classmethod
    def root(cls, path: Path, notes: ReaderMessages) -> "Node":
        root = parse(path)
        notes.actions |= {each: action_of(each, path.name) for each in envelopes(root, path.name)}
        return cls(root, path.name, notes)

    @property
    def is_deleted(self) -> bool:
        return self.action is Action.DELETE

    @property
    def id(self) -> str:
        return self.text("ID")

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.element.sourceline}"

    def children(self, *names: str) -> list["Node"]:
        return [
            Node(child, self.file, self.notes, self) for name in names for child in self._named.get(name, ())
        ]

    def outermost(self, *names: str) -> Iterator["Node"]:
        """Itself if it has one of the names, and otherwise such elements under it, as in an envelope."""
        if self.name in names:
            yield self
        else:
            for child in self.children(*self._named):
                yield from child.outermost(*names)

    def lineage(self) -> Iterator["Node"]:
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def texts(self, *names: str) -> list[str]:
        found = (child.text or "" for name in names for child in self._named.get(name, ()))
        return list(dict.fromkeys(filter(None, map(str.strip, found))))

    def text(self, *names: str) -> str:
        for name in names:
            for child in self._named.get(name, ()):
                if text := (child.text or "").strip():
                    return text
        return ""

    def code(self, *names: str) -> str:
        """A value from one of the standard's lists, in lower case and without spaces."""
        return fold(self.text(*names))

    def state(self, *names: str) -> str:
        """As `code`. The standard's "Other" stands for the value in an attribute."""
        code = self.code(*names)
        return fold(self.children(*names)[0].element.get("OtherValue", code)) if code == "other" else code

    def instant(self, *names: str) -> int | None:
        """Nanoseconds since 1970."""
        return self._read(names, lambda text: _instant(text, self.notes.zone))

    def duration(self, name: str, unit: int | None = None) -> int | None:
        """Nanoseconds."""
        return self._read([name], lambda text: _duration(text, unit))

    def number(self, name: str) -> Decimal | None:
        return self._read([name], lambda text: parse_number(text, "."))

    def published(self) -> int | None:
        """When it was sent, by the nearest element that says so."""
        for node in self.lineage():
            times = [node.instant("PublishedDate")]
            times += [area.instant("CreationDateTime") for area in node.children("ApplicationArea")]
            if time := next(filter(None, times), None):
                return time
        return None

    def sent(self) -> int | None:
        """An amendment may repeat the PublishedDate of what it amends, so its envelope's time counts too."""
        times = [self.published()]
        for node in self.lineage() if self.action is not Action.ADD else ():
            times += [area.instant("CreationDateTime") for area in node.children("ApplicationArea")]
        return max(filter(None, times), default=None)

    def refuse(self, cause: str) -> None:
        self.notes.faults.append(Fault(self.place, cause))

    @cached_property
    def _named(self) -> dict[str, list[Element]]:
        named = defaultdict(list)
        for child in self.element:
            named[local_name(child.tag)].append(child)
        return named

    def _read(self, names: Sequence[str], read: Callable[[str], Value]) -> Value | None:
        if not (text := self.text(*names)):
            return None
        try:
            return read(text)
        except ValueError as error:
            child = self.children(*names)[0]
            child.refuse(f"{child.name}: {error}")
            return None
