"""Chooses the small problem to ask about, and the pair of its plans with the most information gain."""

import numpy as np
from scipy.special import entr

from cotakt.v1 import Lesson
from cotakt_models.values.beliefs import SPREAD, centre
from cotakt_models.values.evidence import NOISE, Evidence
from cotakt_models.values.terms import TERMS, Array

_DRAWS_USED = 400


def sample_weights(count: int, strain_rate: float = 0, seed: int = 0) -> Array:
    """Draws an even `count` of sets of weights from the prior, in antithetic pairs."""
    offsets = SPREAD * np.random.default_rng(seed).normal(size=(count // 2, len(TERMS)))
    return np.asarray(np.exp(centre(strain_rate) + np.vstack([offsets, -offsets])))


def regret_correlation(weights: Array, site: Array, small: Array) -> float:
    """How well a small problem stands in for the site, from -1 to 1.

    It is the correlation, over pairs of `weights`, of what each loses by the other's best plan. `site` and
    `small` have a row of terms for each plan.
    """
    losses = [_losses(weights, plans) for plans in (site, small)]
    return float(np.asarray(np.corrcoef(losses))[0, 1]) if all(map(np.ptp, losses)) else 0.0


def _losses(weights: Array, plans: Array) -> Array:
    costs = weights @ plans.T + 1e-9
    crossed = np.log(costs[:, costs.argmin(axis=1)] / costs.min(axis=1, keepdims=True))
    return np.asarray(np.sqrt(crossed + crossed.T)[np.triu_indices(len(weights), 1)])


def information(log_weights: Array, firsts: Array, seconds: Array) -> Array:
    """For each pair of plans, the bits of uncertainty about the weights that its answer should remove."""
    weights = np.exp(log_weights[:: max(1, len(log_weights) // _DRAWS_USED)])
    answers = Evidence(NOISE[Lesson.ANSWER], seconds - firsts, (firsts + seconds) / 2, np.arange(len(firsts)))
    chances = answers.chances(weights)
    return np.asarray(_entropy(chances.mean(axis=0)) - _entropy(chances).mean(axis=0))


def _entropy(chances: Array) -> Array:
    return np.asarray((entr(chances) + entr(1 - chances)) / np.log(2))
