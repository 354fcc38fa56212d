"""`cotakt model`"""

import shlex
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cotakt_scheduler.cli import logs, storage, terminal
from cotakt_scheduler.cli.findings import progress
from cotakt_scheduler.cli.option_groups import option_group
from cotakt_scheduler.formats.files import refusal, write_bytes
from cotakt_scheduler.formats.logs.options import LogOptions
from cotakt_scheduler.twin.options import ValidationOptions

if TYPE_CHECKING:
    from cotakt_scheduler.formats.case_logs.log import CaseLog
    from cotakt_scheduler.twin.models import Model

app = typer.Typer(
    name="model", help="Build a scenario from a log, or check one against it.", no_args_is_help=True
)

LogArgument = Annotated[
    str, typer.Argument(metavar="LOG", help="A CSV, Excel or XES file. With --live, the id of a site.")
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=HEADER",
        help="Where to read a field: case, activity, start, end, duration, arrival, kind, person, equipment, "
        "milestone and more. With no header, the field is not read.",
        rich_help_panel="Reading the log",
    ),
]
ReportOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="For the page.", show_default="<scenario>.validation.html")
]


class _Source:
    def __init__(
        self,
        columns: Columns = None,
        unit: logs.Unit = None,
        where: logs.Where = None,
        day_first: logs.DayFirst = None,
        time_zone: Annotated[
            str, typer.Option(metavar="ZONE", help="The site's.", rich_help_panel="Reading the log")
        ] = "",
        robots: Annotated[
            list[str] | None,
            typer.Option(
                "--robot", metavar="NAME", help="One that is a robot.", rich_help_panel="Reading the log"
            ),
        ] = None,
        live: Annotated[
            bool, typer.Option("--live", help="Read a live site's history from its store.")
        ] = False,
        data_dir: storage.DataDirOption = None,
        redis: storage.RedisOption = None,
    ) -> None:
        self._options: LogOptions = logs.log_options(columns, unit, where, day_first, time_zone, robots)
        self._is_live, self._data_dir, self._redis = live or bool(data_dir), data_dir, redis

    def read(self, name: str) -> "CaseLog":
        from cotakt_scheduler.formats.case_logs.reader import read_case_log

        terminal.show_warnings()
        if not self._is_live:
            with terminal.faults_in(Path(name)):
                return read_case_log(name, self._options)
        from cotakt_scheduler.server.hosting.replica import Replica
        from cotakt_scheduler.twin.history import history_of

        with storage.opened_to_read(self._data_dir, self._redis) as store:
            if name not in (sites := store.heads()):
                raise refusal(
                    f"the store has no site {name!r}; its sites are {', '.join(sorted(sites)) or 'none'}"
                )
            return history_of(Replica(store, name).state)


def _validation_options(
    split: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="The first day to validate on."),
    ] = None,
    replay: Annotated[bool, typer.Option("--replay", help="Validate with the log's own arrivals.")] = False,
    runs: Annotated[int | None, typer.Option(metavar="N", min=2, max=1000, show_default="5 to 20")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The first run's.")] = 0,
) -> ValidationOptions:
    return ValidationOptions(split.date() if split else None, replay, runs, seed)


@app.command()
@option_group("source", _Source)
@option_group("options", _validation_options)
def build(
    log: LogArgument,
    options: ValidationOptions,
    source: _Source,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE", help="For the scenario.", show_default="<log>.yaml"),
    ] = None,
    report: ReportOption = None,
    hold_out: Annotated[bool, typer.Option(help="Keep the last quarter back, and validate on it.")] = True,
    calibrate: Annotated[bool, typer.Option(help="Adjust the rule, turnover and waits to the log.")] = True,
    paces: Annotated[bool, typer.Option(help="State each team's pace, where teams clearly differ.")] = True,
    force: Annotated[bool, typer.Option("--force", help="Overwrite the scenario's file.")] = False,
) -> None:
    """Build a scenario from a log, and validate it on a period that is held out.

    Exit status: 1 if it disagrees with the log on a main figure. The files are written all the same.
    """
    from cotakt_scheduler.twin.models import build_model

    if options.split and not hold_out:
        raise refusal("holds a period out, so it does not go with --no-hold-out", "--split")
    out = _writable(out or Path(f"{Path(log.removesuffix('.gz')).stem}.yaml"), force)
    cases = source.read(log)
    with progress(cases.name) as show:
        model = build_model(
            cases, options, hold_out=hold_out, calibrate=calibrate, paces=paces, on_progress=show
        )
    _present(model, out, report or out.with_suffix(".validation.html"))


