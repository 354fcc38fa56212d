"""Monte Carlo replay of a plan with random durations and failures, keeping its crews and mostly its order."""

from cotakt_models.instance import NEVER, NONE, Table
from cotakt_models.instance.fitting import end_with_pauses, setup_end, working_time
from cotakt_models.instance.tables import RIDE, SETUP
from cotakt_models.instance.timing import nearest_second
from cotakt_scheduler.solving.kernels import borrow, entry, inlined, kernel
from cotakt_scheduler.solving.kernels.random_numbers import RandomGenerator, between
from cotakt_scheduler.solving.risk.calendar_fit import after_repairs, calendars_of, fit, strain_at
from cotakt_scheduler.solving.risk.drawing import (
    DIFFICULTY,
    PACE,
    crew_factor,
    drawn_repairs,
    drawn_work,
    normal,
    note_work,
)
from cotakt_scheduler.solving.risk.gaps import after_links, keep_open, waits_too_long
from cotakt_scheduler.solving.risk.giving_way import add_to_backlogs, end_of_turn, start_of_turn
from cotakt_scheduler.solving.risk.preparing import prepare
from cotakt_scheduler.solving.risk.state import Record, ReplayState
from cotakt_scheduler.solving.risk.time_off import note_time_off


@entry
def replay(owned: ReplayState, rng: RandomGenerator, makespans: Table, watched: Table, ends: Table) -> int:
    """Fills in each replay's last end and the watched tasks' ends. Returns how many needed overtime."""
    state = borrow(owned)
    prepare(state)
    overtime = 0
    # The first pass has the planned durations, and finds the tasks that the plan holds back.
    for sample in range(-1, len(makespans)):
        state.luck[0] = between(rng, 0, 1 << 30)
        last_end, fitted = _replay_once(state, sample < 0)
        if sample >= 0:
            makespans[sample] = last_end
            overtime += not fitted
            for row in range(len(watched)):
                ends[row, sample] = state.steps[state.tails[watched[row]]].real_end
    return overtime


@kernel
def _finish_running(state: ReplayState, step: Record) -> None:
    """Draws the end of running work, and frees its crew then."""
    difficulty = normal(state, DIFFICULTY, int(step.owner))
    work = max(1, nearest_second(step.left * crew_factor(state, step, difficulty, False)))
    if step.fails:
        work += drawn_repairs(state, step, float(work))
    end = end_with_pauses(state.instance, calendars_of(state, step), 0, work) if step.pauses else NEVER
    step.end = end if end < NEVER else min(step.planned_end + work - step.left, NEVER)
    for number in range(step.seats_from, step.seats_to):
        agent = state.agents[state.seats[number].agent]
        agent.free = step.end if agent.free == step.planned_end else max(agent.free, step.end)
        agent.engaged, facts = agent.free, state.instance.agents[state.seats[number].agent]
        if facts.min_rest:
            agent.rested = max(agent.rested, step.end + facts.min_rest)


@kernel
def _replay_once(state: ReplayState, as_planned: bool) -> tuple[int, bool]:
    """Times every task in order. Returns the last end, and whether no overtime was needed."""
    instance, last_end, fitted, missed = state.instance, -NEVER, True, False
    _reset(state)
    ready = next_group = 0
    for position in range(len(state.order)):
        task = state.order[position]
        step, facts = state.steps[task], instance.tasks[task]
        if position == next_group:
            next_group += step.group_size
            ready, in_hours = _group_ready(state, position, next_group, as_planned)
            fitted = fitted and in_hours
        if step.started:
            step.start, step.end = step.planned_start, step.planned_end
            if step.left and not as_planned:
                _finish_running(state, step)
        else:
            fitted = _time(state, step, ready, as_planned) and fitted
        if as_planned and step.start < step.planned_start:
            step.release, step.start, step.end = step.planned_start, step.planned_start, step.planned_end
        if as_planned or step.started:
            step.real_start, step.real_end = step.start, step.end
        is_flat = False
        if not step.started:
            is_flat = note_work(state, step, as_planned)
            if step.end > step.start or step.call:
                _occupy(state, step)
        if step.overtaken_from < step.overtaken_to and keep_open(state, step, not as_planned):
            missed = missed or not as_planned
        if not as_planned:
            step.on_time += step.real_end <= facts.due
            step.in_time += step.real_end <= facts.deadline
            if is_flat or step.real_start > facts.latest_start or waits_too_long(state, step):
                step.kept_waiting, missed = step.kept_waiting + 1, True
        last_end = max(last_end, step.real_end)
    state.missed[0] += missed
    return last_end, fitted


