"""Anneals in ever longer cycles, each from the best plan so far, so that stopping early loses little."""

import math
import time
from functools import partial

import numpy as np

from cotakt_models.instance import NEVER, Instance
from cotakt_scheduler.engine.budget import Budget, Pace
from cotakt_scheduler.engine.found import Rank, Report
from cotakt_scheduler.engine.general import entries
from cotakt_scheduler.engine.general.cooling import Cooling
from cotakt_scheduler.engine.general.layouts import found_in, sort_by_time
from cotakt_scheduler.engine.general.team import Team, region_ends
from cotakt_scheduler.engine.general.walker import Layout, Walker
from cotakt_scheduler.engine.network import Network
from cotakt_scheduler.engine.threads import Threads

FIRST_CYCLE, CYCLE_GROWTH, LONGEST_CYCLE = 600, 6, 60_000  # In effort for each task.
# Walkers meet after each spell. Its effort is enough to outweigh the meeting, which passes over every task.
USUAL_SPELL, SPELL_PER_TASK, FEWEST_SPELLS = 30_000, 60, 12
WATCHED_RECORDS = 3  # In one spell. A descent sets many, and its last is seen at the spell's end anyway.
UNWATCHED = (0.0, 0.0, -1.0)


class Annealing:
    def __init__(
        self, instance: Instance, network: Network, threads: Threads, seed: int, report: Report
    ) -> None:
        self._instance, self._network, self._threads, self._report = instance, network, threads, report
        self._generator = np.random.default_rng(seed)
        self._pace = Pace(effort_per_second=6e6 * threads.walkers, effort_per_move=20)
        self._cycle_effort = FIRST_CYCLE
        self._rank = Rank(math.inf, math.inf, math.inf)
        self._teams: list[Team] = []

    def offer(self, layout: Layout, rank: Rank) -> None:
        """Takes the layout as the start of the next cycle, if it is the best so far."""
        if rank < self._rank:
            self._layout, self._rank = layout.copy(), rank
            self.best = found_in(self._instance, self._network, self._layout, rank)

    def run(self, budget: Budget, until_valid: bool, hopeless: bool) -> None:
        """`hopeless` says that no valid plan exists."""
        self._teams = self._teams or self._form_teams()
        tasks = len(self._network.nodes) * len(self._teams)
        while not budget.spent and not (until_valid and self._rank.valid):
            effort = self._cycle_effort * tasks
            is_last = (
                self._pace.effort_left(budget) < (5 if self._cycle_effort < LONGEST_CYCLE else 1.5) * effort
            )
            self._cycle(budget, math.inf if is_last else effort, until_valid, hopeless)
            if not is_last:
                self._cycle_effort = min(self._cycle_effort * CYCLE_GROWTH, LONGEST_CYCLE)

    def _form_teams(self) -> list[Team]:
        ends = region_ends(self._network.nodes, self._threads.walkers)
        teams = [
            Team(self._instance, self._network, self._layout.copy(), ends, self._generator)
            for _ in range(self._threads.walkers // len(ends))
        ]
        entries.anneal(teams[0].walkers[0], 0, 0, UNWATCHED)  # Loads it before any spell is timed.
        return teams

    def _cycle(self, budget: Budget, effort: float, until_valid: bool, hopeless: bool) -> None:
        """Cools from hot to cold over this much effort, or over the budget if that ends sooner."""
        tasks = len(self._network.nodes) * len(self._teams)
        for team in self._teams:
            team.layout.assign(self._layout)
        cooling = Cooling(self._teams[0].walkers[0], min(effort, self._pace.effort_left(budget)) / tasks)
        for team in self._teams:
            cooling.begin(team.walkers[0])
        walkers = [walker for team in self._teams for walker in team.walkers]
        longest_spell = max(SPELL_PER_TASK * tasks, USUAL_SPELL * len(walkers))
        progress = 0.0
        while progress < 1 and not budget.spent and not (until_valid and self._rank.valid):
            left = max(1.0, min(effort, self._pace.effort_left(budget)))
            step = min(left, longest_spell, max(left / (1 - progress) / FEWEST_SPELLS, 10 * tasks))
            progress = 1.0 if step == left else progress + (1 - progress) * step / left
            effort -= step
            for walker in walkers:
                cooling.apply(walker, progress, self._rank.valid, hopeless)
            self._spell(walkers, step, budget)

    def _spell(self, walkers: list[Walker], effort: float, budget: Budget) -> None:
        began = time.monotonic()
        for team in self._teams:
            team.review()
        moves = math.ceil((budget.moves or NEVER) / len(walkers))
        walks = self._threads.map(
            partial(self._walk, moves=moves, effort=math.ceil(effort / len(walkers))), walkers
        )
        for _, record in walks:
            if record:
                self.offer(*record)
        for team in self._teams:
            self.offer(team.layout, team.rank())
        self._report(self.best)
        made = sum(count for count, _ in walks)
        budget.spend(made)
        self._pace.note(effort, made, time.monotonic() - began)

    def _walk(self, walker: Walker, moves: int, effort: int) -> tuple[int, tuple[Layout, Rank] | None]:
        """Returns the moves made and, if it has a layout to itself, any best plan that it saw on the way."""
        until, left, to_beat, record = walker.counters.effort + effort, moves, self._rank, None
        for _ in range(WATCHED_RECORDS if len(self._teams[0].walkers) == 1 else 0):
            left = entries.anneal(walker, left, until, (*to_beat,))
            if left == 0 or walker.counters.effort >= until:
                break
            if (rank := Rank(*entries.review(walker, True, True))) < to_beat:
                to_beat, record = rank, (walker.layout.copy(), rank)
        left = entries.anneal(walker, left, until, UNWATCHED)
        sort_by_time(walker)
        entries.review(walker, True, False)
        return moves - left, record
