"""Works a layout's lanes, times and totals out afresh from its order and choices."""

import math

from cotakt_scheduler.solving.kernels import kernel
from cotakt_scheduler.solving.search.general.costs import count_workload, extremes, price
from cotakt_scheduler.solving.search.general.journal import commit, edit_state
from cotakt_scheduler.solving.search.general.lanes import lower
from cotakt_scheduler.solving.search.general.settling import settle
from cotakt_scheduler.solving.search.general.walker import SearchState


@kernel
def refresh(walker: SearchState) -> None:
    """Covers the walker's own positions. Tasks at position 0 are left out of the plan."""
    first, last = walker.settings.first, walker.settings.last
    for place in range(first, last + 1):
        state = walker.states[walker.order[place]]
        for number in range(state.holds_from, state.holds_to):
            hold = walker.holds[number]
            head = walker.holds[hold.lane]
            head.before = head.after = hold.lane
            if hold.lane < len(walker.instance.agents):
                head.carried = walker.instance.agents[hold.lane].worked
            hold.linked = False
    for place in range(first, last + 1):
        task = walker.order[place]
        if walker.position[task]:
            lower(walker, task)
            # Delays that keep waiting limits are kept too, so that a valid plan stays valid.
            edit_state(walker, task).released = True
    settle(walker, math.inf)
    commit(walker)


@kernel
def retotal(walker: SearchState) -> None:
    """Sums the whole layout's costs under the current softness and pressure."""
    instance, settings, totals = walker.instance, walker.settings, walker.totals
    settings.finish_mark, settings.busiest_mark, settings.idlest_mark = extremes(walker)
    totals.cost = totals.penalty = totals.finish = totals.busiest = totals.idlest = 0.0
    totals.faults = 0
    for task in range(len(walker.network.nodes)):
        state = walker.states[task]
        state.cost = state.penalty = state.peak = 0.0
        if walker.network.nodes[task].priced or state.lost:
            price(walker, task)
        totals.cost += state.choice_cost
        for number in range(state.holds_from, state.holds_to if instance.weights.travel else 0):
            totals.cost += instance.weights.travel * walker.holds[number].travel
    for agent in range(len(instance.agents) if instance.weights.imbalance else 0):
        if instance.agents[agent].human:
            count_workload(walker, walker.holds[agent].carried, 1)
    commit(walker)
