"""Figures and tables of findings as text, for the terminal and the report alike."""

import math
import re
from collections.abc import Iterable, Sequence

from cotakt.v1 import Findings, StaffingFindings
from cotakt_scheduler.simulation.arm_names import policy_name
from cotakt_scheduler.simulation.measure_names import described
from cotakt_scheduler.support.wording import counted

MONEY = ("wages", "money", "money_per_job")
WIDEST_RELATIVE = 9.0  # A change that may be a fall, or a tenfold rise, is given without its interval.
LARGEST_FALL = 0.99  # A fall that is not total is never rounded to one.
TOO_FEW = "too few runs"
_MOST_CAUSES = 5
_MEANINGS = {
    "rule": "a supervisor who sees the whole floor and gives the most urgent task to whoever is free",
    "informed-rule": "that supervisor, given the paces that Cotakt learns from the reports",
    "static": "a plan made once for each task, on standard times",
    "replan": "a live site that replans on each report, on standard times",
    "adaptive": "a live site that replans on each report and learns everyone's pace",
    "oracle": "a live site that is told everyone's true pace",
}
COST_NOTE = "Cost is not money but the site's objective, such as weighted hours of lateness. Lower is better."
_VERDICTS = {
    StaffingFindings.MEETS: "meets",
    StaffingFindings.MISSES: "misses",
    StaffingFindings.UNSURE: "unsure",
}


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def number(value: float, like: float | None = None) -> str:
    """Formats to about three significant figures, or with the decimals that `like` would get."""
    like = value if like is None else like
    decimals = 0 if float(like).is_integer() else max(0, min(2, 2 - math.floor(math.log10(abs(like)))))
    return f"{value * (1 + 1e-12):z,.{decimals}f}"  # Halves go up, so that differences add up.


