"""What everyone's work says about one type of task. People and robots are separate teams."""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import numpy as np

from cotakt_models.proficiency.curve import FORM, PLATEAU, QUICK, Array, remaining
from cotakt_models.proficiency.track import FORM_VARIANCE, Track

GAINS, GAIN_SPREADS = (0.3, 0.4), (0.5, 0.6)  # Quick and slow, before anyone has been seen.
STANDARD_PRACTICE, STANDARD_SPREAD = 20.0, 0.3  # When people reach a standard time, and how true it is.
ANY_TIME, ANY_SPREAD = 4.0, 5.0  # With no standard time, a unit may take anything.
NOISE, ROBOT_NOISE, GUESS_WEIGHT = 0.1, 0.03, 0.5  # The first guess counts as half a colleague.
LEAST_NOISE = 0.002
NOISE_TRUST = 3.0  # The team's noise counts as this many of a member's own repetitions.
# How colleagues differ: in plateau, in each gain, and by a share of the team's gain.
PLATEAU_SPREAD, OWN_GAIN_SPREADS, GAIN_SHARE = 0.2, (0.16, 0.08), 0.21

SiteNoise = tuple[float, float]  # `Team.weight` and `Team.noise`, summed over all types.


class Team(NamedTuple):
    """The typical member's plateau and gains. It follows from the members' tracks."""

    robot: bool
    relative: bool
    mean: Array  # With a constant 1 after the three.
    covariance: Array
    jobs: int
    # Sums over the members, each weighted by how well their noise is known.
    weight: float
    noise: float
    skew: float

    def after(self, old: Track, new: Track, mean: Array, covariance: Array) -> "Team":
        """The team once a member has done one more job."""
        was, now = _say(old), _say(new)
        return Team(
            self.robot,
            self.relative,
            mean,
            covariance,
            self.jobs + 1,
            self.weight + now - was,
            self.noise + now * new.noise - was * old.noise,
            self.skew + now * new.skew - was * old.skew,
        )

    def usual_noise(self, site: SiteNoise) -> float:
        """The members' noise, with that of the whole site counting as one more member."""
        guess = GUESS_WEIGHT * (ROBOT_NOISE if self.robot else NOISE)
        return (self.noise + (guess + site[1]) / (GUESS_WEIGHT + site[0])) / (1 + self.weight)

    def newcomer(self, aptitude: float, practice: float, noise: float) -> Track:
        """The track of someone who is expected to be `aptitude` slower than the team, in log time."""
        gains = np.add(OWN_GAIN_SPREADS, GAIN_SHARE * abs(self.mean[QUICK:FORM]))
        means = np.diag([1.0, 1.0, 1.0, 0.0])
        means[PLATEAU, -1] = aptitude
        return Track(
            self.robot,
            self.relative,
            means,
            covariance=np.diag([PLATEAU_SPREAD**2, *gains**2, FORM_VARIANCE * noise**2]),
            evidence=np.zeros((4, 4)),
            noise=noise,
            skew=self.skew / (1 + self.weight),
            practice=practice,
        )


@cache
def empty_team(robot: bool, relative: bool) -> Team:
    return team_of(robot, relative, [])


def team_of(robot: bool, relative: bool, tracks: Collection[Track]) -> Team:
    at_standard = 0.0 if robot else -float(np.dot(GAINS, remaining(STANDARD_PRACTICE)))
    plateau, spread = (at_standard, STANDARD_SPREAD) if relative else (ANY_TIME, ANY_SPREAD)
    precision = np.diag(np.array([spread, *GAIN_SPREADS]) ** -2)
    evidence = sum((track.evidence for track in tracks), np.zeros((4, 4)))
    covariance = np.linalg.inv(precision + evidence[:FORM, :FORM])
    mean = covariance @ (precision @ [plateau, *GAINS] - evidence[:FORM, FORM])
    return Team(
        robot,
        relative,
        np.append(mean, 1.0),
        np.pad(covariance, (0, 1)),
        sum(track.jobs for track in tracks),
        sum(map(_say, tracks)),
        sum(_say(track) * track.noise for track in tracks),
        sum(_say(track) * track.skew for track in tracks),
    )


def blended_noise(track: Track, usual: float) -> float:
    return max(LEAST_NOISE, usual + _say(track) * (track.noise - usual))


def _say(track: Track) -> float:
    return track.noise_weight / (track.noise_weight + NOISE_TRUST)
