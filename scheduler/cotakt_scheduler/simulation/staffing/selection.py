"""Finds the cheapest option that meets the service levels, by sequential feasibility checks.

Options are tried on few runs, and the search goes by their means. Runs are then added only to the options on
which the answer rests: the cheapest that passed, and the failures that rule out all cheaper ones. The chance
of error is shared equally between the looks, the levels and the options that were tried.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from cotakt.v1 import Findings, StaffingFindings
from cotakt_scheduler.simulation.staffing.grid import Counts, Grid, covers
from cotakt_scheduler.simulation.stopping import Looks, verdict

MOST_TRIED = 400
_LOOKS_OF_A_PROBE = 3  # After so many, a close call that is dearer than the best is given up.
MEETS, MISSES, UNSURE = StaffingFindings.MEETS, StaffingFindings.MISSES, StaffingFindings.UNSURE


class Level(NamedTuple):
    value: Findings.Interval
    target: float


class Sampler(Protocol):
    def extend(self, options: Sequence[Counts], runs: int) -> bool:
        """Gives each option so many runs. False if the budget did not allow them all."""

    def runs(self, counts: Counts) -> int: ...

    def levels(self, counts: Counts, tail: float) -> Mapping[str, Level] | None:
        """With `tail` shared between their intervals. None if the option cannot do the work."""


class Judgement(NamedTuple):
    verdict: "StaffingFindings.Verdict"
    seems_to_meet: bool  # Going by the means.
    runs: int
    levels: Mapping[str, Level]


class Selection:
    def __init__(self, grid: Grid, sampler: Sampler, looks: Looks, present: Counts) -> None:
        """The `present` sizes have had their first runs. They end with as many as the choice."""
        self._grid, self._sampler, self._looks, self._present = grid, sampler, looks, present
        self.tried: list[Counts] = [present] if present in grid else []
        self.judged: dict[Counts, Judgement] = {}
        self.tail = looks.tail  # For all the levels of one option.

    def run(self) -> None:
        is_allowed = True
        while is_allowed and (step := self._next_step()):
            is_allowed = self._sampler.extend(*step)
        self.tried = [each for each in self.tried if self._has_result(each)]
        self._judge()

    @property
    def chosen(self) -> Counts | None:
        return min(self._with(MEETS), key=self._grid.cost, default=None)

    @property
    def open_count(self) -> int:
        """How many options might meet the levels for less than the chosen one."""
        return int(self._grid.open(self.chosen, self._with(MISSES)).sum())

    def _next_step(self) -> tuple[list[Counts], int] | None:
        """The options to run, and the runs that they are to have."""
        self._judge()
        grid, most = self._grid, self._looks.runs[-1]
        unsure = {each: self.judged[each] for each in self._with(UNSURE)}
        hopeful = [each for each, own in unsure.items() if own.seems_to_meet and own.runs < most]
        passed = [*self._with(MEETS), *hopeful]
        best = min(passed, key=grid.cost, default=None)
        doubtful = [each for each in unsure if each not in hopeful and self._is_worth_settling(each, best)]
        new = grid.next_option(self.tried, passed, [*self._with(MISSES), *doubtful])
        if new is not None and len(self.tried) < MOST_TRIED:
            self.tried.append(new)
            return [new], self._looks.runs[0]
        still_open = grid.open(best, self._with(MISSES))
        needed = [each for each in doubtful if unsure[each].runs < most and grid.rules_out(each, still_open)]
        needed = [each for each in needed if not any(covers(other, each) for other in {*needed} - {each})]
        if needed := needed + [each for each in hopeful if each == best]:
            fewest = min(unsure[each].runs for each in needed)
            return [each for each in needed if unsure[each].runs == fewest], self._looks.after(fewest)
        pair = [self._present, best or grid.largest]
        runs = {self._sampler.runs(each) for each in pair}
        return (pair, max(runs)) if len(runs) > 1 and min(runs) else None

    def _is_worth_settling(self, counts: Counts, best: Counts | None) -> bool:
        is_cheaper = self._grid.cost(counts) < (math.inf if best is None else self._grid.cost(best))
        return is_cheaper or self.judged[counts].runs < self._looks.runs[:_LOOKS_OF_A_PROBE][-1]

    def _with(self, wanted: "StaffingFindings.Verdict") -> list[Counts]:
        return [each for each in self.tried if self.judged[each].verdict == wanted]

    def _has_result(self, counts: Counts) -> bool:
        return bool(self._sampler.runs(counts)) or self._sampler.levels(counts, self.tail) is None

    def _judge(self) -> None:
        # A power of two, so that few steps change it, and with it every option's intervals.
        tail = self._looks.tail / 2 ** math.ceil(math.log2(max(1, len(self.tried))))
        known, self.judged, self.tail = self.judged if tail == self.tail else {}, {}, tail
        for counts in self.tried:
            runs = self._sampler.runs(counts)
            is_known = counts in known and known[counts].runs == runs
            self.judged[counts] = (
                known[counts] if is_known else _judgement(self._sampler.levels(counts, tail), runs)
            )


def _judgement(levels: Mapping[str, Level] | None, runs: int) -> Judgement:
    if levels is None:
        return Judgement(MISSES, False, runs, {})
    verdicts = {verdict(*each) for each in levels.values()}
    overall = MISSES if MISSES in verdicts else MEETS if verdicts == {MEETS} else UNSURE
    return Judgement(overall, all(each.value.mean >= each.target for each in levels.values()), runs, levels)
