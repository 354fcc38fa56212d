"""The question and the answer of a search for staffing, in sentences."""

import math
from collections.abc import Iterator

from cotakt.v1 import Findings, StaffingFindings
from cotakt_scheduler.simulation.arm_names import NEW_TEAMS
from cotakt_scheduler.simulation.staffing.grid import covers
from cotakt_scheduler.simulation.stopping import MOST_RUNS
from cotakt_scheduler.simulation.wording import name_and_unit, number, tolerance, weakest, with_interval
from cotakt_scheduler.support.wording import counted, listed

Option = StaffingFindings.Option
_MOST_CAUSES = 2


def question(found: StaffingFindings, aim: str) -> str:
    return f"What is the {'cheapest' if _is_priced(found) else 'least'} staffing with which {aim}?"


def answer(findings: Findings) -> Iterator[str]:
    found = findings.staffing
    if found.HasField("chosen"):
        yield from _choice(findings, found.options[found.chosen])
    elif not found.options:
        yield "The budget allowed no option to be run."
    elif found.open_count:
        yield "No option is sure to meet the aim."
        yield from _close_call(findings, "One that may is")
        yield from _present(findings)
    else:
        largest = found.options[-1]
        yield f"No option meets the aim. Even with {largest.label}, {_state(findings, largest)}."
        yield from _borderline(found, largest)
        yield from _causes(findings)
    yield from _reversal(findings)


def reached(level: Findings.Measure, value: Findings.Interval) -> str:
    """Such as '93% (91% to 95%) of jobs start "treat" within 1 h'."""
    name = name_and_unit(level)[0].removeprefix("the ").replace("jobs that ", "jobs ", 1)
    return f"{with_interval(value, '%')} of {name}"


def _is_priced(found: StaffingFindings) -> bool:
    return any(each.HasField("wages") for each in found.options)


def _state(findings: Findings, option: Option) -> str:
    level = weakest(option, findings)
    return reached(level, option.levels[level.name]) if level else f"the work cannot be done: {option.fault}"


def _choice(findings: Findings, chosen: Option) -> Iterator[str]:
    found, least = findings.staffing, "cheapest" if _is_priced(findings.staffing) else "least"
    sure = "that meets the aim"
    if found.open_count:
        sure = "that was found to meet the aim" if chosen.borderline else "that is sure to meet the aim"
    yield f"The {least} staffing {sure} is {chosen.label}."
    weakest_of = ", which is the weakest of the levels" if len(chosen.levels) > 1 else ""
    yield f"With it, {_state(findings, chosen)}{weakest_of}."
    yield from _borderline(found, chosen)
    yield from _against_present(findings, chosen)
    if found.open_count:
        yield from _close_call(findings, "Less may do, such as")
    elif cheaper := [each for each in found.options[: found.chosen] if _size(each) < _size(chosen)]:
        missing = [each for each in cheaper if each.verdict == StaffingFindings.MISSES] or cheaper
        best = max(missing, key=lambda each: _room(findings, each))
        likely = "likely " * any(each.borderline for each in missing)
        yield f"Less is {likely}not enough: with {best.label}, {_state(findings, best)}."
        if likely:
            yield f"At best, a smaller option passes the aim by under {tolerance(found)}."
    elif all(chosen.counts[each.team] == each.least for each in found.teams):
        yield "No smaller teams were searched."
    full = [each.team for each in found.teams if each.least < each.most == chosen.counts[each.team]]
    if full and len(found.teams) > 1:
        yield f"The choice is at the top of the range for {listed(full)}, so a wider range may do better."


def _borderline(found: StaffingFindings, option: Option) -> Iterator[str]:
    if option.borderline:
        other = "miss" if option.verdict == StaffingFindings.MEETS else "pass"
        yield f"That is borderline: in the long run it may {other} the aim, by at most {tolerance(found)}."


