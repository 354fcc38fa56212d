"""One agent's Kalman filter for one type of task."""

from typing import NamedTuple

import numpy as np

from cotakt_models.proficiency.curve import FORM, PLATEAU, Array, retained, staleness

ABSENCE_SPREAD = 0.15  # What a very long absence adds to the doubt about the plateau.
FORM_KEPT, FORM_STEP, DRIFT_STEP = 0.8, 0.42, 0.085  # For each repetition. Steps are multiples of the noise.
FORM_VARIANCE = FORM_STEP**2 / (1 - FORM_KEPT**2)


class Track(NamedTuple):
    """It is replaced, never changed.

    The filter's mean is `means @ team.mean`: three columns say how it depends on the team's curve, and the
    last is the rest. Keeping them apart lets what colleagues do later improve this estimate, and lets one
    person's part in the team's curve be taken out again.
    """

    robot: bool
    relative: bool  # Whether times are over the standard time, or in seconds per unit.
    means: Array
    covariance: Array
    evidence: Array  # The log-likelihood of a team's curve is `-mean @ evidence @ mean / 2`.
    noise: float  # The deviation from one repetition to the next once practised, by its own errors alone.
    skew: float  # From the mean to the median, in units of noise.
    noise_weight: float = 0.0  # How many repetitions the noise is learnt from.
    jobs: int = 0
    practice: float = 0.0
    rust: float = 0.0  # Practice that is forgotten for now.
    last: float | None = None
    rising: float = 0.0  # Cumulative sums of surprises, which show a change of pace.
    falling: float = 0.0
    strays: tuple[float, ...] = ()  # The latest log times, if they were all set aside.

    def at(self, now: float | None) -> "Track":
        """The track after the time away since its last job: less sure, less practised, and out of form."""
        if not (stale := staleness(self.last, now)):
            return self
        fading = np.diag([1.0, 1.0, 1.0, 1.0 - stale])
        covariance = fading @ self.covariance @ fading
        covariance[PLATEAU, PLATEAU] += stale * ABSENCE_SPREAD**2
        covariance[FORM, FORM] += (1 - fading[FORM, FORM] ** 2) * FORM_VARIANCE * self.noise**2
        rust = self.practice - self.practice_at(now)
        return self._replace(means=fading @ self.means, covariance=covariance, rust=rust)

    def practice_at(self, now: float | None) -> float:
        return retained(max(0.0, self.practice - self.rust), staleness(self.last, now))
