"""Whether the stated confidence of service levels, and of a search for staffing, holds in an Erlang C queue.

The queue is simulated once for each seed and size. Each trial then draws its seeds from those, with
replacement, and is judged against the formula.
"""

import argparse
from collections import Counter
from random import Random

from rich.table import Table

from cotakt_scheduler.simulation.service_levels import pooled
from cotakt_scheduler.simulation.shop_floor import ShopFloor
from cotakt_scheduler.simulation.staffing.grid import Grid
from cotakt_scheduler.simulation.staffing.selection import Level, Selection
from cotakt_scheduler.simulation.staffing.teams import TOLERANCE
from cotakt_scheduler.simulation.stopping import Looks, halvings
from cotakt_scheduler.simulation.trials import Trial
from tests.benchmarks.report import console, report
from tests.support.queues import call_centre, erlang_c

LEVEL = "milestone/answer/service_level"
SIZES, CALLS, DAYS = range(2, 4), 72, 4
SEEDS, TRIALS, MOST_RUNS = range(5000, 5300), 300, 160
AIMS = (77.7, 79, 80.5, 82, 88)  # Two clerks give 79.8%, and three 96.7%.
TARGETS = {"least_coverage": (93, None), "most_wrong_answers": (None, 5)}


class Resampled:
    def __init__(self, results, aim, random):
        self._results, self._aim, self._runs = results, aim, Counter()
        self._drawn = random.choices(range(len(SEEDS)), k=MOST_RUNS)

    def extend(self, options, runs):
        self._runs |= Counter(dict.fromkeys(options, runs))
        return True

    def runs(self, counts):
        return self._runs[counts]

    def levels(self, counts, tails):
        own = [self._results[counts[0]][index] for index in self._drawn[: self._runs[counts]]]
        return {LEVEL: Level.between(*(pooled(own, LEVEL, tail) for tail in tails), self._aim)}


def simulated(size):
    scenario = call_centre(None, CALLS, DAYS, size)
    return [ShopFloor().run(Trial(scenario, "rule", seed), lambda share: None) for seed in SEEDS]


def coverage(results, truth, runs, random):
    found = (pooled(random.choices(results, k=runs), LEVEL, 0.025) for _ in range(TRIALS))
    return 100 * sum(each.low <= truth <= each.high for each in found) / TRIALS


def outcome(results, aim, random):
    looks, sampler, present = Looks(halvings(MOST_RUNS)), Resampled(results, aim, random), (SIZES[0],)
    sampler.extend([present], looks.runs[0])
    selection = Selection(Grid([SIZES], [1]), sampler, looks, present, TOLERANCE)
    selection.run()
    fewest, least, most = (
        next(size for size in SIZES if erlang_c(size, CALLS) >= aim + each)
        for each in (-TOLERANCE, 0, TOLERANCE)
    )
    if selection.chosen and selection.chosen[0] < fewest:
        return "wrong"
    if selection.open_count:
        return "unsettled"
    if not selection.chosen or selection.chosen[0] > most:
        return "wrong"
    if selection.chosen == (least,):
        return "right"
    return "borderline" if selection.judged[present].is_borderline else "wrong"


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    results, random, covered, wrong = {size: simulated(size) for size in SIZES}, Random(0), [], []
    levels = Table("Clerks", "Erlang C", "Simulated", "95% intervals that hold it, of 3, 10 and 40 runs")
    for size, own in results.items():
        truth, found = erlang_c(size, CALLS), pooled(own, LEVEL, 0.025)
        covered += (shares := [coverage(own, truth, runs, random) for runs in (3, 10, 40)])
        cells = (
            f"{found.mean:.1f}% ({found.low:.1f} to {found.high:.1f})",
            ", ".join(f"{s:.0f}%" for s in shares),
        )
        levels.add_row(str(size), f"{truth:.1f}%", *cells)
    searches = Table("Aim", "Right", "Other, called borderline", "Unsettled", "Wrong")
    for aim in AIMS:
        counts = Counter(outcome(results, aim, random) for _ in range(TRIALS))
        wrong.append(100 * counts["wrong"] / TRIALS)
        searches.add_row(
            f"{aim}%", *(str(counts[name]) for name in ("right", "borderline", "unsettled", "wrong"))
        )
    console.print(levels, searches)
    return report("staffing", {"least_coverage": min(covered), "most_wrong_answers": max(wrong)}, TARGETS)


if __name__ == "__main__":
    main()
