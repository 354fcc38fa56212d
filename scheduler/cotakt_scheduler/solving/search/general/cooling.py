"""The temperatures and weights of one annealing cycle, all relative to the problem's own scale."""

import numpy as np

from cotakt_models.instance import STRAIN_UNITS
from cotakt_scheduler.solving.search.general.walker import SearchState

HOTTEST, COLDEST = 2.5, 0.04
FIRST_SOFTNESS, LAST_SOFTNESS = 1.0, 0.05  # In typical tasks' lengths.
THRIFT, HASTE, PRESSURE = 0.4, 1.0, 3.0
INSISTENCE = 1.02
REPAIR_HEAT, REPAIR_PRESSURE = 0.3, 30.0
# With no valid plan, the weight of the hard limits ends this many times higher, by importance alone.
GIVING_WAY_PRESSURE = 30.0


def reference_effort(tasks: int) -> float:
    """A cycle with this much effort for each task starts at a temperature of 1, and a longer one hotter."""
    return min(20_000, 400 * tasks)


class Cooling:
    def __init__(self, walker: SearchState, effort_per_task: float, heat: float = 1.0) -> None:
        self._time_slope, self._slope = _slopes(walker)
        reference = reference_effort(int(np.count_nonzero(~walker.aside)))
        self._hot = heat * min(HOTTEST, (max(effort_per_task, 1) / reference) ** 0.5)
        self._cold = min(COLDEST, self._hot / 8)

    def begin(self, walker: SearchState) -> None:
        """Half of what earlier cycles learnt about which limits are hard to keep carries over."""
        usual, importance = walker.settings.pressure, walker.network.nodes["importance"]
        learnt = walker.pressure / np.maximum(usual * importance, 1e-30) if usual else 1.0
        walker.pressure[:] = PRESSURE * self._slope * importance * np.sqrt(np.maximum(learnt, 1))

    def cool(self, walker: SearchState, progress: float) -> None:
        settings, guidance = walker.settings, self._time_slope * (1 - progress**3)
        settings.temperature = self._slope * settings.typical_work * _between(self._hot, self._cold, progress)
        settings.softness = settings.typical_work * _between(FIRST_SOFTNESS, LAST_SOFTNESS, progress)
        settings.thrift = THRIFT * guidance
        settings.haste = HASTE * guidance * walker.network.lane_count / len(walker.network.nodes)
        settings.pressure, settings.insistence, settings.repair_share = (
            PRESSURE * self._slope,
            INSISTENCE,
            0.6,
        )

    def repair(self, walker: SearchState) -> None:
        """Stays warm, and spends nearly all moves on the faults."""
        self.cool(walker, 0.0)
        settings = walker.settings
        settings.temperature = REPAIR_HEAT * self._slope * settings.typical_work
        settings.pressure, settings.repair_share = REPAIR_PRESSURE * self._slope, 0.9
        walker.pressure[:] = settings.pressure * walker.network.nodes["importance"]

    def give_way(self, walker: SearchState, progress: float) -> None:
        """Cools without insisting on every limit, so that the important tasks are those that keep theirs."""
        self.cool(walker, progress)
        walker.settings.insistence = 1.0
        pressure = _between(1, GIVING_WAY_PRESSURE, progress) * walker.settings.pressure
        walker.pressure[:] = pressure * walker.network.nodes["importance"]


def _between(first: float, last: float, progress: float) -> float:
    return float(first * (last / first) ** progress)


def _slopes(walker: SearchState) -> tuple[float, float]:
    """About what a second more of one task adds to the cost through others' waiting, and in all."""
    instance, nodes, weights = walker.instance, walker.network.nodes, walker.instance.weights
    late, in_play = walker.states["end"][: len(nodes)] > nodes["due"], ~walker.aside
    lanes = max(1.0, walker.network.lane_count * in_play.mean())
    waiting = (weights.makespan + (nodes["lateness"] * np.where(late, 1, 0.25)) @ in_play) / lanes
    by_choice = weights.reassignment + weights.exploration * instance.tasks["learning"].mean()
    by_choice += weights.strain * instance.modes["strain"].mean() / STRAIN_UNITS
    own = weights.imbalance / lanes + 0.1 * weights.travel + weights.displacement
    return float(waiting), float(waiting + own + by_choice / walker.settings.typical_work) or 1.0
