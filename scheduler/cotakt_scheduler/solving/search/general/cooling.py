"""The temperatures and weights of one annealing cycle, all relative to the problem's own scale."""

import numpy as np

from cotakt_scheduler.solving.search.general.state import SearchState
from cotakt_scheduler.solving.search.slopes import slopes

HOTTEST, COLDEST = 2.5, 0.04
FIRST_SOFTNESS, LAST_SOFTNESS = 1.0, 0.05  # In typical tasks' lengths.
WORK_WEIGHT, END_WEIGHT, PRESSURE = 0.4, 1.0, 3.0
PENALTY_GROWTH = 1.02
REPAIR_HEAT, REPAIR_PRESSURE = 0.3, 30.0
# With no valid plan, the weight of the hard limits ends this many times higher, by importance alone.
GIVING_WAY_PRESSURE = 30.0


def reference_effort(tasks: int) -> float:
    """A cycle with this much effort for each task starts at a temperature of 1, and a longer one hotter."""
    return min(20_000, 400 * tasks)


class Cooling:
    def __init__(self, search: SearchState, effort_per_task: float, heat: float = 1.0) -> None:
        ends = search.states["end"][: len(search.aside)]
        self._time_slope, self._slope = slopes(search.instance, search.graph, ends, ~search.aside)
        reference = reference_effort(int(np.count_nonzero(~search.aside)))
        self._hot = heat * min(HOTTEST, (max(effort_per_task, 1) / reference) ** 0.5)
        self._cold = min(COLDEST, self._hot / 8)

    def begin(self, search: SearchState) -> None:
        """Half of what earlier cycles learnt about which limits are hard to keep carries over."""
        usual, importance = search.settings.pressure, search.graph.nodes["importance"]
        learnt = search.pressure / np.maximum(usual * importance, 1e-30) if usual else 1.0
        search.pressure[:] = PRESSURE * self._slope * importance * np.sqrt(np.maximum(learnt, 1))

    def cool(self, search: SearchState, progress: float) -> None:
        settings, guidance = search.settings, self._time_slope * (1 - progress**3)
        work = settings["typical_work"]  # By key, a field takes a quarter of the time.
        settings["temperature"] = self._slope * work * geometric(self._hot, self._cold, progress)
        settings["softness"] = work * geometric(FIRST_SOFTNESS, LAST_SOFTNESS, progress)
        settings["work_weight"] = WORK_WEIGHT * guidance
        settings["end_weight"] = END_WEIGHT * guidance * search.graph.lane_count / len(search.graph.nodes)
        settings["pressure"] = PRESSURE * self._slope
        settings["penalty_growth"] = PENALTY_GROWTH
        settings["repair_share"] = 0.6

    def repair(self, search: SearchState) -> None:
        """Stays warm, and spends nearly all moves on the faults."""
        self.cool(search, 0.0)
        settings = search.settings
        settings.temperature = REPAIR_HEAT * self._slope * settings.typical_work
        settings.pressure, settings.repair_share = REPAIR_PRESSURE * self._slope, 0.9
        search.pressure[:] = settings.pressure * search.graph.nodes["importance"]

    def give_way(self, search: SearchState, progress: float) -> None:
        """Cools with no growth in single penalties, so that the important tasks keep their limits."""
        self.cool(search, progress)
        search.settings.penalty_growth = 1.0
        pressure = geometric(1, GIVING_WAY_PRESSURE, progress) * search.settings.pressure
        search.pressure[:] = pressure * search.graph.nodes["importance"]


def geometric(first: float, last: float, progress: float) -> float:
    return float(first * (last / first) ** progress)
