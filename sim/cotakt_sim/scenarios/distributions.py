"""Lengths of time that vary. All are in seconds."""

import math
from collections.abc import Callable
from functools import partial
from random import Random

from google.protobuf.duration_pb2 import Duration

from cotakt.v1 import Distribution

Sampler = Callable[[Random], float]


def mean_of(given: Distribution) -> float:
    """With the draws that are 0."""
    mean = _seconds(given.mean)
    if times := [_seconds(each) for each in given.quantiles]:
        mean = (sum(times) - (times[0] + times[-1]) / 2) / (len(times) - 1)
    return mean * _share(given)


def sampler(given: Distribution) -> Sampler:
    draw, share = _sampler_of_shape(given), _share(given)
    return draw if share == 1 else lambda random: draw(random) if random.random() < share else 0.0


def _sampler_of_shape(given: Distribution) -> Sampler:
    mean, deviation = _seconds(given.mean), _seconds(given.deviation)
    if given.quantiles:
        return partial(_between, [_seconds(each) for each in given.quantiles])
    if given.shape == Distribution.EXPONENTIAL:
        return lambda random: mean * random.expovariate(1)
    if not (mean and deviation):
        return lambda random: mean
    if given.shape == Distribution.NORMAL:
        return lambda random: max(0.0, random.gauss(mean, deviation))
    ratio = deviation / mean
    if given.shape == Distribution.GAMMA:
        return lambda random: random.gammavariate(ratio**-2, mean * ratio**2)
    if given.shape == Distribution.WEIBULL:
        power = _weibull_power(ratio)
        return lambda random: random.weibullvariate(mean / math.gamma(1 + power), 1 / power)
    spread = math.sqrt(math.log1p(ratio**2))
    return lambda random: mean * math.exp(spread * random.gauss() - spread**2 / 2)


def _between(quantiles: list[float], random: Random) -> float:
    index, part = divmod(random.random() * (len(quantiles) - 1), 1)
    low, high = quantiles[int(index) : int(index) + 2]
    return low + part * (high - low)


def _weibull_power(ratio: float) -> float:
    """The inverse of the shape that has this coefficient of variation, by bisection."""
    low, high = 0.0, 10.0
    for _ in range(50):
        power = (low + high) / 2
        is_wide = math.lgamma(1 + 2 * power) - 2 * math.lgamma(1 + power) > math.log1p(ratio**2)
        low, high = (low, power) if is_wide else (power, high)
    return high


def _share(given: Distribution) -> float:
    return given.share if given.HasField("share") else 1.0


def _seconds(length: Duration) -> float:
    return length.seconds + length.nanos / 1e9
