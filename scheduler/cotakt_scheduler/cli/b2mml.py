"""`cotakt b2mml`"""

import enum
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from cotakt.v1 import Event, GetScheduleResponse, Schedule, Site
from cotakt_scheduler import formats
from cotakt_scheduler.cli import inputs, terminal
from cotakt_scheduler.formats.b2mml.options import Options
from cotakt_scheduler.formats.files import refusal, write_bytes

app = typer.Typer(name="b2mml", no_args_is_help=True, help="Exchange ISA-95 messages with an MES or ERP.")


class Order(enum.StrEnum):
    DEFINED = "defined"
    LISTED = "listed"
    NONE = "none"


class End(enum.StrEnum):
    LOWEST = "lowest"
    HIGHEST = "highest"


Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE", help="Messages and master data. A lone file gets the master data beside it."
    ),
]
Out = Annotated[Path, typer.Option(metavar="FILE", help="Where to write.")]
SiteOption = Annotated[
    Path | None,
    typer.Option(metavar="PROBLEM", help="The agents, resources and shifts. Its tasks are not used."),
]
TimeZone = Annotated[
    str, typer.Option(metavar="ZONE", help="Of times with no offset.", show_default="the site's")
]
Durations = Annotated[
    list[str] | None,
    typer.Option(
        "--duration", metavar="[PROCESS=]TIME", help="For segments that have none. May be repeated."
    ),
]
OrderOption = Annotated[Order, typer.Option(help="Where the order of a request's segments comes from.")]
TopPriority = Annotated[
    End | None, typer.Option(help="Which Priority matters most.", show_default="not used")
]
PlainIds = Annotated[bool, typer.Option("--plain-ids", help="A task's id is its segment's, with no request.")]


@app.command("import")
def import_orders(
    files: Files,
    out: Out,
    site: SiteOption = None,
    start: Annotated[str, typer.Option(metavar="TIME", help="The plan's.", show_default="StartTime")] = "",
    time_zone: TimeZone = "",
    durations: Durations = None,
    order: OrderOption = Order.DEFINED,
    top_priority: TopPriority = None,
    plain_ids: PlainIds = False,
) -> None:
    """Read an OperationsSchedule or a ProductionSchedule as a problem, and say what it lacks."""
    from cotakt_scheduler.formats.b2mml.orders import open_files, read_orders

    terminal.show_warnings()
    options = _options(site, time_zone, durations, order, top_priority, plain_ids, start)
    orders = read_orders(open_files(_sources(files, out, site), options), options)
    orders.reading.checked(draft=True)
    formats.write_problem(orders.problem, out, draft=True)
    terminal.say(f"Wrote {out}. Tasks: {len(orders.problem.tasks):,}, links: {len(orders.problem.links):,}")


@app.command()
def events(
    files: Files,
    out: Out,
    site: SiteOption = None,
    time_zone: TimeZone = "",
    durations: Durations = None,
    order: OrderOption = Order.DEFINED,
    top_priority: TopPriority = None,
    plain_ids: PlainIds = False,
) -> None:
    """Read an OperationsPerformance, or new orders, as JSON events for `cotakt site report`."""
    from cotakt_scheduler.formats.b2mml.events import read_events
    from cotakt_scheduler.simulation.exporting import write_events

    terminal.show_warnings()
    if out.suffix.lower() != ".json":
        raise refusal("must end in .json", "--out")
    options = _options(site, time_zone, durations, order, top_priority, plain_ids)
    write_events(found := read_events(_sources(files, out, site), options), out)
    terminal.say(f"Wrote {out}. Events: {len(found):,}")


@app.command()
def export(
    problem: Path,
    schedule: Path,
    out: Out,
    orders: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The schedule that it answers, for its definitions' ids."),
    ] = None,
    plain_ids: PlainIds = False,
) -> None:
    """Write a plan as an OperationsSchedule."""
    from cotakt_scheduler.formats.b2mml.orders import open_files, read_orders
    from cotakt_scheduler.formats.b2mml.plans import spell_schedule

    orders = orders or (problem if is_xml(problem) else None)
    options = Options(order="none", plain_ids=plain_ids)
    _keep_inputs(out, problem, schedule)
    answered = (
        read_orders(open_files(_sources([orders], out, None), options), options).segments if orders else []
    )
    write_bytes(out, spell_schedule(inputs.read_schedule(schedule), inputs.read_problem(problem), answered))
    terminal.say(f"Wrote {out}")


@app.command()
def check(
    files: Annotated[list[Path], typer.Argument(metavar="FILE")],
    schemas: Annotated[Path, typer.Option(metavar="DIR", help="MESA's B2MML schemas, with AllSchemas.xsd.")],
) -> None:
    """Validate files against the B2MML schemas. The exit status is 1 if one is not valid."""
    from cotakt_scheduler.formats.b2mml.schemas import Schemas

    loaded, valid = Schemas(schemas), True
    for path in files:
        faults = loaded.faults(path)
        terminal.say(*map(str, faults), f"{path} is {'not ' * bool(faults)}valid.")
        valid &= not faults
    raise typer.Exit(not valid)


def is_xml(path: Path) -> bool:
    return path.suffix.lower() == ".xml"


def events_for(site: Site, path: Path) -> list[Event]:
    from cotakt_scheduler.formats.b2mml.catalogue import with_master_data
    from cotakt_scheduler.formats.b2mml.events import read_events

    terminal.show_warnings()
    return read_events(with_master_data([path]), Options(site=site.definition))


def live_plan(site: Site, plan: GetScheduleResponse) -> bytes:
    from cotakt_scheduler.formats.b2mml.plans import Heading, spell_plan

    summary = plan.summary
    heading = Heading(site.id, summary.status == Schedule.FEASIBLE, summary.violations, str(summary.version))
    return spell_plan(heading, plan.tasks, site.definition)


def _options(
    site: Path | None,
    time_zone: str,
    durations: list[str] | None,
    order: Order,
    top_priority: End | None,
    plain_ids: bool,
    start: str = "",
) -> Options:
    by_process = {name.strip(): time for name, _, time in (each.rpartition("=") for each in durations or ())}
    given = inputs.read_problem(site) if site else None
    return Options(given, time_zone, start, by_process, cast(Any, order), cast(Any, top_priority), plain_ids)


def _sources(files: list[Path], out: Path, site: Path | None) -> list[Path]:
    from cotakt_scheduler.formats.b2mml.catalogue import with_master_data

    _keep_inputs(out, *(sources := with_master_data(files)), site)
    return sources


def _keep_inputs(out: Path, *sources: Path | None) -> None:
    if any(source and source.resolve() == out.resolve() for source in sources):
        raise refusal(f"{out} is also an input; write to another path", "--out")