def with_interval(interval: Findings.Interval, unit: str = "", *, signed: bool = False) -> str:
    """Such as "97.1 (91.0 to 99.2)". Bounds that are the mean's are left out."""
    values = [interval.mean, interval.low, interval.high] if interval.HasField("low") else [interval.mean]
    like = max(abs(interval.mean), (values[-1] - values[len(values) // 2]) / 2)
    like = max(like, 10.5) if signed and like >= 1 else like  # A change needs fewer figures.
    like += 1e-9 * (len(set(values)) > 1)  # So that a whole mean does not round its bounds away.
    mean, *bounds = (_signed(number(each, like), signed) + unit for each in values)
    return f"{mean} ({bounds[0]} to {bounds[1]})" if set(bounds) - {mean} else mean


def points(change: Findings.Interval, after: float, *, signed: bool = True) -> str:
    """Of a percentage that becomes `after`, such as "+2.5 (+0.3 to +4.7)". Unless `signed`, only its size.

    A bound that would take the percentage out of its range is left out, as in "+2.5 (at least +0.3)".
    Cutting the interval there would overstate what is known, since the starting value is unsure too.
    """
    has_low, has_high = _possible_bounds(change, after)
    if not signed and change.mean < 0:
        bounds = {"low": -change.high, "high": -change.low} if change.HasField("low") else {}
        change, has_low, has_high = Findings.Interval(mean=-change.mean, **bounds), has_high, has_low
    text = with_interval(change, signed=True).replace("+", "+" * signed)
    if (has_low and has_high) or not (parts := re.fullmatch(r"(.*) \((.*) to (.*)\)", text)):
        return text
    mean, low, high = parts.groups()
    return f"{mean} ({f'at least {low}' if has_low else f'at most {high}' if has_high else TOO_FEW})"


def percentages(change: Findings.Interval, sign: str = "+") -> str:
    """Such as "-23% (-33% to -12%)"."""
    values = [change.mean, change.low, change.high] if change.HasField("low") else [change.mean]
    decimals = int(max(map(abs, values)) < 0.05)
    mean, *bounds = (
        re.sub(r"^\+(0(\.0)?%)$", r"\1", f"{max(each, -LARGEST_FALL):{sign}z,.{decimals}%}")
        for each in values
    )
    return f"{mean} ({bounds[0]} to {bounds[1]})" if set(bounds) - {mean} else mean


def is_relative(estimate: Findings.Estimate, measure: Findings.Measure) -> bool:
    """Whether its change reads best as a percentage."""
    return estimate.HasField("relative_change") and (measure.name not in MONEY or _outruns_baseline(estimate))


def is_vague(estimate: Findings.Estimate, measure: Findings.Measure) -> bool:
    """Whether the interval of its change is too wide to tell a reader anything."""
    if is_relative(estimate, measure):
        return estimate.relative_change.high > WIDEST_RELATIVE and estimate.relative_change.low < 0
    if measure.HasField("most"):
        return not any(_possible_bounds(estimate.difference, estimate.value.mean))
    return _outruns_baseline(estimate)


def change(estimate: Findings.Estimate | None, measure: Findings.Measure) -> str:
    """From the first arm. Empty if there is none."""
    if not estimate or not (estimate.difference.mean or estimate.difference.low):
        return ""
    if is_relative(estimate, measure):
        text = percentages(estimate.relative_change)
    elif measure.HasField("most"):
        text = with_points(points(estimate.difference, estimate.value.mean), measure)
    else:
        text = with_interval(estimate.difference, signed=True)
    return f"{text.partition(' (')[0]} ({TOO_FEW})" if is_vague(estimate, measure) else text


def with_points(figure: str, measure: Findings.Measure) -> str:
    """A change of a percentage is in points."""
    value, bracket, bounds = figure.partition(" (")
    return value + " points" * measure.HasField("most") + bracket + bounds


def name_and_unit(measure: Findings.Measure) -> tuple[str, str]:
    """As in a sentence: such as "time in the system" and "min a job"."""
    match = re.fullmatch(r"(.*) \(([^()]*)\)", measure.label, re.DOTALL)
    name, unit = match.groups() if match else (measure.label, "")
    name = re.sub(r"(.*), (median|\w+ percentile)$", r"the \2 of \1", name[:1].lower() + name[1:])
    return name.replace("the median of ", "the median ", 1) + place(measure), unit


def full_label(measure: Findings.Measure) -> str:
    """With the part of the site that it is for."""
    return measure.label + place(measure)


def place(measure: Findings.Measure) -> str:
    """Such as " in the night shift"."""
    return "".join(f" in the {name} {kind}" for kind, name in sorted(measure.part.items()))


def distinct(findings: Findings, measures: Iterable[Findings.Measure]) -> list[Findings.Measure]:
    """The service levels first, and without the shares of due times that only repeat one before them."""
    kept, seen = [], set()
    for measure in sorted(measures, key=lambda each: not each.HasField("target")):
        runs = [
            tuple(arm.estimates[measure.name].runs) for arm in findings.arms if measure.name in arm.estimates
        ]
        if (
            measure.name == findings.measure
            or not measure.name.endswith("on_time")
            or tuple(runs) not in seen
        ):
            kept.append(measure)
        seen.add(tuple(runs))
    return kept


def table(
    arms: Sequence[Findings.Arm], measures: Sequence[Findings.Measure], *, changes: bool
) -> list[list[str]]:
    """The header, and a row for each measure. With `changes`, later arms have theirs from the first too."""
    rows = [[""], *([full_label(measure)] for measure in measures)]
    for index, arm in enumerate(arms):
        own = [arm.estimates.get(measure.name) for measure in measures]
        columns = [[capitalised(arm.label), *(with_interval(each.value) if each else "" for each in own)]]
        if changes and index:
            columns.append(["Change", *map(change, own, measures)])
        for row, *cells in zip(rows, *columns, strict=True):
            row += cells
    return rows


def weakest(option: StaffingFindings.Option, findings: Findings) -> Findings.Measure | None:
    """The service level that has the least room above its target."""
    levels = [each for each in findings.measures if each.name in option.levels]
    return min(levels, key=lambda each: option.levels[each.name].mean - each.target, default=None)


def tolerance(found: StaffingFindings) -> str:
    return f"{found.tolerance:g} point{'s' * (found.tolerance != 1)}"


def options_table(findings: Findings, shown: Sequence[StaffingFindings.Option]) -> list[list[str]]:
    """The header, and a row for each option of a search for staffing."""
    teams, priced = [each.team for each in findings.staffing.teams], shown[0].HasField("wages")
    levels = [each for each in findings.measures if each.HasField("target")]
    which = len(levels) > 1
    level = "Weakest level (%)" if which else "Service level (%)"
    rows = [[*teams, *["Wages"] * priced, level, *["Which"] * which, "Runs", "Verdict"]]
    for option in shown:
        measure = weakest(option, findings)
        cells = [with_interval(option.levels[measure.name]) if measure else "cannot do the work"]
        if which:
            cells.append(_short_name(measure, levels) if measure else "")
        money = [number(option.wages, like=1)] * priced
        counts = [str(option.counts[team]) for team in teams]
        verdict = "likely " * option.borderline + _VERDICTS[option.verdict]
        rows.append([*counts, *money, *cells, str(option.runs), verdict])
    return rows


def near_options(found: StaffingFindings, count: int) -> list[StaffingFindings.Option]:
    """Those whose costs are nearest to the chosen one's, most of them cheaper."""
    centre = found.chosen if found.HasField("chosen") else len(found.options)
    first = max(0, min(centre - count * 3 // 4, len(found.options) - count))
    return list(found.options[first : first + count])


def heading(findings: Findings) -> str:
    first, last, count = findings.seeds[0], findings.seeds[-1], len(findings.seeds)
    if count == 1:
        return f"Simulated: one run, with seed {first}."
    intervals = f"{100 * findings.confidence:g}% confidence intervals are in brackets"
    return f"Simulated: means of {counted(count, 'run')}, with seeds {first} to {last}. {intervals}."


def key(findings: Findings) -> list[str]:
    """The legend: what each policy is, and what the cost means."""
    policies = [name for name in dict.fromkeys(arm.policy for arm in findings.arms) if name in _MEANINGS]
    lines = [
        f'{capitalised(policy_name(name))} (the policy "{name}") is {_MEANINGS[name]}.' for name in policies
    ]
    return lines + [COST_NOTE] * any(each.name == "cost" for each in findings.measures)


def notes(findings: Findings) -> list[str]:
    """How the policies were set up."""
    noted = [arm for arm in findings.arms if arm.note]
    if len({(arm.policy, arm.note) for arm in noted}) == 1:
        return [f"{capitalised(policy_name(noted[0].policy))} was set to {noted[0].note}"]
    return [f"With {arm.label}, the rule was set to {arm.note}" for arm in noted]


def undone(findings: Findings) -> list[str]:
    """A sentence for each arm that gave up with tasks left."""
    return [
        f"With {arm.label}, the site never did these tasks: {', '.join(arm.undone_tasks)}. "
        + "".join(f"{each}. " for each in arm.undone_causes[:_MOST_CAUSES])
        + "Its costs are too low, as they do not count in full."
        for arm in findings.arms
        if arm.undone_tasks
    ]


def broken(findings: Findings) -> list[str]:
    return [
        f"Safety rule broken with {arm.label}: {each}" for arm in findings.arms for each in arm.violations
    ]


def _signed(figure: str, is_wanted: bool) -> str:
    return f"+{figure}" if is_wanted and figure.strip("0.") and not figure.startswith("-") else figure


def _possible_bounds(change: Findings.Interval, after: float) -> tuple[bool, bool]:
    """Whether the lower and the upper bound of a change keep a percentage within its range."""
    if not change.HasField("low"):
        return True, True
    before = after - change.mean
    return before + change.low > -1e-9, before + change.high < 100 + 1e-9


def _outruns_baseline(estimate: Findings.Estimate) -> bool:
    """Whether it may fall by more than the first arm's mean, as it can if that mean is too low."""
    return estimate.difference.low < min(0, estimate.difference.mean - estimate.value.mean) * (1 + 1e-9)


def _short_name(level: Findings.Measure, levels: Sequence[Findings.Measure]) -> str:
    milestone = dict(described(level.name).groups)["milestone"]
    is_one = len({each.label for each in levels}) == 1
    return ", ".join([milestone] * (not is_one) + list(level.part.values())) or "all shifts"
