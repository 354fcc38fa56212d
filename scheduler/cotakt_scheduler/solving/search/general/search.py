"""Anneals in ever longer cycles, each from the best plan so far, so that stopping early loses little."""

import math
import time
from functools import cached_property, partial

import numpy as np

from cotakt_models.instance import NEVER, Instance, Table
from cotakt_scheduler.solving.search.budget import Budget, Throughput
from cotakt_scheduler.solving.search.found import Rank, Report
from cotakt_scheduler.solving.search.general import entries
from cotakt_scheduler.solving.search.general.cooling import Cooling, reference_effort
from cotakt_scheduler.solving.search.general.entries import UNWATCHED
from cotakt_scheduler.solving.search.general.layouts import found_in, rank_of, sort_by_time
from cotakt_scheduler.solving.search.general.repair import Repair
from cotakt_scheduler.solving.search.general.splicing import ComponentMerger
from cotakt_scheduler.solving.search.general.team import ThreadGroup, region_ends
from cotakt_scheduler.solving.search.general.walker import SearchState, Solution
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.threads import Threads

FIRST_CYCLE, CYCLE_GROWTH = 600, 6  # In effort for each task.
LONGEST_CYCLE = 3  # Times the reference effort.
HEAT_RANGE = -1.0, 2.0  # Of the logarithm.
# Walkers meet after each spell. Its effort is enough to outweigh the meeting, which passes over every task.
USUAL_SPELL, SPELL_PER_TASK, FEWEST_SPELLS = 30_000, 60, 12
WATCHED_RECORDS = 3  # In one spell. A descent sets many, and its last is seen at the spell's end anyway.
MOST_WATCHED = 300  # Nodes. More are seldom much better within a spell than at its end, and dear to copy.


