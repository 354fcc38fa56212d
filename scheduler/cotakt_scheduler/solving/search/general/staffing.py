"""Puts a crew together, one agent at a time, and gives it to a task."""

from cotakt_models.instance import ALWAYS, DIFFERENT, NEVER, NONE, SAME
from cotakt_models.instance.timing import factor, find, nearest_second
from cotakt_scheduler.solving.kernels import inlined, kernel
from cotakt_scheduler.solving.search.general.costs import choice_cost
from cotakt_scheduler.solving.search.general.journal import edit_hold, edit_state
from cotakt_scheduler.solving.search.general.walker import SHARED, STRAINED, SearchState

UNSEEN = -2


@inlined
def seat_count(walker: SearchState, mode: int) -> int:
    return int(walker.instance.modes[mode].seats_to - walker.instance.modes[mode].seats_from)


@inlined
def agent_in(walker: SearchState, task: int, seat: int) -> int:
    return int(walker.holds[walker.network.nodes[task].holds_from + seat].lane)


@kernel
def is_in_crew(walker: SearchState, task: int, agent: int) -> bool:
    for seat in range(walker.states[task].seats):  # noqa: SIM110 (numba has no generators)
        if agent_in(walker, task, seat) == agent:
            return True
    return False


@inlined
def is_seated(walker: SearchState, mode: int, agent: int) -> bool:
    seat = walker.last_seats[agent]
    return bool(seat < seat_count(walker, mode) and walker.crew[seat].agent == agent)


@kernel
def open_crew(walker: SearchState, task: int, mode: int) -> bool:
    """Starts a crew with the task's pinned agents. Returns whether the mode has seats for them."""
    for seat in range(seat_count(walker, mode)):
        walker.crew[seat].agent = NONE
    for row in range(walker.instance.tasks[task].pinned_from, walker.instance.tasks[task].pinned_to):
        if not seat_agent(walker, mode, walker.instance.named_agents[row]):
            return False
    return True


@kernel
def seat_agent(walker: SearchState, mode: int, agent: int) -> bool:
    """Adds an agent to the crew, moving others to other seats if that makes room: a bipartite matching."""
    if is_seated(walker, mode, agent):
        return True
    instance, crew, seats = walker.instance, walker.crew, seat_count(walker, mode)
    if _take_next_seat(walker, mode, agent):
        return True
    for seat in range(seats):
        crew[seat].came_from = UNSEEN
    vacated, taken, queued = NONE, 0, 0
    while True:
        mover = agent if vacated == NONE else int(crew[vacated].agent)
        for seat in range(seats):
            pool = instance.seats[instance.modes[mode].seats_from + seat]
            if crew[seat].came_from != UNSEEN:
                continue
            member = find(instance.members, pool.members_from, pool.members_to, mover)
            if member == NONE:
                continue
            crew[seat].came_from, crew[seat].offered = vacated, member
            if crew[seat].agent == NONE:
                _move_up(walker, seat)
                return True
            crew[queued].queue = seat
            queued += 1
        if taken == queued:
            return False
        vacated = crew[taken].queue
        taken += 1


@inlined
def _take_next_seat(walker: SearchState, mode: int, agent: int) -> bool:
    """Takes the first empty seat if the agent may, which spares a large crew the search."""
    for seat in range(seat_count(walker, mode)):
        if walker.crew[seat].agent == NONE:
            pool = walker.instance.seats[walker.instance.modes[mode].seats_from + seat]
            member = find(walker.instance.members, pool.members_from, pool.members_to, agent)
            if member != NONE:
                take_seat(walker, seat, member)
            return member != NONE
    return False


@inlined
def _move_up(walker: SearchState, seat: int) -> None:
    while seat != NONE:
        take_seat(walker, seat, walker.crew[seat].offered)
        seat = walker.crew[seat].came_from


@inlined
def take_seat(walker: SearchState, seat: int, member: int) -> None:
    row = walker.instance.members[member]
    walker.crew[seat].agent, walker.crew[seat].permit = row.key, row.calendar
    walker.last_seats[row.key] = seat


