"""Policies, team sizes and changes of a scenario in words that follow "with", such as "a second cobot"."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from cotakt.v1 import Agent, Scenario, Team
from cotakt_scheduler.formats.documents.encoding import encode
from cotakt_scheduler.support.wording import length
from cotakt_sim.scenarios.expansion import size_of

NEW_TEAMS = "the new teams"
_POLICIES = {
    "rule": "the dispatch rule",
    "informed-rule": "the rule with learnt paces",
    "static": "a fixed plan",
    "replan": "Cotakt without learning",
    "adaptive": "Cotakt",
    "oracle": "Cotakt with true paces",
    "central": "no outage",
    "fleet": "the learned policy",
    "silent": "the silent policy",
    "auction": "the auction",
    "nearest": "the nearest robot",
    "plan": "the last plan",
    "halt": "halting",
}
_ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_KINDS: dict[int, tuple[str, str]] = {
    Agent.HUMAN: ("person", "people"),
    Agent.ROBOT: ("robot", "robots"),
    Agent.EQUIPMENT: ("machine", "machines"),
}
# Ids that are English nouns for an agent. Others, such as "night" or "R1", cannot be counted as they are.
_NOUN = re.compile(
    r"([a-z]+[-_ ])*([a-z]{3,}(er|or|ist|ian|ant|ent|ice|eon|ee)|[a-z]*(bot|nurse|cart|hire|clerk|machine))s?"
)
_THING = re.compile(  # These would name a place if they were people's.
    r"([a-z]+[-_ ])*(agv|bay|bed|chair|crane|cubicle|forklift|lathe|oven|room|theatre|trolley|truck|van)s?"
)
_NOT_NOUNS = re.compile(r".*(ment|floor|door|office|service|winter|summer|other|center|ward|plant)s?")
_PHRASES = {
    "scale": "{} times the size",
    "days": "{} days of arrivals",
    "site.resources.*.capacity": "a capacity of {} for {name}",
    "jobs.*.arrivals.*.count": "{} arrivals of {name}",
    "teams.*.each.shiftPattern": "{name} on the shift {}",
    "teams.*.each.hourlyCost": "{name} at {} an hour",
}
_SHARES = {"absence", "mishaps", "rush", "rework", "share", "loss"}
_UNSPOKEN = {"site", "teams", "each", "jobs", "steps", "modes", "resources", "agents", "settings"}


def policy_name(policy: str) -> str:
    return _POLICIES.get(policy, f"the policy {policy}")


def members(team: Team, count: int) -> str:
    """Such as "3 day-nurses", "no cobot" or "2 people in night"."""
    one, several, place = _nouns(team)
    return f"{count or 'no'} {several if count > 1 else one}{place}"


def resized(team: Team, before: int, after: int) -> str:
    """Such as "a second cobot" or "one nurse fewer"."""
    (one, several, place), change = _nouns(team), after - before
    if not (before and after and change):
        return members(team, after)
    if change == 1:
        return (
            f"a {_ORDINALS[before - 1]} {one}{place}"
            if before <= len(_ORDINALS)
            else f"one more {one}{place}"
        )
    if change == -1:
        return f"one {one} fewer{place}"
    return f"{change} more {several}{place}" if change > 0 else f"{-change} {several} fewer{place}"


def value_names(field: str, values: Sequence[str], scenarios: Sequence[Scenario]) -> list[str]:
    """A name for each of the scenarios, which differ in one field. Later ones are set against the first."""
    steps, first = field.split("."), scenarios[0]
    if len(steps) == 3 and steps[::2] == ["teams", "count"]:
        index = _index(first.teams, steps[1])
        team, sizes = first.teams[index], [size_of(each.teams[index]) for each in scenarios]
        return [resized(team, sizes[0], size) for size in sizes]
    return [_setting(steps, value) for value in values]


def change_text(field: str, value: str, before: Scenario, after: Scenario) -> str:
    """Such as "10% absence (people.absence was 0.03)"."""
    name = value_names(field, [value, value], [before, after])[1]
    old = next(_replaced(encode(before), encode(after)), None)
    if isinstance(old, str) and re.fullmatch(r"\d+s", old):
        old = length(int(old[:-1]))
    was = "was left to its default" if old is None else f"was {old}"
    return f"{name} ({field} {'had that value already' if before == after else was})"


def _nouns(team: Team) -> tuple[str, str, str]:
    """The singular, the plural, and what follows either."""
    name = team.id.lower()
    is_thing = team.each.kind != Agent.HUMAN and _THING.fullmatch(name)
    if is_thing or (_NOUN.fullmatch(name) and not _NOT_NOUNS.fullmatch(name)):
        one = team.id.removesuffix("s")
        return one, f"{one}s", ""
    return *_KINDS.get(team.each.kind, ("agent", "agents")), f" in {team.id}"


def _index(teams: Sequence[Team], step: str) -> int:
    ids = [team.id for team in teams]
    return ids.index(step) if step in ids else int(step)


def _setting(steps: list[str], value: str) -> str:
    path = ".".join([*steps[:-1], re.sub(r"_(.)", lambda match: match[1].upper(), steps[-1])])
    for pattern, phrase in _PHRASES.items():
        if match := re.fullmatch(re.escape(pattern).replace(r"\*", r"([^.]+)"), path):
            text = phrase.format(value, name=match[1] if match.groups() else "")
            return {"1 times the size": "the present size", "1 days of arrivals": "1 day of arrivals"}.get(
                text, text
            )
    *owners, last = [step for step in steps[:-1] if step not in _UNSPOKEN and not step.isdigit()] + steps[-1:]
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", last).lower()
    place = f" for {' '.join(owners)}" if owners and owners != ["people"] else ""
    if last in _SHARES and re.fullmatch(r"\d*\.?\d+", value):
        return f"{100 * float(value):g}% {words}{place}"
    return f"{words} {value}{place}"


def _replaced(before: Any, after: Any) -> Iterator[object]:
    """The plain values in one encoded message that differ in another."""
    if isinstance(before, dict):
        for name, own in before.items():
            yield from _replaced(own, after.get(name) if isinstance(after, dict) else None)
    elif isinstance(before, list):
        for pair in zip(before, after or (), strict=False):
            yield from _replaced(*pair)
    elif before != after:
        yield before
