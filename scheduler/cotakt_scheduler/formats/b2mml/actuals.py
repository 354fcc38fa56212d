"""Reads an operations performance, or an older production performance: what was really done."""

from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from cotakt_models.errors import InputError
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.b2mml.catalogue import nested
from cotakt_scheduler.formats.b2mml.documents import root_name, xml_files
from cotakt_scheduler.formats.b2mml.needs import KINDS
from cotakt_scheduler.formats.b2mml.nodes import Node
from cotakt_scheduler.formats.b2mml.options import Options
from cotakt_scheduler.formats.b2mml.orders import open_files
from cotakt_scheduler.formats.b2mml.segments import DONE
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.formats.spelling.instants import EPOCH
from cotakt_scheduler.formats.tables.grid import Cell, Grid

RESPONSES = ("OperationsResponse", "ProductionResponse")
_SEGMENTS = ("SegmentResponse", "SegmentResponseChild")
_TIMES = ("ActualStartTime", "ActualEndTime")
PAUSED = ("held", "holding", "paused", "suspended")
_NOT_STARTED = ("waiting", "ready")
_STARTED = ("", "running", "aborted", *PAUSED, *DONE)
_HEADER = ["task id", "agent", "kind", "type", "start", "end", "quantity"]


class Actual(NamedTuple):
    node: Node
    task: str
    state: str
    start: int | None
    end: int | None
    people: list[str]
    machines: list[str]

    @property
    def is_done(self) -> bool:
        return self.state in DONE or (not self.state and self.end is not None)


def read_actuals(roots: Sequence[Node], options: Options) -> list[Actual]:
    """The segments that have started. Their faults are left in the notes."""
    responses = [response for root in roots for response in root.outermost(*RESPONSES)]
    actuals = [_actual(node, response, options) for response in responses for node in _reported(response)]
    started = [each for each in actuals if each.state not in _NOT_STARTED]
    for each in started:
        if each.state not in _STARTED:
            given = quote(each.node.text("SegmentState"))
            each.node.refuse(f"the state {given} is not known; use Running, Held, Completed or Aborted")
        elif each.start is None and each.end is None and not each.node.text(*_TIMES):
            each.node.refuse(f"{quote(each.task)} has no ActualStartTime or ActualEndTime; add them")
        elif each.start and each.end and each.end < each.start:
            each.node.refuse(f"{quote(each.task)} ends before it starts; correct its times")
    return started


def work_log(path: Path, zone: str, robots: Collection[str]) -> Grid:
    """The finished segments of a file, or of a folder's performances, as the rows of a work log."""
    paths = [path]
    if path.is_dir():
        paths = [each for each in xml_files(path) if root_name(each).endswith(("Performance", "Response"))]
    options = Options(time_zone=zone)
    roots = open_files(paths, options)
    actuals = read_actuals(roots, options)
    if roots and roots[0].notes.faults:
        raise InputError(dict.fromkeys(roots[0].notes.faults))
    rows = [row for each in actuals if each.is_done for row in _rows(each, robots)]
    if not rows:
        raise refusal("holds no completed SegmentResponse to learn from", path.name)
    return Grid(path.name, [list(_HEADER), *rows])


def _reported(holder: Node) -> Iterator[Node]:
    """The innermost segments with times, as a group's are those of its parts.

    Where a segment names its requirement and its parts do not, they only detail its work.
    """
    for node in holder.children(*_SEGMENTS):
        parts = [each for each in nested(node, *_SEGMENTS) if each.text(*_TIMES)]
        if node.text("SegmentRequirementID") and node.text(*_TIMES):
            parts = [each for each in parts if each.text("SegmentRequirementID")]
        yield from _reported(node) if parts else [node]


def _actual(node: Node, response: Node, options: Options) -> Actual:
    requests = (each.text("OperationsRequestID", "ProductionRequestID") for each in node.lineage())
    name = node.text("SegmentRequirementID", "ID", "ProcessSegmentID")
    people, *machines = (_members(node, kind) for kind in KINDS)
    return Actual(
        node,
        options.task_id(next(filter(None, requests), response.id), name),
        node.code("SegmentState"),
        node.instant("ActualStartTime"),
        node.instant("ActualEndTime"),
        list(dict.fromkeys(people)),
        list(dict.fromkeys(name for names in machines for name in names)),
    )


def _members(node: Node, kind: str) -> list[str]:
    """Its own, or else those of the nearest group that names any."""
    for holder in node.lineage():
        actuals = nested(holder, f"{kind}Actual", f"{kind}ActualChild")
        if names := [name for each in actuals for name in each.texts(KINDS[kind][0])]:
            return names
    return []


def _rows(actual: Actual, robots: Collection[str]) -> Iterator[list[Cell]]:
    """Equipment beside a person is taken for a station, which has no pace, unless it is a known robot."""
    machines = [name for name in actual.machines if name in robots or not actual.people]
    crew = [(name, "human") for name in actual.people] + [(name, "robot") for name in machines]
    kind = actual.node.text("ProcessSegmentID", "OperationsSegmentID", "ProductSegmentID")
    times = [_spelt(actual.start), _spelt(actual.end)]
    for name, what in crew or [("", "")]:
        yield [actual.task, name, what, kind, *times, str(actual.node.produced("MaterialActual") or "")]


def _spelt(nanos: int | None) -> str:
    return "" if nanos is None else (EPOCH + timedelta(microseconds=nanos // 1000)).isoformat()
