"""Finds shifts, breaks and the number on duty from when people were seen at work.

A team is a number of places on a rota, whoever fills them, so a scenario names nobody.
"""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from scipy.signal import find_peaks

from cotakt.v1 import Shift
from cotakt_scheduler.formats.case_logs.log import Floats
from cotakt_scheduler.twin.traces import DAY, HOUR, MINUTE, REST, WEEK, weekday

QUARTER, SLOT = 15 * MINUTE, 5 * MINUTE
LONGEST_SHIFT = 18 * HOUR
SLACK = 45 * MINUTE  # How far from the usual time a shift may begin or end.
EDGE = 0.07  # The share of stints that begin before their shift, or end after it.
FULL_STINT = 5  # Tasks.
SELDOM, STEADY = 0.2, 0.8  # A place that is filled on fewer days is left out; on more, it is a regular one.


class Places(NamedTuple):
    days: tuple[int, ...]
    number: int
    absence: float


@dataclass
class Hours:
    """A shift, in seconds from the midnight before it begins."""

    start: int
    end: int
    stints: int = 0
    people: int = 0
    runs_out: bool = (
        False  # Whether the work mostly ends first, so that the shift may be longer than it looks.
    )
    last_start: int = 0  # The time after which hardly any task begins.
    stays_on: bool = False  # Whether any task may begin until the end, and is then finished.
    breaks: list[tuple[int, int]] = field(default_factory=list)
    places: list[Places] = field(default_factory=list)

    def on(self, days: Any) -> Shift:
        breaks = [{"start": clock(start), "end": clock(end)} for start, end in self.breaks]
        return Shift(days=days, start=clock(self.start), end=clock(self.end, "24:00"), breaks=breaks)

    @property
    def stretches(self) -> list[tuple[int, int]]:
        edges = [self.start, *(edge for each in self.breaks for edge in each), self.end]
        return list(zip(edges[::2], edges[1::2], strict=True))

    def time_off(self, starts: Floats, ends: Floats) -> Floats:
        """The seconds of the breaks, nights and weekends that lie wholly within each span."""
        days = sorted({day for each in self.places for day in each.days}) or range(1, 8)
        on = [
            ((day - 4) * DAY + start, (day - 4) * DAY + end) for day in days for start, end in self.stretches
        ]
        off = np.zeros(len(starts))
        for (_, left), (back, _) in zip(on, [*on[1:], (on[0][0] + WEEK, 0)], strict=True):
            slack = min(SLACK, (back - left) / 6)
            times = (ends - back + slack) // WEEK - np.ceil((starts - left - slack) / WEEK) + 1
            off += np.maximum(times, 0) * max(0, back - left)
        return np.asarray(np.minimum(off, 0.98 * (ends - starts)), float)


def clock(seconds: float, midnight: str = "00:00") -> str:
    minutes = round(seconds / MINUTE) % (24 * 60)
    return f"{minutes // 60:02}:{minutes % 60:02}" if minutes else midnight


