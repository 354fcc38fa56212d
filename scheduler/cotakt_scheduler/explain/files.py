"""Questions about a problem and a schedule that belong to no site."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import cotakt_scheduler
from cotakt.v1 import Explanation, Problem, Question, Schedule
from cotakt_models.errors import Fault, InputError
from cotakt_models.indexed import IndexedProblem, patched
from cotakt_models.orders import expanded
from cotakt_models.plain_plans import indexed, schedule_of, with_plan
from cotakt_models.replans import Replan, Replanned, Replanner, Step
from cotakt_models.subproblems import without_pins
from cotakt_models.validation import validate
from cotakt_scheduler.checker import check
from cotakt_scheduler.explain.bottlenecks import SeededSolver, find_bottleneck
from cotakt_scheduler.explain.chains import why_start
from cotakt_scheduler.explain.lateness import why_late
from cotakt_scheduler.explain.plan_view import PlanView
from cotakt_scheduler.explain.trial_planner import Guide, Solver, TrialPlanner, Tried
from cotakt_scheduler.explain.trials import why_agent, why_not
from cotakt_scheduler.support.limits import BREAKABLE_RULES

MOVES = 20_000


class Solvers(NamedTuple):
    """What makes the plans that some answers need."""

    search: SeededSolver
    exact: Solver  # It can prove that there is no plan.
    replanner: Replanner


def ask(
    problem: Problem, schedule: Schedule, question: Question, solvers: Solvers | None = None
) -> Explanation:
    """Answers a question about a plan, other than `why_changed`. By default it plans in this process.

    Raises InputError for a faulty problem or question, or a schedule that is no plan for the problem.
    """
    with _under("problem"):
        validate(problem)
    if schedule.HasField("effective_problem"):
        with _under("schedule.effective_problem"):
            validate(schedule.effective_problem)
    with _under("schedule"):
        view = view_of(problem, schedule)
    return answer(view, question, solvers)


@contextmanager
def _under(path: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        faults = [Fault(f"{path}.{field}" if field else path, cause) for field, cause in error.faults]
        raise InputError(faults) from None


def answer(view: PlanView, question: Question, solvers: Solvers | None = None) -> Explanation:
    """As `ask`, for a plan that has been read."""
    match question.WhichOneof("kind"):
        case "why_start":
            return why_start(view, question.why_start)
        case "why_late":
            return why_late(view, question.why_late)
        case "why_agent":
            return why_agent(trial_planner(view, Question.Idea(), solvers), question.why_agent)
        case "why_not":
            return why_not(trial_planner(view, question.why_not, solvers), question.why_not)
        case "bottleneck":
            return find_bottleneck(view, question.bottleneck, (solvers or _local()).search)
        case "why_changed":
            raise InputError([Fault("question.why_changed", "needs two plans; ask it of a site")])
    raise InputError([Fault("question", "is required; say what is asked")])


def view_of(problem: Problem, schedule: Schedule) -> PlanView:
    """Raises InputError unless `schedule` is a valid or best-effort plan for `problem`, which is valid."""
    problem = schedule.effective_problem if schedule.HasField("effective_problem") else expanded(problem)
    plan = Schedule(
        status=Schedule.FEASIBLE,
        assignments=schedule.assignments,
        holds=schedule.holds,
        skipped_jobs=schedule.skipped_jobs,
    )
    found = check(problem, plan).violations
    if broken := [each for each in found if each.rule not in BREAKABLE_RULES]:
        cause = f"is not a plan for this problem: {broken[0].description} See `cotakt check`."
        raise InputError([Fault("", cause)])
    return PlanView(
        indexed(problem),
        {each.task: each for each in schedule.assignments},
        [*schedule.violations, *found],
        holders={each.id: each.agent for each in schedule.holds},
        skipped_jobs=set(schedule.skipped_jobs),
    )


def trial_planner(view: PlanView, idea: Question.Idea, solvers: Solvers | None = None) -> TrialPlanner:
    """Plans trials of an `idea` with a fixed number of search moves."""
    return _FilePlanner(view, idea, solvers or _local())


class _FilePlanner(TrialPlanner):
    """Nobody goes by the plan yet, so each repair is a search from it. The baseline gets the same search."""

    def __init__(self, view: PlanView, idea: Question.Idea, solvers: Solvers) -> None:
        self._given, self._solvers = view.problem, solvers
        problem = replace(with_plan(view.problem, view.assignments.values()), previous_holders=view.holders)
        view = relaxed = replace(view, problem=problem)
        if idea.overruling:
            relaxed = replace(view, problem=without_pins(problem, [idea.task]))
        super().__init__(view, relaxed, solvers.exact)

    def plan_without_idea(self) -> Tried:
        return self.plan(self.view.problem, Step.REPAIR, Guide())

    def plan(self, problem: IndexedProblem, step: Step, guide: Guide) -> Tried:
        if step is Step.REPAIR:
            previous = patched(problem.previous, guide.placements)
            holders = patched(problem.previous_holders, guide.holders)
            found = self._searched(replace(problem, previous=previous, previous_holders=holders))
        else:
            request = Replan(step, 0, MOVES, guide=guide.placements, guide_holders=guide.holders)
            found = schedule_of(problem, self._solvers.replanner(problem, request))
        # Change is priced from the problem's own previous plan, and not from the plan in hand.
        priced = replace(
            problem, previous=self._given.previous, previous_holders=self._given.previous_holders
        )
        changes = Guide.between(problem, with_plan(problem, found.assignments, found.holds))
        terms = check(priced.whole, found).terms
        return Tried(problem, Replanned(*changes, found.skipped_jobs[:], terms, found.violations[:]))

    def _searched(self, problem: IndexedProblem) -> Schedule:
        objective = copy.deepcopy(problem.objective)
        if not self._given.previous:
            objective.reassignment = objective.displacement = 0
        problem = replace(problem, objective=objective) if objective.ListFields() else problem
        return self._solvers.search(problem.whole, MOVES, 0)


def _local() -> Solvers:
    """Each is loaded only when it is called, so an idea that a rule forbids is answered at once."""

    @cache
    def resident() -> Replanner:
        from cotakt_scheduler.solving.resident import ResidentSolver

        return ResidentSolver()

    def solve(solver: str, problem: Problem, moves: int = MOVES, seed: int = 0) -> Schedule:
        plain = Problem(plain_plan=True)  # Answers compare planned costs.
        plain.MergeFrom(problem)
        return cotakt_scheduler.solve(plain, solver=solver, iteration_limit=moves, seed=seed)

    return Solvers(
        partial(solve, "search"),
        partial(solve, "auto"),
        lambda problem, request: resident()(problem, request),
    )
