"""Separates what a site's planners share from each one's own style."""

import zlib
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cotakt.v1 import Lesson
from cotakt_models.values.beliefs import STANDARD_PRIOR, Belief, centre, fit_alone, fit_belief
from cotakt_models.values.evidence import Evidence, grouped_evidence
from cotakt_models.values.hierarchical_prior import prior_from
from cotakt_models.values.sampling import Gaussian
from cotakt_models.values.terms import TERMS

MOST_COLLEAGUES = 8  # Those with the most lessons. More would add time, and little else.


class PlannerEvidence:
    """One planner's lessons, and the belief that they give alone. Cached until the lessons change."""

    def __init__(self, name: str, lessons: Sequence[Lesson], strain_rate: float) -> None:
        self.name, self.lessons, self.strain_rate = name, lessons, strain_rate

    @cached_property
    def evidence(self) -> list[Evidence]:
        return grouped_evidence(self.lessons)

    @cached_property
    def alone(self) -> Belief:
        return fit_alone(centre(self.strain_rate), self.evidence)

    @cached_property
    def for_colleagues(self) -> Belief:
        """The same belief with its own seed, so that sampling error is not taken for agreement."""
        seed = zlib.crc32(self.name.encode())
        return fit_belief(self.alone.centre, STANDARD_PRIOR, self.evidence, self.alone.dependences, seed)


class PlannerGroup:
    """The planners of a site. Beliefs are worked out when first asked for, and kept."""

    def __init__(
        self, lessons: Mapping[str, Sequence[Lesson]], earlier: "PlannerGroup | None" = None
    ) -> None:
        """`earlier` saves the work for those whose lessons are the very same object."""
        self.lessons = lessons
        rates = [each.strain_rate for own in lessons.values() for each in own if each.strain_rate]
        self._strain_rate = 2.0 ** round(np.median(np.log2(rates))) if rates else 0.0
        known = earlier._planners if earlier and earlier._strain_rate == self._strain_rate else {}
        self._planners: dict[str, PlannerEvidence] = {
            name: known[name]
            if name in known and known[name].lessons is own
            else PlannerEvidence(name, own, self._strain_rate)
            for name, own in lessons.items()
            if any(lesson.preferences for lesson in own)
        }
        priors, kept = earlier._priors if earlier else {}, {*self._planners.values()}
        self._priors: dict[tuple[PlannerEvidence, ...], Gaussian] = {
            colleagues: prior for colleagues, prior in list(priors.items()) if kept.issuperset(colleagues)
        }
        self._beliefs: dict[str, Belief] = {}

    @cached_property
    def informed(self) -> NDArray[np.bool_]:
        """The terms that some lesson bears on. Of the others, a belief holds nothing but its prior."""
        gains = [group.gains for each in self._planners.values() for group in each.evidence]
        return np.asarray(np.vstack([np.zeros(len(TERMS)), *gains]).any(axis=0))

    def belief(self, planner: str) -> Belief:
        """The named planner's belief. A newcomer's is what the others share, widened by their spread."""
        name = planner if planner in self._planners else ""
        if name not in self._beliefs:
            self._beliefs[name] = self._fit(name)
        return self._beliefs[name]

    def _fit(self, planner: str) -> Belief:
        own = self._planners.get(planner)
        if own and len(self._planners) == 1:
            return own.alone
        prior, usual = self._prior(planner), centre(self._strain_rate)
        return (
            fit_belief(usual, prior, own.evidence, own.alone.dependences)
            if own
            else fit_belief(usual, prior, [])
        )

    def _prior(self, planner: str) -> Gaussian:
        others = [each for name, each in sorted(self._planners.items()) if name != planner]
        colleagues = tuple(sorted(others, key=lambda each: -len(each.lessons))[:MOST_COLLEAGUES])
        if colleagues not in self._priors:
            self._priors[colleagues] = prior_from([each.for_colleagues for each in colleagues])
        return self._priors[colleagues]
