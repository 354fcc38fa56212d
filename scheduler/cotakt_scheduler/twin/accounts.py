"""What was read from a log, measured in it and assumed, in words."""

import numpy as np

from cotakt.v1 import Agent
from cotakt_scheduler.formats.case_logs.log import CaseLog, moment
from cotakt_scheduler.support.wording import counted, listed, roughly
from cotakt_scheduler.twin.building import Draft
from cotakt_scheduler.twin.evidence import LEAST_CASES, Evidence
from cotakt_scheduler.twin.traces import DAY, Traces, is_unnamed

FEW_PEOPLE = 3
FEW = 30  # A mean of fewer is rough.


def reading(log: CaseLog, traces: Traces) -> list[str]:
    columns = ", ".join(f"{name}={' / '.join(headers)}" for name, headers in log.read_from.items())
    lines = [
        f"{counted(len(traces.tasks), 'task')} of {counted(len(traces.cases), 'case')}, from {traces.span}."
    ]
    lines += [f"Columns: {columns}."] * bool(columns) + log.remarks
    if traces.left_open:
        lines.append(
            f"{counted(traces.left_open, 'task')} ended long after other work had begun, and got the usual "
            "length."
        )
    if cut := (~traces.whole.has(traces.cases["arrival"])).sum():
        lines.append(
            f"{counted(int(cut), 'case')} arrived too near the log's first or last day to be whole, and do "
            "not count."
        )
    if traces.closed_days:
        days = [str(moment(day * DAY).date()) for day in traces.closed_days]
        lines.append(f"Nothing arrived on {listed(days)}, so the site is taken to have been closed.")
    return lines


def measured(evidence: Evidence, draft: Draft) -> list[str]:
    scenario, tasks, cases = draft.scenario, evidence.tasks, evidence.cases
    how = (
        f"on {counted(len(scenario.lists), 'booked list')}"
        if scenario.lists
        else "by weekday and time of day"
    )
    lines = [
        f"Arrivals {how}: {counted(len(cases), 'case')} on {counted(len(evidence.days), 'day')}, "
        f"{evidence.period}."
    ]
    if evidence.period != evidence.traces.whole:
        lines.append("Earlier weeks are left out, as cases then arrived at a clearly different rate.")
    steps = [step for kind in scenario.jobs for step in kind.steps]
    features = {
        "with branches": sum(len(step.then) > 1 for step in steps),
        "with rework": sum(bool(step.rework) for step in steps),
        "with a wait": sum(step.HasField("wait") for step in steps),
    }
    detail = "".join(f", {count} {name}" for name, count in features.items() if count)
    lines.append(
        f"Pathways and times, from {counted(len(tasks), 'task')}: "
        f"{counted(len(scenario.jobs), 'kind')} of case, {counted(len(steps), 'step')}{detail}."
    )
    for number, role in sorted(
        enumerate(evidence.staffing.roles), key=lambda each: (each[1].kind, each[1].id)
    ):
        if teams := [team for team in scenario.teams if draft.team_roles[team.id] == number]:
            places, seen = sum(team.count for team in teams), len(role.members)
            shifts = counted(len({team.each.shift_pattern for team in teams}), "shift")
            size = (
                f"{counted(places, 'place')} on {shifts}, filled by {seen:,} "
                f"{'people' if seen > 1 else 'person'}"
            )
            size = size if role.kind == Agent.HUMAN else counted(places, "unit")
            if any(team.people.HasField("stay_on") for team in teams):
                size += "; they begin tasks until the shift ends, and stay on to finish them"
            if change := evidence.changeovers.get(number):
                size += (
                    f"; a change of kind takes {roughly(change.seconds)} ({counted(change.logged, 'set-up')})"
                )
            if (gaps := evidence.turnovers.get(number)) is not None:
                size += (
                    f"; {roughly(gaps.mean())} pass between tasks though work is waiting ({len(gaps):,} gaps)"
                )
            lines.append(f"{role.id}: {size}.")
    if evidence.paces:
        lines.append("Teams clearly differ in pace, so they have `durationFactors`, with 1 for the quickest.")
    if any(evidence.rosters[role][shift].people < FEW_PEOPLE for role, shift in evidence.paces):
        lines.append(
            f"Some of those paces are of under {FEW_PEOPLE} people, and so are personal data. To leave them "
            "out "
            "before you share the scenario, give --no-paces."
        )
    if waited := tasks["wait"].sum():
        share = tasks["unexplained"].sum() / waited
        lines.append(
            f"A case waits {roughly(waited / len(cases))} on average. {1 - share:.0%} of that is for people "
            "or "
            f"equipment that are busy or off duty, and {share:.0%} is explained by neither."
        )
    return lines


