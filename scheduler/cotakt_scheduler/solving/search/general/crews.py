"""Puts a crew together, one agent at a time, and gives it to a task."""

from cotakt_models.instance import ALWAYS, DIFFERENT, NEVER, NONE, SAME
from cotakt_models.instance.timing import factor, find, nearest_second
from cotakt_scheduler.solving.kernels import inlined, kernel
from cotakt_scheduler.solving.search.general.costs import choice_cost
from cotakt_scheduler.solving.search.general.journal import edit_hold, edit_state
from cotakt_scheduler.solving.search.general.state import SHARED, STRAINED, SearchState

UNSEEN = -2


@inlined
def seat_count(search: SearchState, mode: int) -> int:
    return int(search.instance.modes[mode].seats_to - search.instance.modes[mode].seats_from)


@inlined
def agent_in(search: SearchState, task: int, seat: int) -> int:
    return int(search.holds[search.graph.nodes[task].holds_from + seat].lane)


@kernel
def is_in_crew(search: SearchState, task: int, agent: int) -> bool:
    for seat in range(search.states[task].seats):  # noqa: SIM110 (numba has no generators)
        if agent_in(search, task, seat) == agent:
            return True
    return False


@inlined
def is_seated(search: SearchState, mode: int, agent: int) -> bool:
    seat = search.last_seats[agent]
    return bool(seat < seat_count(search, mode) and search.crew[seat].agent == agent)


@kernel
def open_crew(search: SearchState, task: int, mode: int) -> bool:
    """Starts a crew with the task's pinned agents. Returns whether the mode has seats for them."""
    for seat in range(seat_count(search, mode)):
        search.crew[seat].agent = NONE
    for row in range(search.instance.tasks[task].pinned_from, search.instance.tasks[task].pinned_to):
        if not seat_agent(search, mode, search.instance.named_agents[row]):
            return False
    return True


@kernel
def seat_agent(search: SearchState, mode: int, agent: int) -> bool:
    """Adds an agent to the crew, moving others to other seats if that makes room: a bipartite matching."""
    if is_seated(search, mode, agent):
        return True
    instance, crew, seats = search.instance, search.crew, seat_count(search, mode)
    if _take_next_seat(search, mode, agent):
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
                _move_up(search, seat)
                return True
            crew[queued].queue = seat
            queued += 1
        if taken == queued:
            return False
        vacated = crew[taken].queue
        taken += 1


@inlined
def _take_next_seat(search: SearchState, mode: int, agent: int) -> bool:
    """Takes the first empty seat if the agent may, which spares a large crew the search."""
    for seat in range(seat_count(search, mode)):
        if search.crew[seat].agent == NONE:
            pool = search.instance.seats[search.instance.modes[mode].seats_from + seat]
            member = find(search.instance.members, pool.members_from, pool.members_to, agent)
            if member != NONE:
                take_seat(search, seat, member)
            return member != NONE
    return False


@inlined
def _move_up(search: SearchState, seat: int) -> None:
    while seat != NONE:
        take_seat(search, seat, search.crew[seat].offered)
        seat = search.crew[seat].came_from


@inlined
def take_seat(search: SearchState, seat: int, member: int) -> None:
    row = search.instance.members[member]
    search.crew[seat].agent, search.crew[seat].permit = row.key, row.calendar
    search.last_seats[row.key] = seat


@kernel
def fill_anyhow(search: SearchState, mode: int) -> bool:
    """Fills the empty seats with anyone. Returns False only if it cannot be done."""
    instance, mode_row = search.instance, search.instance.modes[mode]
    empty = 0
    for seat in range(seat_count(search, mode)):
        empty += search.crew[seat].agent == NONE
    for row in range(mode_row.seats_from, mode_row.seats_to):
        for member in range(instance.seats[row].members_from, instance.seats[row].members_to):
            if empty == 0:
                return True
            agent = instance.members[member].key
            empty -= not is_seated(search, mode, agent) and seat_agent(search, mode, agent)
    return empty == 0


@kernel
def crew_work(search: SearchState, task: int, mode: int) -> int:
    """How long the crew being put together would work on the task."""
    slowest = 0.0
    for seat in range(0 if search.instance.tasks[task].started else seat_count(search, mode)):
        slowest = max(slowest, factor(search.instance, task, int(search.crew[seat].agent)))
    return nearest_second(search.instance.modes[mode].standard * (slowest if slowest else 1.0))


@kernel
def assign(search: SearchState, task: int, mode: int) -> None:
    """Gives a removed task a mode, and the crew that has been put together for it."""
    instance, node, mode_row = search.instance, search.graph.nodes[task], search.instance.modes[mode]
    state, seats = edit_state(search, task), seat_count(search, mode)
    state.mode, state.seats, state.work = mode, seats, crew_work(search, task, mode)
    state.shares = state.strains = False
    state.fits_from, state.fits_to = NEVER, -NEVER
    state.holds_from = state.holds_to = node.holds_from + (seats if node.started else 0)
    if state.work:
        state.holds_to = node.holds_from + seats + mode_row.claims_to - mode_row.claims_from
    elif instance.tasks[task].location != NONE:
        state.holds_to = node.holds_from + seats
    for seat in range(seats):
        _hold(search, task, node.holds_from + seat, search.crew[seat].agent, 1, search.crew[seat].permit)
    for row in range(mode_row.claims_from, mode_row.claims_to):
        claim, number = instance.claims[row], node.holds_from + seats + row - mode_row.claims_from
        permit = ALWAYS if node.started else instance.resources[claim.resource].calendar
        _hold(search, task, number, len(instance.agents) + claim.resource, claim.amount, permit)
    if (
        instance.weights.strain or instance.weights.reassignment or instance.weights.exploration
    ) and not node.started:
        cost = choice_cost(search, task)
        search.totals.cost += cost - state.choice_cost
        state.choice_cost = cost
    _check_crew(search, task)
    for row in range(node.partners_from, node.partners_to):
        if search.states[search.graph.partners[row].other].mode != NONE:
            _check_crew(search, search.graph.partners[row].other)


@inlined
def _hold(search: SearchState, task: int, number: int, lane: int, amount: int, permit: int) -> None:
    hold, state = edit_hold(search, number), search.states[task]
    hold.task, hold.lane, hold.amount, hold.permit = task, lane, amount, permit
    hold.kind, hold.setup, hold.pauses = search.lane_kinds[lane], 0, False
    state.shares |= hold.kind == SHARED
    state.strains |= hold.kind == STRAINED


@kernel
def breaks_link(search: SearchState, task: int, row: int) -> bool:
    """Whether a task's crew and that of one of its partners are not as their link demands."""
    partner, overlap = search.graph.partners[row], False
    for seat in range(search.states[task].seats):
        overlap |= is_in_crew(search, partner.other, agent_in(search, task, seat))
    return bool(
        search.states[partner.other].mode != NONE and partner.relation == (DIFFERENT if overlap else SAME)
    )


@kernel
def _check_crew(search: SearchState, task: int) -> None:
    instance, node, state = search.instance, search.graph.nodes[task], edit_state(search, task)
    state.invalid_crew = False
    for row in range(node.partners_from, node.partners_to):
        state.invalid_crew |= search.graph.partners[row].answerable and breaks_link(search, task, row)
    for number in range(node.holds_from + state.seats, state.holds_to):
        hold = search.holds[number]
        state.invalid_crew |= hold.amount > instance.resources[hold.lane - len(instance.agents)].capacity
