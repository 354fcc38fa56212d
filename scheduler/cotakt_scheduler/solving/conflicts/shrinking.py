"""Cuts a case that cannot be planned down to its essentials, and measures how far it falls short."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from cotakt_models.instance import NEVER
from cotakt_scheduler.solving.conflicts.cases import LIMITS, Case, Requirement, Whole
from cotakt_scheduler.solving.conflicts.proofs import Proof
from cotakt_scheduler.solving.cpsat.budget import GaveUp

Item = TypeVar("Item")

# Each round of dropping ends once the cases it has tried add up to this many tasks.
EFFORT = 4000
EASING_GROWTH = 16


class Shrinker:
    """`case` is at every moment proved to have no plan."""

    def __init__(self, whole: Whole, case: Case, proof: Proof) -> None:
        self.case = case
        self.shortfall: int | None = None
        self._whole, self._proof = whole, proof

    def shrink(self, stronger_proof: Callable[[Case], Proof | None] = lambda _: None) -> None:
        """Goes on until it is done or gives up.

        Tasks go first, while the case is still a relaxation of the problem. Demands go last, with the limits
        eased as far as they can be, so that those that are left account for the whole shortfall.
        """
        with suppress(GaveUp):
            self._drop([self.case.tasks], _without_tasks)
            self._measure(self._proof)
            if proof := stronger_proof(self.case):
                self._measure(proof)
            demands = self._whole.demands(self.case)
            rules = sorted({demand.rule for demand in demands}, reverse=True)
            self._drop([[demand for demand in demands if demand.rule == rule] for rule in rules], _waiving)

    def _adopt(self, case: Case, proof: Proof) -> bool:
        if proved := bool(case.tasks) and proof(case):
            self.case, self._proof = case, proof
        return proved

    def _drop(self, groups: list[Sequence[Item]], without: Callable[[Case, Sequence[Item]], Case]) -> None:
        """Tries each group whole, and then in halves."""
        effort = EFFORT
        while groups and effort > 0:
            group, effort = groups.pop(0), effort - len(self.case.tasks)
            if not self._adopt(without(self.case, group), self._proof) and len(group) > 1:
                groups += [group[len(group) // 2 :], group[: len(group) // 2]]

    def _measure(self, proof: Proof) -> None:
        """Eases the limits as far as the proof still holds. One second more is the shortfall."""

        def holds(ease: int) -> bool:
            if proved := self._adopt(replace(self.case, ease=ease), proof):
                self.shortfall = ease + 1 if ease < NEVER else None
            return proved

        if self.case.ease == NEVER or not any(d.rule in LIMITS for d in self._whole.demands(self.case)):
            return
        if not holds(self.case.ease + 1):
            self.shortfall = self.case.ease + 1
            return
        if holds(NEVER):
            return
        step = EASING_GROWTH
        while holds(too_much := min(self.case.ease + step, NEVER)) and too_much < NEVER:
            step *= EASING_GROWTH
        while self.case.ease + 1 < too_much:
            if not holds(middle := (self.case.ease + too_much) // 2):
                too_much = middle


def _without_tasks(case: Case, tasks: Sequence[int]) -> Case:
    return replace(case, tasks=tuple(sorted(set(case.tasks).difference(tasks))))


def _waiving(case: Case, demands: Sequence[Requirement]) -> Case:
    return replace(case, waived=case.waived.union(demands))
