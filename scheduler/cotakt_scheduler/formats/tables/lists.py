"""The kinds of cell that hold several things: crews, resources, weekdays and breaks."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cotakt.v1 import Break, Role, Shift
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.literals.instants import parse_time_of_day
from cotakt_scheduler.formats.literals.numbers import whole_number
from cotakt_scheduler.formats.literals.words import parse_choice
from cotakt_scheduler.formats.tables.cells import CellKind, Context, Roster, text_of
from cotakt_scheduler.formats.tables.grid import Cell
from cotakt_scheduler.formats.tables.names import NONE, parse_name, split_count, split_items

_PREFIXED = re.compile(r"(agent|skill) ?:(.+)", re.IGNORECASE | re.DOTALL)
_RANGE = re.compile(r"\s*(?:[-\u2013\u2014]|\bto\b)\s*")


def _read_crew(cell: Cell, context: Context) -> list[dict[str, Any]]:
    crew = []
    for count, item in map(split_count, split_items(text_of(cell))):
        prefixed = _PREFIXED.fullmatch(item)
        name = parse_name(prefixed[2] if prefixed else item)
        who = prefixed[1].lower() if prefixed else _agent_or_skill(name, context.team)
        crew.append({who: name, "count": None if count is None else whole_number(count)})
    return crew


def _agent_or_skill(name: str, team: Roster | None) -> str:
    if team is None:
        return "skill"
    if name in team.agents and name in team.skills:
        raise ValueError(f'{quote(name)} is both an agent and a skill; put "agent:" or "skill:" before it')
    if name in team.agents or name in team.skills:
        return "agent" if name in team.agents else "skill"
    advice = team.suggester.advice(name, 'add it to the agents, or put "skill:" before it')
    raise ValueError(f"{quote(name)} is neither an agent nor a skill that one has; {advice}")


def _write_crew(crew: Iterable[Role], context: Context) -> str:
    team, items = context.team or Roster(), []
    for role in crew:
        who = "agent" if role.HasField("agent") else "skill"
        name = getattr(role, who)
        clear = (name in team.agents, name in team.skills) == (who == "agent", who == "skill")
        count = f"{role.count} x " if role.HasField("count") else ""
        items.append(count + ("" if clear else f"{who}: ") + context.spell(name, listed=True))
    return ", ".join(items) or NONE


def _read_amounts(cell: Cell, _: Context) -> dict[str, int]:
    amounts = {}
    for count, item in map(split_count, split_items(text_of(cell))):
        if (name := parse_name(item)) in amounts:
            raise ValueError(f'{quote(name)} is listed twice; put an amount before it, such as "2 x"')
        amounts[name] = 1 if count is None else whole_number(count)
    return amounts


def _write_amounts(amounts: Mapping[str, int], context: Context) -> str:
    return ", ".join(
        (f"{amount} x " if amount != 1 else "") + context.spell(name, listed=True)
        for name, amount in sorted(amounts.items())
    )


def _read_days(cell: Cell, _: Context) -> list[int]:
    days = []
    for item in re.findall(r"[^\s,;/+&]+", _RANGE.sub("-", text_of(cell))):
        ends = ["mon", "sun"] if item.lower() == "daily" else item.split("-", 1)
        first, last = (parse_choice(ends[index], Shift.Day.DESCRIPTOR) for index in (0, -1))
        days += [(first - 1 + step) % 7 + 1 for step in range((last - first) % 7 + 1)]
    return days


def _write_days(days: Sequence[int], _: Context) -> str:
    names = [Shift.Day.Name(day)[:3].title() for day in days]
    if len(days) > 2 and list(days) == list(range(days[0], days[-1] + 1)):
        return f"{names[0]}-{names[-1]}"
    return ", ".join(names)


def _read_breaks(cell: Cell, _: Context) -> list[dict[str, str]]:
    breaks = []
    for item in split_items(text_of(cell)):
        if len(ends := _RANGE.split(item)) != 2:
            raise ValueError(f'{quote(item)} is not a break; write one such as "09:00-09:15"')
        breaks.append({"start": parse_time_of_day(ends[0]), "end": parse_time_of_day(ends[1])})
    return breaks


def _write_breaks(breaks: Iterable[Break], _: Context) -> str:
    return ", ".join(f"{pause.start}-{pause.end}" for pause in breaks)


CREW = CellKind(_read_crew, _write_crew)
AMOUNTS = CellKind(_read_amounts, _write_amounts)
DAYS = CellKind(_read_days, _write_days)
BREAKS = CellKind(_read_breaks, _write_breaks)
