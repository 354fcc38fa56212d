"""`cotakt init`"""

import enum
import shlex
from pathlib import Path
from typing import Annotated

import typer

from cotakt_scheduler import formats
from cotakt_scheduler.cli import terminal
from cotakt_scheduler.formats.files import refusal, write_bytes
from cotakt_sim.scenarios import NAMES, shipped_file


class TemplateKind(enum.StrEnum):
    PLANT = "plant"
    THEATRE = "theatre"
    FACTORY = "factory"
    HOSPITAL = "hospital"
    ASSEMBLY_CELL = "assembly-cell"
    SEASONAL_PLANT = "seasonal-plant"
    EMERGENCY_DEPARTMENT = "emergency-department"
    WARD = "ward"
    MACHINING_CELL = "machining-cell"
    THEATRE_DAY = "theatre-day"
    MACHINING_PLANT = "machining-plant"
    THEATRE_WEEK = "theatre-week"
    FACTORY_FLEET = "factory-fleet"
    HOSPITAL_FLEET = "hospital-fleet"
    FACTORY_OUTAGE = "factory-outage"
    HOSPITAL_OUTAGE = "hospital-outage"


def init(
    kind: Annotated[
        TemplateKind,
        typer.Argument(
            metavar="KIND",
            help=f"Orders: plant or theatre. Tasks: factory or hospital. Or a scenario: {', '.join(NAMES)}.",
        ),
    ],
    path: Annotated[
        Path | None,
        typer.Argument(
            metavar="PATH", help="Its extension gives the format.", show_default="KIND.xlsx, or .yaml"
        ),
    ] = None,
) -> None:
    """Write a filled-in example problem or scenario, to edit into your own."""
    if kind.value in NAMES:
        _write_scenario(kind.value, path or Path(f"{kind.value}.yaml"))
        return
    path = path or Path(f"{kind.value}.xlsx")
    with terminal.faults_in(path):
        formats.write_template(kind.value, path)
    terminal.say(f"Wrote {path}. Plan it with: cotakt solve {shlex.quote(str(path))} --gantt")


def _write_scenario(name: str, path: Path) -> None:
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise refusal(f"cannot write {path}: a scenario's extension must be .yaml")
    if path.exists():
        raise refusal(f"{path} already exists; choose another name")
    write_bytes(path, shipped_file(name).read_bytes())
    terminal.say(f"Wrote {path}. Run it with: cotakt simulate {shlex.quote(str(path))}")
