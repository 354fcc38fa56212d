"""`cotakt solve`"""

import contextlib
import copy
import enum
import gc
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

import cotakt_scheduler
from cotakt.v1 import Problem, Schedule
from cotakt_models.errors import InputError
from cotakt_models.orders import has_orders
from cotakt_models.validation.limits import LEAST_CONFIDENCE, MAX_CONFIDENCE, MAX_WEIGHT
from cotakt_scheduler.cli import cluster, inputs, logs, progress, summary, terminal
from cotakt_scheduler.cli.outputs import Format, Outputs, stem_of
from cotakt_scheduler.cli.pace_options import PaceOptions
from cotakt_scheduler.formats import unknown_zone
from cotakt_scheduler.formats.literals.zones import UnknownZone
from cotakt_scheduler.support import overview
from cotakt_scheduler.support.limits import DEFAULT_TIME_LIMIT, MOST_THREADS, time_limit_fault


class Solver(enum.StrEnum):
    AUTO = "auto"
    RULE = "rule"
    GNN = "gnn"
    SEARCH = "search"
    CPSAT = "cpsat"


def _in_range(seconds: float | None) -> float | None:
    if seconds is not None and (cause := time_limit_fault(seconds)):
        raise typer.BadParameter(f"It {cause}.")
    return seconds


def solve(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE", help="Problems: files, or folders of CSV files.")
    ],
    time_limit: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            callback=_in_range,
            help="For each problem.",
            show_default=f"{DEFAULT_TIME_LIMIT:g}; none with --iteration-limit",
        ),
    ] = None,
    solver: Annotated[Solver, typer.Option(help="auto combines the others.")] = Solver.AUTO,
    seed: Annotated[int, typer.Option(metavar="N", help="Seeds the random choices.")] = 0,
    iteration_limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Search moves. Gives the same plan every time.")
    ] = None,
    threads: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=MOST_THREADS, help="Cores to use.", show_default="all"),
    ] = None,
    model: inputs.ModelOption = None,
    ray: cluster.RayOption = None,
    out_dir: Annotated[Path, typer.Option(metavar="DIR", help="Made if it is missing.")] = Path(),
    gantt: Annotated[bool, typer.Option("--gantt", help="Also write DIR/<stem>.gantt.html.")] = False,
    copies: Annotated[
        list[Format] | None,
        typer.Option("--format", help="Also write the schedule in this format. May be repeated."),
    ] = None,
    previous: inputs.PreviousOption = None,
    history: Annotated[
        Path | None,
        typer.Option(
            metavar="LOG",
            help="Plan with paces from a work log or a fitted state, and write DIR/<stem>.effective.json.",
        ),
    ] = None,
    confidence: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE", min=LEAST_CONFIDENCE, max=MAX_CONFIDENCE, help="How sure deadlines should be."
        ),
    ] = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Seek the lowest planned cost, whatever varies or fails.")
    ] = False,
    exploration: Annotated[
        float | None,
        typer.Option(
            metavar="WEIGHT", min=0, max=MAX_WEIGHT, help="What learning is worth, beside the other weights."
        ),
    ] = None,
    columns: logs.Columns = None,
    unit: logs.Unit = None,
    where: logs.Where = None,
    day_first: logs.DayFirst = None,
    time_zone: logs.TimeZone = "",
) -> None:
    """Plan each problem and write DIR/<stem>.schedule.json. Ctrl-C keeps the best plan so far."""
    terminal.show_warnings()
    cluster.refuse_model(model, ray)
    outputs = Outputs(out_dir, copies or (), gantt, effective=bool(history or exploration is not None))
    outputs.prepare()
    stems = list(outputs.stems(files, [path for path in (previous, history) if path]))
    options = logs.log_options(columns, unit, where, day_first, time_zone, None)
    pace_options = PaceOptions(history, options, confidence, exploration, plain)
    stop = threading.Event()
    batch = _Batch(
        time_limit, solver, seed, iteration_limit, threads, model, previous, pace_options, outputs, stop
    )
    solving = batch.on_cluster(ray, files) if ray else batch.here
    with progress.stop_on_interrupt(stop):
        statuses = [batch.plan(source, stem, solving) for source, stem in zip(files, stems, strict=True)]
    raise typer.Exit(max(statuses))


