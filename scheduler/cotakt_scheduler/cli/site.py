"""`cotakt site`: one command for each method about sites."""

from datetime import datetime
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from cotakt.v1 import Event, EventResult, ScheduleFilter, Site, SiteSettings
from cotakt_scheduler.cli import b2mml, inputs, remote, terminal
from cotakt_scheduler.cli.remote import JsonOption, SiteArgument, connected
from cotakt_scheduler.formats.documents.files import read_messages
from cotakt_scheduler.service import Settings

app = typer.Typer(name="site", no_args_is_help=True)
AgentArgument = Annotated[str, typer.Argument(metavar="AGENT", help="The agent's id.")]
EventsArgument = Annotated[Path, typer.Argument(metavar="EVENTS", help="A JSON or YAML list, or B2MML.")]
SettingsOption = Annotated[Path | None, typer.Option(metavar="FILE", help="`SiteSettings` in JSON or YAML.")]
AgentOption = Annotated[str, typer.Option(metavar="ID", help="Only this agent's.", show_default=False)]
JobOption = Annotated[str, typer.Option(metavar="ID", help="Only this job's.", show_default=False)]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
_FORMATS = ["%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M", "%Y-%m-%d"]
_TAKEN = (EventResult.APPLIED, EventResult.HELD, EventResult.DUPLICATE)


@app.callback()
def connect(
    context: typer.Context,
    server: Annotated[str, typer.Option(metavar="HOST:PORT", envvar="COTAKT_SERVER")] = Settings.listen,
    token: remote.TokenOption = None,
    ca_cert: remote.CaCertOption = None,
    tls: remote.TlsOption = False,
) -> None:
    """Run live sites on a server: report what happens, and follow the schedule."""
    context.obj = remote.Connection(server, token, ca_cert, tls)


@app.command()
def create(
    context: typer.Context, site: SiteArgument, problem: Path, settings: SettingsOption = None
) -> None:
    """Create a site from a problem file. Its tasks are the site's first work."""
    given = Site(id=site, definition=inputs.read_problem(problem), settings=_settings(settings))
    with connected(context) as client:
        terminal.say(f"Created {site} with {client.create_site(given).open_task_count} open tasks.")


@app.command()
def get(context: typer.Context, site: SiteArgument) -> None:
    """Print a site as JSON."""
    with connected(context) as client:
        remote.say_json(client.get_site(site))


@app.command("list")
def list_sites(context: typer.Context) -> None:
    """List the sites."""
    with connected(context) as client:
        for site in client.list_sites():
            counts = f"{site.open_task_count} open tasks, {site.event_count} events"
            terminal.say(f"{site.id}: {counts}, schedule version {site.schedule_version}")


@app.command()
def update(
    context: typer.Context,
    site: SiteArgument,
    definition: Annotated[
        Path | None, typer.Option(metavar="PROBLEM", help="Its tasks are not used.")
    ] = None,
    settings: SettingsOption = None,
    etag: Annotated[str, typer.Option(help="Fail if the site has changed since `get` gave this.")] = "",
) -> None:
    """Replace a site's definition, its settings or both."""
    if not definition and not settings:
        raise typer.BadParameter("give --definition, --settings or both.")
    given = Site(id=site, definition=inputs.read_problem(definition) if definition else None)
    given.MergeFrom(Site(settings=_settings(settings)))
    if definition:
        del given.definition.tasks[:], given.definition.links[:]
    with connected(context) as client:
        given.etag = etag or client.get_site(site).etag
        terminal.say(f"Updated {site}. Its etag is {client.update_site(given).etag}.")


@app.command()
def delete(context: typer.Context, site: SiteArgument, yes: YesOption = False) -> None:
    """Delete a site and all its data."""
    if yes or typer.confirm(f"Delete {terminal.printable(site)} and all its data?", abort=True):
        with connected(context) as client:
            client.delete_site(site)
            terminal.say(f"Deleted {site}.")


