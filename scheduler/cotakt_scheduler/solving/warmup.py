"""Loads all that a solve may need, so that the first real one is as quick as the rest."""

from collections.abc import Iterator
from functools import cache

from cotakt.v1 import Agent, Objective, Problem
from cotakt_models.indexed import IndexedProblem
from cotakt_models.replans import Replan, Step
from cotakt_scheduler.solving.entry import solve
from cotakt_scheduler.solving.resident import ResidentSolver
from cotakt_scheduler.solving.search.timetable.bottleneck.pool import FEWEST_JOBS
from cotakt_scheduler.support.garbage_collection import collection_seldom

SEARCH_MOVES = 2500  # For each task: enough for every operator to get a turn.


@cache
def warm_up(*, risk: bool = False) -> None:
    """Compiles or loads the solvers. The first call ever takes a few minutes. `risk` adds the replays."""
    warm_up_orders(risk=risk)
    warm_up_timetables()


@collection_seldom()
def warm_up_orders(*, risk: bool = False) -> None:
    """The solvers that order tasks or jobs. They share little with the rest, so both can compile at once."""
    # No bound shows that three equal tasks on two robots take two turns, so each solver has to run.
    shop = Problem(start_time={}, agents=[Agent(id=name, kind=Agent.ROBOT, skills=["any"]) for name in "ab"])
    for name in "xyz":
        shop.tasks.add(id=name, modes=[{"duration": {"seconds": 10}, "crew": [{"skill": "any"}]}])
    solve(shop, solver="gnn")
    solve(shop, iteration_limit=100)
    if risk:
        shop.tasks[0].paces.add(agent="a", factor=1, spread=0.1)
    shop.agents[0].availability.add(start_time={}, end_time={"seconds": 60})
    shop.tasks[0].deadline.seconds = shop.tasks[1].deadline.seconds = shop.tasks[2].deadline.seconds = 15
    solve(shop, iteration_limit=100)
    _search(_lines_and_shops())


@collection_seldom()
def warm_up_timetables() -> None:
    """The solvers that work on a timetable, which live sites do too."""
    _search(_lines_with_job_rules())
    solve(_queue_at_a_bottleneck(), solver="search", iteration_limit=SEARCH_MOVES, model="none")
    _quote_an_order()
    _shift_parts()


def _search(problems: Iterator[Problem]) -> None:
    for problem in problems:
        solve(problem, solver="search", iteration_limit=SEARCH_MOVES * len(problem.tasks), model="none")


def _queue_at_a_bottleneck() -> Problem:
    queue = Problem(start_time={}, agents=[Agent(id="a", kind=Agent.ROBOT)], objective={"tardiness": 1})
    for job in range(FEWEST_JOBS):
        mode = {"duration": {"seconds": 10 + job}, "crew": [{"agent": "a"}]}
        queue.tasks.add(id=str(job), modes=[mode], due_time={"seconds": 30}, interruptible=True)
    return queue


def _quote_an_order() -> None:
    """The order has to wait for the other jobs, so ejection chains are tried."""
    line, solver = IndexedProblem.of(_line(Objective(tardiness=1))), ResidentSolver(1)
    planned = solver(line, Replan(Step.REPAIR, 0, moves=100)).applied(line)
    order = frozenset(("2.0", "2.1"))
    solver(planned, Replan(Step.QUOTE, 0, moves=100, guide=dict.fromkeys(order), order=order))


def _shift_parts() -> None:
    stated, solver = _line(Objective(tardiness=1)), ResidentSolver(1)
    stated.tasks[0].interruptible = True
    line, request = IndexedProblem.of(stated), Replan(Step.REPAIR, 0, moves=100)
    solver(solver(line, request).applied(line), request)


def _lines_and_shops() -> Iterator[Problem]:
    yield _line(Objective(makespan=1))
    yield _line(Objective(flow_time=1))
    yield _line(Objective(makespan=1), machines=2)
    yield _line(Objective(flow_time=1), machines=2)
    partly_tied = _line(Objective(flow_time=1), stages=3)
    for link in partly_tied.links[:3]:
        link.max_gap.seconds = 0
    yield partly_tied
    no_wait = _line(Objective(makespan=1))
    for link in no_wait.links:
        link.max_gap.seconds = 0
    yield no_wait


def _lines_with_job_rules() -> Iterator[Problem]:
    in_parts, held = _line(Objective(flow_time=1)), _line(Objective(makespan=1))
    in_parts.tasks[0].interruptible = True
    yield in_parts
    held.holds.add(id="fixture", resource=held.resources.add(id="fixture").id, first="0.0", last="0.1")
    yield held
    yield _line(Objective(earliness=1, tardiness=1), stages=1)


def _line(objective: Objective, stages: int = 2, machines: int = 1) -> Problem:
    """Three jobs, in which no bound is met."""
    line = Problem(start_time={}, objective=objective)
    for stage in range(stages):
        for machine in range(machines):
            line.agents.add(id=f"{stage}.{machine}", kind=Agent.EQUIPMENT, skills=[str(stage)])
        for job, seconds in enumerate([[20, 30, 70], [30, 20, 70]][stage % 2]):
            mode = {
                "duration": {"seconds": seconds if machines == 1 else 50 + job},
                "crew": [{"skill": str(stage)}],
            }
            line.tasks.add(id=f"{job}.{stage}", job=str(job), modes=[mode], due_time={"seconds": 60})
            if stage:
                line.links.add(before=f"{job}.{stage - 1}", after=f"{job}.{stage}")
    return line
