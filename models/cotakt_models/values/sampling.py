"""Draws from a posterior by tempered sequential Monte Carlo. The same input gives the same draws."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cotakt_models.values.terms import Array

DRAWS, MOVES, LEAST_EFFECTIVE_SHARE = 1000, 3, 0.5
LogLikelihood = Callable[[Array], Array]


class Gaussian(NamedTuple):
    mean: Array
    covariance: Array

    @classmethod
    def fit(cls, draws: Array) -> "Gaussian":
        return cls(draws.mean(axis=0), np.cov(draws.T) + 1e-9 * np.eye(draws.shape[1]))

    def draw(self, generator: np.random.Generator) -> Array:
        """Draws antithetic pairs, so that their mean is exact."""
        half = generator.normal(size=(DRAWS // 2, len(self.mean))) @ np.linalg.cholesky(self.covariance).T
        return np.asarray(self.mean + np.vstack([half, -half]))

    def log_density(self, points: Array) -> Array:
        """The log density of each point, up to a constant."""
        offsets = points - self.mean
        return np.asarray(-0.5 * (offsets @ np.linalg.inv(self.covariance) * offsets).sum(axis=1))


def posterior(prior: Gaussian, log_likelihood: LogLikelihood, seed: int = 0) -> Array:
    """Samples the posterior. Each tempering step keeps half of the effective sample size."""
    generator = np.random.default_rng(seed)
    draws, power = prior.draw(generator), 0.0
    fits = log_likelihood(draws)
    while power < 1 and np.ptp(fits) > 0:
        step = 1 - power
        while _effective_sample_share(weights := np.exp(step * (fits - fits.max()))) < LEAST_EFFECTIVE_SHARE:
            step *= 0.7
        power = 1.0 if step == 1 - power else power + step
        kept = np.searchsorted(np.cumsum(weights) / weights.sum(), (np.arange(DRAWS) + 0.5) / DRAWS)
        draws, fits = draws[kept], fits[kept]
        for _ in range(MOVES):
            shape = Gaussian.fit(draws)
            proposal = Gaussian(shape.mean, 1.2 * shape.covariance)
            offers = generator.permutation(proposal.draw(generator))
            offered_fits = log_likelihood(offers)
            odds = power * (offered_fits - fits) + prior.log_density(offers) - prior.log_density(draws)
            odds += proposal.log_density(draws) - proposal.log_density(offers)
            taken = np.log(generator.random(DRAWS)) < odds
            draws[taken], fits[taken] = offers[taken], offered_fits[taken]
    return draws


def _effective_sample_share(weights: Array) -> float:
    return float(weights.mean() ** 2 / np.square(weights).mean())
