"""What a run of a scenario takes for granted, whether the scenario says so or leaves it to a default."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from cotakt.v1 import Agent, JobKind, Scenario, Team
from cotakt_models.objective import with_default
from cotakt_models.validation.suggestions import quote
from cotakt_sim.scenarios import defaults
from cotakt_sim.scenarios.days import cases_within, days_of
from cotakt_sim.scenarios.distributions import mean_of
from cotakt_sim.scenarios.expansion import DAY, count_of, scale_of, size_of
from cotakt_sim.scenarios.routes import Routes


class Assumption(NamedTuple):
    topic: str
    text: str  # A sentence.
    field: str  # What changes it, as `--set` names it.
    is_default: bool  # Whether nobody asked for it.


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _length(seconds: float) -> str:
    unit, name = next(
        (each for each in ((DAY, "day"), (3600, "hour")) if seconds >= 2 * each[0]), (60, "minute")
    )
    return f"{seconds / unit:.3g} {name}{'s' * (seconds != unit)}"


# By field, the sentence for its value. The second is for a value that turns it off.
_Sentences = Mapping[str, tuple[Callable[[Any], str], str]]
_PEOPLE: _Sentences = {
    "absence": (lambda v: f"They miss {_percent(v)} of their shifts without notice.", "Nobody is absent."),
    "cover_after": (
        lambda v: f"An absent person's place is filled after {_length(v)}.",
        "An absent person's place is filled at once.",
    ),
    "talent_spread": (
        lambda v: f"Their practised times differ from person to person by about {_percent(v)}.",
        "All have the same talent.",
    ),
    "first_time": (lambda v: f"A first attempt takes {v:g} times the practised time.", "Nobody learns."),
    "experience": (
        lambda v: f"They have done each type of task about {v:,.0f} times before.",
        "They are new to the work.",
    ),
    "halving_repetitions": (lambda v: f"About {v:g} repetitions halve a newcomer's extra time.", ""),
    "forgetting": (lambda v: f"After {_length(v)} away from a type of task, half its practice is lost.", ""),
    "noise": (lambda v: f"Their times vary from task to task by about {_percent(v)}.", ""),
    "day_spread": (lambda v: f"Their pace varies from day to day by about {_percent(v)}.", ""),
    "mishaps": (lambda v: f"{_percent(v)} of tasks have a mishap, and take 50% to 100% longer.", ""),
    "fatigue": (lambda v: f"They are {_percent(v)} slower when worn out than when fresh.", "Nobody tires."),
    "stay_on": (
        lambda v: f"They stay up to {_length(v)} after a shift to finish a task that could pause.",
        "",
    ),
}
_ROBOTS: _Sentences = {
    "breakdown_interval": (
        lambda v: f"Each breaks down about every {_length(v)}, which spoils the task in hand.",
        "Nothing breaks down.",
    ),
    "repair": (lambda v: f"A repair takes about {_length(v)}.", ""),
    "noise": (lambda v: f"Times vary from task to task by about {_percent(v)}.", "Times do not vary."),
    "battery": (lambda v: f"Each leaves to charge, without warning, after {_length(v)} of work.", ""),
    "charge": (lambda v: f"That charge takes {_length(v)}.", ""),
}
_REPORTS: _Sentences = {
    "late": (lambda v: f"{_percent(v)} of the reports to a live site are late.", "No report is late."),
    "delay": (lambda v: f"They are late by {_length(v)} on average.", ""),
    "repeated": (lambda v: f"{_percent(v)} of reports come twice.", ""),
    "missing": (lambda v: f"{_percent(v)} of reports are never made.", ""),
}
# A field matters only while the other is on.
_NEEDS = dict.fromkeys(("experience", "halving_repetitions", "forgetting"), "first_time")
_NEEDS |= {"cover_after": "absence", "repair": "breakdown_interval", "charge": "battery", "delay": "late"}
_TRAITS = (
    (Agent.HUMAN, "People", "people"),
    (Agent.ROBOT, "Robots", "robots"),
    (Agent.EQUIPMENT, "Equipment", "equipment"),
)


def assumptions(scenario: Scenario) -> list[Assumption]:
    """Of a valid scenario. What cannot matter in it, such as the repair of no robots, is left out."""
    found = [*_period(scenario), *_staff(scenario), *_stated_variation(scenario)]
    for kind in scenario.jobs:
        found += _work(scenario, kind)
    reporting = defaults.reporting_of(scenario)
    found += _stated("Reports", "reporting", _REPORTS, reporting, scenario.reporting, scenario.plain)
    return [*found, *_costs(scenario)]


def _period(scenario: Scenario) -> Iterator[Assumption]:
    measuring, days = scenario.measuring, days_of(scenario)
    if scenario.jobs:
        followed = "" if scenario.stop_after.seconds else ", and each is followed to its end"
        text = f"Jobs arrive on {days} calendar day{'s' * (days > 1)}{followed}."
        yield Assumption("Period", text, "days", not scenario.days)
    if warm_up := measuring.warm_up.seconds:
        yield Assumption(
            "Period", f"The first {_length(warm_up)} are not measured.", "measuring.warmUp", False
        )
    elif scenario.jobs and not scenario.site.tasks:
        text = "The site starts empty and is measured at once, so the first waits are shorter than usual."
        yield Assumption("Period", text, "measuring.warmUp", not measuring.HasField("warm_up"))
    text = "Measures end with the last day of arrivals."
    if window := measuring.window.seconds:
        text = f"Measures cover {_length(window)}."
    elif stop := scenario.stop_after.seconds:
        text = f"A run and its measures stop after {_length(stop)}, whatever is still open."
    elif scenario.site.tasks:
        text = "Measures run until the site's own tasks are done, leaving out days with no work."
    yield Assumption("Period", text, "measuring.window", not window)
    if (scale := scale_of(scenario)) > 1:
        yield Assumption(
            "Period", f"Teams, resources and arrivals are {scale} times those given.", "scale", False
        )


def _staff(scenario: Scenario) -> Iterator[Assumption]:
    teams = [team for team in scenario.teams if size_of(team)]
    kinds = {each.kind for each in (*scenario.site.agents, *(team.each for team in teams))}
    for kind, topic, field in (each for each in _TRAITS if each[0] in kinds):
        sentences, own = (_PEOPLE, "people") if kind == Agent.HUMAN else (_ROBOTS, "robots")

        def traits(team: Team, kind: int = kind) -> Any:
            if kind == Agent.HUMAN:
                return defaults.people_of(scenario, team)
            return defaults.robots_of(scenario, team, kind == Agent.EQUIPMENT)

        usual = traits(Team())
        yield from _stated(topic, field, sentences, usual, getattr(scenario, field), scenario.plain)
        if kind == Agent.HUMAN and usual.absence and not usual.HasField("cover_after"):
            yield Assumption(topic, "An absent person's place stays empty.", "people.coverAfter", True)
        common = {each.text for each in _stated("", "", sentences, usual, usual, True)}
        for team in (team for team in teams if team.each.kind == kind):
            path, name = f"teams.{team.id}", f"Team {team.id}"
            stated = _stated(name, f"{path}.{own}", sentences, traits(team), getattr(team, own), False)
            yield from (each for each in stated if each.text not in common)
            if team.HasField("turnover"):
                mean = _length(mean_of(team.turnover))
                text = f"After each task or hold, a member takes no work for {mean} on average."
                yield Assumption(name, text, f"{path}.turnover.mean", False)
            if kind == Agent.HUMAN and not (team.each.shift_pattern or team.each.availability):
                text = "Its members are at work day and night, with no breaks."
                yield Assumption(name, text, f"{path}.each.shiftPattern", True)


def _stated_variation(scenario: Scenario) -> Iterator[Assumption]:
    agents = [*scenario.site.agents, *(team.each for team in scenario.teams)]
    sentences = {
        "duration_spreads": ("The spreads that agents state", "replace any other variation of their times"),
        "time_between_failures": (
            "The failures that machines state",
            "stop their work, whatever is said above",
        ),
    }
    for field, (subject, effect) in sentences.items():
        if any(each.name == field for agent in agents for each, _ in agent.ListFields()):
            text = (
                f"{subject} {effect if scenario.plain else 'bear on plans, and not on what really happens'}."
            )
            yield Assumption("Stated by the site", text, "plain", not scenario.plain)


def _stated(
    topic: str, path: str, sentences: _Sentences, traits: Any, given: Any, is_plain: bool
) -> Iterator[Assumption]:
    """`traits` are in force, of which `given` were asked for. A plain scenario asks for all to be off."""

    def value(name: str) -> float:
        own = getattr(traits, name)
        return 0 if name == "first_time" and own == 1 else float(getattr(own, "seconds", own))

    for name, (sentence, otherwise) in sentences.items():
        text = sentence(value(name)) if value(name) else otherwise
        if text and traits.HasField(name) and (name not in _NEEDS or value(_NEEDS[name])):
            is_asked = given.HasField(name) or (is_plain and not value(name))
            yield Assumption(
                topic, text, f"{path}.{traits.DESCRIPTOR.fields_by_name[name].json_name}", not is_asked
            )


def _work(scenario: Scenario, kind: JobKind) -> Iterator[Assumption]:
    topic, path, steps = f"Jobs: {kind.id}", f"jobs.{kind.id}", kind.steps
    if at_random := [each for each in kind.arrivals if not each.exact and count_of(each)]:
        daily = sum(count_of(each) * (len(set(each.days)) or 7) / 7 for each in at_random) * scale_of(
            scenario
        )
        text = (
            f"About {float(f'{daily:.3g}'):,g} a calendar day arrive at random, independently of each other."
        )
        yield Assumption(topic, text, f"{path}.arrivals", False)
    if kind.cases:
        count = len(cases_within(scenario, kind))
        text = f"Given cases that arrive in the scenario's days: {count:,} of {len(kind.cases):,}."
        yield Assumption(topic, text, f"{path}.cases", False)
    if kind.rush:
        text = f"{_percent(kind.rush)} are rush jobs, with half the time and three times the weight."
        yield Assumption(topic, text, f"{path}.rush", False)
    for first, second in Routes(kind).unstated_ties():
        text = f"A job has both {quote(steps[first].id)} and {quote(steps[second].id)}, or neither."
        yield Assumption(topic, text, f"{path}.steps.{steps[second].id}.goesWith", True)
    if any(step.then for step in steps):
        text = "Each branch is drawn afresh, whatever the job has been through and however busy the site is."
        yield Assumption(topic, text, f"{path}.steps", True)
    for step in (step for step in steps if step.rework):
        text = f"{_percent(step.rework)} of attempts at {quote(step.id)} fail and are made again."
        yield Assumption(topic, text, f"{path}.steps.{step.id}.rework", False)
    if fixed := [quote(step.id) for step in steps if not (step.spread or step.HasField("time"))]:
        text = f"Apart from who does it, every job needs the same time for {', '.join(fixed)}."
        yield Assumption(topic, text, f"{path}.steps", True)


def _costs(scenario: Scenario) -> Iterator[Assumption]:
    given = scenario.site.objective
    terms = [
        f"{weight:g} times " * (weight != 1) + field.name.replace("_", " ")
        for field, weight in with_default(given).ListFields()
        if weight and field.name not in ("exploration", "reassignment", "displacement")
    ]
    text = f"The cost is {' plus '.join(terms) or 'nothing'}."
    yield Assumption("Cost", text, "site.objective", with_default(given) != given)
    is_priced = scenario.HasField("missed_limit_cost")
    price = scenario.missed_limit_cost if is_priced else defaults.MISSED_LIMIT_COST
    text = f"A missed hard limit, such as a deadline, costs as much as {_length(price)} of lateness."
    yield Assumption("Cost", text, "missedLimitCost", not is_priced)
    if scenario.jobs:
        yield Assumption("Jobs", "No job gives up and leaves, however long it waits.", "jobs", True)
