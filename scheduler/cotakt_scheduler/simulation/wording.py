"""Findings in words, for the terminal and the report alike."""

import math
import operator
from collections.abc import Iterator

from cotakt.v1 import Findings

_MEANINGS = {
    "rule": "a supervisor who sees the whole floor and follows a dispatch rule, tuned to this scenario",
    "informed-rule": "that supervisor, given the paces that Cotakt learns from the reports",
    "static": "a plan made once for each task, on standard times",
    "replan": "Cotakt with learning switched off",
    "adaptive": "Cotakt, which replans on each report and learns everyone's pace from scratch",
    "oracle": "Cotakt, told everyone's true pace",
}
_COST = "Cost is the site's objective, such as weighted lateness, on what really happened. Lower is better."


def arm_name(findings: Findings, arm: Findings.Arm) -> str:
    return f"{arm.policy}, {findings.field.rpartition('.')[2]} {arm.value}" if findings.field else arm.policy


def undone(findings: Findings) -> list[str]:
    """A sentence for each arm that gave up with tasks left."""
    return [
        f"{arm_name(findings, arm)} never did these tasks: {', '.join(arm.undone_tasks)}. "
        "Its costs are too low, as they count as ending when the run was given up."
        for arm in findings.arms
        if arm.undone_tasks
    ]


def heading(findings: Findings) -> str:
    first, last, count = findings.seeds[0], findings.seeds[-1], len(findings.seeds)
    if count == 1:
        return f"Simulated: one run of each, with seed {first}."
    return f"Simulated: means of {count} runs, with seeds {first} to {last}, and 95% confidence intervals."


def key(findings: Findings) -> list[str]:
    """The legend: what each policy is, and what the cost means."""
    policies = dict.fromkeys(arm.policy for arm in findings.arms)
    lines = [f"{name} is {_MEANINGS[name]}." for name in policies if name in _MEANINGS]
    return lines + [_COST] * (findings.measures[0].name == "cost")


def notes(findings: Findings) -> list[str]:
    return [f"{arm_name(findings, arm)} was set to {arm.note}" for arm in findings.arms if arm.note]


def number(value: float, like: float | None = None) -> str:
    """Formats to about three significant figures, or with the decimals that `like` would get."""
    like = value if like is None else like
    decimals = 0 if float(like).is_integer() else max(0, min(3, 2 - math.floor(math.log10(abs(like)))))
    return f"{value:,.{decimals}f}"


def with_margin(interval: Findings.Interval) -> str:
    half = interval.high - interval.mean if interval.HasField("high") else 0
    like = max(abs(interval.mean), half) + 1e-9 * bool(half)
    return number(interval.mean, like) + (f" ± {number(half, like)}" if half else "")


def table(findings: Findings, changes: bool = True) -> list[list[str]]:
    """The header, and a row for each measure. With `changes`, later arms have theirs from the first too."""
    rows = [[""], *([measure.label] for measure in findings.measures)]
    for index, arm in enumerate(findings.arms):
        own = [arm.estimates.get(measure.name) for measure in findings.measures]
        columns = [[arm_name(findings, arm), *(with_margin(each.value) if each else "" for each in own)]]
        if changes and index:
            columns.append(["change", *map(_change, own)])
        for row, *cells in zip(rows, *columns, strict=True):
            row += cells
    return rows


def _change(estimate: Findings.Estimate | None) -> str:
    if (
        not estimate
        or not estimate.HasField("difference")
        or (text := with_margin(estimate.difference)) == "0"
    ):
        return ""
    return text if text.startswith("-") else f"+{text}"


def verdicts(findings: Findings) -> Iterator[str]:
    """How each arm differs from the first, in the foremost measure."""
    measure, first = findings.measures[0], findings.arms[0]
    what = measure.label.partition(" (")[0].lower()
    for arm in findings.arms[1:]:
        if measure.name not in arm.estimates or not arm.estimates[measure.name].HasField("difference"):
            continue
        change, base = arm.estimates[measure.name].difference, first.estimates[measure.name].value.mean
        mean, low, high = (
            f"{v / abs(base):+.0%}" if base else number(v) for v in (change.mean, change.low, change.high)
        )
        text = f"{arm_name(findings, arm)} against {arm_name(findings, first)}: {what} {mean}"
        if not change.HasField("low"):
            yield f"{text}, in a single run."
        else:
            unsure = " More runs are needed to tell them apart." if change.low < 0 < change.high else ""
            tally = _tally(arm.estimates[measure.name], first.estimates[measure.name], len(findings.seeds))
            yield f"{text} ({low} to {high}){tally}.{unsure}"
        yield from _unequal_limits(findings, first, arm)


def _unequal_limits(findings: Findings, *arms: Findings.Arm) -> Iterator[str]:
    """The price of a missed limit is a matter of judgement, so a difference in them is pointed out."""
    if all("limits_missed" in arm.estimates for arm in arms):
        fewer, more = sorted(arms, key=lambda arm: arm.estimates["limits_missed"].value.mean)
        least, most = (arm.estimates["limits_missed"].value.mean for arm in (fewer, more))
        if most >= least + 1:
            yield (
                f"The cost includes hard time limits: {arm_name(findings, more)} missed {number(most)} "
                f"in a run, and {arm_name(findings, fewer)} {number(least)}."
            )


def _tally(own: Findings.Estimate, first: Findings.Estimate, runs: int) -> str:
    """In how many runs an arm was lower, since one bad run can outweigh all others in a mean."""
    if not len(own.runs) == len(first.runs) == runs:
        return ""
    return f", and lower in {sum(map(operator.lt, own.runs, first.runs))} of {runs} runs"
