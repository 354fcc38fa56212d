"""The differentiable tree. Node n has the children 2n and 2n + 1, the root is 1, and the leaves come last.

Each node mixes soft tests: one on each measure, and one on the planner's embedding. Each leaf mixes the
picks. The chance of repeating a decision is linear in each mixture, so training drives them to one choice.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from cotakt_models.values.terms import Array

DEPTH, EMBEDDING = 5, 4
LEAVES = 2**DEPTH
STEPS, BATCH, RATE, SHARPNESS = 400, 128, 0.08, (6, 30)
_NOISE_FLOOR = 0.05  # Keeps a decision that no pick explains from having any pull.


class Data(NamedTuple):
    """One decision a row."""

    measures: Array
    planners: NDArray[np.intp]
    agreeing: Array  # For each pick, 1 if it takes the same task.

    def rows(self, wanted: NDArray[np.bool_ | np.int64]) -> "Data":
        return Data(self.measures[wanted], self.planners[wanted], self.agreeing[wanted])


class SoftTree(NamedTuple):
    tests: Array  # By node, the logits of the mixture.
    thresholds: Array  # By node and measure, as shares of the decisions.
    directions: Array  # By node, in the space of embeddings.
    embeddings: Array
    picks: Array  # By leaf, the logits of the mixture.


def train(data: Data, seed: int) -> SoftTree:
    """Maximises the log likelihood by Adam, while the tests' sigmoids grow sharper."""
    generator, count = np.random.default_rng(seed), data.measures.shape[1]
    ranked = data._replace(measures=_ranks(data.measures))
    tree = SoftTree(
        generator.normal(0, 0.3, (LEAVES, count + 1)),
        generator.uniform(0.3, 0.7, (LEAVES, count)),
        generator.normal(0, 0.5, (LEAVES, EMBEDDING)),
        generator.normal(0, 0.5, (data.planners.max() + 1, EMBEDDING)),
        generator.normal(0, 1, (LEAVES, data.agreeing.shape[1])),
    )
    means, squares = ([np.zeros_like(part) for part in tree] for _ in range(2))
    rates = SoftTree(*np.array([1, 0.15, 1, 1, 1]) * RATE)
    for step, sharpness in enumerate(np.geomspace(*SHARPNESS, STEPS), 1):
        rows = generator.integers(len(data.planners), size=BATCH)
        _, gradients = likelihood_and_gradient(tree, ranked.rows(rows), sharpness)
        for part, gradient, mean, square, rate in zip(tree, gradients, means, squares, rates, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            part += rate * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-4)
    return tree


def likelihood_and_gradient(tree: SoftTree, data: Data, sharpness: float) -> tuple[float, SoftTree]:
    """The log likelihood, and its gradient."""
    mixes, picks = softmax(tree.tests, axis=1), softmax(tree.picks, axis=1)
    embeddings = tree.embeddings[data.planners]
    margins = sharpness * (tree.thresholds - data.measures[:, None])
    passes = expit(np.dstack([margins, embeddings @ tree.directions.T]))
    lefts = (passes * mixes).sum(axis=2)
    reach, value = flows(lefts, data.agreeing @ picks.T)
    pull = reach / (value[:, 1:2] + _NOISE_FLOOR)
    on_lefts = pull[:, :LEAVES] * (value[:, 0::2] - value[:, 1::2])
    on_margins = on_lefts[..., None] * mixes * passes * (1 - passes)
    on_styles, on_embeddings = on_margins[..., -1], np.zeros_like(tree.embeddings)
    np.add.at(on_embeddings, data.planners, on_styles @ tree.directions)
    return float(np.log(value[:, 1] + _NOISE_FLOOR).sum()), SoftTree(
        _through_softmax(np.einsum("rn,rnt->nt", on_lefts, passes), mixes),
        sharpness * on_margins[..., :-1].sum(axis=0),
        on_styles.T @ embeddings,
        on_embeddings,
        _through_softmax(pull[:, LEAVES:].T @ data.agreeing, picks),
    )


def flows(lefts: Array, leaf_values: Array) -> tuple[Array, Array]:
    """By decision and node, the chance of reaching it, and that of repeating the decision from there."""
    reach, value = np.zeros((2, len(lefts), 2 * LEAVES))
    reach[:, 1], value[:, LEAVES:] = 1, leaf_values
    for first in (2**depth for depth in range(DEPTH)):
        here, left = reach[:, first : 2 * first], lefts[:, first : 2 * first]
        reach[:, 2 * first : 4 * first : 2] = here * left
        reach[:, 2 * first + 1 : 4 * first : 2] = here * (1 - left)
    for first in (2**depth for depth in reversed(range(DEPTH))):
        below, left = value[:, 2 * first : 4 * first], lefts[:, first : 2 * first]
        value[:, first : 2 * first] = left * below[:, 0::2] + (1 - left) * below[:, 1::2]
    return reach, value


def _through_softmax(gradients: Array, shares: Array) -> Array:
    return np.asarray(shares * (gradients - (gradients * shares).sum(axis=1, keepdims=True)))


def _ranks(measures: Array) -> Array:
    """The share of the decisions below each value, and half of those that equal it."""
    pairs = zip(np.sort(measures, axis=0).T, measures.T, strict=True)
    ranks = [ordered.searchsorted(given) + ordered.searchsorted(given, "right") for ordered, given in pairs]
    return np.asarray(np.transpose(ranks) / (2 * len(measures)))
