"""Rearranges a solve's final plan into arrival order: by overtaking, a fresh dispatch, and swaps."""

import numpy as np

from cotakt_models.instance import NEVER, Instance, Table, empty_plan
from cotakt_scheduler.solving.search.fairness.arrival_order import (
    arrival_ranks,
    becomes_urgent,
    latest_starts,
)
from cotakt_scheduler.solving.search.fairness.overtaking import Queue, overtake_later_arrivals
from cotakt_scheduler.solving.search.fairness.swaps import in_arrival_order
from cotakt_scheduler.solving.search.found import Found, Rank
from cotakt_scheduler.solving.search.general import entries
from cotakt_scheduler.solving.search.general.dispatch_rule import AS_SOON_AS_POSSIBLE, RuleContext
from cotakt_scheduler.solving.search.general.solutions import dispatched, found_in
from cotakt_scheduler.solving.search.general.state import Solution, new_search_state
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.triage import LAST, steered

# The effort for overtaking: about two milliseconds, and a little for each task.
EFFORT, EFFORT_PER_TASK = 30_000, 5
# A further pass of the rule is worth its time up to these many tasks: by arrival, and along CP-SAT's plan.
MOST_REPLANNED, MOST_FOLLOWED = 200, 2000


class QueueServer:
    def __init__(self, instance: Instance, graph: PrecedenceGraph, makespan: int) -> None:
        self._instance, self._graph, self._makespan = instance, graph, float(makespan)
        self._arrival, self._latest = arrival_ranks(instance), latest_starts(graph)

    def serve(self, found: Found, solution: Solution | None) -> Found:
        """Returns `found` itself if nothing moves. `solution` is its own, if the general search made it."""
        if solution is None and len(self._arrival) <= MOST_FOLLOWED:
            context = RuleContext(AS_SOON_AS_POSSIBLE, found.result().plan, self._makespan)
            solution, rank = dispatched(self._instance, self._graph, context)
            solution = solution if _is_no_worse(rank, found.rank) else None
        is_long_queue = False
        if solution is not None and not self._would_drift(solution):
            found, is_long_queue = self._overtaken(found, solution)
        is_fresh = (self._instance.tasks["previous_start"] == NEVER).all()
        if is_long_queue or (is_fresh and len(self._arrival) <= MOST_REPLANNED):
            found = self._replanned(found)
        result = in_arrival_order(self._instance, self._graph, found.result(), self._arrival)
        return found if result is found.result() else Found(found.rank, lambda: result)

    def _would_drift(self, solution: Solution) -> bool:
        """Whether it has lost a task, or misses a waiting limit and so would be put off by re-timing."""
        states = solution.states[: len(self._graph.nodes)]
        return bool(states["lost"].any() or states["excess"][self._graph.nodes["has_limit"]].any())

    def _overtaken(self, found: Found, solution: Solution) -> tuple[Found, bool]:
        """The plan after overtaking, and whether the effort ran out while most moves were still kept."""
        instance, effort = self._instance, EFFORT + EFFORT_PER_TASK * len(self._arrival)
        search = new_search_state(instance, self._graph, solution.copy())
        is_linked = np.zeros(len(self._arrival), bool)
        is_linked[instance.links["before"]] = is_linked[instance.links["after"]] = True
        entries.review(search, False, True)
        begun = search.counters.effort
        queue = Queue(np.argsort(self._arrival), self._arrival, self._latest, is_linked)
        tried, kept = overtake_later_arrivals(search, queue, effort)
        is_long_queue = bool(search.counters.effort - begun >= effort and 2 * kept > tried)
        if kept and _is_no_worse(rank := Rank(*entries.review(search, True, True)), found.rank):
            found = found_in(instance, self._graph, search.solution, rank)
        return found, is_long_queue

    def _replanned(self, found: Found) -> Found:
        """Dispatches strictly by weight and arrival, and returns that plan if it is no worse."""
        instance, count = self._instance, len(self._arrival)
        places: Table = np.argsort(np.lexsort((self._arrival, -instance.tasks["weight"])))
        context = RuleContext(AS_SOON_AS_POSSIBLE, empty_plan(instance), self._makespan)
        solution, rank = dispatched(instance, steered(self._graph, LAST * places / count), context)
        if not _is_no_worse(rank, found.rank):
            return found
        latest, plan = self._latest[:count], found.result().plan
        is_due_in_order = (np.diff(latest[np.argsort(places)]) >= 0).all()
        if not is_due_in_order and becomes_urgent(latest, plan.start, solution.states["start"][:count]).any():
            return found
        return found_in(instance, self._graph, solution, rank)


def _is_no_worse(rank: Rank, than: Rank) -> bool:
    return rank < than or rank.ties(than)
