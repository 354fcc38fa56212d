"""Predicts an agent's next times from its own filter and its team's prior."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from cotakt_models.proficiency.curve import RUST_KEPT
from cotakt_models.proficiency.filter_bank import CURVED, DRIFT_NOISE, FORM_KEPT, FORM_VARIANCE, design
from cotakt_models.proficiency.team import Team
from cotakt_models.proficiency.track import NOISE_TRUST, Track

Z90 = NormalDist().inv_cdf(0.95)
ABSENCE_SPREAD = 0.15  # What a very long absence adds to the doubt about the pace.
UNLIKE_SPREAD = 0.2  # Between people who are not alike, in log time.
MOST_COLLEAGUES = 3.0  # People differ in noise, so more of them say little more about one.
GROUNDED = 3  # A team's jobs that stand in for a standard time.
MOST_LOG = 100.0
LATER_JOBS = 20  # Over which the worth of practice is averaged.

_IDENTITY = np.eye(3)


class Estimate(NamedTuple):
    """A distribution of one job's time: over its standard time, or else in seconds per unit."""

    median: float
    low: float  # The 5th percentile.
    high: float  # The 95th.
    spread: float  # The deviation in log time of the log-normal that has this `median` and `high`.
    shared_spread: float  # The part of it that is common to the agent's jobs of this type.

    def times(self, scale: float) -> "Estimate":
        return self._replace(median=scale * self.median, low=scale * self.low, high=scale * self.high)


class Forecast(NamedTuple):
    """One job's log time. Its variance sums the doubt about the agent and the team, and the job's noise."""

    mean: float
    team_mean: float  # For the typical colleague with as much practice.
    own_variance: float
    team_variance: float
    noise: float
    variance: float


class Outlook(NamedTuple):
    """What is known about one agent on one type of task, at one moment."""

    track: Track
    team: Team
    borrowed: float  # Practice carried over from related types.
    noise: float  # The track's own, drawn towards its colleagues'.
    site_noise: float
    stale: float = 0.0  # From 0 for no absence, towards 1 for a very long one.

    @property
    def jobs(self) -> int:
        """The agent's jobs of this type that were learnt from."""
        return self.track.jobs

    @property
    def relative(self) -> bool:
        """Whether estimates are multiples of the standard time, or seconds per unit."""
        return self.team.relative

    @property
    def is_grounded(self) -> bool:
        """Whether there is a standard time, or enough work, to judge a time by."""
        return self.relative or self.team.jobs >= GROUNDED

    @property
    def is_learning(self) -> bool:
        """Whether the team's record shows a learning curve."""
        return bool(CURVED[self.team.prior.model])

    @property
    def freedom(self) -> float:
        """The degrees of freedom of the estimate of the noise."""
        return self.track.noise_weight + NOISE_TRUST * (1 + min(self.team.prior.weight, MOST_COLLEAGUES))

    def estimate(self, ahead: int = 0) -> Estimate:
        """The next job's time, or that of the job after `ahead` more."""
        forecast = self.forecast(ahead)
        # The noise is itself an estimate, so the interval is that of Student's t, to first order.
        deviation = math.sqrt(forecast.variance) * (1 + (Z90**2 + 1) / (4 * self.freedom))
        lean = self.track.skew * forecast.noise
        # Cornish and Fisher's expansion: skew moves both tails away from the side that the median is on.
        centre = forecast.mean - lean * (Z90**2 - 1)
        median, low, high = forecast.mean + lean, centre - Z90 * deviation, centre + Z90 * deviation
        spread = (high - median) / Z90
        shared = min(spread, math.sqrt(forecast.own_variance + forecast.team_variance))
        return Estimate(_time(median), _time(low), _time(high), spread, shared)

    def learning(self, ahead: int = 0) -> float:
        """What the job after `ahead` more is worth, as a share of the time of each later one.

        That is the skill gained, plus the expected gain from knowing the agent's pace better when choosing
        between it and an equal. One job more moves each later one a step along the curve, where the steps are
        ever smaller, so the skill is the mean step over those to come.
        """
        gained = self._forecast(ahead, 0.0).mean - self._forecast(ahead + LATER_JOBS, 0.0).mean
        skill = -math.expm1(-min(max(0.0, gained), MOST_LOG)) / LATER_JOBS
        # The covariance of the next job's time with the lasting pace, by the polarisation identity.
        next_job, lasting, opposed = (self._forecast(0, form) for form in (1.0, 0.0, -1.0))
        covariance = lasting.own_variance + (next_job.own_variance - opposed.own_variance) / 4
        revision = abs(covariance) / math.sqrt(next_job.own_variance + next_job.noise**2)
        # Each job before it leaves less to find out.
        return skill + revision / math.sqrt(math.tau) / (1 + ahead * revision**2 / next_job.noise**2)

    def forecast(self, ahead: int = 0) -> Forecast:
        """Of the job after `ahead` more."""
        return self._forecast(ahead, FORM_KEPT**ahead)

    def practice(self, ahead: int = 0) -> float:
        track = self.track
        return max(0.0, track.practice + ahead - track.rust * RUST_KEPT**ahead) + self.borrowed

    def _forecast(self, ahead: int, kept: float) -> Forecast:
        """Combines the track's evidence with the team's prior. `kept` is what is left of today's form."""
        track, prior, scale = self.track, self.team.prior, self.noise**2
        model, drift, form = prior.model, 2 * prior.model, 2 * prior.model + 1
        by_model, job_variances = design(self.practice(ahead))
        weights, evidence, entry = by_model[model], track.evidence[model], track.covariance.item
        pull = weights + track.means[drift] + kept * track.means[form]
        # However alike a few colleagues are, the next may not be, until their own jobs show it.
        unlike = 0.0 if track.robot else UNLIKE_SPREAD**2 / ((1 + prior.weight) * (1 + track.weight))
        precision = scale / (prior.spread**2 + unlike)
        gain = np.linalg.solve(evidence[:3, :3] + precision * _IDENTITY, pull[:3])
        mean = float(gain.dot(precision * prior.mean - evidence[3, :3])) + pull.item(3) + track.aptitude
        own = float(gain.dot(pull[:3])) + entry(drift, drift)
        own += kept * (2 * entry(drift, form) + kept * entry(form, form))
        own += ahead * DRIFT_NOISE.item(model) + (1 - FORM_KEPT ** (2 * ahead)) * FORM_VARIANCE.item(model)
        own = scale * own + self.stale * ABSENCE_SPREAD**2
        team = precision**2 * float(gain.dot(prior.covariance).dot(gain))
        noise = scale * job_variances.item(model)
        return Forecast(
            mean, float(weights[:3].dot(prior.mean)), own, team, math.sqrt(noise), own + team + noise
        )


def _time(log_time: float) -> float:
    return math.exp(max(-MOST_LOG, min(log_time, MOST_LOG)))
