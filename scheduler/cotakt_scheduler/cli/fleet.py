"""`cotakt fleet`: what people do for robots that run `cotakt agent`."""

import socket
from pathlib import Path
from typing import Annotated

import typer

from cotakt.v1 import Event, Site
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.cli import remote, terminal
from cotakt_scheduler.cli.site_inputs import local_zone
from cotakt_scheduler.formats.b2mml.options import B2mmlOptions
from cotakt_scheduler.formats.documents.files import read_messages
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.server.service import ServerSettings
from cotakt_scheduler.support.wording import counted

ADDRESS = "HOST:PORT"
KeyOption = Annotated[Path, typer.Option(metavar="FILE", help="The secret that the fleet shares.")]
PeersOption = Annotated[
    list[str], typer.Option(metavar=ADDRESS, help="A robot's or a broadcast address. Repeat for more.")
]
_UNCONFIRMED = 3
_TURNS_AHEAD = 1000  # So that a release outranks any hand-over that the site has not heard of.
app = typer.Typer(name="fleet", no_args_is_help=True, help="Help robots that are without the server.")


@app.command()
def submit(
    site: remote.SiteArgument,
    events: Annotated[Path, typer.Argument(metavar="EVENTS", help="The `taskAdded` events of whole jobs.")],
    key: KeyOption,
    peer: PeersOption,
    via: Annotated[
        str, typer.Option(metavar="ROBOT", help="Give them to this one.", show_default=False)
    ] = "",
    time_zone: Annotated[
        str, typer.Option(metavar="ZONE", help="Of times with no offset. Default: this machine's.")
    ] = "",
) -> None:
    """Give new jobs to the robots, in place of the server. They report them once it is back.

    The exit status is 1 if no robot answers, and 3 if one may have the jobs: send them again --via that one.
    """
    from cotakt_scheduler.fleet.runtime import sender
    from cotakt_scheduler.fleet.runtime.datagrams import read_key

    secret, peers = read_key(key), [address("--peer", each) for each in peer]
    with terminal.faults_in(events), terminal.failing_on(sender.NotTakenError):
        jobs = read_messages(events, Event, local_zone(Site(), B2mmlOptions(time_zone=time_zone)))
        try:
            robot = sender.submit(site, jobs, secret, peers, via)
        except sender.UnconfirmedError as error:
            terminal.say(f"error: {error}.", style="red", to=terminal.stderr)
            raise typer.Exit(_UNCONFIRMED) from None
    terminal.say(f"{robot} has {counted(len(jobs), 'task')}.")


@app.command()
def release(
    site: remote.SiteArgument,
    robot: Annotated[str, typer.Argument(metavar="ROBOT", help="Its agent's id.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    server: Annotated[str, typer.Option(metavar=ADDRESS, envvar="COTAKT_SERVER")] = ServerSettings.listen,
    token: remote.TokenOption = None,
    ca_cert: remote.CaCertOption = None,
    tls: remote.TlsOption = False,
) -> None:
    """Let others have the tasks that a cut-off robot has reserved.

    First make sure that it is switched off, and report what it has done. Otherwise that is done twice.
    """
    from cotakt_scheduler.fleet.site_link import reservation
    from cotakt_scheduler.sites.events.outages import LINK

    connection = remote.ServerOptions(server, token, ca_cert, tls)
    with remote.connected_to(connection, retry_seconds=remote.RETRY_SECONDS) as client:
        brief = client.get_brief(site, robot)
        if not any((each.went_down.agent, each.went_down.source) == (robot, LINK) for each in brief.outages):
            raise refusal(
                f"{quote(robot)} is not cut off; report it as down, and it hands its work over", "ROBOT"
            )
        tasks = [each for each in brief.tasks if each.reservation.agent == robot]
        terminal.say(
            f"{robot} has reserved {counted(len(tasks), 'task')}.", *(f"  {t.task.id}" for t in tasks)
        )
        if tasks and not yes:
            typer.confirm("Is it switched off, and are these still to be done?", abort=True)
        client.report_events(site, [reservation(t, t.reservation.turn + _TURNS_AHEAD, "") for t in tasks])
    waiting = {each.task.id for each in tasks}
    loads = sorted({hold.id for each in tasks for hold in each.holds if hold.first not in waiting})
    advice = "Report its drop as finished, or add its pick again from where the load is."
    terminal.warn(*(f"{robot} still has the load of {quote(name)}. {advice}" for name in loads))


def address(option: str, text: str) -> tuple[str, int]:
    """Names are looked up now, as an outage may take the name server too."""
    host, _, port = text.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise refusal(f"{quote(text)} is not {ADDRESS}", option)
    try:
        return socket.gethostbyname(host), int(port)
    except (OSError, UnicodeError):
        raise refusal(f"{quote(host)} has no IPv4 address", option) from None
