"""Confidence intervals over runs that stay within what a measure can be."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from cotakt.v1 import Findings

TAIL = 0.025  # The chance of missing the truth on each side, in a 95% interval.
UNSEEN_DAYS_CHANCE = 0.05
Interval = Findings.Interval


class Range(NamedTuple):
    """The values that a measure can have."""

    low: float = -math.inf
    high: float = math.inf


ANY, NOT_NEGATIVE, PERCENTAGE = Range(), Range(0), Range(0, 100)


def interval(values: Sequence[float], possible: Range = ANY, tail: float = TAIL) -> Interval:
    """A score interval for the mean, as Wilson's, for a variance that shrinks towards the ends of the range.

    Far from the ends it is Student's. Near one it leans away from it, as skewed runs do.
    """
    mean = _within(statistics.fmean(values), possible)
    if len(values) < 2:
        return Interval(mean=mean)
    return _scored(mean, _margin(values, tail), possible)


def difference(
    own: Sequence[float],
    baseline: Sequence[float],
    possible: Range = ANY,
    tail: float = TAIL,
    base: Interval | None = None,
) -> Interval:
    """Student's paired interval, less the changes that would take every likely baseline out of range.

    `base` is the baseline's interval, if that is not `interval`'s.
    """
    change = interval([ours - theirs for ours, theirs in zip(own, baseline, strict=True)], tail=tail)
    if change.HasField("low"):
        base = base or interval(baseline, possible, tail)
        if base.low == base.high:  # The change is then that of the arm's own interval.
            ours = interval(own, possible, tail)
            change.low, change.high = ours.low - base.mean, ours.high - base.mean
        change.low = min(change.mean, max(change.low, possible.low - base.high))
        change.high = max(change.mean, min(change.high, possible.high - base.low))
    return change


def relative_change(own: Sequence[float], baseline: Sequence[float], tail: float = TAIL) -> Interval | None:
    """The ratio of two paired means less 1, by the jackknife on its logarithm, so never below -1.

    None if either mean is zero or rests on one run alone. The values are not negative.
    """
    count = len(own)
    if min(sum(value > 0 for value in each) for each in (own, baseline)) < min(2, count):
        return None
    ratio = math.fsum(own) / math.fsum(baseline)
    if count < 2:
        return Interval(mean=ratio - 1)
    pairs = zip(_sums_of_others(own), _sums_of_others(baseline), strict=True)
    margin = (count - 1) * _margin([math.log(ours) - math.log(theirs) for ours, theirs in pairs], tail)
    if margin > 100 or math.isinf(ratio):  # It says nothing, and would overflow.
        return None
    return Interval(mean=ratio - 1, low=ratio * math.exp(-margin) - 1, high=ratio * math.exp(margin) - 1)


def share(met: Sequence[float], of: Sequence[float], days: float, tail: float = TAIL) -> Interval:
    """The percentage that `met` is of `of` over all runs, each of which lasts `days`. `of` is not all zero.

    Jobs of one run are not independent, so the variance is taken between runs. Runs that happen to agree
    prove little, so the interval is no narrower than Wilson's for independent jobs, and has room for a kind
    of day that no run had (the rule of three).
    """
    total, count = math.fsum(of), len(of)
    mean = math.fsum(met) / total
    if count < 2:
        return Interval(mean=100 * mean)
    margin = _margin([ours - mean * whole for ours, whole in zip(met, of, strict=True)], tail) * count / total
    weight = statistics.NormalDist().inv_cdf(tail) ** 2 / total
    if 0 < mean < 1:
        weight = max(weight, margin**2 / (mean * (1 - mean)))
    low, high = _wilson(mean, weight)
    seen = UNSEEN_DAYS_CHANCE ** (1 / (count * days))
    low, high = min(low, mean * seen), max(high, 1 - (1 - mean) * seen)
    return Interval(mean=100 * mean, low=100 * low, high=100 * high)


def _margin(values: Sequence[float], tail: float) -> float:
    from scipy.special import stdtrit

    count, mean = len(values), statistics.fmean(values)
    squares = math.fsum((each - mean) ** 2 for each in values) if min(values) < max(values) else 0
    return float(-stdtrit(count - 1, tail)) * math.sqrt(squares / (count - 1) / count)


def _scored(mean: float, margin: float, possible: Range) -> Interval:
    """The means m for which (mean - m)² / V(m) <= margin² / V(mean). V multiplies the distances to ends."""
    room, width = mean - possible.low, possible.high - possible.low
    low, high = mean - margin, mean + margin
    if margin and possible.low < mean < possible.high and math.isfinite(room):
        if math.isfinite(width):
            weight = margin / room * margin / (possible.high - mean)
            low, high = (possible.low + width * each for each in _wilson(room / width, weight))
        else:
            half = (margin / room) ** 2 / 2
            factor = 1 + half + math.sqrt(half * (2 + half))
            low, high = possible.low + room / factor, possible.low + room * factor
    return Interval(mean=mean, low=_within(min(low, mean), possible), high=_within(max(high, mean), possible))


def _wilson(mean: float, weight: float) -> tuple[float, float]:
    """For a share from 0 to 1. `weight` is the squared quantile over the effective size of the sample."""
    centre, half = mean + weight / 2, math.sqrt(weight * mean * (1 - mean) + weight**2 / 4)
    return max(0, (centre - half) / (1 + weight)), min(1, (centre + half) / (1 + weight))


def _sums_of_others(values: Sequence[float]) -> list[float]:
    total, largest = math.fsum(values), max(range(len(values)), key=values.__getitem__)
    sums = [total - value for value in values]
    sums[largest] = math.fsum([*values[:largest], *values[largest + 1 :]])  # Subtraction could leave zero.
    return sums


def _within(value: float, possible: Range) -> float:
    return min(max(value, possible.low), possible.high)
