"""A study's findings as one page of HTML that needs no network and no script."""

from collections.abc import Mapping, Sequence
from html import escape
from importlib import resources
from string import Template

from cotakt.v1 import Findings
from cotakt_scheduler.simulation import wording
from cotakt_scheduler.simulation.report.charts import IntervalBar, bars, figure

MOST_CHARTED = 12


def render(findings: Findings, sections: Sequence[Mapping[str, str]]) -> str:
    """`sections` has each arm's HTML about its first run, by heading."""
    names = [wording.arm_name(findings, arm) for arm in findings.arms]
    broken = [
        f"{name}: {each}" for name, arm in zip(names, findings.arms, strict=True) for each in arm.violations
    ]
    page = (resources.files(__name__) / "page.html").read_text(encoding="utf-8")
    return Template(page).substitute(
        title=escape(findings.name or "Simulation"),
        heading=escape(wording.heading(findings) + (f" Varied: {findings.field}." if findings.field else "")),
        verdicts=_items([*wording.undone(findings), *wording.verdicts(findings)]),
        key="".join(f"<p>{escape(line)}</p>" for line in wording.key(findings)),
        safety=f'<div class="broken">Safety rules were broken.{_items(broken)}</div>'
        if broken
        else '<p class="safe">Every run was checked, and none broke a safety rule.</p>',
        charts="".join(_chart(findings, names, measure) for measure in findings.measures[:MOST_CHARTED]),
        table=_table(findings),
        notes=_items(wording.notes(findings)),
        seed=findings.seeds[0],
        runs="".join(
            _run(name, arm, own, is_open=len(names) <= 2 or bool(arm.learnt))
            for name, arm, own in zip(names, findings.arms, sections, strict=True)
        ),
    )


def _items(lines: Sequence[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>" if lines else ""


def _chart(findings: Findings, names: list[str], measure: Findings.Measure) -> str:
    rows = []
    for colour, (name, arm) in enumerate(zip(names, findings.arms, strict=True)):
        if estimate := arm.estimates.get(measure.name):
            value = estimate.value
            bounds = (value.low, value.high) if value.HasField("low") else None
            rows.append(IntervalBar(name, value.mean, wording.with_margin(value), colour, bounds))
    return figure(measure.label, bars(rows))


def _table(findings: Findings) -> str:
    (_, *names), *body = wording.table(findings)
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in names)
    rows = ""
    for label, *cells in body:
        values = "".join(f"<td>{escape(cell)}</td>" for cell in cells)
        rows += f'<tr><th scope="row">{escape(label)}</th>{values}</tr>'
    return f"<table><thead><tr><td></td>{head}</tr></thead><tbody>{rows}</tbody></table>"


def _run(name: str, arm: Findings.Arm, sections: Mapping[str, str], is_open: bool) -> str:
    parts = "".join(f"<h3>{escape(heading)}</h3>{content}" for heading, content in sections.items())
    learnt = f"<h3>What was learnt</h3>{_items(arm.learnt)}" if arm.learnt else ""
    return f"<details{' open' * is_open}><summary>{escape(name)}</summary>{parts}{learnt}</details>"
