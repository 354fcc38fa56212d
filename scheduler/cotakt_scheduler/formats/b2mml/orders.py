"""Reads an operations schedule, or an older production schedule, as a problem."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from cotakt.v1 import Link, Problem, Task
from cotakt_models.errors import Fault, InputError
from cotakt_models.validation.settings import zone_fault
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.b2mml.catalogue import Catalogue
from cotakt_scheduler.formats.b2mml.dependencies import DefinedOrder, Tie, listed_order
from cotakt_scheduler.formats.b2mml.needs import KINDS, Workforce, needs_of
from cotakt_scheduler.formats.b2mml.nodes import Node, Notes
from cotakt_scheduler.formats.b2mml.options import ZONE_ADVICE, Options
from cotakt_scheduler.formats.b2mml.segments import DONE, ON_HOLD, REQUESTS, Segment, segments_of
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.formats.reading import Reading
from cotakt_scheduler.formats.spelling.durations import parse_duration
from cotakt_scheduler.formats.spelling.instants import parse_instant
from cotakt_scheduler.formats.spelling.zones import UnknownZone, zone_named

_ENTRY = re.compile(r"(tasks|links)\[(\d+)\]\.?")
_UNDER_WAY = ("running", *ON_HOLD)


@dataclass
class Orders:
    reading: Reading
    problem: Problem
    requests: list[tuple[Node, list[Segment]]]
    catalogue: Catalogue

    @property
    def segments(self) -> list[Segment]:
        """One for each task, those that have ended among them."""
        return [task for _, segments in self.requests for each in segments for task in each.tasks()]


def open_files(paths: Sequence[Path], options: Options) -> list[Node]:
    if options.time_zone and (cause := zone_fault(options.time_zone)):
        raise refusal(cause, "--time-zone")
    notes = Notes(zone_named(options.zone_name, options.unnamed_zone or UnknownZone(ZONE_ADVICE)))
    return [Node.root(path, notes) for path in paths]


def read_orders(roots: Sequence[Node], options: Options, *, with_done: bool = False) -> Orders:
    """`with_done` keeps completed segments as tasks, for a live site that knows when they ended."""
    requests = [request for root in roots for request in root.outermost(*REQUESTS)]
    if not requests:
        held = ", ".join(dict.fromkeys(root.name for root in roots))
        raise refusal(f"holds no OperationsRequest or ProductionRequest, only {held}", roots[0].file)
    return _Builder(requests, Catalogue(roots), options, with_done).orders()


class _Builder:
    def __init__(self, requests: list[Node], catalogue: Catalogue, options: Options, with_done: bool) -> None:
        self._requests, self._catalogue, self._options = requests, catalogue, options
        self._notes, self._problem = requests[0].notes, _without_work(options)
        self._workforce = Workforce(self._problem, catalogue, from_site=options.site is not None)
        self._durations, self._weights = _durations(options), _weights(requests, options)
        self._locations = {location.id for location in self._problem.locations}
        self._places: dict[str, list[str]] = {"tasks": [], "links": []}
        self._unread: list[str] = []
        self._with_done, self._waits = with_done, list[tuple[Task, int]]()

    def orders(self) -> Orders:
        requests = [(request, self._add_request(request)) for request in self._requests]
        self._problem.name = (self._requests[0].parent or self._requests[0]).id or self._problem.name
        self._set_start()
        for task, gap in self._waits:  # The safe side: what they wait for may have ended just now.
            earliest = self._problem.start_time.ToNanoseconds() + gap
            task.release_time.FromNanoseconds(max(earliest, task.release_time.ToNanoseconds()))
        for name, need in self._workforce.unstaffed().items():
            advice = (
                "give the skill to an agent"
                if self._options.site
                else "add its members' file, or give --site"
            )
            self._notes.gaps.append(Fault(need.place, f"the class {quote(name)} has no members; {advice}"))
            self._unread += ["agents", "tasks"]
        notes = self._notes
        reading = Reading(self._problem, notes.faults, self._unread, self._locate, notes.gaps, notes.warnings)
        return Orders(reading, self._problem, requests, self._catalogue)

    def _add_request(self, request: Node) -> list[Segment]:
        segments, tasks = segments_of(request, self._catalogue), dict[str, Task]()
        if not segments:
            request.refuse(f"the request {quote(request.id)} has no SegmentRequirement; add one")
        for segment in (task for each in segments for task in each.tasks()):
            segment.task_id = self._options.task_id(request.id, segment.name)
            segment.is_planned = segment.is_open or (self._with_done and segment.state in DONE)
            if segment.is_planned:
                tasks[segment.task_id] = self._add_task(segment, request)
        first = len(self._problem.links)
        if self._options.order != "none":
            defined = self._options.order == "defined"
            self._tie(
                DefinedOrder(segments, self._catalogue).ties() if defined else listed_order(segments), tasks
            )
        followed = {link.before for link in self._problem.links[first:] if link.kind != Link.START_TO_START}
        if (due := request.instant("EndTime")) is not None:
            for name in tasks.keys() - followed:
                tasks[name].due_time.FromNanoseconds(due)
        return segments

    def _add_task(self, segment: Segment, request: Node) -> Task:
        task = self._problem.tasks.add(
            id=segment.task_id,
            job=request.id,
            type=segment.type,
            location=self._location(segment),
            weight=self._weights.get(request.number("Priority")),
            quantity=segment.node.produced("MaterialRequirement"),
        )
        self._places["tasks"].append(segment.node.place)
        nodes = [each.node for each in segment.lineage()]
        earliest = [request.instant("StartTime"), *(node.instant("EarliestStartTime") for node in nodes)]
        if starts := list(filter(None, earliest)):
            task.release_time.FromNanoseconds(max(starts))
        if ends := list(filter(None, (node.instant("LatestEndTime") for node in nodes))):
            task.deadline.FromNanoseconds(min(ends))
        self._add_modes(task, segment)
        self._notes.warnings += segment.unknown_states() if segment.is_open else ()
        if segment.state in _UNDER_WAY and not self._with_done:  # A live site keeps a task's progress.
            cause = f"{quote(task.id)} is {segment.state}, and is planned as if it had not started"
            self._notes.warnings.append(Fault(segment.node.place, cause))
        return task

    def _add_modes(self, task: Task, segment: Segment) -> None:
        modes, duration = self._workforce.modes(segment), segment.duration
        if duration is None:
            duration = self._durations.get(segment.type, self._durations.get(""))
        if duration is None:  # With no mode, it cannot be mistaken for work that takes no time.
            self._unread.append(f"tasks[{len(self._problem.tasks) - 1}].modes")
            if not any(node.text("Duration") for node in segment.sources):
                option = quote(f"{segment.type}=15 min".lstrip("="))
                cause = f"{quote(task.id)} has no Duration; add one, or give --duration {option}"
                self._notes.gaps.append(Fault(segment.node.place, cause))
        else:
            task.modes.extend(modes)
            for mode in task.modes:
                mode.duration.FromNanoseconds(duration)
        if not any(mode.crew or mode.resources for mode in modes) and duration != 0:
            cause = f"{quote(task.id)} names no personnel or equipment, so it is planned with none"
            self._notes.warnings.append(Fault(segment.node.place, cause))

    def _location(self, segment: Segment) -> str:
        if not self._locations:
            return ""
        needs = [need for kind in KINDS for need in needs_of(segment, kind)]
        named = [place.text("Location") for need in needs for place in need.children("OperationalLocation")]
        scopes = [scope for node in segment.sources for scope in node.outermost("HierarchyScope")]
        named += [scope.text("EquipmentID") for scope in scopes]
        named += [name for need in needs for name in need.texts("EquipmentID")]
        return next((name for name in named if name in self._locations), next(filter(None, named), ""))

    def _tie(self, ties: Iterable[Tie], tasks: dict[str, Task]) -> None:
        seen = set[bytes]()
        for link, place, after_done in ties:
            if (key := link.SerializeToString()) in seen:
                continue
            seen.add(key)
            if after_done:
                self._waits.append((tasks[link.after], link.min_gap.ToNanoseconds()))
            elif link.kind == Link.UNORDERED:
                self._keep_apart(tasks[link.before], tasks[link.after])
            else:
                self._problem.links.append(link)
                self._places["links"].append(place)

    def _keep_apart(self, *tasks: Task) -> None:
        name = " apart from ".join(sorted(task.id for task in tasks))
        modes = [mode for task in tasks for mode in task.modes]
        if modes and name not in modes[0].resources:
            self._problem.resources.add(id=name)
            for mode in modes:
                mode.resources[name] = 1

    def _set_start(self) -> None:
        first, problem = self._requests[0], self._problem
        releases = [task.release_time.ToNanoseconds() for task in problem.tasks]
        try:
            given = self._options.start and parse_instant(self._options.start, self._notes.zone)
        except ValueError as error:
            raise refusal(str(error), "--start") from None
        stated = first.parent and first.parent.instant("StartTime")
        if start := given or stated or min(releases, default=0) or first.published():
            problem.start_time.FromNanoseconds(start)
        elif not problem.HasField("start_time"):
            self._unread.append("start_time")
            self._notes.gaps.append(Fault(first.file, "has no StartTime; add one, or give --start"))

    def _locate(self, fault: Fault) -> Fault:
        if not (match := _ENTRY.match(fault.field)):
            return fault
        detail = fault.field[match.end() :]
        return Fault(self._places[match[1]][int(match[2])], f"{detail}: {fault.cause}".removeprefix(": "))


def _without_work(options: Options) -> Problem:
    problem = Problem()
    problem.CopyFrom(options.site or problem)
    del problem.tasks[:], problem.links[:], problem.previous_assignments[:]
    problem.time_zone = problem.time_zone or options.time_zone
    return problem


def _durations(options: Options) -> dict[str, int]:
    try:
        return {name: parse_duration(text, ".") for name, text in options.durations.items()}
    except ValueError as error:
        raise InputError([Fault("--duration", str(error))]) from None


def _weights(requests: list[Node], options: Options) -> dict[Decimal | None, int]:
    """The standard does not say which way priorities run, or how far apart they are."""
    levels = sorted({level for request in requests if (level := request.number("Priority")) is not None})
    if len(levels) > 1 and not options.top_priority:
        cause = "the priorities are not used; give --top-priority lowest or highest"
        requests[0].notes.warnings.append(Fault(requests[0].file, cause))
    if len(levels) < 2 or not options.top_priority:
        return {}
    return {
        level: rank for rank, level in enumerate(levels[:: 1 if options.top_priority == "highest" else -1], 1)
    }
