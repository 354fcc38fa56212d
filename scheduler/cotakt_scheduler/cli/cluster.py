"""`--ray`"""

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from cotakt_scheduler import cluster
from cotakt_scheduler.cli import terminal
from cotakt_scheduler.executor import WorkerError

if TYPE_CHECKING:
    from cotakt_scheduler.cluster.runner import RayRunner

RayOption = Annotated[
    str | None,
    typer.Option(metavar="HOST:PORT", help="Work on a Ray cluster, of which this machine is a node."),
]


@contextlib.contextmanager
def runner(address: str, cpus: int = 1) -> Iterator["RayRunner"]:
    try:
        cluster.connect(address)
        from cotakt_scheduler.cluster.runner import RayRunner

        # Ray prints its news of lost nodes, which must not get into our JSON.
        with contextlib.redirect_stdout(sys.stderr), RayRunner(cpus) as running:
            yield running
    except WorkerError as error:
        terminal.say(f"error: {error}", style="red", to=terminal.stderr)
        raise typer.Exit(1) from None
