"""The sections of a report that set the arms' measures side by side."""

import math
import re
from collections.abc import Collection, Iterator, Sequence

from cotakt.v1 import Findings
from cotakt_scheduler.simulation import wording
from cotakt_scheduler.simulation.report.charts import IntervalBar, bars, figure
from cotakt_scheduler.simulation.report.page import MOST_COLUMNS, grid, paragraph, section, table

Measures = Sequence[Findings.Measure]
_MOST_CHARTED = 4
_MAIN = re.compile(r"milestone/.*|(jobs_)?on_time|lateness|throughput|(flow_time|waiting)(_p\d+)?", re.DOTALL)
_CHARTED = ("on_time", "flow_time", "people_utilisation", "throughput", "waiting")
_PARTS = {  # By the kind of part: its heading, and the ends of the names of its measures, the foremost first.
    "shift": ("By shift of arrival", r"service_level|/on_time|/flow_time|/flow_time_p(9\d)|/waiting"),
    "pathway": ("By pathway", r"service_level|/on_time|/flow_time|/flow_time_p(9\d)|/throughput"),
    "team": ("By team", r"/utilisation"),
    "activity": ("By activity", r"/waiting|/waiting_p(9\d)|/duration"),
}
_MONEY_NOTES = {
    "wages": "Wages are for all rostered hours, busy or not.",
    "money": "Money spent is for the work itself: hours worked, overtime premiums and the costs of tasks.",
}


def measure_sections(findings: Findings, after_money: str) -> Iterator[str]:
    money = [each for each in findings.measures if each.name in wording.MONEY]
    notes = [_MONEY_NOTES[each.name] for each in money if each.name in _MONEY_NOTES]
    notes += ["The two overlap, so do not add them."] * (len(notes) > 1)
    note = f"{' '.join(notes)} Amounts are in the currency of the scenario's rates."
    if money:
        yield section("Money", paragraph(note, "note"), _tables(findings, money))
    elif findings.period:
        yield section("Money", paragraph("The scenario has no rates, so nothing is priced.", "aside"))
    yield after_money
    main = _main(findings)
    repeated = set() if any(each.name == "on_time" for each in main) else {"on_time", "/on_time"}
    yield section(
        "Service and times", _charts(findings, repeated), _tables(findings, main), _changes(findings, main)
    )
    for kind, (heading, wanted) in _PARTS.items():
        yield section(
            heading, _by_part(findings, kind, [end for end in wanted.split("|") if end not in repeated])
        )


def other_measures(findings: Findings) -> str:
    shown = {*wording.MONEY, *(each.name for each in _main(findings))}
    rest = [
        each
        for each in findings.measures
        if not each.part and each.name not in shown and not _MAIN.fullmatch(each.name)
    ]
    return section("Other measures", _tables(findings, rest))


def _main(findings: Findings) -> Measures:
    """The service levels, and then the deciding measure and the times."""
    main = [
        each
        for each in findings.measures
        if (not each.part and _MAIN.fullmatch(each.name))
        or (each.name == findings.measure and each.name not in wording.MONEY)
    ]
    return wording.distinct(findings, main)


def _tables(findings: Findings, measures: Measures) -> str:
    """One table, or several if the arms do not fit across a page."""
    arms, parts = findings.arms, []
    across = math.ceil(len(arms) / math.ceil(len(arms) / MOST_COLUMNS))  # So that none stands alone.
    for first in range(0, len(arms), across):
        head, *rows = wording.table(arms[first : first + across], measures, changes=len(arms) == 2)
        parts.append(table(head, rows))
    return "".join(parts)


def _changes(findings: Findings, main: Measures) -> str:
    """With more than two arms, the tables have no room for these."""
    if len(findings.arms) <= 2:
        return ""
    wages = [each for each in findings.measures if each.name == "wages"]
    shown = [*wages, *main][:MOST_COLUMNS]
    rows = [
        [
            wording.capitalised(arm.label),
            *(wording.change(arm.estimates.get(each.name), each) for each in shown),
        ]
        for arm in findings.arms[1:]
    ]
    heading = f"Changes from {findings.arms[0].label}"
    return section(heading, table(["", *map(wording.full_label, shown)], rows), level=3)


def _charts(findings: Findings, left_out: Collection[str]) -> str:
    if len(findings.arms) < 2:
        return ""
    measures = {each.name: each for each in findings.measures if each.name not in left_out}
    levels = [each.name for each in findings.measures if each.HasField("target") and not each.part]
    names = [name for name in dict.fromkeys([*levels, findings.measure, *_CHARTED]) if name in measures]
    return grid(_chart(findings, measures[name]) for name in names[:_MOST_CHARTED])


def _chart(findings: Findings, measure: Findings.Measure) -> str:
    rows = []
    for index, arm in enumerate(findings.arms):
        if estimate := arm.estimates.get(measure.name):
            value, label = estimate.value, wording.capitalised(arm.label)
            bounds = (value.low, value.high) if value.low < value.high else None
            rows.append(IntervalBar(label, value.mean, wording.number(value.mean), min(index, 1), bounds))
    return figure(wording.full_label(measure), bars(rows))


def _by_part(findings: Findings, kind: str, wanted: Sequence[str]) -> str:
    """A row for each part and arm, and a column for each of the foremost measures."""
    own = [each for each in findings.measures if list(each.part) == [kind]]
    labels = dict.fromkeys(each.label for end in wanted for each in own if re.search(f"{end}$", each.name))
    columns, names = list(labels)[:MOST_COLUMNS], {(each.part[kind], each.label): each.name for each in own}
    parts = dict.fromkeys(part for part, _ in names)

    def cell(arm: Findings.Arm, part: str, label: str) -> str:
        estimate = arm.estimates.get(names.get((part, label), ""))
        return wording.with_interval(estimate.value) if estimate else ""

    if not columns or (kind == "pathway" and len(parts) < 2):
        return ""
    arms = findings.arms
    if len(columns) == 1 and len(arms) <= MOST_COLUMNS:
        head = [columns[0], *(wording.capitalised(arm.label) for arm in arms)]
        return table(head, [[part, *(cell(arm, part, columns[0]) for arm in arms)] for part in parts])
    rows = []
    for part in parts:
        rows += [[part]] * (len(arms) > 1)
        for arm in arms:
            name = wording.capitalised(arm.label) if len(arms) > 1 else part
            rows.append([name, *(cell(arm, part, label) for label in columns)])
    return table(["", *columns], rows)
