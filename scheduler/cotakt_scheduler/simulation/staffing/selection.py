"""Finds the cheapest option that meets the service levels, by sequential feasibility checks.

Options are tried on few runs, and the search goes by their means. Runs are then added only to the options on
which the answer rests: the cheapest that passed, and the failures that rule out all cheaper ones. They end
once a level is settled to within a tolerance, which is the indifference zone of Andradóttir and Kim.

Half of the chance of error is for choosing an option that misses. Any option could pass by luck, so all that
were tried share that half. The other half is for ruling out the best option. That is not shared: on the same
seeds, a larger option fails by bad luck only if the best one would.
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

Step = tuple[list[Counts], int]  # Options, and the runs that they are to have.


class Level(NamedTuple):
    value: Findings.Interval
    target: float

    @classmethod
    def between(cls, lower: Findings.Interval, upper: Findings.Interval, target: float) -> "Level":
        """From the lower bound of one interval to the upper bound of another of the same runs."""
        bounds = {"low": lower.low, "high": upper.high} if lower.HasField("low") else {}
        return cls(Findings.Interval(mean=lower.mean, **bounds), target)


class Tails(NamedTuple):
    """The chances that an option wrongly meets, and wrongly misses, at one look."""

    low: float
    high: float


class Sampler(Protocol):
    def extend(self, options: Sequence[Counts], runs: int) -> bool:
        """Gives each option so many runs. False if the budget did not allow them all."""

    def runs(self, counts: Counts) -> int: ...

    def levels(self, counts: Counts, tails: Tails) -> Mapping[str, Level] | None:
        """None if the option cannot do the work.

        To meet wrongly takes an error in one certain lower bound, so each of those has the whole of its tail.
        Any upper bound could miss wrongly, so they share theirs.
        """


class Judgement(NamedTuple):
    verdict: "StaffingFindings.Verdict"
    seems_to_meet: bool  # Going by the means.
    runs: int
    levels: Mapping[str, Level]
    is_borderline: bool = False  # Whether the verdict needs the tolerance.


class Selection:
    def __init__(self, grid: Grid, sampler: Sampler, looks: Looks, present: Counts, tolerance: float) -> None:
        """The `present` sizes have had their first runs. They end with as many as the choice."""
        self._grid, self._sampler, self._looks, self._present = grid, sampler, looks, present
        self.tried: list[Counts] = [present] if present in grid else []
        self.judged: dict[Counts, Judgement] = {}
        self._tails, self._tolerance = Tails(looks.tail, looks.tail), tolerance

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
    def shown(self) -> Counts:
        """The option to report on: the choice, or else the likeliest, or else the largest."""
        return self.chosen or min(self._passed(), key=self._grid.cost, default=self._grid.largest)

    @property
    def open_count(self) -> int:
        """How many options might meet the levels for less than the chosen one."""
        return int(self._grid.open(self.chosen, self._with(MISSES)).sum())

    def _next_step(self) -> Step | None:
        self._judge()
        grid, looks, passed = self._grid, self._looks, self._passed()
        best = min(passed, key=grid.cost, default=None)
        doubtful = [
            each for each in self._with(UNSURE) if each not in passed and self._is_worth_settling(each, best)
        ]
        if sum(each.runs for each in self.judged.values()) < looks.in_all:
            new = grid.next_option(self.tried, passed, [*self._with(MISSES), *doubtful])
            step = self._first_look(new) or self._confirming(best) or self._ruling_out(best, doubtful)
            if step := step or self._sharpening():
                return step
        pair = list(dict.fromkeys([self._present, self.shown]))
        runs = [self._sampler.runs(each) for each in pair]
        wanted = max(*runs, looks.after(looks.runs[0]))  # A first look's intervals are too wide to report.
        return (pair, wanted) if 0 < min(runs) < wanted else None

    def _passed(self) -> list[Counts]:
        return [each for each in self.tried if self.judged[each].seems_to_meet]

    def _first_look(self, counts: Counts | None) -> Step | None:
        if counts is None or len(self.tried) >= MOST_TRIED:
            return None
        self.tried.append(counts)
        return [counts], self._looks.runs[0]

    def _next_look(self, options: Sequence[Counts]) -> Step | None:
        """For those with the fewest runs."""
        runs = {each: self.judged[each].runs for each in options}
        if (fewest := min(runs.values(), default=self._looks.runs[-1])) >= self._looks.runs[-1]:
            return None
        return [each for each in options if runs[each] == fewest], self._looks.after(fewest)

    def _confirming(self, best: Counts | None) -> Step | None:
        """Adds runs to the best option. If they leave it unsure, looks for a dearer one that is sure."""
        if best is None or self.judged[best].verdict == MEETS:
            return None
        if step := self._next_look([best]):
            return step
        limit = math.inf if self.chosen is None else self._grid.cost(self.chosen)
        for counts in self._grid.next_larger(best):
            if counts not in self.tried and self._grid.cost(counts) < limit:
                return self._first_look(counts)
        errors = {name: each.value.mean - each.value.low for name, each in self.judged[best].levels.items()}

        def is_promising(counts: Counts) -> bool:
            """Whether its room exceeds the error that those runs left. More staff may add none."""
            own, may_go_on = self.judged[counts].levels, self.judged[counts].runs < self._looks.runs[-1]
            return may_go_on and all(
                v.mean - target + self._tolerance > errors.get(name, 0) for name, (v, target) in own.items()
            )

        promising = [each for each in self._passed() if self._grid.cost(each) < limit and is_promising(each)]
        if not promising and self.chosen is None:  # The largest option is the last hope.
            promising = [each for each in self._passed() if each == self._grid.largest]
        return self._next_look(sorted(promising, key=self._grid.cost)[:1])

    def _ruling_out(self, best: Counts | None, doubtful: Sequence[Counts]) -> Step | None:
        """Adds runs to the largest of the failures that cheaper options still depend on."""
        still_open, most = self._grid.open(best, self._with(MISSES)), self._looks.runs[-1]
        needed = [e for e in doubtful if self.judged[e].runs < most and self._grid.rules_out(e, still_open)]
        return self._next_look([e for e in needed if not any(covers(other, e) for other in {*needed} - {e})])

    def _sharpening(self) -> Step | None:
        """Adds runs to a borderline choice that has enough room for them to make it sure."""
        if (chosen := self.chosen) is None or not (own := self.judged[chosen]).is_borderline:
            return None
        shrinkage = math.sqrt(own.runs / self._looks.runs[-1])
        has_room = all(v.mean - target > (v.mean - v.low) * shrinkage for v, target in own.levels.values())
        return self._next_look([chosen] * has_room)

    def _is_worth_settling(self, counts: Counts, best: Counts | None) -> bool:
        is_cheaper = self._grid.cost(counts) < (math.inf if best is None else self._grid.cost(best))
        return is_cheaper or self.judged[counts].runs < self._looks.runs[:_LOOKS_OF_A_PROBE][-1]

    def _with(self, wanted: "StaffingFindings.Verdict") -> list[Counts]:
        return [each for each in self.tried if self.judged[each].verdict == wanted]

    def _has_result(self, counts: Counts) -> bool:
        return bool(self._sampler.runs(counts)) or self._sampler.levels(counts, self._tails) is None

    def _judge(self) -> None:
        # A power of two, so that few steps change it, and with it every option's intervals.
        shares = 2 ** math.ceil(math.log2(max(1, len(self.tried))))
        tails = Tails(self._looks.tail / shares, self._looks.tail)
        known, self.judged, self._tails = self.judged if tails == self._tails else {}, {}, tails
        for counts in self.tried:
            runs = self._sampler.runs(counts)
            is_known = counts in known and known[counts].runs == runs
            self.judged[counts] = (
                known[counts]
                if is_known
                else _judgement(self._sampler.levels(counts, tails), runs, self._tolerance)
            )


def _judgement(levels: Mapping[str, Level] | None, runs: int, tolerance: float) -> Judgement:
    if levels is None:
        return Judgement(MISSES, False, runs, {})
    strict, tolerant = (_verdict(levels, each) for each in (0, tolerance))
    seems_to_meet = all(each.value.mean >= each.target for each in levels.values())
    return Judgement(tolerant, seems_to_meet, runs, levels, is_borderline=strict != tolerant)


def _verdict(levels: Mapping[str, Level], tolerance: float) -> "StaffingFindings.Verdict":
    verdicts = {verdict(*each, tolerance) for each in levels.values()}
    return MISSES if MISSES in verdicts else MEETS if verdicts == {MEETS} else UNSURE