class _Solved(NamedTuple):
    problem: Problem
    place_of: Callable[[str], str]
    schedule: Schedule
    seconds: float


@dataclass(frozen=True)
class _Batch:
    """What all the problems of one command share."""

    time_limit: float | None
    solver: Solver
    seed: int
    iteration_limit: int | None
    threads: int | None
    model: str | None
    previous: Path | None
    pace_options: PaceOptions
    outputs: Outputs
    stop: threading.Event
    zones: dict[Path, UnknownZone] = field(default_factory=dict)  # For problems that name none.

    def plan(self, source: Path, stem: str, solve: Callable[[Path], _Solved]) -> int:
        """Solve one problem, write its files, and return its exit status."""
        if self.stop.is_set():
            terminal.warn(f"{source}: skipped, because the run was stopped.")
            return terminal.NO_VALID_PLAN
        gc.collect(1)  # The last problem's arrays. The collector seldom runs by itself in this command.
        try:
            problem, place_of, schedule, seconds = solve(source)
            effective = problem
            if schedule.HasField("effective_problem"):
                effective = copy.deepcopy(schedule.effective_problem)
                schedule.ClearField("effective_problem")
            problem = problem if has_orders(problem) else effective  # The order list needs the orders.
            # Written before anything is printed, so that a closed pipe cannot lose the plan.
            written = self.outputs.write(
                stem, problem, schedule, effective, wall_clock=self.zones[source].is_wall_clock
            )
        except (InputError, OSError) as error:
            terminal.refuse(error)
            return terminal.BAD_INPUT
        except Exception:
            logging.getLogger("cotakt").exception("%s: this is a fault in Cotakt. Please report it.", source)
            return terminal.NO_VALID_PLAN
        summary.print_summary(str(source), problem, schedule, seconds, place_of)
        summary.print_entry("Wrote", *map(str, written))
        if stem != stem_of(source):
            terminal.warn(f"{source}: its files are named {stem}, so that they replace no file in use.")
        return terminal.SUCCESS if overview.is_valid(schedule) else terminal.NO_VALID_PLAN

    def here(self, source: Path) -> _Solved:
        problem, place_of, solve = self._read(source)
        expected = self.time_limit or (None if self.iteration_limit else DEFAULT_TIME_LIMIT)
        run, began = partial(solve, threads=self.threads, stop=self.stop), time.monotonic()
        with terminal.faults_in(source):
            schedule = progress.run_with_progress(
                lambda show: run(on_progress=show), str(source), expected, self.stop
            )
        return _Solved(problem, place_of, schedule, time.monotonic() - began)

    def on_cluster(self, address: str, sources: list[Path]) -> Callable[[Path], _Solved]:
        """Solves them all at once. Bad input is left for `here` to refuse."""
        read, threads = {}, self.threads or 1
        for source in sources:
            with contextlib.suppress(InputError, OSError):
                read[source] = self._read(source)
        with cluster.runner(address, cpus=threads) as runner:
            answers = runner.map(_timed, [partial(solve, threads=threads) for *_, solve in read.values()])
        solved = {
            source: _Solved(problem, place_of, *answer)
            for (source, (problem, place_of, _)), answer in zip(read.items(), answers, strict=True)
            if answer
        }
        return lambda source: solved.pop(source, None) or self.here(source)

    def _read(self, source: Path) -> tuple[Problem, Callable[[str], str], Callable[..., Schedule]]:
        self.zones[source] = zone = unknown_zone(source)
        problem, place_of = inputs.read_with_places(source, self.previous, zone, keep_orders=True)
        self.pace_options.adjust(problem)
        solve = partial(
            cotakt_scheduler.solve,
            problem,
            time_limit=self.time_limit,
            solver=self.solver.value,
            seed=self.seed,
            iteration_limit=self.iteration_limit,
            history=self.pace_options.estimator(problem),
            model=self.model,
        )
        return problem, place_of, solve


def _timed(solve: Callable[[], Schedule]) -> tuple[Schedule, float] | None:
    began = time.monotonic()
    with contextlib.suppress(InputError):
        return solve(), time.monotonic() - began
    return None
