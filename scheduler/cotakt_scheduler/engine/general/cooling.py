"""The temperatures and weights of one annealing cycle, all relative to the problem's own scale."""

import numpy as np

from cotakt_models.instance import STRAIN_UNITS
from cotakt_scheduler.engine.general.walker import Walker

# A cycle with this much effort for each task starts at a temperature of 1, and a longer one hotter.
REFERENCE_EFFORT, HOTTEST, COLDEST = 20_000, 2.5, 0.04
FIRST_SOFTNESS, LAST_SOFTNESS = 1.0, 0.05  # In typical tasks' lengths.
THRIFT, HASTE, PRESSURE = 0.3, 0.7, 3.0
INSISTENCE = 1.02
# With no valid plan by this far into a cycle, it works on keeping the most important tasks.
GIVE_WAY_AT, GIVING_WAY_PRESSURE = 0.8, 30.0


class Cooling:
    def __init__(self, walker: Walker, effort_per_task: float) -> None:
        self._slope = _slope(walker)
        self._hot = min(HOTTEST, (max(effort_per_task, 1) / REFERENCE_EFFORT) ** 0.5)
        self._cold = min(COLDEST, self._hot / 8)

    def begin(self, walker: Walker) -> None:
        """Half of what earlier cycles learnt about which rules are hard to keep carries over."""
        usual, importance = walker.settings.pressure, walker.network.nodes["importance"]
        learnt = walker.pressure / np.maximum(usual * importance, 1e-30) if usual else 1.0
        walker.pressure[:] = PRESSURE * self._slope * importance * np.sqrt(np.maximum(learnt, 1))

    def apply(self, walker: Walker, progress: float, has_valid: bool, hopeless: bool) -> None:
        settings, nodes = walker.settings, walker.network.nodes
        settings.temperature = self._slope * settings.typical_work * _between(self._hot, self._cold, progress)
        settings.softness = settings.typical_work * _between(FIRST_SOFTNESS, LAST_SOFTNESS, progress)
        settings.thrift = THRIFT * self._slope
        settings.haste = HASTE * self._slope * _lanes(walker) / len(nodes)
        settings.pressure, settings.insistence = PRESSURE * self._slope, INSISTENCE
        settings.repair_share = 0.6 if has_valid else 0.85
        if not has_valid and (hopeless or progress > GIVE_WAY_AT):
            settings.insistence, settings.repair_share = 1.0, 0.5
            walker.pressure[:] = (
                _between(1, GIVING_WAY_PRESSURE, progress) * settings.pressure * nodes["importance"]
            )


def _between(first: float, last: float, progress: float) -> float:
    return float(first * (last / first) ** progress)


def _lanes(walker: Walker) -> int:
    instance = walker.instance
    return max(1, min(len(instance.agents) or len(instance.resources), len(walker.network.nodes)))


def _slope(walker: Walker) -> float:
    """About what a second more or less of one task changes the cost by."""
    instance, nodes, weights = walker.instance, walker.network.nodes, walker.instance.weights
    late = walker.states["end"][: len(nodes)] > nodes["due"]
    shared = weights.makespan + weights.imbalance + (nodes["lateness"] * np.where(late, 1, 0.25)).sum()
    by_choice = weights.strain * instance.modes["strain"].mean() / STRAIN_UNITS + weights.reassignment
    own = 0.1 * weights.travel + weights.displacement + by_choice / walker.settings.typical_work
    return float(shared / _lanes(walker) + own) or 1.0
