"""Anneals in ever longer cycles, each from the best plan so far."""

import math
import time
from functools import partial

import numpy as np

from cotakt_models.instance import NEVER, STRAIN_UNITS, Instance
from cotakt_scheduler.engine.budget import Budget, Pace
from cotakt_scheduler.engine.found import Rank, Report
from cotakt_scheduler.engine.general import entries
from cotakt_scheduler.engine.general.layouts import found_in, sort_by_time
from cotakt_scheduler.engine.general.team import Team, region_ends
from cotakt_scheduler.engine.general.walker import Layout, Walker
from cotakt_scheduler.engine.network import Network, typical_work
from cotakt_scheduler.engine.threads import Threads

P = dict(
    hot=0.5, cold=0.01, soft0=1.0, soft1=0.05, press=3.0, bump=1.3, first=600, grow=6, longest=1e6, share=0
)
UNWATCHED = (0.0, 0.0, -1.0)


class Annealing:
    def __init__(
        self, instance: Instance, network: Network, threads: Threads, seed: int, report: Report
    ) -> None:
        self._instance, self._network, self._threads, self._report = instance, network, threads, report
        self._generator = np.random.default_rng(seed)
        self._pace = Pace(effort_per_second=4e6 * threads.walkers, effort_per_move=30)
        self._typical = typical_work(network)
        self._cycle_effort = P["first"] * float(len(network.nodes))
        self._rank = Rank(math.inf, math.inf, math.inf)
        self._teams: list[Team] = []

    def offer(self, layout: Layout, rank: Rank) -> None:
        """Takes the layout as the start of the next cycle, if it is the best so far."""
        if not rank < self._rank:
            return
        self._best_layout, self._rank = layout.copy(), rank
        self.best = found_in(self._instance, self._network, self._best_layout, rank)

    def run(self, budget: Budget, until_valid: bool) -> None:
        if not self._teams:
            ends = region_ends(self._network.nodes, self._threads.walkers)
            self._teams = [
                Team(self._instance, self._network, self._best_layout.copy(), ends, self._generator)
                for _ in range(self._threads.walkers // len(ends))
            ]
            entries.anneal(self._teams[0].walkers[0], 0, 0, UNWATCHED)  # Loads it before any is timed.
        while not budget.spent and not (until_valid and self._rank.valid):
            is_last = self._pace.effort_left(budget) < 5 * self._cycle_effort * len(self._teams)
            self._cycle(budget, math.inf if is_last else self._cycle_effort * len(self._teams))
            self._cycle_effort = min(self._cycle_effort * P["grow"], P["longest"] * len(self._network.nodes))

    def _cycle(self, budget: Budget, effort: float) -> None:
        """Cools from hot to cold over this much effort, or over the budget if that ends sooner."""
        importance, slope = self._network.nodes["importance"], self._slope()
        walkers = [walker for team in self._teams for walker in team.walkers]
        region = len(self._network.nodes) // len(self._teams[0].walkers)
        spell = max(60 * region, min(30_000, 600 * region)) * len(walkers)
        for team in self._teams:
            team.layout.assign(self._best_layout)
            team.pressure[:] = P["press"] * slope * importance
        progress = 0.0
        while progress < 1 and not budget.spent:
            began, left = time.monotonic(), min(effort, self._pace.effort_left(budget))
            step = min(left, spell, max(left / (1 - progress) / 12, 5 * region * len(walkers)))
            progress += (1 - progress) * step / max(left, 1e-9)
            temperature = slope * self._typical * P["hot"] * (P["cold"] / P["hot"]) ** progress
            softness = self._typical * P["soft0"] * (P["soft1"] / P["soft0"]) ** progress
            for team in self._teams:
                team.pressure[team.faulty] *= P["bump"]
                team.review(temperature, softness)
            moves = math.ceil((budget.moves or NEVER) / len(walkers))
            walk = partial(self._walk, moves=moves, effort=math.ceil(step / len(walkers)))
            spells = self._threads.map(walk, walkers)
            for _, sighting in spells:
                if sighting:
                    self.offer(*sighting)
            for team in self._teams:
                self.offer(team.layout, team.review(temperature, softness))
            self._report(self.best)
            made = sum(count for count, _ in spells)
            budget.spend(made)
            effort -= step
            self._pace.note(step, made, time.monotonic() - began)

    def _walk(self, walker: Walker, moves: int, effort: int) -> tuple[int, tuple[Layout, Rank] | None]:
        """Returns the moves made, and a record-beating layout seen on the way, if it has the whole to itself."""
        until, left, to_beat, sighting = walker.counters.effort + effort, moves, self._rank, None
        for _ in range(3 if len(self._teams[0].walkers) == 1 else 0):
            left = entries.anneal(walker, left, until, tuple(to_beat))
            if left == 0 or walker.counters.effort >= until:
                break
            if (rank := Rank(*entries.review(walker, True, True))) < to_beat:
                to_beat, sighting = rank, (walker.layout.copy(), rank)
        left = entries.anneal(walker, left, until, UNWATCHED)
        sort_by_time(walker)
        entries.review(walker, True, False)
        return moves - left, sighting

    def _slope(self) -> float:
        """About what a second more or less of one task changes the cost by."""
        instance, nodes, weights = self._instance, self._network.nodes, self._instance.weights
        late = self._best_layout.states["end"][: len(nodes)] > nodes["due"]
        lanes = max(1, min(len(instance.agents) or len(instance.resources), len(nodes)))
        shared = weights.makespan + weights.imbalance + nodes["lateness"] @ np.where(late, 1, 0.25)
        strain = weights.strain * instance.modes["strain"].mean() / STRAIN_UNITS
        own = 0.1 * weights.travel + weights.displacement + (strain + weights.reassignment) / self._typical
        return float(shared / lanes + own) or 1.0
