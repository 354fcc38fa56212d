"""`cotakt train fleet`"""

import enum
import time
from pathlib import Path
from typing import Annotated

import typer

from cotakt_models.extras import require_learning
from cotakt_scheduler.cli import terminal
from cotakt_scheduler.training.fleet.settings import FleetSettings


class Part(enum.StrEnum):
    RADIO = "radio"


def fleet(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where the weights go.")] = Path(
        "fleet.safetensors"
    ),
    on: Annotated[
        str | None,
        typer.Option(metavar="SCENARIO", help="Your scenario or problem file.", show_default="made-up sites"),
    ] = None,
    log: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A dispatcher's log to learn from, in place of the engine."),
    ] = None,
    start_from: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Weights to go on from.", show_default="shipped, with --on or --log"
        ),
    ] = None,
    rounds: Annotated[
        int, typer.Option(min=1, max=100_000, help="The first takes a minute, and the others seconds.")
    ] = FleetSettings.rounds,
    without: Annotated[list[Part] | None, typer.Option(help="Train the baseline that gets no bids.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32)] = FleetSettings.seed,
) -> None:
    """Train the policy that robots follow without the server. Run it again to resume after a stop."""
    _refuse_earlier_options(context)
    require_learning("`cotakt train fleet`", "torch")
    if on and log:
        raise typer.BadParameter("give --on or --log, and not both.")
    if out.is_dir() or any(each and Path(each).resolve() == out.resolve() for each in (on, log, start_from)):
        raise typer.BadParameter("--out must be a file, and not one that is read.")
    from cotakt_models.fleet import weights
    from cotakt_scheduler.simulation.reading import read_scenario
    from cotakt_scheduler.training.fleet import run, sources
    from cotakt_scheduler.training.fleet.dispatch_log import read_dispatch_log

    terminal.show_warnings()
    settings = FleetSettings(seed, rounds, radio=not without)
    source: sources.Source = sources.GeneratedSites()
    start = weights.load(start_from) if start_from else None
    if given := log or on:
        with terminal.faults_in(Path(given)):
            source = read_dispatch_log(log) if log else sources.OwnSite(read_scenario(given))
        start = start or weights.shipped(silent=not settings.radio)
    if run.checkpoint_of(out).exists():
        terminal.say(f"Resuming from {run.checkpoint_of(out)}.")
    began = time.monotonic()
    for done, figures in run.train(settings, source, out, start):
        shown = ", ".join(f"{name} {round(value, 3):,g}" for name, value in figures.items())
        terminal.say(f"Round {done} of {rounds}, {time.monotonic() - began:.0f} s: {shown}")
    terminal.say(f"Wrote {out}.")


def _refuse_earlier_options(context: typer.Context) -> None:
    """Options before the word `fleet` belong to `cotakt train`, and would be ignored."""
    train = context.parent or context
    for name in train.params:
        if (source := train.get_parameter_source(name)) and source.name == "COMMANDLINE":
            raise typer.BadParameter(f"--{name} does not apply before `fleet`; see `train fleet --help`.")
