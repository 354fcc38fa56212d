"""The posterior over one planner's log weights, and over how circumstances shift them, as samples."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.special import logsumexp

from cotakt_models.values.evidence import CIRCUMSTANCES, Evidence
from cotakt_models.values.sampling import DRAWS, Gaussian, posterior
from cotakt_models.values.terms import STRAIN, TERMS, Array

# Before anything is known. The spread is that of each weight's logarithm: 90% lie within 16 times either way.
_USUAL_WEIGHTS, SPREAD = np.array([1, 0.6, 0.1, 1.5, 0.7, 30]), 1.7
USUAL_STRAIN_RATE = 0.2  # Points in a minute of work, for which that weight of strain holds.
# A dependence is kept if it makes the lessons this many times likelier, with enough of them on both sides.
LEAST_ODDS, LEAST_LESSONS, MOST_DEPENDENCES = 50, 5, 3
_SHIFT_SPREAD, _SHIFTS_TRIED, _DRAWS_TRIED = 1.3, np.array([-1.8, -0.8, 0.8, 1.8]), 100

Dependence = tuple[int, int]  # A circumstance, and the index of a term.
STANDARD_PRIOR = Gaussian(np.zeros(len(TERMS)), np.eye(len(TERMS)))


def centre(strain_rate: float) -> Array:
    """The logarithms of the usual weights. Strain is in points of the site's own choosing."""
    logs = np.log(_USUAL_WEIGHTS)
    logs[STRAIN] += np.log(USUAL_STRAIN_RATE / (strain_rate or USUAL_STRAIN_RATE))
    return np.asarray(logs)


class Belief(NamedTuple):
    """A draw has the terms' offsets from `centre` in units of SPREAD, then each dependence's log factor."""

    centre: Array
    draws: Array
    dependences: tuple[Dependence, ...] = ()

    def log_weights(self, circumstances: Collection[int] = ()) -> Array:
        logs = self.centre + SPREAD * self.draws[:, : len(TERMS)]
        for column, (circumstance, term) in enumerate(self.dependences, len(TERMS)):
            if circumstance in circumstances:
                logs[:, term] += self.draws[:, column]
        return logs

    def weights(self, circumstances: Collection[int] = ()) -> Array:
        """The geometric mean of the sampled weights in these circumstances. Only their ratios matter."""
        return np.asarray(np.exp(self.log_weights(circumstances).mean(axis=0)))

    def log_likelihood(self, evidence: Sequence[Evidence]) -> Array:
        fits = [group.log_likelihood(self.log_weights(group.circumstances)) for group in evidence]
        return sum(fits, np.zeros(len(self.draws)))


def fit_belief(
    centre: Array,
    prior: Gaussian,
    evidence: Sequence[Evidence],
    dependences: tuple[Dependence, ...] = (),
    seed: int = 0,
) -> Belief:
    """Samples the posterior, given a prior over the offsets from `centre` and the dependences to allow."""
    shifts = _SHIFT_SPREAD**2 * np.eye(len(dependences))
    whole = Gaussian(np.append(prior.mean, np.zeros(len(dependences))), block_diag(prior.covariance, shifts))
    draws = posterior(whole, lambda draws: Belief(centre, draws, dependences).log_likelihood(evidence), seed)
    return Belief(centre, draws, dependences)


def fit_alone(centre: Array, evidence: Sequence[Evidence]) -> Belief:
    """Fits one planner's own evidence. Adds dependences greedily, while their Bayes factor is high."""
    belief = fit_belief(centre, STANDARD_PRIOR, evidence)
    while len(belief.dependences) < MOST_DEPENDENCES and (found := _best_dependence(belief, evidence)):
        belief = fit_belief(centre, STANDARD_PRIOR, evidence, (*belief.dependences, found))
    return belief


def _best_dependence(belief: Belief, evidence: Sequence[Evidence]) -> Dependence | None:
    few, odds = belief._replace(draws=belief.draws[:: DRAWS // _DRAWS_TRIED]), {}
    for circumstance in CIRCUMSTANCES:
        inside = sum(len(group.starts) for group in evidence if circumstance in group.circumstances)
        if min(inside, (total := sum(len(group.starts) for group in evidence)) - inside) >= LEAST_LESSONS:
            for term in range(len(TERMS)):
                if (circumstance, term) not in belief.dependences:
                    odds[circumstance, term] = _log_odds(few, evidence, (circumstance, term), inside / total)
    best = max(odds, key=odds.__getitem__, default=None)
    return best if best and odds[best] > np.log(LEAST_ODDS) else None


def _log_odds(belief: Belief, evidence: Sequence[Evidence], dependence: Dependence, share: float) -> float:
    """The Bayes factor. The weight is kept the same on average, so that the draws without it still serve."""
    shifts = np.repeat(_SHIFTS_TRIED, len(belief.draws))
    draws = np.column_stack([np.tile(belief.draws, (len(_SHIFTS_TRIED), 1)), shifts])
    draws[:, dependence[1]] -= share * shifts / SPREAD
    fits = Belief(belief.centre, draws, (*belief.dependences, dependence)).log_likelihood(evidence)
    gains = fits.reshape(len(_SHIFTS_TRIED), -1) - belief.log_likelihood(evidence)
    return float(logsumexp(gains) - np.log(gains.size))
