"""Turns a solution that breaks rules into a plan that can be followed."""

import numpy as np

from cotakt_models.instance import NEVER, Instance, Table
from cotakt_scheduler.solving.search.found import Loss
from cotakt_scheduler.solving.search.general import entries
from cotakt_scheduler.solving.search.general.losses import Diagnosis
from cotakt_scheduler.solving.search.general.state import SearchState, Solution, new_search_state
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.ranges import expand
from cotakt_scheduler.solving.search.ties import taken_along

# The re-timings after which a waiting limit is given up: one that the solution missed, and one that it kept.
ROUNDS_IF_MISSED, ROUNDS_IF_KEPT = 2, 20


def best_effort(
    instance: Instance, graph: PrecedenceGraph, solution: Solution
) -> tuple[Solution, list[Loss]]:
    """Leaves out the lost tasks with all that is tied to them, and starts the rest as early as it can."""
    own_limits = graph._replace(arcs=graph.arcs.copy())
    search = new_search_state(instance, own_limits, solution.copy())
    limits, losses = _Limits(search), _leave_out(search)
    if losses or limits.missed().any():
        limits.retime()
    # Closing the gaps that lost tasks leave changes set-ups, and so may lose others.
    while more := _leave_out(search):
        losses += more
        limits.retime()
    return search.solution, losses


def _leave_out(search: SearchState) -> list[Loss]:
    instance, lost, count = search.instance, search.states["lost"], len(search.instance.tasks)
    leaving = np.flatnonzero(lost[:count] & (search.position[:count] > 0)).tolist()
    losses = list(map(Diagnosis(search).of, leaving)) if leaving else []
    if losses and (instance.links["max_gap"] < NEVER).any():
        losses += taken_along(instance, lost[:count])
        lost[[loss.task for loss in losses]] = True
    search.position[lost] = 0
    return losses


class _Limits:
    """The waiting limits of a search, which has its own copy of them to ease."""

    def __init__(self, search: SearchState) -> None:
        self._search, nodes, self._arcs = search, search.graph.nodes, search.graph.arcs
        after, rows = expand(nodes["before_from"], nodes["before_to"])
        is_limited = self._arcs["max_gap"][rows] < NEVER
        self._after, self._rows = after[is_limited], rows[is_limited]
        self._before = self._arcs["other"][self._rows]

    def missed(self) -> Table:
        """Those that a later start of their first task might still keep."""
        missed: Table = (self._gaps() > self._arcs["max_gap"][self._rows]) & self._in_play()
        return missed

    def retime(self) -> None:
        """Drops all delays, since a search for a limit that cannot be kept puts work off without end."""
        eased = self._ease()
        while (given_up := self._propagate(eased)).any():
            self._arcs["max_gap"][self._rows[given_up]] = NEVER

    def _ease(self) -> Table:
        """A task that misses a limit keeps just one: its present gap to the first task that waits for it."""
        gaps, max_gaps = self._gaps(), self._arcs["max_gap"]
        eased: Table = np.isin(self._before, self._before[self.missed()]) & self._in_play()
        by_gap = np.flatnonzero(eased)[np.argsort(gaps[eased], kind="stable")]
        nearest = by_gap[np.unique(self._before[by_gap], return_index=True)[1]]
        max_gaps[self._rows[eased]] = NEVER
        max_gaps[self._rows[nearest]] = gaps[nearest]
        return eased

    def _propagate(self, eased: Table) -> Table:
        """Re-times from no delay. Returns the limits to give up before trying again."""
        self._search.states["delay"] = -NEVER
        for rounds in range(1, ROUNDS_IF_KEPT + 1):
            entries.review(self._search, True, False)
            missed = self.missed()
            if rounds >= ROUNDS_IF_MISSED and (hopeless := missed & eased).any():
                return hopeless
            if not missed.any():
                break
        return missed

    def _gaps(self) -> Table:
        start, end = self._search.states["start"], self._search.states["end"]
        anchors = np.where(self._arcs["from_start"][self._rows], start[self._before], end[self._before])
        gaps: Table = start[self._after] - anchors
        return gaps

    def _in_play(self) -> Table:
        lost, started = self._search.states["lost"], self._search.graph.nodes["started"]
        in_play: Table = ~lost[self._after] & ~started[self._before]
        return in_play
