"""A study's progress and findings in the terminal, and the files that it writes."""

import contextlib
import itertools
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NoReturn

import typer
from google.protobuf.json_format import MessageToJson
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Column, Table

from cotakt.v1 import Findings
from cotakt_scheduler.cli import terminal
from cotakt_scheduler.formats.files import write_bytes

_LONGEST_TAG, _OPTIONS_SHOWN, _LEAST_COLUMN, _WIDTH_OF_FILES = 100, 12, 12, 140
_DETAILS = re.compile(r"^(step_wait|time_to_start|waiting_p|money_per_job)|_p50$")  # Left to the report.
_LEAST_LABEL = 30  # Longer ones may wrap.
_MORE = {Findings.BUDGET_SPENT: "--max-runs", Findings.TIME_SPENT: "--time-limit"}


@contextlib.contextmanager
def progress(name: str) -> Iterator[Callable[[float], None]]:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    shown, quiet = 0.0, not terminal.stderr.is_interactive
    with Progress(
        *columns, TimeElapsedColumn(), console=terminal.stderr, transient=True, disable=quiet
    ) as bar:
        task = bar.add_task(terminal.printable(name), total=1)

        def show(share: float) -> None:
            nonlocal shown
            if share > shown + 0.001:
                bar.update(task, completed=(shown := share))

        yield show


def present(
    findings: Findings, out_dir: Path, stem: str, as_json: bool = False, events: bool = False
) -> NoReturn:
    """Writes the report and the events, prints the rest, and ends the command."""
    from cotakt_scheduler.simulation import wording

    written = _write(findings, out_dir, stem, events)
    if as_json:
        print(MessageToJson(findings, always_print_fields_with_no_presence=True))
    else:
        _say(findings)
        terminal.say(f"Wrote {', '.join(shlex.quote(str(path)) for path in written)}.")
    terminal.say(
        *(faults := wording.broken(findings) + wording.undone(findings)), style="red", to=terminal.stderr
    )
    raise typer.Exit(bool(faults))


def file_tags(findings: Findings) -> Iterator[str]:
    """For each arm, such as "rule.cobot-count-2". They are safe in file names, and all differ."""
    steps = [step for step in findings.field.split(".") if step not in ("site", "teams", "jobs", "each")]
    taken = set()
    for arm in findings.arms:
        words = "-".join([*steps, arm.value])
        value = re.sub(r"[^\w.+]+", "-", words).encode()[-_LONGEST_TAG:].decode(errors="ignore").strip("-.")
        tag = f"{arm.policy}.{value}" if value else arm.policy
        numbered = itertools.chain([tag], (f"{tag}~{number}" for number in itertools.count(2)))
        tag = next(each for each in numbered if each.casefold() not in taken)
        taken.add(tag.casefold())
        yield tag


def _write(findings: Findings, folder: Path, stem: str, events: bool) -> list[Path]:
    """Moves the report, the events and the work logs out of the findings."""
    from cotakt_scheduler.simulation.event_files import write_events

    paths = [folder / f"{stem}.report.html"]
    write_bytes(paths[0], findings.report.encode())
    findings.ClearField("report")
    for arm, tag in zip(findings.arms, file_tags(findings), strict=True):
        if events:
            paths.append(folder / f"{stem}.{tag}.events.json")
            write_events(arm.events, paths[-1])
        if arm.work_log:
            paths.append(folder / f"{stem}.{tag}.log.csv")
            write_bytes(paths[-1], arm.work_log.encode())
        arm.ClearField("events")
        arm.ClearField("work_log")
    return paths


def _say(findings: Findings) -> None:
    from cotakt_scheduler.simulation import answers, wording

    terminal.say(findings.name, style="bold")
    terminal.say(wording.heading(findings))
    shown = (
        each
        for each in findings.measures
        if not (each.part or _DETAILS.search(each.name)) or each.name == findings.measure
    )
    measures = wording.distinct(findings, shown)
    _say_measures(wording.table(findings.arms, measures, changes=len(findings.arms) == 2))
    if findings.staffing.options:
        terminal.say("")
        _say_table(wording.options_table(findings, wording.near_options(findings.staffing, _OPTIONS_SHOWN)))
    terminal.say("", *wording.key(findings), *wording.notes(findings))
    for arm in findings.arms:
        if arm.learnt:
            heading = f"What was learnt with {arm.label} and seed {findings.seeds[0]}:"
            terminal.say("", heading, *(f"  {each}" for each in arm.learnt))
    terminal.say("", findings.question)
    terminal.say(*findings.answer, style="bold")
    if ending := answers.ending(findings):
        more = _MORE.get(findings.ending)
        terminal.say(f"{ending} To go on for longer, give a larger {more}." if more else ending)


def _say_measures(rows: list[list[str]]) -> None:
    """In a narrow terminal, a change keeps its interval and the means lose theirs. Many arms take turns."""
    rows = [
        [cell.replace(" points", " pt") if column else cell for column, cell in enumerate(row)]
        for row in rows
    ]

    def width(table: Sequence[Sequence[str]]) -> int:
        _, *columns = zip(*table[1:], strict=True)
        return _LEAST_LABEL + sum(2 + max(_LEAST_COLUMN, *map(len, column)) for column in columns)

    if rows[0][-1] == "Change":
        bare = [[label, *(each.partition(" (")[0] for each in means), last] for label, *means, last in rows]
        _say_table(rows if width(rows) <= _width() else [rows[0], *bare[1:]])
        return
    first, count = 1, len(rows[0])
    while first < count:
        parts = [[[row[0], *row[first:last]] for row in rows] for last in range(count, first, -1)]
        part = next((each for each in parts if width(each) <= _width()), parts[-1])
        terminal.say(*[""] * (first > 1))
        _say_table(part)
        first += len(part[0]) - 1


def _say_table(rows: Sequence[Sequence[str]]) -> None:
    heads = [terminal.printable(head) for head in rows[0]]
    widths = [max(len(row[index]) for row in rows[1:]) for index in range(len(heads))]
    columns = [  # Heads wrap, and figures do not.
        Column(head, justify="right", overflow="fold", width=max(width, min(len(head), _LEAST_COLUMN)))
        if head
        else Column(overflow="fold")
        for head, width in zip(heads, widths, strict=True)
    ]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows[1:]:
        table.add_row(*map(terminal.printable, row))
    console = Console(file=terminal.stdout.file, width=_width(), markup=False, emoji=False, highlight=False)
    console.print(table)


def _width() -> int:
    return terminal.stdout.width if terminal.stdout.is_terminal else _WIDTH_OF_FILES
