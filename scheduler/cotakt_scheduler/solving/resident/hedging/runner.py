"""Runs the solvers on a hedged copy of an instance, and gives their plan as one for the instance itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from cotakt.v1 import Problem
from cotakt_models.instance import Instance, Plan, empty_plan
from cotakt_scheduler.solving.incumbent import Incumbent
from cotakt_scheduler.solving.resident.hedging.hedges import Hedges, with_milestones
from cotakt_scheduler.solving.runner import CheckedPlan, SolverRunner
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.found import Found, SearchResult
from cotakt_scheduler.solving.strategies import Strategies


@dataclass(frozen=True)
class HedgedRunner(SolverRunner):
    hedges: Hedges

    def _run(
        self,
        strategy: Callable[[Strategies, Budget], None],
        problem: Problem,
        instance: Instance,
        budget: Budget,
        guide: CheckedPlan | None,
    ) -> CheckedPlan:
        hedged, best = self.hedges.applied(instance), Incumbent(problem, instance, budget, None, None)
        strategies = Strategies(problem, hedged, best, self.threads, self.seed, self.model)
        if guide:
            strategies.follow(with_milestones(guide.plan, hedged), guide.outline.solver)
        strategy(strategies, budget)
        best.rearrange(partial(_without_milestones, instance))
        return CheckedPlan.of(best, problem, instance, self.seed)


def _without_milestones(instance: Instance, found: Found) -> Found:
    plan, losses = found.result()
    real = Plan._make(column[: len(own)] for column, own in zip(plan, empty_plan(instance), strict=True))
    result = SearchResult(real, tuple(each for each in losses if each.task < len(instance.tasks)))
    return Found(found.rank, lambda: result)
