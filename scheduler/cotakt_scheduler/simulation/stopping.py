"""When a study looks at its runs, and whether its answer is then clear.

The looks are fixed beforehand, and share the chance of error equally (Bonferroni). So an interval holds at
whichever look the study stops, which makes it one of Jennison and Turnbull's repeated confidence intervals.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cotakt.v1 import Findings, StaffingFindings, Study

RUNS, MOST_RUNS, CONFIDENCE = 3, 1000, 0.95
LEAST_OF_A_LOOK, LEAST_OF_A_QUICK_LOOK = 5, 10  # Fewer leave the other measures too unsure to report.
NEGLIGIBLE_SHARE, NEGLIGIBLE_POINTS = 0.05, 1.0
LEAST_TASKS_OF_A_RUN = 100  # Setting up a run takes about as long as so many tasks.
QUICK_TASKS, MOST_QUICK_RUNS = 60_000, 80  # The default budget of a comparison: about ten seconds.
OPTION_TASKS, OPTION_RUNS = 100_000, (40, 640)  # That of each option of a staffing.
PLANNED_OPTION_RUNS = 20  # Or under a policy that plans.
SEARCH_TASKS, LEAST_RUNS_OF_A_TEAM = 300_000, 60  # That of a whole search: about half a minute on two cores.
SPARE_OPTIONS = 3  # With a given budget, a search makes the most runs of so many options, and of one a team.


class Looks(NamedTuple):
    runs: tuple[int, ...]  # Of each arm, at each look.
    confidence: float = CONFIDENCE
    is_fixed: bool = False  # Whether the runs are made whatever they show.
    in_all: float = math.inf  # The runs after which a search for staffing gives up.

    @property
    def tail(self) -> float:
        """The chance that one look's interval misses the truth on one side."""
        return (1 - self.confidence) / 2 / len(self.runs)

    def after(self, runs: int) -> int:
        """The runs at the next look, or at the last."""
        return next((each for each in self.runs if each > runs), self.runs[-1])


def looks_of(study: Study, sizes: Sequence[float], is_quick: bool, has_question: bool) -> Looks:
    """`sizes` are the tasks of a run of each arm, and `is_quick` says that no policy plans."""
    confidence = study.confidence if study.HasField("confidence") else CONFIDENCE
    tasks = sum(max(LEAST_TASKS_OF_A_RUN, size) for size in sizes)
    if study.HasField("runs"):
        return Looks((study.runs,), confidence, is_fixed=True)
    if study.HasField("staffing"):
        return _looks_of_search(study, tasks, is_quick, confidence)
    if study.HasField("max_runs") or study.HasField("time_limit"):
        most = study.max_runs or MOST_RUNS
    elif not has_question:
        return Looks((RUNS,), confidence, is_fixed=True)
    else:
        most = _between(QUICK_TASKS / tasks, RUNS, MOST_QUICK_RUNS) if is_quick else RUNS
    return Looks(halvings(most, LEAST_OF_A_QUICK_LOOK if is_quick else LEAST_OF_A_LOOK), confidence)


def _looks_of_search(study: Study, tasks: float, is_quick: bool, confidence: float) -> Looks:
    teams = len(study.staffing.teams)
    if study.HasField("max_runs") or study.HasField("time_limit"):
        runs = halvings(study.max_runs or MOST_RUNS)
        in_all = (SPARE_OPTIONS + teams) * runs[-1] + LEAST_RUNS_OF_A_TEAM * teams * runs[0] / LEAST_OF_A_LOOK
        return Looks(runs, confidence, in_all=in_all)
    most = _between(OPTION_TASKS / tasks, *OPTION_RUNS) if is_quick else PLANNED_OPTION_RUNS
    in_all = max(SEARCH_TASKS / tasks * is_quick, LEAST_RUNS_OF_A_TEAM * teams + most)
    return Looks(halvings(most), confidence, in_all=in_all)


def halvings(most: int, least: int = LEAST_OF_A_LOOK) -> tuple[int, ...]:
    """Such as 5, 10, 20 and 40."""
    half = -(-most // 2)
    return (*halvings(half, least), most) if half >= least else (most,)


def change_of(estimate: Findings.Estimate) -> Findings.Interval:
    """The change by which an arm is judged."""
    return estimate.relative_change if estimate.HasField("relative_change") else estimate.difference


def differs(estimate: Findings.Estimate) -> bool:
    change = change_of(estimate)
    return change.HasField("low") and not change.low <= 0 <= change.high


def is_negligible(estimate: Findings.Estimate, measure: Findings.Measure) -> bool:
    """Whether the whole interval of the change is too near zero to matter."""
    change = change_of(estimate)
    limit = NEGLIGIBLE_POINTS if measure.HasField("most") else 0.0
    limit = NEGLIGIBLE_SHARE if estimate.HasField("relative_change") else limit
    return change.HasField("low") and max(-change.low, change.high) <= limit


def verdict(level: Findings.Interval, target: float, tolerance: float = 0) -> "StaffingFindings.Verdict":
    """That of the mean, once the interval passes the target by no more than `tolerance`."""
    if level.HasField("low") and level.mean >= target and level.low >= target - tolerance:
        return StaffingFindings.MEETS
    if level.HasField("high") and level.mean < target and level.high < target + tolerance:
        return StaffingFindings.MISSES
    return StaffingFindings.UNSURE


def is_clear(findings: Findings) -> bool:
    """Whether each arm surely differs from the first or surely hardly does, and meets or misses each level.

    A single arm with no service level is clear once its measure is known closely.
    """
    measure = next(each for each in findings.measures if each.name == findings.measure)
    levels = [
        verdict(arm.estimates[each.name].value, each.target)
        for each in findings.measures
        for arm in findings.arms
        if each.HasField("target") and each.name in arm.estimates
    ]
    estimates = [arm.estimates[measure.name] for arm in findings.arms if measure.name in arm.estimates]
    if len(findings.arms) == 1 and not levels:
        value = estimates[0].value
        limit = NEGLIGIBLE_POINTS if measure.HasField("most") else NEGLIGIBLE_SHARE * abs(value.mean)
        return value.HasField("low") and max(value.high - value.mean, value.mean - value.low) <= limit
    changed = [each for each in estimates if each.HasField("difference")]
    is_told = all(differs(each) or is_negligible(each, measure) for each in changed)
    return is_told and StaffingFindings.UNSURE not in levels


def _between(runs: float, least: int, most: int) -> int:
    """Rounded down to a multiple of five, since people read it."""
    return max(least, min(most, int(runs // 5 * 5)))
