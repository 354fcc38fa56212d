"""A hierarchical prior for a site's planner, from each colleague's own posterior.

Lessons mostly say that a weight is above or below something, not how far. Gaussian summaries of such beliefs
add up to far more than any of them says, so their draws are pooled as they are.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from cotakt_models.values.beliefs import STANDARD_PRIOR, Belief
from cotakt_models.values.sampling import Gaussian, posterior
from cotakt_models.values.terms import TERMS, Array

_LEAST_OWN_SHARE, _OWN_SHARE_LOGIT = 0.1, -0.8  # Until colleagues show otherwise, a third is likeliest.
_COMMON_ERROR = 0.1  # A variance. What misleads about all the colleagues alike never averages out.
_EVERY = 2  # Of a colleague's draws. Neighbours are often the same.


def prior_from(colleagues: Sequence[Belief]) -> Gaussian:
    """The prior for one more planner. Infers the common offsets, and the personal share of the variance."""
    size = len(TERMS)
    if not colleagues:
        return STANDARD_PRIOR
    beliefs = [_ratios(each.draws[::_EVERY, :size]) for each in colleagues]
    points = posterior(
        Gaussian(np.zeros(size + 1), np.eye(size + 1)),
        lambda points: np.sum([_fit(draws, *_parts(points)) for draws in beliefs], axis=0),
    )
    shared, own = _parts(points)
    fitted = Gaussian.fit(shared)
    return Gaussian(fitted.mean, fitted.covariance + (own.mean() + _COMMON_ERROR) * np.eye(size))


def _parts(points: Array) -> tuple[Array, Array]:
    own = _LEAST_OWN_SHARE + (1 - _LEAST_OWN_SHARE) * expit(_OWN_SHARE_LOGIT + points[:, -1:])
    return np.sqrt(1 - own) * points[:, :-1], own


def _fit(draws: Array, shared: Array, own: Array) -> Array:
    """The log likelihood of a colleague's lessons under a prior around `shared`, by importance sampling."""
    centres, squares = _ratios(shared), np.square(draws).sum(axis=1)
    distances = squares - 2 * centres @ draws.T + np.square(centres).sum(axis=1, keepdims=True)
    weights = np.exp((squares - distances / own) / 2)
    return np.asarray(np.log(weights.mean(axis=1) + 1e-300) - (len(TERMS) - 1) / 2 * np.log(own[:, 0]))


def _ratios(offsets: Array) -> Array:
    """Centres log weights, since no lesson bears on their common scale."""
    return np.asarray(offsets - offsets.mean(axis=1, keepdims=True))
