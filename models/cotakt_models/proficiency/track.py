"""One agent's record on one type of task."""

from typing import NamedTuple

import numpy as np

from cotakt_models.proficiency.curve import Array, retained, staleness
from cotakt_models.proficiency.filter_bank import FIRST_COVARIANCE, FORM_VARIANCE, MODELS, by_state

LEAST_NOISE = 0.002
NOISE_TRUST = 3.0  # The team's noise counts as this many of a member's own repetitions.


class Track(NamedTuple):
    """One agent's filter. It is immutable.

    It is an augmented Kalman filter, which leaves the agent's curve open. With `curve` as the plateau, the
    two gains and a 1, the states' mean is `means @ curve`, and a model's log-likelihood is
    `-(curve @ evidence @ curve / noise**2 + volumes) / 2`. So what is believed about the team and the noise
    can change afterwards, and one person's part in the team can be taken out again.
    """

    robot: bool
    relative: bool  # Whether times are over the standard time, or in seconds per unit.
    noise: float  # The deviation of the errors one job ahead once practised, by its own errors alone.
    site_noise: float  # That of the whole site, at its last job.
    skew: float  # From the mean to the median, in units of noise.
    aptitude: float  # How much slower than the team other types made it look. Times are filtered less this.
    practice: float
    means: Array = np.zeros((2 * MODELS, 4))
    covariance: Array = FIRST_COVARIANCE
    evidence: Array = np.zeros((MODELS, 4, 4))
    volumes: Array = np.zeros(MODELS)  # The sum of the logarithms of the innovations' variances.
    weight: float = 0.0  # How many whole observations the evidence holds.
    noise_weight: float = 0.0  # How many repetitions the noise is learnt from.
    jobs: int = 0
    deviation: float = 0.0  # How much slower than an equally practised colleague it was at its last job.
    rust: float = 0.0  # Practice that is forgotten for now.
    last: float | None = None
    rising: float = 0.0  # Cumulative sums of surprises (CUSUM), which show a change of pace.
    falling: float = 0.0
    alone: bool = False  # Whether it has had a job of the type to itself.
    strays: tuple[float, ...] = ()  # The latest log times, if they were all set aside.

    @property
    def noise_share(self) -> float:
        """How far its own noise is believed over its team's, from 0 to 1."""
        return self.noise_weight / (self.noise_weight + NOISE_TRUST)

    def blended_noise(self, usual: float) -> float:
        return max(LEAST_NOISE, usual + self.noise_share * (self.noise - usual))

    def at(self, now: float | None) -> "Track":
        """The track after the time away since its last job: less practised, and out of form."""
        if not (stale := staleness(self.last, now)):
            return self
        kept = by_state(1.0, 1.0 - stale)[:, None]
        renewed = np.diag(by_state(0.0, (1 - (1 - stale) ** 2) * FORM_VARIANCE))
        return self._replace(
            means=kept * self.means,
            covariance=kept * self.covariance * kept.T + renewed,
            rust=self.practice - self.practice_at(now),
        )

    def practice_at(self, now: float | None) -> float:
        return retained(max(0.0, self.practice - self.rust), staleness(self.last, now))
