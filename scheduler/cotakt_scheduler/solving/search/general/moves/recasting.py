"""Gives tasks another mode or crew."""

from cotakt_models.instance import NONE, SAME
from cotakt_scheduler.solving.kernels import kernel
from cotakt_scheduler.solving.kernels.chance import between, uniform
from cotakt_scheduler.solving.search.general.journal import reorder
from cotakt_scheduler.solving.search.general.lanes import hold_before, is_head, lift, lower
from cotakt_scheduler.solving.search.general.moves.sliding import EARLIER, LATER, position_at
from cotakt_scheduler.solving.search.general.slack import best_gap
from cotakt_scheduler.solving.search.general.staffing import (
    agent_in,
    assign,
    breaks_link,
    fill_anyhow,
    is_in_crew,
    is_seated,
    open_crew,
    seat_agent,
    seat_count,
    take_seat,
)
from cotakt_scheduler.solving.search.general.walker import BATCH_SIZE, SearchState

MODES_TRIED = 8


@kernel
def _any_member(walker: SearchState, mode: int, seat: int) -> int:
    pool = walker.instance.seats[walker.instance.modes[mode].seats_from + seat]
    return (
        between(walker.dice, pool.members_from, pool.members_to)
        if pool.members_from < pool.members_to
        else NONE
    )


@kernel
def any_mode(walker: SearchState, task: int) -> int:
    return between(walker.dice, walker.instance.tasks[task].modes_from, walker.instance.tasks[task].modes_to)


@kernel
def any_agent(walker: SearchState, mode: int) -> int:
    """Someone who could take a seat in the mode, or NONE."""
    seats = seat_count(walker, mode)
    member = _any_member(walker, mode, between(walker.dice, 0, seats)) if seats else NONE
    return NONE if member == NONE else int(walker.instance.members[member].key)


@kernel
def _cast(walker: SearchState, task: int, mode: int, joining: int, leaving: int) -> bool:
    """Puts together a crew with one agent in and one out, and as many of the present crew as fit."""
    if not open_crew(walker, task, mode) or (joining != NONE and not seat_agent(walker, mode, joining)):
        return False
    present = walker.states[task].seats
    first = between(walker.dice, 0, present)
    for turn in range(present):
        agent = agent_in(walker, task, first + turn - (present if first + turn >= present else 0))
        if agent != leaving:
            seat_agent(walker, mode, agent)
    for seat in range(seat_count(walker, mode)):
        member = _any_member(walker, mode, seat) if walker.crew[seat].agent == NONE else NONE
        if member != NONE and not is_seated(walker, mode, walker.instance.members[member].key):
            take_seat(walker, seat, member)
    return fill_anyhow(walker, mode)


@kernel
def _recast(walker: SearchState, task: int, mode: int, position: int) -> None:
    lift(walker, task)
    assign(walker, task, mode)
    if position != walker.position[task]:
        reorder(walker, task, position)
    lower(walker, task)


@kernel
def _mode_for(walker: SearchState, task: int, joining: int, leaving: int) -> int:
    """Casts the task with one agent in place of another, in the same mode if it can. Returns the mode."""
    facts, mode = walker.instance.tasks[task], walker.states[task].mode
    for turn in range(min(MODES_TRIED, facts.modes_to - facts.modes_from) + 1):
        if _cast(walker, task, mode, joining, leaving):
            return int(mode)
        mode = any_mode(walker, task) if turn == 0 else mode + 1
        mode = facts.modes_from if mode == facts.modes_to else mode
    return NONE


@kernel
def _place_for(walker: SearchState, task: int, mode: int, other: int) -> int:
    """The position that suits the crew being put together, or NONE if none looks good enough to try."""
    overrun, start, after, before = best_gap(walker, task, mode, other)
    if overrun > walker.counters.allowance:
        return NONE
    here = walker.position[task]
    position = position_at(walker, task, start, EARLIER if start < walker.states[task].start else LATER)
    # Tasks that it passes on its way shift by one.
    return min(max(position, after + (after < here)), before - (before > here))


@kernel
def _bring_partners(walker: SearchState, task: int, joining: int, leaving: int) -> None:
    """Mends the crew links that a change of crew broke, by changing the other side to match."""
    nodes, count, index = walker.network.nodes, 1, 0
    walker.batch[0] = task
    while index < count:
        changed = walker.batch[index]
        index += 1
        for row in range(nodes[changed].partners_from, nodes[changed].partners_to):
            other, same = walker.network.partners[row].other, walker.network.partners[row].relation == SAME
            if (
                count < BATCH_SIZE
                and other != task
                and nodes[other].movable
                and breaks_link(walker, changed, row)
            ):
                one, another = (joining, leaving) if same else (leaving, joining)
                mode = _mode_for(walker, other, one, another)
                if mode != NONE:
                    _recast(walker, other, mode, walker.position[other])
                    walker.batch[count] = other
                    count += 1


@kernel
def restaff(walker: SearchState, task: int) -> bool:
    """Takes a random mode with a random agent, in the gap that suits them best."""
    state, dice = walker.states[task], walker.dice
    mode = any_mode(walker, task)
    joining = any_agent(walker, mode)
    leaving = agent_in(walker, task, between(dice, 0, state.seats)) if state.seats else NONE
    # With the same crew, the best gap is mostly where the task already is.
    if mode == state.mode and is_in_crew(walker, task, joining) and not state.lost and uniform(dice) < 0.8:
        return False
    if not _cast(walker, task, mode, joining, leaving):
        return False
    position = _place_for(walker, task, mode, task)
    if position == NONE:
        return False
    _recast(walker, task, mode, position)
    _bring_partners(walker, task, joining, leaving)
    return True


@kernel
def exchange(walker: SearchState, task: int) -> bool:
    """One of its crew and another agent swap the tasks that they have at about this time."""
    state, dice = walker.states[task], walker.dice
    if not state.seats:
        return False
    mine = agent_in(walker, task, between(dice, 0, state.seats))
    theirs = any_agent(walker, state.mode if uniform(dice) < 0.7 else any_mode(walker, task))
    if theirs == NONE or is_in_crew(walker, task, theirs):
        return False
    number = hold_before(walker, theirs, walker.position[task])
    if is_head(walker, number) or uniform(dice) < 0.5:
        number = walker.holds[number].after
    if is_head(walker, number):
        return False
    other = walker.holds[number].task
    if is_in_crew(walker, other, mine):
        return False
    for turn in range(2):
        moved, joining, leaving = (other, mine, theirs) if turn else (task, theirs, mine)
        mode = _mode_for(walker, moved, joining, leaving)
        position = NONE if mode == NONE else _place_for(walker, moved, mode, other)
        if position == NONE:
            return False
        _recast(walker, moved, mode, position)
        _bring_partners(walker, moved, joining, leaving)
    return True
