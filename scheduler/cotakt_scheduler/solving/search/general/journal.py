"""Every change to a layout is saved first, so that a move can be undone."""

from cotakt_scheduler.solving.kernels import inlined, kernel
from cotakt_scheduler.solving.search.general.walker import Record, SearchState


@inlined
def edit_state(walker: SearchState, task: int) -> Record:
    """The task's state, ready to be changed. Outside `settle`, this also asks for it to be re-timed."""
    state = walker.states[task]
    if not state.saved:
        walker.saved_states[walker.counters.saved_states] = state
        walker.counters.saved_states += 1
        state.saved, state.released, state.pushes = True, False, 0
    return state


@inlined
def edit_hold(walker: SearchState, number: int) -> Record:
    hold = walker.holds[number]
    if not hold.saved:
        walker.saved_holds[walker.counters.saved_holds] = hold
        walker.counters.saved_holds += 1
        hold.saved = True
    return hold


@kernel
def reorder(walker: SearchState, task: int, position: int) -> None:
    """Moves a task that is in no lane to another position."""
    shift = walker.shifts[walker.counters.shifts]
    shift.task, shift.position = task, walker.position[task]
    walker.counters.shifts += 1
    _shift(walker, task, position)


@kernel
def _shift(walker: SearchState, task: int, target: int) -> None:
    order, position = walker.order, walker.position
    place = position[task]
    step = 1 if target > place else -1
    while place != target:
        order[place] = order[place + step]
        position[order[place]] = place
        place += step
    order[target], position[task] = task, target


@kernel
def commit(walker: SearchState) -> None:
    counters = walker.counters
    for row in range(counters.saved_states):
        walker.states[walker.saved_states[row].task].saved = False
    for row in range(counters.saved_holds):
        walker.holds[walker.saved_holds[row].number].saved = False
    counters.saved_states = counters.saved_holds = counters.shifts = 0
    _copy_totals(walker.totals, walker.kept_totals)


@kernel
def undo(walker: SearchState) -> None:
    counters = walker.counters
    for row in range(counters.saved_states):
        walker.states[walker.saved_states[row].task] = walker.saved_states[row]
    for row in range(counters.saved_holds):
        walker.holds[walker.saved_holds[row].number] = walker.saved_holds[row]
    for row in range(counters.shifts - 1, -1, -1):
        _shift(walker, walker.shifts[row].task, walker.shifts[row].position)
    counters.saved_states = counters.saved_holds = counters.shifts = 0
    _copy_totals(walker.kept_totals, walker.totals)


@inlined
def _copy_totals(source: Record, target: Record) -> None:
    target.cost, target.penalty, target.faults = source.cost, source.penalty, source.faults
    target.finish, target.busiest, target.idlest = source.finish, source.busiest, source.idlest
