"""`cotakt simulate`"""

import contextlib
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from google.protobuf.json_format import MessageToJson
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Column, Table

from cotakt.v1 import Findings, Scenario, Study, Variation
from cotakt_models.errors import Fault
from cotakt_scheduler.cli import cluster, remote, terminal
from cotakt_scheduler.cli.outputs import Outputs, stem_of
from cotakt_scheduler.formats.files import refusal, write_bytes
from cotakt_scheduler.simulation import wording
from cotakt_scheduler.support.limits import cores
from cotakt_scheduler.workers import WorkerError
from cotakt_sim.scenarios import NAMES

if TYPE_CHECKING:
    from cotakt_scheduler.simulation.trials import ProgressListener

_OPTIONS = {"policies": "--policy", "variation": "--vary", "runs": "--runs", "seed": "--seed"}


def simulate(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SCENARIO", help=f"A scenario file, any problem file, or one of {', '.join(NAMES)}."
        ),
    ],
    policies: Annotated[
        list[str] | None,
        typer.Option(
            "--policy",
            metavar="NAME",
            help="rule, informed-rule, static, replan, adaptive or oracle; for a fleet scenario fleet, "
            "silent, auction, nearest, halt or central. Repeat it to compare them with the first.",
            show_default="rule and adaptive",
        ),
    ] = None,
    runs: Annotated[int | None, typer.Option(metavar="N", help="Of each policy.", show_default="3")] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=-(2**31), max=2**31 - 1, help="The first run's.")] = 0,
    as_json: remote.JsonOption = False,
    vary: Annotated[
        str | None,
        typer.Option(metavar="FIELD=A,B", help="Compare values of a field, such as teams.cobot.count=1,2."),
    ] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="FIELD=VALUE", help="Change a field, such as days=1.")
    ] = None,
    out_dir: Annotated[Path, typer.Option(metavar="DIR", help="For DIR/<stem>.report.html.")] = Path(),
    events: Annotated[
        bool, typer.Option("--events", help="Also write each first run's DIR/<stem>.<policy>.events.json.")
    ] = False,
    processes: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=256, help="Runs at once.", show_default="the cores")
    ] = None,
    ray: cluster.RayOption = None,
    speed: Annotated[
        float | None,
        typer.Option(metavar="TIMES", min=0.01, max=1e9, help="Run in real time, this many times as fast."),
    ] = None,
    server: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Plan on a running service, over gRPC.")
    ] = None,
    site: Annotated[
        str, typer.Option(metavar="ID", help="Name the run's site there, and keep it.", show_default=False)
    ] = "",
    token: remote.TokenOption = None,
    ca_cert: remote.CaCertOption = None,
    tls: remote.TlsOption = False,
) -> None:
    """Simulate a factory or a hospital, and compare policies or the values of a field.

    Exit status: 1 if a run broke a safety rule.
    """
    from cotakt_scheduler.simulation import studies
    from cotakt_scheduler.simulation.connections import Server, ServerError
    from cotakt_scheduler.simulation.shop_floor import RULES
    from cotakt_scheduler.workers.local_runner import LocalRunner

    terminal.show_warnings()
    study = Study(
        scenario=_scenario(source, changes or []),
        policies=[name.strip().lower() for given in policies or () for name in given.split(",")],
        runs=None if runs is None else max(-1, min(runs, 2**31 - 1)),
        seed=seed,
        variation=_variation(vary),
        report=True,
        events=events,
    )
    if speed is not None and not speed > 0:
        raise refusal("must be a number above 0", "--speed")
    if study.scenario.HasField("fleet") and (server or speed or events):
        raise refusal("a fleet scenario takes no --server, --speed or --events; leave them out")
    if (site or speed) and runs is None:
        study.runs = 1
    with terminal.restating(_naming_option):
        planned = sum(arm.policy not in RULES for arm in studies.arms_of(study)) * len(
            studies.seeds_of(study)
        )
    if site and (not server or planned != 1):
        raise refusal("needs --server, and one run of one policy that plans", "--site")
    if ray and (server or processes):
        raise refusal("runs on the cluster's cores, so it takes no --server or --processes", "--ray")
    Outputs(out_dir, (), chart=False).prepare()
    target = Server(server, token, ca_cert, tls, site) if server else None
    running = cluster.runner(ray) if ray else LocalRunner(processes or cores())
    with (
        terminal.failing_on(ServerError, WorkerError),
        running as runner,
        _progress(study.scenario.name) as show,
    ):
        findings = studies.run_study(study, show, runner, target, speed)
    written = _write(findings, out_dir, stem_of(Path(source)), events)
    if as_json:
        print(MessageToJson(findings, always_print_fields_with_no_presence=True))
    else:
        _say(findings, written)
    broken = [
        f"{wording.arm_name(findings, arm)}: {each}" for arm in findings.arms for each in arm.violations
    ]
    terminal.say(*(f"Safety rule broken by {each}" for each in broken), style="red", to=terminal.stderr)
    terminal.say(*(undone := wording.undone(findings)), style="red", to=terminal.stderr)
    raise typer.Exit(bool(broken or undone))


