"""Fits arrivals by weekday and time of day, or the booked lists of a log that has appointments."""

import math
from collections import Counter
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats
from scipy.ndimage import uniform_filter1d

from cotakt.v1 import Arrivals, BookedList
from cotakt_scheduler.formats.case_logs.log import Floats
from cotakt_scheduler.twin.distributions import figures
from cotakt_scheduler.twin.rosters import SLOT, clock
from cotakt_scheduler.twin.traces import DAY, HOUR, MINUTE, WEEK, Period, weekday

ALIKE = 0.01  # The significance at which weekdays differ, and at which the rate has changed.
MOST_SPANS, MOST_FIXED_TIMES, MOST_PLANS = 3, 8, 60
_HALF = HOUR // 2


def steady_period(arrivals: pd.Series, whole: Period) -> Period:
    """The time since the weekly count last changed clearly, by over a tenth, if that leaves enough."""
    weeks = whole.days // 7
    back = ((whole.end - 1 - arrivals[whole.has(arrivals)]) // WEEK).astype(int)
    counts = np.bincount(back, minlength=weeks)[:weeks].astype(float)
    best, found = ALIKE / max(1, weeks - 4), whole
    for recent in range(max(4, weeks // 3), weeks - 1):
        late, early = counts[:recent], counts[recent:]
        variance = max(counts.mean(), (late.var() * len(late) + early.var() * len(early)) / (weeks - 2))
        step = abs(late.mean() - early.mean())
        chance = 2 * stats.t.sf(step / math.sqrt(variance * (1 / len(late) + 1 / len(early))), weeks - 2)
        if chance < best and step > 0.1 * late.mean():
            best, found = chance, Period(whole.end - recent * WEEK, whole.end)
    return found


def fitted_arrivals(times: Floats, days: Any) -> list[Arrivals]:
    """`days` are all those on which the cases could have come."""
    day, second = (times // DAY).astype(int), times % DAY
    found = []
    for group in _weekday_groups(day, second, days):
        own, is_own = days[np.isin(weekday(days), group)], np.isin(weekday(day), group)
        entries = _of_days(np.searchsorted(own, day[is_own]), second[is_own], len(own))
        for entry in entries if len(group) < 7 else ():
            entry.days.extend(group)  # type: ignore[arg-type]
        found += entries
    return found


def _weekday_groups(day: Any, second: Floats, days: Any) -> list[list[int]]:
    """Joins the weekdays that are most alike, until a likelihood-ratio test tells the rest apart."""
    counts = np.zeros((8, 6))
    np.add.at(counts, (weekday(day), (second // (4 * HOUR)).astype(int)), 1)
    exposure = np.bincount(weekday(days), minlength=8)
    totals = pd.Series(day).value_counts().reindex(days, fill_value=0).groupby(weekday(days))
    dispersion = max(1.0, float(np.nan_to_num(totals.var().sum() / totals.mean().sum())))

    def likelihood(group: list[int]) -> float:
        own = counts[group].sum(axis=0)
        return float(special.xlogy(own, own / exposure[group].sum()).sum())

    def chance(pair: tuple[list[int], list[int]]) -> float:
        lost = likelihood(pair[0]) + likelihood(pair[1]) - likelihood(pair[0] + pair[1])
        parts = np.count_nonzero(counts[pair[0] + pair[1]].sum(axis=0))
        return float(stats.chi2.sf(2 * lost / dispersion, parts))

    groups = [[each] for each in range(1, 8) if counts[each].any()]
    while len(groups) > 1 and chance(pair := max(combinations(groups, 2), key=chance)) > ALIKE:
        groups = [group for group in groups if group not in pair] + [sorted(pair[0] + pair[1])]
    return sorted(groups)


def _of_days(day: Any, second: Floats, days: int) -> list[Arrivals]:
    minute = (second // MINUTE).astype(int)
    counts = np.bincount(minute, minlength=DAY // MINUTE).astype(float)
    around = uniform_filter1d(counts, 121, mode="wrap") - counts / 121
    fixed = np.flatnonzero((counts >= max(4, 0.3 * days)) & (counts > 15 * around))
    fixed = fixed if len(fixed) <= MOST_FIXED_TIMES else fixed[:0]

    def entry(is_own: Any, **fields: Any) -> Arrivals:
        daily = np.bincount(day[is_own], minlength=days)
        is_exact = days >= 5 and daily.var() < 0.3 * daily.mean() and daily.mean() >= 0.9
        return Arrivals(count=figures(daily.mean()), exact=is_exact, **fields)

    found = [entry(minute == each, start=clock(each * MINUTE)) for each in fixed.tolist()]
    rest, half = ~np.isin(minute, fixed), (second // _HALF).astype(int)
    if not rest.any():
        return found
    counts, daily = np.bincount(half[rest], minlength=DAY // _HALF), np.bincount(day[rest], minlength=days)
    is_uneven = days >= 10 and stats.chi2.sf(daily.var() * days / daily.mean(), days - 1) < ALIKE
    spans = [(first, last) for first, last in _blocks(counts) if counts[first:last].any()]
    if len(spans) <= MOST_SPANS and not is_uneven:
        return found + [
            entry(rest & (half >= a) & (half < b), start=clock(a * _HALF), end=clock(b * _HALF, "24:00"))
            for a, b in spans
        ]
    hourly = counts.reshape(24, -1).sum(axis=1) / days
    first, last = np.flatnonzero(hourly)[[0, -1]]
    spread = math.sqrt(math.log1p((daily.var(ddof=1) / daily.mean() - 1) / daily.mean())) if is_uneven else 0
    by_hour = Arrivals(start=clock(first * HOUR), end=clock((last + 1) * HOUR, "24:00"))
    by_hour.counts.extend(figures(round(each, 3)) for each in hourly[first : last + 1])
    by_hour.day_spread = round(min(spread, 2), 2)
    return [*found, by_hour]


def _blocks(counts: Any) -> list[tuple[int, int]]:
    """The best partition into stretches of a steady Poisson rate, by Bayesian blocks."""
    sums, penalty = np.concatenate([[0], np.cumsum(counts)]), 3 + math.log(counts.sum()) / 2
    best, begins = np.zeros(len(sums)), [0] * len(sums)
    for last in range(1, len(sums)):
        within = sums[last] - sums[:last]
        scores = best[:last] + special.xlogy(within, within / (last - np.arange(last))) - penalty
        best[last], begins[last] = scores.max(), int(scores.argmax())
    blocks, last = list[tuple[int, int]](), len(counts)
    while last:
        blocks.insert(0, (begins[last], last))
        last = begins[last]
    return blocks


def booked_list(name: str, cases: pd.DataFrame, days: Any) -> BookedList:
    """Each of the latest days is a plan. Plans keep to their weekday if weekdays differ in their work."""
    days = days[-MOST_PLANS:]
    cases = cases.assign(day=(cases["booked"] // DAY).astype(int)).sort_values("booked")
    groups = dict(list(cases.groupby("day")))
    by_day = {day: tuple(zip(own["booked"] % DAY, own["kind"], strict=True)) for day, own in groups.items()}
    early: dict[object, list[Floats]] = {}  # Where cases begin before their time, they must come before it.
    for day, own in groups.items():
        early.setdefault(by_day[day], []).append((own["booked"] - own["arrival"]).to_numpy())
    used = sorted({weekday(day) for day in days if day in by_day})
    plans = pd.Series({day: by_day.get(day, ()) for day in days if weekday(day) in used}, dtype=object)
    commonest = [
        max(Counter(kind for _, kind in plan).items(), key=lambda n: n[1])[0] if plan else ""
        for plan in plans
    ]
    table, sizes = pd.crosstab(weekday(plans.index), np.array(commonest)), plans.map(len)
    differ = min(table.shape) > 1 and stats.chi2_contingency(table).pvalue < ALIKE
    if len(used) > 1 and sizes.nunique() > 1:
        differ |= stats.kruskal(*(own for _, own in sizes.groupby(weekday(sizes.index)))).pvalue < ALIKE
    counts = Counter(((weekday(day),) if differ else tuple(used), plan) for day, plan in plans.items())
    made = BookedList(id=name)
    for (own, plan), count in sorted(counts.items(), key=lambda each: (each[0][0], -each[1])):
        leads = np.round(np.mean(early.get(plan, [[]]), axis=0) / SLOT) * SLOT
        bookings = [
            BookedList.Booking(time=clock(max(0, time - lead)), job=kind)
            for (time, kind), lead in zip(plan, leads, strict=True)
        ]
        made.plans.add(bookings=bookings, weight=count, days=own)
    return made
