"""`cotakt site`: one command for each method about sites."""

import shlex
from datetime import datetime
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

from cotakt.v1 import EventResult, GetScheduleResponse, ScheduleFilter, Site
from cotakt_models.orders import expanded
from cotakt_models.validation.suggestions import Suggester, quote
from cotakt_scheduler.cli import b2mml, impact_text, remote, site_simulation, terminal
from cotakt_scheduler.cli.remote import JsonOption, SiteArgument, connected
from cotakt_scheduler.cli.site_inputs import (
    read_definition,
    read_events,
    read_plan,
    read_settings,
    read_update,
    zone_of,
)
from cotakt_scheduler.formats.b2mml.options import B2mmlOptions
from cotakt_scheduler.server.service import ServerSettings
from cotakt_scheduler.support.impact_wording import impact_sentence

if TYPE_CHECKING:
    from cotakt.client import Client

app = typer.Typer(name="site", no_args_is_help=True)
AgentArgument = Annotated[str, typer.Argument(metavar="AGENT", help="The agent's id.")]
EventsArgument = Annotated[list[Path], typer.Argument(metavar="EVENTS", help="JSON or YAML lists, or B2MML.")]
SettingsOption = Annotated[Path | None, typer.Option(metavar="FILE", help="`SiteSettings` in JSON or YAML.")]
AgentOption = Annotated[str, typer.Option(metavar="ID", help="Only this agent's.", show_default=False)]
JobOption = Annotated[str, typer.Option(metavar="ID", help="Only this job's.", show_default=False)]
ResourceOption = Annotated[
    str, typer.Option(metavar="ID", help="Only what uses this resource.", show_default=False)
]
ZoneOption = Annotated[
    str, typer.Option(metavar="ZONE", help="If the problem names none.", show_default=False)
]
DefinitionOption = Annotated[
    Path | None, typer.Option(metavar="PROBLEM", help="Its orders, tasks and stock are not used.")
]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
_FORMATS = ["%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M", "%Y-%m-%d"]
_PLAN_SECONDS, _RESTART_SECONDS = 10, 300
_TAKEN = (EventResult.APPLIED, EventResult.HELD, EventResult.DUPLICATE)


@app.callback()
def connect(
    context: typer.Context,
    server: Annotated[str, typer.Option(metavar="HOST:PORT", envvar="COTAKT_SERVER")] = ServerSettings.listen,
    token: remote.TokenOption = None,
    ca_cert: remote.CaCertOption = None,
    tls: remote.TlsOption = False,
) -> None:
    """Run live sites on a server: report what happens, and follow the schedule."""
    context.obj = remote.ServerOptions(server, token, ca_cert, tls)


@app.command()
def create(
    context: typer.Context,
    site: SiteArgument,
    problem: Path,
    settings: SettingsOption = None,
    time_zone: ZoneOption = "",
    plan: Annotated[
        Path | None, typer.Option(metavar="SCHEDULE", help="An approved plan, which becomes version 1.")
    ] = None,
) -> None:
    """Create a site from a problem file. Its tasks and orders are the site's first work."""
    chosen = read_settings(settings)[0] if settings else None
    own_clock = bool(chosen and chosen.event_clock)
    given = Site(id=site, definition=read_definition(problem, time_zone, own_clock), settings=chosen)
    approved = read_plan(plan, given.definition) if plan else None
    in_file = terminal.restating(
        lambda fault: fault._replace(field=str(plan)) if fault.field == "plan" else fault
    )
    with in_file, connected(context) as client:
        created = client.create_site(given, plan=approved)
        terminal.say(f"Created {site} with {created.open_task_count} open tasks.")
        if created.schedule_version:
            first = client.get_schedule(site, version=1, filter=ScheduleFilter(end_time={"seconds": 1}))
            remote.say_summary(first.summary, zone_of(created))


@app.command()
def get(
    context: typer.Context,
    site: SiteArgument,
    job: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="With this job's tasks. Repeat for more.")
    ] = None,
) -> None:
    """Print a site as JSON."""
    with connected(context) as client:
        remote.say_json(client.get_site(site, jobs=job or ()))


@app.command("list")
def list_sites(context: typer.Context) -> None:
    """List the sites."""
    with connected(context) as client:
        for site in client.list_sites():
            counts = f"{site.open_task_count} open tasks, {site.event_count} events"
            waiting = ", and a proposal waits for approval" * bool(site.proposal_id)
            terminal.say(f"{site.id}: {counts}, schedule version {site.schedule_version}{waiting}")


