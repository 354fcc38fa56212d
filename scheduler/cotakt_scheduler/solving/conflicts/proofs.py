"""Proves a subproblem infeasible, by propagation or by CP-SAT. Failing to prove it says nothing."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from cotakt_scheduler.solving.conflicts.detours import Detours
from cotakt_scheduler.solving.conflicts.overload import overloaded_tasks
from cotakt_scheduler.solving.conflicts.propagation import TimeWindows
from cotakt_scheduler.solving.conflicts.subproblems import FullProblem, Subinstance, Subproblem
from cotakt_scheduler.solving.cpsat.budget import ExactBudget
from cotakt_scheduler.solving.cpsat.exact_search import ExactSearch

Proof = Callable[[Subproblem], bool]

# In CP-SAT's deterministic seconds: the most that a subproblem gets, and what building its model costs.
WORK_PER_SUBPROBLEM = 0.3
BUILD_WORK_PER_TASK = 0.0005


class Prover:
    def __init__(self, full: FullProblem, budget: ExactBudget) -> None:
        self.full, self.budget = full, budget
        self._detours = Detours(full, budget)

    def core(
        self, subproblem: Subproblem, *, check_overloads: bool = True
    ) -> tuple[Subproblem | None, TimeWindows]:
        """The tasks that propagation or overload checking shows to be in conflict, and the time windows."""
        subinstance = self.full.subinstance(subproblem)
        windows = TimeWindows(subinstance.catalog, self.budget)
        if (infeasible := windows.forward_pass()) is not None:
            core = [infeasible]
        elif check_overloads:
            windows.backward_pass()
            core = overloaded_tasks(subinstance, windows, self.budget)
        else:
            core = []
        tasks = tuple(subproblem.tasks[task] for task in sorted(windows.with_causes(core)))
        return replace(subproblem, tasks=tasks) if tasks else None, windows

    def by_propagation(self, subproblem: Subproblem) -> bool:
        return self.core(subproblem)[0] is not None

    def by_cpsat(self, subproblem: Subproblem) -> bool:
        return self.by_propagation(subproblem) or self.has_no_plan(self.full.subinstance(subproblem))

    def has_no_plan(self, subinstance: Subinstance) -> bool:
        self.budget.check()
        share = replace(self.budget, work=WORK_PER_SUBPROBLEM)
        outcome = ExactSearch(
            subinstance.catalog.instance, share, partial(self._detours.setups, subinstance)
        ).run()
        self.budget.work -= WORK_PER_SUBPROBLEM - share.work + BUILD_WORK_PER_TASK * len(subinstance.tasks)
        return outcome.proved and outcome.plan is None
