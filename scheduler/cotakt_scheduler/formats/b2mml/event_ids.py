"""Events whose ids come from their content, so that the same message gives the same events."""

import hashlib
from typing import Any

from cotakt.v1 import Event
from cotakt_scheduler.formats.b2mml.nodes import Node

_SHOWN_OF_TASK_ID = 120


def time_sent(node: Node) -> int:
    if (time := node.sent()) is None:
        *_, root = node.lineage()
        root.refuse("has no PublishedDate or CreationDateTime, which its events need as their time; add one")
    return time or 0


def event_of(task: str, nanos: int, **kind: Any) -> Event:
    event = Event(**kind)
    event.time.FromNanoseconds(nanos)
    digest = hashlib.sha256(event.SerializeToString(deterministic=True)).hexdigest()[:16]
    event.id = f"{task[:_SHOWN_OF_TASK_ID]}:{next(iter(kind)).removeprefix('task_')}:{digest}"
    return event
