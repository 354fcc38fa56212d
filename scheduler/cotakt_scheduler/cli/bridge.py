"""`cotakt bridge`"""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cotakt_scheduler.cli import remote, terminal
from cotakt_scheduler.cli.progress import stop_on_interrupt
from cotakt_scheduler.formats.files import read_text, refusal
from cotakt_scheduler.server.service import ServerSettings

if TYPE_CHECKING:
    from cotakt_scheduler.bridge.broker import BrokerOptions

PASSWORD = "COTAKT_BROKER_PASSWORD"
_CALL_SECONDS = 10
BrokerOption = Annotated[
    str, typer.Option(metavar="URL", envvar="COTAKT_BROKER", help="mqtts://HOST[:PORT], or mqtt://.")
]
UsernameOption = Annotated[str | None, typer.Option(metavar="NAME", help="For the broker.")]
PasswordOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help=f"Has the broker's password. Or set {PASSWORD}.")
]
BrokerCaCertOption = Annotated[
    Path | None, typer.Option(metavar="PEM", help="Trust this, in place of the system's roots.")
]
BrokerCertOption = Annotated[Path | None, typer.Option(metavar="PEM", help="A client certificate.")]
BrokerKeyOption = Annotated[Path | None, typer.Option(metavar="PEM", help="Its key.")]
AllowPlainOption = Annotated[
    bool, typer.Option("--allow-plain", help="Allow a broker on another machine without TLS.")
]


def bridge(
    site: remote.SiteArgument,
    robots: Annotated[Path, typer.Argument(metavar="ROBOTS", help="The robots file, in YAML or JSON.")],
    broker: BrokerOption,
    username: UsernameOption = None,
    password_file: PasswordOption = None,
    broker_ca_cert: BrokerCaCertOption = None,
    broker_cert: BrokerCertOption = None,
    broker_key: BrokerKeyOption = None,
    allow_plain: AllowPlainOption = False,
    server: Annotated[str, typer.Option(metavar="HOST:PORT", envvar="COTAKT_SERVER")] = ServerSettings.listen,
    token: remote.TokenOption = None,
    ca_cert: remote.CaCertOption = None,
    tls: remote.TlsOption = False,
) -> None:
    """Drive a site's robots over VDA 5050, until Ctrl-C. It does no traffic control."""
    from cotakt_scheduler.bridge.broker import BrokerError
    from cotakt_scheduler.bridge.loop import run_bridge
    from cotakt_scheduler.bridge.settings import read_settings

    with terminal.faults_in(robots):
        settings = read_settings(robots)
    options = broker_options(
        broker, username, password_file, broker_ca_cert, broker_cert, broker_key, allow_plain
    )
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    connection = remote.ServerOptions(server, token, ca_cert, tls)
    with (
        remote.connected_to(connection, call_seconds=_CALL_SECONDS, retry_seconds=0) as client,
        stop_on_interrupt() as stop,
        terminal.failing_on(BrokerError),
        terminal.faults_in(robots),
    ):
        run_bridge(client, site, settings, options, stop)


def broker_options(
    url: str,
    username: str | None,
    password_file: Path | None,
    ca_cert: Path | None,
    cert: Path | None,
    key: Path | None,
    allow_plain: bool,
) -> "BrokerOptions":
    from cotakt_scheduler.bridge.broker import BrokerOptions

    password = read_text(password_file).rstrip("\r\n") if password_file else os.environ.get(PASSWORD)
    if password_file and not password:
        raise refusal(f"{password_file} is empty", "--password-file")
    options = BrokerOptions(url, username, password, ca_cert, cert, key, allow_plain)
    options.address()
    return options
