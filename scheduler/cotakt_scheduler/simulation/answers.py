"""A study's question and its answer, in sentences."""

import math
import operator
from collections.abc import Iterator, Sequence

from cotakt.v1 import Findings, Milestone, StaffingFindings
from cotakt_scheduler.simulation import service_levels, staffing_answers, stopping
from cotakt_scheduler.simulation.measure_names import described
from cotakt_scheduler.simulation.wording import (
    LARGEST_FALL,
    MONEY,
    capitalised,
    change,
    is_relative,
    is_vague,
    name_and_unit,
    number,
    percentages,
    points,
    with_interval,
    with_points,
)
from cotakt_scheduler.support.wording import counted, listed

_ALSO_TOLD = ("wages", "on_time", "flow_time")  # Beside the deciding measure.
_MEDIAN = "flow_time_p50"
_DOMINANCE = 1.5  # A mean this many times its 90th percentile says little of most jobs.
_MOST_TOLD_IN_FULL, _MOST_NAMED = 2, 3  # Arms.


def goals(milestones: Sequence[Milestone], each_shift: bool) -> str:
    """Such as "90% of jobs are done on time, in each shift". Empty if there are none."""
    return " and ".join(map(service_levels.goal, milestones)) + ", in each shift" * each_shift


def question(findings: Findings, aim: str) -> str:
    """`aim` has the service levels in words."""
    first, *others = (arm.label for arm in findings.arms)
    if findings.HasField("staffing"):
        return staffing_answers.question(findings.staffing, aim)
    asked = f"How does the site do with {first}?"
    if len(others) > _MOST_NAMED:
        asked = f"What would change with each of {len(others)} alternatives, compared with {first}?"
    elif others:
        choices = " or ".join(filter(None, [", ".join(others[:-1]), others[-1]]))
        asked = f"What would change with {choices}, compared with {first}?"
    return f"{asked} The aim is that {aim}." if aim else asked


def answer(findings: Findings) -> Iterator[str]:
    """The main sentence comes first."""
    measures = {each.name: each for each in findings.measures}
    first, *others = findings.arms
    if findings.HasField("staffing"):
        yield from staffing_answers.answer(findings)
        return
    deciding = measures[findings.measure]
    also = [measures[name] for name in _ALSO_TOLD if name in measures and name != findings.measure]
    caution = list(_long_jobs(first))
    also += [measures[_MEDIAN]] if caution and _MEDIAN in measures and findings.measure != _MEDIAN else []
    if not others:
        yield from _levels(findings)
        told = [each for each in (*also[::-1], deciding) if each.name in first.estimates]
        yield f"With {first.label}: {'; '.join(_level_of(first, each) for each in told)}."
        yield from caution
        return
    if len(others) > 1:
        yield _summary(findings, deciding)
    for arm in others:
        yield _effect(capitalised(arm.label), first, arm, deciding)
        if len(findings.arms) <= _MOST_TOLD_IN_FULL:
            yield from (_effect("It", first, arm, each) for each in also if _has_changed(arm, each))
        yield from _unequal_limits(first, arm) if deciding.name == "cost" else ()
    yield from _levels(findings)
    yield from caution


def ending(findings: Findings) -> str:
    """Why the study stopped. Empty if its runs were fixed."""
    runs = counted(len(findings.seeds), "run") + " of each" * (len(findings.arms) > 1)
    if options := findings.staffing.options:
        runs = f"{counted(sum(each.runs for each in options), 'run')} of {counted(len(options), 'option')}"
    return {
        Findings.ANSWER_CLEAR: f"The study stopped because the answer was clear, after {runs}.",
        Findings.BUDGET_SPENT: f"The study spent its budget of runs before all was clear, after {runs}.",
        Findings.TIME_SPENT: f"The study reached its time limit before all was clear, after {runs}.",
    }.get(findings.ending, "")


def _summary(findings: Findings, measure: Findings.Measure) -> str:
    """Of more than two arms. Each is tested against the first alone, so none is called the best for sure."""
    first, name = findings.arms[0], name_and_unit(measure)[0]
    measured = [arm for arm in findings.arms[1:] if measure.name in arm.estimates]
    if not (clear := [arm for arm in measured if stopping.differs(arm.estimates[measure.name])]):
        return f"These runs show no clear difference in {name} from {first.label}."
    sign = -1 if described(measure.name).lower_is_better is False else 1
    best = min(clear, key=lambda arm: sign * arm.estimates[measure.name].difference.mean)
    if sign * best.estimates[measure.name].difference.mean > 0:
        verb = "lowers" if sign > 0 else "raises"
        return f"No alternative clearly {verb} {name}, compared with {first.label}."
    return f"The largest clear {'fall' if sign > 0 else 'rise'} in {name} comes with {best.label}."


