"""The measures that a work log gives, be it a run's or a real site's. `measure_names` describes them."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import TypeVar

from cotakt.v1 import Agent, Measuring, Milestone
from cotakt_models.timing.windows import Window, covers, intersection, merged, total_length
from cotakt_scheduler.simulation.measure_names import prefix
from cotakt_scheduler.simulation.periods import Period
from cotakt_scheduler.simulation.work_log import CaseRecord, StaffRecord, StepRecord, WorkLog

PERCENTILES = (50, 90)
MOST_GROUPS = 60  # With more pathways, teams or activities than this, they are not measured one by one.
_KINDS: dict[int, str] = {Agent.HUMAN: "people", Agent.ROBOT: "robot", Agent.EQUIPMENT: "equipment"}
Measures = dict[str, float]
Member = TypeVar("Member")


def log_measures(
    log: WorkLog,
    period: Period,
    measuring: Measuring | None = None,
    shifts: Mapping[str, list[Window]] = MappingProxyType({}),
) -> Measures:
    """A measure that does not apply is left out. `period` stands in for the warm-up and window."""
    measuring = measuring or Measuring()
    percents, cases = (
        list(measuring.percentiles or PERCENTILES),
        [c for c in log.cases if period.has(c.arrival)],
    )
    milestones = [(each, _reached(each, cases)) for each in measuring.milestones]

    def of_group(own: Sequence[CaseRecord]) -> Measures:
        measures = _of_cases(own, percents)
        for milestone, reached in milestones:
            found = [reached[id(case)] for case in own if id(case) in reached]
            measures |= _within(prefix("milestone", milestone.id), _of_milestone(found, percents))
        return measures

    measures = of_group(cases) | _throughput(log.cases, period) | _of_staff(log, period.windows, by_team=True)
    for name, own in _grouped((case.pathway, case) for case in log.cases).items():
        found = of_group([case for case in own if period.has(case.arrival)]) | _throughput(own, period)
        measures |= _within(prefix("pathway", name), found)
    for name, times in shifts.items():
        found = of_group([case for case in cases if covers(times, case.arrival, case.arrival + 1)])
        found |= _of_staff(
            log, intersection([period.windows, times], period.start, period.end), by_team=False
        )
        measures |= _within(prefix("shift", name), found)
    for name, steps in _grouped((each[0].activity, each) for each in _waits(cases)).items():
        worked = [step.end - step.start if step.worked is None else step.worked for step, _ in steps]
        measures |= _within(
            prefix("activity", name), _of_steps(steps, percents) | _times("duration", worked, ())
        )
    return measures


def busy_and_hours(log: WorkLog, windows: list[Window]) -> list[tuple[StaffRecord, int, int]]:
    """Each one's seconds of work within the windows, and of hours with any work beyond them.

    Those with neither are left out. Robots and equipment have at most as many hours as are staffed.
    """
    if not windows:
        return []
    spans, found = defaultdict[str, list[Window]](list), []
    is_derived = any(each.busy is None for each in log.staff)
    for step in (step for case in log.cases for step in case.steps) if is_derived else ():
        for name in (*step.agents, *step.equipment):
            spans[name].append((step.start, step.end))

    def inside(times: list[Window] | None) -> list[Window]:
        return windows if times is None else intersection([windows, times], windows[0][0], windows[-1][1])

    hours = {key: inside(own) for key, own in {id(each.hours): each.hours for each in log.staff}.items()}
    people = {id(each.hours) for each in log.staff if each.kind == Agent.HUMAN}
    staffed = total_length(merged(window for key in people for window in hours[key]))
    for each in log.staff:
        busy = total_length(inside(merged(spans[each.id]) if each.busy is None else each.busy))
        own = total_length(hours[id(each.hours)])
        if whole := max(busy, min(own, staffed or own)):
            found.append((each, busy, whole))
    return found


def percentile(ordered: Sequence[float], percent: float) -> float:
    """Interpolated between the two nearest of the sorted values."""
    index, part = divmod((len(ordered) - 1) * percent / 100, 1)
    low, high = ordered[int(index)], ordered[min(len(ordered) - 1, int(index) + 1)]
    return low + part * (high - low)


def _of_cases(cases: Sequence[CaseRecord], percents: Sequence[int]) -> Measures:
    lateness = [own for case in cases if (own := _lateness(case))]
    late = [each for own in lateness for each in own]
    measures = {
        "jobs": len(cases),
        **_times("flow_time", [case.end - case.arrival for case in cases], percents),
    }
    starts = [max(0, (case.steps[0].start if case.steps else case.end) - case.arrival) for case in cases]
    still = [c.given_up - each.ready for c in cases for each in c.undone if each.ready is not None]
    measures |= _times("time_to_start", starts, percents) | _of_steps(list(_waits(cases)), percents, still)
    measures |= _times("lateness", [max(0, each) for each in late], ())
    measures |= _share("on_time", "on_time/", [each <= 0 for each in late])
    measures |= _share("jobs_on_time", "jobs_on_time/", [max(own) <= 0 for own in lateness])
    if money := [case.money for case in cases if case.money is not None]:
        measures |= {"money": sum(money), "money_per_job": statistics.fmean(money)}
    return measures


def _lateness(case: CaseRecord) -> list[int]:
    """Of each of its tasks that has a due time. One never done is late, and one still open may be."""
    late = [step.end - step.due for step in case.steps if step.due is not None and step.is_last]
    dues = [each.due for each in case.undone if each.due is not None]
    return late + [max(1, case.given_up - due) for due in dues if not case.is_open or due <= case.given_up]


def _waits(cases: Iterable[CaseRecord]) -> Iterator[tuple[StepRecord, int]]:
    """Each step, with the time since its case arrived or last had work in hand."""
    for case in cases:
        free = case.arrival
        for step in case.steps:
            yield step, step.start - free if step.start > free else 0
            free = max(free, step.end)


def _of_steps(
    steps: Sequence[tuple[StepRecord, int]], percents: Sequence[int], still: Sequence[int] = ()
) -> Measures:
    """`still` are the waits so far of the tasks that have not begun."""
    queued = [*(step.start - step.ready for step, _ in steps if step.ready is not None), *still]
    return _times("waiting", queued, percents) | _times("step_wait", [wait for _, wait in steps], percents)


def _reached(milestone: Milestone, cases: Sequence[CaseRecord]) -> dict[int, tuple[int, bool | None]]:
    """By the identity of each case that counts: its time to the milestone, and whether that was in time."""
    names, found = set(milestone.activities), {}
    cases = [case for case in cases if not milestone.jobs or case.pathway in milestone.jobs]
    leading_there = {c.pathway for c in cases if any(each.activity in names for each in c.steps)}
    leading_there |= {c.pathway for c in cases if any(each.activity in names for each in c.undone)}
    for case in cases:
        steps = [
            each for each in case.steps if each.activity in names and (each.is_last or not milestone.at_end)
        ]
        if steps:
            time = min(each.end for each in steps) if milestone.at_end else steps[0].start
            is_met = None if steps[0].due is None else time <= steps[0].due
        elif not names:
            time, is_met = case.end, max(late) <= 0 if (late := _lateness(case)) else None
        elif not case.done and case.pathway in leading_there:
            time, is_met = case.end, False
        else:
            continue
        if case.is_open and not steps:  # It counts only once it is sure to miss.
            dues = [e.due for e in case.undone if e.due is not None and (not names or e.activity in names)]
            limits = [case.arrival + milestone.within.seconds] if milestone.HasField("within") else dues
            if min(limits, default=math.inf) > case.given_up:
                continue
            is_met = False
        elif milestone.HasField("within"):
            is_met = bool(steps or case.done) and time - case.arrival <= milestone.within.seconds
        found[id(case)] = max(0, time - case.arrival), is_met
    return found


def _of_milestone(found: Sequence[tuple[int, bool | None]], percents: Sequence[int]) -> Measures:
    met = [is_met for _, is_met in found if is_met is not None]
    return _times("time", [time for time, _ in found], percents) | _share("service_level", "", met)


def _throughput(cases: Sequence[CaseRecord], period: Period) -> Measures:
    return {
        "throughput": sum(case.done and period.start <= case.end <= period.end for case in cases)
        / period.days
    }


def _of_staff(log: WorkLog, windows: list[Window], *, by_team: bool) -> Measures:
    loads, measures = busy_and_hours(log, windows), {}
    for kind, name in _KINDS.items():
        if own := [(busy, hours) for each, busy, hours in loads if each.kind == kind]:
            measures[f"{name}_utilisation"] = _utilisation(own)
    if by_team and (
        shares := [100 * busy / hours for each, busy, hours in loads if each.kind == Agent.HUMAN]
    ):
        measures["unfairness"] = max(shares) - min(shares)
    for name, own in _grouped((each.team, (busy, hours)) for each, busy, hours in loads if by_team).items():
        measures[prefix("team", name) + "utilisation"] = _utilisation(own)
    return measures


def _utilisation(loads: Sequence[tuple[int, int]]) -> float:
    return 100 * sum(busy for busy, _ in loads) / sum(hours for _, hours in loads)


def _times(name: str, seconds: list[int], percents: Sequence[int]) -> Measures:
    """Their mean and percentiles, in minutes."""
    if not (ordered := sorted(seconds)):
        return {}
    measures = {f"{name}_p{percent}": percentile(ordered, percent) / 60 for percent in percents}
    return {name: sum(ordered) / len(ordered) / 60} | measures


def _share(name: str, counts: str, met: Sequence[bool]) -> Measures:
    return {name: 100 * sum(met) / len(met), f"{counts}met": sum(met), f"{counts}of": len(met)} if met else {}


def _grouped(named: Iterable[tuple[str, Member]]) -> dict[str, list[Member]]:
    groups = defaultdict(list)
    for name, member in named:
        if name:
            groups[name].append(member)
    return groups if len(groups) <= MOST_GROUPS else {}


def _within(group: str, measures: Measures) -> Measures:
    return {group + name: value for name, value in measures.items()}
