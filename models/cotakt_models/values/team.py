"""Separates what a site's planners share from each one's own style."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cotakt.v1 import Lesson
from cotakt_models.values.beliefs import Belief, believe, believe_alone, centre
from cotakt_models.values.evidence import Evidence, gathered
from cotakt_models.values.sampling import Gaussian
from cotakt_models.values.terms import TERMS, Array

_IDENTITY = np.eye(len(TERMS))
# The shares of the variance that may be personal. Until colleagues show otherwise, a third is likeliest.
_OWN_SHARES = np.linspace(0.05, 0.95, 19)
_OWN_SHARE_PRIOR = np.log(_OWN_SHARES) + 2 * np.log(1 - _OWN_SHARES)
_COMMON_ERROR = 0.5  # A variance. What misleads about all the colleagues alike never averages out.
_EXAMPLE_DISCOUNT = 0.5  # Past schedules all err the same way, so pooling them overshoots.


class Pull(NamedTuple):
    """A likelihood, as exp(level + shift·x - x·precision·x / 2)."""

    precision: Array
    shift: Array
    level: float = 0.0

    def through(self, variance: float) -> "Pull":
        """What it says about a point from which x differs by noise of this variance."""
        easing = np.linalg.inv(_IDENTITY + variance * self.precision)
        level = (variance * self.shift @ easing @ self.shift + np.linalg.slogdet(easing)[1]) / 2
        return Pull(easing @ self.precision, easing @ self.shift, self.level + float(level))


def _together(pulls: Iterable[Pull]) -> Pull:
    total = Pull(0 * _IDENTITY, np.zeros(len(TERMS)))
    for precision, shift, level in pulls:
        total = Pull(total.precision + precision, total.shift + shift, total.level + level)
    return total


class Testimony:
    """One planner's lessons, and what they say without the colleagues'. Keep it for as long as they last."""

    def __init__(self, lessons: Sequence[Lesson], strain_rate: float) -> None:
        self.lessons, self.strain_rate = lessons, strain_rate

    @cached_property
    def evidence(self) -> list[Evidence]:
        return gathered(self.lessons)

    @cached_property
    def alone(self) -> Belief:
        return believe_alone(centre(self.strain_rate), self.evidence)

    @cached_property
    def pull(self) -> Pull:
        """The posterior over its prior, which is the unit Gaussian."""
        fitted = Gaussian.fit(self.alone.draws[:, : len(TERMS)])
        variances, axes = np.linalg.eigh(fitted.covariance)
        precision = axes * np.maximum(1 / variances - 1, 0) @ axes.T
        return Pull(precision, (precision + _IDENTITY) @ fitted.mean)


class Team:
    """The planners of a site. Beliefs are worked out when first asked for, and kept."""

    def __init__(self, lessons: Mapping[str, Sequence[Lesson]], earlier: "Team | None" = None) -> None:
        """`earlier` saves the work for those whose lessons are the very same object."""
        self.lessons = lessons
        rates = [each.strain_rate for own in lessons.values() for each in own if each.strain_rate]
        self._strain_rate = 2.0 ** round(np.median(np.log2(rates))) if rates else 0.0
        known = earlier._testimonies if earlier and earlier._strain_rate == self._strain_rate else {}
        self._testimonies: dict[str, Testimony] = {
            name: known[name]
            if name in known and known[name].lessons is own
            else Testimony(own, self._strain_rate)
            for name, own in lessons.items()
            if any(lesson.preferences for lesson in own)
        }
        self._beliefs: dict[str, Belief] = {}

    @cached_property
    def informed(self) -> NDArray[np.bool_]:
        """The terms that some lesson bears on. Of the others, a belief holds nothing but its prior."""
        gains = [group.gains for each in self._testimonies.values() for group in each.evidence]
        return np.asarray(np.vstack([np.zeros(len(TERMS)), *gains]).any(axis=0))

    def belief(self, planner: str) -> Belief:
        """A newcomer's is what the others share, widened by how much they differ."""
        name = planner if planner in self._testimonies else ""
        if name not in self._beliefs:
            self._beliefs[name] = self._believe(name)
        return self._beliefs[name]

    def _believe(self, planner: str) -> Belief:
        own = self._testimonies.get(planner)
        if own and len(self._testimonies) == 1:
            return own.alone
        prior, usual = self._prior(self._testimonies.keys() - {planner}), centre(self._strain_rate)
        return (
            believe(usual, prior, own.evidence, own.alone.dependences) if own else believe(usual, prior, [])
        )

    @cached_property
    def own_share(self) -> float:
        """How much of the difference between any two planners remains between two of this site."""
        pulls = [each.pull for each in self._testimonies.values()]
        fits = [_together(pull.through(own) for pull in pulls).through(1 - own).level for own in _OWN_SHARES]
        odds = np.array(fits) + _OWN_SHARE_PRIOR
        return float(np.average(_OWN_SHARES, weights=np.exp(odds - odds.max())))

    def _prior(self, colleagues: Iterable[str]) -> Gaussian:
        own, heard = self.own_share, [self._testimonies[name] for name in sorted(colleagues)]
        pull = _together(each.pull.through(own) for each in heard)
        shared = np.linalg.inv(_IDENTITY / (1 - own) + pull.precision)
        sources = [lesson.source for each in heard for lesson in each.lessons]
        kept = 1 - _EXAMPLE_DISCOUNT * sources.count(Lesson.EXAMPLE) / max(1, len(sources))
        return Gaussian(kept * shared @ pull.shift, shared + (own + _COMMON_ERROR * bool(heard)) * _IDENTITY)
