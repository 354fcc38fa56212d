"""Findings in words, for the terminal and the report alike."""

import math
from collections.abc import Iterator

from cotakt.v1 import Findings


def arm_name(findings: Findings, arm: Findings.Arm) -> str:
    return f"{arm.policy}, {findings.field.rpartition('.')[2]} {arm.value}" if findings.field else arm.policy


def heading(findings: Findings) -> str:
    first, last, count = findings.seeds[0], findings.seeds[-1], len(findings.seeds)
    if count == 1:
        return f"Simulated: one run of each, with seed {first}."
    return f"Simulated: means of {count} runs, with seeds {first} to {last}, and 95% confidence intervals."


def number(value: float, like: float | None = None) -> str:
    """To about three figures, or to the decimals that another value gets."""
    like = value if like is None else like
    decimals = 0 if float(like).is_integer() else max(0, min(3, 2 - math.floor(math.log10(abs(like)))))
    return f"{value:,.{decimals}f}"


def with_margin(interval: Findings.Interval) -> str:
    half = interval.high - interval.mean if interval.HasField("high") else 0
    like = max(abs(interval.mean), half) + 1e-9 * bool(half)
    return number(interval.mean, like) + (f" ± {number(half, like)}" if half else "")


def table_rows(findings: Findings) -> Iterator[list[str]]:
    for measure in findings.measures:
        own = [arm.estimates.get(measure.name) for arm in findings.arms]
        yield [measure.label, *(with_margin(estimate.value) if estimate else "" for estimate in own)]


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
            yield f"{text} ({low} to {high}).{unsure}"
