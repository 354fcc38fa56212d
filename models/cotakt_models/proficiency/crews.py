"""What a crew's time says about each member, given that the slowest sets the pace."""

import math
from collections.abc import Sequence

from cotakt_models.proficiency.outlook import Forecast

LEAST_SHARE = 0.01
FARTHEST = 30.0  # In standard deviations. Past it, densities underflow.


def apportion(forecasts: Sequence[Forecast], log_time: float) -> list[tuple[float, float]]:
    """For each member, a log time and a share of a whole observation that say as much as the crew's does.

    One member took just that long, and the others would have been no slower. Each is weighed by the chance
    that they were the one, and the mixture is matched in mean and variance.
    """
    deviations = [math.sqrt(forecast.variance) for forecast in forecasts]
    surprises = [
        max(-FARTHEST, min((log_time - forecast.mean) / deviation, FARTHEST))
        for forecast, deviation in zip(forecasts, deviations, strict=True)
    ]
    total = sum(
        _hazard(surprise) / deviation for surprise, deviation in zip(surprises, deviations, strict=True)
    )
    portions = []
    for forecast, surprise, deviation in zip(forecasts, surprises, deviations, strict=True):
        mean, variance = _mixture(surprise, _hazard(surprise) / deviation / total)
        share = min(1.0, max(LEAST_SHARE, 1 - variance, abs(mean) / max(abs(surprise), 2.0)))
        portions.append((forecast.mean + deviation * mean / share, share))
    return portions


def _hazard(surprise: float) -> float:
    """The normal density over the normal distribution function."""
    return math.exp(-(surprise**2) / 2) * math.sqrt(2 / math.pi) / math.erfc(-surprise / math.sqrt(2))


def _mixture(surprise: float, chance: float) -> tuple[float, float]:
    """The mean and variance of a standard normal that equals `surprise` by that chance, and else is below."""
    hazard = _hazard(surprise)
    mean = chance * surprise - (1 - chance) * hazard
    return mean, chance * surprise**2 + (1 - chance) * (1 - surprise * hazard) - mean**2
