"""Chooses between plans by their mean cost in Monte Carlo replays (sample average approximation).

The solvers know only fixed times. So after a draft, each candidate is the plan for a more cautious copy of
the problem, and the kind of caution that does best gets the last rounds.
"""

import copy
import math
import time
from dataclasses import replace
from typing import NamedTuple

from cotakt.v1 import Problem, Schedule
from cotakt_models.instance import Instance, Table, compile_problem
from cotakt_scheduler.solving import risk
from cotakt_scheduler.solving.cautious_problems import Caution, cautious, lateness_rate
from cotakt_scheduler.solving.deadline_margins import asks_for_margins, draft, plan_with_margins
from cotakt_scheduler.solving.kernels import loading_seconds
from cotakt_scheduler.solving.runner import GREEDY_SOLVERS, CheckedPlan, SolverRunner
from cotakt_scheduler.solving.search.budget import Budget

DRAFT_SHARE, CONFIDENT_DRAFT_SHARE = 0.2, 0.6
FIRST, MARGINS, MOST_ROUNDS = Caution(slowness=0.5), Caution(margin=0.5), 5
# Beside its search, a round takes this long for each task. Rounds are dropped to keep that within the share.
ROUND_SECONDS, OVERHEAD_SHARE = 2.5e-4, 0.35
PAIR_MOVES, PAIR_SECONDS, LEAST_PAIRS = 200, 5e-4, 20  # The search of an easy problem, by pairs of tasks.
LEAST_AT_STAKE = 0.002  # Of the cost. If replays add less, the rest of the budget goes to the plain plan.


class _Candidate(NamedTuple):
    plan: CheckedPlan
    caution: Caution
    found: CheckedPlan  # For the cautious copy.
    replays: risk.Outcomes


def hedges(runner: SolverRunner, problem: Problem, instance: Instance) -> bool:
    is_wanted = not problem.plain_plan and runner.solver not in GREEDY_SOLVERS
    return is_wanted and risk.is_uncertain(problem, instance)


def plan_with_hedges(
    runner: SolverRunner,
    problem: Problem,
    instance: Instance,
    budget: Budget,
    guide: CheckedPlan | None = None,
) -> CheckedPlan:
    """Of the plans that are nearest to any confidence asked for, the one that costs least on average.

    Only runs on the problem itself decide the status and the bound.
    """
    overhead, rounds = ROUND_SECONDS * len(instance.tasks), MOST_ROUNDS
    if budget.moves is None:
        rounds = int(min(rounds, OVERHEAD_SHARE * budget.seconds / overhead))
    if not (rounds and hedges(runner, problem, instance)):
        return plan_with_margins(runner, problem, instance, budget, guide)
    if asks_for_margins(problem, instance):
        first = plan_with_margins(runner, problem, instance, budget.part(CONFIDENT_DRAFT_SHARE), guide)
        if first.schedule.status == Schedule.UNKNOWN and not budget.spent:
            return plan_with_margins(runner, problem, instance, budget, first)
    else:
        first = draft(runner, problem, instance, budget, DRAFT_SHARE, guide)
    if not first.valid or budget.spent:
        return first
    race = _Race(runner, first)
    for number in range(rounds):
        if budget.spent or budget.seconds < overhead or (caution := race.next_caution(number)) is None:
            break
        left = rounds - number if any(caution) else 1
        part = budget.part(1 / left, most_seconds=max(0.0, budget.seconds / left - overhead))
        due = part.deadline - loading_seconds()
        race.run(caution, part)
        if left == 1:
            break
        overhead = max(overhead, time.monotonic() - loading_seconds() - due)
    return race.winner()


class _Race:
    def __init__(self, runner: SolverRunner, first: CheckedPlan) -> None:
        # A proof has ended the draft early. None will end a search, so the problem's size caps those.
        self._is_easy = first.schedule.status == Schedule.OPTIMAL
        self._listeners, self._runner = runner, replace(runner, on_plan=None, on_progress=None)
        self._first, self._rate, self._bound = first, lateness_rate(first), first.schedule.lower_bound
        self._best = self._replayed(first, Caution(), first)
        price = self._prices(self._best).mean()
        self._is_safe = abs(price - first.schedule.cost) <= LEAST_AT_STAKE * price

    def next_caution(self, number: int) -> Caution | None:
        """For the round of this number. None if no better plan can come of it."""
        best = self._best
        if number < 3 and not self._is_safe:
            slowness = FIRST.slowness * (2 if best.caution == FIRST else 0.5)
            return (FIRST, Caution(slowness=slowness), MARGINS)[number]
        # Margins follow from the best plan, so they differ from round to round.
        is_settled = self._is_easy or best.found.schedule.status == Schedule.OPTIMAL
        return None if is_settled and not best.caution.margin else best.caution

    def run(self, caution: Caution, budget: Budget) -> None:
        best, problem, instance = self._best, self._first.problem, self._first.instance
        runner = self._runner
        if runner.solver == "auto" and (any(caution) or asks_for_margins(problem, instance)):
            runner = replace(runner, solver="search")  # A proof for another problem is of no use.
        if self._is_easy:
            effort = LEAST_PAIRS + len(instance.tasks) ** 2
            budget = budget.up_to(PAIR_MOVES * effort, PAIR_SECONDS * effort)
        if not any(caution):
            found = plan_with_margins(runner, problem, instance, budget, best.plan)
            self._bound = max(self._bound, found.schedule.lower_bound)
            return self._consider(found, caution, found)
        changed = cautious(best.plan, best.replays, caution, self._rate)
        found = runner.run(changed, compile_problem(changed), budget, best.found)
        if caution.slowness:
            plan = self._runner.retime(problem, instance, budget, found)
            plan.schedule.warnings.extend(self._first.schedule.warnings)
            return self._consider(plan, caution, found)
        return self._consider(self._first.with_plan_of(found), caution, found)

    def winner(self) -> CheckedPlan:
        return self._best.plan.with_bound(self._bound)

    def _consider(self, plan: CheckedPlan | None, caution: Caution, found: CheckedPlan) -> None:
        candidate = self._replayed(plan, caution, found) if plan and plan.valid else None
        if not (candidate and self._beats_best(candidate)):
            return
        self._best, listeners = candidate, self._listeners
        if listeners.on_progress:
            listeners.on_progress(candidate.plan.schedule.cost, True)
        if listeners.on_plan:
            listeners.on_plan(copy.deepcopy(self.winner().schedule))

    def _beats_best(self, candidate: _Candidate) -> bool:
        """One that costs more as planned must gain more than the standard error of its gain."""
        plan, best = candidate.plan, self._best.plan
        if asks_for_margins(plan.problem, plan.instance):
            if (plan.plan.skipped & ~self._first.plan.skipped).any():  # That makes deadlines sure for free.
                return False
            if plan.shortfall != best.shortfall:
                return plan.shortfall < best.shortfall
        gains = self._prices(self._best) - self._prices(candidate)
        doubt = gains.std() / math.sqrt(len(gains)) if plan.schedule.cost >= best.schedule.cost else 0.0
        return bool(gains.mean() > doubt)

    def _replayed(self, plan: CheckedPlan, caution: Caution, found: CheckedPlan) -> _Candidate:
        replays = risk.trial(plan.problem, plan.instance, plan.plan, plan.schedule.cost, plan.seed)
        return _Candidate(plan, caution, found, replays)

    def _prices(self, candidate: _Candidate) -> Table:
        return candidate.replays.prices(self._rate)
