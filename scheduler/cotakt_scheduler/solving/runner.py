"""Runs the solvers once on one problem. Learning effects, hedging and margins take several runs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from cotakt.v1 import Problem, Schedule
from cotakt_models.instance import Instance, Plan
from cotakt_scheduler.checker import check
from cotakt_scheduler.solving import risk
from cotakt_scheduler.solving.incumbent import Incumbent, meets_bound
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.threads import Threads
from cotakt_scheduler.solving.strategies import Strategies
from cotakt_scheduler.solving.weights import WeightsLoader
from cotakt_scheduler.support import overview

GREEDY_SOLVERS = "rule", "gnn"  # They make one pass, whatever their budget.


@dataclass
class CheckedPlan:
    """A checked plan, and the problem that it is for."""

    problem: Problem
    instance: Instance
    plan: Plan
    schedule: Schedule
    seed: int

    @property
    def valid(self) -> bool:
        return overview.is_valid(self.schedule)

    @cached_property
    def assessment(self) -> risk.Assessment:
        return risk.assess(self.problem, self.instance, self.plan, self.seed, self.schedule.cost)

    @property
    def shortfall(self) -> float:
        """By how much its chances of meeting deadlines are below the problem's confidence, summed."""
        wanted = self.problem.deadline_confidence and risk.is_uncertain(self.problem, self.instance)
        return self.assessment.shortfall if wanted else 0.0

    def with_bound(self, lower_bound: float) -> "CheckedPlan":
        """Sets the status of a valid plan by what another run proved about the same problem."""
        optimal = meets_bound(self.schedule.cost, lower_bound)
        self.schedule.status = Schedule.OPTIMAL if optimal else Schedule.FEASIBLE
        self.schedule.lower_bound = self.schedule.cost if optimal else lower_bound
        return self

    def with_plan_of(self, run: "CheckedPlan") -> "CheckedPlan | None":
        """The plan of a run on a changed copy of this problem, if it is valid here. It has no bound."""
        schedule = Schedule(
            status=Schedule.FEASIBLE,
            assignments=run.schedule.assignments,
            holds=run.schedule.holds,
            skipped_jobs=run.schedule.skipped_jobs,
            solver=run.schedule.solver,
            warnings=self.schedule.warnings,
        )
        if (verdict := check(self.problem, schedule)).violations:
            return None
        schedule.cost = verdict.cost
        schedule.terms.CopyFrom(verdict.terms)
        return replace(self, plan=run.plan, schedule=schedule)

    def reported(self) -> Schedule:
        """Its schedule, with the risk added if durations vary or machines fail."""
        if risk.is_uncertain(self.problem, self.instance):
            self.schedule.risk.CopyFrom(self.assessment.risk)
        return self.schedule


@dataclass(frozen=True)
class SolverRunner:
    """The options that all the runs of one solve share."""

    solver: str
    threads: Threads
    seed: int
    on_plan: Callable[[Schedule], None] | None
    on_progress: Callable[[float, bool], None] | None
    model: WeightsLoader

    def run(
        self, problem: Problem, instance: Instance, budget: Budget, guide: CheckedPlan | None = None
    ) -> CheckedPlan:
        """Runs the chosen solver, starting from the `guide`'s plan if that beats the rule's."""
        return self._run(partial(Strategies.run, solver=self.solver), problem, instance, budget, guide)

    def retime(self, problem: Problem, instance: Instance, budget: Budget, guide: CheckedPlan) -> CheckedPlan:
        """Recomputes start times, keeping the guide's crews and order where they are still valid."""
        return self._run(lambda *_: None, problem, instance, budget, guide)

    def _run(
        self,
        strategy: Callable[[Strategies, Budget], None],
        problem: Problem,
        instance: Instance,
        budget: Budget,
        guide: CheckedPlan | None,
    ) -> CheckedPlan:
        best = Incumbent(problem, instance, budget, self.on_plan, self.on_progress)
        strategies = Strategies(problem, instance, best, self.threads, self.seed, self.model)
        if guide:
            strategies.follow(guide.plan, guide.schedule.solver)
        strategy(strategies, budget)
        return CheckedPlan(problem, instance, best.plan, best.schedule(), self.seed)
