"""What findings rest on: the period that was simulated, and the assumptions."""

from collections.abc import Iterator
from datetime import datetime

from cotakt.v1 import Findings, Scenario
from cotakt_scheduler.simulation.replications import Arm
from cotakt_scheduler.support.wording import roughly
from cotakt_sim.scenarios.assumptions import assumptions
from cotakt_sim.scenarios.days import zone_of

_STUDY = "This study"


def add_basis(findings: Findings, first: Arm) -> None:
    if period := first.results[0].period:
        findings.period = _period(first.scenario, *period)
        findings.assumptions.extend(
            Findings.Assumption(**each._asdict()) for each in assumptions(first.scenario)
        )
    findings.assumptions.extend(_own_assumptions(findings))


def _period(scenario: Scenario, start: int, end: int) -> str:
    zone = zone_of(scenario)
    first, last = (
        f"{moment:%a} {moment.day} {moment:%b %Y, %H:%M}"
        for moment in (datetime.fromtimestamp(each, zone) for each in (start, end))
    )
    warm_up = start - scenario.site.start_time.seconds
    before = f", after a warm-up of {roughly(warm_up)}" if warm_up > 1 else ", with no warm-up"
    return f"{first} to {last} ({zone.key}){before}"


def _own_assumptions(findings: Findings) -> Iterator[Findings.Assumption]:
    texts = []
    if any(each.name == "wages" for each in findings.measures):
        texts.append(
            "Wages are each hourly cost times the rostered hours of the period, without fixed breaks, "
            "whether busy, idle or off sick. A robot or machine with no shifts counts while people work."
        )
    if findings.HasField("staffing"):
        texts.append("A larger team never lowers a service level, so not every option had to be run.")
        texts.append("Someone who is added is like the others in their team, in skills, hours and practice.")
        if findings.arms[0].note:
            texts.append("Every option has the same dispatch rule, which was set for the present teams.")
    return (Findings.Assumption(topic=_STUDY, text=text, is_default=True) for text in texts)
