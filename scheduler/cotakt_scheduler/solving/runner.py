"""Runs the solvers once on one problem. Learning effects, hedging and margins take several runs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Self

from cotakt.v1 import Problem, Schedule
from cotakt_models.instance import Instance, Plan, write_assignments
from cotakt_scheduler.checker import Checker
from cotakt_scheduler.solving import risk
from cotakt_scheduler.solving.incumbent import Incumbent, meets_bound
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.threads import Threads
from cotakt_scheduler.solving.strategies import Strategies
from cotakt_scheduler.solving.weights import WeightsLoader
from cotakt_scheduler.support import overview
from cotakt_scheduler.support.garbage_collection import collection_paused

GREEDY_SOLVERS = "rule", "gnn"  # They make one pass, whatever their budget.


@dataclass
class CheckedPlan:
    """A plan, and the problem that it is for. It is checked when its `schedule` is first asked for."""

    problem: Problem
    instance: Instance
    plan: Plan
    outline: Schedule  # Has at least its status, solver, warnings and violations.
    seed: int
    checker: Callable[[], Checker]
    checked: Callable[[], Schedule]

    @classmethod
    def of(cls, best: Incumbent, problem: Problem, instance: Instance, seed: int) -> Self:
        """One that breaks rules is checked at once, since only that settles its status."""
        checked, status = cache(best.schedule), Schedule.OPTIMAL if best.is_optimal else Schedule.FEASIBLE
        outline = Schedule(status=status, solver=best.solver, warnings=best.warnings)
        return cls(
            problem,
            instance,
            best.plan,
            outline if best.rank.valid else checked(),
            seed,
            best.checker,
            checked,
        )

    @property
    def schedule(self) -> Schedule:
        return self.checked()

    @property
    def valid(self) -> bool:
        return overview.is_valid(self.outline)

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
        self.outline.status = self.schedule.status = Schedule.OPTIMAL if optimal else Schedule.FEASIBLE
        self.schedule.lower_bound = self.schedule.cost if optimal else lower_bound
        return self

    @collection_paused()
    def with_plan_of(self, run: "CheckedPlan") -> "CheckedPlan | None":
        """The plan of a run on a changed copy of this problem, if it is valid here. It has no bound."""
        schedule = Schedule(
            status=Schedule.FEASIBLE, solver=run.outline.solver, warnings=self.schedule.warnings
        )
        write_assignments(schedule, run.plan, run.instance, run.problem)
        if (verdict := self.checker().check(schedule)).violations:
            return None
        schedule.cost = verdict.cost
        schedule.terms.CopyFrom(verdict.terms)
        return replace(self, plan=run.plan, outline=schedule, checked=lambda: schedule)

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
            strategies.follow(guide.plan, guide.outline.solver)
        strategy(strategies, budget)
        return CheckedPlan.of(best, problem, instance, self.seed)
