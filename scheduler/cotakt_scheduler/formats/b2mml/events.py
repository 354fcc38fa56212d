"""Turns schedules and performances into a live site's events. The same message gives the same events."""

import hashlib
import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from cotakt.v1 import Event, PlannedTask, Problem, Task
from cotakt_models.errors import InputError
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.b2mml.actuals import PAUSED, PERFORMANCES, RESPONSES, Actual, read_actuals
from cotakt_scheduler.formats.b2mml.amending import NOT_IN_PARALLEL, Job, amended, jobs_of
from cotakt_scheduler.formats.b2mml.nodes import Node
from cotakt_scheduler.formats.b2mml.options import Options
from cotakt_scheduler.formats.b2mml.orders import Orders, has_ended, open_files, read_orders
from cotakt_scheduler.formats.b2mml.quantities import REPORTED, produced
from cotakt_scheduler.formats.b2mml.segments import (
    CANCELLED,
    DONE,
    ON_HOLD,
    REQUESTS,
    SCHEDULES,
    STATES,
    Segment,
)
from cotakt_scheduler.formats.b2mml.under_way import check_running, mode_of, with_followers
from cotakt_scheduler.formats.b2mml.verbs import Action
from cotakt_scheduler.formats.files import refusal

Held = Callable[[list[str]], Problem]  # A site's tasks of some jobs, and the links into them.
Stages = Callable[[], Mapping[str, int]]  # The state of each open task in a site's plan.
_SHOWN_OF_TASK_ID = 120
_WAITING = (PlannedTask.PLANNED, PlannedTask.UNPLACED)
_REPORT_IT = "report its OperationsPerformance first, or together with this"


def read_events(
    paths: Sequence[Path], options: Options, held: Held | None = None, stages: Stages = dict
) -> list[Event]:
    """Without `held`, the events are for a site that is not known. Raises InputError."""
    roots = open_files(paths, options)
    ordered, reported = (
        [node for root in roots for node in root.outermost(*names)]
        for names in ((*SCHEDULES, *REQUESTS), (*PERFORMANCES, *RESPONSES))
    )
    if not ordered and not reported:
        raise refusal(f"holds no schedule and no performance, only {roots[0].name}", roots[0].file)
    _check_actions(ordered, reported)
    actuals, events = read_actuals(roots, options), list[Event]()
    if ordered:
        orders = read_orders(roots, options, with_done=True)
        orders.reading.checked()
        had = jobs_of(
            held(list({request.id for request, _ in orders.requests} - {""})) if held else Problem()
        )
        events += _order_events(orders, options, had, knows_site=bool(held))
        events += _state_events(orders, had, {each.task for each in actuals}, cache(stages))
        _warn_of_leavers(orders, options)
    machines = _machines_that_work(actuals, options)
    jobs = sorted({actual.job for actual in actuals} - {""})
    tasks = {task.id: task for task in (held(jobs).tasks if held and jobs else ())}
    tasks |= {task.id: task for task in (orders.problem.tasks if ordered else ())}
    events += [
        event for actual in actuals for event in _work_events(actual, machines, tasks.get(actual.task))
    ]
    if faults := roots[0].notes.faults + roots[0].notes.gaps:
        raise InputError(dict.fromkeys(faults))
    return events


def _check_actions(ordered: list[Node], reported: list[Node]) -> None:
    """A site keeps events, and does not know which message each came from."""
    for node in (node for node in ordered if node.action is Action.REPLACE):
        advice = "send it with the actionCode Change, and cancel what it leaves out"
        raise refusal(f"a site cannot tell what this {node.name} replaces; {advice}", node.place)
    for node in (node for node in reported if node.action in (Action.DELETE, Action.REPLACE)):
        advice = "report a `retracted` event for each id that `cotakt b2mml events` gives for the original"
        raise refusal(f"this takes back actuals, which a site keeps as events; {advice}", node.place)


def _order_events(
    orders: Orders, options: Options, had: dict[str, Job], *, knows_site: bool
) -> Iterator[Event]:
    if len(orders.problem.resources) > len(options.site.resources if options.site else ()):
        raise refusal(NOT_IN_PARALLEL, orders.requests[0][0].file)
    by_job: dict[str, tuple[list[Node], list[Segment]]] = {}
    for request, segments in orders.requests:
        by_job.setdefault(request.id, ([], []))[0].append(request)
        by_job[request.id][1].extend(segments)
    stated = jobs_of(orders.problem)
    for (request, *others), segments in by_job.values():
        catalogue = orders.catalogue_for(request) if options.order == "defined" else None
        job = amended(request, segments, stated[request.id], had[request.id], catalogue)
        for segment in (task for each in segments for task in each.tasks()):
            name, time = segment.task_id, _sent(segment.node)
            definition = job.pop(name, None)
            if segment.is_open:
                yield _event(name, time, task_added=definition)
            elif segment.state in CANCELLED:
                yield _event(name, time, task_cancelled={"task": name})
        if ending := next(filter(_is_cancelled, (request, *others)), None):
            if not segments and not knows_site:
                ending.refuse("only a site knows the segments to cancel; give it to `cotakt site report`")
            elif not segments and not job:
                logging.getLogger("cotakt").warning(
                    "The site has no work of %s to cancel.", quote(request.id)
                )
            yield from (_event(name, _sent(ending), task_cancelled={"task": name}) for name in job)
            continue
        for name, definition in job.items():
            if definition != had[request.id][name]:
                yield _event(name, _sent(request), task_changed=definition)


