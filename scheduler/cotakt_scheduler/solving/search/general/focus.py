"""Chooses the task to move: mostly one on a chain of tasks that hold up a costly or faulty one."""

from cotakt_models.instance import NEVER, NONE
from cotakt_scheduler.solving.kernels import inlined, kernel
from cotakt_scheduler.solving.kernels.chance import between, uniform
from cotakt_scheduler.solving.search.general.costs import price
from cotakt_scheduler.solving.search.general.journal import commit
from cotakt_scheduler.solving.search.general.lanes import hold_before
from cotakt_scheduler.solving.search.general.moves.recasting import any_agent, any_mode
from cotakt_scheduler.solving.search.general.walker import SearchState

# A fault's pressure grows for as long as it lasts, up to this many times its start, and then eases off.
MOST_PRESSURE, EASING = 1e4, 0.998
PULL, LONGEST_CHAIN = 0.6, 16


@kernel
def find_troubles(walker: SearchState) -> None:
    """Lists the faulty nodes and those whose end costs, and presses harder on the faulty."""
    counters, settings = walker.counters, walker.settings
    counters.faulty = counters.costly = 0
    per_peak, total = walker.instance.weights.makespan / max(walker.totals.finish, 1e-9), 0.0
    for place in range(settings.first, settings.last + 1):
        task = walker.order[place]
        node, state = walker.network.nodes[task], walker.states[task]
        if walker.aside[task] and not (walker.totals.faults and state.penalty):
            continue
        usual, walker.pull[task] = settings.pressure * node.importance, 0.0
        if state.penalty:
            walker.faulty[counters.faulty] = task
            counters.faulty += 1
            walker.pressure[task] = min(walker.pressure[task] * settings.insistence, MOST_PRESSURE * usual)
            price(walker, task)
            _pull_over_gap(walker, task, walker.pressure[task])
        elif walker.totals.faults:
            walker.pressure[task] = max(walker.pressure[task] * EASING, usual)
        gain = per_peak * state.peak + node.lateness * (state.end > node.due)
        total += gain
        if gain > 0:
            walker.costly[counters.costly].task, walker.costly[counters.costly].running_total = task, total
            counters.costly += 1
            _pull_over_gap(walker, task, gain)
    commit(walker)


@kernel
def _pull_over_gap(walker: SearchState, task: int, stake: float) -> None:
    """Rewards an earlier readiness in the task that waits out a break on the way to this one.

    Nothing else would, until it were early enough to fit before the break. It cannot always be, so
    sometimes there is no pull.
    """
    for _ in range(LONGEST_CHAIN if uniform(walker.dice) < 0.8 else 0):
        if walker.states[task].start > walker.states[task].ready:
            walker.pull[task] += PULL * stake
            blocker = _if_movable(walker, walker.states[task].blocker)
            # One that is held back for this task's sake hides the gain, so the pull goes on to it.
            if blocker == NONE or walker.states[blocker].delay == -NEVER:
                return
        task = _if_movable(walker, walker.states[task].blocker)
        if task == NONE:
            return


@kernel
def pick(walker: SearchState) -> int:
    counters, dice = walker.counters, walker.dice
    counters.repairing = counters.faulty > 0 and uniform(dice) < walker.settings.repair_share
    if counters.repairing:
        last, draw = counters.repair_focus, uniform(dice)
        task = (
            NONE
            if last == NONE or draw < 0.15
            else _nearby(walker, last)
            if draw < 0.3
            else _cause(walker, last)
        )
        counters.repair_focus = walker.faulty[between(dice, 0, counters.faulty)] if task == NONE else task
        return int(counters.repair_focus)
    if counters.costly and uniform(dice) < 0.5:
        task = NONE if counters.focus == NONE else _cause(walker, counters.focus)
        counters.focus = _costly_task(walker) if task == NONE else task
        return int(counters.focus)
    while True:
        task = walker.order[between(dice, walker.settings.first, walker.settings.last + 1)]
        if not walker.aside[task]:
            return int(task)


@kernel
def _cause(walker: SearchState, task: int) -> int:
    """A task that keeps this one from starting earlier."""
    node, state, dice = walker.network.nodes[task], walker.states[task], walker.dice
    if state.delay > -NEVER and uniform(dice) < 0.5:
        for row in range(node.after_from, node.after_to):
            if walker.network.arcs[row].max_gap < NEVER:
                return int(walker.network.arcs[row].other)
    if state.strains and (state.lost or state.start > state.ready) and uniform(dice) < 0.5:
        # Any earlier task of its crew may have used up their strain.
        number = walker.holds[between(dice, state.holds_from, state.holds_from + state.seats)].before
        while uniform(dice) < 0.85:
            number = walker.holds[number].before
        return _if_movable(walker, walker.holds[number].task)
    return _if_movable(walker, state.blocker)


@kernel
def _nearby(walker: SearchState, task: int) -> int:
    """A task next to it in one of its lanes, or in that of an agent who could stand in."""
    state, dice = walker.states[task], walker.dice
    if state.holds_from == state.holds_to:
        return NONE
    lane = any_agent(walker, any_mode(walker, task)) if uniform(dice) < 0.5 else NONE
    lane = walker.holds[between(dice, state.holds_from, state.holds_to)].lane if lane == NONE else lane
    if uniform(dice) < 0.5:
        return _if_movable(walker, walker.holds[hold_before(walker, lane, walker.position[task])].task)
    following = walker.holds[hold_before(walker, lane, walker.position[task] + 1)].after
    return _if_movable(walker, walker.holds[following].task)


@inlined
def _if_movable(walker: SearchState, task: int) -> int:
    return task if 0 <= task < len(walker.network.nodes) and walker.network.nodes[task].movable else NONE


@kernel
def _costly_task(walker: SearchState) -> int:
    """Drawn by how much an earlier end would gain."""
    first, last = 0, walker.counters.costly - 1
    drawn = uniform(walker.dice) * walker.costly[last].running_total
    while first < last:
        middle = (first + last) >> 1
        if walker.costly[middle].running_total < drawn:
            first = middle + 1
        else:
            last = middle
    return int(walker.costly[first].task)
