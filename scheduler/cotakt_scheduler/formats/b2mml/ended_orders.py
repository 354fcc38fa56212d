"""Requests and segments that a message cancels or completes."""

from collections import defaultdict

from cotakt_scheduler.formats.b2mml.nodes import Node
from cotakt_scheduler.formats.b2mml.segments import CANCELLED, DONE, STATES, Segment, tasks_in
from cotakt_scheduler.formats.b2mml.validity import rank


def has_ended(request: Node) -> bool:
    """Whether the whole of it is over, even the segments that it does not list."""
    ended = any(node.state(*STATES) in CANCELLED + DONE for node in request.lineage())
    return ended or (request.is_deleted and not request.children("SegmentRequirement"))


def end_those_ended_later(requests: list[tuple[Node, list[Segment]]]) -> None:
    """One file may cancel or complete what another orders."""
    tasks = [(request, task) for request, segments in requests for task in tasks_in(segments)]
    endings = defaultdict[tuple[str, str], list[tuple[Node, str]]](list)
    for request in (request for request, _ in requests if has_ended(request)):
        endings[request.id, ""].append((request, CANCELLED[0]))
    for request, task in tasks:
        if not task.is_open:
            endings[request.id, task.task_id].append((task.node, task.state))
    for request, task in tasks if endings else ():
        for node, state in endings[request.id, task.task_id] + endings[request.id, ""]:
            if task.is_open and rank(node) >= rank(task.node):
                task.state = state
