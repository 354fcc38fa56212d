"""Who could do each of some tasks, how long they would take, and until when they are at work."""

from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, NONE, Instance, Table
from cotakt_scheduler.solving.search.ranges import expand

UNKNOWN_SPREAD = 0.35  # Of a person's log time, where nothing is stated or learnt.
LEAST_REST = 2 * 3600  # Seconds. A shorter gap in someone's hours is a break, and a longer one ends a shift.
_MOST_WINDOWS = 12  # That are looked through for the end of a shift.
_KEYS = 1 << 31


class Candidates(NamedTuple):
    """A row for each task and each agent that could have a seat in it, in that order."""

    task: Table
    agent: Table
    pace: Table  # Its row of `factors` and `paces`, or NONE.
    work: Table  # Its seconds in the quickest mode that has a seat for it.
    spread: Table
    is_helper: Table  # It is a machine, and works on the task only together with people.


class Shifts(NamedTuple):
    """By agent, the shift in hand or else the next."""

    start: Table
    end: Table  # NEVER for one that has no end, or no other after it.
    next_start: Table


def candidates(instance: Instance, tasks: Table) -> Candidates:
    """`tasks` are numbers, in order."""
    rows, modes, seats, agents = instance.tasks[tasks], instance.modes, instance.seats, instance.agents
    owner, mode = expand(rows["modes_from"], rows["modes_to"])
    of_seat, seat = expand(modes["seats_from"][mode], modes["seats_to"][mode])
    of_member, member = expand(seats["members_from"][seat], seats["members_to"][seat])
    choice, agent = of_seat[of_member], instance.members["key"][member].astype(np.int64)
    has_people = np.bincount(choice, agents["human"][agent], len(mode)) > 0
    keys, pair = np.unique(owner[choice] * _KEYS + agent, return_inverse=True)
    standard, (owner, agent) = np.full(len(keys), np.inf), np.divmod(keys, _KEYS)
    np.minimum.at(standard, pair, modes["standard"][mode[choice]])
    own = _pace_rows(instance, rows["paces_from"], rows["paces_to"], owner, agent)
    usual = _pace_rows(instance, agents["factors_from"], agents["factors_to"], agent, rows["type"][owner])
    pace, is_human = np.where(own == NONE, usual, own), agents["human"][agent]
    factor = np.where(rows["started"][owner], 1.0, np.append(instance.factors["factor"], 1.0)[pace])
    spread = np.append(instance.paces["spread"], 0.0)[pace]
    return Candidates(
        tasks[owner],
        agent,
        pace,
        standard * factor,
        np.where(spread > 0, spread, UNKNOWN_SPREAD * is_human),
        ~is_human & (np.bincount(pair, ~has_people[choice], len(keys)) == 0),
    )


def _pace_rows(instance: Instance, firsts: Table, ends: Table, ranges: Table, keys: Table) -> Table:
    """For each of the `keys`, its row of `factors` within one of the ranges, or NONE."""
    owner, row = expand(firsts, ends)
    known, wanted = owner * _KEYS + instance.factors["key"][row], ranges * _KEYS + keys
    place = np.searchsorted(known, wanted)
    return np.where(np.append(known, NONE)[place] == wanted, np.append(row, NONE)[place], NONE)


def shifts(instance: Instance) -> Shifts:
    firsts, ends = instance.calendars["windows_from"], instance.calendars["windows_to"]
    calendar, row = expand(firsts, np.minimum(ends - 1, firsts + _MOST_WINDOWS))
    opens, closes = instance.windows["start"], instance.windows["end"]
    is_rest = opens[row + 1] - closes[row] >= LEAST_REST
    found = np.full((3, len(firsts)), NEVER)
    found[0, firsts < ends] = opens[firsts[firsts < ends]]
    np.minimum.at(found[1], calendar[is_rest], closes[row[is_rest]])
    np.minimum.at(found[2], calendar[is_rest], opens[row[is_rest] + 1])
    return Shifts(*found[:, instance.agents["calendar"]])
