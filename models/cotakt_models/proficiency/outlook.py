"""What a track and its team predict."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from cotakt_models.proficiency.curve import FORM, QUICK, RUST_KEPT, Array, remaining
from cotakt_models.proficiency.team import NOISE_TRUST, Team
from cotakt_models.proficiency.track import DRIFT_STEP, FORM_KEPT, FORM_VARIANCE, Track

EARLY_NOISE = 2.7  # A first attempt is noisier by this multiple, which fades with the quick gain.
Z90 = NormalDist().inv_cdf(0.95)
MOST_COLLEAGUES = 3.0  # People differ in noise, so more of them say little more about one.
MOST_LOG = 100.0
LATER_JOBS = 20  # Over which the worth of practice is averaged.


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
    """One job's log time, in the parts that an update needs."""

    weights: Array  # Of the state's four parts.
    pull: Array  # Its mean is `pull @ team.mean`.
    mean: float
    gain: Array  # Its covariance with the state.
    team_gain: Array  # And with the team's curve.
    own_variance: float
    team_variance: float
    noise: float
    variance: float  # Of all three.


class Outlook(NamedTuple):
    """What is known about one agent on one type of task, at one moment."""

    track: Track
    team: Team
    borrowed: float  # Practice carried over from related types.
    noise: float  # The track's own, drawn towards its colleagues'.

    @property
    def jobs(self) -> int:
        """The agent's jobs of this type that were learnt from."""
        return self.track.jobs

    @property
    def relative(self) -> bool:
        """Whether estimates are multiples of the standard time, or seconds per unit."""
        return self.team.relative

    def estimate(self, ahead: int = 0) -> Estimate:
        """The next job's time, or that of the job after `ahead` more."""
        forecast = self.forecast(ahead)
        # The noise is itself an estimate, so the interval is that of Student's t, to first order.
        freedom = self.track.noise_weight + NOISE_TRUST * (1 + min(self.team.weight, MOST_COLLEAGUES))
        deviation = math.sqrt(forecast.variance) * (1 + (Z90**2 + 1) / (4 * freedom))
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
        now, later = self.forecast(), self._weights(ahead + 1)[:FORM]
        curve = self.track.means.dot(self.team.mean)[:FORM]
        gained = (self._weights(ahead) - self._weights(ahead + LATER_JOBS))[:FORM].dot(curve)
        skill = -math.expm1(-min(max(0.0, float(gained)), MOST_LOG)) / LATER_JOBS
        revision = abs(float(later.dot(now.gain[:FORM]))) / math.sqrt(now.own_variance + now.noise**2)
        # Each job before it leaves less to find out.
        return skill + revision / math.sqrt(math.tau) / (1 + ahead * revision**2 / now.noise**2)

    def forecast(self, ahead: int = 0) -> Forecast:
        track, weights = self.track, self._weights(ahead)
        pull, gain = weights.dot(track.means), track.covariance.dot(weights)
        team_gain = self.team.covariance.dot(pull)
        own, team = float(weights.dot(gain)), float(pull.dot(team_gain))
        if ahead:
            own += (ahead * DRIFT_STEP**2 + FORM_VARIANCE * (1 - FORM_KEPT ** (2 * ahead))) * self.noise**2
        mean, noise = float(pull.dot(self.team.mean)), self.noise * (1 + EARLY_NOISE * weights.item(QUICK))
        return Forecast(weights, pull, mean, gain, team_gain, own, team, noise, own + team + noise**2)

    def deviation(self) -> float:
        """How much slower than an equally practised colleague the agent is, in log time, form aside."""
        difference = self.track.means.dot(self.team.mean) - self.team.mean
        return float(self._weights(0)[:FORM].dot(difference[:FORM]))

    def _weights(self, ahead: int) -> Array:
        track = self.track
        practice = max(0.0, track.practice + ahead - track.rust * RUST_KEPT**ahead) + self.borrowed
        quick, slow = (0.0, 0.0) if track.robot else remaining(practice)
        return np.array([1.0, quick, slow, FORM_KEPT**ahead])


def _time(log_time: float) -> float:
    return math.exp(max(-MOST_LOG, min(log_time, MOST_LOG)))
