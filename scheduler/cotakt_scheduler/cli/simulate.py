"""`cotakt simulate`"""

import re
from pathlib import Path
from typing import Annotated

import typer

from cotakt.v1 import Study
from cotakt_models.errors import Fault
from cotakt_scheduler.cli import cluster, outages, remote, terminal
from cotakt_scheduler.cli.findings import present, progress
from cotakt_scheduler.cli.outputs import Outputs, stem_of
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.support.limits import cores
from cotakt_scheduler.workers import WorkerError
from cotakt_sim.scenarios import NAMES

_OPTIONS = {"policies": "--policy", "variation": "--vary", "staffing": "--least", "changes": "--set"}
_QUESTION, _BUDGET = "The question", "How many runs"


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
            help="rule, informed-rule, static, replan, adaptive or oracle; with an outage fleet, silent, "
            "auction, nearest, plan, halt or central. Repeat it to compare them with the first.",
            show_default="rule and adaptive",
        ),
    ] = None,
    runs: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Exactly this many of each.",
            show_default="until clear",
            rich_help_panel=_BUDGET,
        ),
    ] = None,
    max_runs: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Add runs until the answer is clear, up to this many of each.",
            show_default="3, or more where runs are quick",
            rich_help_panel=_BUDGET,
        ),
    ] = None,
    time_limit: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Or for about this long, such as 10min.", rich_help_panel=_BUDGET),
    ] = None,
    confidence: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Of the intervals.", show_default="0.95", rich_help_panel=_BUDGET),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=-(2**31), max=2**31 - 1, help="The first run's.")] = 0,
    as_json: remote.JsonOption = False,
    vary: Annotated[
        str | None,
        typer.Option(
            metavar="FIELD=A,B",
            help="Compare values of a field, such as teams.cobot.count=1,2.",
            rich_help_panel=_QUESTION,
        ),
    ] = None,
    measure: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="Compare by this, such as on_time.",
            show_default="cost",
            rich_help_panel=_QUESTION,
        ),
    ] = "",
    least: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TEAM[=A..B]",
            help="Find the least or cheapest sizes of these teams that meet the service levels.",
            rich_help_panel=_QUESTION,
        ),
    ] = None,
    meet: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LEVEL",
            help='A service level, such as "95% on time" or "90% of major start treat within 60 min".',
            show_default="the scenario's",
            rich_help_panel=_QUESTION,
        ),
    ] = None,
    each_shift: Annotated[
        bool,
        typer.Option("--each-shift", help="Meet the levels in each shift, too.", rich_help_panel=_QUESTION),
    ] = False,
    tolerance: Annotated[
        float | None,
        typer.Option(
            metavar="POINTS",
            help="With --least, an option this near a level is borderline, and gets no more runs.",
            show_default="2, or less for levels above 95%",
            rich_help_panel=_BUDGET,
        ),
    ] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="FIELD=VALUE", help="Change a field, such as days=1.")
    ] = None,
    outage: outages.OutageOption = None,
    weights: outages.WeightsOption = None,
    apply_to: outages.ApplyOption = "",
    out_dir: Annotated[Path, typer.Option(metavar="DIR", help="For DIR/<stem>.report.html.")] = Path(),
    events: Annotated[
        bool,
        typer.Option(
            "--events", help="Also write each first run's DIR/<stem>.<policy>[.<value>].events.json."
        ),
    ] = False,
    log: Annotated[
        bool, typer.Option("--log", help="Likewise its work log, as DIR/<stem>.<policy>[.<value>].log.csv.")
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
    """Simulate a factory or a hospital: compare policies or values, or find the least staff it needs.

    Exit status: 1 if a run broke a safety rule or left tasks undone.
    """
    from cotakt_scheduler.cli import study_options
    from cotakt_scheduler.simulation import studies
    from cotakt_scheduler.simulation.arms import arms_of
    from cotakt_scheduler.simulation.connections import Server, ServerError
    from cotakt_scheduler.simulation.reading import read_scenario
    from cotakt_scheduler.simulation.shop_floor import RULES
    from cotakt_scheduler.workers.local_runner import LocalRunner

    terminal.show_warnings()
    with terminal.faults_in(Path(source)):
        scenario = read_scenario(source)
    outages.add_to(scenario, outage or [], weights)
    study_options.aim_at(scenario, meet or [])
    study = Study(
        scenario=scenario,
        changes=map(study_options.change, changes or []),
        policies=[name.strip().lower() for given in policies or () for name in given.split(",")],
        runs=_as_int32(runs),
        max_runs=_as_int32(max_runs),
        confidence=confidence,
        seed=seed,
        variation=study_options.variation(vary),
        measure=measure,
        staffing=study_options.staffing(least or []),
        each_shift=each_shift,
        report=True,
        events=events,
        work_log=log,
    )
    if tolerance is not None:
        if not least:
            raise refusal("needs --least", "--tolerance")
        study.staffing.tolerance = tolerance
    if time_limit is not None:
        study.time_limit.FromNanoseconds(study_options.nanoseconds(time_limit, "--time-limit", unit=1))
    if speed is not None and not speed > 0:
        raise refusal("must be a number above 0", "--speed")
    if study.scenario.HasField("fleet") and (speed or events or site or (server and not apply_to)):
        raise refusal("an outage takes no --site, --speed or --events, and --server only with --apply-to")
    connection = remote.ServerOptions(server or "", token, ca_cert, tls)
    if apply_to:
        outages.check_site(study, connection, apply_to)
        server = None
    if (site or speed) and runs is None and max_runs is None and time_limit is None:
        study.runs = 1
    with terminal.restating(_naming_option):
        arms = arms_of(study)
        planned = sum(arm.policy not in RULES for arm in arms) * studies.looks_of(study, arms).runs[-1]
    if site and (not server or planned != 1 or least):
        raise refusal("needs --server, and one run of one policy that plans", "--site")
    if ray and (server or processes):
        raise refusal("runs on the cluster's cores, so it takes no --server or --processes", "--ray")
    Outputs(out_dir, (), chart=False).prepare()
    target = Server(server, token, ca_cert, tls, site) if server else None
    running = cluster.runner(ray) if ray else LocalRunner(processes or cores())
    with (
        terminal.failing_on(ServerError, WorkerError),
        terminal.restating(_naming_option),
        running as runner,
        progress(study.scenario.name) as show,
    ):
        findings = studies.run_study(study, show, runner, target, speed)
    outages.apply(findings, connection, apply_to)
    present(findings, out_dir, stem_of(Path(source)), as_json, events)


def _as_int32(count: int | None) -> int | None:
    """The study refuses what is out of range."""
    return None if count is None else max(-1, min(count, 2**31 - 1))


def _naming_option(fault: Fault) -> Fault:
    first = re.split(r"[.\[]", fault.field)[0]
    cause = fault.cause.replace(
        "give the scenario a milestone with a `share`", 'give one, as in --meet "95% on time"'
    )
    if first == "scenario":
        field = fault.field.removeprefix("scenario.")
        return Fault("--meet" if field.startswith("measuring.milestones") else f"--set: {field}", cause)
    if fault.field == "staffing.tolerance":
        return Fault("--tolerance", cause)
    if first in Study.DESCRIPTOR.fields_by_name:
        return Fault(_OPTIONS.get(first, f"--{first.replace('_', '-')}"), cause)
    return fault
