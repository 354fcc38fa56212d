"""What findings rest on: the period that was simulated, and the assumptions."""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime

from cotakt.v1 import Findings, Scenario, Shift
from cotakt_models.defaults import capacity_of
from cotakt_scheduler.simulation.arm_names import members
from cotakt_scheduler.simulation.replications import Arm
from cotakt_scheduler.simulation.wording import capitalised
from cotakt_scheduler.support.wording import counted, listed, roughly
from cotakt_sim.fleet.contract import outages_of, radio_of
from cotakt_sim.scenarios.assumptions import Assumption, assumptions
from cotakt_sim.scenarios.days import zone_of
from cotakt_sim.scenarios.expansion import size_of

_OUTAGES, _SITE, _STUDY = "Outages", "Staff and resources", "This study"
_MOST_LISTED = 40  # Teams.


def add_basis(findings: Findings, arms: Sequence[Arm]) -> None:
    first = arms[0]
    if period := first.results[0].period:
        findings.period = _period(first.scenario, *period)
        has_reports = any(arm.policy != "rule" for arm in findings.arms)  # The rule sees the floor itself.
        for each in [*_site(first.scenario), *_of_all([arm.scenario for arm in arms])]:
            if has_reports or not each.field.startswith("reporting."):
                findings.assumptions.add(**each._asdict())
    elif first.scenario.HasField("fleet"):
        for each in _of_outages(first.scenario):
            findings.assumptions.add(**each._asdict())
    findings.assumptions.extend(_own_assumptions(findings))


def _of_all(scenarios: Sequence[Scenario]) -> list[Assumption]:
    """The first one's, and those that matter only in another, such as the breakdowns of a first robot."""
    found = assumptions(scenarios[0])
    for scenario in scenarios[1:]:
        known = {(each.topic, each.field) for each in found}
        found += [each for each in assumptions(scenario) if (each.topic, each.field) not in known]
    topics = list(dict.fromkeys(each.topic for each in found))
    return sorted(found, key=lambda each: topics.index(each.topic))


def _of_outages(scenario: Scenario) -> Iterator[Assumption]:
    """Such a study measures whole runs, in which robots report without fault."""
    fleet, radio = scenario.fleet, radio_of(scenario.fleet)
    for start, end in outages_of(fleet):
        span = "for good" if math.isinf(end) else f"for {roughly(end - start)}"
        text = f"The service is down {span}, from {roughly(start)} after the start."
        yield Assumption(_OUTAGES, text, "fleet.outages", not fleet.outages)
    text = f"Robots hear each other within {radio.range:g} m, and lose {radio.loss:.0%} of messages."
    yield Assumption(_OUTAGES, text, "fleet.radio", not fleet.HasField("radio"))
    if fleet.layout:
        yield Assumption(
            _OUTAGES, "The site and its jobs are made up anew for each run.", "fleet.layout", False
        )
    else:
        yield from _site(scenario)
        yield from (e for e in assumptions(scenario) if not e.field.startswith(("measuring.", "reporting.")))


def _site(scenario: Scenario) -> Iterator[Assumption]:
    site = scenario.site
    hours = {each.id: "; ".join(map(_shift, each.shifts)) for each in site.shift_patterns}
    for team in scenario.teams[:_MOST_LISTED]:
        parts = [capitalised(members(team, size_of(team))), hours.get(team.each.shift_pattern, "")]
        parts += [f"at {team.each.hourly_cost:,.10g} an hour each"] * bool(team.each.hourly_cost)
        yield Assumption(_SITE, ", ".join(filter(None, parts)) + ".", f"teams.{team.id}", False)
    if len(scenario.teams) > _MOST_LISTED:
        yield Assumption(
            _SITE, f"{counted(len(scenario.teams) - _MOST_LISTED, 'more team')}.", "teams", False
        )
    if site.agents:
        text = f"{counted(len(site.agents), 'named agent')}: {listed([each.id for each in site.agents])}."
        yield Assumption(_SITE, text, "site.agents", False)
    if capacities := [f"{capacity_of(each)} of {each.id}" for each in site.resources]:
        yield Assumption(_SITE, f"Resources: {listed(capacities)}.", "site.resources", False)


def _shift(shift: Shift) -> str:
    days = sorted(set(shift.days))
    names = [Shift.Day.Name(day)[:3].title() for day in days]
    is_a_span = len(days) > 2 and days[-1] - days[0] == len(days) - 1
    when = "daily" if len(days) in (0, 7) else f"{names[0]} to {names[-1]}" if is_a_span else listed(names)
    return f"{when} from {shift.start} to {shift.end}"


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
