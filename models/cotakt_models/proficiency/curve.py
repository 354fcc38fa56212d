"""The shape of the learning curve, and what time away does to it.

The logarithm of a job's usual time is a plateau, plus a quick gain and a slow gain that fade with practice.
That is linear in those three, so no extended Kalman filter is needed.
"""

import math

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# Chosen on measured data: see docs/benchmarks.md.
QUICK_POWER, SLOW_POWER, SLOW_SCALE = 1.25, 0.5, 5.0

# Set by judgement, as the measured data has no dates.
DAY = 86_400.0
GRACE_DAYS, FORGETTING_DAYS = 4.0, 60.0
MOST_FORGOTTEN = 0.5  # Of the logarithm of practice.
RUST_KEPT = 0.85  # By each repetition: relearning is quicker than learning.


def remaining(practice: float) -> tuple[float, float]:
    """The shares of the quick and the slow gain that are yet to be made."""
    return (1.0 + practice) ** -QUICK_POWER, (1.0 + practice / SLOW_SCALE) ** -SLOW_POWER


def staleness(last: float | None, now: float | None) -> float:
    """From 0 after a long weekend, towards 1 after many months."""
    if last is None or now is None or now - last <= GRACE_DAYS * DAY:
        return 0.0
    return -math.expm1((GRACE_DAYS - (now - last) / DAY) / FORGETTING_DAYS)


def retained(practice: float, stale: float) -> float:
    return math.expm1(math.log1p(practice) * (1.0 - MOST_FORGOTTEN * stale))
