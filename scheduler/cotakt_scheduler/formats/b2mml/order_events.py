"""Turns orders into events, by what a live site already has of their jobs."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache

from cotakt.v1 import Agent, Event, Link, PlannedTask, Problem, TimeWindow
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.b2mml.actuals import Actual
from cotakt_scheduler.formats.b2mml.amendments import NOT_IN_PARALLEL, jobs_of, merge_job
from cotakt_scheduler.formats.b2mml.ended_orders import has_ended
from cotakt_scheduler.formats.b2mml.event_ids import event_of, time_sent
from cotakt_scheduler.formats.b2mml.in_progress import check_running, with_followers
from cotakt_scheduler.formats.b2mml.nodes import Node
from cotakt_scheduler.formats.b2mml.options import B2mmlOptions
from cotakt_scheduler.formats.b2mml.orders import Orders
from cotakt_scheduler.formats.b2mml.segments import CANCELLED, DONE, ON_HOLD, STATES, Segment, tasks_in
from cotakt_scheduler.formats.files import refusal

Stages = Callable[[], Mapping[str, int]]  # The state of each open task in a site's plan.
_IN_HAND = (PlannedTask.RUNNING, PlannedTask.PAUSED)
_REPORT_IT = "report its OperationsPerformance first, or together with this"
_log = logging.getLogger("cotakt")


class SiteWork:
    """What a site has of the orders' jobs, with the actuals that come beside them. None: it is not known."""

    def __init__(self, held: Problem | None, stages: Stages | None, actuals: Sequence[Actual]) -> None:
        self.is_known, self.jobs = held is not None, jobs_of(held or Problem())
        self.reported = {actual.task for actual in actuals}
        self._tasks = {name for job in self.jobs.values() for name in job}
        self._done = {actual.task for actual in actuals if actual.is_done}
        self._stages = stages and cache(stages)

    def stage(self, name: str) -> int | None:
        """The state of an open task. The plan is fetched only once it is needed."""
        return self._stages().get(name) if self._stages and name in self._tasks else None

    def is_finished(self, name: str) -> bool:
        return name in self._tasks and (name in self._done or bool(self._stages and not self.stage(name)))

    def has_started(self, name: str) -> bool:
        return (
            name in self.reported
            or self.is_finished(name)
            or self.stage(name) in (*_IN_HAND, PlannedTask.PASSED_OVER)
        )


def order_events(orders: Orders, options: B2mmlOptions, site: SiteWork) -> Iterator[Event]:
    yield from _definitions(orders, options, site)
    for request, segments in orders.requests:
        tasks = {task.task_id: task for task in tasks_in(segments)}
        _check_completed(request, tasks, site)
        yield from _holds_and_releases(request, tasks, site, orders.problem.links)
    _warn_of_leavers(orders, options)


def _definitions(orders: Orders, options: B2mmlOptions, site: SiteWork) -> Iterator[Event]:
    if len(orders.problem.resources) > len(options.site.resources if options.site else ()):
        raise refusal(NOT_IN_PARALLEL, orders.requests[0][0].file)
    by_job: dict[str, tuple[list[Node], list[Segment]]] = {}
    for request, segments in orders.requests:
        by_job.setdefault(request.id, ([], []))[0].append(request)
        by_job[request.id][1].extend(segments)
    stated, had = jobs_of(orders.problem), site.jobs
    for (request, *others), segments in by_job.values():
        catalogue = orders.catalogue.for_request(request) if options.order == "defined" else None
        job = merge_job(request, segments, stated[request.id], had[request.id], catalogue)
        for segment in tasks_in(segments):
            name, time = segment.task_id, time_sent(segment.node)
            definition = job.pop(name, None)
            if segment.is_open and site.is_finished(name):  # Adding it would have it done again.
                _log.warning(
                    "%s is finished, so it is not added again. New work needs a new id.", quote(name)
                )
            elif segment.is_open:
                event = event_of(name, time, task_added=definition)
                # Its finish may still be on the way, and an addition after that would be new work.
                if name in had[request.id]:
                    event = Event(id=event.id, time=event.time, task_changed=definition)
                yield event
            elif segment.state in CANCELLED:
                yield event_of(name, time, task_cancelled={"task": name})
        if ending := next(filter(_is_cancelled, (request, *others)), None):
            if not segments and not site.is_known:
                ending.refuse("only a site knows the segments to cancel; give it to `cotakt site report`")
            elif not segments and not job:
                _log.warning("The site has no work of %s to cancel.", quote(request.id))
            yield from (
                event_of(name, time_sent(ending), task_cancelled={"task": name})
                for name in job
                if not site.is_finished(name)
            )
            continue
        for name, definition in job.items():
            if definition != had[request.id][name] and not site.is_finished(name):
                yield event_of(name, time_sent(request), task_changed=definition)


def _is_cancelled(request: Node) -> bool:
    return has_ended(request) and (request.is_deleted or not _is_completed(request))


def _is_completed(request: Node) -> bool:
    return any(node.state(*STATES) in DONE for node in request.lineage())


def _check_completed(request: Node, tasks: dict[str, Segment], site: SiteWork) -> None:
    done = {name: task.node for name, task in tasks.items() if task.state in DONE}
    if _is_completed(request) and not request.is_deleted:
        done |= dict.fromkeys(site.jobs[request.id].keys() - tasks.keys(), request)
    for name, node in done.items():
        if site.stage(name) and name not in site.reported:
            node.refuse(f"{quote(name)} is completed, but the site has no end for it; {_REPORT_IT}")


def _holds_and_releases(
    request: Node, tasks: dict[str, Segment], site: SiteWork, links: Iterable[Link]
) -> Iterator[Event]:
    started = set(filter(site.has_started, tasks.keys() | site.jobs[request.id].keys()))
    # A request may be running by a segment that the message leaves out.
    elsewhere = bool(started - tasks.keys())
    check_running(list(tasks.values()), started, _REPORT_IT, begun=elsewhere)
    on_hold = {name for name, task in tasks.items() if task.state in ON_HOLD}
    paused = {name for name in on_hold & started if not site.is_finished(name)}
    for name in sorted(on_hold - started - with_followers(paused, links)) if on_hold else ():
        advice = "cancel it, and send it again when it is released"
        tasks[name].node.refuse(f"{quote(name)} is on hold, but a site can hold only started work; {advice}")
    for name, task in tasks.items():
        if name in site.reported or site.stage(name) not in _IN_HAND:
            continue
        if name in paused:
            yield event_of(name, time_sent(task.node), task_paused={"task": name})
        elif task.state == "running" or (
            task.is_open and request.state(*STATES) == "running" and not task.state
        ):
            yield event_of(name, time_sent(task.node), task_resumed={"task": name})


def _is_known(absence: TimeWindow, agent: Agent, problem: Problem) -> bool:
    start, end = max(absence.start_time.seconds, problem.start_time.seconds), absence.end_time.seconds
    return start >= end or any(
        each.start_time.seconds <= start and end <= each.end_time.seconds for each in agent.absences
    )


def _warn_of_leavers(orders: Orders, options: B2mmlOptions) -> None:
    for given, agent in zip(options.site.agents if options.site else (), orders.problem.agents, strict=False):
        if not all(_is_known(window, given, orders.problem) for window in agent.absences):
            advice = "Put that in its absences with `cotakt site update`."
            _log.warning(
                "The master data ends or limits %s, but the site does not. %s", quote(agent.id), advice
            )
