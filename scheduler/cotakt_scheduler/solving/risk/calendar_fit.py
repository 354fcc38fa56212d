"""Fits one step of a replay into calendars, strain limits, breaks and rest."""

from cotakt_models.instance import NEVER, Table
from cotakt_models.instance.fitting import common_window, end_with_pauses, try_window
from cotakt_scheduler.solving.kernels import inlined, kernel
from cotakt_scheduler.solving.risk.state import Record, ReplayState
from cotakt_scheduler.solving.risk.time_off import clear_of_time_off


@inlined
def strain_at(state: ReplayState, agent: int, start: int) -> tuple[int, int]:
    """The shift that a start falls in, and the agent's strain in it so far."""
    agent_state, last = state.agents[agent], state.instance.agents[agent].shifts_to - 1
    shift = int(agent_state.shift)
    while shift < last and state.instance.shifts[shift + 1].start <= start:
        shift += 1
    return shift, agent_state.strain if shift == agent_state.shift else 0


@inlined
def fit(state: ReplayState, step: Record, ready: int, work: int) -> tuple[int, int]:
    """The first start and end that suit calendars and personal limits. NEVER if there are none."""
    while True:
        start, end = ready, ready + work
        if start < step.opens or end > step.closes:
            start, end = _fit_calendars(state, step, step.pausable, ready, work)
        ready = _within_strain_from(state, step, start) if state.instance.modes[step.mode].strain else start
        if step.has_time_off and ready == start < NEVER:
            ready = clear_of_time_off(state, step, start, end)
        if ready == start or ready >= NEVER:
            return ready, end


@kernel
def after_repairs(state: ReplayState, step: Record, end: int) -> int:
    """When a step ends that would have ended at `end` with no failure. It pauses while its crew is off."""
    later = end_with_pauses(state.instance, calendars_of(state, step), end, int(step.repair))
    return later if later < NEVER else min(end + int(step.repair), NEVER)


@kernel
def _within_strain_from(state: ReplayState, step: Record, start: int) -> int:
    """`start` if it is within all strain limits, or else the next shift of an agent who is over."""
    instance = state.instance
    for number in range(step.seats_from, step.seats_to):
        agent = state.seats[number].agent
        shifts_to = instance.agents[agent].shifts_to
        if instance.agents[agent].shifts_from < shifts_to:
            shift, strain = strain_at(state, agent, start)
            if strain + instance.modes[step.mode].strain > instance.shifts[shift].budget:
                return int(instance.shifts[shift + 1].start) if shift + 1 < shifts_to else NEVER
    return start


@kernel
def _fit_calendars(
    state: ReplayState, step: Record, pausable: bool, ready: int, work: int
) -> tuple[int, int]:
    # To find that there is no room takes a walk through a year of shifts, so it is remembered.
    if ready >= step.unfit_from and work >= step.unfit_work:
        return NEVER, NEVER
    crew, permits = calendars_of(state, step), state.permits[step.permits_from : step.permits_to]
    start, longest = ready, 0
    while start < NEVER:
        opens, closes, end = try_window(state.instance, crew, permits, start, work, pausable)
        start = max(start, opens)
        if end <= closes:
            step.opens, step.closes = opens, closes
        if end <= NEVER:
            return start, end
        room = closes - start
        if not pausable and start < NEVER and room + step.grace > longest:
            room = min(room + step.grace, common_window(state.instance, permits, start)[1] - start)
            if work <= room:
                return start, start + work
        start, longest = closes, max(longest, room)
    step.unfit_from, step.unfit_work = ready, work if pausable and longest else longest + 1
    return NEVER, NEVER


@inlined
def calendars_of(state: ReplayState, step: Record) -> Table:
    return state.calendars[step.calendars_from : step.calendars_to]
