"""Re-times the tasks that a change reaches, in order, until nothing more moves."""

from numba.cpython.unsafe.numbers import trailing_zeros

from cotakt_models.instance import NEVER, NONE
from cotakt_scheduler.solving.kernels import inlined, kernel
from cotakt_scheduler.solving.search.general.costs import energy, price
from cotakt_scheduler.solving.search.general.fitting import (
    bear_strain,
    fit,
    fit_strain,
    room_from,
    start_to_end_by,
)
from cotakt_scheduler.solving.search.general.journal import edit_hold, edit_state
from cotakt_scheduler.solving.search.general.lanes import arrival, next_overlap
from cotakt_scheduler.solving.search.general.walker import SHARED, STRAINED, Record, SearchState

# A waiting limit that is still missed after this many pushes in one move is counted as missed.
MOST_PUSHES = 6


@inlined
def anchor(state: Record, arc: Record) -> int:
    """The time from which a link's gap is measured."""
    return int(state.start if arc.from_start else state.end)


@inlined
def _mark(walker: SearchState, task: int, wanted: bool, hopeful: bool) -> None:
    """Asks for a later task to be re-timed. Branch-free, since the conditions cannot be predicted."""
    position, counters = walker.position[task], walker.counters
    walker.dirty[position >> 6] |= int(wanted) << (position & 63)
    counters.horizon = max(counters.horizon, position * wanted)
    counters.hope = max(counters.hope, position * hopeful)


@inlined
def _revisit(walker: SearchState, task: int) -> None:
    _mark(walker, task, True, True)
    if walker.position[task]:
        walker.counters.cursor = min(walker.counters.cursor, walker.position[task])


@kernel
def settle(walker: SearchState, limit: float) -> bool:
    """Re-times from the edited tasks on. Returns False once the energy cannot end below `limit`."""
    counters, dirty = walker.counters, walker.dirty
    counters.cursor, counters.horizon, counters.hope = len(walker.order), 0, 0
    for row in range(counters.saved_states):
        _revisit(walker, walker.saved_states[row].task)
    while counters.cursor <= counters.horizon:
        waiting = dirty[counters.cursor >> 6] >> (counters.cursor & 63)
        if waiting == 0:
            counters.cursor = (counters.cursor | 63) + 1
            continue
        position = counters.cursor + trailing_zeros(waiting)
        dirty[position >> 6] ^= 1 << (position & 63)
        counters.cursor = position + 1
        counters.effort += 1
        if _retime(walker, walker.order[position]) and position >= counters.hope and energy(walker) > limit:
            for word in range(counters.cursor >> 6, (counters.horizon >> 6) + 1):
                dirty[word] = 0
            return False
    return True


@inlined
def _retime(walker: SearchState, task: int) -> bool:
    """Returns whether it was priced."""
    node, state = walker.network.nodes[task], edit_state(walker, task)
    old_start, old_end, was_lost = state.start, state.end, state.lost
    if node.started:
        state.start, state.end = node.release, node.release + state.work
    else:
        _time(walker, node, state)
    if state.start != old_start or state.end != old_end or state.lost != was_lost:
        _tell_followers(walker, node, state, old_start, old_end, state.lost != was_lost)
    walker.totals.penalty += walker.settings.haste * (state.end - old_end)
    if state.shares or state.strains:
        _carry(walker, state, old_end)
    if not (node.priced or state.lost or was_lost):
        return False
    state.excess = max(0, state.end - node.deadline) + max(0, state.start - node.latest_start)
    if node.has_limit:
        _keep_waiting_limits(walker, node, state)
    price(walker, task)
    return True


