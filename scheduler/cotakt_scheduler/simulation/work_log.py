"""A work log: who did what for which case, and when. It may be a run's or a real site's.

Times are epoch seconds. What a real log cannot show is optional.
"""

import csv
import io
from collections.abc import Sequence
from datetime import datetime, tzinfo
from pathlib import Path
from typing import NamedTuple

from cotakt.v1 import Agent
from cotakt_models.timing.windows import Window
from cotakt_scheduler.formats.files import write_bytes
from cotakt_scheduler.formats.tables.names import format_name

COLUMNS = ("case", "pathway", "activity", "resource", "equipment", "arrival", "start", "end", "weight", "due")
SETUP = "set-up"


class StepRecord(NamedTuple):
    """One crew's time on a task."""

    activity: str
    start: int
    end: int
    agents: Sequence[str] = ()  # The people.
    equipment: Sequence[str] = ()  # The robots, machines and resources that it used, or that its case held.
    due: int | None = None
    ready: int | None = None  # From when it waited only for its crew and resources.
    worked: int | None = None  # Its seconds without pauses, if it had any.
    is_last: bool = True  # Or else it failed, or was one of the earlier parts.
    step: str = ""  # Its id in its pathway, as several steps may be of one activity.


class UndoneRecord(NamedTuple):
    activity: str
    due: int | None
    ready: int | None = None  # If it is waiting for its crew and resources, since when.


class CaseRecord(NamedTuple):
    id: str
    pathway: str
    arrival: int
    steps: Sequence[StepRecord]  # By start.
    done: bool = True
    undone: Sequence[UndoneRecord] = ()
    given_up: int = 0  # When those count as ending.
    weight: float = 1.0
    money: float | None = None
    is_open: bool = False  # Whether the log ends at `given_up` while it could still go on.
    setups: Sequence[StepRecord] = ()  # The changeovers that setters did for it.

    @property
    def end(self) -> int:
        return max(self.arrival, self.given_up, *(step.end for step in self.steps))


class StaffRecord(NamedTuple):
    id: str
    team: str
    kind: int = Agent.HUMAN
    hours: list[Window] | None = None  # Default: all the time.
    busy: list[Window] | None = None  # Default: the times of the steps that name it.


class WorkLog(NamedTuple):
    cases: Sequence[CaseRecord]
    staff: Sequence[StaffRecord] = ()


def work_log_text(log: WorkLog, zone: tzinfo) -> str:
    """CSV with a row for each step and set-up, by start. Times are local, with their offsets.

    A name that a spreadsheet would run as a formula goes in quotes.
    """

    def shown(time: int | None) -> str:
        return "" if time is None else datetime.fromtimestamp(time, zone).isoformat(" ")

    rows = sorted(
        ((case, step) for case in log.cases for step in (*case.setups, *case.steps)),
        key=lambda row: row[1].start,
    )
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(COLUMNS)
    for case, step in rows:
        names = (
            case.id,
            case.pathway,
            step.step or step.activity,
            *map("+".join, (step.agents, step.equipment)),
        )
        texts = [name and format_name(name, guard_formulas=True) for name in names]
        times = map(shown, (case.arrival, step.start, step.end))
        writer.writerow([*texts, *times, f"{case.weight:g}", shown(step.due)])
    return text.getvalue()


def write_work_log(log: WorkLog, path: Path, zone: tzinfo) -> None:
    write_bytes(path, work_log_text(log, zone).encode())
