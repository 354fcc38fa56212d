"""Moves each task ahead of later arrivals on its agents and resources, where that costs nothing."""

import math
from typing import NamedTuple

from cotakt_models.instance import NEVER, Table
from cotakt_scheduler.solving.kernels import borrow, entry, kernel
from cotakt_scheduler.solving.search.fairness.turns import PRESSING
from cotakt_scheduler.solving.search.found import ROUNDING
from cotakt_scheduler.solving.search.general.choosing import link_ready
from cotakt_scheduler.solving.search.general.costs import extremes
from cotakt_scheduler.solving.search.general.journal import commit, reorder, undo
from cotakt_scheduler.solving.search.general.lanes import is_head, lift, lower
from cotakt_scheduler.solving.search.general.settling import anchor, settle
from cotakt_scheduler.solving.search.general.walker import SearchState


class Queue(NamedTuple):
    tasks: Table  # In turn.
    turn: Table
    latest: Table
    is_linked: Table


@entry
def overtake_in_turn(whole_walker: SearchState, whole_queue: Queue, effort: int) -> tuple[int, int]:
    """The oldest first, until the effort is spent. Returns how many moves were tried and how many kept."""
    walker, queue = borrow(whole_walker), borrow(whole_queue)
    until, tried, kept = walker.counters.effort + effort, 0, 0
    last_end = extremes(walker)[0] if walker.instance.weights.makespan else NEVER
    for place in range(len(queue.tasks)):
        task = queue.tasks[place]
        state = walker.states[task]
        for number in range(state.holds_from, state.holds_to if walker.network.nodes[task].movable else 0):
            count = _passable(walker, queue, number)
            while count and walker.counters.effort < until:
                tried += 1
                if _pass(walker, queue, number, count, last_end):
                    kept, count = kept + 1, _passable(walker, queue, number)
                else:
                    count //= 2
            if walker.counters.effort >= until:
                return tried, kept
    return tried, kept


@kernel
def _passable(walker: SearchState, queue: Queue, number: int) -> int:
    """How many of the holds right before this one in its lane look as if they could make way for it."""
    task, count = int(walker.holds[number].task), 0
    node, ready = walker.network.nodes[task], link_ready(walker, task)
    lowest = int(node.lowest)
    for row in range(node.before_from, node.before_to):
        lowest = max(lowest, walker.position[walker.network.arcs[row].other] + 1)
    number = walker.holds[number].before
    while not is_head(walker, number):
        other = int(walker.holds[number].task)
        if walker.position[other] < lowest or walker.states[other].start < ready:
            break
        if not (_yields(walker, queue, other, task) and _has_slack(walker, number, task)):
            break
        number, count = walker.holds[number].before, count + 1
    walker.counters.effort += count >> 2
    return count


@kernel
def _yields(walker: SearchState, queue: Queue, other: int, task: int) -> bool:
    """Whether the other came later and matters no more. Steps of jobs keep the order of a previous plan."""
    nodes, tasks = walker.network.nodes, walker.instance.tasks
    was_ahead = tasks[other].previous_start < tasks[task].previous_start < NEVER
    if was_ahead and (queue.is_linked[other] or queue.is_linked[task]):
        return False
    return bool(queue.turn[other] > queue.turn[task] and nodes[other].importance <= nodes[task].importance)


@kernel
def _has_slack(walker: SearchState, number: int, task: int) -> bool:
    """Whether a hold's task could wait for another, and hold up no follower outside that lane."""
    hold = walker.holds[number]
    node, state = walker.network.nodes[hold.task], walker.states[hold.task]
    for row in range(node.after_from, node.after_to):
        arc = walker.network.arcs[row]
        later = walker.states[arc.other]
        is_held_up = anchor(state, arc) + arc.min_gap + walker.states[task].work > later.start
        if (
            is_held_up
            and arc.other < len(walker.instance.tasks)
            and not _holds_lane(walker, arc.other, hold.lane)
        ):
            return False
    return True


@kernel
def _holds_lane(walker: SearchState, task: int, lane: int) -> bool:
    for number in range(walker.states[task].holds_from, walker.states[task].holds_to):
        if walker.holds[number].lane == lane:
            return True
    return False


@kernel
def _pass(walker: SearchState, queue: Queue, number: int, count: int, last_end: int) -> bool:
    """Moves a hold's task ahead of so many others, and keeps the move if it is fair and free."""
    task, cost = int(walker.holds[number].task), walker.totals.cost
    start = walker.states[task].start
    for _ in range(count):
        number = walker.holds[number].before
    position = int(walker.position[walker.holds[number].task])
    walker.counters.effort += 1 + ((walker.position[task] - position) >> 4)
    lift(walker, task)
    reorder(walker, task, position)
    lower(walker, task)
    settle(walker, math.inf)
    is_free = walker.totals.cost <= cost + ROUNDING * abs(cost)
    if is_free and walker.states[task].start < start and _harms_nobody(walker, queue, task, last_end):
        commit(walker)
        return True
    undo(walker)
    return False


@kernel
def _harms_nobody(walker: SearchState, queue: Queue, task: int, last_end: int) -> bool:
    for row in range(walker.counters.saved_states):
        before = walker.saved_states[row]
        other, state = int(before.task), walker.states[before.task]
        if state.lost or state.excess > before.excess:
            return False
        if other < len(walker.instance.tasks) and state.end > before.end:
            if state.end > last_end or (other != task and not _yields(walker, queue, other, task)):
                return False
            if queue.latest[other] < queue.latest[task] and state.start > PRESSING * queue.latest[other]:
                return False
    return True
