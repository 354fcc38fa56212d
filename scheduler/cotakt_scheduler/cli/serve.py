"""`cotakt serve`"""

import logging
import os
from pathlib import Path
from typing import Annotated

import typer

from cotakt_scheduler.cli import cluster, terminal
from cotakt_scheduler.cli.inputs import ModelOption
from cotakt_scheduler.cli.storage import DataDirOption, RedisOption, folder_of
from cotakt_scheduler.server.service import ServerSettings
from cotakt_scheduler.server.stores import StoreError
from cotakt_scheduler.support.limits import MODEL_VARIABLE, MOST_THREADS
from cotakt_scheduler.support.server_log import configure_logs
from cotakt_scheduler.workers import WorkerError


def serve(
    listen: Annotated[
        str,
        typer.Option(
            metavar="HOST:PORT", help="Beyond loopback it needs TLS and tokens. Port 0 takes any free port."
        ),
    ] = ServerSettings.listen,
    workers: Annotated[
        int, typer.Option(min=1, max=256, help="Solves that run at once, sharing the cores.")
    ] = ServerSettings.workers,
    max_queued: Annotated[
        int, typer.Option(min=0, help="Solves that may wait for a worker. More are refused.")
    ] = ServerSettings.max_queued,
    max_request_mib: Annotated[
        int, typer.Option(min=1, max=2047, help="The largest request, in MiB.")
    ] = ServerSettings.max_request_mib,
    drain_seconds: Annotated[
        float, typer.Option(min=0, help="How long solves may go on after SIGTERM or Ctrl-C.")
    ] = ServerSettings.drain_seconds,
    ray: cluster.RayOption = None,
    cores: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=MOST_THREADS,
            envvar="COTAKT_CORES",
            help="The most that one solve uses. With --ray, each worker holds them.",
            show_default="all, or 1 with --ray",
        ),
    ] = None,
    data_dir: DataDirOption = None,
    redis: RedisOption = None,
    tls_cert: Annotated[Path | None, typer.Option(metavar="PEM", help="The certificate chain.")] = None,
    tls_key: Annotated[Path | None, typer.Option(metavar="PEM", help="The certificate's key.")] = None,
    tokens: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Who may call, from `cotakt token`. It is reread each second."),
    ] = None,
    metrics: Annotated[
        str | None,
        typer.Option(
            metavar="HOST:PORT", help="Where Prometheus can read /metrics, and probes /livez and /readyz."
        ),
    ] = None,
    max_sites: Annotated[int, typer.Option(min=0, help="Sites that may exist.")] = ServerSettings.max_sites,
    max_calls: Annotated[
        int, typer.Option(min=1, help="Calls about sites that may be in hand. More are refused.")
    ] = ServerSettings.max_calls,
    max_watchers: Annotated[
        int, typer.Option(min=0, help="Schedule watchers at once. More are refused.")
    ] = ServerSettings.max_watchers,
    board: Annotated[
        str | None,
        typer.Option(
            metavar="HOST:PORT",
            help="Where browsers find the board, or 'off'.",
            show_default="the host of --listen, and port 8051 if that is free",
        ),
    ] = None,
    model: ModelOption = None,
) -> None:
    """Run the gRPC service and the board until SIGTERM or Ctrl-C."""
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")  # Or each failed handshake puts a raw line in the log.
    import asyncio

    from cotakt_scheduler.server.service import server

    settings = ServerSettings(
        listen,
        workers,
        max_queued,
        ray=ray,
        cores=cores,
        max_request_mib=max_request_mib,
        drain_seconds=drain_seconds,
        data_dir=folder_of(data_dir, redis),
        redis=redis,
        tls_cert=tls_cert,
        tls_key=tls_key,
        tokens=tokens,
        metrics=metrics,
        max_sites=max_sites,
        max_calls=max_calls,
        max_watchers=max_watchers,
        board=board,
    )
    cluster.refuse_model(model, ray)
    if model:
        os.environ[MODEL_VARIABLE] = model  # For the workers.
    configure_logs()
    logging.getLogger("cotakt").setLevel(logging.INFO)
    with terminal.failing_on(WorkerError, StoreError):
        asyncio.run(server.serve(settings))
