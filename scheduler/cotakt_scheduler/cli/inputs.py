"""Reading the files that commands are given."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from cotakt.v1 import Problem, Schedule
from cotakt_scheduler import formats
from cotakt_scheduler.cli.terminal import faults_in
from cotakt_scheduler.limits import MODEL_VARIABLE, NO_MODEL

ModelOption = Annotated[
    str | None,
    typer.Option(
        metavar="FILE",
        envvar=MODEL_VARIABLE,
        help=f"Weights from `cotakt train`, or {NO_MODEL}.",
        show_default="shipped",
    ),
]
PreviousOption = Annotated[
    Path | None,
    typer.Option(
        metavar="SCHEDULE",
        help="An earlier schedule: the search starts from it, and the objective can price changes from it.",
    ),
]


def read_schedule(path: Path) -> Schedule:
    with faults_in(path):
        return formats.read_schedule(path)


def read_problem(path: Path, previous: Schedule | None = None) -> Problem:
    return read_with_places(path, previous)[0]


def read_with_places(path: Path, previous: Schedule | None) -> tuple[Problem, Callable[[str], str]]:
    with faults_in(path):
        problem, place_of = formats.read_with_places(path)
    if previous is not None:
        problem.ClearField("previous_assignments")
        problem.previous_assignments.extend(previous.assignments)
    return problem, place_of
