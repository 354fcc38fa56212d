"""`solve`: validates a problem, shares out the time limit and runs the solvers."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing

from cotakt.v1 import Problem, Schedule, SolveOptions
from cotakt_models.errors import Fault, InputError
from cotakt_models.instance import Instance, compile_problem
from cotakt_models.orders import Expansion, has_orders
from cotakt_models.proficiency import Estimator
from cotakt_models.validation import valid_expansion
from cotakt_scheduler.solving import learning_effects, risk
from cotakt_scheduler.solving.hedging import plan_with_hedges
from cotakt_scheduler.solving.runner import SolverRunner
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.threads import Threads
from cotakt_scheduler.solving.strategies import STRATEGIES
from cotakt_scheduler.solving.weights import WeightsLoader
from cotakt_scheduler.support.garbage_collection import collection_paused
from cotakt_scheduler.support.limits import DEFAULT_TIME_LIMIT, MOST_THREADS, cores, time_limit_fault

# Writing and checking the last plan takes about this share of the time that reading the problem took.
FINISHING_SHARE = 0.8
SECONDS_PER_SEAT = 3e-6  # Large crews are quick to read, but each further seat has to be checked.


def solve(
    problem: Problem,
    *,
    time_limit: float | None = None,
    solver: str = "auto",
    seed: int = 0,
    iteration_limit: int | None = None,
    threads: int | None = None,
    on_plan: Callable[[Schedule], None] | None = None,
    on_progress: Callable[[float, bool], None] | None = None,
    stop: threading.Event | None = None,
    started: float | None = None,
    history: Estimator | str | os.PathLike[str] | None = None,
    model: str | os.PathLike[str] | None = None,
) -> Schedule:
    """The best plan found for the problem, checked. Raises InputError with every fault in the input.

    Args:
        time_limit: In seconds, at most a day. Default: 5, or none with an `iteration_limit`. A first plan is
            always finished, and loading or compiling the solvers is not counted.
        solver: "auto", "rule", "gnn", "search" or "cpsat".
        iteration_limit: The number of search moves. Unless time runs out first, the same problem, seed and
            limit give the same plan on any number of threads.
        threads: Default: one for each core.
        on_plan: Gets better plans as they are found, checked. It may be called on another thread.
        on_progress: Gets the cost of each better plan and whether it is valid. Much cheaper than `on_plan`.
        stop: Set it to end the solve with the best plan so far.
        started: When the time limit began, on `time.monotonic`. Default: now.
        history: What to learn paces from: an estimator, or the path of a work log or a fitted state. The
            schedule's `effective_problem` then holds the paces, and checks and statuses refer to it.
        model: The path of weights from `cotakt train`, or "none". Default: the environment's COTAKT_MODEL,
            or else the shipped weights.
    """
    began = time.monotonic()
    with collection_paused():
        given, problem = (
            problem,
            _validated(problem, list(_option_faults(time_limit, solver, iteration_limit, threads))),
        )
        instance = compile_problem(problem) if history is None and problem.tasks else None
    if not problem.tasks:
        effective = None if history is None else problem
        return Schedule(
            status=Schedule.OPTIMAL, solver=SolveOptions.RULE, terms={}, effective_problem=effective
        )

    seconds = time_limit or (math.inf if iteration_limit else DEFAULT_TIME_LIMIT)
    deadline = (started or began) + seconds - FINISHING_SHARE * (time.monotonic() - began)
    deadline -= risk.seconds_to_assess(problem, instance) + _seconds_for_seats(instance) if instance else 0.0
    budget = Budget(deadline, iteration_limit or None, stop or threading.Event())
    with closing(Threads(threads or cores(), repeatable=bool(iteration_limit))) as pool:
        runner = SolverRunner(solver, pool, seed % (1 << 31), on_plan, on_progress, WeightsLoader(model))
        if history is not None:
            estimator = learning_effects.load_estimator(history, problem)
            return _in_terms_of(given, learning_effects.plan_with_history(runner, problem, estimator, budget))
        assert instance
        return _in_terms_of(given, plan_with_hedges(runner, problem, instance, budget).reported())


def _seconds_for_seats(instance: Instance) -> float:
    return SECONDS_PER_SEAT * max(0, int(instance.tasks["crew_to"][-1]) - len(instance.tasks))


def _in_terms_of(given: Problem, schedule: Schedule) -> Schedule:
    """With the fields of any conflict as those of the orders and steps that they come from."""
    if schedule.conflict.demands and has_orders(given):
        expansion = Expansion(given)
        for demand in schedule.conflict.demands:
            demand.field = expansion.path(demand.field)
    return schedule


def _validated(problem: Problem, faults: list[Fault]) -> Problem:
    try:
        problem = valid_expansion(problem)
    except InputError as error:
        faults += error.faults
    if faults:
        raise InputError(faults)
    return problem


def _option_faults(
    time_limit: float | None, solver: str, iteration_limit: int | None, threads: int | None
) -> Iterator[Fault]:
    if time_limit is not None and (cause := time_limit_fault(time_limit)):
        yield Fault("time_limit", cause)
    if solver not in STRATEGIES:
        yield Fault("solver", f"is {solver!r}; give one of {', '.join(STRATEGIES)}")
    if iteration_limit is not None and iteration_limit < 0:
        yield Fault("iteration_limit", f"is {iteration_limit}; it must not be negative")
    if threads is not None and not 1 <= threads <= MOST_THREADS:
        yield Fault("threads", f"is {threads}; give 1 to {MOST_THREADS}")
