"""A scenario's service levels: the share of jobs that reach a milestone in time."""

import copy
import re
from collections.abc import Iterable, Sequence

from cotakt.v1 import Findings, Milestone, Scenario
from cotakt_scheduler.simulation import confidence_intervals
from cotakt_scheduler.simulation.confidence_intervals import PERCENTAGE
from cotakt_scheduler.simulation.measure_names import prefix
from cotakt_scheduler.simulation.trials import RunResult
from cotakt_scheduler.support.wording import length, listed
from cotakt_sim.scenarios.expansion import DAY

_SUFFIX = "service_level"


def aimed_at(scenario: Scenario) -> list[Milestone]:
    return [each for each in scenario.measuring.milestones if each.HasField("share")]


def in_common(scenarios: Sequence[Scenario]) -> Scenario:
    """The first, less any time or share of a milestone that differs in another, to name what all measure."""
    first = scenarios[0]
    if all(each.measuring == first.measuring for each in scenarios):
        return first
    common = copy.deepcopy(first)
    for own, *others in zip(*(each.measuring.milestones for each in (common, *scenarios)), strict=False):
        if any(each.within != own.within for each in others):
            own.ClearField("within")
        if any(each.share != own.share for each in others):
            own.ClearField("share")
    return common


def name_of(milestone: Milestone) -> str:
    return prefix("milestone", milestone.id) + _SUFFIX


def targets(scenario: Scenario, names: Iterable[str], each_shift: bool) -> dict[str, float]:
    """The percentage aimed at, for those of the measures that have one."""
    aims = {name_of(each): round(100 * each.share, 9) for each in aimed_at(scenario)}
    wholes = {name: re.sub("^shift/[^/]*/", "", name) if each_shift else name for name in names}
    return {name: aims[whole] for name, whole in wholes.items() if whole in aims}


def count_names(name: str) -> tuple[str, str]:
    """Of the measures that would say how many met a percentage, and of how many."""
    stem = name.removesuffix(f"/{_SUFFIX}")
    return f"{stem}/met", f"{stem}/of"


def pooled(results: Sequence[RunResult], name: str, tail: float) -> Findings.Interval | None:
    """A percentage over all the jobs of the runs. None if the runs did not count any."""
    met, of = _counts(results, name)
    if not any(of):
        return None
    start, end = results[0].period or (0, 0)
    return confidence_intervals.share(met, of, max(1, (end - start) / DAY), tail)


def pooled_difference(
    pairs: Sequence[tuple[RunResult, RunResult]], name: str, tail: float
) -> Findings.Interval | None:
    """The first runs' pooled percentage less that of the second runs. None if either counted no jobs."""
    ours, theirs = zip(*pairs, strict=True)
    if not (pooled(ours, name, tail) and (base := pooled(theirs, name, tail))):
        return None
    own, baseline = (_linearised(*_counts(runs, name)) for runs in (ours, theirs))
    return confidence_intervals.difference(own, baseline, PERCENTAGE, tail, base)


def goal(milestone: Milestone) -> str:
    """Such as '90% of jobs start "treat" within 1 h'."""
    return f"{100 * milestone.share:g}% of {' '.join(_parts(milestone))}"


def label(milestone: Milestone, name: str, plain: str) -> str:
    """Of one of its measures, whose label is otherwise `plain`. Empty if it only repeats the flow time."""
    jobs, reach, when = _parts(milestone)
    if name.endswith(_SUFFIX):
        return f"{'Jobs' if jobs == 'jobs' else f'The {jobs}'} that {reach} {when} (%)"
    is_flow_time = not (milestone.activities or milestone.jobs)
    return "" if is_flow_time else plain.replace("Time from arrival", f"Time until {jobs} {reach}", 1)


def _counts(results: Sequence[RunResult], name: str) -> tuple[list[float], list[float]]:
    met, of = ([each.measures.get(count, 0) for each in results] for count in count_names(name))
    return met, of


def _linearised(met: Sequence[float], of: Sequence[float]) -> list[float]:
    """A value for each run, such that their mean and its variance are those of the pooled percentage."""
    share, mean = sum(met) / sum(of), sum(of) / len(of)
    return [100 * (share + (ours - share * whole) / mean) for ours, whole in zip(met, of, strict=True)]


def _parts(milestone: Milestone) -> tuple[str, str, str]:
    jobs = f"{listed(milestone.jobs)} jobs" if milestone.jobs else "jobs"
    activities = " or ".join(f'"{each}"' for each in milestone.activities)
    reach = f"{'finish' if milestone.at_end else 'start'} {activities}" if activities else "are done"
    when = f"within {length(milestone.within.seconds)}" if milestone.HasField("within") else "on time"
    return jobs, reach, when
