"""A schedule's cost terms as a vector. The terms for change from an earlier plan are handled by `trust`."""

import numpy as np
from numpy.typing import NDArray

from cotakt.v1 import Objective, Terms

Array = NDArray[np.float64]

TERMS = ("makespan", "tardiness", "flow_time", "travel", "imbalance", "strain")
LATE, STRAIN = TERMS.index("tardiness"), TERMS.index("strain")


def vector(message: Terms | Objective) -> Array:
    return np.array([getattr(message, term) for term in TERMS])


def objective(weights: Array) -> Objective:
    return Objective(**dict(zip(TERMS, weights.tolist(), strict=True)))