@app.command()
def update(
    context: typer.Context,
    site: SiteArgument,
    definition: DefinitionOption = None,
    settings: SettingsOption = None,
    etag: Annotated[str, typer.Option(help="Fail if the site has changed since `get` gave this.")] = "",
    time_zone: ZoneOption = "",
) -> None:
    """Replace a site's definition, change some of its settings, or both."""
    if not definition and not settings:
        raise typer.BadParameter("give --definition, --settings or both.")
    changes, named = read_settings(settings) if settings else (None, [])
    given = Site(id=site, settings=changes, reset_settings=named)
    with connected(context) as client:
        current = client.get_site(site)
        given.etag = etag or current.etag
        if definition:
            given.definition.CopyFrom(read_update(definition, current, time_zone))
        terminal.say(f"Updated {site}. Its etag is {client.update_site(given).etag}.")


@app.command()
def delete(context: typer.Context, site: SiteArgument, yes: YesOption = False) -> None:
    """Delete a site and all its data."""
    if yes or typer.confirm(f"Delete {terminal.printable(site)} and all its data?", abort=True):
        with connected(context) as client:
            client.delete_site(site)
            terminal.say(f"Deleted {site}.")


@app.command()
@b2mml.with_options
def report(context: typer.Context, site: SiteArgument, events: EventsArgument, options: B2mmlOptions) -> None:
    """Report events. The exit status is 2 if any is refused; the others are still taken."""
    with connected(context) as client:
        results = client.report_events(
            site, read_events(client, client.get_site(site), events, options)
        ).results
    terminal.say(*(_outcome(result) for result in results if result.outcome in _TAKEN))
    if refused := [_outcome(result) for result in results if result.outcome not in _TAKEN]:
        terminal.say(*refused, to=terminal.stderr)
        raise typer.Exit(terminal.BAD_INPUT)


@app.command()
def schedule(
    context: typer.Context,
    site: SiteArgument,
    version: Annotated[int, typer.Option(min=0, help="Default: the latest.", show_default=False)] = 0,
    agent: AgentOption = "",
    job: JobOption = "",
    resource: ResourceOption = "",
    start: Annotated[datetime | None, typer.Option("--from", formats=_FORMATS, help="Site time.")] = None,
    end: Annotated[datetime | None, typer.Option("--until", formats=_FORMATS, help="Site time.")] = None,
    as_json: JsonOption = False,
    as_b2mml: Annotated[bool, typer.Option("--b2mml", help="Print an OperationsSchedule.")] = False,
) -> None:
    """Print the running and waiting tasks, once the plan accounts for all that has been reported."""
    with connected(context) as client:
        zone = zone_of(current := client.get_site(site))
        first, last = (time and time.replace(tzinfo=ZoneInfo(zone)) for time in (start, end))
        wanted = ScheduleFilter(agent=agent, job=job, resource=resource, start_time=first, end_time=last)
        found = client.get_schedule(site, version=version, filter=wanted)
        if not version and found.summary.revision < current.revision:
            found = _awaited(client, current, wanted) or found
    if as_b2mml:
        typer.echo(b2mml.live_plan(current, found), nl=False)
    elif as_json:
        remote.say_json(found)
    else:
        remote.say_summary(found.summary, zone)
        remote.say_tasks(found.tasks, zone)
        remote.say_holds(found.holds, zone)
        if not (found.tasks or found.holds):
            _warn_of_unknown_names(wanted, current)
        if current.proposal_id:
            terminal.warn(_waiting(site))
    if found.summary.failure:
        raise typer.Exit(terminal.NO_VALID_PLAN)


def _warn_of_unknown_names(wanted: ScheduleFilter, site: Site) -> None:
    """An empty list would read as having nothing to do."""
    definition = expanded(site.definition)
    ids = {
        "agent": [each.id for each in definition.agents],
        "resource": [each.id for each in definition.resources],
    }
    for kind, other in permutations(ids):
        if (name := getattr(wanted, kind)) and name not in ids[kind]:
            advice = Suggester(ids[kind]).advice(name, "check its id")
            terminal.warn(
                f"The site has no {kind} {quote(name)}; {f'use --{other}' if name in ids[other] else advice}"
            )


@app.command()
def watch(
    context: typer.Context,
    site: SiteArgument,
    agent: AgentOption = "",
    job: JobOption = "",
    resource: ResourceOption = "",
    as_json: JsonOption = False,
) -> None:
    """Print the schedule and then each change, until Ctrl-C. It waits out a restart of the server."""

    def say_proposal(proposal_id: str) -> None:
        terminal.warn(_waiting(site) if proposal_id else "No plan waits for approval any more.")

    with connected(context) as client:
        zone = zone_of(client.get_site(site))
    with remote.connected_to(context.obj, retry_seconds=_RESTART_SECONDS) as client:
        for change in client.watch_schedule(
            site, filter=ScheduleFilter(agent=agent, job=job, resource=resource), on_proposal=say_proposal
        ):
            if as_json:
                remote.say_json(change, indent=None)
                continue
            remote.say_summary(change.summary, zone)
            remote.say_tasks(change.tasks, zone)
            remote.say_holds(change.holds, zone)
            terminal.say(*(f"  removed: {name}" for name in change.removed_tasks))
            terminal.say(*(f"  released: {name}" for name in change.removed_holds))


