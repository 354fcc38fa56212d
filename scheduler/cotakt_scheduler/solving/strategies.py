"""What each solver option does, and when `auto` turns to CP-SAT."""

import importlib
import math
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from cotakt.v1 import Conflict, Problem, SolveOptions
from cotakt_models.instance import NONE, Instance, Plan
from cotakt_models.planning.weights import UnusableModelError, Weights
from cotakt_scheduler.solving.conflicts import find_conflict, quick_conflict
from cotakt_scheduler.solving.conflicts.deletion_filter import MOST_TASKS_CONFIRMED
from cotakt_scheduler.solving.cpsat import model_size, solve_exactly
from cotakt_scheduler.solving.incumbent import Incumbent
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.engine import Engine
from cotakt_scheduler.solving.search.threads import Threads
from cotakt_scheduler.solving.search.waiting_limits import missed_limits
from cotakt_scheduler.solving.weights import WeightsLoader

# What a search move is worth, where a budget of moves is spent on CP-SAT.
SECONDS_PER_MOVE = 2e-6
# CP-SAT is tried for a proof where it has this long for each literal, and for a missing plan with less.
PROOF_SECONDS, FEASIBILITY_SECONDS = 1e-3, 1e-4
LEAST_EXACT_SIZE = 150  # A model this small is settled in milliseconds, and is always tried.
EXACT_SHARE, CONFLICT_SHARE = 0.35, 0.4
MOST_PROVED, TRIAL_SHARE = 70, 0.07  # With more tasks, a proof comes at once or not at all.
QUICK_SECONDS = 0.1  # For an obvious conflict, even where the time is up.
CONFIRMING_SECONDS = 2.0  # With this long, CP-SAT measures an obvious conflict too.
NEARLY_VALID = 0.05  # The share of tasks at fault.


