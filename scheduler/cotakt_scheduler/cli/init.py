"""`cotakt init`"""

import enum
import shlex
from pathlib import Path
from typing import Annotated

import typer

from cotakt_scheduler import formats
from cotakt_scheduler.cli import terminal


class Kind(enum.StrEnum):
    FACTORY = "factory"
    HOSPITAL = "hospital"


def init(
    kind: Annotated[Kind, typer.Argument(metavar="KIND", help="The kind of site.")],
    path: Annotated[
        Path | None,
        typer.Argument(metavar="PATH", help="Its extension gives the format.", show_default="KIND.xlsx"),
    ] = None,
) -> None:
    """Write a filled-in example problem, to edit into your own."""
    path = path or Path(f"{kind.value}.xlsx")
    with terminal.faults_in(path):
        formats.write_template(kind.value, path)
    terminal.say(f"Wrote {path}. Plan it with: cotakt solve {shlex.quote(str(path))} --gantt")