def _is_cancelled(request: Node) -> bool:
    return has_ended(request) and (request.is_deleted or not _is_completed(request))


def _is_completed(request: Node) -> bool:
    return any(node.state(*STATES) in DONE for node in request.lineage())


def _state_events(orders: Orders, had: dict[str, Job], reported: set[str], stages: Stages) -> Iterator[Event]:
    """Holds and releases work that runs. What else the states say must be known to the site already."""

    def has_started(name: str, job: str) -> bool:
        return name in reported or (name in had[job] and stages().get(name) not in _WAITING)

    for request, segments in orders.requests:
        tasks = {task.task_id: task for each in segments for task in each.tasks()}
        done = {name: task.node for name, task in tasks.items() if task.state in DONE}
        if _is_completed(request) and not request.is_deleted:
            done |= dict.fromkeys(had[request.id].keys() - tasks.keys(), request)
        for name, node in done.items():
            if name in had[request.id] and name not in reported and name in stages():
                node.refuse(f"{quote(name)} is completed, but the site has no end for it; {_REPORT_IT}")
        if not any(
            node.state(*STATES) in ("running", *ON_HOLD) for t in tasks.values() for node in t.node.lineage()
        ):
            continue
        started = {name for name in tasks.keys() | had[request.id].keys() if has_started(name, request.id)}
        check_running(list(tasks.values()), started, _REPORT_IT)
        on_hold = {name for name, task in tasks.items() if task.state in ON_HOLD}
        paused = {name for name in on_hold & started if name in reported or name in stages()}
        for name in (
            sorted(on_hold - started - with_followers(paused, orders.problem.links)) if on_hold else ()
        ):
            advice = "cancel it, and send it again when it is released"
            tasks[name].node.refuse(
                f"{quote(name)} is on hold, but a site can hold only started work; {advice}"
            )
        for name, task in tasks.items():
            if name in started and name not in reported and name in stages():
                if name in paused:
                    yield _event(name, _sent(task.node), task_paused={"task": name})
                elif any(node.state(*STATES) == "running" for node in task.node.lineage()):
                    yield _event(name, _sent(task.node), task_resumed={"task": name})


def _warn_of_leavers(orders: Orders, options: Options) -> None:
    for given, agent in zip(options.site.agents if options.site else (), orders.problem.agents, strict=False):
        if any(window not in given.absences for window in agent.absences):
            advice = "Put that in its absences with `cotakt site update`."
            logging.getLogger("cotakt").warning(
                "The master data ends or limits %s, but the site does not. %s", quote(agent.id), advice
            )


def _machines_that_work(actuals: list[Actual], options: Options) -> set[str]:
    """An MES also reports stations and tools, which have no seat in a crew."""
    named = {name for actual in actuals for name in actual.machines}
    if not options.site:
        return named
    agents = {agent.id for agent in options.site.agents}
    for name in sorted(named - agents - {each.id for each in options.site.resources}):
        logging.getLogger("cotakt").warning("The site has no equipment %s, so it is left out.", quote(name))
    return named & agents


def _work_events(actual: Actual, machines: Collection[str], defined: Task | None) -> Iterator[Event]:
    node, name, task = actual.node, actual.task, {"task": actual.task}
    if actual.start is not None:
        crew = actual.people + [each for each in actual.machines if each in machines]
        mode = mode_of(actual, defined.modes if defined else ())
        yield _event(name, actual.start, task_started=task | {"agents": crew, "mode": mode})
    if actual.is_done and actual.end is None:
        node.refuse(f"{quote(name)} is {actual.state} but has no ActualEndTime; add it")
    elif actual.is_done:
        yield _event(name, actual.end or 0, task_finished=task)
    elif actual.state:
        # A later report of running work ends any pause that was reported before it.
        # A failure must keep its time when a later message repeats it, or it would end the next attempt too.
        stable = actual.start + 1 if actual.state == "aborted" and actual.start else None
        time = actual.end or node.instant("PostingDate") or stable or node.published() or _sent(node)
        if units := (amount := produced(node, REPORTED)) and amount.whole:
            yield _event(name, time, task_progressed=task | {"units_done": units})
        kind = "task_failed" if actual.state == "aborted" else "task_paused" if actual.state in PAUSED else ""
        yield _event(name, time, **{kind or "task_resumed": task})


def _sent(node: Node) -> int:
    if (time := node.sent()) is None:
        *_, root = node.lineage()
        root.refuse("has no PublishedDate or CreationDateTime, which its events need as their time; add one")
    return time or 0


def _event(task: str, nanos: int, **kind: Any) -> Event:
    event = Event(**kind)
    event.time.FromNanoseconds(nanos)
    digest = hashlib.sha256(event.SerializeToString(deterministic=True)).hexdigest()[:16]
    event.id = f"{task[:_SHOWN_OF_TASK_ID]}:{next(iter(kind)).removeprefix('task_')}:{digest}"
    return event
