"""Turns schedules and performances into a live site's events. The same message gives the same events."""

import hashlib
import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from cotakt.v1 import Event, Problem
from cotakt_models.errors import InputError
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.b2mml.actuals import PAUSED, RESPONSES, Actual, read_actuals
from cotakt_scheduler.formats.b2mml.amending import NOT_IN_PARALLEL, amended, jobs_of
from cotakt_scheduler.formats.b2mml.nodes import Node
from cotakt_scheduler.formats.b2mml.options import Options
from cotakt_scheduler.formats.b2mml.orders import open_files, read_orders
from cotakt_scheduler.formats.b2mml.plans import MODE
from cotakt_scheduler.formats.b2mml.segments import CANCELLED, REQUESTS, Segment
from cotakt_scheduler.formats.files import refusal

Held = Callable[[list[str]], Problem]  # A site's tasks of some jobs, and the links into them.
_SHOWN_OF_TASK_ID = 120


def read_events(paths: Sequence[Path], options: Options, held: Held = lambda jobs: Problem()) -> list[Event]:
    """Raises InputError."""
    roots = open_files(paths, options)
    ordered, reported = (
        any(any(root.outermost(*names)) for root in roots) for names in (REQUESTS, RESPONSES)
    )
    if not ordered and not reported:
        raise refusal(f"holds no schedule and no performance, only {roots[0].name}", roots[0].file)
    events = list(_order_events(roots, options, held)) if ordered else []
    actuals = read_actuals(roots, options)
    machines = _machines_that_work(actuals, options)
    events += [event for actual in actuals for event in _work_events(actual, machines)]
    if faults := roots[0].notes.faults + roots[0].notes.gaps:
        raise InputError(dict.fromkeys(faults))
    return events


def _order_events(roots: Sequence[Node], options: Options, held: Held) -> Iterator[Event]:
    orders = read_orders(roots, options, with_done=True)
    orders.reading.checked()
    if len(orders.problem.resources) > len(options.site.resources if options.site else ()):
        raise refusal(NOT_IN_PARALLEL, roots[0].file)
    by_job: dict[str, tuple[Node, list[Segment]]] = {}
    for request, segments in orders.requests:
        by_job.setdefault(request.id, (request, []))[1].extend(segments)
    stated, had = jobs_of(orders.problem), jobs_of(held([name for name in by_job if name]))
    catalogue = orders.catalogue if options.order == "defined" else None
    for request, segments in by_job.values():
        job = amended(request, segments, stated[request.id], had[request.id], catalogue)
        for segment in (task for each in segments for task in each.tasks()):
            name, time = segment.task_id, _sent(segment.node)
            definition = job.pop(name, None)
            if segment.is_open:
                yield _event(name, time, task_added=definition)
            elif segment.state in CANCELLED:
                yield _event(name, time, task_cancelled={"task": name})
        for name, definition in job.items():
            if definition != had[request.id][name]:
                yield _event(name, _sent(request), task_changed=definition)


def _machines_that_work(actuals: list[Actual], options: Options) -> set[str]:
    """An MES also reports stations and tools, which have no seat in a crew."""
    named = {name for actual in actuals for name in actual.machines}
    if not options.site:
        return named
    agents = {agent.id for agent in options.site.agents}
    for name in sorted(named - agents - {each.id for each in options.site.resources}):
        logging.getLogger("cotakt").warning("The site has no equipment %s, so it is left out.", quote(name))
    return named & agents


def _work_events(actual: Actual, machines: Collection[str]) -> Iterator[Event]:
    node, name, task = actual.node, actual.task, {"task": actual.task}
    if actual.start is not None:
        crew = actual.people + [each for each in actual.machines if each in machines]
        yield _event(name, actual.start, task_started=task | {"agents": crew, "mode": _mode(node)})
    if actual.is_done and actual.end is None:
        node.refuse(f"{quote(name)} is {actual.state} but has no ActualEndTime; add it")
    elif actual.is_done:
        yield _event(name, actual.end or 0, task_finished=task)
    elif actual.state:
        # A later report of running work ends any pause that was reported before it.
        # A failure must keep its time when a later message repeats it, or it would end the next attempt too.
        stable = actual.start + 1 if actual.state == "aborted" and actual.start else None
        time = actual.end or node.instant("PostingDate") or stable or _sent(node)
        if units := node.produced("MaterialActual"):
            yield _event(name, time, task_progressed=task | {"units_done": units})
        kind = "task_failed" if actual.state == "aborted" else "task_paused" if actual.state in PAUSED else ""
        yield _event(name, time, **{kind or "task_resumed": task})


def _mode(node: Node) -> int:
    values = [
        value for data in node.children("SegmentData") if data.id == MODE for value in data.children("Value")
    ]
    return max(0, min(int(values[0].number("ValueString") or 0), 2**31 - 1)) if values else 0


def _sent(node: Node) -> int:
    if (time := node.published()) is None:
        *_, root = node.lineage()
        root.refuse("has no PublishedDate or CreationDateTime, which its events need as their time; add one")
    return time or 0


def _event(task: str, nanos: int, **kind: Any) -> Event:
    event = Event(**kind)
    event.time.FromNanoseconds(nanos)
    digest = hashlib.sha256(event.SerializeToString(deterministic=True)).hexdigest()[:16]
    event.id = f"{task[:_SHOWN_OF_TASK_ID]}:{next(iter(kind)).removeprefix('task_')}:{digest}"
    return event