def stints_of(uses: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """Each performer's stretches of duty, from a first task to a last, and that in which each use began."""
    length = uses["end"] - uses["start"]
    usual = length.groupby(uses["activity"]).transform("median")
    is_paused = (length > LONGEST_SHIFT) | ((length > REST) & (length > 4 * usual))
    own = uses[["who", "start", "end"]]
    seen = pd.concat(
        [own.assign(end=own["end"].mask(is_paused, own["start"])), own.assign(start=own["end"])[is_paused]],
        keys=[True, False],
    ).sort_values(["who", "start"])
    gap = (seen["start"] - seen.groupby("who")["end"].cummax().groupby(seen["who"]).shift()).to_numpy()
    begins = ~(gap < REST)
    for _ in range(4):
        by_stint = seen.assign(gap=np.where(begins, 0, gap)).groupby(np.cumsum(begins))
        is_long = by_stint["end"].transform("max") - by_stint["start"].transform("min") > LONGEST_SHIFT
        begins |= (is_long & (gap == by_stint["gap"].transform("max")) & (gap > 0)).to_numpy()
    seen["stint"] = np.cumsum(begins) - 1
    stints = seen.groupby("stint").agg(who=("who", "first"), start=("start", "min"), end=("end", "max"))
    return stints, seen.loc[True, "stint"].reindex(uses.index) if len(seen) else seen["stint"]


def roster_of(uses: pd.DataFrame, days: Any, busy_days: Any) -> tuple[list[Hours], pd.Series]:
    """The shifts of one role, and the index of each use's. `days` are those on which it was wanted.

    Where the same few always work a shift, only the `busy_days` show who is absent and not merely idle.
    """
    stints, stint_of = stints_of(uses)
    # A last task that overran does not make the shift longer.
    usual = (uses["end"] - uses["start"]).groupby([uses["kind"], uses["activity"]]).transform("quantile", 0.6)
    stints["end"] = np.fmin(
        stints["end"], (uses["start"] + usual).groupby(stint_of).max().reindex(stints.index)
    )
    _classify(stints, is_busy=len(uses) >= FULL_STINT * len(stints))
    _join_stand_ins(stints, days)
    shifts = []
    for _, own in stints.groupby("shift"):
        (start, _), (end, runs_out) = _edge(-own["began"]), _edge(own["ended"])
        start = -start
        midnight = start // DAY * DAY
        hours = Hours(start - midnight, min(max(end, start + HOUR), start + DAY) - midnight)
        hours.stints, hours.people, hours.runs_out = len(own), own["who"].nunique(), runs_out
        its_uses = uses[stint_of.isin(own.index)]
        _find_last_start(hours, its_uses, usual[its_uses.index])
        hours.breaks = _breaks(hours, its_uses)
        on_duty = own.groupby(own["day"] + midnight // DAY)["who"].nunique()
        hours.places = _places(on_duty, busy_days if hours.people == on_duty.max() else days)
        shifts.append(hours)
    if not any(each.places for each in shifts):
        most = max(shifts, key=lambda each: each.stints)
        most.places = [Places(tuple(sorted(set(weekday(stints["day"])))), 1, 0.0)]
    numbers = stints.groupby("shift").ngroup()
    return shifts, stint_of.map(numbers)


def _find_last_start(hours: Hours, uses: pd.DataFrame, usual: pd.Series) -> None:
    """Ends the shift there if long tasks begin as late as short ones do, and are finished that day.

    Where people begin only what they can finish, the long tasks stop first.
    """
    began = (uses["start"] - hours.start + 3 * HOUR) % DAY + hours.start - 3 * HOUR
    hours.last_start = last = math.ceil(began.quantile(0.995) / QUARTER - 0.1) * QUARTER
    is_long = usual >= usual.quantile(0.1) + 2 * QUARTER
    late = uses[is_long & began.between(last - 2 * QUARTER, last)]
    expected = is_long.sum() * 2 * QUARTER / max(HOUR, last - hours.start)
    is_finished = (late["end"] - late["start"] < REST).mean() >= 0.95
    if hours.start + HOUR <= last < hours.end and len(late) >= max(10, 0.4 * expected) and is_finished:
        hours.end, hours.stays_on, hours.runs_out = last, True, False


def _edge(times: pd.Series) -> tuple[int, bool]:
    """The latest of these times but for a few that stray, and whether they thin out towards it.

    If they do, it is the work that ran out, and the very latest says the most about the shift.
    """
    usual, late, latest = times.quantile([0.7, 1 - EDGE, 0.99], "higher")
    is_thin = bool(late - usual > SLACK / 2)
    return math.ceil((latest if is_thin else late) / QUARTER - 0.3) * QUARTER, is_thin


def _classify(stints: pd.DataFrame, *, is_busy: bool) -> None:
    """Gives each stint its `shift`, by the usual times at which stints begin, and then end.

    When those with few tasks last worked says little of when they went home.
    """
    starts = _peaks(stints["start"].to_numpy() % DAY, len(stints))
    late = (stints["start"].to_numpy()[:, None] - starts + SLACK) % DAY - SLACK
    # Someone who comes well before any usual time is early for the next, and not a day late.
    late = np.where(late > DAY - 3 * HOUR, late - DAY, late)
    stints["shift"] = np.where(late < -SLACK, -4 * late, np.abs(late)).argmin(axis=1)
    rows, lasted = np.arange(len(late)), stints["end"] - stints["start"]
    longest = (late[rows, stints["shift"]] + lasted).groupby(stints["shift"]).quantile(0.8)

    def fits(usual: pd.Series) -> Any:
        return (late[rows, usual] >= -SLACK) & (late[rows, usual] + lasted <= usual.map(longest) + SLACK)

    stints["shift"] = _as_usual(stints, stints["who"], fits)
    stints["began"] = starts[stints["shift"]] + late[rows, stints["shift"]]
    stints["day"] = ((stints["start"] - stints["began"]) / DAY).round().astype(int)
    stints["ended"] = stints["end"] - stints["day"] * DAY
    for number, own in stints.groupby("shift"):
        lengths = own["ended"].to_numpy() - starts[number]
        ends = _peaks(lengths.clip(0, DAY - 1), len(stints), apart=2.5 * HOUR)[0 if is_busy else -1 :]
        off = np.abs(lengths[:, None] - ends)
        near, around = (off <= SLACK / 2).sum(axis=0), (off <= 2 * SLACK).sum(axis=0)
        ends = ends[((near >= 0.55 * around) & (near >= 0.1 * len(own))) | (ends == ends[-1])]
        own["shift"] = np.minimum(np.searchsorted(ends + 2 * SLACK, lengths), len(ends) - 1)
        # Those who run out of work early have not gone home.
        people = own["who"] * 2 + (weekday(own["day"]) > 5)
        later = _as_usual(own, people, lambda usual, own=own: usual > own["shift"])
        at_weekend = own["ended"].where(weekday(own["day"]) > 5).groupby(later)
        in_week = own["ended"].where(weekday(own["day"]) <= 5).groupby(later).transform("median")
        is_short = (at_weekend.transform("max") < in_week - HOUR) & (at_weekend.transform("count") >= 4)
        stints.loc[own.index, "later"] = later + 50 * (is_short & (weekday(own["day"]) > 5))
    stints["shift"] = stints["shift"] * 100 + stints["later"].astype(int)


def _join_stand_ins(stints: pd.DataFrame, days: Any) -> None:
    """Joins a shift to a commoner one of much the same hours, if it is worked just when that one is short."""

    def unsteadiness(own: pd.DataFrame) -> float:
        counts = own["day"].value_counts().reindex(days, fill_value=0)
        return float(counts.groupby(weekday(days)).var().sum())

    order = list(stints["shift"].value_counts().index)
    for rarer in order[:0:-1]:
        for commoner in order[: order.index(rarer)]:
            one, other = (stints[stints["shift"] == each] for each in (rarer, commoner))
            (start, end), (other_start, other_end) = (
                each[["began", "ended"]].median() for each in (one, other)
            )
            overlaps = min(end, other_end) - max(start, other_start) >= 0.7 * (end - start)
            if overlaps and unsteadiness(pd.concat([one, other])) < unsteadiness(other):
                stints.loc[one.index, "shift"] = commoner
                break


def _as_usual(stints: pd.DataFrame, people: pd.Series, fits: Any) -> pd.Series:
    """Someone who nearly always works one shift is on that whenever the stint fits within it."""
    counts = stints.groupby([people, "shift"])["shift"].transform("size")
    usual = stints["shift"][counts.groupby(people).transform("idxmax")].set_axis(stints.index)
    is_regular = counts.groupby(people).transform("max") >= 0.7 * counts.groupby(people).transform("size")
    return stints["shift"].mask(is_regular & fits(usual), usual)


def _peaks(times: Floats, of: int, apart: float = 1.25 * HOUR) -> Floats:
    """The times of day around which many of these gather. There is at least one."""
    counts = np.bincount((times // SLOT).astype(int), minlength=DAY // SLOT).astype(float)
    smooth = np.tile(gaussian_filter1d(counts, 4, mode="wrap"), 3)
    found, shape = find_peaks(smooth, distance=apart / SLOT, prominence=0)
    near = uniform_filter1d(counts, 2 * SLACK // SLOT, mode="wrap") * (2 * SLACK // SLOT)
    peaks = [
        at - len(counts)
        for at, prominence in zip(found, shape["prominences"], strict=True)
        if len(counts) <= at < 2 * len(counts)
        and near[at - len(counts)] >= max(3.5, 0.05 * of)
        and prominence > 0.7 * smooth[at]
    ]
    return np.asarray(np.multiply(peaks or [smooth[: len(counts)].argmax()], SLOT), float)


def _breaks(hours: Hours, uses: pd.DataFrame) -> list[tuple[int, int]]:
    """Times of day at which hardly any task begins, though many do before and after."""

    def by_slot(times: pd.Series) -> Floats:
        slots = ((times.to_numpy() - hours.start) % DAY // SLOT).astype(int)
        return np.bincount(slots, minlength=DAY // SLOT)[: (hours.end - hours.start) // SLOT].astype(float)

    starts, ends, found = by_slot(uses["start"]), by_slot(uses["end"]), []
    around = uniform_filter1d(starts, 3 * HOUR // SLOT, mode="reflect")
    edges = np.flatnonzero(np.diff(starts <= 0.15 * around, prepend=False, append=False))
    for first, last in zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True):
        is_inside = first * SLOT >= HOUR and last * SLOT <= hours.end - hours.start - HOUR
        expected = around[first:last].sum()
        if not (is_inside and 3 <= last - first <= 24 and expected >= 10):
            continue
        if expected >= 25 or starts[last : last + 2].sum() >= 3 * around[last]:
            # Nobody begins what they cannot finish, so the break itself begins once those tasks have ended.
            busy = min(ends[first:last].sum() / around[first] * 0.7, last - first - 3)
            length = max(1 + (last - first >= 6), round((last - first - busy) * SLOT / QUARTER)) * QUARTER
            found.append((hours.start + last * SLOT - length, hours.start + last * SLOT))
    return [(start, end) for start, end in found if end - start <= 1.25 * HOUR]


def share_alike(shifts: list[Hours]) -> None:
    """Gives a shift the hours of a better-known one that is within a quarter of an hour at each edge.

    One whose work runs out lasts as long as another that begins with it, and those whose tasks stop together
    stay on alike. Regular places that were ever empty share one rate of absence, which is then surer, and is
    no one person's.
    """
    closing = {(each.start, each.end) for each in shifts if each.stays_on}
    for hours in shifts:
        if (hours.start, hours.last_start) in closing:
            hours.end, hours.stays_on, hours.runs_out = hours.last_start, True, False
    regular = [each for hours in shifts for each in hours.places if 0 < each.absence <= 1 - STEADY]
    absence = round(
        sum(each.absence * each.number for each in regular) / (sum(each.number for each in regular) or 1), 2
    )
    for hours in sorted(shifts, key=lambda each: -each.end):
        hours.places = [each._replace(absence=absence) if each in regular else each for each in hours.places]
        longer = [
            each for each in shifts if each.start == hours.start and 0 <= each.end - hours.end <= 2 * HOUR
        ]
        if hours.runs_out:
            hours.end = max(each.end for each in longer)
            hours.breaks = hours.breaks or max((each.breaks for each in longer), key=len)
    known: list[Hours] = []
    for hours in sorted(shifts, key=lambda each: -each.stints):
        alike = (each for each in known if len(each.breaks) == len(hours.breaks))
        close = (
            each for each in alike if np.abs(np.subtract(each.stretches, hours.stretches)).max() <= QUARTER
        )
        if other := next(close, None):
            hours.start, hours.end, hours.breaks = other.start, other.end, other.breaks
        else:
            known.append(hours)


def _places(on_duty: pd.Series, days: Any) -> list[Places]:
    """The nth place is filled on the days on which at least n were seen. Those filled alike go together."""
    counts, filled = on_duty.reindex(days, fill_value=0), dict[tuple[tuple[int, ...], bool], list[float]]()
    for place in range(1, int(np.nan_to_num(counts.max())) + 1):
        shares = (counts >= place).groupby(weekday(days)).mean()
        shares = shares[shares >= min(SELDOM, shares.max() / 2)] if (shares >= SELDOM).any() else shares[:0]
        level = shares.max() - 0.4
        for own in shares[shares >= level], shares[shares < level]:
            if own.mean() >= SELDOM:
                filled.setdefault((tuple(own.index), own.mean() >= STEADY), []).append(own.mean())
    return [Places(key[0], len(each), round(1 - float(np.mean(each)), 2)) for key, each in filled.items()]


def opening_hours(tasks: pd.DataFrame) -> list[Shift]:
    """The hours of the week in which work begins or ends, unless that is nearly all of them."""
    times, half = pd.concat([tasks["start"], tasks["end"] - 1]) + 3 * DAY, HOUR // 2
    weeks = (times // WEEK).groupby((times % WEEK // half).astype(int)).nunique()
    seen = weeks.index[weeks >= 0.1 * weeks.max()]
    is_open = np.zeros(WEEK // half, bool)
    for one, other in zip(seen, [*seen[1:], seen[0] + len(is_open)], strict=True):
        is_open[np.arange(one, other if (other - one) * half < REST else one + 1) % len(is_open)] = True
    days: dict[tuple[int, int], list[int]] = {}
    for day, own in enumerate(is_open.reshape(7, -1), 1):
        edges = (np.flatnonzero(np.diff(own, prepend=False, append=False)) * half).tolist()
        for window in zip(edges[::2], edges[1::2], strict=True):
            days.setdefault(window, []).append(day)
    return [] if is_open.mean() > 0.9 else [Hours(*window).on(own) for window, own in days.items()]
