"""A study's findings as one page of HTML, with the answer first and the detail last."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import groupby

from cotakt.v1 import Findings
from cotakt_scheduler.simulation import answers, wording
from cotakt_scheduler.simulation.report.measure_sections import measure_sections, other_measures
from cotakt_scheduler.simulation.report.page import callout, items, page, paragraph, section, table
from cotakt_scheduler.simulation.report.staffing_sections import staffing_sections

_MOST_OPEN = 2  # With more arms, their runs are folded away, and left out of print.
_SIMULATED = (
    "These figures come from a simulation, not from the real site. They are as good as the assumptions "
    "listed below, and the intervals allow for chance alone."
)


def render(findings: Findings, sections: Sequence[Mapping[str, str]]) -> str:
    """`sections` has each arm's HTML about its first run, by heading."""
    runs = (
        _run(arm, own, is_open=len(findings.arms) <= _MOST_OPEN)
        for arm, own in zip(findings.arms, sections, strict=True)
    )
    inside = section(f"Inside one run, with seed {findings.seeds[0]}", *runs)
    cost = wording.COST_NOTE if findings.measure == "cost" and not findings.HasField("staffing") else ""
    body = [
        paragraph(findings.question, "question"),
        callout(findings.answer),
        callout(wording.broken(findings) + wording.undone(findings), "warning"),
        paragraph(" ".join(filter(None, [cost, answers.ending(findings), _SIMULATED])), "aside"),
        *measure_sections(findings, after_money=staffing_sections(findings)),
        _basis(findings),
        other_measures(findings),
        f'<div class="appendix">{inside}</div>' if inside else "",
    ]
    period = f" Period: {findings.period}." if findings.period else ""
    return page(findings.name or "Simulation", wording.heading(findings) + period, "".join(body))


def _basis(findings: Findings) -> str:
    changes = list(map(wording.capitalised, findings.changes)) or ["None."]
    if findings.field:
        values = ", ".join(dict.fromkeys(arm.value for arm in findings.arms))
        changes = [*changes[: len(findings.changes)], f"Compared: {findings.field} at {values}"]
    checked = [] if wording.broken(findings) else ["Every run was checked, and none broke a safety rule."]
    parts = {
        "Period": items([findings.period] if findings.period else []),
        "Changes to the scenario": items(changes),
        "Assumptions": _assumptions(findings),
        "Method": items([*wording.key(findings), *wording.notes(findings), *_method(findings), *checked]),
    }
    return section("What this rests on", *(section(name, own, level=3) for name, own in parts.items()))


def _assumptions(findings: Findings) -> str:
    rows: list[list[str]] = []
    for topic, own in groupby(findings.assumptions, lambda each: each.topic):
        rows += [
            [topic],
            *([each.text, "default" if each.is_default else "given", each.field] for each in own),
        ]
    listing = table(["Assumption", "Source", "Field"], rows, words=True)
    note = 'A "default" is one that the scenario did not ask for. Each field says where to change it.'
    return f'<div class="assumptions">{paragraph(note, "note")}{listing}</div>' if listing else ""


def _method(findings: Findings) -> list[str]:
    lines = []
    if len(findings.arms) > 1:
        lines.append(
            "Changes are taken run by run, on the same work, people and luck, so are surer than the means. "
            "Their intervals allow for the first column being too high or too low as well."
        )
    if len(findings.seeds) > 1:
        lines.append("A figure with no interval was the same in every run.")
    if findings.looks > 1:
        lines.append(
            f"The study could have stopped at any of {findings.looks} looks at its runs. "
            "The intervals are widened to allow for that."
        )
    if findings.staffing.options:
        lines.append("Lower bounds of service levels also allow for the number of options that were run.")
    if any(each.borderline for each in findings.staffing.options):
        lines.append(
            'A "likely" verdict goes by the mean. Its runs ended once the truth could be no more than '
            f"{wording.tolerance(findings.staffing)} on the other side of the aim."
        )
    return lines


def _run(arm: Findings.Arm, sections: Mapping[str, str], is_open: bool) -> str:
    parts = "".join(section(heading, content, level=3) for heading, content in sections.items())
    parts += section("What was learnt", items(arm.learnt), level=3)
    summary = f"<summary>With {escape(arm.label)}</summary>"
    return f"<details{' open' * is_open}>{summary}{parts}</details>" if parts else ""
