"""The master data that a schedule refers to: definitions, process segments, people and equipment."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from lxml import etree

from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.b2mml.documents import root_name, xml_files
from cotakt_scheduler.formats.b2mml.nodes import Node

DEFINITIONS = ("OperationsDefinition", "ProductDefinition")
SEGMENTS = ("OperationsSegment", "OperationsSegmentChild", "ProductSegment")
_PROCESSES = ("ProcessSegment", "ProcessSegmentChild")
_MACHINES = ("Equipment", "EquipmentChild", "PhysicalAsset", "PhysicalAssetChild")
_MESSAGES = ("OperationsSchedule", "ProductionSchedule", "OperationsRequest", "ProductionRequest")
_MASTER_DATA = re.compile(
    r"(Definition|ProcessSegment|Person|Personnel|Equipment|PhysicalAsset)(Information)?$"
)


def with_master_data(paths: list[Path]) -> list[Path]:
    """A lone file gets the files of master data in its folder."""
    if len(paths) != 1 or not (path := paths[0]).is_file():
        return paths
    names = {other: root_name(other) for other in xml_files(path.parent) if other.name != path.name}
    return paths + [
        other for other, name in names.items() if _MASTER_DATA.search(name) and "Material" not in name
    ]


class Catalogue:
    def __init__(self, roots: Iterable[Node]) -> None:
        self.people: list[Node] = []
        self.machines: list[Node] = []
        self._entries: dict[tuple[str, str], list[Node]] = {}
        self._segments: dict[Node, dict[str, Node]] = {}
        for root in roots:
            for node in root.outermost(*DEFINITIONS, "ProcessSegment", "Person", *_MACHINES, *_MESSAGES):
                self._add(node)

    def definition(self, name: str) -> Node | None:
        return self._only("operations definition", name)

    def process(self, name: str) -> Node | None:
        return self._only("process segment", name)

    def segments(self, definition: Node) -> dict[str, Node]:
        """By their own ids, and by their process segments' where no other has the same."""
        if definition not in self._segments:
            by_process: dict[str, list[Node]] = {}
            for segment in (segments := list(nested(definition, *SEGMENTS))):
                by_process.setdefault(segment.text("ProcessSegmentID"), []).append(segment)
            found = {name: same[0] for name, same in by_process.items() if name and len(same) == 1}
            self._segments[definition] = found | {segment.id: segment for segment in segments}
        return self._segments[definition]

    def _add(self, node: Node) -> None:
        if node.name in DEFINITIONS:
            self._entries.setdefault(("operations definition", node.id), []).append(node)
        elif node.name in _PROCESSES:
            for each in (node, *nested(node, *_PROCESSES)):
                self._entries.setdefault(("process segment", each.id), []).append(each)
        elif node.name in _MACHINES:
            self.machines += [node, *nested(node, *_MACHINES)]
        elif node.name == "Person":
            self.people.append(node)

    def _only(self, kind: str, name: str) -> Node | None:
        found = self._entries.get((kind, name), [])
        while len(found) > 1:
            if _content(other := found.pop()) != _content(found[0]):
                other.refuse(f"{kind} {quote(name)} differs from that at {found[0].place}; keep only one")
        return found[0] if found else None


def nested(node: Node, *names: str) -> Iterator[Node]:
    for child in node.children(*names):
        yield child
        yield from nested(child, *names)


def _content(node: Node) -> list[tuple[str, str]]:
    return [(etree.QName(each).localname, (each.text or "").strip()) for each in node.element.iter()]
