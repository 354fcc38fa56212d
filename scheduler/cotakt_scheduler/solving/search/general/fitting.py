"""When a task can run, given capacities, calendars and strain limits."""

from cotakt_models.instance import ALWAYS, NEVER, NONE, Table
from cotakt_models.instance.fitting import try_window
from cotakt_scheduler.solving.kernels import inlined, kernel
from cotakt_scheduler.solving.search.general.journal import edit_hold
from cotakt_scheduler.solving.search.general.state import STRAINED, Record, SearchState
from cotakt_scheduler.solving.search.openings import first_opening

SHORT_WINDOWS = 4  # After this many, the next that is long enough is looked up.


@inlined
def room_from(search: SearchState, hold: Record, ready: int, blocker: int) -> tuple[int, int]:
    """The time from `ready` after which a shared lane always has room, and the task that frees it."""
    holds = search.holds
    spare = max(0, search.instance.resources[hold.lane - len(search.instance.agents)].capacity - hold.amount)
    number, held, first_end, first = hold.before, 0, NEVER, NONE
    steps = 0
    while holds[number].carried > ready:
        earlier, steps = holds[number], steps + 1
        number, end = earlier.before, search.states[earlier.task].end
        if end > ready:
            held += earlier.amount
            if end <= first_end:
                first_end, first = end, earlier.task
            if held > spare:
                ready, blocker = first_end, first
                number, held, first_end = hold.before, 0, NEVER
    search.counters.effort += steps >> 4
    return ready, blocker


@inlined
def _calendars(search: SearchState, state: Record) -> tuple[Table, Table]:
    """The calendars that restrict the task's crew, and its permits. A milestone needs only certificates."""
    agents, crew, permits = search.instance.agents, 0, 0
    for number in range(state.holds_from, state.holds_to if state.work else state.holds_from + state.seats):
        hold = search.holds[number]
        if state.work and hold.lane < len(agents) and agents[hold.lane].calendar != ALWAYS:
            search.crew_calendars[crew], crew = agents[hold.lane].calendar, crew + 1
        if hold.permit != ALWAYS:
            search.permits[permits], permits = hold.permit, permits + 1
    return search.crew_calendars[:crew], search.permits[:permits]


@kernel
def fit(search: SearchState, state: Record, ready: int) -> tuple[int, int]:
    """The first start from `ready` that suits the calendars, and its end. NEVER if there is none."""
    crew, permits = _calendars(search, state)
    pausable, misses = search.instance.tasks[state.task].pausable, 0
    while ready < NEVER:
        opens, closes, end = try_window(search.instance, crew, permits, ready, state.work, pausable)
        if end <= closes:
            state.fits_from, state.fits_to = opens, closes - max(state.work, 1)
        if end <= NEVER:
            return max(ready, opens), end
        misses += 1
        ready = closes if misses < SHORT_WINDOWS else _past_short_windows(search, state, closes)
    return NEVER, NEVER


@kernel
def _past_short_windows(search: SearchState, state: Record, time: int) -> int:
    """Skips ahead from `time` until each calendar has had a window long enough for the task."""
    instance, graph, work = search.instance, search.graph, int(state.work)
    for number in range(state.holds_from, state.holds_to if work else 0):
        hold = search.holds[number]
        time = first_opening(instance, graph, hold.permit, time, work)
        if hold.lane < len(instance.agents) and not instance.tasks[state.task].pausable:
            time = first_opening(instance, graph, instance.agents[hold.lane].calendar, time, work)
    return time


@kernel
def _strain_before(search: SearchState, hold: Record, start: int) -> tuple[int, int]:
    """The shift that a start falls in, and the strain that the lane's earlier holds put on it."""
    agent, earlier = search.instance.agents[hold.lane], search.holds[hold.before]
    shift = max(earlier.shift, agent.shifts_from)
    while shift + 1 < agent.shifts_to and search.instance.shifts[shift + 1].start <= start:
        shift += 1
    return shift, earlier.carried if shift == earlier.shift else 0


@kernel
def fit_strain(search: SearchState, state: Record, start: int, end: int) -> tuple[int, int]:
    """Delays a task to later shifts until it is within the strain limits of all its crew."""
    instance, number = search.instance, state.holds_from
    while number < state.holds_to and start < NEVER and state.work:
        hold = search.holds[number]
        number += 1
        if hold.kind == STRAINED:
            shift, strain = _strain_before(search, hold, start)
            if strain + instance.modes[state.mode].strain > instance.shifts[shift].budget:
                if shift + 1 == instance.agents[hold.lane].shifts_to:
                    return NEVER, NEVER
                start, end = fit(search, state, instance.shifts[shift + 1].start)
                number = state.holds_from
    return start, end


@kernel
def bear_strain(search: SearchState, state: Record, number: int) -> bool:
    """Updates the running strain of a hold. Returns whether it changed."""
    hold = search.holds[number]
    shift, strain = _strain_before(search, hold, state.start)
    if state.work and not state.lost:
        strain += search.instance.modes[state.mode].strain
    if hold.shift == shift and hold.carried == strain:
        return False
    edit_hold(search, number)
    hold.shift, hold.carried = shift, strain
    return True


@kernel
def start_to_end_by(search: SearchState, state: Record, end: int) -> int:
    """The first time from which a task would end at `end` or later."""
    early, late = state.start + 1, end - state.work
    if not (state.work and search.instance.tasks[state.task].pausable):
        return int(late)
    while early < late:
        middle = (early + late) >> 1
        if fit(search, state, middle)[1] >= end:
            late = middle
        else:
            early = middle + 1
    return int(early)
