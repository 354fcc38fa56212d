"""Gathers the rows of the Tasks table into tasks: a task has one row for each of its modes."""

from typing import Any

from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.tables.book import Book
from cotakt_scheduler.formats.tables.layout import MODE_COLUMNS
from cotakt_scheduler.formats.tables.origins import Origins
from cotakt_scheduler.formats.tables.rows import Row

Fields = dict[str, Any]
_MODE_FIELDS = {column.field for column in MODE_COLUMNS}


class TaskRows:
    """The tasks, and the links that their `after` cells stand for."""

    def __init__(self, book: Book, origins: Origins) -> None:
        self.tasks: list[Fields] = []
        self.links: list[Fields] = []
        self._book, self._origins = book, origins

    def add(self, rows: list[Row]) -> None:
        groups: list[list[Row]] = []
        by_id: dict[str, list[Row]] = {}
        for row in rows:
            name = row.values.get("id")
            numbered = "mode" in row.values or "mode" in row.unread
            group = by_id.get(name) if name else None
            # Without a mode number, a repeated id is more likely a slip, and is left to be refused as one.
            if group is None or not (numbered or any(other.values.get("mode") for other in group[:1])):
                groups.append(group := [])
                by_id.setdefault(name or "", group)
            group.append(row)
        for group in groups:
            self._add_task(sorted(group, key=lambda row: row.values.get("mode", 0)))

    def _add_task(self, rows: list[Row]) -> None:
        path = f"tasks[{len(self.tasks)}]"
        self._origins.add_row(path, rows[0])
        self._check_numbers(rows)
        task: Fields = {"modes": [self._mode(f"{path}.modes[{i}]", row) for i, row in enumerate(rows)]}
        given_in: dict[str, Row] = {}
        for row in rows:
            self._origins.unread += [f"{path}.{field}" for field in row.unread]
            for field in row.values.keys() - _MODE_FIELDS - {"mode"}:
                first = given_in.setdefault(field, row)
                if task.setdefault(field, row.values[field]) != row.values[field]:
                    cause = f"differs from row {first.number} of the same task; give it once, for all modes"
                    self._book.refuse(row, field, cause)
                elif first is row is not rows[0]:
                    self._origins.add_cell(f"{path}.{field}", row, field)
        for before in task.pop("after", ()):
            if "id" in task:
                self._origins.add_cell(f"links[{len(self.links)}]", given_in["after"], "after")
                self.links.append({"before": before, "after": task["id"]})
        self.tasks.append(task)

    def _check_numbers(self, rows: list[Row]) -> None:
        if any("mode" in row.unread for row in rows):
            return
        for index, row in enumerate(rows):
            if (mode := row.values.get("mode", 0)) != index:
                task = quote(row.values.get("id", ""))
                found = f"mode {mode + 1} twice" if mode < index else f"no mode {index + 1}"
                self._book.refuse(row, "mode", f"{task} has {found}; number its rows 1, 2, 3")
                return

    def _mode(self, path: str, row: Row) -> Fields:
        self._origins.add_row(path, row)
        given = row.values.keys() | row.unread
        if not given & {"duration", "unit_duration"}:
            self._book.refuse(row, "duration", "the duration is missing; give one, or 0 for a milestone")
        if "crew" in row.headings and "crew" not in given:
            self._book.refuse(row, "crew", 'is empty; name the skills or agents needed, or write "none"')
        return {field: row.values[field] for field in _MODE_FIELDS if field in row.values}
