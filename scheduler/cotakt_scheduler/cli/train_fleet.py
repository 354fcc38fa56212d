"""`cotakt train fleet`"""

import enum
import time
from pathlib import Path
from typing import Annotated

import typer

from cotakt_models.extras import require_learning
from cotakt_scheduler.cli import terminal
from cotakt_scheduler.training.fleet.settings import FleetSettings


class LossTerm(enum.StrEnum):
    RADIO = "radio"
    INFORMATION = "information"
    ADVERSARY = "adversary"


def fleet(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where the weights go.")] = Path(
        "fleet.safetensors"
    ),
    log: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A dispatcher's log to learn from, in place of the planner."),
    ] = None,
    start_from: Annotated[Path | None, typer.Option(metavar="FILE", help="Weights to go on from.")] = None,
    rounds: Annotated[
        int, typer.Option(min=1, max=100_000, help="Each takes a few seconds.")
    ] = FleetSettings.rounds,
    byte_rate: Annotated[
        float, typer.Option(min=1, max=720, help="The bytes that an agent should send in a minute.")
    ] = FleetSettings.byte_rate,
    without: Annotated[list[LossTerm] | None, typer.Option(help="Leave a part out. Repeat for more.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32)] = FleetSettings.seed,
) -> None:
    """Train the policy that robots follow without the server. Run it again to resume after a stop."""
    _refuse_earlier_options(context)
    require_learning("`cotakt train fleet`", "torch")
    from cotakt_scheduler.training.fleet import run
    from cotakt_scheduler.training.fleet.demonstrators import CentralDemonstrator, Demonstrator
    from cotakt_scheduler.training.fleet.dispatch_log import read_dispatch_log

    if out.is_dir() or any(each and each.resolve() == out.resolve() for each in (log, start_from)):
        raise typer.BadParameter("--out must be a file, and not one that is read.")
    radio, information, adversary = (part not in (without or ()) for part in LossTerm)
    settings = FleetSettings(seed, rounds, radio, information, adversary, byte_rate=byte_rate)
    demonstrator: Demonstrator = CentralDemonstrator()
    if log:
        terminal.show_warnings()
        with terminal.faults_in(log):
            demonstrator = read_dispatch_log(log)
    if run.checkpoint_of(out).exists():
        terminal.say(f"Resuming from {run.checkpoint_of(out)}.")
    began = time.monotonic()
    for done, figures in run.train(settings, demonstrator, out, start_from):
        shown = ", ".join(f"{name} {value:.3g}" for name, value in figures.items())
        terminal.say(f"Round {done} of {rounds}, {time.monotonic() - began:.0f} s: {shown}")
    terminal.say(f"Wrote {out}.")


def _refuse_earlier_options(context: typer.Context) -> None:
    """Options before the word `fleet` belong to `cotakt train`, and would be ignored."""
    train = context.parent or context
    for name in train.params:
        if (source := train.get_parameter_source(name)) and source.name == "COMMANDLINE":
            raise typer.BadParameter(f"--{name} does not apply before `fleet`; see `train fleet --help`.")
