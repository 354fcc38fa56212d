"""Ratios of cost between policies on the same seeds, and how well stated chances hold."""

import math
import statistics
import time
from collections import defaultdict
from functools import partial
from typing import NamedTuple

from cotakt_scheduler.simulation.confidence_intervals import interval
from cotakt_scheduler.simulation.reading import with_value
from cotakt_scheduler.simulation.shop_floor import ShopFloor
from cotakt_scheduler.simulation.trials import Trial


class Arm(NamedTuple):
    scenario: str
    policy: str
    changes: tuple[tuple[str, str], ...] = ()  # Fields of the scenario, with their values.


class Ratio(NamedTuple):
    value: float
    margin: float  # Half the width of its 95% interval.
    runs: int

    def __str__(self):
        return f"{self.value:.2f} ± {self.margin:.2f} ({self.runs})"


def ratio(costs, baseline):
    """The ratio of the means over the seeds that both have, with an interval by the delta method."""
    pairs = list(zip(costs, baseline, strict=False))
    mean, base = map(statistics.fmean, zip(*pairs, strict=True))
    residuals = interval([(own - mean / base * other) / base for own, other in pairs])
    return Ratio(mean / base, residuals.high - residuals.mean if len(pairs) > 1 else math.inf, len(pairs))


class Band(NamedTuple):
    stated: float  # The mean chance, and the share that was met, in percent.
    met: float
    count: int


def bands(forecasts):
    """By the nearest tenth of their chances."""
    grouped = defaultdict(list)
    for each in forecasts:
        grouped[each.band].append(each)
    return {
        band: Band(
            100 * statistics.fmean(each.chance for each in own),
            100 * statistics.fmean(each.was_met for each in own),
            len(own),
        )
        for band, own in sorted(grouped.items())
    }


def calibration_error(forecasts):
    """The expected calibration error in points: each band's gap, whatever its sign, weighed by its count."""
    own = bands(forecasts).values()
    return statistics.fmean([abs(each.stated - each.met) for each in own], [each.count for each in own])


class Runs:
    """The results of each arm, seed after seed."""

    def __init__(self, scenarios, first_seed, runner):
        self._scenarios, self._first_seed, self._runner = scenarios, first_seed, runner
        self.results = defaultdict(list)

    def extend(self, counts):
        """Runs each arm on further seeds, until it has the given count."""
        wanted = [(arm, n) for arm, count in counts.items() for n in range(len(self.results[arm]), count)]
        wanted.sort(key=lambda each: -self.mean(each[0], "seconds"))  # So that the processes end together.
        calls = [partial(_timed_run, self._trial(*each)) for each in wanted]
        results = zip(wanted, self._runner(calls, lambda share: None), strict=True)
        for (arm, _), result in sorted(results, key=lambda each: each[0][1]):
            self.results[arm].append(result)

    def values(self, arm, measure="cost"):
        return [each.measures.get(measure, 0) for each in self.results[arm]]

    def mean(self, arm, measure):
        return statistics.fmean(self.values(arm, measure) or [0])

    def _trial(self, arm, number):
        scenario = self._scenarios[arm.scenario]
        for field, value in arm.changes:
            scenario = with_value(scenario, field, value)
        return Trial(scenario, arm.policy, self._first_seed + number)


def _timed_run(trial, on_progress):
    began = time.process_time()
    result = ShopFloor().run(trial, on_progress)
    result.measures["seconds"] = time.process_time() - began
    return result
