"""Simulated planners who dispatch by rules of thumb, with slips, and with a liking that no measure shows."""

from collections.abc import Callable
from random import Random

from cotakt.v1 import DispatchTree as Tree
from cotakt_models.values.trees.decisions import DecisionPoint, Option

SLIPS, INDULGENCE = 0.02, 0.08  # The chances of taking any task, and of taking a favourite that is on offer.


def _firefighter(moment: DecisionPoint, patience: float) -> int:
    if min(option.slack for option in moment.options) < -10 * patience:
        return (
            Tree.HIGHEST_WEIGHT if max(option.weight for option in moment.options) > 2 else Tree.LEAST_SLACK
        )
    return Tree.NEAREST


def _queue_clearer(moment: DecisionPoint, patience: float) -> int:
    if len(moment.options) > 2 + 2 * patience:
        return Tree.SHORTEST
    return Tree.SAME_TYPE if moment.robot else Tree.EARLIEST_DUE


def _carer(moment: DecisionPoint, patience: float) -> int:
    if max(option.wait for option in moment.options) > 25 * patience:
        return Tree.LONGEST_WAITING
    return Tree.LONGEST if moment.robot else Tree.LEAST_STRAIN


def _finisher(moment: DecisionPoint, patience: float) -> int:
    return Tree.LEAST_WORK_LEFT if moment.hour >= 7 + patience else Tree.LEAST_SLACK


STYLES: list[Callable[[DecisionPoint, float], int]] = [_firefighter, _queue_clearer, _carer, _finisher]


class HeuristicDispatcher:
    """Planners take the styles in turn. Each has thresholds and a favourite type of task of their own."""

    def __init__(self, number: int, types: list[str], seed: int) -> None:
        self._random = Random(f"habit {number} {seed}")
        self._style, self._patience = STYLES[number % len(STYLES)], self._random.uniform(0.6, 1.6)
        self._favourite = self._random.choice(types)

    def __call__(self, moment: DecisionPoint) -> Option:
        if self._random.random() < SLIPS:
            return self._random.choice(moment.options)
        liked = [option for option in moment.options if option.type == self._favourite]
        if liked and self._random.random() < INDULGENCE:
            return liked[0]
        return moment.pick(self._style(moment, self._patience))
