"""Reads an operations performance, or an older production performance: what was really done."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.b2mml.catalogue import nested
from cotakt_scheduler.formats.b2mml.nodes import Node
from cotakt_scheduler.formats.b2mml.options import B2mmlOptions
from cotakt_scheduler.formats.b2mml.plans import MODE
from cotakt_scheduler.formats.b2mml.requirements import KINDS
from cotakt_scheduler.formats.b2mml.segments import DONE
from cotakt_scheduler.formats.b2mml.validity import check_deletions, check_named, rank, without_superseded
from cotakt_scheduler.formats.b2mml.verbs import Action

PERFORMANCES = ("OperationsPerformance", "ProductionPerformance")
RESPONSES = ("OperationsResponse", "ProductionResponse")
_SEGMENTS = ("SegmentResponse", "SegmentResponseChild")
_TIMES = ("ActualStartTime", "ActualEndTime")
PAUSED = ("held", "holding", "paused", "suspended")
_NOT_STARTED = ("waiting", "ready")
_STARTED = ("", "running", "aborted", *PAUSED, *DONE)
_STATES = ("SegmentState", "ResponseState", "PerformanceState")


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

    @property
    def job(self) -> str:
        return _job(self.node)

    @property
    def mode(self) -> int | None:
        data = [each for each in self.node.children("SegmentData") if each.id == MODE]
        values = [value for each in data for value in each.children("Value")]
        return max(0, min(int(values[0].number("ValueString") or 0), 2**31 - 1)) if values else None


def read_actuals(roots: Sequence[Node], options: B2mmlOptions) -> list[Actual]:
    """The segments that have started, less those that are taken back. Their faults are left in the notes."""
    check_deletions(roots, PERFORMANCES, RESPONSES)
    responses = without_superseded([each for root in roots for each in root.outermost(*RESPONSES)])
    actuals = [each for response in responses for each in _actuals_of(response, options)]
    started = [each for each in _standing(actuals, responses) if each.state not in _NOT_STARTED]
    for each in started:
        if each.start is None and each.end is None and not each.node.text(*_TIMES):
            each.node.refuse(f"{quote(each.task)} has no ActualStartTime or ActualEndTime; add them")
        elif each.start and each.end and each.end < each.start:
            each.node.refuse(f"{quote(each.task)} ends before it starts; correct its times")
    return started


def _standing(actuals: list[Actual], responses: list[Node]) -> list[Actual]:
    """The reports still in force: a change or a deletion replaces earlier reports of its segment."""
    if all(response.action is Action.ADD for response in responses):
        return actuals
    latest = defaultdict[object, tuple[float, bool]](lambda: (-math.inf, False))
    for response in responses:
        if response.is_deleted and not response.children(*_SEGMENTS):
            check_named(response)
            latest[_key(response)] = max(latest[_key(response)], rank(response))
    for each in actuals:
        if each.node.action is not Action.ADD:
            latest[each.task, each.node.id] = max(latest[each.task, each.node.id], rank(each.node))
    return [
        each
        for each in actuals
        if not each.node.is_deleted
        and rank(each.node) >= latest[each.task, each.node.id]
        and all(
            rank(each.node) >= latest[_key(node)] for node in each.node.lineage() if node.name in RESPONSES
        )
    ]


def _key(response: Node) -> tuple[str, str, str]:
    """A report's identity. Many systems number the responses of each performance from 1."""
    return response.name, response.parent.id if response.parent else "", response.id


def _actuals_of(response: Node, options: B2mmlOptions) -> list[Actual]:
    actuals = [_actual(node, options) for node in _reported(response)]
    if response.is_deleted:
        return actuals
    if not actuals and _given_state(response) not in ("", *_NOT_STARTED):
        response.refuse(f"the response {quote(response.id)} has a state but no SegmentResponse; add them")
    unclear = [each for each in actuals if each.state == "aborted" and not each.node.text("SegmentState")]
    if len(unclear) > 1 and any(each.end is not None for each in unclear):
        response.refuse(
            "some of its segments may have been completed before it was aborted; give each a SegmentState"
        )
    return actuals


def _state(node: Node) -> str:
    """A segment's state, limited by those of the segment, response and performance around it."""
    own, *outer = map(_given_state, node.lineage())
    if own in (*DONE, "aborted", *_NOT_STARTED) or node.is_deleted:
        return own
    if "aborted" in outer:
        return "aborted" if own or node.text(*_TIMES) else _NOT_STARTED[0]
    around = next(filter(None, outer), "")
    if (own and around in DONE) or (around in _NOT_STARTED and not own and node.text(*_TIMES)):
        found = own or "under way"
        node.refuse(f"{quote(node.id)} is {found}, but what holds it is {around}; correct one of the states")
    if not own and node.text("ActualEndTime"):
        return own
    if not own and not node.text(*_TIMES) and around not in ("", *DONE):
        return _NOT_STARTED[0]
    return next((each for each in outer if each in PAUSED), own or around)


def _given_state(node: Node) -> str:
    if (state := node.state(*_STATES)) not in (*_NOT_STARTED, *_STARTED):
        given = quote(node.text(*_STATES))
        node.refuse(f"the state {given} is not known; use Running, Held, Completed or Aborted")
    return state


def _reported(holder: Node) -> Iterator[Node]:
    """The innermost segments with times, as a group's are those of its parts.

    Where a segment names its requirement and its parts do not, they only detail its work.
    """
    for node in holder.children(*_SEGMENTS):
        parts = [each for each in nested(node, *_SEGMENTS) if each.text(*_TIMES)]
        if node.text("SegmentRequirementID") and node.text(*_TIMES):
            parts = [each for each in parts if each.text("SegmentRequirementID")]
        yield from _reported(node) if parts else [node]


def _job(node: Node) -> str:
    requests = (each.text("OperationsRequestID", "ProductionRequestID") for each in node.lineage())
    return next(filter(None, requests), "") or next(e.id for e in node.lineage() if e.name in RESPONSES)


def _actual(node: Node, options: B2mmlOptions) -> Actual:
    name = node.text("SegmentRequirementID", "ID", "ProcessSegmentID")
    people, *machines = (_members(node, kind) for kind in KINDS)
    return Actual(
        node,
        options.task_id(_job(node), name),
        _state(node),
        node.instant("ActualStartTime"),
        node.instant("ActualEndTime"),
        list(dict.fromkeys(people)),
        list(dict.fromkeys(name for names in machines for name in names)),
    )


def _members(node: Node, kind: str) -> list[str]:
    """A segment's people or equipment, or else those of the nearest group that names any."""
    for holder in node.lineage():
        actuals = nested(holder, f"{kind}Actual", f"{kind}ActualChild")
        if names := [name for each in actuals for name in each.texts(KINDS[kind][0])]:
            return names
    return []