@inlined
def _time(walker: SearchState, node: Record, state: Record) -> None:
    states, holds = walker.states, walker.holds
    ready, blocker, lost = max(node.release, state.target), NONE, state.miscast
    for row in range(node.before_from, node.before_to):
        arc = walker.network.arcs[row]
        time = anchor(states[arc.other], arc) + arc.min_gap
        blocker = arc.other if time > ready else blocker
        ready = max(ready, time)
        lost |= states[arc.other].lost
    for number in range(state.holds_from, state.holds_to):
        hold = holds[number]
        if hold.kind == SHARED:
            ready, blocker = room_from(walker, hold, ready, blocker)
        else:
            earlier = holds[hold.before].task
            time = arrival(walker, hold, states[earlier].end)
            if hold.pauses and time >= NEVER:
                time, lost = states[earlier].end + hold.setup, True
            blocker = earlier if time > ready else blocker
            ready = max(ready, time)
    state.delay = -NEVER if ready > state.delay else state.delay
    walker.totals.penalty += walker.pull[state.task] * (ready - state.ready)
    state.ready, ready = ready, max(ready, state.delay)

    start, end = ready, ready + state.work
    if not state.fits_from <= ready <= state.fits_to:
        start, end = fit(walker, state, ready)
    if state.strains:
        start, end = fit_strain(walker, state, start, end)
    if start >= NEVER:
        start, end, lost = ready, ready + state.work, True
    state.start, state.end, state.blocker, state.lost = start, end, blocker, lost


@inlined
def _tell_followers(
    walker: SearchState, node: Record, state: Record, old_start: int, old_end: int, everyone: bool
) -> None:
    """Marks the followers that it now holds up, or used to."""
    states, earlier = walker.states, (state.start < old_start) | (state.end < old_end)
    for row in range(node.after_from, node.after_to):
        arc = walker.network.arcs[row]
        later = states[arc.other]
        tied = (later.blocker == state.task) | (arc.max_gap < NEVER) | everyone | later.lost
        _mark(
            walker,
            arc.other,
            tied | (anchor(state, arc) + arc.min_gap > later.ready),
            tied & (earlier | everyone),
        )
    for number in range(state.holds_from, state.holds_to):
        following = walker.holds[walker.holds[number].after]
        later = states[following.task]
        tied = (later.blocker == state.task) | (later.lost & following.pauses)
        held_up = arrival(walker, following, state.end) > later.ready
        _mark(walker, following.task, tied | held_up, tied & earlier)


@kernel
def _carry(walker: SearchState, state: Record, old_end: int) -> None:
    """Updates what shared and strained lanes carry forward, and marks whom that concerns."""
    holds = walker.holds
    for number in range(state.holds_from, state.holds_to):
        hold = holds[number]
        if hold.kind == STRAINED and bear_strain(walker, state, number):
            _mark(walker, holds[hold.after].task, True, True)
        elif hold.kind == SHARED:
            is_new, latest_end = hold.carried == NONE, max(holds[hold.before].carried, state.end)
            if latest_end != hold.carried:
                edit_hold(walker, number).carried = latest_end
            if is_new or state.end != old_end:
                until = state.end if is_new else max(state.end, old_end)
                later = next_overlap(walker, number, until)
                while later != NONE:
                    _mark(walker, holds[later].task, True, state.end < old_end)
                    later = next_overlap(walker, later, until)


@kernel
def _keep_waiting_limits(walker: SearchState, node: Record, state: Record) -> None:
    """Pushes back a predecessor that ends too long before this task, and frees one that need not wait."""
    for row in range(node.before_from, node.before_to):
        arc = walker.network.arcs[row]
        if arc.max_gap >= NEVER:
            continue
        earlier = walker.states[arc.other]
        gap = state.start - anchor(earlier, arc)
        if gap > arc.max_gap:
            edit_state(walker, arc.other)
            is_fixed = earlier.held or walker.network.nodes[arc.other].started
            if earlier.pushes >= MOST_PUSHES or is_fixed or state.lost:
                state.excess += gap - arc.max_gap
                continue
            needed = state.start - arc.max_gap
            earlier.delay = needed if arc.from_start else start_to_end_by(walker, earlier, needed)
            earlier.pushes += 1
        elif earlier.delay > -NEVER and (
            gap < arc.max_gap or gap == arc.min_gap or state.start > state.ready
        ):
            # The delay may be all that keeps this task so late, or on the far side of a break.
            if edit_state(walker, arc.other).released or earlier.pushes or earlier.held:
                continue
            earlier.delay = -NEVER
        else:
            continue
        earlier.released = True
        _revisit(walker, arc.other)
        _revisit(walker, state.task)
