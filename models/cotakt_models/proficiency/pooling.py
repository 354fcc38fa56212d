"""Empirical Bayes: what the members' tracks together say about a team, and about how much its members differ.

A hypothesis is a model of the bank, a spread between members, and a spread of the true time about the
standard time. Each has a likelihood in closed form. A team's prior over them comes from the other teams.
"""

from collections.abc import Collection, Sequence
from functools import cache
from operator import mul
from statistics import fmean
from typing import NamedTuple

import numpy as np

from cotakt_models.proficiency.curve import Array, remaining
from cotakt_models.proficiency.filter_bank import CURVED, FORM_VARIANCE, MODELS, WANDERS
from cotakt_models.proficiency.track import Track

# In log time. Each value of a grid is followed by its chance before any work is seen.
MEMBER_SPREADS = np.array([0.012, 0.045, 0.1, 0.2, 0.4])
PEOPLE_CHANCES, ROBOT_CHANCES = (0.12, 0.2, 0.35, 0.25, 0.08), (0.5, 0.25, 0.13, 0.08, 0.04)
STANDARD_SPREADS, STANDARD_CHANCES = np.array([0.04, 0.2, 0.8]), (0.35, 0.55, 0.1)
CURVE_CHANCE, WANDER_CHANCE = 0.25, 0.6
USUAL_FORM = 0.12  # Form is seldom much larger, however widely the jobs scatter.

GAINS, GAIN_SPREADS = (0.5, 0.7), (0.6, 0.6)  # Quick and slow, where there is a curve.
STANDARD_PRACTICE = 20.0  # When people on a curve reach a standard time.
ANY_TIME, ANY_SPREAD = 4.0, 5.0  # With no standard time, a unit may take anything.
SITE_TRUST = 2.0  # The site's noise counts as this many of a team's jobs.
# First jobs alone cannot show a curve. This is the least weight of later ones, without a standard time and
# with one. There a slow start looks like a curve, and would make everyone with no record a beginner.
LEAST_REPEATS = {False: 0.5, True: 2.0}
LIKE_THE_SITE = 0.9  # The chance that a team has the hypothesis that is usual on its site.

HYPOTHESES = (MODELS, len(MEMBER_SPREADS), len(STANDARD_SPREADS))


class TeamPrior(NamedTuple):
    """What is expected of a member's plateau and gains, before looking at their own jobs."""

    model: int  # The likeliest of the bank.
    mean: Array  # The typical member's.
    covariance: Array  # The doubt about that.
    spread: float  # Between members, in the plateau and in each gain.
    noise: float
    skew: float
    weight: float  # How many members the noise is known from.


class TeamFit(NamedTuple):
    """By hypothesis, what one team's own jobs say."""

    likelihood: Array  # Over its mean under the first chances.
    means: Array
    covariances: Array
    noises: Array
    skew: float
    weight: float
    vote: Array  # The log-likelihood that the hypothesis is the usual one on the site.


def _first_chances(robot: bool) -> Array:
    curve = 0.0 if robot else CURVE_CHANCE
    models = np.where(CURVED, curve, 1 - curve) * np.where(WANDERS, WANDER_CHANCE, 1 - WANDER_CHANCE)
    members = ROBOT_CHANCES if robot else PEOPLE_CHANCES
    return np.einsum("i,j,k", models, members, STANDARD_CHANCES)  # type: ignore[no-any-return]


_CHANCES = _first_chances(robot=False), _first_chances(robot=True)
_FIRST_CURVES = np.outer(CURVED, [-np.dot(GAINS, remaining(STANDARD_PRACTICE)), *GAINS, 0.0]) + np.eye(4)[3]
_FIRST_PRECISIONS = {
    relative: np.array([np.diag(np.array([spread, *GAIN_SPREADS]) ** -2) for spread in spreads])
    for relative, spreads in ((True, STANDARD_SPREADS), (False, np.full(HYPOTHESES[2], ANY_SPREAD)))
}
_FIRST_VOLUMES = {relative: np.linalg.slogdet(each)[1] for relative, each in _FIRST_PRECISIONS.items()}


