"""Fits distributions to lengths of time, and scales them. Every fit keeps the sample's mean."""

import math
from typing import Any

import numpy as np
from google.protobuf.duration_pb2 import Duration
from scipy import stats

from cotakt.v1 import Distribution
from cotakt_scheduler.formats.case_logs.log import Floats
from cotakt_sim.scenarios.distributions import mean_of

STEADY = 0.02  # Times with a smaller coefficient of variation do not vary.
CLOSE = 0.08  # A Kolmogorov distance that is good enough, however large the sample.
_QUANTILES = 11


def rounded(seconds: float) -> Duration:
    step = 60 if seconds >= 3600 else 15 if seconds >= 900 else 5 if seconds >= 300 else 1
    return Duration(seconds=max(0, round(seconds / step) * step))


def figures(number: float, digits: int = 3) -> float:
    return float(f"{number:.{digits}g}")


def lognormal_spread(mean: float, deviation: float) -> float:
    return math.sqrt(math.log1p((deviation / mean) ** 2))


def fitted(values: Floats) -> Distribution:
    """The first of the lognormal, gamma and normal that fits, by their moments. Otherwise quantiles."""
    positive = values[values > 0]
    if not len(positive):
        return Distribution(mean=Duration())
    share = len(positive) / len(values)
    sample = positive if share < 0.97 else values
    mean, deviation = float(sample.mean()), float(sample.std(ddof=1)) if len(sample) > 1 else 0.0
    found = Distribution(mean=rounded(mean), share=figures(share, 2) if share < 0.97 else None)
    if deviation < STEADY * mean or not found.mean.seconds:
        return found
    spread, ratio = lognormal_spread(mean, deviation), deviation / mean
    shapes: dict[Any, tuple[Any, tuple[float, ...]]] = {
        Distribution.SHAPE_UNSPECIFIED: (stats.lognorm, (spread, 0, mean * math.exp(-(spread**2) / 2))),
        Distribution.GAMMA: (stats.gamma, (ratio**-2, 0, mean * ratio**2)),
    }
    if ratio < 0.4:
        shapes[Distribution.NORMAL] = stats.norm, (mean, deviation)
    # Times that are logged in whole minutes differ from any smooth curve by up to half a step.
    times, counts = np.unique(sample, return_counts=True)
    middles = (np.cumsum(counts) - counts / 2) / len(sample)
    for shape, (family, parameters) in shapes.items():
        distance = np.abs(family.cdf(times, *parameters) - middles).max()
        if distance <= max(CLOSE, 1.36 / math.sqrt(len(sample))) and ratio < 5:
            found.shape = shape
            found.deviation.CopyFrom(rounded(deviation))
            return found
    found.ClearField("mean")
    found.quantiles.extend(map(rounded, _quantiles(sample)))
    return found


def fitted_roughly(values: Floats, slight: float = 120) -> Distribution:
    """For gaps between tasks. Those that are `slight` on average, or nearly fixed, need no exact shape."""
    mean, main = float(values.mean()), values[values > 0.2 * values.mean()]
    low, high = np.quantile(main, [0.1, 0.9])
    share = figures(len(main) / len(values), 2) if len(main) < 0.97 * len(values) else None
    if high < 1.15 * low:
        return Distribution(mean=rounded(mean / (share or 1)), share=share)
    if mean < slight:
        return Distribution(
            shape=Distribution.GAMMA, mean=rounded(mean), deviation=rounded(min(values.std(), 3 * mean))
        )
    kept = np.where(values > min(60, 0.2 * mean), values, 0)
    return fitted(kept * mean / kept.mean())


def _quantiles(sample: Floats) -> Floats:
    """The last is not the longest time, but that which keeps the mean."""
    found = np.quantile(sample, np.linspace(0, 1, _QUANTILES))
    found[-1] = max(found[-2], 2 * (sample.mean() * (len(found) - 1) - found[1:-1].sum()) - found[0])
    return np.asarray(found * sample.mean() * (len(found) - 1) / np.trapezoid(found), float)


def with_mean(given: Distribution, mean: float) -> Distribution:
    """Scaled to that mean, with its zeros. One that would grow out of recognition becomes exponential."""
    if mean > 3 * mean_of(given):
        return Distribution(shape=Distribution.EXPONENTIAL, mean=rounded(mean))
    factor, scaled = mean / (mean_of(given) or 1), Distribution()
    scaled.CopyFrom(given)
    named = [getattr(scaled, name) for name in ("mean", "deviation") if scaled.HasField(name)]
    for length in [*named, *scaled.quantiles]:
        length.CopyFrom(rounded(length.seconds * factor))
    return scaled


def within_bounds(low: Floats, high: Floats) -> Floats:
    """A value within each interval, drawn from Turnbull's estimate of the distribution that all share."""
    if (exact := low >= high).all():
        return high
    grid = np.unique([0, *np.quantile(high[exact] if exact.sum() > 5 else high, np.linspace(0, 1, 60))])
    last = np.searchsorted(grid, high, "right") - 1
    first = np.minimum(np.searchsorted(grid, low), last)
    pairs, which, counts = np.unique(first * len(grid) + last, return_inverse=True, return_counts=True)
    points = np.arange(len(grid))
    covers = (points >= pairs[:, None] // len(grid)) & (points <= pairs[:, None] % len(grid))
    mass = np.full(len(grid), 1 / len(grid))
    for _ in range(200):
        mass = mass * ((counts / (covers @ mass)) @ covers) / len(low)
    below = np.cumsum(covers * mass, axis=1)[which]
    drawn = (below < np.random.default_rng(0).random((len(low), 1)) * below[:, -1:]).sum(axis=1)
    return np.asarray(np.where(exact, high, grid[np.minimum(drawn, last)].clip(low, high)), float)
