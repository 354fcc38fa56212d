"""Works on the hard limits alone, and only in the components that still break one."""

from functools import partial

import numpy as np

from cotakt_models.instance import Table
from cotakt_scheduler.solving.search.general import entries
from cotakt_scheduler.solving.search.general.component_merge import ComponentMerger
from cotakt_scheduler.solving.search.general.cooling import Cooling
from cotakt_scheduler.solving.search.general.solutions import sort_by_time
from cotakt_scheduler.solving.search.general.state import SearchState, confine
from cotakt_scheduler.solving.search.threads import Threads

# In effort: the least that a component's turn may have for each task, and what starting a turn takes.
TURN_PER_TASK, TURN_OVERHEAD = 50, 500


class Repair:
    """Deals the faulty components out to searches that each have a solution. The last few go to several."""

    def __init__(
        self, searches: list[SearchState], merger: ComponentMerger, generator: np.random.Generator
    ) -> None:
        self.searches, self._merger, self._generator = searches, merger, generator
        self._ends = np.append(0, np.unique(searches[0].graph.nodes["highest"]))
        self._hands = np.ones((len(searches), merger.count), bool)  # Which components each had last.
        for search in searches:
            Cooling(search, 0).repair(search)

    def run_epoch(self, faulty: Table, threads: Threads, moves: int, effort: int) -> int:
        """Each search has this many moves and this much effort. Returns the moves that they made."""
        self._deal(faulty)
        rounds = [self._generator.permutation(np.flatnonzero(hand)).tolist() for hand in self._hands]
        work = partial(self._go_round, moves=moves, effort=effort)
        return sum(moves - left for left in threads.map(work, list(zip(self.searches, rounds, strict=True))))

    def _deal(self, faulty: Table) -> None:
        """A component that changes hands brings along its solution, and the pressure that has built up."""
        count, before, self._hands = len(self.searches), self._hands, np.zeros_like(self._hands)
        shares = np.array_split(np.resize(faulty, max(len(faulty), count)), count)
        for search, hand, held, share in zip(self.searches, self._hands, before, shares, strict=True):
            hand[share] = True
            for giver, theirs in zip(self.searches, before, strict=True):
                if (given := hand & ~held & theirs).any():
                    self._merger.copy_components(search.solution, giver.solution, given)
                    np.copyto(search.pressure, giver.pressure, where=given[search.graph.nodes["component"]])

    def _go_round(self, job: tuple[SearchState, list[int]], moves: int, effort: int) -> int:
        search, components = job
        until = search.counters.effort + effort
        entries.review(search, False, True)
        while components and moves and (left := until - search.counters.effort) > 0:
            even_share, component = left // len(components), components.pop()
            before, last = self._ends[component : component + 2]
            confine(search, before + 1, last)
            moves = _turn(search, moves, min(left, max(even_share, TURN_PER_TASK * (last - before))))
        return moves


def _turn(search: SearchState, moves: int, effort: int) -> int:
    """Ends as soon as the search's own positions have no fault. Returns the moves left."""
    settings = search.settings
    own = np.count_nonzero(search.states["penalty"][search.order[settings.first : settings.last + 1]])
    settings.faults_elsewhere = search.totals.faults - own
    moves = entries.anneal(search, moves, search.counters.effort + effort, entries.UNWATCHED)
    sort_by_time(search)
    entries.review(search, True, False)
    search.counters.effort += TURN_OVERHEAD
    return moves
