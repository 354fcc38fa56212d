"""`cotakt serve`"""

import logging
from typing import Annotated

import typer

from cotakt_scheduler.cli import terminal
from cotakt_scheduler.executor import WorkerError
from cotakt_scheduler.service import Settings


def serve(
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="A loopback address. Port 0 takes any free port.")
    ] = Settings.listen,
    workers: Annotated[
        int, typer.Option(min=1, max=256, help="Solves that run at once, sharing the cores.")
    ] = Settings.workers,
    max_queued: Annotated[
        int, typer.Option(min=0, help="Solves that may wait for a worker. More are refused.")
    ] = Settings.max_queued,
    max_request_mib: Annotated[
        int, typer.Option(min=1, max=2047, help="The largest request, in MiB.")
    ] = Settings.max_request_mib,
    drain_seconds: Annotated[
        float, typer.Option(min=0, help="How long solves may go on after SIGTERM or Ctrl-C.")
    ] = Settings.drain_seconds,
) -> None:
    """Run the gRPC service until SIGTERM or Ctrl-C."""
    import asyncio

    from cotakt_scheduler.service import server

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("cotakt").setLevel(logging.INFO)
    try:
        asyncio.run(server.serve(Settings(listen, workers, max_queued, max_request_mib, drain_seconds)))
    except WorkerError as error:
        terminal.say(f"error: {error}", style="red", to=terminal.stderr)
        raise typer.Exit(1) from None
