"""`cotakt agent`"""

import contextlib
import hashlib
import logging
import pkgutil
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.cli import bridge, inputs, remote, terminal
from cotakt_scheduler.cli.fleet import ADDRESS, KeyOption, PeersOption, address
from cotakt_scheduler.cli.progress import stop_on_interrupt
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.server.service import ServerSettings

if TYPE_CHECKING:
    from cotakt_scheduler.bridge.broker import BrokerOptions
    from cotakt_scheduler.fleet.runtime.body import Robot


def agent(
    site: remote.SiteArgument,
    name: Annotated[str, typer.Argument(metavar="AGENT", help="This agent's id in the site.")],
    key: KeyOption,
    listen: Annotated[str, typer.Option(metavar=ADDRESS, help="Where peers' datagrams arrive.")],
    peer: PeersOption,
    robots: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="For a VDA 5050 robot: the robots file, with --broker."),
    ] = None,
    body: Annotated[
        str | None, typer.Option(metavar="MODULE:NAME", help="For another robot: called with the agent's id.")
    ] = None,
    simulate: Annotated[
        Path | None, typer.Option(metavar="PROBLEM", help="For a simulated robot, on this problem's map.")
    ] = None,
    state_dir: Annotated[Path, typer.Option(metavar="DIR", help="For what must outlast a restart.")] = Path(
        "cotakt-data"
    ),
    reserve: Annotated[
        float, typer.Option(min=10, max=604_800, help="Seconds of planned work that it may do unaided.")
    ] = 3600,
    lease: Annotated[
        float,
        typer.Option(min=1, max=86_400, help="Seconds of silence after which the site plans without it."),
    ] = 60,
    weights: Annotated[Path | None, typer.Option(metavar="FILE", help="From `cotakt train fleet`.")] = None,
    tick: Annotated[float, typer.Option(min=0.01, max=60, help="Seconds between calls to the server.")] = 2.0,
    grace: Annotated[
        float, typer.Option(min=0.1, max=3600, help="Seconds of silence that mean a lost link.")
    ] = 6.0,
    skew: Annotated[float, typer.Option(min=0.1, max=3600, help="Seconds by which clocks may differ.")] = 5.0,
    broker: bridge.BrokerOption = "",
    username: bridge.UsernameOption = None,
    password_file: bridge.PasswordOption = None,
    broker_ca_cert: bridge.BrokerCaCertOption = None,
    broker_cert: bridge.BrokerCertOption = None,
    broker_key: bridge.BrokerKeyOption = None,
    allow_plain: bridge.AllowPlainOption = False,
    server: Annotated[str, typer.Option(metavar=ADDRESS, envvar="COTAKT_SERVER")] = ServerSettings.listen,
    token: remote.TokenOption = None,
    ca_cert: remote.CaCertOption = None,
    tls: remote.TlsOption = False,
) -> None:
    """Run on or beside a robot: follow a site's plan, and work on with peers while the server is away."""
    from cotakt_models.fleet.bidders import bidder_for
    from cotakt_scheduler.fleet.commands import Options
    from cotakt_scheduler.fleet.runtime.agent import Agent, AgentParts
    from cotakt_scheduler.fleet.runtime.datagrams import Authenticator, Transceiver, read_key
    from cotakt_scheduler.fleet.runtime.journal import Journal
    from cotakt_scheduler.fleet.runtime.simulated import SimulatedRobot

    if [robots, body, simulate].count(None) != 2:
        raise typer.BadParameter("give one of --robots, --body and --simulate.")
    if robots and not broker:
        raise typer.BadParameter("--robots needs --broker.")
    if grace <= 2 * tick or lease <= 3 * tick:
        raise typer.BadParameter("--grace must be over twice --tick, and --lease over three times.")
    authenticator, peers = (
        Authenticator(read_key(key), site, skew),
        [address("--peer", each) for each in peer],
    )
    if weights:
        bidder_for("fleet", weights)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    with contextlib.ExitStack() as stack:
        radio = stack.enter_context(contextlib.closing(Transceiver(address("--listen", listen), peers)))
        journal = stack.enter_context(
            contextlib.closing(Journal(_state_file(state_dir, "agent", site, name)))
        )
        connection = remote.ServerOptions(server, token, ca_cert, tls)
        client = stack.enter_context(remote.connected_to(connection, call_seconds=grace, retry_seconds=0))
        robot: Robot
        if robots:
            files = password_file, broker_ca_cert, broker_cert, broker_key
            robot = _vehicle(
                stack, site, name, robots, bridge.broker_options(broker, username, *files, allow_plain)
            )
        elif simulate:
            robot = SimulatedRobot(
                inputs.read_problem(simulate), name, _state_file(state_dir, "simulated", site)
            )
        else:
            robot = _load_body(body or "", name)
        options = Options(grace=grace, lease=lease, reserve=reserve)
        parts = AgentParts(
            site,
            name,
            robot,
            journal,
            client,
            radio,
            authenticator,
            lambda n: bidder_for(n, weights),
            options,
            tick,
        )
        if unsent := Agent(parts).run(stack.enter_context(stop_on_interrupt())):
            terminal.warn(f"Reports that the site lacks, kept for the next start: {unsent}.")


def _state_file(folder: Path, purpose: str, *ids: str) -> Path:
    return folder / f"{purpose}-{hashlib.sha256(repr(ids).encode()).hexdigest()[:16]}.sqlite3"


def _vehicle(
    stack: contextlib.ExitStack, site: str, name: str, path: Path, options: "BrokerOptions"
) -> "Robot":
    from cotakt_scheduler.bridge.broker import Broker, BrokerError
    from cotakt_scheduler.bridge.settings import read_settings
    from cotakt_scheduler.bridge.vehicle import Vehicle

    with terminal.faults_in(path):
        if name not in (settings := read_settings(path)).robots:
            raise refusal(f"has no robot {quote(name)}", "robots")
    broker = Broker(options, f"cotakt-{site}-{name}", [settings.robots[name].prefix], threading.Event())
    stack.callback(broker.close)
    with terminal.failing_on(BrokerError):
        broker.open()
    return Vehicle(site, name, settings, broker, time.time())


def _load_body(reference: str, name: str) -> "Robot":
    from cotakt_scheduler.fleet.runtime.tickets import TicketRobot

    try:
        make = pkgutil.resolve_name(reference)
    except (ImportError, AttributeError, ValueError) as error:
        raise refusal(f"cannot load {quote(reference)} ({error}); is it on PYTHONPATH?", "--body") from None
    if not callable(make):
        raise refusal(f"{quote(reference)} is not a function or a class; give MODULE:NAME", "--body")
    if hasattr(made := make(name), "sense"):
        return TicketRobot(made)
    if lacking := [
        each for each in ("joins", "define", "objection", "status", "obey") if not hasattr(made, each)
    ]:
        raise refusal(f"what {quote(reference)} returns has no {quote(lacking[0])}", "--body")
    robot: Robot = made
    return robot
