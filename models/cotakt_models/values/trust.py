"""A Bayesian logistic model of whether a planner follows a suggestion, given how many tasks it moves."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from cotakt.v1 import PlannerRecord
from cotakt_models.values.terms import Array

# The log odds of following are a willingness, less an aversion times the logarithm of the tasks moved.
_WILLINGNESS, _AVERSION = (axis.ravel() for axis in np.mgrid[-4:7:45j, -0.5:3:29j])
_PRIOR = -(((_WILLINGNESS - 2.5) / 1.8) ** 2 + ((_AVERSION - 0.5) / 0.7) ** 2) / 2
DISCOUNT = 0.98  # For each later suggestion, since trust is won and lost.
OVERRIDE_COST = 0.25  # Of an overridden suggestion, in trouble and goodwill, as a share of the plan's cost.


class Proposal(NamedTuple):
    size: int  # The tasks that get another crew.
    gain: float  # The share of the cost that it saves.


class Trust:
    def __init__(self, outcomes: Sequence[PlannerRecord.Outcome]) -> None:
        fits, counts = _PRIOR.copy(), defaultdict[tuple[int, bool], float](float)
        for age, outcome in enumerate(reversed(outcomes)):
            counts[outcome.size, bool(outcome.override)] += DISCOUNT**age
        for (size, is_overridden), count in counts.items():
            fits -= count * np.logaddexp(0, _log_odds(size) if is_overridden else -_log_odds(size))
        self._belief = np.exp(fits - fits.max())

    def chance(self, size: int) -> float:
        """The chance that a suggestion which gives `size` tasks another crew is followed."""
        return float(np.average(expit(_log_odds(size)), weights=self._belief))

    def worth(self, proposal: Proposal) -> float:
        chance = self.chance(proposal.size) if proposal.size else 1.0
        return chance * proposal.gain - (1 - chance) * OVERRIDE_COST

    def choose(self, proposals: Sequence[Proposal]) -> int | None:
        """The index of the proposal with the most expected gain, or None if none has any."""
        worths = [self.worth(proposal) for proposal in proposals]
        return int(np.argmax(worths)) if max(worths, default=0) > 0 else None


def _log_odds(size: int) -> Array:
    return np.asarray(_WILLINGNESS - _AVERSION * np.log(max(size, 1)))
