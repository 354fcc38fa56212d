"""The likelihood of feedback that prefers one plan to others: a multinomial logit model with lapses."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cotakt.v1 import Circumstance, Lesson
from cotakt_models.values.terms import Array

CIRCUMSTANCES = Circumstance.values()[1:]
# One planner's examples share their faults, so past this many they count as the square root of their number.
INDEPENDENT_EXAMPLES = 8
_MOST_LOG_ODDS = 40
_BALANCING_ROUNDS = 3


class Noise(NamedTuple):
    term_noise: float  # Relative to each term's difference, so a close trade-off can go either way.
    cost_noise: float  # Relative to the whole cost. It covers what no term captures.
    lapses: float  # The share of choices that have nothing to do with the terms.


NOISE = {
    Lesson.ANSWER: Noise(term_noise=0.2, cost_noise=0.015, lapses=0.06),
    Lesson.EXAMPLE: Noise(term_noise=0.0, cost_noise=0.03, lapses=0.05),
    Lesson.OVERRIDE: Noise(term_noise=0.25, cost_noise=0.01, lapses=0.2),
}


def preference(better: Array, worse: Array, scale: float = 1.0) -> Lesson.Preference:
    """Records that the terms `better` beat the terms `worse`. `scale` is the share of the plans in view."""
    return Lesson.Preference(gain=(worse - better).tolist(), level=(scale * (better + worse) / 2).tolist())


class Evidence(NamedTuple):
    """Lessons of one kind that were given in the same circumstances, with a row for each preference."""

    noise: Noise
    gains: Array
    levels: Array
    starts: NDArray[np.int64]  # The first row of each lesson.
    handicaps: Array | float = 0.0
    circumstances: frozenset[int] = frozenset()
    worth: float = 1.0  # What each lesson counts for.

    @classmethod
    def of(cls, lessons: Sequence[Lesson], worth: float = 1.0) -> Self:
        rows, first = [each for lesson in lessons for each in lesson.preferences], lessons[0]
        gains, levels = np.array([[each.gain[:], each.level[:]] for each in rows]).transpose(1, 0, 2)
        starts = np.cumsum([0, *(len(lesson.preferences) for lesson in lessons[:-1])])
        handicaps = np.array([each.handicap for each in rows])
        return cls(
            NOISE[first.source], gains, levels, starts, handicaps, frozenset(first.circumstances), worth
        )

    def odds_against(self, weights: Array) -> Array:
        """By set of weights and by preference, the odds that the other plan is chosen."""
        spread = np.square(self.noise.term_noise * weights) @ np.square(self.gains.T)
        deviation = np.sqrt(spread + np.square(self.noise.cost_noise * weights @ self.levels.T) + 1e-30)
        log_odds = weights @ self.gains.T / deviation + self.handicaps
        return np.asarray(np.exp(-np.clip(log_odds, -_MOST_LOG_ODDS, _MOST_LOG_ODDS)))

    def chances(self, weights: Array) -> Array:
        """By set of weights and by lesson, the chance that the preferred plan is chosen over all others."""
        against, lapses = np.add.reduceat(self.odds_against(weights), self.starts, axis=1), self.noise.lapses
        plans = np.diff(self.starts, append=len(self.gains)) + 1
        return np.asarray(lapses / plans + (1 - lapses) / (1 + against))

    def log_likelihood(self, log_weights: Array) -> Array:
        return np.asarray(self.worth * np.log(self.chances(np.exp(log_weights))).sum(axis=1))


def balance_handicaps(lesson: Lesson, weights: Array) -> None:
    """Sets the handicaps, so that each plan is chosen about equally often over these sets of weights.

    Otherwise a sloppy example would be evidence for whichever weights are the most forgiving of sloppiness.
    """
    odds = np.column_stack([np.ones(len(weights)), Evidence.of([lesson]).odds_against(weights)])
    boosts = np.ones(odds.shape[1])
    for _ in range(_BALANCING_ROUNDS):
        boosts /= (odds * boosts / (odds @ boosts)[:, None]).mean(axis=0) * len(boosts) + 1e-9
    for each, boost in zip(lesson.preferences, boosts[1:], strict=True):
        each.handicap = np.log(boosts[0] / boost)


def grouped_evidence(lessons: Sequence[Lesson]) -> list[Evidence]:
    """The lessons' preferences, grouped by their source and circumstances."""
    groups: dict[tuple[int, frozenset[int]], list[Lesson]] = {}
    for lesson in lessons:
        if lesson.preferences:
            groups.setdefault((lesson.source, frozenset(lesson.circumstances)), []).append(lesson)
    examples = sum(lesson.source == Lesson.EXAMPLE for lesson in lessons)
    share = max(1, examples / INDEPENDENT_EXAMPLES) ** -0.5
    return [
        Evidence.of(group, share if source == Lesson.EXAMPLE else 1) for (source, _), group in groups.items()
    ]
