"""`cotakt demo`"""

import contextlib
import tempfile
import threading
from pathlib import Path
from typing import Annotated

import typer

from cotakt.v1 import Scenario
from cotakt_models.errors import InputError
from cotakt_scheduler.cli import terminal
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.service import Settings


def demo(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="SCENARIO",
            help="As for `cotakt simulate`.",
            show_default="assembly-cell, at twice the size",
        ),
    ] = None,
    speed: Annotated[
        float, typer.Option(metavar="TIMES", min=1, max=1e6, help="How much faster than real time.")
    ] = 20,
    seed: Annotated[int, typer.Option(metavar="N", min=-(2**31), max=2**31 - 1)] = 0,
    board: Annotated[str, typer.Option(metavar="HOST:PORT", help="On loopback.")] = "127.0.0.1:0",
    browser: Annotated[bool, typer.Option(help="Open the board in a browser.")] = True,
) -> None:
    """Open the board on a simulated shift, until Ctrl-C. Nothing is kept."""
    import asyncio

    from cotakt_scheduler.service import server
    from cotakt_scheduler.simulation.reading import read_scenario

    with terminal.faults_in(Path(source or "assembly-cell")):
        scenario, stop = read_scenario(source or "assembly-cell"), threading.Event()
    if source is None:
        scenario.scale = 2
    if scenario.HasField("fleet"):
        raise refusal("is a fleet, which has no plan to show; try assembly-cell or ward", "SCENARIO")
    if board == "off" or not speed >= 1:
        raise typer.BadParameter("it needs an address for the board, and a speed of at least 1.")

    def begin(address: str, url: str) -> None:
        terminal.say(f"The board is at {url}", f"Its site, demo, is on gRPC at {address}. Ctrl-C ends it.")
        threading.Thread(target=_play, args=(scenario, address, speed, seed, stop), daemon=True).start()
        if browser:
            threading.Thread(target=typer.launch, args=(url,), daemon=True).start()

    terminal.show_warnings()
    terminal.say(
        "Starting. The first time, the engine is compiled, for about half a minute.", to=terminal.stderr
    )
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as ending:
        ending.callback(stop.set)
        settings = Settings("127.0.0.1:0", workers=1, drain_seconds=0, data_dir=Path(folder), board=board)
        asyncio.run(server.serve(settings, begin))


def _play(scenario: Scenario, address: str, speed: float, seed: int, stop: threading.Event) -> None:
    from cotakt_scheduler.board.demo import Stopped, play
    from cotakt_scheduler.simulation.connections import ServerError

    try:
        play(scenario, address, speed, seed, stop)
        terminal.say("The scenario is over. The board stays up until Ctrl-C.")
    except (Stopped, ServerError, InputError) as error:
        if not stop.wait(5):
            terminal.say(f"error: {error}", style="red", to=terminal.stderr)
