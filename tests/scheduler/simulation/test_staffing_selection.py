"""The search over options, on made-up runs whose true service levels are known."""

import itertools
import math
from collections import defaultdict
from random import Random

import pytest

from cotakt_scheduler.simulation.confidence_intervals import share
from cotakt_scheduler.simulation.staffing.grid import Grid
from cotakt_scheduler.simulation.staffing.selection import Level, Selection
from cotakt_scheduler.simulation.stopping import Looks, halvings

JOBS, TARGET = 1000, 90


class Runs:
    """Part of each run's luck is common to all options, as with common random numbers."""

    def __init__(self, truth, seed, spread=0.0, budget=math.inf):
        self._truth, self._seed, self._spread, self._budget = truth, seed, spread, budget
        self._random, self._met = Random(seed), defaultdict(list)

    def extend(self, options, runs):
        for counts in options:
            for number in range(self.runs(counts), runs):
                if sum(map(len, self._met.values())) >= self._budget:
                    return False
                luck = 0.8 * Random(f"{self._seed} {number}").gauss() + 0.6 * self._random.gauss()
                missed = (1 - self._truth(counts)) * math.exp(self._spread * luck - self._spread**2 / 2)
                self._met[counts].append(JOBS * (1 - min(1, missed)))
        return True

    def runs(self, counts):
        return len(self._met[counts])

    def levels(self, counts, tails):
        met = self._met[counts]
        bounds = (share(met, [JOBS] * len(met), 100, tail) for tail in tails)
        return {"level": Level.between(*bounds, TARGET)} if met else {}


def selected(grid, runs, most=40, tolerance=0):
    looks = Looks(halvings(most), in_all=500)
    runs.extend([grid.largest], looks.runs[0])
    selection = Selection(grid, runs, looks, grid.largest, tolerance)
    selection.run()
    return selection


@pytest.mark.parametrize("seed", range(12))
def test_the_cheapest_option_is_found_among_a_fraction_of_them(seed):
    random, sizes = Random(seed), [range(1, 8), range(0, 6), range(2, 9)]
    needs, prices = [random.uniform(1, 4) for _ in sizes], [random.choice([20, 35, 90]) for _ in sizes]

    def is_enough(counts):
        return sum(math.exp(need - count) for need, count in zip(needs, counts, strict=True)) < 1

    grid = Grid(sizes, prices)
    selection = selected(grid, Runs(lambda counts: 0.97 if is_enough(counts) else 0.8, seed))
    assert grid.cost(selection.chosen) == min(map(grid.cost, filter(is_enough, itertools.product(*sizes))))
    assert is_enough(selection.chosen) and not selection.open_count and len(selection.tried) < len(grid) / 7


def test_runs_go_to_the_close_call_and_an_option_that_stays_one_is_not_chosen():
    levels = {1: 0.3, 2: 0.6, 3: 0.9, 4: 0.97, 5: 0.99, 6: 0.995}
    runs = Runs(lambda counts: levels[counts[0]], seed=1, spread=0.3)
    selection = selected(Grid([range(1, 7)], [1]), runs, most=80)
    assert selection.chosen == (4,) and selection.open_count
    assert runs.runs((3,)) == 80 and runs.runs((4,)) <= 20 and runs.runs((2,)) <= 10


def test_a_level_that_more_staff_leave_at_its_target_does_not_send_every_option_to_the_budget():
    runs = Runs(lambda counts: 0.902 if min(counts) > 1 else 0.6, seed=2, spread=0.3)
    selection = selected(Grid([range(1, 7)] * 3, [1, 2, 3]), runs)
    assert selection.chosen is None and sum(map(runs.runs, selection.tried)) < 600


@pytest.mark.parametrize("seed", range(5))
def test_with_a_tolerance_a_level_at_its_target_is_settled_as_borderline(seed):
    runs = Runs(lambda counts: {1: 0.6, 2: 0.9}.get(counts[0], 0.97), seed, spread=0.3)
    selection = selected(Grid([range(1, 7)], [1]), runs, most=320, tolerance=2)
    assert selection.chosen in [(2,), (3,)] and not selection.open_count
    assert selection.judged[2,].is_borderline and runs.runs((2,)) < 320


def test_the_best_option_is_ruled_out_less_often_than_is_stated():
    """All that are large enough pass by little more than the tolerance, so any of them might rule it out."""
    grid = Grid([range(1, 6)] * 3, [1, 2, 3])

    def truth(counts):
        return 0.921 if min(counts) > 1 else 0.5

    found = [selected(grid, Runs(truth, seed, spread=0.6), tolerance=2) for seed in range(100)]
    assert sum(each.chosen != (2, 2, 2) and not each.open_count for each in found) <= 5


def test_a_search_that_is_cut_short_keeps_to_what_is_sure():
    runs = Runs(lambda counts: 0.99 if min(counts) > 2 else 0.5, seed=0, budget=17)
    selection = selected(Grid([range(1, 9)] * 2, [1, 1]), runs)
    assert min(selection.chosen) > 2 and selection.open_count


def test_answers_that_are_called_clear_are_wrong_less_often_than_is_stated():
    """Five options cost the same and miss by a hair, which is the worst case."""
    levels = {5: 0.8, 6: 0.899, 7: 0.95}
    grid = Grid([range(1, 6)] * 2, [1, 1])

    def truth(counts):
        return levels.get(sum(counts), 0.99 if sum(counts) > 7 else 0.5)

    chosen = [selected(grid, Runs(truth, seed, spread=0.4), most=20).chosen for seed in range(100)]
    assert sum(sum(each) < 7 for each in chosen) <= 5 and sum(sum(each) == 7 for each in chosen) > 80
