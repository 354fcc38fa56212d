"""Builds a first plan in one greedy pass."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from cotakt_models.instance import NEVER, NONE, Table
from cotakt_models.instance.tables import FLAG, INDEX
from cotakt_scheduler.solving.kernels import heap, kernel
from cotakt_scheduler.solving.search.general.dispatch_rule import (
    AT_ONCE,
    RuleContext,
    append,
    choose,
    link_ready,
    priority,
    staff,
)
from cotakt_scheduler.solving.search.general.journal import commit
from cotakt_scheduler.solving.search.general.lanes import remove
from cotakt_scheduler.solving.search.general.state import SearchState
from cotakt_scheduler.solving.search.general.waiting_limits import finish_pushing

# Bounds on the work spent on one decision, which keep the pass linear in the number of tasks.
MOST_CANDIDATES, MOST_EFFORT = 400, 250
Judge = TypeVar("Judge")


class Queues(NamedTuple):
    """Tasks are dispatched a group at a time, so that a waiting limit can push back its first task freely."""

    group: Table
    first_of_group: Table
    next_in_group: Table
    waiting: Table  # For each group, the links into it from tasks not yet placed.
    by_component: Table
    backlog: Table  # Groups that are ready, by a priority that they cannot beat.
    candidates: Table  # The most pressing of those, by their priority when last looked at.
    postponed: Table  # Groups that did not fit whole, to be placed last. With no rows, none is postponed.
    halt: Table  # One flag, which another thread may raise to give up the pass.


def new_queues(nodes: Table, group: Table, postponing: bool) -> Queues:
    count = len(nodes)
    first, following, waiting = np.full(count, NONE, INDEX), np.zeros(count, INDEX), np.zeros(count, INDEX)
    by_component = np.argsort(nodes["component"], kind="stable").astype(INDEX)
    return Queues(
        group.astype(INDEX),
        first,
        following,
        waiting,
        by_component,
        heap.new_heap(count),
        heap.new_heap(count),
        np.zeros(count * postponing, INDEX),
        np.zeros(1, FLAG),
    )


def constructor(
    admit: Callable[[SearchState, Judge, Queues, int], None],
    most_pressing: Callable[[SearchState, Judge, Queues, int], int],
    add: Callable[[SearchState, Judge, int, int], None],
) -> Callable[[SearchState, Judge, Queues], None]:
    """The pass, given kernels that queue a ready task, pick the next, and try it on at a position."""

    @kernel
    def release_followers(search: SearchState, judge: Judge, queues: Queues, task: int) -> None:
        for row in range(search.graph.nodes[task].after_from, search.graph.nodes[task].after_to):
            group = queues.group[search.graph.arcs[row].other]
            if group != queues.group[task]:
                queues.waiting[group] -= 1
                if queues.waiting[group] == 0:
                    admit(search, judge, queues, queues.first_of_group[group])

    @kernel
    def add_group(search: SearchState, judge: Judge, queues: Queues, task: int, position: int) -> int:
        """Adds its tasks after a position, and returns the last that they take."""
        while task != NONE:
            position += 1
            add(search, judge, task, position)
            if search.graph.nodes[task].has_limit:
                finish_pushing(search)
            commit(search)
            task = queues.next_in_group[task]
        return position

    @kernel
    def construct(search: SearchState, judge: Judge, queues: Queues) -> None:
        nodes, placed, postponed, resumed = search.graph.nodes, 0, 0, 0
        _chain_groups(search, queues)
        while placed < len(nodes):
            component_end = nodes[queues.by_component[placed]].highest
            for row in range(placed, component_end):
                task = queues.by_component[row]
                group = queues.group[task]
                if queues.first_of_group[group] == task and queues.waiting[group] == 0:
                    admit(search, judge, queues, task)
            while placed < component_end:
                if queues.halt[0]:
                    return
                is_new = heap.size(queues.backlog) + heap.size(queues.candidates) > 0
                if is_new:
                    first = most_pressing(search, judge, queues, placed + 1)
                else:
                    first, resumed = queues.postponed[resumed], resumed + 1
                end = add_group(search, judge, queues, first, placed)
                if is_new and len(queues.postponed) and _is_cut_short(search, placed + 1, end):
                    _withdraw(search, placed + 1, end)
                    queues.postponed[postponed], postponed = first, postponed + 1
                    continue
                for position in range(placed + 1, end + 1):
                    release_followers(search, judge, queues, search.order[position])
                placed = end
        for task in range(len(nodes)):
            search.states[task].held = False

    return construct


@kernel
def _chain_groups(search: SearchState, queues: Queues) -> None:
    link_order = search.graph.link_order
    for place in range(len(link_order) - 1, -1, -1):
        task = link_order[place]
        node, group = search.graph.nodes[task], queues.group[task]
        queues.next_in_group[task], queues.first_of_group[group] = queues.first_of_group[group], task
        for row in range(node.before_from, node.before_to):
            queues.waiting[group] += queues.group[search.graph.arcs[row].other] != group


@kernel
def _is_cut_short(search: SearchState, first: int, last: int) -> bool:
    """Whether a group has lost a task, and has some that are worth nothing on their own."""
    is_tied = is_lost = False
    for position in range(first, last + 1):
        task = search.order[position]
        is_tied |= search.graph.worth[task] == 0
        is_lost |= search.states[task].lost
    return is_tied and is_lost and first < last


@kernel
def _withdraw(search: SearchState, first: int, last: int) -> None:
    """Takes the plan's last tasks out again."""
    for position in range(last, first - 1, -1):
        task = search.order[position]
        remove(search, task)
        state, search.position[task] = search.states[task], 0
        state.mode, state.seats, state.delay = NONE, 0, -NEVER
        state.lost = state.held = False
    commit(search)


@kernel
def _admit(search: SearchState, context: RuleContext, queues: Queues, task: int) -> None:
    best_case = priority(search, context, task, link_ready(search, task), search.graph.nodes[task].least_work)
    heap.push(queues.backlog, best_case, task)


@kernel
def _most_pressing(search: SearchState, context: RuleContext, queues: Queues, position: int) -> int:
    """Priorities only grow as the plan does, so a stale one is looked at again only when it leads."""
    backlog, candidates = queues.backlog, queues.candidates
    if heap.least_key(backlog) <= AT_ONCE:
        return heap.pop(backlog)
    best, best_priority, effort = NONE, math.inf, search.counters.effort
    while best == NONE or search.counters.effort - effort < MOST_EFFORT:
        source = candidates
        if heap.size(candidates) < MOST_CANDIDATES and heap.least_key(backlog) < heap.least_key(candidates):
            source = backlog
        if heap.least_key(source) >= best_priority:
            break
        task = heap.pop(source)
        current = choose(search, context, task, position)[2]
        if current < best_priority:
            task, best, current, best_priority = best, task, best_priority, current
        if task != NONE:
            heap.push(candidates, current, task)
    return best


@kernel
def add_by_rule(search: SearchState, context: RuleContext, task: int, position: int) -> None:
    mode = NONE
    if task < len(search.instance.tasks):
        mode, guided, _ = choose(search, context, task, position)
        staff(search, context, task, mode, link_ready(search, task), guided, NONE)
    append(search, task, mode, position)


dispatch = constructor(_admit, _most_pressing, add_by_rule)
