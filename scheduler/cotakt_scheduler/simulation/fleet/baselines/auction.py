"""A consensus-based auction over the radio, after Choi, Brunet and How's single-assignment one (CBAA).

Each agent bids its time of arrival for the best seat that it can win. Agents agree on jobs and bids by
keeping the newest record of each, and the lowest bids hold the seats. Records go out when they change and
are repeated against loss; those near enough to matter may be passed on.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from cotakt_models.fleet.memory import Memory, PatrolSettings
from cotakt_models.fleet.percepts import (
    AGE,
    DURATION,
    NOWHERE,
    TICK,
    Array,
    FleetAction,
    FleetSetup,
    Inbox,
    Percept,
)
from cotakt_models.kernel_cache import cached

_RECORD_BYTES, _BID_FLAG, _NO_PLACE, _NEVER = 4, 128, 255, 2**40
# The columns of a record. One of a job has its seats, in base 3 by kind, and its age and length, four bits
# each. One of a bid has its place and arrival. Times are in ticks.
_WHAT, _DETAIL, _STAMP, _DUE, _APPEARED = range(5)
_AGE_STEP, _LENGTH_STEP = 8, 2


class Tuning(NamedTuple):
    """Times are in ticks. The defaults are the best that `tests.benchmarks.fleet_tuning` found."""

    repeat: float = 16  # Between repeats of its own bid, and of a job in sight.
    echo: float = 2  # Before a change is sent a second time, or 0 for never.
    relay: float = 0  # Metres within which news of a place is passed on.
    expiry: float = 48  # After which a bid that was not repeated lapses.
    switch_margin: float = 2  # What another job must save to be preferred.
    margin: float = 2  # By which a bid must beat a standing one.
    partner_wait: float = 10  # The wait expected for a partner who has not bid.
    partner_bonus: float = 6  # The bonus for a job that a partner has bid for.
    length_weight: float = 0.3
    age_weight: float = 0.0
    horizon: float = 10  # How long before its work ends an agent bids for more.
    drift: float = 6  # By which its arrival must change to be sent again.


PATROL = PatrolSettings(max_idle=480)  # Tuned likewise.


class Auction:
    def __init__(
        self, setup: FleetSetup, tuning: Tuning | None = None, patrol: PatrolSettings = PATROL
    ) -> None:
        self._setup, self.memory = setup, Memory(setup, patrol)
        self._tuning = Tuning(*map(float, tuning or Tuning()))
        count, self._places = setup.places.shape[:2]
        # An agent's table has a record for each place, then one for each teammate.
        self._tables = np.zeros((count, self._places + setup.roster.shape[1], 5), np.int64)
        self._tables[:, self._places :, _WHAT] = _NO_PLACE
        self._tables[..., _STAMP], self._tables[..., _DUE] = -1, _NEVER

    def act(self, percept: Percept) -> FleetAction:
        setup, memory, tables, tuning = self._setup, self.memory, self._tables, self._tuning
        now, count = round(percept.time / TICK), len(tables)
        memory.observe(percept)
        _merge_messages(tables, percept.inbox, memory.distance, now, tuning)
        _merge_sightings(tables, percept.seen, percept.sightings, now)
        arrival = memory.arrival() / TICK
        allowed = memory.allowed() & (percept.busy <= tuning.horizon * TICK)[:, None]
        target = np.full(count, NOWHERE)
        _bid(tables, setup.roster, setup.number, np.ceil(arrival), allowed, now, tuning, target)
        data, length = np.zeros((count, setup.byte_budget), np.uint8), np.zeros(count, np.int64)
        _write_messages(tables, setup.number, percept.seen, now, tuning, data, length)
        return FleetAction(memory.set_target(target), data, length)


@cached
@njit
def _merge_messages(tables: Array, inbox: Inbox, distance: Array, now: int, tuning: Tuning) -> None:
    places = distance.shape[1]
    for message in range(len(inbox.listener)):
        agent = inbox.listener[message]
        for at in range(0, inbox.length[message], _RECORD_BYTES):
            flags, what = int(inbox.data[message, at + 1]), int(inbox.data[message, at + 2])
            is_bid, detail = flags >= _BID_FLAG, int(inbox.data[message, at + 3])
            index, stamp = int(inbox.data[message, at]) + is_bid * places, now - 1 - flags % _BID_FLAG
            record = tables[agent, index]
            if stamp > record[_STAMP]:
                place = (record[_WHAT] if what == _NO_PLACE else what) if is_bid else index
                is_near = place != _NO_PLACE and distance[agent, place] < tuning.relay
                if what != record[_WHAT]:
                    record[_DUE] = now if is_near else _NEVER
                elif not is_bid and record[_DUE] < _NEVER:
                    record[_DUE] = max(record[_DUE], now + int(tuning.repeat))  # Another has just sent it.
                record[_WHAT], record[_STAMP] = what, stamp
                record[_DETAIL] = now - 1 + detail if is_bid else detail % 16
                record[_APPEARED] = now - detail // 16 * _AGE_STEP
            elif not is_bid and what != record[_WHAT] and stamp < record[_STAMP] - 1:
                record[_DUE] = now  # The sender is out of date.
            if is_bid and what != _NO_PLACE:
                job = tables[agent, what]
                if job[_WHAT] == 0 and job[_STAMP] >= stamp:
                    job[_DUE] = now  # It bids for a job that has gone.


@cached
@njit
def _merge_sightings(tables: Array, seen: Array, sightings: Array, now: int) -> None:
    for agent in range(len(tables)):
        for place in range(seen.shape[1]):
            if seen[agent, place]:
                record, job = tables[agent, place], sightings[agent, place]
                seats = int(job[0] + 3 * job[1] + 9 * job[2] + 27 * job[3])
                if seats != record[_WHAT] or (seats and record[_DUE] == _NEVER and record[_STAMP] < now - 8):
                    record[_DUE] = now
                record[_WHAT], record[_STAMP], record[_APPEARED] = seats, now, now - int(job[AGE] / TICK)
                record[_DETAIL] = min(15, round(job[DURATION] / TICK / _LENGTH_STEP))


@cached
@njit
def _bid(
    tables: Array,
    roster: Array,
    number: Array,
    arrival: Array,
    allowed: Array,
    now: int,
    tuning: Tuning,
    target: Array,
) -> None:
    places = allowed.shape[1]
    for agent in range(len(tables)):
        own, best, choice = tables[agent, places + number[agent]], np.inf, _NO_PLACE
        for place in range(places):
            if allowed[agent, place] and tables[agent, place, _WHAT] // 3 ** roster[agent, number[agent]] % 3:
                mine = arrival[agent, place]
                cost = _seat_cost(tables[agent], place, roster[agent], number[agent], mine, now, tuning)
                if cost < best:
                    best, choice = cost, place
        eta = now if choice == _NO_PLACE else now + int(arrival[agent, choice])
        if choice != own[_WHAT] or (choice != _NO_PLACE and abs(eta - max(now, own[_DETAIL])) > tuning.drift):
            own[_WHAT], own[_DETAIL], own[_DUE], own[_APPEARED] = choice, eta, now, now
        own[_STAMP], target[agent] = now, NOWHERE if choice == _NO_PLACE else choice


@cached
@njit
def _seat_cost(
    table: Array, place: int, roster: Array, me: int, arrival: float, now: int, tuning: Tuning
) -> float:
    """What a seat at a place would cost this agent, or infinity if it would be outbid."""
    job, first_bid = table[place], len(table) - len(roster)
    is_mine = table[first_bid + me, _WHAT] == place
    bid = max(0.0, table[first_bid + me, _DETAIL] - now) if is_mine else arrival + tuning.margin
    seats = job[_WHAT] // 3 ** roster[me] % 3
    partners = job[_WHAT] % 3 + job[_WHAT] // 3 % 3 + job[_WHAT] // 9 % 3 + job[_WHAT] // 27 - 1
    ahead, partner = 0, np.inf
    for other in range(len(roster)):
        record = table[first_bid + other]
        if other != me and record[_WHAT] == place and now - record[_STAMP] <= tuning.expiry:
            theirs = max(0.0, record[_DETAIL] - now)
            ahead += roster[other] == roster[me] and (theirs < bid or (theirs == bid and other < me))
            if job[_WHAT] // 3 ** roster[other] % 3 > (roster[other] == roster[me]):
                partner = min(partner, theirs)
    if ahead >= seats:
        return np.inf
    if partners:
        arrival = (
            arrival + tuning.partner_wait
            if partner == np.inf
            else max(arrival, partner) - tuning.partner_bonus
        )
    length, age = job[_DETAIL] * _LENGTH_STEP, now - job[_APPEARED]
    return float(
        arrival + tuning.length_weight * length - tuning.age_weight * age - tuning.switch_margin * is_mine
    )


@cached
@njit
def _write_messages(
    tables: Array, number: Array, seen: Array, now: int, tuning: Tuning, data: Array, length: Array
) -> None:
    places = seen.shape[1]
    for agent in range(len(tables)):
        for turn in range(tables.shape[1]):
            index = (places + number[agent] - turn) % tables.shape[1]  # Its own bid first.
            record, at, is_bid = tables[agent, index], length[agent], index >= places
            if record[_DUE] > now or at + _RECORD_BYTES > data.shape[1]:
                continue
            age = min(15, (now - record[_APPEARED]) // _AGE_STEP)
            data[agent, at] = index - is_bid * places
            data[agent, at + 1] = is_bid * _BID_FLAG + min(_BID_FLAG - 1, now - record[_STAMP])
            data[agent, at + 2] = record[_WHAT]
            data[agent, at + 3] = (
                min(255, max(0, record[_DETAIL] - now)) if is_bid else age * 16 + record[_DETAIL]
            )
            length[agent] += _RECORD_BYTES
            is_live = (
                turn == 0 and record[_WHAT] != _NO_PLACE
                if is_bid
                else seen[agent, index] and record[_WHAT] > 0
            )
            if tuning.echo and record[_APPEARED] == now and (turn == 0 or is_live):
                record[_DUE] = now + int(tuning.echo)
            else:
                record[_DUE] = now + int(tuning.repeat) if is_live else _NEVER
