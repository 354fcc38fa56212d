"""Works on the hard limits alone, and only in the components that still break one."""

from functools import partial

import numpy as np

from cotakt_models.instance import Table
from cotakt_scheduler.solving.search.general import entries
from cotakt_scheduler.solving.search.general.cooling import Cooling
from cotakt_scheduler.solving.search.general.layouts import sort_by_time
from cotakt_scheduler.solving.search.general.splicing import ComponentMerger
from cotakt_scheduler.solving.search.general.walker import SearchState, confine
from cotakt_scheduler.solving.search.threads import Threads

# In effort: the least that a component's turn may have for each task, and what starting a turn takes.
TURN_PER_TASK, TURN_OVERHEAD = 50, 500


class Repair:
    """Deals the faulty components out to walkers that each have a layout. The last few go to several."""

    def __init__(
        self, walkers: list[SearchState], splicer: ComponentMerger, generator: np.random.Generator
    ) -> None:
        self.walkers, self._splicer, self._generator = walkers, splicer, generator
        self._ends = np.append(0, np.unique(walkers[0].network.nodes["highest"]))
        self._hands = np.ones((len(walkers), splicer.count), bool)  # Which components each had last.
        for walker in walkers:
            Cooling(walker, 0).repair(walker)

    def spell(self, faulty: Table, threads: Threads, moves: int, effort: int) -> int:
        """Each walker has this many moves and this much effort. Returns the moves that they made."""
        self._deal(faulty)
        rounds = [self._generator.permutation(np.flatnonzero(hand)).tolist() for hand in self._hands]
        work = partial(self._go_round, moves=moves, effort=effort)
        return sum(moves - left for left in threads.map(work, list(zip(self.walkers, rounds, strict=True))))

    def _deal(self, faulty: Table) -> None:
        """A component that changes hands brings along its layout, and the pressure that has built up."""
        count, before, self._hands = len(self.walkers), self._hands, np.zeros_like(self._hands)
        shares = np.array_split(np.resize(faulty, max(len(faulty), count)), count)
        for walker, hand, held, share in zip(self.walkers, self._hands, before, shares, strict=True):
            hand[share] = True
            for giver, theirs in zip(self.walkers, before, strict=True):
                if (given := hand & ~held & theirs).any():
                    self._splicer.graft(walker.layout, giver.layout, given)
                    np.copyto(walker.pressure, giver.pressure, where=given[walker.network.nodes["component"]])

    def _go_round(self, job: tuple[SearchState, list[int]], moves: int, effort: int) -> int:
        walker, components = job
        until = walker.counters.effort + effort
        entries.review(walker, False, True)
        while components and moves and (left := until - walker.counters.effort) > 0:
            even_share, component = left // len(components), components.pop()
            before, last = self._ends[component : component + 2]
            confine(walker, before + 1, last)
            moves = _turn(walker, moves, min(left, max(even_share, TURN_PER_TASK * (last - before))))
        return moves


def _turn(walker: SearchState, moves: int, effort: int) -> int:
    """Ends as soon as the walker's own positions have no fault. Returns the moves left."""
    settings = walker.settings
    own = np.count_nonzero(walker.states["penalty"][walker.order[settings.first : settings.last + 1]])
    settings.faults_elsewhere = walker.totals.faults - own
    moves = entries.anneal(walker, moves, walker.counters.effort + effort, entries.UNWATCHED)
    sort_by_time(walker)
    entries.review(walker, True, False)
    walker.counters.effort += TURN_OVERHEAD
    return moves