@inlined
def _time(state: ReplayState, step: Record, ready: int, as_planned: bool) -> bool:
    """Sets its turn and its real time. Returns whether it fits into working time."""
    fits = True
    if step.work and not step.is_continued:
        if as_planned:
            step.idle = max(0, step.planned_end - step.planned_start - step.work)
        fits = _time_whole(state, step, ready)
        step.start = start_of_turn(step, ready, int(step.real_start))
        step.end = end_of_turn(step, ready, int(step.real_end))
        if step.real_ready > ready:
            fits = _time_whole(state, step, int(step.real_ready))
        step.unfitted += not (fits or as_planned)
        if step.real_end > step.end:
            add_to_backlogs(state, step)
    else:
        if step.work:
            _time_part(state, step, ready)
        else:
            step.start = step.end = ready if step.earlier == NONE else state.steps[step.earlier].end
        step.real_start = max(step.start, step.real_ready)
        step.real_end = step.end + step.real_start - step.start
    step.end = max(step.end, step.least_end if step.batch == NONE else state.steps[step.batch].batch_end)
    step.real_end = max(step.real_end, step.end)
    return fits


@inlined
def _time_whole(state: ReplayState, step: Record, ready: int) -> bool:
    """Sets the real time of a task or its last part. If it fits into no working time, it runs at once."""
    step.real_start, step.real_end = fit(state, step, ready, step.work)
    fits = bool(step.real_start < NEVER)
    if not fits:
        step.real_start, step.real_end = ready, min(ready + step.work, NEVER)
    if step.repair:
        step.real_end = after_repairs(state, step, int(step.real_end))
    return fits


@kernel
def _time_part(state: ReplayState, step: Record, ready: int) -> None:
    """It gives way at its planned end, and leaves what it has not done to the next part."""
    start = fit(state, step, ready, 1)[0]
    while start < step.planned_end:
        end = end_with_pauses(state.instance, calendars_of(state, step), start, step.work)
        step.start, step.end = start, min(end, step.planned_end)
        length = working_time(state.instance, calendars_of(state, step), start, step.end)
        later = fit(state, step, start, length)[0]
        if later == start:
            return
        start = later
    step.start = step.end = ready if step.earlier == NONE else state.steps[step.earlier].end


@inlined
def _group_ready(state: ReplayState, first: int, end: int, as_planned: bool) -> tuple[int, bool]:
    """Draws the work of a group. Returns when all of it is ready, and whether set-ups fit in working time."""
    ready, fitted = 0, True
    for position in range(first, end):
        step = state.steps[state.order[position]]
        if not step.started:
            ready = max(ready, after_links(state, step))
            if step.call or step.planned_start < step.planned_end:
                ready, in_hours = _crew_ready(state, step, ready)
                step.work = 0 if step.call else drawn_work(state, step, as_planned)
                fitted = fitted and in_hours
            ready = _pools_ready(state, step, ready)
    if end > first + 1:
        ready = start_of_turn(state.steps[state.order[first]], ready, _common_start(state, first, end, ready))
        _end_batches(state, first, end, ready)
    return ready, fitted


@kernel
def _end_batches(state: ReplayState, first: int, end: int, start: int) -> None:
    """A batch lasts as long as its slowest task."""
    for position in range(first, end):
        state.steps[state.order[position]].batch_end = 0
    for position in range(first, end):
        step = state.steps[state.order[position]]
        if step.batch != NONE:
            head, own = state.steps[step.batch], fit(state, step, start, step.work)[1]
            own = own if own < NEVER else start + step.work
            if step.repair:
                own = after_repairs(state, step, own)
            head.batch_end = max(head.batch_end, step.least_end, end_of_turn(step, start, own))