@app.command()
def report(context: typer.Context, site: SiteArgument, events: EventsArgument) -> None:
    """Report events. The exit status is 2 if any is refused; the others are still taken."""
    with connected(context) as client:
        results = client.report_events(site, _events(events, client.get_site(site))).results
    for result in results:
        line = f"{result.id}: {EventResult.Outcome.Name(result.outcome).lower()}. {result.description}"
        terminal.say(line.strip(), to=terminal.stdout if result.outcome in _TAKEN else terminal.stderr)
    if any(result.outcome not in _TAKEN for result in results):
        raise typer.Exit(terminal.BAD_INPUT)


@app.command()
def schedule(
    context: typer.Context,
    site: SiteArgument,
    version: Annotated[int, typer.Option(min=0, help="Default: the latest.", show_default=False)] = 0,
    agent: AgentOption = "",
    job: JobOption = "",
    start: Annotated[datetime | None, typer.Option("--from", formats=_FORMATS, help="Site time.")] = None,
    end: Annotated[datetime | None, typer.Option("--until", formats=_FORMATS, help="Site time.")] = None,
    as_json: JsonOption = False,
    as_b2mml: Annotated[bool, typer.Option("--b2mml", help="Print an OperationsSchedule.")] = False,
) -> None:
    """Print the running and waiting tasks."""
    with connected(context) as client:
        zone = (current := client.get_site(site)).definition.time_zone or "UTC"
        first, last = (time and time.replace(tzinfo=ZoneInfo(zone)) for time in (start, end))
        wanted = ScheduleFilter(agent=agent, job=job, start_time=first, end_time=last)
        found = client.get_schedule(site, version=version, filter=wanted)
    if as_b2mml:
        typer.echo(b2mml.live_plan(current, found), nl=False)
    elif as_json:
        remote.say_json(found)
    else:
        remote.say_summary(found.summary)
        remote.say_tasks(found.tasks, zone)


@app.command()
def watch(
    context: typer.Context,
    site: SiteArgument,
    after_version: Annotated[int, typer.Option(min=0, help="The version that you already have.")] = 0,
    agent: AgentOption = "",
    job: JobOption = "",
    as_json: JsonOption = False,
) -> None:
    """Print each change of the schedule, until Ctrl-C."""
    with connected(context) as client:
        zone, wanted = client.get_site(site).definition.time_zone, ScheduleFilter(agent=agent, job=job)
        for change in client.watch_schedule(site, after_version=after_version, filter=wanted):
            if as_json:
                remote.say_json(change, indent=None)
                continue
            remote.say_summary(change.summary)
            remote.say_tasks(change.tasks, zone)
            terminal.say(*(f"  removed: {name}" for name in change.removed_tasks))


@app.command()
def preview(
    context: typer.Context, site: SiteArgument, events: EventsArgument, as_json: JsonOption = False
) -> None:
    """Show what events would change, without reporting them."""
    with connected(context) as client:
        current = client.get_site(site)
        found = client.preview_change(site, _events(events, current))
    if as_json:
        remote.say_json(found)
        return
    for title, summary, tasks in (
        ("Without", found.before, found.displaced_tasks),
        ("With", found.after, found.tasks),
    ):
        remote.say_summary(summary, f"{title} the change")
        remote.say_tasks(tasks, current.definition.time_zone)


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
    context: typer.Context, site: SiteArgument, agent: AgentArgument, yes: YesOption = False
) -> None:
    """Erase an agent's paces and work history from the store."""
    if yes or typer.confirm(f"Erase the paces and history of {terminal.printable(agent)}?", abort=True):
        with connected(context) as client:
            client.erase_agent_data(site, agent)
            terminal.say(f"Erased the paces and history of {agent}. Earlier backups still hold them.")


def _settings(path: Path | None) -> SiteSettings | None:
    if path is None:
        return None
    with terminal.faults_in(path):
        found = read_messages(path, SiteSettings)
    if len(found) != 1:
        raise typer.BadParameter("it must hold one object.", param_hint="--settings")
    return found[0]


def _events(path: Path, site: Site) -> list[Event]:
    with terminal.faults_in(path):
        if b2mml.is_xml(path):
            return b2mml.events_for(site, path)
        return read_messages(path, Event, site.definition.time_zone)