def _against_present(findings: Findings, chosen: Option) -> Iterator[str]:
    if len(findings.arms) == 1:
        yield "That is the staffing that the scenario has now."
        return
    if findings.arms[1].label != NEW_TEAMS:
        yield f"That means {findings.arms[1].label}."
    yield from _present(findings)
    if chosen.HasField("wages"):
        now, then = (arm.estimates["wages"].value.mean for arm in findings.arms)
        verb = "rise" if then > now else "fall"
        span = f"{verb} by {number(abs(then - now), 1)}, from {number(now, 1)} to {number(then, 1)}"
        yield f"Wages for the period would {span if round(then - now) else 'stay the same'}."


def _present(findings: Findings) -> Iterator[str]:
    own = findings.arms[0].estimates
    levels = [each for each in findings.measures if each.HasField("target") and each.name in own]
    level = min(levels, key=lambda each: own[each.name].value.mean - each.target)
    yield f"With the present teams, {reached(level, own[level.name].value)}."


def _close_call(findings: Findings, opening: str) -> Iterator[str]:
    found = findings.staffing
    cheaper = found.options[: found.chosen] if found.HasField("chosen") else found.options
    if unsure := [each for each in cheaper if each.verdict == StaffingFindings.UNSURE and each.levels]:
        likely = (each for each in unsure if _room(findings, each) >= 0)
        best = next(likely, None) or max(unsure, key=lambda each: _room(findings, each))
        yield f"{opening} {best.label}: there {_state(findings, best)}, which is too close to call."
        if (runs := _runs_to_settle(findings, best)) <= MOST_RUNS:
            yield f"About {number(runs)} runs of it, or a wider tolerance, might settle that."
    else:
        yield f"The search ended with {counted(found.open_count, 'option')} not yet ruled out."


def _runs_to_settle(findings: Findings, option: Option) -> float:
    """If its weakest level stays where it is. Intervals shrink with the square root of the runs."""
    level = weakest(option, findings)
    room = _room(findings, option)
    if not level or option.runs < 2 or not (allowed := abs(room) + findings.staffing.tolerance):
        return math.inf
    value = option.levels[level.name]
    error = value.mean - value.low if room >= 0 else value.high - value.mean
    return 10 * math.ceil(option.runs * max(2, (error / allowed) ** 2) / 10)


def _causes(findings: Findings) -> Iterator[str]:
    found = findings.staffing
    helping = [each for each in found.relaxations if each.gain.low > 0][:_MOST_CAUSES]
    for index, each in enumerate(helping):
        opening = "Next," if index else "What helps most:"
        yield f"{opening} with {each.label} as well, that level would be {with_interval(each.level, '%')}."
    if found.relaxations and not helping:
        yield "No single team, resource or change of hours that was tried clearly raises that level."
    if found.HasField("with_plenty"):
        level = found.with_plenty.level
        target = next(each.target for each in findings.measures if each.name == found.missed_level)
        cause = ", so the length of the work or the hours that are worked set a limit" * (level.high < target)
        yield f"With {found.with_plenty.label}, it would be {with_interval(level, '%')}{cause}."


def _reversal(findings: Findings) -> Iterator[str]:
    """Evidence against the assumption that the search rests on."""
    found = findings.staffing
    sure = [each for each in found.options if not each.borderline]
    judged = [([each.counts[sizes.team] for sizes in found.teams], each) for each in sure]
    meeting = [(tuple(counts), each) for counts, each in judged if each.verdict == StaffingFindings.MEETS]
    for counts, larger in judged:
        for own, smaller in meeting if larger.verdict == StaffingFindings.MISSES else ():
            if covers(tuple(counts), own):
                yield (
                    f"Take care: {larger.label} missed the aim, though {smaller.label} met it. "
                    "More can do worse here, so the search may have passed over a good option."
                )
                return


def _room(findings: Findings, option: Option) -> float:
    level = weakest(option, findings)
    return option.levels[level.name].mean - level.target if level else -100


def _size(option: Option) -> float:
    return option.wages if option.HasField("wages") else sum(option.counts.values())
