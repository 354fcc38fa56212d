"""Puts a schedule together from its work lists."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from cotakt.v1 import Schedule
from cotakt_models.validation.settings import zone_fault
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.reading import Reading, zone_named
from cotakt_scheduler.formats.tables import schedule_layout as layout
from cotakt_scheduler.formats.tables.book import Book, nest
from cotakt_scheduler.formats.tables.cells import Context
from cotakt_scheduler.formats.tables.grid import Source
from cotakt_scheduler.formats.tables.rows import Row

Fields = dict[str, Any]


def read_schedule_tables(sources: Iterable[Source]) -> Reading:
    book = Book(sources, (layout.SUMMARY, layout.WORK_LISTS, layout.VIOLATIONS, layout.CONFLICT))
    summary = book.settings(layout.SUMMARY) or {}
    fields = nest(summary)
    if cause := zone_fault(fields.pop("time_zone", "")):
        book.refuse(summary["time_zone"], "time_zone", cause)
    fields["assignments"] = _assignments(book, book.rows(layout.WORK_LISTS) or [])
    fields["violations"] = [row.values for row in book.rows(layout.VIOLATIONS) or []]
    if demands := book.rows(layout.CONFLICT):
        fields.setdefault("conflict", {})["demands"] = [row.values for row in demands]
    return Reading(Schedule(**fields), book.faults)


def read_lone_work_lists(source: Source) -> Reading:
    """Read a single CSV file: once for the zone that its rows name, and then in that zone."""
    table = layout.LONE_WORK_LISTS
    book = Book([source._replace(name=table.name)], (table,))
    rows = book.rows(table) or []
    if zone := _shared(book, rows, ("time_zone",), "the file").get("time_zone"):
        book.faults.clear()
        book.context = Context(zone_named(zone))
        rows = book.rows(table) or []
        if cause := zone_fault(zone):
            book.refuse(next(row for row in rows if "time_zone" in row.values), "time_zone", cause)
    status = _shared(book, rows, ("status", "time_zone"), "the file").get("status")
    return Reading(Schedule(status=status, assignments=_assignments(book, rows)), book.faults)


def _assignments(book: Book, rows: list[Row]) -> list[Fields]:
    by_task = defaultdict(list)
    for row in rows:
        placed = row.values.keys() & {"agent", "start_time", "end_time", "mode"}
        if placed and not row.unread:
            by_task[row.values["task"]].append(row)
    assignments = [_assignment(book, task, seats) for task, seats in by_task.items()]
    assignments.sort(key=lambda fields: fields.get("position", math.inf))
    return [{name: value for name, value in fields.items() if name != "position"} for fields in assignments]


def _assignment(book: Book, task: str, rows: list[Row]) -> Fields:
    fields = _shared(book, rows, ("start_time", "end_time", "mode", "position"), f"task {quote(task)}")
    for field in ("start_time", "end_time"):
        if field not in fields:
            book.refuse(rows[0], field, f"the {field.removesuffix('_time')} is missing; fill it in")
    seated = sorted((row for row in rows if "agent" in row.values), key=lambda row: row.values.get("seat", 0))
    return fields | {"task": task, "agents": [row.values["agent"] for row in seated]}


def _shared(book: Book, rows: list[Row], names: tuple[str, ...], whole: str) -> Fields:
    """The values that several rows must agree on."""
    first: dict[str, Row] = {}
    for row in rows:
        for name in names:
            if name in row.values and first.setdefault(name, row).values[name] != row.values[name]:
                book.refuse(
                    row, name, f"differs from row {first[name].number}; use one value for all of {whole}"
                )
    return {name: row.values[name] for name, row in first.items()}
