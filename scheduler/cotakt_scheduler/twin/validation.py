"""Compares runs of a scenario with a period of a log."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum

import numpy as np
from scipy import stats

from cotakt.v1 import Scenario
from cotakt_scheduler.formats.case_logs.log import Floats
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.support.wording import listed
from cotakt_scheduler.twin.figures import SECONDS, SHARE, Gauge, Key, RoleFinder
from cotakt_scheduler.twin.options import ValidationOptions
from cotakt_scheduler.twin.simulated import Replica, activities_for, kinds_for
from cotakt_scheduler.twin.traces import DAY, MINUTE, Period, Traces, id_of

TOLERANCE = 0.1
SLIGHT = 0.02  # A smaller difference never matters: of the time in the system, of the time on duty, a case.
MOST_TASKS, TASKS_IN_ALL, LEAST_RUNS, MOST_RUNS = 30_000, 30_000, 5, 20
FEW_CASES, MOST_LISTED = 10, 15


class Verdict(Enum):
    AGREES = "agrees"
    UNCLEAR = "within chance"  # It differs, but by no more than one period of the model does from another.
    DISAGREES = "disagrees"


@dataclass
class Comparison:
    key: Key
    log: float
    model: float  # The mean over the runs.
    low: float  # Another run lies between these 19 times in 20.
    high: float
    verdict: Verdict
    earlier: float | None = None  # The log's, in the fitted period.
    uncalibrated: float | None = None  # The model's, before calibration.

    @property
    def error(self) -> float:
        return self.model / self.log - 1 if self.log else math.inf if self.model else 0.0


@dataclass
class Validation:
    period: Period
    cases: int
    runs: int
    is_replay: bool
    comparisons: dict[Key, Comparison]
    stays: tuple[Floats, Floats]  # The times in the system of the log's cases, and of the model's.
    remarks: list[str] = field(default_factory=list)

    @property
    def agrees(self) -> bool:
        """On the main figures, which are those of no one activity, kind or role."""
        main = (each for each in self.comparisons.values() if not each.key.of)
        return all(each.verdict is not Verdict.DISAGREES for each in main)


def compared(
    scenario: Scenario,
    log: Traces,
    period: Period,
    finder: RoleFinder,
    options: ValidationOptions,
    on_run: Callable[[float], None],
) -> Validation:
    replay, seed = options.replay, options.seed
    remarks = _mismatches(scenario, log, replay)
    if period.end > log.whole.end + DAY:
        remarks.append(
            "The log ends before many of these cases can. The model's are cut off at the same time, so "
            "both look shorter than they are."
        )
    tasks = max(1, int(period.has(log.tasks["arrival"]).sum()))
    if (days := min(200, max(14, period.days * MOST_TASKS // tasks))) < period.days:
        remarks.append(f"To save time, only the first {days} days of {period} are compared.")
        period, tasks = Period(period.start, period.start + days * DAY), tasks * days // period.days
    runs = options.runs or min(MOST_RUNS, max(LEAST_RUNS, TASKS_IN_ALL // max(1, tasks)))
    gauge, replica = (
        Gauge(log, period, finder),
        Replica(scenario, log, period, replay=replay),
    )
    real, made, stays = gauge.figures(log), [], []
    for number in range(runs):
        if (run := replica.run(scenario, seed + number)) and len(own := _stays(run, period)):
            made.append(gauge.figures(run))
            stays.append(own)
        on_run((number + 1) / runs)
    if not made:
        raise refusal(
            f"the scenario does none of the log's activities from {period}; check its arrivals and shifts"
        )
    if replica.swamped_runs:
        remarks.append(
            f"The model could not keep up with its arrivals in {replica.swamped_runs} of {runs} runs, which "
            "were stopped. Its real times are longer than those shown."
        )
    comparisons = {}
    for key in _worth_showing(real, log, period):
        absent = 0.0 if key.measure in ("visits", "utilisation") else math.nan
        if len(values := [each for run in made if not math.isnan(each := run.get(key, absent))]):
            comparisons[key] = _comparison(key, real, np.array(values))
    real_stays = _stays(log, period)
    return Validation(
        period, len(real_stays), runs, replay, comparisons, (real_stays, np.concatenate(stays)), remarks
    )


def _stays(traces: Traces, period: Period) -> Floats:
    cases = traces.cases[period.has(traces.cases["arrival"])]
    return np.asarray(cases["end"] - cases["arrival"], float)


def _worth_showing(real: dict[Key, float], log: Traces, period: Period) -> list[Key]:
    """The activities and kinds with the most cases. Activities are in the order that cases have them."""
    tasks = log.tasks[period.has(log.tasks["arrival"])]
    counts = [tasks.groupby(name)["case"].nunique().nlargest(MOST_LISTED) for name in ("activity", "kind")]
    activities, kinds = (list(each.index[each >= FEW_CASES]) for each in counts)
    activities.sort(key=lambda name: real[Key("time_to", name)])
    keys = [key for key in real if not key.of]
    keys += [
        Key(measure, name) for measure in ("time_to", "wait", "duration", "visits") for name in activities
    ]
    keys += [Key("kind_stay", name) for name in kinds if len(kinds) > 1]
    return keys + [key for key in real if key.measure == "utilisation"]


def _comparison(key: Key, real: dict[Key, float], values: Floats) -> Comparison:
    log, mean, runs = real[key], float(values.mean()), len(values)
    margin = stats.t.ppf(0.975, runs - 1) * values.std(ddof=1) * math.sqrt(1 + 1 / runs) if runs > 1 else 0.0
    slight = max(MINUTE / 2, SLIGHT * real.get(Key("stay_p50"), 0)) if key.unit == SECONDS else SLIGHT
    slight = MINUTE / 2 if key.measure == "duration" else slight
    if abs(mean - log) <= max(TOLERANCE * log, slight):
        verdict = Verdict.AGREES
    else:
        # A model that swings very widely from run to run does not thereby agree with everything.
        verdict = (
            Verdict.UNCLEAR if abs(mean - log) <= min(margin, max(log, 4 * slight) / 2) else Verdict.DISAGREES
        )
    high = min(mean + margin, max(1.0, mean)) if key.unit == SHARE else mean + margin
    return Comparison(key, log, mean, max(0.0, mean - margin), high, verdict)


def _mismatches(scenario: Scenario, log: Traces, replay: bool) -> list[str]:
    """Raises InputError if no step is named as an activity of the log."""
    activities, counts = activities_for(scenario, log), log.tasks["activity"].value_counts()
    if not activities:
        cause = (
            "no step has the id or the type of an activity in the log, which has "
            f"{listed(list(counts.index))}"
        )
        raise refusal(f"{cause}; rename the steps", "jobs")
    steps = [(kind.id, step.id) for kind in scenario.jobs for step in kind.steps if any(step.modes[0].crew)]
    extra = list(dict.fromkeys(id_of(key[1]) for key in steps if key not in activities))
    lacking = [
        name for name in counts.index[counts > 0.01 * len(log.cases)] if name not in activities.values()
    ]
    unknown = kinds_for(scenario, log.cases["kind"]).isna()
    remarks = [f"The log has no {listed(extra)}, so the time for that counts as waiting."] * bool(extra)
    remarks += [f"The scenario has no step for {listed(lacking)}."] * bool(lacking)
    if replay and unknown.any():
        remarks.append(
            f"{unknown.mean():.0%} of the log's cases are of no kind in the scenario, so theirs is drawn."
        )
    return remarks
