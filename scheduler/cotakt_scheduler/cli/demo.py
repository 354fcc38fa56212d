"""`cotakt demo`"""

import signal
import tempfile
import threading
from pathlib import Path
from typing import Annotated

import typer

from cotakt.v1 import Scenario
from cotakt_scheduler.cli import terminal
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.server.service import ServerSettings
from cotakt_scheduler.workers import WorkerError

_ENDING_SECONDS = 5  # After Ctrl-C the floor's calls fail before the server has gone, which is no fault.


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
    from cotakt_scheduler.simulation.connections import ServerError
    from cotakt_scheduler.simulation.reading import read_scenario

    with terminal.faults_in(Path(source or "assembly-cell")):
        scenario = read_scenario(source or "assembly-cell")
    if source is None:
        scenario.scale = 2
    if scenario.fleet.layout:
        raise refusal(
            "makes up a site for each seed, and has none to show; try assembly-cell or ward", "SCENARIO"
        )
    if board == "off" or not speed >= 1:
        raise typer.BadParameter("it needs an address for the board, and a speed of at least 1.")
    terminal.show_warnings()
    terminal.say("Starting. The first time, the engine is compiled, for over a minute.", to=terminal.stderr)
    with terminal.failing_on(WorkerError, ServerError):
        _serve(scenario, speed, seed, board, browser)


def _serve(scenario: Scenario, speed: float, seed: int, board: str, browser: bool) -> None:
    """Raises what the server does, or what ended the scenario early."""
    import asyncio

    from cotakt_scheduler.server.board.demo import play
    from cotakt_scheduler.server.service import server

    stop, failures = threading.Event(), list[Exception]()

    def run(address: str) -> None:
        try:
            play(scenario, address, speed, seed, stop)
            terminal.say("The scenario is over. The board stays up until Ctrl-C.")
        except Exception as error:
            if not stop.wait(_ENDING_SECONDS):
                failures.append(error)
                signal.raise_signal(signal.SIGINT)

    def begin(address: str, url: str) -> None:
        terminal.say(
            f"The board is at {url}",
            f"For `cotakt site` and `cotakt values`, the site is demo, with COTAKT_SERVER={address}",
            "Ctrl-C ends it.",
        )
        threading.Thread(target=run, args=(address,), daemon=True).start()
        if browser:
            threading.Thread(target=typer.launch, args=(url,), daemon=True).start()

    with tempfile.TemporaryDirectory() as folder:
        settings = ServerSettings(
            "127.0.0.1:0", workers=1, drain_seconds=0, data_dir=Path(folder), board=board
        )
        try:
            asyncio.run(server.serve(settings, begin))
        finally:
            stop.set()
    if failures:
        raise failures[0]
