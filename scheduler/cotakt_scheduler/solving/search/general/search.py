"""Anneals in ever longer cycles, each from the best plan so far, so that stopping early loses little."""

import math
import time
from functools import cached_property, partial

import numpy as np

from cotakt_models.instance import NEVER, Instance, Table
from cotakt_scheduler.solving.search.budget import Budget, Throughput
from cotakt_scheduler.solving.search.found import Rank, Report
from cotakt_scheduler.solving.search.general import entries
from cotakt_scheduler.solving.search.general.component_merge import ComponentMerger
from cotakt_scheduler.solving.search.general.cooling import Cooling, reference_effort
from cotakt_scheduler.solving.search.general.entries import UNWATCHED
from cotakt_scheduler.solving.search.general.repair import Repair
from cotakt_scheduler.solving.search.general.solutions import found_in, rank_of, sort_by_time
from cotakt_scheduler.solving.search.general.state import SearchState, Solution
from cotakt_scheduler.solving.search.general.thread_group import ThreadGroup, region_ends
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.threads import Threads

FIRST_CYCLE, CYCLE_GROWTH = 600, 6  # In effort for each task.
LONGEST_CYCLE = 3  # Times the reference effort.
HEAT_RANGE = -1.0, 2.0  # Of the logarithm.
# Searches meet after each epoch. Its effort is enough to outweigh the meeting, which passes over every task.
SHORTEST_EPOCH, USUAL_EPOCH, EPOCH_PER_TASK, FEWEST_EPOCHS = 6000, 30_000, 60, 12
WATCHED_RECORDS = 3  # In one epoch. A descent sets many, and its last is seen at the epoch's end anyway.
MOST_WATCHED = 300  # Nodes. More are seldom much better within an epoch than at its end, and dear to copy.


