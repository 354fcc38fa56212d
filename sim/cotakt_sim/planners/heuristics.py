"""Simulated planners who dispatch by heuristics, with random lapses and a hidden favourite type of task."""

from collections.abc import Callable
from random import Random

from cotakt.v1 import DispatchTree as Tree
from cotakt_models.values.trees.decisions import DecisionPoint, Option

LAPSES = 0.02  # The chance of taking a task at random.
FAVOURITISM = 0.08  # The chance of taking a task of the favourite type, if there is one.


def _urgent_first(point: DecisionPoint, tolerance: float) -> int:
    if min(option.slack for option in point.options) < -10 * tolerance:
        return Tree.HIGHEST_WEIGHT if max(option.weight for option in point.options) > 2 else Tree.LEAST_SLACK
    return Tree.NEAREST


def _shortest_when_busy(point: DecisionPoint, tolerance: float) -> int:
    if len(point.options) > 2 + 2 * tolerance:
        return Tree.SHORTEST
    return Tree.SAME_TYPE if point.robot else Tree.EARLIEST_DUE


def _limit_waiting(point: DecisionPoint, tolerance: float) -> int:
    if max(option.wait for option in point.options) > 25 * tolerance:
        return Tree.LONGEST_WAITING
    return Tree.LONGEST if point.robot else Tree.LEAST_STRAIN


def _finish_jobs_late_in_day(point: DecisionPoint, tolerance: float) -> int:
    return Tree.LEAST_WORK_LEFT if point.hour >= 7 + tolerance else Tree.LEAST_SLACK


STYLES: list[Callable[[DecisionPoint, float], int]] = [
    _urgent_first,
    _shortest_when_busy,
    _limit_waiting,
    _finish_jobs_late_in_day,
]


class HeuristicDispatcher:
    """Follows the style that `number` picks, with its own thresholds and a favourite among `types`."""

    def __init__(self, number: int, types: list[str], seed: int) -> None:
        self._random = Random(f"habit {number} {seed}")
        self._style, self._tolerance = STYLES[number % len(STYLES)], self._random.uniform(0.6, 1.6)
        self._favourite = self._random.choice(types)

    def __call__(self, point: DecisionPoint) -> Option:
        if self._random.random() < LAPSES:
            return self._random.choice(point.options)
        liked = [option for option in point.options if option.type == self._favourite]
        if liked and self._random.random() < FAVOURITISM:
            return liked[0]
        return point.pick(self._style(point, self._tolerance))