@app.command()
@option_group("source", _Source)
@option_group("options", _validation_options)
def validate(
    scenario: Annotated[str, typer.Argument(help="A scenario file, or the name of a shipped one.")],
    log: LogArgument,
    options: ValidationOptions,
    source: _Source,
    calibrate: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write a copy whose rule, turnover and waits fit the log before the split."
        ),
    ] = None,
    report: ReportOption = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite that file.")] = False,
) -> None:
    """Compare a scenario with a log: throughput, time in the system, waits and utilisation.

    Exit status: 1 if they disagree on a main figure.
    """
    from cotakt_scheduler.simulation.reading import read_scenario
    from cotakt_scheduler.twin.models import calibrate_model, validate_model

    with terminal.faults_in(Path(scenario)):
        given = read_scenario(scenario)
    out, cases = calibrate and _writable(calibrate, force), source.read(log)
    with progress(given.name) as show:
        model = (calibrate_model if out else validate_model)(given, cases, options, show)
    _present(model, out, report or (out or Path(Path(scenario).name)).with_suffix(".validation.html"))


def _writable(path: Path, force: bool) -> Path:
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise refusal(f"{path} must end in .yaml")
    if path.exists() and not force:
        raise refusal(f"{path} exists, and may have been edited; name another file, or give --force")
    return path


def _present(model: "Model", out: Path | None, report: Path) -> None:
    from cotakt_scheduler.twin import verdicts
    from cotakt_scheduler.twin.report import report_of
    from cotakt_scheduler.twin.scenario_file import scenario_text
    from cotakt_scheduler.twin.validation import Verdict

    if out:
        write_bytes(out, scenario_text(model).encode())
    write_bytes(report, report_of(model).encode())
    notes = {
        "Read": model.reading,
        "Measured": model.measured,
        "Calibration": model.calibration,
        "Assumed": model.assumed,
    }
    for heading, lines in notes.items():
        _say_list(heading, lines)
    if validation := model.validation:
        every = validation.comparisons.values()
        listed = [
            each
            for each in every
            if each.key.measure == "time_to" or not each.key.of or each.verdict is Verdict.DISAGREES
        ]
        width = max(len(each.key.label) for each in listed)
        rows = [
            {
                " " * width: each.key.label.ljust(width),
                "Log": verdicts.shown(each.key, each.log),
                **(
                    {"Uncalibrated": verdicts.shown(each.key, each.uncalibrated)}
                    if listed[0].uncalibrated
                    else {}
                ),
                "Model": verdicts.shown(each.key, each.model),
                "": verdicts.difference(each),
                " ": each.verdict.value * (each.verdict is not Verdict.AGREES),
            }
            for each in listed
        ]
        terminal.say(verdicts.heading(model, validation), style="bold")
        terminal.say_table(rows)
        terminal.say(
            "", *verdicts.verdict(validation), "", style="bold" if validation.agrees else "bold yellow"
        )
        _say_list("What to look at", verdicts.advice(validation))
    terminal.say(f"Wrote {', '.join(shlex.quote(str(path)) for path in (out, report) if path)}.")
    raise typer.Exit(bool(validation and not validation.agrees))


def _say_list(heading: str, lines: list[str]) -> None:
    if lines:
        terminal.say(heading, style="bold")
        terminal.say(*(f"  {line}" for line in lines), "")
