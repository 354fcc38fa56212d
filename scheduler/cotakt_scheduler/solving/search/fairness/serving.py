"""Puts a solve's last plan in turn, by the cheapest means first."""

import numpy as np

from cotakt_models.instance import NEVER, Instance, Table, empty_plan
from cotakt_scheduler.solving.search.fairness.overtaking import Queue, overtake_in_turn
from cotakt_scheduler.solving.search.fairness.swapping import swapped_into_turn
from cotakt_scheduler.solving.search.fairness.turns import hurries, latest_starts, turns
from cotakt_scheduler.solving.search.found import Found, Rank
from cotakt_scheduler.solving.search.general import entries
from cotakt_scheduler.solving.search.general.choosing import AS_SOON_AS_POSSIBLE, Brief
from cotakt_scheduler.solving.search.general.layouts import dispatched, found_in
from cotakt_scheduler.solving.search.general.walker import Solution, new_walker
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.triage import LAST, steered

# The effort for overtaking: about two milliseconds, and a little for each task.
EFFORT, EFFORT_PER_TASK = 30_000, 5
# A further pass of the rule is worth its time up to these many tasks: in turn, and along CP-SAT's plan.
MOST_REPLANNED, MOST_FOLLOWED = 200, 2000


class QueueServer:
    def __init__(self, instance: Instance, network: PrecedenceGraph, makespan: int) -> None:
        self._instance, self._network, self._makespan = instance, network, float(makespan)
        self._turn, self._latest = turns(instance), latest_starts(network)

    def serve(self, found: Found, layout: Solution | None) -> Found:
        """`layout` is that of the plan, if the general engine made it. Returns `found` if nothing moves."""
        if layout is None and len(self._turn) <= MOST_FOLLOWED:
            brief = Brief(AS_SOON_AS_POSSIBLE, found.result().plan, self._makespan)
            layout, rank = dispatched(self._instance, self._network, brief)
            layout = layout if _is_no_worse(rank, found.rank) else None
        is_long_queue = False
        if layout is not None and not self._would_drift(layout):
            found, is_long_queue = self._overtaken(found, layout)
        is_fresh = (self._instance.tasks["previous_start"] == NEVER).all()
        if is_long_queue or (is_fresh and len(self._turn) <= MOST_REPLANNED):
            found = self._replanned(found)
        result = swapped_into_turn(self._instance, self._network, found.result(), self._turn)
        return found if result is found.result() else Found(found.rank, lambda: result)

    def _would_drift(self, layout: Solution) -> bool:
        """Whether it has lost a task, or misses a waiting limit and so would be put off by re-timing."""
        states = layout.states[: len(self._network.nodes)]
        return bool(states["lost"].any() or states["excess"][self._network.nodes["has_limit"]].any())

    def _overtaken(self, found: Found, layout: Solution) -> tuple[Found, bool]:
        """Also returns whether the effort ran out while most moves were still being kept."""
        instance, effort = self._instance, EFFORT + EFFORT_PER_TASK * len(self._turn)
        walker = new_walker(instance, self._network, layout.copy(), np.random.default_rng(0))
        is_linked = np.zeros(len(self._turn), bool)
        is_linked[instance.links["before"]] = is_linked[instance.links["after"]] = True
        entries.review(walker, False, True)
        begun = walker.counters.effort
        queue = Queue(np.argsort(self._turn), self._turn, self._latest, is_linked)
        tried, kept = overtake_in_turn(walker, queue, effort)
        is_long_queue = bool(walker.counters.effort - begun >= effort and 2 * kept > tried)
        if kept and _is_no_worse(rank := Rank(*entries.review(walker, True, True)), found.rank):
            found = found_in(instance, self._network, walker.layout, rank)
        return found, is_long_queue

    def _replanned(self, found: Found) -> Found:
        """A pass that takes the tasks strictly by weight and turn, if that is as good."""
        instance, count = self._instance, len(self._turn)
        places: Table = np.argsort(np.lexsort((self._turn, -instance.tasks["weight"])))
        brief = Brief(AS_SOON_AS_POSSIBLE, empty_plan(instance), self._makespan)
        layout, rank = dispatched(instance, steered(self._network, LAST * places / count), brief)
        if not _is_no_worse(rank, found.rank):
            return found
        latest, plan = self._latest[:count], found.result().plan
        is_due_in_turn = (np.diff(latest[np.argsort(places)]) >= 0).all()
        if not is_due_in_turn and hurries(latest, plan.start, layout.states["start"][:count]).any():
            return found
        return found_in(instance, self._network, layout, rank)


def _is_no_worse(rank: Rank, than: Rank) -> bool:
    return rank < than or rank.ties(than)
