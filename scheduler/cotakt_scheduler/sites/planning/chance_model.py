"""A logistic regression from what a plan and its replays say of a due time or deadline to its chance."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Weights = tuple[float, ...]

MAX_REPLAYED, MOST_SLACK, LEAST_LEAD, USUAL_LEAD = 0.99, 3.0, 60, 2 * 3600
# The features are a constant, the log odds, the slack, the lead and the wait. Deadlines and quotes each add
# weights of their own to those. The usual ones are near a fit to the shipped scenarios, in which new
# work and rework made the slack a better guide than the replays.
_USUAL, _OF_DEADLINES, _AS_REPLAYED = np.array(
    [(0.2, 0.15, 1.4, 0.1, 0.2), (1.2, 0, 0, 0, 0), (0, 1, 0, 0, 0)]
)
_VARIANCES = np.array([(1.0, 0.15, 0.5, 0.1, 0.5), *[(0.5, 0.02, 0.1, 0.05, 0.1)] * 2]).ravel()
# Quotes reach further ahead than those scenarios, so they start as replayed. So many forecasts halve that.
_QUOTES_HALF_LIFE = 60
_MOST_STEPS, _LONGEST_STEP, _CONVERGED = 50, 1.0, 1e-6


class Forecast(NamedTuple):
    odds: float  # The logarithm of the replays' odds.
    slack: float  # From the planned end to the limit, as a share of the lead, on a compressed scale.
    lead: float  # The logarithm of how far ahead the planned end is, as a share of `USUAL_LEAD`.
    wait: float  # The share of the lead that comes before the planned start.
    is_deadline: bool = False
    is_quoted: bool = False

    @classmethod
    def of(cls, replayed: float, limit: float, start: int, end: int, now: int, **kind: bool) -> Self:
        """For work that is planned from `start` to `end`, and meets its `limit` in that share of replays."""
        chance, lead = min(max(replayed, 1 - MAX_REPLAYED), MAX_REPLAYED), max(LEAST_LEAD, end - now)
        slack = min(max(math.asinh(2 * (limit - end) / lead), -MOST_SLACK), MOST_SLACK)
        wait = max(0, start - now) / lead
        return cls(math.log(chance / (1 - chance)), slack, math.log(lead / USUAL_LEAD), wait, **kind)


def chances(forecasts: Sequence[Forecast], weights: Weights) -> list[float]:
    found: list[float] = _logistic(_features(forecasts) @ weights).round(3).tolist()
    return found


def fitted(forecasts: Sequence[Forecast], met: Sequence[bool], evidence: Array) -> Weights:
    """The likeliest weights under a normal prior, by Newton's method. Outcomes count by `evidence`."""
    features, outcomes = _features(forecasts), np.array(met, float)
    of_quotes = (_AS_REPLAYED - _USUAL) * 0.5 ** (len(met) / _QUOTES_HALF_LIFE)
    prior = np.concatenate([_USUAL, _OF_DEADLINES, of_quotes])
    weights = prior.copy()
    for _ in range(_MOST_STEPS):
        chance = _logistic(features @ weights)
        slope = (evidence * (outcomes - chance)) @ features - (weights - prior) / _VARIANCES
        curvature = (features.T * evidence * chance * (1 - chance)) @ features
        step = np.linalg.solve(curvature + np.diag(1 / _VARIANCES), slope)
        weights += step / max(1.0, (length := np.linalg.norm(step)) / _LONGEST_STEP)
        if length < _CONVERGED:
            break
    return tuple(weights.round(6).tolist())


def _features(forecasts: Sequence[Forecast]) -> Array:
    odds, slack, lead, wait, is_deadline, is_quoted = np.reshape(forecasts, (-1, len(Forecast._fields))).T
    shared = np.array([np.ones(len(odds)), odds, slack, lead, wait])
    features: Array = np.concatenate([shared, shared * is_deadline, shared * is_quoted]).T
    return features


def _logistic(odds: Array) -> Array:
    chance: Array = (1 + np.tanh(odds / 2)) / 2
    return chance


FIRST_WEIGHTS = fitted((), (), np.zeros(0))