def fit(robot: bool, relative: bool, members: Collection[Track]) -> TeamFit:
    """Integrates out each member's curve, and then the team's. It depends on these tracks alone."""
    tracks = [track for track in members if track.jobs]
    shares = [track.noise_share for track in tracks]
    weight = sum(shares)
    site_noise = fmean([track.site_noise for track in members]) if members else 1.0
    # The whole site counts as one more member.
    usual = (site_noise + sum(map(mul, shares, [track.noise for track in tracks]))) / (1 + weight)
    skew = sum(map(mul, shares, [track.skew for track in tracks])) / (1 + weight)
    evidence, volumes = _pooled(tracks, [track.blended_noise(usual) for track in tracks])
    curves = _FIRST_CURVES.copy()
    if not relative:
        flat = evidence[0, 0, 0]
        curves[:, 0] += -flat[3] / flat[0] if tracks else ANY_TIME
    slopes = np.einsum("mgij,mj->mgi", evidence, curves)
    precisions = evidence[:, :, None, :3, :3] + _FIRST_PRECISIONS[relative]
    covariances = np.linalg.inv(precisions)
    steps = np.einsum("mgsij,mgj->mgsi", covariances, slopes[..., :3])
    squares = np.einsum("mgi,mi->mg", slopes, curves)[..., None]
    squares = np.maximum(0.0, squares - np.einsum("mgsi,mgi->mgs", steps, slopes[..., :3]))
    # The noise was learnt under one model. Each hypothesis scales it to suit, which gives Student's t.
    count = SITE_TRUST + sum([track.weight for track in tracks])
    scales = (SITE_TRUST * (site_noise / usual) ** 2 + squares) / count
    noises = usual * np.sqrt(scales)
    misfit = count * np.log(scales) + np.linalg.slogdet(precisions)[1] - _FIRST_VOLUMES[relative]
    misfit += volumes[..., None] + FORM_VARIANCE[:, None, None] * (noises / USUAL_FORM) ** 2
    if sum([track.weight * (1 - 1 / track.jobs) for track in tracks]) < LEAST_REPEATS[relative]:
        misfit[CURVED] = np.maximum(misfit[CURVED], misfit[~CURVED])
    chances = _CHANCES[robot]
    misfit[chances == 0] = np.inf
    likelihood = np.exp((misfit.min() - misfit) / 2)
    likelihood /= np.vdot(likelihood, chances)
    vote = np.log(LIKE_THE_SITE * likelihood + (1 - LIKE_THE_SITE))
    return TeamFit(likelihood, curves[:, None, None, :3] - steps, covariances, noises, skew, weight, vote)


@cache
def no_fit(robot: bool, relative: bool) -> TeamFit:
    return fit(robot, relative, [])


def prior_of(robot: bool, own: TeamFit, votes: Array) -> TeamPrior:
    """Picks the likeliest model, and averages over the spreads. `votes` are the site's other teams'."""
    first = _CHANCES[robot]
    usual = first * np.exp(votes - votes[first > 0].max(), where=first > 0, out=np.zeros(HYPOTHESES))
    chances = own.likelihood * (usual * (LIKE_THE_SITE / usual.sum()) + (1 - LIKE_THE_SITE) * first)
    model = int(chances.sum(axis=(1, 2)).argmax())
    shares = chances[model] / chances[model].sum()
    weights, means = shares.ravel(), own.means[model].reshape(-1, 3)
    mean = weights.dot(means)
    apart = means - mean
    covariance = (
        weights.dot(own.covariances[model].reshape(-1, 9)).reshape(3, 3) + (weights * apart.T) @ apart
    )
    spread, noise = float(MEMBER_SPREADS.dot(shares).sum()), float(np.vdot(shares, own.noises[model]))
    return TeamPrior(model, mean, covariance, spread, noise, own.skew, own.weight)


def _pooled(tracks: Sequence[Track], noises: Sequence[float]) -> tuple[Array, Array]:
    """By model and spread: the evidence about the team's curve, and the logarithm of its volume."""
    if not tracks:
        return np.zeros((*HYPOTHESES[:2], 4, 4)), np.zeros(HYPOTHESES[:2])
    variances = np.square(noises)
    # By row, column, model, spread and member: NumPy is quickest with the long axis last.
    evidence = (np.array([track.evidence for track in tracks]).transpose(2, 3, 1, 0) / variances)[
        :, :, :, None
    ]
    evidence, volumes, variance = np.ascontiguousarray(evidence), 1.0, MEMBER_SPREADS[:, None] ** 2
    for part in range(3):
        column = evidence[part]
        widening = 1 + variance * column[part]
        evidence, volumes = evidence - column[:, None] * (column * (variance / widening)), volumes * widening
    by_model = np.array([track.volumes for track in tracks]).sum(axis=0)
    return evidence.sum(axis=-1).transpose(2, 3, 0, 1), np.log(volumes).sum(axis=-1) + by_model[:, None]
