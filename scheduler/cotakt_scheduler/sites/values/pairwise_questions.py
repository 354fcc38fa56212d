"""Questions: two plans for a small, generated problem on which weights act as they do on the real site."""

from collections.abc import Collection, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from cotakt.v1 import Comparison, Lesson, Problem, Schedule
from cotakt_models.errors import InputError
from cotakt_models.values import questions
from cotakt_models.values.beliefs import USUAL_STRAIN_RATE, Belief
from cotakt_models.values.evidence import preference
from cotakt_models.values.questions import regret_correlation, sample_weights
from cotakt_models.values.terms import STRAIN, TERMS, Array, vector
from cotakt_scheduler.sites.values import problem_features
from cotakt_scheduler.sites.values.solves import Solve, sample, solve_with_weights
from cotakt_sim.generators import FACTORY, HOSPITAL
from cotakt_sim.generators.workdays import workday

SMALL_TASKS, SMALL_MOVES, SMALL_PLANS = 14, 1500, 24
SITE_TASKS, SITE_MOVES, SITE_PROBES = 100, 20_000, 12
PROBLEMS_KEPT = 3  # Several, so that what a planner dislikes in one does not colour every answer.
# The blueprint, a multiplier of distances, and one of the time until work is due.
_CANDIDATES = list(product((FACTORY, HOSPITAL), ((1, 0.6), (3, 0.6), (5, 0.75))))


class SmallProblem(NamedTuple):
    problem: Problem
    plans: list[Schedule]  # For many weights. No two have the same terms.


def small_problem(number: int, solve: Solve) -> SmallProblem:
    blueprint, (spread, slack) = _CANDIDATES[number]
    problem = workday(blueprint, SMALL_TASKS, number, spread=spread, slack=slack)
    tried = sample_weights(SMALL_PLANS, seed=number)
    plans = [solve_with_weights(weights, problem, solve, SMALL_MOVES) for weights in tried]
    return SmallProblem(problem, list({plan.terms.SerializeToString(): plan for plan in plans}.values()))


def small_problems(solve: Solve) -> list[SmallProblem]:
    """The small problems to choose from, each with its plans. They are the same for every site."""
    return [small_problem(number, solve) for number in range(len(_CANDIDATES))]


class QuestionPool:
    """The pairs of plans to ask one site about, from the candidates that are most like its own work."""

    def __init__(self, site: Problem, candidates: Sequence[SmallProblem], solve: Solve) -> None:
        self.strain_rate = problem_features.strain_rate(site)
        # Strain is shown in the site's own points, and terms that the site cannot have are left out.
        self._units = problem_features.terms_at_stake(site).astype(float)
        self._units[STRAIN] *= self.strain_rate / USUAL_STRAIN_RATE or 1
        self.kept = self._most_alike(sample(site, SITE_TASKS), candidates, solve)
        self._pairs = [(each.problem, *pair) for each in self.kept for pair in combinations(each.plans, 2)]
        self.firsts = self._terms([first for _, first, _ in self._pairs])
        self.seconds = self._terms([second for _, _, second in self._pairs])

    def ask(
        self, belief: Belief, lessons: Sequence[Lesson], circumstances: Collection[int] = (), skip: int = 0
    ) -> Comparison:
        """The most informative pair that `lessons` do not answer in these circumstances, less `skip`."""
        bits = questions.information(belief.log_weights(circumstances), self.firsts, self.seconds)
        gaps = np.abs(self.firsts - self.seconds)
        for lesson in lessons:
            if lesson.source == Lesson.ANSWER and set(lesson.circumstances) == set(circumstances):
                bits[np.isclose(gaps, np.abs(lesson.preferences[0].gain), rtol=1e-4).all(axis=1)] = 0
        best = np.argsort(-bits, kind="stable")[skip % len(bits)]
        return self.question(best, max(0.0, bits[best]))

    def question(self, pair: int, information: float = 0) -> Comparison:
        problem, first, second = self._pairs[pair]
        sides = (first, self.firsts[pair]), (second, self.seconds[pair])
        # A pool is in no order of merit, but nobody should find that the left is the one with less travel.
        shown = [_with_terms(*side) for side in (sides if pair % 2 else sides[::-1])]
        return Comparison(problem=problem, first=shown[0], second=shown[1], information=information)

    def _terms(self, plans: Sequence[Schedule]) -> Array:
        return np.asarray(np.array([vector(plan.terms) for plan in plans]) * self._units)

    def _most_alike(
        self, site: Problem, candidates: Sequence[SmallProblem], solve: Solve
    ) -> Sequence[SmallProblem]:
        if not site.tasks:
            return candidates[::2]
        tried = sample_weights(SITE_PROBES, self.strain_rate)
        try:
            plans = [vector(solve_with_weights(weights, site, solve, SITE_MOVES).terms) for weights in tried]
        except InputError:  # Events have made some task impossible.
            return candidates[::2]
        weights, terms = sample_weights(60, self.strain_rate, seed=1), np.array(plans)
        ranked = sorted(candidates, key=lambda it: -regret_correlation(weights, terms, self._terms(it.plans)))
        return ranked[:PROBLEMS_KEPT]


def answer(better: Array, worse: Array) -> Lesson:
    """The lesson of an answer, given the terms of the chosen plan and of the other."""
    return Lesson(source=Lesson.ANSWER, preferences=[preference(better, worse)])


def _with_terms(plan: Schedule, terms: Array) -> Schedule:
    shown = dict(zip(TERMS, terms.tolist(), strict=True))
    return Schedule(status=Schedule.FEASIBLE, assignments=plan.assignments, terms=shown)