class Strategies:
    """One problem's solvers, all reporting to one incumbent."""

    def __init__(
        self,
        problem: Problem,
        instance: Instance,
        best: Incumbent,
        threads: Threads,
        seed: int,
        model: WeightsLoader,
    ) -> None:
        self._problem, self._instance, self._best = problem, instance, best
        self._threads, self._seed, self._model = threads, seed, model
        self._engine = Engine(instance, threads, seed, partial(best.offer, solver=SolveOptions.SEARCH))
        best.raise_bound(self._engine.lower_bound)

    def follow(self, guide: Plan, solver: SolveOptions.Solver) -> None:
        """Starts from the plan that a solver found for the same tasks at other paces or deadlines."""
        self._engine.follow(guide)
        self._best.offer(self._engine.best, solver)

    def run(self, budget: Budget, solver: str) -> None:
        STRATEGIES[solver](self, budget)
        self._best.rearrange(self._engine.in_turn)

    def by_rule(self, budget: Budget) -> None:
        self._engine.dispatch()
        self._best.offer(self._engine.triage(budget), SolveOptions.RULE)

    def by_network(self, budget: Budget) -> None:
        if weights := self._weights():
            self._engine.rollout(weights)
            self._best.offer(self._engine.triage(budget, weights), SolveOptions.GNN)
        else:
            self.by_rule(budget)

    def by_search(self, budget: Budget) -> None:
        self._construct(budget)
        self._repair_and_search(budget)

    def by_cpsat(self, budget: Budget) -> None:
        self.by_rule(budget)
        if self._engine.misfits:
            self._find_quick_conflict(budget)
        if self._best.conflict is None:
            _load_or_tools(budget)
            self._solve_exactly(budget, budget, wins_ties=True)
        if self._best.conflict is not None:
            self._polish_best_effort(budget)

    def automatically(self, budget: Budget) -> None:
        self._construct(budget)
        if self._is_undecided:
            self._find_quick_conflict(budget)
        if self._best.conflict is None and not budget.spent:
            size = model_size(self._instance) - LEAST_EXACT_SIZE
            if size * PROOF_SECONDS <= EXACT_SHARE * _seconds(budget):
                self._try_for_proof(budget)
            elif self._is_undecided:
                self._decide_feasibility(budget, size)
        if self._best.conflict is None:
            self._repair_and_search(budget)
        else:
            self._polish_best_effort(budget)

    def _construct(self, budget: Budget) -> None:
        """Builds the plans that the search may start from."""
        self._best.offer(self._engine.dispatch(), SolveOptions.RULE)
        self._best.offer(self._engine.insert_jobs(budget, self._weights_if_on), SolveOptions.SEARCH)
        self._engine.search_disrupted(budget.part(1.0 if self._best.rank.valid else 0.5))
        if self._engine.gains_by_network(budget) and (weights := self._weights_if_on()):
            self._best.offer(self._engine.rollout_beside_rule(weights, budget), SolveOptions.GNN)

    def _weights_if_on(self) -> Weights | None:
        return None if self._model.is_off else self._weights()

    def _weights(self) -> Weights | None:
        try:
            return self._model.weights()
        except UnusableModelError as error:
            warning = f"The rule made the first plan in place of the model: {error}."
            if warning not in self._best.warnings:
                self._best.warnings.append(warning)
            return None

    @property
    def _is_undecided(self) -> bool:
        return not self._best.rank.valid and self._best.conflict is None

    def _try_for_proof(self, budget: Budget) -> None:
        """Runs CP-SAT, after a short search that gives it a good plan to beat."""
        short = budget.part(0.15, most_seconds=0.01 + 5e-4 * len(self._instance.tasks))
        self._engine.repair(short)
        self._engine.search(short, is_last=False)
        if not budget.spent:
            _load_or_tools(budget)
            is_likely = len(self._instance.tasks) <= MOST_PROVED or not self._best.rank.valid
            self._solve_exactly(
                budget.part(EXACT_SHARE if is_likely else TRIAL_SHARE), budget, wins_ties=False
            )

    def _decide_feasibility(self, budget: Budget, size: int) -> None:
        """Looks for a valid plan, then for a reason why there is none, and then asks CP-SAT for either."""
        brief = 0.2 + 1e-3 * len(self._instance.tasks)  # So that a long limit does not put off a conflict.
        for seconds in (brief, math.inf) if _seconds(budget) > 5 * brief else (brief,):
            self._repair(budget.part(0.5, seconds))
            if self._is_undecided and not budget.spent:
                _load_or_tools(budget)
                self._find_conflict(budget.part(CONFLICT_SHARE, 2 * seconds), proved=False)
            if not self._is_undecided:
                return
        if not budget.spent and size * FEASIBILITY_SECONDS <= _seconds(budget):
            self._solve_exactly(budget.part(EXACT_SHARE), budget, wins_ties=False)

    def _repair_and_search(self, budget: Budget) -> None:
        self._repair(budget.part(0.8))
        self._search(budget)

    def _search(self, budget: Budget) -> None:
        """Triages, then searches. Triage comes this late because its plans are a poor start for a repair."""
        self._best.offer(self._engine.triage(budget), SolveOptions.RULE)
        self._engine.search(budget)

    def _repair(self, budget: Budget) -> None:
        """Repairs briefly, and goes on only if nearly valid. The search chooses better what to drop."""
        self._engine.repair(budget.part(0.25))
        most_at_fault = 5 + NEARLY_VALID * len(self._instance.tasks)
        if not self._best.rank.valid and len(self._suspects()) <= most_at_fault:
            self._engine.repair(budget)

    def _solve_exactly(self, budget: Budget, whole: Budget, wins_ties: bool) -> None:
        best, before = self._best, self._best.rank
        outcome = solve_exactly(
            self._instance,
            deadline=_deadline(budget),
            threads=self._threads.count,
            seed=self._seed,
            hint=best.plan,
            stop=budget.stop,
            on_plan=lambda plan: best.offer(
                best.priced(plan), SolveOptions.CPSAT, wins_ties or best.rank < before
            ),
            work_limit=None if budget.moves is None else max(1.0, _seconds(budget)),
        )
        if outcome.plan is None and outcome.proved:
            self._find_conflict(whole.part(CONFLICT_SHARE), proved=True)
        best.raise_bound(best.rank.cost if outcome.plan and outcome.proved else outcome.lower_bound)
        if best.rank < before and not whole.spent:
            self._engine.follow(best.plan)

    def _find_quick_conflict(self, budget: Budget) -> None:
        def search(confirm: bool) -> tuple[Conflict | None, bool]:
            """The conflict, and whether the search for it ran to its end."""
            seconds = max(CONFLICT_SHARE * budget.seconds, QUICK_SECONDS)
            deadline = None if budget.moves is not None else time.monotonic() + seconds
            conflict = quick_conflict(
                self._problem,
                self._instance,
                self._suspects(),
                deadline=deadline,
                stop=budget.stop,
                confirm=confirm,
            )
            return conflict, not budget.stop.is_set() and time.monotonic() < (deadline or math.inf)

        found = self._best.conflict = search(confirm=False)[0]
        # Propagation sees no travel or changeovers, so the shortfall that it gives may be too small.
        is_small = found and found.HasField("shortfall") and len(found.tasks) <= MOST_TASKS_CONFIRMED
        if is_small and _seconds(budget) >= CONFIRMING_SECONDS:
            _load_or_tools(budget)
            confirmed, is_whole = search(confirm=True)
            self._best.conflict = confirmed if confirmed and is_whole else found

    def _find_conflict(self, budget: Budget, proved: bool) -> None:
        self._best.conflict = find_conflict(
            self._problem,
            self._instance,
            self._suspects(),
            deadline=_deadline(budget),
            stop=budget.stop,
            proved=proved,
        )

    def _suspects(self) -> list[int]:
        """The tasks that the best plan leaves out, or places too late. One that can never fit is enough."""
        if misfits := self._engine.misfits:
            return misfits[:1]
        plan, tasks = self._best.plan, self._instance.tasks
        faulty = (plan.mode == NONE) | (plan.end > tasks["deadline"]) | (plan.start > tasks["latest_start"])
        faulty[missed_limits(self._instance, plan.start, plan.end)["after"]] = True
        return [int(task) for task in np.flatnonzero(faulty & ~plan.skipped[tasks["job"]])]

    def _polish_best_effort(self, budget: Budget) -> None:
        """Improves the plan of an infeasible problem. No proof can end that, so size caps its time."""
        self._best.send()  # The conflict is news, even if no better plan follows.
        enough = 0.02 + 1e-3 * len(self._instance.tasks) ** 2
        part = budget.part(1.0, most_seconds=enough)
        if self._engine.misfits:  # The rest may well have a plan that keeps every rule.
            self._engine.repair(part.part(0.4))
        self._search(part)


STRATEGIES: dict[str, Callable[[Strategies, Budget], None]] = {
    "auto": Strategies.automatically,
    "rule": Strategies.by_rule,
    "gnn": Strategies.by_network,
    "search": Strategies.by_search,
    "cpsat": Strategies.by_cpsat,
}


def _seconds(budget: Budget) -> float:
    return budget.seconds if budget.moves is None else budget.moves * SECONDS_PER_MOVE


def _deadline(budget: Budget) -> float | None:
    return budget.deadline if math.isfinite(budget.deadline) else None


def _load_or_tools(budget: Budget) -> None:
    began = time.monotonic()
    importlib.import_module("cotakt_scheduler.solving.cpsat.horizon_run")
    budget.postpone(time.monotonic() - began)