def _waiting(site: str) -> str:
    return f"A better plan waits for approval. See `cotakt site proposal {site}`."


@app.command()
@b2mml.with_options
def preview(
    context: typer.Context,
    site: SiteArgument,
    options: B2mmlOptions,
    events: Annotated[list[Path] | None, typer.Argument(metavar="EVENTS", help="As for `report`.")] = None,
    definition: DefinitionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what events or a new definition would change, and how to book that plan."""
    if not events and not definition:
        raise typer.BadParameter("give EVENTS, --definition or both.")
    with connected(context) as client:
        current = client.get_site(site)
        found = client.preview_change(
            site,
            read_events(client, current, events, options) if events else (),
            definition=read_update(definition, current, options.time_zone) if definition else None,
        )
    if as_json:
        remote.say_json(found)
        return
    for title, summary, tasks, holds in (
        ("Without", found.before, found.displaced_tasks, found.displaced_holds),
        ("With", found.after, found.tasks, found.holds),
    ):
        remote.say_summary(summary, zone_of(current), f"{title} the change")
        remote.say_tasks(tasks, zone_of(current))
        remote.say_holds(holds, zone_of(current))
    terminal.say(f"With the change, {impact_sentence(found.impact)}.")
    impact_text.say_jobs(found.impact, ZoneInfo(zone_of(current)))
    if found.HasField("offer"):
        terminal.say(f"To book it: {shlex.join(['cotakt', 'site', 'commit', site, found.offer.id])}")


app.command()(site_simulation.simulate)


@app.command()
def commit(
    context: typer.Context,
    site: SiteArgument,
    offer: Annotated[str, typer.Argument(metavar="OFFER", help="The id that a preview or a quote printed.")],
    as_json: JsonOption = False,
) -> None:
    """Book a change with the plan that was shown. The exit status is 1 if news since then bears on it."""
    with connected(context) as client:
        booked = client.commit_offer(site, offer)
    if as_json:
        remote.say_json(booked)
        return
    how = "exactly as shown" if booked.exact else "in the places shown, with the news since"
    terminal.say(f"Booked {how}. It is version {booked.version} of the schedule.")


@app.command()
def proficiencies(
    context: typer.Context, site: SiteArgument, agent: AgentOption = "", as_json: JsonOption = False
) -> None:
    """Print the paces that have been learnt, as multiples of the standard time."""
    with connected(context) as client:
        found = client.list_proficiencies(site, agent=agent)
    if as_json:
        remote.say_json(found)
        return
    for each in found:
        pace = f"{each.factor:.2f} ({each.low_factor:.2f} to {each.high_factor:.2f})"
        terminal.say(f"{each.agent} on {each.type}: {pace}; tasks: {each.task_count}")
    if not found:
        terminal.say("Nothing has been learnt yet.")


@app.command("export-agent")
def export_agent(context: typer.Context, site: SiteArgument, agent: AgentArgument) -> None:
    """Print what a site holds about one agent, as JSON."""
    with connected(context) as client:
        remote.say_json(client.export_agent_data(site, agent))


@app.command("erase-agent")
def erase_agent(
    context: typer.Context,
    site: SiteArgument,
    agent: AgentArgument,
    yes: YesOption = False,
    keep_learning: Annotated[bool, typer.Option("--keep-learning", help="Learn their pace afresh.")] = False,
) -> None:
    """Erase an agent's paces and work history from the store, and learn no more of them."""
    if yes or typer.confirm(f"Erase the paces and history of {terminal.printable(agent)}?", abort=True):
        with connected(context) as client:
            client.erase_agent_data(site, agent, keep_learning=keep_learning)
            terminal.say(f"Erased the paces and history of {agent}. Earlier backups still hold them.")


def _outcome(result: EventResult) -> str:
    outcome = EventResult.Outcome.Name(result.outcome).lower()
    return f"{result.id}: {outcome}. {result.description}".strip()


def _awaited(client: "Client", site: Site, wanted: ScheduleFilter) -> GetScheduleResponse | None:
    from cotakt.client import PlanningError

    try:
        return client.wait_for_schedule(site.id, site.revision, filter=wanted, timeout=_PLAN_SECONDS)
    except PlanningError as error:
        return error.schedule
    except TimeoutError:
        terminal.warn(f"No plan accounts for the latest events after {_PLAN_SECONDS} s. This one is older.")
        return None
