"""The options of `cotakt simulate` that put a question, as the parts of a study."""

import re
from collections.abc import Sequence

from cotakt.v1 import FieldChange, Milestone, Scenario, Staffing, Variation
from cotakt_models.validation.suggestions import Suggester, quote
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.formats.literals.durations import parse_duration

_LEVEL = re.compile(
    r"(?P<share>\d+(\.\d+)?) ?%( of (?P<jobs>.+?))??"
    r"( (are )?done| (?P<verb>start|finish) (?P<activities>.+?))?"
    r"( are)? (on time|(within|in) (?P<time>\d.*))",
    re.IGNORECASE,
)
_ALL_JOBS = {"all", "jobs", "all jobs", "orders", "patients", "cases"}
_EXAMPLES = '"95% on time" or "90% of major,minor start treat within 60 min"'
_SIZES = re.compile(r"(?P<least>\d{1,6})?(\.\.|-)(?P<most>\d{1,6})?")


def change(given: str) -> FieldChange:
    field, value = _split(given, "--set", "days=5")
    return FieldChange(field=field, value=value)


def variation(given: str | None) -> Variation | None:
    if given is None:
        return None
    field, values = _split(given, "--vary", "scale=1,2")
    return Variation(field=field, values=[value.strip() for value in values.split(",")])


def staffing(given: Sequence[str]) -> Staffing | None:
    """From such as "nurse=2..6,porter"."""
    teams = []
    for name, equals, text in (part.partition("=") for each in given for part in each.split(",")):
        sizes = _SIZES.fullmatch(text.strip())
        if equals and not sizes:
            raise refusal(f"{quote(text)} is no range of sizes; write it as in nurse=2..6", "--least")
        bounds = {key: int(value) for key, value in (sizes.groupdict() if sizes else {}).items() if value}
        teams.append(Staffing.TeamSizes(team=name.strip(), **bounds))
    return Staffing(teams=teams) if teams else None


def aim_at(scenario: Scenario, levels: Sequence[str]) -> None:
    """Makes these the scenario's only service levels, if there are any."""
    if not levels:
        return
    milestones = scenario.measuring.milestones
    for each in milestones:
        each.ClearField("share")
    for text in levels:
        milestone, taken = _milestone(text, scenario), {each.id for each in milestones}
        name = "-".join([*milestone.jobs, *milestone.activities]) or "done"
        names = [name, *(f"{name}-{number + 2}" for number in range(len(taken)))]
        milestone.id = next(each for each in names if each not in taken)
        milestones.append(milestone)


def nanoseconds(text: str, option: str, unit: int | None = None) -> int:
    try:
        return parse_duration(text, None, unit)
    except ValueError as error:
        raise refusal(str(error), option) from None


def _milestone(text: str, scenario: Scenario) -> Milestone:
    if not (match := _LEVEL.fullmatch(" ".join(text.split()))):
        raise refusal(f"cannot read {quote(text)}; write it as in {_EXAMPLES}", "--meet")
    if not 0 < (share := float(match["share"]) / 100) < 1:
        raise refusal(f"{match['share']}% cannot be shown by runs; aim above 0% and below 100%", "--meet")
    kinds = [kind.id for kind in scenario.jobs]
    types = [step.type or step.id for kind in scenario.jobs for step in kind.steps]
    is_all = match["jobs"] not in kinds and (match["jobs"] or "all").lower() in _ALL_JOBS
    milestone = Milestone(
        share=share,
        jobs=[] if is_all else _names(match["jobs"], kinds, "kind of job"),
        activities=_names(
            match["activities"], types + [each.type for each in scenario.site.tasks], "activity"
        ),
        at_end=(match["verb"] or "").lower() == "finish",
    )
    if match["time"]:
        milestone.within.FromNanoseconds(nanoseconds(match["time"], "--meet"))
    return milestone


def _names(given: str | None, known: Sequence[str], noun: str) -> list[str]:
    if given is None or given in known:
        return [given] if given else []
    names, known = [each.strip() for each in given.split(",")], list(dict.fromkeys(filter(None, known)))
    for name in names:
        if name not in known:
            advice = Suggester(known).advice(name, f"use one of {', '.join(known[:20]) or 'none'}")
            raise refusal(f"there is no {noun} {quote(name)}; {advice}", "--meet")
    return names


def _split(given: str, option: str, example: str) -> tuple[str, str]:
    field, _, value = given.partition("=")
    if not field.strip() or not value.strip():
        raise refusal(f"needs a field and a value, as in {example}", option)
    return field.strip(), value.strip()
