"""Two ways to prove that a case cannot be planned. Failing to prove it says nothing."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from cotakt_scheduler.solving.conflicts.cases import Case, CaseInstance, Whole
from cotakt_scheduler.solving.conflicts.detours import Detours
from cotakt_scheduler.solving.conflicts.overload import overloaded_tasks
from cotakt_scheduler.solving.conflicts.propagation import Windows
from cotakt_scheduler.solving.cpsat.budget import ExactBudget
from cotakt_scheduler.solving.cpsat.solving import ExactSearch

Proof = Callable[[Case], bool]

# In CP-SAT's deterministic seconds: the most that one case gets, and what building its model counts as.
WORK_FOR_A_CASE = 0.3
WORK_TO_BUILD_A_TASK = 0.0005


class Prover:
    def __init__(self, whole: Whole, budget: ExactBudget) -> None:
        self.whole, self.budget = whole, budget
        self._detours = Detours(whole, budget)

    def core(self, case: Case, *, weigh_loads: bool = True) -> tuple[Case | None, Windows]:
        """The tasks of the case that windows or loads show to be in conflict, and the windows."""
        part = self.whole.part(case)
        windows = Windows(part.catalog, self.budget)
        if (cramped := windows.push_forward()) is not None:
            culprits = [cramped]
        elif weigh_loads:
            windows.pull_back()
            culprits = overloaded_tasks(part, windows, self.budget)
        else:
            culprits = []
        tasks = tuple(case.tasks[task] for task in sorted(windows.with_causes(culprits)))
        return replace(case, tasks=tasks) if tasks else None, windows

    def by_reasoning(self, case: Case) -> bool:
        return self.core(case)[0] is not None

    def by_search(self, case: Case) -> bool:
        return self.by_reasoning(case) or self.has_no_plan(self.whole.part(case))

    def has_no_plan(self, part: CaseInstance) -> bool:
        self.budget.check()
        share = replace(self.budget, work=WORK_FOR_A_CASE)
        outcome = ExactSearch(part.catalog.instance, share, partial(self._detours.setups, part)).run()
        self.budget.work -= WORK_FOR_A_CASE - share.work + WORK_TO_BUILD_A_TASK * len(part.tasks)
        return outcome.proved and outcome.plan is None