def assumed(evidence: Evidence, draft: Draft, log: CaseLog) -> list[str]:
    traces, tasks, scenario = evidence.traces, evidence.tasks, draft.scenario
    lines = []
    if traces.usual_length > (traces.span.end - traces.span.start) / 3:
        lines.append(
            f"Cases last up to {roughly(round(traces.usual_length, -3))}, which is long beside the log. The "
            "longest are cut off or missing, so times in the system are too short. Give a longer log."
        )
    if evidence.period.days < 7:
        lines.append(
            "The fitted period is under a week, so the shifts are a guess. On the days of the week that it "
            "lacks, nobody comes or works."
        )
    elif len(evidence.days) < 21:
        lines.append(f"Each day of the week is like the few among these {len(evidence.days)} days.")
    if not traces.has_arrivals:
        lines.append(
            "No column gives arrivals, so a case arrives as its first task starts. Any wait before that is "
            "unknown."
        )
    if traces.unstarted:
        lines.append(
            f"The log has no starts for {listed(sorted(traces.unstarted))}. Each began when its case and its "
            "crew were both free, unless it would then be far longer than usual."
        )
    if not scenario.teams:
        lines.append(
            "The log names no people or equipment, so every wait is a fixed distribution and nothing queues."
        )
    elif evidence.rosters:
        lines.append(
            "People are on duty only from about their first task to their last. Those with no task are not "
            "seen."
        )
        lines.append(
            "People in a team are alike, and take the times that were logged. Nobody learns or tires."
        )
    if several := [f"{role.id} ({role.at_once})" for role in evidence.staffing.roles if role.at_once > 1]:
        lines.append(
            f"Some have several cases at once, so each of them counts as so many: {listed(several)}."
        )
    if (unnamed := is_unnamed(tasks, traces.uses).mean()) > 0.02:
        lines.append(f"{unnamed:.0%} of the tasks name nobody. They get the usual crew.")
    if "other" in (kinds := [kind.id for kind in scenario.jobs]) and len(kinds) > 1:
        lines.append(f'Cases with no kind, and kinds with under {LEAST_CASES} cases, are "other".')
    steps = traces.tasks[~traces.tasks["activity"].isin(traces.setups)]
    if dropped := evidence.period.has(steps["arrival"]).sum() - len(tasks):
        lines.append(f"{counted(int(dropped), 'task')} of rare activities are left out.")
    if odd := tasks["worked"].isna().sum():
        lines.append(f"{counted(int(odd), 'task')} took far longer than the rest, and set no time.")
    counts = tasks.groupby(["kind", "step"]).size()
    if rough := (counts < FEW).sum():
        lines.append(
            f"{rough} of the {len(counts)} steps rest on under {FEW} tasks each, so their times are rough."
        )
    if any(len(step.then) > 1 for kind in scenario.jobs for step in kind.steps):
        lines.append("Where a case goes next depends only on its kind and its last step.")
    if np.isnan(tasks["due"]).all():
        lines.append("The log has no due times, so nothing is late. Give steps a `due` to measure that.")
    if not log.time_zone:
        lines.append("Times are as the log writes them, with no time zone.")
    return [
        *lines,
        "Travel, breakdowns, shortages and set-ups that are not logged count as turnover or as waits.",
    ]
