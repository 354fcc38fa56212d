"""`cotakt train`: makes the weights that Cotakt ships, or fits them to a user's problems."""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import Progress

from cotakt.v1 import Problem
from cotakt_models.extras import require_learning
from cotakt_scheduler.cli import cluster, inputs, terminal, train_fleet
from cotakt_scheduler.formats.files import refusal, write_bytes
from cotakt_scheduler.support.limits import MOST_THREADS, MOST_TRAINING_TASKS

if TYPE_CHECKING:
    from cotakt_models.planning.weights import Weights
    from cotakt_scheduler.training.gnn.sampling import SamplerPool
    from cotakt_scheduler.training.gnn.stages import Stage
    from cotakt_scheduler.training.gnn.tuning import HeldOutResult

app = typer.Typer(name="train")
app.command()(train_fleet.fleet)
_Where = AbstractContextManager["SamplerPool"]
_REPORTS, _FEWEST_BETWEEN_REPORTS = 5, 100


@app.callback(invoke_without_command=True)
def train(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where the weights go.")] = Path(
        "planner.safetensors"
    ),
    on: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH", help="Fine-tune on this problem, or this folder of them. May be repeated."
        ),
    ] = None,
    steps: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=10**6, show_default="21,000; 500 with --on")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, max=2**32)] = 0,
    graph: Annotated[
        bool, typer.Option(help="Without it, train the baseline that passes no messages.")
    ] = True,
    threads: Annotated[int, typer.Option(metavar="N", min=1, max=MOST_THREADS, help="For the passes.")] = 2,
    ray: cluster.RayOption = None,
) -> None:
    """Train the networks that make first plans. Run it again to resume after a stop."""
    if context.invoked_subcommand:
        return
    require_learning("`cotakt train`", "torch", "torch_geometric")
    terminal.show_warnings()
    if out.suffix != ".safetensors" or out.is_dir():
        raise typer.BadParameter("--out must be a file whose name ends in .safetensors.")
    if on and not graph:
        raise typer.BadParameter("--on starts from the shipped model, which has its graph.")
    where = cluster.runner(ray) if ray else _on_threads(threads)
    if on:
        _fine_tune([_read(file) for path in on for file in _files(path)], out, steps, seed, where)
    else:
        _from_scratch(out, steps, seed, graph, where)
    terminal.say(f"Wrote {out}. Plan with it by --model {out}.")


def _on_threads(count: int) -> _Where:
    from cotakt_scheduler.solving.search.threads import Threads

    return closing(Threads(count, True))


def _from_scratch(out: Path, steps: int | None, seed: int, graph: bool, where: _Where) -> None:
    from cotakt_models.planning.weights import Weights
    from cotakt_scheduler.training.gnn.stages import from_scratch

    _run(from_scratch(seed, graph, steps), Weights({}, {}), out, where)


def _fine_tune(problems: list[Problem], out: Path, steps: int | None, seed: int, where: _Where) -> None:
    from cotakt_models.planning.weights import SHIPPED, load
    from cotakt_scheduler.training.gnn import tuning

    shipped, (seen, held_out) = load(SHIPPED), tuning.split(problems, seed)
    terminal.say(f"Learning from {len(seen)} problems, and holding out {len(held_out)}.")
    tuned = _run(tuning.stages_for(seen, shipped, seed, steps), shipped, out, where)
    terminal.say(_in_words(tuning.judge(tuned, shipped, held_out)))


def _run(stages: list["Stage"], weights: "Weights", out: Path, where: _Where) -> "Weights":
    """Each stage keeps its checkpoint until the end."""
    checkpoints = [out.with_suffix(f".{number + 1}.checkpoint") for number in range(len(stages))]
    out.parent.mkdir(parents=True, exist_ok=True)
    if checkpoints[0].exists():
        terminal.say(f"Resuming from {checkpoints[0]}.")
    with where as pool, Progress(console=terminal.stderr, transient=True) as bar:
        for number, (stage, checkpoint) in enumerate(zip(stages, checkpoints, strict=True), 1):
            weights = stage.train(
                weights, checkpoint, pool, _reporter(stage, f"Stage {number} of {len(stages)}", bar)
            )
    write_bytes(out, weights.to_bytes())
    for checkpoint in checkpoints:
        checkpoint.unlink(missing_ok=True)
    return weights


def _reporter(stage: "Stage", name: str, bar: Progress) -> Callable[[int, Callable[[], "Weights"]], None]:
    total = stage.settings.steps
    task = bar.add_task(name, total=total)

    def show(step: int, weights: Callable[[], "Weights"]) -> None:
        bar.update(task, completed=step)
        if step % max(_FEWEST_BETWEEN_REPORTS, total // _REPORTS) == 0 or step == total:
            ratio = stage.cost_over_rule(weights())
            terminal.say(
                f"{name}, step {step:,} of {total:,}: {ratio:.3f} of the rule's cost", to=terminal.stderr
            )

    return show


def _files(path: Path) -> list[Path]:
    """A folder of CSV files is one problem. Schedules that were written beside their problems are skipped."""
    if not path.is_dir() or any(each.suffix.lower() == ".csv" for each in path.iterdir()):
        return [path]
    written = (".schedule.", ".effective.", ".gantt.")
    return sorted(
        each
        for each in path.iterdir()
        if each.name[0] not in ".~" and not any(part in each.name for part in written)
    )


def _read(file: Path) -> Problem:
    problem = inputs.read_problem(file)
    if (count := len(problem.tasks)) > MOST_TRAINING_TASKS:
        cause = (
            f"has {count:,} tasks; train on at most {MOST_TRAINING_TASKS:,}, such as one area or one shift"
        )
        raise refusal(cause, str(file))
    return problem


def _in_words(verdict: "HeldOutResult") -> str:
    if verdict.high < 1:
        outcome = "It beats the shipped model"
    elif verdict.low > 1:
        outcome = "It is worse than the shipped model, so keep that"
    else:
        outcome = "It is not clearly better than the shipped model"
    return (
        f"{outcome}. On {verdict.count} held-out problems it won {verdict.wins}, and its plans cost "
        f"{verdict.ratio:.3f} as much (95% interval {verdict.low:.3f} to {verdict.high:.3f})."
    )
