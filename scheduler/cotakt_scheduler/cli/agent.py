"""`cotakt agent`"""

import contextlib
import hashlib
import logging
import pkgutil
import socket
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cotakt.v1 import Site
from cotakt_models.extras import require_learning
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.cli import inputs, remote, terminal
from cotakt_scheduler.cli.progress import stop_on_interrupt
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.server.service import ServerSettings

if TYPE_CHECKING:
    from cotakt_scheduler.fleet.runtime.body import Body
    from cotakt_scheduler.fleet.runtime.journal import Journal
    from cotakt_scheduler.fleet.runtime.uplink import Uplink

_ADDRESS = "HOST:PORT"


def agent(
    site: remote.SiteArgument,
    name: Annotated[str, typer.Argument(metavar="AGENT", help="This agent's id in the site.")],
    key: Annotated[Path, typer.Option(metavar="FILE", help="The secret that the fleet shares.")],
    listen: Annotated[str, typer.Option(metavar=_ADDRESS, help="Where peers' datagrams arrive.")],
    peer: Annotated[
        list[str], typer.Option(metavar=_ADDRESS, help="A peer or a broadcast address. Repeat for more.")
    ],
    body: Annotated[
        str | None,
        typer.Option(metavar="MODULE:NAME", help="Called with the agent's id, for the robot's `Body`."),
    ] = None,
    simulate: Annotated[
        Path | None,
        typer.Option(metavar="PROBLEM", help="In place of --body: a simulated floor with these tasks."),
    ] = None,
    state_dir: Annotated[Path, typer.Option(metavar="DIR", help="For what must outlast a restart.")] = Path(
        "cotakt-data"
    ),
    weights: Annotated[Path | None, typer.Option(metavar="FILE", help="From `cotakt train fleet`.")] = None,
    tick: Annotated[float, typer.Option(min=0.01, max=60, help="Seconds between decisions.")] = 2.0,
    grace: Annotated[
        float, typer.Option(min=0.1, max=3600, help="Seconds of silence that mean a lost link.")
    ] = 6.0,
    skew: Annotated[float, typer.Option(min=0.1, max=3600, help="Seconds by which clocks may differ.")] = 5.0,
    server: Annotated[str, typer.Option(metavar=_ADDRESS, envvar="COTAKT_SERVER")] = ServerSettings.listen,
    token: remote.TokenOption = None,
    ca_cert: remote.CaCertOption = None,
    tls: remote.TlsOption = False,
) -> None:
    """Run on a robot: follow a site's schedule, and work on with peers while the service is away."""
    require_learning("`cotakt agent`", "torch")
    from cotakt_scheduler.fleet.runtime.datagrams import Transceiver, read_key
    from cotakt_scheduler.fleet.runtime.journal import Journal
    from cotakt_scheduler.fleet.runtime.uplink import Uplink

    if (body is None) == (simulate is None):
        raise typer.BadParameter("give either --body or --simulate.")
    if grace <= 2 * tick:
        raise typer.BadParameter("--grace must be over twice --tick.")
    secret, peers = read_key(key), [_address("--peer", each) for each in peer]
    connection = remote.ServerOptions(server, token, ca_cert, tls)
    with contextlib.ExitStack() as stack:
        radio = stack.enter_context(contextlib.closing(Transceiver(_address("--listen", listen), peers)))
        journal = stack.enter_context(
            contextlib.closing(Journal(_state_file(state_dir, "agent", site, name)))
        )
        client = stack.enter_context(remote.connected_to(connection, call_seconds=grace, retry_seconds=0))
        robot = (
            _load_body(body, name)
            if body
            else _simulated_body(simulate, name, _state_file(state_dir, "floor", site))
        )

        import torch

        from cotakt_models.fleet.weights import SHIPPED, load
        from cotakt_scheduler.fleet.runtime.agent import Agent, AgentParts

        torch.set_num_threads(1)
        logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
        network, uplink = load(weights or SHIPPED), Uplink(client, site, journal, grace)
        parts = AgentParts(name, robot, network, journal, uplink, radio, secret, tick, skew)
        loop = Agent(parts, _definition(uplink, journal), time.time())
        stop = stack.enter_context(stop_on_interrupt())
        thread = threading.Thread(target=uplink.run, args=(tick, stop))
        thread.start()
        try:
            loop.run(stop)
        finally:
            stop.set()
            thread.join()
            uplink.try_exchange()
            if unsent := len(journal.unsent()):
                terminal.warn(f"Reports that the site lacks, kept for the next start: {unsent}.")


def _definition(uplink: "Uplink", journal: "Journal") -> Site:
    """The site, from the service or else from the journal. Only the very first start needs the service."""
    known = journal.recall(Site)
    (uplink.try_exchange if known else uplink.exchange)()
    return uplink.update.site if uplink.update else known or Site()


def _address(option: str, text: str) -> tuple[str, int]:
    """Names are looked up now, as an outage may take the name server too."""
    host, _, port = text.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise refusal(f"{quote(text)} is not {_ADDRESS}", option)
    try:
        return socket.gethostbyname(host), int(port)
    except (OSError, UnicodeError):
        raise refusal(f"{quote(host)} has no IPv4 address", option) from None


def _state_file(folder: Path, purpose: str, *ids: str) -> Path:
    return folder / f"{purpose}-{hashlib.sha256(repr(ids).encode()).hexdigest()[:16]}.sqlite3"


def _load_body(reference: str, name: str) -> "Body":
    try:
        make = pkgutil.resolve_name(reference)
    except (ImportError, AttributeError, ValueError) as error:
        raise refusal(f"cannot load {quote(reference)} ({error}); is it on PYTHONPATH?", "--body") from None
    if not callable(make):
        raise refusal(f"{quote(reference)} is not a function or a class; give MODULE:NAME", "--body")
    robot: Body = make(name)
    return robot


def _simulated_body(problem: Path | None, name: str, floor: Path) -> "Body":
    from cotakt_scheduler.fleet.runtime.simulated import SimulatedBody

    assert problem is not None
    return SimulatedBody(inputs.read_problem(problem), name, floor)
