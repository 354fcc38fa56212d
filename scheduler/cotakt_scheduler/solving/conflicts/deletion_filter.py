"""Minimises an infeasible subproblem with a deletion filter, and measures its shortfall by bisection."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from cotakt_models.instance import NEVER
from cotakt_scheduler.solving.conflicts.proofs import Proof
from cotakt_scheduler.solving.conflicts.subproblems import LIMITS, FullProblem, Requirement, Subproblem
from cotakt_scheduler.solving.cpsat.budget import GaveUp

Item = TypeVar("Item")

# Each round of dropping ends once the subproblems it has tried add up to this many tasks.
EFFORT = 4000
EXTENSION_GROWTH = 16
MOST_TASKS_CONFIRMED = 8  # The stronger proof confirms the shortfall of a conflict up to this size.


class DeletionFilter:
    """`subproblem` is at every moment proved infeasible, so the work can stop at any time."""

    def __init__(self, full: FullProblem, subproblem: Subproblem, proof: Proof) -> None:
        self.subproblem = subproblem
        self.shortfall: int | None = None
        self._full, self._proof = full, proof

    def shrink(self, stronger_proof: Proof | None) -> None:
        """Removes all that the proof does not need, until done or out of budget.

        Tasks go first, while the subproblem is still a relaxation of the problem. Requirements go last, with
        the limits extended as far as they can be, so that those left account for the whole shortfall.
        """
        with suppress(GaveUp):
            self._drop([self.subproblem.tasks], _without_tasks)
            self._measure(self._proof)
            if stronger_proof and len(self.subproblem.tasks) <= MOST_TASKS_CONFIRMED:
                self._measure(stronger_proof)
            requirements = self._full.requirements(self.subproblem)
            rules = sorted({requirement.rule for requirement in requirements}, reverse=True)
            self._drop([[each for each in requirements if each.rule == rule] for rule in rules], _waiving)

    def _adopt(self, subproblem: Subproblem, proof: Proof) -> bool:
        if proved := bool(subproblem.tasks) and proof(subproblem):
            self.subproblem, self._proof = subproblem, proof
        return proved

    def _drop(
        self, groups: list[Sequence[Item]], without: Callable[[Subproblem, Sequence[Item]], Subproblem]
    ) -> None:
        """Tries to remove each group whole, and failing that in halves."""
        effort = EFFORT
        while groups and effort > 0:
            group, effort = groups.pop(0), effort - len(self.subproblem.tasks)
            if not self._adopt(without(self.subproblem, group), self._proof) and len(group) > 1:
                groups += [group[len(group) // 2 :], group[: len(group) // 2]]

    def _measure(self, proof: Proof) -> None:
        """Extends the time limits as far as the proof still holds. One second more is the shortfall."""

        def holds(extension: int) -> bool:
            if proved := self._adopt(replace(self.subproblem, extension=extension), proof):
                self.shortfall = extension + 1 if extension < NEVER else None
            return proved

        first = self.subproblem
        if first.extension == NEVER or all(r.rule not in LIMITS for r in self._full.requirements(first)):
            return
        if not holds(first.extension + 1):
            self.shortfall = first.extension + 1
            return
        if holds(NEVER):
            return
        step = EXTENSION_GROWTH
        while holds(too_much := min(self.subproblem.extension + step, NEVER)) and too_much < NEVER:
            step *= EXTENSION_GROWTH
        while self.subproblem.extension + 1 < too_much:
            if not holds(middle := (self.subproblem.extension + too_much) // 2):
                too_much = middle


def _without_tasks(subproblem: Subproblem, tasks: Sequence[int]) -> Subproblem:
    return replace(subproblem, tasks=tuple(sorted(set(subproblem.tasks).difference(tasks))))


def _waiving(subproblem: Subproblem, requirements: Sequence[Requirement]) -> Subproblem:
    return replace(subproblem, waived=subproblem.waived.union(requirements))
