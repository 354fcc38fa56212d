"""The constructor's decisions, made by the head."""

import math

from cotakt_models.instance import NONE
from cotakt_scheduler.solving.gnn.outlook import shift_demand
from cotakt_scheduler.solving.gnn.pilot import PolicyState
from cotakt_scheduler.solving.gnn.rivals import expect
from cotakt_scheduler.solving.gnn.weighing import weigh
from cotakt_scheduler.solving.kernels import borrow, entry, heap, kernel
from cotakt_scheduler.solving.search.general import costs, dispatching, refreshing
from cotakt_scheduler.solving.search.general.choosing import AT_ONCE, link_ready, priority, staff, try_on
from cotakt_scheduler.solving.search.general.dispatching import Queues
from cotakt_scheduler.solving.search.general.walker import SearchState

UNSEEN = -1e200  # The key of a ready task that has not been weighed.
# Keys go stale as the plan grows. A task is weighed again while its old key beats the best, and for a
# while longer if it comes close. The bounds, in choices for one decision, keep the pass linear.
MARGIN, CLOSE_LOOKS, MOST_LOOKS = 1.25, 32, 120


@kernel
def _admit(walker: SearchState, pilot: PolicyState, queues: Queues, task: int) -> None:
    if walker.network.nodes[task].movable:
        shift_demand(walker.instance, walker.network, pilot.outlook.demand, task, 0, 1)
        expect(walker, pilot, task, float(link_ready(walker, task)))
        heap.push(queues.candidates, UNSEEN, task)
    else:
        heap.push(queues.candidates, priority(walker, pilot.brief, task, 0, 0), task)


@kernel
def _begin_decision(pilot: PolicyState) -> None:
    course = pilot.course
    course.best_key = course.best_draw = math.inf
    course.best_task = course.best_row = NONE
    course.weighed, course.decisions = 0, course.decisions + 1


@kernel
def _best_task(walker: SearchState, pilot: PolicyState, queues: Queues, position: int) -> int:
    waiting, weighed, course = queues.candidates, queues.backlog, pilot.course
    if heap.least_key(waiting) <= AT_ONCE:
        return heap.pop(waiting)
    _begin_decision(pilot)
    while heap.size(waiting):
        old = heap.least_key(waiting)
        if not course.taught and course.best_task != NONE and old > UNSEEN:
            margin = MARGIN if course.weighed < CLOSE_LOOKS else 0.0
            if old >= course.best_key + margin or course.weighed >= MOST_LOOKS:
                break
        task = heap.pop(waiting)
        heap.push(weighed, weigh(walker, pilot, task, position), task)
        course.weighed = 0 if old == UNSEEN else course.weighed
    while heap.size(weighed):
        key = heap.least_key(weighed)
        task = heap.pop(weighed)
        if task != course.best_task:
            heap.push(waiting, key, task)
    return int(course.best_task)


@kernel
def _add(walker: SearchState, pilot: PolicyState, task: int, position: int) -> None:
    course, demand = pilot.course, pilot.outlook.demand
    if not walker.network.nodes[task].movable:
        dispatching.add_by_rule(walker, pilot.brief, task, position)
        return
    # A task that a waiting limit ties to the one before has no rivals, but it has choices.
    was_admitted = course.best_task == task
    if not was_admitted:
        _begin_decision(pilot)
        weigh(walker, pilot, task, position)
    if course.best_row != NONE:
        pilot.log.choices[course.best_row].made = True
    staff(walker, pilot.brief, task, course.best_mode, link_ready(walker, task), False, course.best_lead)
    try_on(walker, task, course.best_mode, position)
    shift_demand(walker.instance, walker.network, demand, task, -1, -1 if was_admitted else 0)
    state, ahead = walker.states[task], float(walker.network.nodes[task].tail)
    for number in range(state.holds_from, state.holds_to):
        ahead = max(ahead, demand[walker.holds[number].lane].bound)
    course.makespan = max(course.makespan, state.end + ahead)


_construct = dispatching.constructor(_admit, _best_task, _add)


@entry
def construct(whole_walker: SearchState, pilot: PolicyState, queues: Queues) -> tuple[float, float, float]:
    """Fills the walker's empty layout, and returns its rank."""
    walker = borrow(whole_walker)
    _construct(walker, borrow(pilot), borrow(queues))
    refreshing.retotal(walker)
    return costs.rank(walker)
