"""Which small problem to ask about, and which two of its plans."""

import numpy as np
from scipy.special import entr

from cotakt.v1 import Lesson
from cotakt_models.values.beliefs import SPREAD, centre
from cotakt_models.values.evidence import NOISE, Evidence
from cotakt_models.values.terms import TERMS, Array

_DRAWS_USED = 400


def probes(count: int, strain_rate: float = 0, seed: int = 0) -> Array:
    """An even number of sets of weights that planners might have, in mirrored pairs."""
    offsets = SPREAD * np.random.default_rng(seed).normal(size=(count // 2, len(TERMS)))
    return np.asarray(np.exp(centre(strain_rate) + np.vstack([offsets, -offsets])))


def likeness(weights: Array, site: Array, small: Array) -> float:
    """Whether weights that act alike on a small problem also do on the site, from -1 to 1.

    Two sets act alike if each loses little by the other's plan. The last two arguments are plans' terms.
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