class Annealing:
    def __init__(
        self,
        instance: Instance,
        graph: PrecedenceGraph,
        threads: Threads,
        seed: int,
        report: Report,
        in_play: Table | None = None,
    ) -> None:
        """`in_play` marks the nodes to work on, at least one. Default: all."""
        self._aside = np.zeros(len(graph.nodes), bool) if in_play is None else ~in_play
        self._in_play = len(graph.nodes) - int(np.count_nonzero(self._aside))
        self._instance, self._graph, self._threads, self._report = instance, graph, threads, report
        self._generator = np.random.default_rng(seed)
        self._throughput = Throughput(effort_per_second=6e6 * threads.searches, effort_per_move=20)
        self._cycle_effort: float = FIRST_CYCLE
        self._repair: Repair | None = None
        self._rival: Solution | None = None
        self._rank = Rank(math.inf, math.inf, math.inf)

    @property
    def leader(self) -> tuple[Solution, Rank]:
        return self._solution, self._rank

    def offer(self, solution: Solution, rank: Rank) -> None:
        """Takes the solution as the start of the next cycle, if it is the best so far."""
        if rank < self._rank:
            self._solution, self._rank = solution.copy(), rank
            self.best = found_in(self._instance, self._graph, self._solution, rank)

    def absorb(self, solution: Solution, rank: Rank) -> None:
        """As `offer`, but also takes single components that are better."""
        merged = self._merger.merged(self._solution, solution)
        self.offer(solution, rank)
        if merged:
            self.offer(merged, rank_of(self._instance, self._graph, merged))

    def challenge(self, solution: Solution, rank: Rank) -> None:
        """As `absorb`, but a valid plan that it beats still gets half the groups for the next cycle.

        A plan that was made in another way can be cheaper at first, and yet harder to improve.
        """
        if self._rank.valid and rank < self._rank:
            self._rival = self._solution
        self.absorb(solution, rank)

    def repair(self, budget: Budget) -> None:
        """Works on the hard limits alone, until a plan keeps them all. A second call carries on."""
        while not self._rank.valid and not budget.spent and len(faulty := self._faulty_components()):
            self._repair = self._repair or self._new_repair()
            effort = min(self._longest_epoch, max(1.0, self._throughput.effort_left(budget)))
            began = time.monotonic()
            made = self._repair.run_epoch(faulty, self._threads, *self._shares(effort, budget))
            for search in self._repair.searches:
                self.absorb(search.solution, Rank(*entries.review(search, False, True)))
            self._account(effort, made, began, budget)

    def run(self, budget: Budget) -> None:
        self._repair = None
        longest = LONGEST_CYCLE * reference_effort(self._in_play)
        while not budget.spent:
            effort = min(self._cycle_effort, longest)
            left = self._throughput.effort_left(budget) / self._task_copies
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
        component_ranks = self._merger.component_ranks(self._solution)
        in_play = np.bincount(self._graph.nodes["component"], ~self._aside) > 0
        return np.flatnonzero(in_play & (component_ranks.lost + component_ranks.late > 0))

    def _new_repair(self) -> Repair:
        groups = self._new_groups([len(self._aside)])
        return Repair([group.searches[0] for group in groups], self._merger, self._generator)

    def _shares(self, effort: float, budget: Budget) -> tuple[int, int]:
        """Each search's moves and effort in an epoch."""
        searches = self._threads.searches
        return math.ceil((budget.moves or NEVER) / searches), math.ceil(effort / searches)

    def _account(self, effort: float, moves: int, began: float, budget: Budget) -> None:
        self._report(self.best)
        budget.spend(moves)
        self._throughput.note(effort, moves, time.monotonic() - began)

    @cached_property
    def _merger(self) -> ComponentMerger:
        return ComponentMerger(self._instance, self._graph)

    @cached_property
    def _groups(self) -> list[ThreadGroup]:
        return self._new_groups(
            region_ends(self._graph.nodes, 1 if self._aside.any() else self._threads.searches)
        )

    def _new_groups(self, ends: list[int]) -> list[ThreadGroup]:
        groups = [
            ThreadGroup(
                self._instance, self._graph, self._solution.copy(), ends, self._generator, self._aside
            )
            for _ in range(self._threads.searches // len(ends))
        ]
        entries.anneal(groups[0].searches[0], 0, 0, UNWATCHED)  # Loads it before any epoch is timed.
        return groups

    @property
    def _searches(self) -> list[SearchState]:
        return [search for group in self._groups for search in group.searches]

    @property
    def _task_copies(self) -> int:
        return self._in_play * len(self._groups)

    @property
    def _longest_epoch(self) -> int:
        return max(EPOCH_PER_TASK * len(self._aside) * len(self._groups), USUAL_EPOCH * len(self._searches))

    def _restart(self, effort_per_task: float, varied: bool) -> list[Cooling]:
        """Sets each group back to the best plan. Cycles that would only repeat one another vary in heat."""
        coolings, rival, self._rival = [], self._rival, None
        for number, group in enumerate(self._groups):
            group.solution.assign(rival if rival and number % 2 else self._solution)
            heat = math.exp(self._generator.uniform(*HEAT_RANGE)) if varied else 1.0
            coolings.append(Cooling(group.searches[0], effort_per_task, heat))
            coolings[-1].begin(group.searches[0])
        return coolings

    def _cycle(self, coolings: list[Cooling], effort: float, budget: Budget) -> None:
        """Cools from hot to cold over this much effort, or over the budget if that ends sooner."""
        progress = 0.0
        shortest = max(10 * len(self._aside) * len(self._groups), SHORTEST_EPOCH * len(self._searches))
        while progress < 1 and not budget.spent:
            left = max(1.0, min(effort, self._throughput.effort_left(budget)))
            step = min(max(left / (1 - progress) / FEWEST_EPOCHS, shortest), left, self._longest_epoch)
            progress = 1.0 if step == left else progress + (1 - progress) * step / left
            effort -= step
            for group, cooling in zip(self._groups, coolings, strict=True):
                for search in group.searches:
                    (cooling.cool if self._rank.valid else cooling.give_way)(search, progress)
            self._run_epoch(step, budget)

    def _gather(self, earlier: tuple[Solution, Rank]) -> None:
        """A cycle that is better as a whole is seldom better in every component."""
        if self._merger.count > 1:
            for solution, rank in earlier, *((group.solution, group.rank()) for group in self._groups):
                self.absorb(solution, rank)
            self._report(self.best)

    def _run_epoch(self, effort: float, budget: Budget) -> None:
        searches, began = self._searches, time.monotonic()
        for group in self._groups:
            group.review()
        results = self._threads.map(partial(self._search_epoch, *self._shares(effort, budget)), searches)
        for _, record, _ in results:
            if record:
                self.offer(*record)
        for group, (_, _, rank) in zip(self._groups, results, strict=False):
            self.offer(group.solution, rank or group.rank())
        self._account(effort, sum(made for made, _, _ in results), began, budget)

    def _search_epoch(
        self, moves: int, effort: int, search: SearchState
    ) -> tuple[int, tuple[Solution, Rank] | None, Rank | None]:
        """Returns the moves made and, if it has a solution to itself, any best plan seen and its rank now."""
        until, left, to_beat, record = search.counters["effort"] + effort, moves, self._rank, None
        is_alone = len(self._groups[0].searches) == 1
        for _ in range(WATCHED_RECORDS if is_alone and self._in_play <= MOST_WATCHED else 0):
            left = entries.anneal(search, left, until, (*to_beat,))
            if left == 0 or search.counters["effort"] >= until:
                break
            if (rank := Rank(*entries.review(search, True, True))) < to_beat:
                to_beat, record = rank, (search.solution.copy(), rank)
        else:
            left = entries.anneal(search, left, until, UNWATCHED)
        sort_by_time(search)
        rank = Rank(*entries.review(search, True, is_alone))
        return moves - left, record, rank if is_alone else None