class Annealing:
    def __init__(
        self,
        instance: Instance,
        network: PrecedenceGraph,
        threads: Threads,
        seed: int,
        report: Report,
        in_play: Table | None = None,
    ) -> None:
        """`in_play` marks the nodes to work on, at least one. Default: all."""
        self._aside = np.zeros(len(network.nodes), bool) if in_play is None else ~in_play
        self._in_play = len(network.nodes) - int(np.count_nonzero(self._aside))
        self._instance, self._network, self._threads, self._report = instance, network, threads, report
        self._generator = np.random.default_rng(seed)
        self._pace = Throughput(effort_per_second=6e6 * threads.walkers, effort_per_move=20)
        self._cycle_effort: float = FIRST_CYCLE
        self._repair: Repair | None = None
        self._rival: Solution | None = None
        self._rank = Rank(math.inf, math.inf, math.inf)

    @property
    def leader(self) -> tuple[Solution, Rank]:
        return self._layout, self._rank

    def offer(self, layout: Solution, rank: Rank) -> None:
        """Takes the layout as the start of the next cycle, if it is the best so far."""
        if rank < self._rank:
            self._layout, self._rank = layout.copy(), rank
            self.best = found_in(self._instance, self._network, self._layout, rank)

    def absorb(self, layout: Solution, rank: Rank) -> None:
        """As `offer`, but also takes single components that are better."""
        spliced = self._splicer.spliced(self._layout, layout)
        self.offer(layout, rank)
        if spliced:
            self.offer(spliced, rank_of(self._instance, self._network, spliced))

    def challenge(self, layout: Solution, rank: Rank) -> None:
        """As `absorb`, but a valid plan that it beats still gets half the teams for the next cycle.

        A plan that was made in another way can be cheaper at first, and yet harder to improve.
        """
        if self._rank.valid and rank < self._rank:
            self._rival = self._layout
        self.absorb(layout, rank)

    def repair(self, budget: Budget) -> None:
        """Works on the hard limits alone, until a plan keeps them all. A second call carries on."""
        while not self._rank.valid and not budget.spent and len(faulty := self._faulty_components()):
            self._repair = self._repair or self._new_repair()
            effort = min(self._longest_spell, max(1.0, self._pace.effort_left(budget)))
            began = time.monotonic()
            made = self._repair.spell(faulty, self._threads, *self._shares(effort, budget))
            for walker in self._repair.walkers:
                self.absorb(walker.layout, Rank(*entries.review(walker, False, True)))
            self._account(effort, made, began, budget)

    def run(self, budget: Budget) -> None:
        self._repair = None
        longest = LONGEST_CYCLE * reference_effort(self._in_play)
        while not budget.spent:
            effort = min(self._cycle_effort, longest)
            left = self._pace.effort_left(budget) / self._task_copies
            is_last = left < (5 if effort < longest else 1.5) * effort
            coolings = self._restart(
                left if is_last else effort, varied=self._cycle_effort > longest * CYCLE_GROWTH
            )
            earlier = self.leader
            self._cycle(coolings, math.inf if is_last else effort * self._task_copies, budget)
            self._gather(earlier)
            if not is_last:
                self._cycle_effort = min(self._cycle_effort, 2 * longest) * CYCLE_GROWTH

    def _faulty_components(self) -> Table:
        standing = self._splicer.standing(self._layout)
        in_play = np.bincount(self._network.nodes["component"], ~self._aside) > 0
        return np.flatnonzero(in_play & (standing.lost + standing.late > 0))

    def _new_repair(self) -> Repair:
        teams = self._new_teams([len(self._aside)])
        return Repair([team.walkers[0] for team in teams], self._splicer, self._generator)

    def _shares(self, effort: float, budget: Budget) -> tuple[int, int]:
        """Each walker's moves and effort in a spell."""
        walkers = self._threads.walkers
        return math.ceil((budget.moves or NEVER) / walkers), math.ceil(effort / walkers)

    def _account(self, effort: float, moves: int, began: float, budget: Budget) -> None:
        self._report(self.best)
        budget.spend(moves)
        self._pace.note(effort, moves, time.monotonic() - began)

    @cached_property
    def _splicer(self) -> ComponentMerger:
        return ComponentMerger(self._instance, self._network)

    @cached_property
    def _teams(self) -> list[ThreadGroup]:
        return self._new_teams(
            region_ends(self._network.nodes, 1 if self._aside.any() else self._threads.walkers)
        )

    def _new_teams(self, ends: list[int]) -> list[ThreadGroup]:
        teams = [
            ThreadGroup(
                self._instance, self._network, self._layout.copy(), ends, self._generator, self._aside
            )
            for _ in range(self._threads.walkers // len(ends))
        ]
        entries.anneal(teams[0].walkers[0], 0, 0, UNWATCHED)  # Loads it before any spell is timed.
        return teams

    @property
    def _walkers(self) -> list[SearchState]:
        return [walker for team in self._teams for walker in team.walkers]

    @property
    def _task_copies(self) -> int:
        return self._in_play * len(self._teams)

    @property
    def _longest_spell(self) -> int:
        return max(SPELL_PER_TASK * len(self._aside) * len(self._teams), USUAL_SPELL * len(self._walkers))

    def _restart(self, effort_per_task: float, varied: bool) -> list[Cooling]:
        """Sets each team back to the best plan. Cycles that would only repeat one another vary in heat."""
        coolings, rival, self._rival = [], self._rival, None
        for number, team in enumerate(self._teams):
            team.layout.assign(rival if rival and number % 2 else self._layout)
            heat = math.exp(self._generator.uniform(*HEAT_RANGE)) if varied else 1.0
            coolings.append(Cooling(team.walkers[0], effort_per_task, heat))
            coolings[-1].begin(team.walkers[0])
        return coolings

    def _cycle(self, coolings: list[Cooling], effort: float, budget: Budget) -> None:
        """Cools from hot to cold over this much effort, or over the budget if that ends sooner."""
        progress = 0.0
        while progress < 1 and not budget.spent:
            left = max(1.0, min(effort, self._pace.effort_left(budget)))
            step = max(left / (1 - progress) / FEWEST_SPELLS, 10 * len(self._aside) * len(self._teams))
            step = min(step, left, self._longest_spell)
            progress = 1.0 if step == left else progress + (1 - progress) * step / left
            effort -= step
            for team, cooling in zip(self._teams, coolings, strict=True):
                for walker in team.walkers:
                    (cooling.cool if self._rank.valid else cooling.give_way)(walker, progress)
            self._spell(step, budget)

    def _gather(self, earlier: tuple[Solution, Rank]) -> None:
        """A cycle that is better as a whole is seldom better in every component."""
        if self._splicer.count > 1:
            for layout, rank in earlier, *((team.layout, team.rank()) for team in self._teams):
                self.absorb(layout, rank)
            self._report(self.best)

    def _spell(self, effort: float, budget: Budget) -> None:
        walkers, began = self._walkers, time.monotonic()
        for team in self._teams:
            team.review()
        walks = self._threads.map(partial(self._walk, *self._shares(effort, budget)), walkers)
        for _, record in walks:
            if record:
                self.offer(*record)
        for team in self._teams:
            self.offer(team.layout, team.rank())
        self._account(effort, sum(made for made, _ in walks), began, budget)

    def _walk(self, moves: int, effort: int, walker: SearchState) -> tuple[int, tuple[Solution, Rank] | None]:
        """Returns the moves made and, if it has a layout to itself, any best plan that it saw on the way."""
        until, left, to_beat, record = walker.counters.effort + effort, moves, self._rank, None
        watched = len(self._teams[0].walkers) == 1 and self._in_play <= MOST_WATCHED
        for _ in range(WATCHED_RECORDS if watched else 0):
            left = entries.anneal(walker, left, until, (*to_beat,))
            if left == 0 or walker.counters.effort >= until:
                break
            if (rank := Rank(*entries.review(walker, True, True))) < to_beat:
                to_beat, record = rank, (walker.layout.copy(), rank)
        left = entries.anneal(walker, left, until, UNWATCHED)
        sort_by_time(walker)
        entries.review(walker, True, False)
        return moves - left, record