@kernel
def fill_anyhow(walker: SearchState, mode: int) -> bool:
    """Fills the empty seats with anyone. Returns False only if it cannot be done."""
    instance, way = walker.instance, walker.instance.modes[mode]
    empty = 0
    for seat in range(seat_count(walker, mode)):
        empty += walker.crew[seat].agent == NONE
    for row in range(way.seats_from, way.seats_to):
        for member in range(instance.seats[row].members_from, instance.seats[row].members_to):
            if empty == 0:
                return True
            agent = instance.members[member].key
            empty -= not is_seated(walker, mode, agent) and seat_agent(walker, mode, agent)
    return empty == 0


@kernel
def crew_work(walker: SearchState, task: int, mode: int) -> int:
    """How long the crew being put together would work on the task."""
    slowest = 0.0
    for seat in range(0 if walker.instance.tasks[task].started else seat_count(walker, mode)):
        slowest = max(slowest, factor(walker.instance, task, int(walker.crew[seat].agent)))
    return nearest_second(walker.instance.modes[mode].standard * (slowest if slowest else 1.0))


@kernel
def assign(walker: SearchState, task: int, mode: int) -> None:
    """Gives a lifted task a mode, and the crew that has been put together for it."""
    instance, node, way = walker.instance, walker.network.nodes[task], walker.instance.modes[mode]
    state, seats = edit_state(walker, task), seat_count(walker, mode)
    state.mode, state.seats, state.work = mode, seats, crew_work(walker, task, mode)
    state.shares = state.strains = False
    state.fits_from, state.fits_to = NEVER, -NEVER
    state.holds_from = state.holds_to = node.holds_from + (seats if node.started else 0)
    if state.work:
        state.holds_to = node.holds_from + seats + way.claims_to - way.claims_from
    elif instance.tasks[task].location != NONE:
        state.holds_to = node.holds_from + seats
    for seat in range(seats):
        _hold(walker, task, node.holds_from + seat, walker.crew[seat].agent, 1, walker.crew[seat].permit)
    for row in range(way.claims_from, way.claims_to):
        claim, number = instance.claims[row], node.holds_from + seats + row - way.claims_from
        permit = ALWAYS if node.started else instance.resources[claim.resource].calendar
        _hold(walker, task, number, len(instance.agents) + claim.resource, claim.amount, permit)
    if (
        instance.weights.strain or instance.weights.reassignment or instance.weights.exploration
    ) and not node.started:
        cost = choice_cost(walker, task)
        walker.totals.cost += cost - state.choice_cost
        state.choice_cost = cost
    _judge_casting(walker, task)
    for row in range(node.partners_from, node.partners_to):
        if walker.states[walker.network.partners[row].other].mode != NONE:
            _judge_casting(walker, walker.network.partners[row].other)


@inlined
def _hold(walker: SearchState, task: int, number: int, lane: int, amount: int, permit: int) -> None:
    hold, state = edit_hold(walker, number), walker.states[task]
    hold.task, hold.lane, hold.amount, hold.permit = task, lane, amount, permit
    hold.kind, hold.setup, hold.pauses = walker.lane_kinds[lane], 0, False
    state.shares |= hold.kind == SHARED
    state.strains |= hold.kind == STRAINED


@kernel
def breaks_link(walker: SearchState, task: int, row: int) -> bool:
    """Whether a task's crew and that of one of its partners are not as their link demands."""
    partner, overlap = walker.network.partners[row], False
    for seat in range(walker.states[task].seats):
        overlap |= is_in_crew(walker, partner.other, agent_in(walker, task, seat))
    return bool(
        walker.states[partner.other].mode != NONE and partner.relation == (DIFFERENT if overlap else SAME)
    )


@kernel
def _judge_casting(walker: SearchState, task: int) -> None:
    instance, node, state = walker.instance, walker.network.nodes[task], edit_state(walker, task)
    state.miscast = False
    for row in range(node.partners_from, node.partners_to):
        state.miscast |= walker.network.partners[row].answerable and breaks_link(walker, task, row)
    for number in range(node.holds_from + state.seats, state.holds_to):
        hold = walker.holds[number]
        state.miscast |= hold.amount > instance.resources[hold.lane - len(instance.agents)].capacity
