"""`--ray`"""

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from cotakt_scheduler.cli import terminal
from cotakt_scheduler.support.limits import MODEL_VARIABLE
from cotakt_scheduler.workers import WorkerError, cluster

if TYPE_CHECKING:
    from cotakt_scheduler.workers.cluster.runner import RayRunner

RayOption = Annotated[
    str | None,
    typer.Option(metavar="HOST:PORT", help="Work on a Ray cluster, of which this machine is a node."),
]


def refuse_model(model: str | None, address: str | None) -> None:
    if model and address:
        raise typer.BadParameter(
            f"--model does not reach a cluster. Set {MODEL_VARIABLE} on its nodes alone."
        )


@contextlib.contextmanager
def runner(address: str, cpus: int = 1) -> Iterator["RayRunner"]:
    with terminal.failing_on(WorkerError):
        cluster.connect(address)
        from cotakt_scheduler.workers.cluster.runner import RayRunner

        # Ray prints its news of lost nodes, which must not get into our JSON.
        with contextlib.redirect_stdout(sys.stderr), RayRunner(cpus) as running:
            yield running
