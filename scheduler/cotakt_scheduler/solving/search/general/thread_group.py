"""Searches that share one solution, each keeping to its own components."""

import numpy as np

from cotakt_models.instance import Instance, Table
from cotakt_scheduler.solving.search.found import Rank
from cotakt_scheduler.solving.search.general import entries
from cotakt_scheduler.solving.search.general.state import TOTALS, Solution, confine, new_search_state
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph

SMALLEST_REGION = 60  # Below this, a search is better used on a copy of its own.
MOST_IMBALANCE = 1.35


def region_ends(nodes: Table, searches: int) -> list[int]:
    """The last position of each of as many even regions as the components allow."""
    ends = np.unique(nodes["highest"])
    for count in range(min(searches, len(ends), len(nodes) // SMALLEST_REGION), 1, -1):
        ideal = len(nodes) * np.arange(1, count + 1) / count
        cuts = ends[np.abs(ends[:, None] - ideal).argmin(axis=0)]
        sizes = np.diff(cuts, prepend=0)
        if searches % count == 0 and sizes.min() > 0 and sizes.max() <= MOST_IMBALANCE * len(nodes) / count:
            return [int(cut) for cut in cuts]
    return [len(nodes)]


class ThreadGroup:
    def __init__(
        self,
        instance: Instance,
        graph: PrecedenceGraph,
        solution: Solution,
        ends: list[int],
        generator: np.random.Generator,
        aside: Table,
    ) -> None:
        self.solution, pressure = solution, np.ones(len(graph.nodes))
        self.searches = [
            new_search_state(instance, graph, solution, generator)._replace(pressure=pressure, aside=aside)
            for _ in ends
        ]
        for search, before, last in zip(self.searches, [0, *ends], ends, strict=False):
            confine(search, before + 1, last)

    def review(self) -> None:
        """Brings the totals up to date with the settings, which are alike. No search may be running."""
        first, *others = self.searches
        entries.review(first, False, True)
        for search in others:
            for field in "finish_mark", "busiest_mark", "idlest_mark":
                search.settings[field] = first.settings[field]
            for field in TOTALS.names or ():
                search.totals[field] = search.kept_totals[field] = first.totals[field]

    def rank(self) -> Rank:
        return Rank(*entries.review(self.searches[0], False, True))
