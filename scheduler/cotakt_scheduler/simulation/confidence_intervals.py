"""Means over runs, and differences between arms, with confidence intervals."""

import math
import statistics
from collections.abc import Mapping, Sequence

from cotakt.v1 import Findings

Runs = Sequence[Mapping[str, float]]  # Measures by name, for each seed.


def estimates(runs: Runs, baseline: Runs | None) -> dict[str, Findings.Estimate]:
    """Each measure's mean, and its paired difference from `baseline`, whose runs have the same seeds."""
    found = {}
    for name in sorted({name for run in runs for name in run}):
        values = [run[name] for run in runs if name in run]
        pairs = zip(runs, baseline or (), strict=False)
        differences = [run[name] - other[name] for run, other in pairs if name in run and name in other]
        found[name] = Findings.Estimate(
            runs=values, value=interval(values), difference=interval(differences) if differences else None
        )
    return found


def interval(values: Sequence[float]) -> Findings.Interval:
    """Student's 95% interval for the mean."""
    mean = statistics.fmean(values)
    if len(values) < 2:
        return Findings.Interval(mean=mean)
    from scipy.special import stdtrit

    half = stdtrit(len(values) - 1, 0.975) * statistics.stdev(values) / math.sqrt(len(values))
    return Findings.Interval(mean=mean, low=mean - half, high=mean + half)