@kernel
def _common_start(state: ReplayState, first: int, end: int, ready: int) -> int:
    """The first start from `ready` that suits the calendars of a whole group, or `ready` if none does."""
    start, settled = ready, False
    while not settled:
        settled = True
        for position in range(first, end):
            step = state.steps[state.order[position]]
            if step.work:
                later = fit(state, step, start, 1 if step.is_continued else step.work)[0]
                if later >= NEVER:
                    return ready
                start, settled = later, settled and later == start
    return start


@inlined
def _reset(state: ReplayState) -> None:
    for agent in range(len(state.agents)):
        agent_state, facts = state.agents[agent], state.instance.agents[agent]
        agent_state.free, agent_state.shift, agent_state.strain = facts.ready, facts.shifts_from, 0
        agent_state.engaged, agent_state.next_break, agent_state.drained = -NEVER, facts.breaks_from, 0.0
        agent_state.caught_up = agent_state.catches_up_from = 0
        agent_state.unrested, agent_state.rested, agent_state.level = (
            facts.unrested,
            facts.rested,
            facts.level,
        )
    for pool in range(len(state.pools)):
        state.pools[pool].last = state.pools[pool].first
    for effect in range(len(state.effects)):
        state.effects[effect].draw = normal(state, PACE, int(state.effects[effect].key))


@inlined
def _crew_ready(state: ReplayState, step: Record, ready: int) -> tuple[int, bool]:
    """When the crew has arrived and changed over, and whether their working time was enough for that."""
    in_hours = True
    for number in range(step.seats_from, step.seats_to):
        seat = state.seats[number]
        agent = state.agents[seat.agent]
        if step.kind != RIDE:
            ready = max(ready, agent.engaged)
        if step.kind <= SETUP:
            step.real_ready = max(step.real_ready, agent.caught_up)
            ready = max(ready, agent.caught_up if step.planned_start >= agent.catches_up_from else 0)
        if seat.is_setter:  # Its own travel goes on as if the set-up were not there.
            ready = max(ready, state.instance.agents[seat.agent].ready if agent.engaged == -NEVER else 0)
            continue
        free = int(agent.free)
        arrival = free + seat.travel + seat.changeover
        if seat.changeover and (step.overtime or not (step.opens <= free and arrival <= step.closes)):
            paused = setup_end(state.instance, int(seat.agent), free, int(seat.travel), int(seat.changeover))
            if paused < NEVER:
                arrival, step.real_ready = start_of_turn(step, arrival, paused), max(step.real_ready, paused)
            in_hours = in_hours and paused < NEVER
        ready = max(ready, arrival)
    return ready, in_hours


@inlined
def _pools_ready(state: ReplayState, step: Record, ready: int) -> int:
    """The first time from `ready` by which enough has returned to each pool that the task takes from."""
    for row in range(step.needs_from, step.needs_to):
        need = state.needs[row]
        pool, spare = state.pools[need.pool], need.spare
        for loan in range(need.returns_from, need.returns_to):
            _note_return(state, pool, state.loans[loan])
        number = pool.last - 1
        while number >= pool.first and state.returns[number].time > ready:
            spare -= state.returns[number].amount
            if spare < 0:
                ready = state.returns[number].time
            number -= 1
    return ready


@inlined
def _note_return(state: ReplayState, pool: Record, loan: Record) -> None:
    time, number = loan.time, int(pool.last)
    if loan.giver != NONE:
        time = state.steps[loan.giver].start if loan.at_start else state.steps[loan.giver].end
    while number > pool.first and state.returns[number - 1].time > time:
        state.returns[number] = state.returns[number - 1]
        number -= 1
    state.returns[number].time, state.returns[number].amount = time, loan.amount
    pool.last += 1


@inlined
def _occupy(state: ReplayState, step: Record) -> None:
    mode = state.instance.modes[step.mode]
    if step.has_time_off:
        note_time_off(state, step)
    for number in range(step.seats_from, step.seats_to):
        seat = state.seats[number]
        agent = state.agents[seat.agent]
        if not seat.is_setter:
            agent.free = step.end
        if step.kind != RIDE:
            agent.engaged = step.end
        if mode.strain and not step.call:
            agent.shift, strain = strain_at(state, seat.agent, step.real_start)
            agent.strain = strain + mode.strain
