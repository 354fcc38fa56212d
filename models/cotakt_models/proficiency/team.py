"""What everyone's work says about one type of task. People and robots are separate teams."""

from typing import NamedTuple

import numpy as np

from cotakt_models.proficiency.curve import Array
from cotakt_models.proficiency.pooling import HYPOTHESES, TeamFit, TeamPrior, no_fit, prior_of
from cotakt_models.proficiency.track import Track

NOISE, ROBOT_NOISE, GUESS_WEIGHT = 0.12, 0.03, 0.5  # The first guess counts as half a colleague.
REFIT_GROWTH = 1.25  # While learning, a team is fitted again when its jobs have grown by this factor.


class Team(NamedTuple):
    robot: bool
    relative: bool
    # As last fitted. Learning screens and weighs jobs by these, and estimates for planning fit them afresh.
    prior: TeamPrior
    vote: Array = np.zeros(HYPOTHESES)
    fitted_jobs: int = 0
    jobs: int = 0

    def is_due(self) -> bool:
        return self.jobs > REFIT_GROWTH * self.fitted_jobs

    def fitted(self, fit: TeamFit, other_votes: Array) -> "Team":
        return Team(
            self.robot, self.relative, prior_of(self.robot, fit, other_votes), fit.vote, self.jobs, self.jobs
        )

    def newcomer(self, aptitude: float, practice: float, site_noise: float) -> Track:
        """The track of someone who is expected to be `aptitude` slower than the team, in log time."""
        return Track(
            self.robot, self.relative, self.prior.noise, site_noise, self.prior.skew, aptitude, practice
        )


class SiteTotals(NamedTuple):
    """Sums over a site's teams of people, or over those of robots."""

    robot: bool
    weight: float = 0.0
    noise: float = 0.0
    votes: Array = np.zeros(HYPOTHESES)

    def plus(self, team: Team, sign: int = 1) -> "SiteTotals":
        weight = sign * team.prior.weight
        noise, votes = self.noise + weight * team.prior.noise, self.votes + sign * team.vote
        return SiteTotals(self.robot, self.weight + weight, noise, votes)

    def usual_noise(self) -> float:
        return (GUESS_WEIGHT * (ROBOT_NOISE if self.robot else NOISE) + self.noise) / (
            GUESS_WEIGHT + self.weight
        )

    def new_team(self, relative: bool) -> Team:
        prior = prior_of(self.robot, no_fit(self.robot, relative), self.votes)
        return Team(self.robot, relative, prior._replace(noise=self.usual_noise()))