def _scenario(source: str, changes: list[str]) -> Scenario:
    from cotakt_scheduler.simulation.reading import read_scenario, with_value

    with terminal.faults_in(Path(source)):
        scenario = read_scenario(source)
    for change in changes:
        field, value = _split(change, "--set", "days=5")
        with terminal.faults_in(Path("--set")):
            scenario = with_value(scenario, field, value)
    return scenario


def _variation(given: str | None) -> Variation | None:
    if given is None:
        return None
    field, values = _split(given, "--vary", "scale=1,2")
    return Variation(field=field, values=[value.strip() for value in values.split(",")])


def _split(given: str, option: str, example: str) -> tuple[str, str]:
    field, _, value = given.partition("=")
    if not field.strip() or not value.strip():
        raise refusal(f"needs a field and a value, as in {example}", option)
    return field.strip(), value.strip()


def _naming_option(fault: Fault) -> Fault:
    first = re.split(r"[.\[]", fault.field)[0]
    return Fault(_OPTIONS.get(first) or f"--set: {fault.field.removeprefix('scenario.')}", fault.cause)


@contextlib.contextmanager
def _progress(name: str) -> Iterator["ProgressListener"]:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    shown, quiet = 0.0, not terminal.stderr.is_interactive
    with Progress(
        *columns, TimeRemainingColumn(), console=terminal.stderr, transient=True, disable=quiet
    ) as bar:
        task = bar.add_task(terminal.printable(name), total=1)

        def show(share: float) -> None:
            nonlocal shown
            if share > shown + 0.001:
                bar.update(task, completed=(shown := share))

        yield show


def _write(findings: Findings, folder: Path, stem: str, events: bool) -> list[Path]:
    """Moves the report and the events out of the findings."""
    from cotakt_scheduler.simulation.event_files import write_events

    paths = [folder / f"{stem}.report.html"]
    write_bytes(paths[0], findings.report.encode())
    findings.ClearField("report")
    values = list(dict.fromkeys(arm.value for arm in findings.arms))
    for arm in findings.arms if events else ():
        number = f"-{values.index(arm.value) + 1}" if findings.field else ""
        paths.append(folder / f"{stem}.{arm.policy}{number}.events.json")
        write_events(arm.events, paths[-1])
        arm.ClearField("events")
    return paths


def _say(findings: Findings, written: list[Path]) -> None:
    (_, *heads), *rows = wording.table(findings, changes=len(findings.arms) == 2)  # More would not fit.
    columns = (Column(terminal.printable(head), justify="right", overflow="fold") for head in heads)
    table = Table("", *columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(terminal.printable, row))
    terminal.say(findings.name, style="bold")
    terminal.say(wording.heading(findings))
    terminal.stdout.print(table, soft_wrap=False)
    terminal.say("", *wording.key(findings), *wording.notes(findings))
    for arm in findings.arms:
        if arm.learnt:
            name = wording.arm_name(findings, arm)
            terminal.say(
                "", f"What {name} learnt with seed {findings.seeds[0]}:", *(f"  {s}" for s in arm.learnt)
            )
    terminal.say("")
    terminal.say(*wording.verdicts(findings), style="bold")
    terminal.say(f"Wrote {', '.join(shlex.quote(str(path)) for path in written)}.")