def _long_jobs(arm: Findings.Arm) -> Iterator[str]:
    """One stay of weeks can hide what a change does for everybody else."""
    mean, high = (arm.estimates.get(name) for name in ("flow_time", "flow_time_p90"))
    if mean and high and mean.value.mean > _DOMINANCE * high.value.mean:
        yield (
            f"A few very long jobs dominate the mean time in the system: it is {number(mean.value.mean)} "
            f"min, though nine in ten take at most {number(high.value.mean)}. Go by its percentiles."
        )


def _has_changed(arm: Findings.Arm, measure: Findings.Measure) -> bool:
    return bool(change(arm.estimates.get(measure.name), measure))


def _level_of(arm: Findings.Arm, measure: Findings.Measure) -> str:
    (name, unit), value = name_and_unit(measure), arm.estimates[measure.name].value
    if unit.startswith("%"):
        return f"{name} {with_interval(value, '%')}"
    mean, bracket, bounds = with_interval(value).partition(" (")
    return f"{name} {mean} {unit}".rstrip() + bracket + bounds


def _effect(subject: str, first: Findings.Arm, arm: Findings.Arm, measure: Findings.Measure) -> str:
    (name, unit), own = name_and_unit(measure), arm.estimates.get(measure.name)
    if not own or not own.HasField("difference"):
        return f"{subject} cannot be compared with {first.label} on {name}: no seed has it for both."
    if not _has_changed(arm, measure):
        return f"{subject} made no difference to {name} in any run."
    before, after = first.estimates[measure.name].value.mean, own.value.mean
    like = max(abs(before), abs(after))
    before_text, after_text = (number(each, like) + "%" * unit.startswith("%") for each in (before, after))
    span = f"from {before_text} to {after_text} {'' if unit.startswith('%') else unit}".rstrip()
    verb = "lower" if own.difference.mean < 0 else "raise"
    if not own.difference.HasField("low"):
        return f"{subject} would {verb} {name} by {_size(own, measure)}, {span}, going by a single run."
    if stopping.differs(own) and (measure.name in MONEY or not stopping.is_negligible(own, measure)):
        return f"{subject} would {verb} {name} by {_size(own, measure)}, {span}."
    if stopping.is_negligible(own, measure):
        return f"{subject} would make little difference to {name}: {change(own, measure)}."
    tally = _tally(own.runs, first.estimates[measure.name].runs)
    return f"{subject} may raise or lower {name}: these runs show {change(own, measure)}, {span}{tally}."


def _tally(own: Sequence[float], first: Sequence[float]) -> str:
    """In how many runs an arm was lower, since one bad run can outweigh all others in a mean."""
    if not own or len(own) != len(first):
        return ""
    return f", and lower in {sum(map(operator.lt, own, first))} of {len(own)} runs"


def _size(estimate: Findings.Estimate, measure: Findings.Measure) -> str:
    """Of a change whose direction is said in words."""
    relative = is_relative(estimate, measure)
    signed = estimate.relative_change if relative else estimate.difference
    if signed.low < 0 < signed.high or is_vague(estimate, measure):  # Only the direction is sure.
        return with_points(number(abs(signed.mean)), measure) if not relative else f"{abs(signed.mean):.0%}"
    if measure.HasField("most"):
        return with_points(points(signed, estimate.value.mean, signed=False), measure)
    most = LARGEST_FALL if relative and signed.mean < 0 else math.inf
    size = Findings.Interval(mean=min(most, abs(signed.mean)))
    if signed.HasField("low"):
        size.low, size.high = sorted(min(most, abs(each)) for each in (signed.low, signed.high))
    return percentages(size, sign="") if relative else with_interval(size)


def _levels(findings: Findings) -> Iterator[str]:
    """For each arm, the service level that it does worst on."""
    levels = [each for each in findings.measures if each.HasField("target")]
    for arm in findings.arms:
        own = [(each, arm.estimates[each.name].value) for each in levels if each.name in arm.estimates]
        verdicts = {stopping.verdict(value, each.target) for each, value in own}
        if not own:
            continue
        if StaffingFindings.MISSES in verdicts:
            state = "is missed"
        else:
            state = "is met" if verdicts == {StaffingFindings.MEETS} else "may or may not be met"
        measure, value = min(own, key=lambda pair: pair[1].mean - pair[0].target)
        yield f"With {arm.label}, the aim {state}: {staffing_answers.reached(measure, value)}."


def _unequal_limits(*arms: Findings.Arm) -> Iterator[str]:
    """The price of a missed limit is a matter of judgement, so a difference in them is pointed out."""
    if all("limits_missed" in arm.estimates for arm in arms):
        fewer, more = sorted(arms, key=lambda arm: arm.estimates["limits_missed"].value.mean)
        least, most = (arm.estimates["limits_missed"].value.mean for arm in (fewer, more))
        if most >= least + 1:
            counts = listed([f"{number(most)} with {more.label}", f"{number(least)} with {fewer.label}"])
            yield f"The cost includes hard time limits, of which a run missed {counts}."
