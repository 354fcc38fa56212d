"""The best plan so far with its lower bound, and its conversion to a checked schedule."""

import math
import time
from collections.abc import Callable
from functools import cache, partial

from cotakt.v1 import Conflict, Problem, Rule, Schedule, SolveOptions
from cotakt_models.instance import Instance, Plan, write_assignments
from cotakt_scheduler.checker import Checker, Verdict
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.found import ROUNDING, Found, Rank, SearchResult
from cotakt_scheduler.solving.unplaced import explain_losses
from cotakt_scheduler.support.garbage_collection import collection_paused
from cotakt_scheduler.support.limits import BREAKABLE_RULES

# Plans are sent at least this far apart, and sending takes at most this share of the time.
SENDING_INTERVAL, SENDING_SHARE = 0.05, 0.1


class PlanRejectedError(RuntimeError):
    """A solver made a plan that the checker does not accept. This is a fault in Cotakt."""


def require_accepted(verdict: Verdict, is_valid: bool) -> None:
    """A best effort may break some rules, but a plan that is meant to be valid none."""
    for violation in verdict.violations:
        if is_valid or violation.rule not in BREAKABLE_RULES:
            raise PlanRejectedError(violation.description)


def meets_bound(cost: float, lower_bound: float) -> bool:
    return cost <= lower_bound * (1 + ROUNDING) + ROUNDING


class Incumbent:
    def __init__(
        self,
        problem: Problem,
        instance: Instance,
        budget: Budget,
        on_plan: Callable[[Schedule], None] | None,
        on_progress: Callable[[float, bool], None] | None,
    ) -> None:
        self._problem, self._instance, self._budget = problem, instance, budget
        self._on_plan, self._on_progress = on_plan, on_progress
        self._lower_bound, self._unsent, self._next_sending = 0.0, False, 0.0
        self.rank, self.checker = Rank(math.inf, math.inf, math.inf), cache(partial(Checker, problem))
        self.conflict: Conflict | None = None
        self.warnings: list[str] = []

    @property
    def plan(self) -> Plan:
        return self._found.result().plan

    @property
    def is_optimal(self) -> bool:
        return self.rank.valid and meets_bound(self.rank.cost, self._lower_bound)

    def offer(self, found: Found, solver: SolveOptions.Solver, wins_ties: bool = False) -> None:
        """Adopts a plan if it is better, and tells the listeners."""
        if found.rank < self.rank or (wins_ties and found.rank == self.rank):
            self._unsent |= found.rank < self.rank
            self._found, self.rank, self.solver = found, found.rank, solver
            self.raise_bound(0.0)
            if self._on_progress:
                self._on_progress(found.rank.cost, found.rank.valid)
        if self._unsent and time.monotonic() >= self._next_sending:
            self.send()

    def send(self) -> None:
        """Gives the listener the best plan now, with all that is proved about it."""
        if self._on_plan:
            began = time.monotonic()
            self._on_plan(self.schedule())
            self._unsent = False
            self._next_sending = began + max(SENDING_INTERVAL, (time.monotonic() - began) / SENDING_SHARE)

    def rearrange(self, change: Callable[[Found], Found]) -> None:
        """Replaces the plan by one that is no worse, keeping the solver that is reported for it."""
        found = change(self._found)
        if found is not self._found:
            self.offer(found._replace(rank=min(found.rank, self.rank)), self.solver, wins_ties=True)

    def priced(self, plan: Plan) -> Found:
        """Ranks a valid plan by the checker's cost, for a solver that does not rank its own."""
        return Found(Rank(0.0, 0.0, self._checked(plan, valid=True)[1].cost), lambda: SearchResult(plan))

    def raise_bound(self, bound: float) -> None:
        self._lower_bound = max(self._lower_bound, bound)
        if self.is_optimal:
            self._budget.close()

    def schedule(self) -> Schedule:
        plan, losses = self._found.result()
        schedule, verdict = self._checked(plan, self.rank.valid)
        schedule.cost, schedule.solver = verdict.cost, self.solver
        schedule.terms.CopyFrom(verdict.terms)
        schedule.warnings.extend(self.warnings)
        if not verdict.violations:
            optimal = self.is_optimal
            schedule.status = Schedule.OPTIMAL if optimal else Schedule.FEASIBLE
            schedule.lower_bound = verdict.cost if optimal else min(self._lower_bound, verdict.cost)
            return schedule
        schedule.status, schedule.lower_bound = Schedule.UNKNOWN, self._lower_bound
        schedule.violations.extend(explain_losses(losses, self._problem, self._instance))
        schedule.violations.extend(found for found in verdict.violations if found.rule != Rule.RULE_PLACEMENT)
        if self.conflict is not None:
            schedule.status = Schedule.INFEASIBLE
            schedule.conflict.CopyFrom(self.conflict)
        return schedule

    @collection_paused()
    def _checked(self, plan: Plan, valid: bool) -> tuple[Schedule, Verdict]:
        schedule = Schedule(status=Schedule.FEASIBLE)
        write_assignments(schedule, plan, self._instance, self._problem)
        verdict = self.checker().check(schedule)
        require_accepted(verdict, valid)
        return schedule, verdict
