"""`cotakt bridge`"""

import logging
import os
from pathlib import Path
from typing import Annotated

import typer

from cotakt_scheduler.cli import remote, terminal
from cotakt_scheduler.cli.progress import stop_on_interrupt
from cotakt_scheduler.formats.files import read_text, refusal
from cotakt_scheduler.server.service import ServerSettings

PASSWORD = "COTAKT_BROKER_PASSWORD"
_CALL_SECONDS = 10


def bridge(
    site: remote.SiteArgument,
    robots: Annotated[Path, typer.Argument(metavar="ROBOTS", help="The robots file, in YAML or JSON.")],
    broker: Annotated[
        str, typer.Option(metavar="URL", envvar="COTAKT_BROKER", help="mqtts://HOST[:PORT], or mqtt://.")
    ],
    username: Annotated[str | None, typer.Option(metavar="NAME", help="For the broker.")] = None,
    password_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help=f"Has the broker's password. Or set {PASSWORD}.")
    ] = None,
    broker_ca_cert: Annotated[
        Path | None, typer.Option(metavar="PEM", help="Trust this, in place of the system's roots.")
    ] = None,
    broker_cert: Annotated[Path | None, typer.Option(metavar="PEM", help="A client certificate.")] = None,
    broker_key: Annotated[Path | None, typer.Option(metavar="PEM", help="Its key.")] = None,
    allow_plain: Annotated[
        bool, typer.Option("--allow-plain", help="Allow a broker on another machine without TLS.")
    ] = False,
    server: Annotated[str, typer.Option(metavar="HOST:PORT", envvar="COTAKT_SERVER")] = ServerSettings.listen,
    token: remote.TokenOption = None,
    ca_cert: remote.CaCertOption = None,
    tls: remote.TlsOption = False,
) -> None:
    """Drive a site's robots over VDA 5050, until Ctrl-C. It does no traffic control."""
    from cotakt_scheduler.bridge.broker import BrokerError, BrokerOptions
    from cotakt_scheduler.bridge.loop import run_bridge
    from cotakt_scheduler.bridge.settings import read_settings

    with terminal.faults_in(robots):
        settings = read_settings(robots)
    password = read_text(password_file).rstrip("\r\n") if password_file else os.environ.get(PASSWORD)
    if password_file and not password:
        raise refusal(f"{password_file} is empty", "--password-file")
    options = BrokerOptions(broker, username, password, broker_ca_cert, broker_cert, broker_key, allow_plain)
    options.address()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    connection = remote.ServerOptions(server, token, ca_cert, tls)
    with (
        remote.connected_to(connection, call_seconds=_CALL_SECONDS, retry_seconds=0) as client,
        stop_on_interrupt() as stop,
        terminal.failing_on(BrokerError),
        terminal.faults_in(robots),
    ):
        run_bridge(client, site, settings, options, stop)
