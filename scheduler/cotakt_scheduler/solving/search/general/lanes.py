"""Removes tasks from their lanes and inserts them, keeping set-ups and workloads current."""

from cotakt_models.instance import ALWAYS, NONE
from cotakt_models.instance.fitting import setup_end
from cotakt_models.instance.timing import changeover, travel
from cotakt_scheduler.solving.kernels import inlined, kernel
from cotakt_scheduler.solving.search.general.costs import count_workload
from cotakt_scheduler.solving.search.general.journal import edit_hold, edit_state
from cotakt_scheduler.solving.search.general.state import SHARED, Record, SearchState

# On a shared lane, a change reaches later holds that start before its end. They are near it in the order,
# so the look for them ends after this many misses. `refresh` is exact, and runs before a plan is taken.
SHARED_LOOKAHEAD = 12


@inlined
def is_head(search: SearchState, hold: int) -> bool:
    return hold < len(search.lane_kinds)


@inlined
def free_from(search: SearchState, lane: int) -> int:
    """When the last task in a lane ends."""
    return int(search.states[search.holds[search.holds[lane].before].task].end)


@kernel
def hold_before(search: SearchState, lane: int, position: int) -> int:
    """The lane's last hold before a position, or its head."""
    holds, number = search.holds, search.fingers[lane]
    if holds[number].lane != lane or not holds[number].linked:
        number = holds[lane].before
    while search.position[holds[number].task] >= position:
        number = holds[number].before
    while holds[number].after != lane and search.position[holds[holds[number].after].task] < position:
        number = holds[number].after
    search.fingers[lane] = number
    return int(number)


@kernel
def setup_after(search: SearchState, hold: int, task: int) -> tuple[int, int]:
    """The travel and the changeover that an agent needs to go on from one of its holds to a task."""
    instance, agent = search.instance, int(search.holds[hold].lane)
    if hold == agent:
        origin, last_type = instance.agents[agent].location, instance.agents[agent].last_type
    else:
        last = instance.tasks[search.holds[hold].task]
        origin, last_type = last.location, last.type
    facts = instance.tasks[task]
    return travel(instance, agent, origin, facts.location), changeover(instance, agent, last_type, facts.type)


@kernel
def _join(search: SearchState, before: int, after: int) -> None:
    edit_hold(search, before).after = after
    hold = edit_hold(search, after)
    hold.before = before
    if is_head(search, after):
        return
    edit_state(search, hold.task)
    if hold.lane < len(search.instance.agents):
        trip, change = setup_after(search, before, hold.task)
        search.totals.cost += search.instance.weights.travel * (trip - hold.travel)
        search.totals.penalty += (
            search.settings.work_weight * search.graph.prices[hold.lane] * (trip + change - hold.setup)
        )
        hold.travel, hold.setup = trip, trip + change
        hold.pauses = change > 0 and search.instance.agents[hold.lane].calendar != ALWAYS


@inlined
def arrival(search: SearchState, hold: Record, free: int) -> int:
    """When a hold's set-up is over, if its lane is free from `free`. NEVER if no working time is left."""
    ready = int(free + hold.setup)
    if hold.pauses:
        state = search.states[hold.task]
        # Most set-ups lie in the window that the task is known to fit.
        if not (state.work and state.fits_from <= free and ready <= state.fits_to):
            ready = _paused_arrival(search, hold, free)
    return ready


@kernel
def _paused_arrival(search: SearchState, hold: Record, free: int) -> int:
    return setup_end(search.instance, int(hold.lane), free, int(hold.travel), int(hold.setup - hold.travel))


@kernel
def _add_work(search: SearchState, lane: int, work: int) -> None:
    instance = search.instance
    if lane < len(instance.agents):
        search.totals.penalty += search.settings.work_weight * search.graph.prices[lane] * work
    if instance.weights.imbalance and lane < len(instance.agents) and instance.agents[lane].human:
        head = edit_hold(search, lane)
        count_workload(search, head.carried, -1)
        head.carried += work
        count_workload(search, head.carried, 1)


@inlined
def next_overlap(search: SearchState, number: int, until: int) -> int:
    """The next hold in a shared lane that is ready by `until`, or NONE."""
    for _ in range(SHARED_LOOKAHEAD):
        number = search.holds[number].after
        if is_head(search, number):
            break
        later = search.states[search.holds[number].task]
        if later.ready <= until:
            return int(number)
    return NONE


@kernel
def remove(search: SearchState, task: int) -> None:
    state = edit_state(search, task)
    for number in range(state.holds_from, state.holds_to):
        hold = edit_hold(search, number)
        if hold.kind == SHARED:
            later = next_overlap(search, number, state.end)
            while later != NONE:
                edit_state(search, search.holds[later].task)
                later = next_overlap(search, later, state.end)
        search.totals.cost -= search.instance.weights.travel * hold.travel
        if hold.setup:
            search.totals.penalty -= search.settings.work_weight * search.graph.prices[hold.lane] * hold.setup
        hold.travel, hold.setup, hold.linked = 0, 0, False
        _join(search, hold.before, hold.after)
        _add_work(search, hold.lane, -state.work)


@kernel
def insert(search: SearchState, task: int) -> None:
    """Inserts a removed task into its lanes, at its position in the order."""
    state = edit_state(search, task)
    for number in range(state.holds_from, state.holds_to):
        hold = edit_hold(search, number)
        before = hold_before(search, hold.lane, search.position[task])
        after = search.holds[before].after
        _join(search, before, number)
        _join(search, number, after)
        hold.linked, hold.carried = True, NONE
        _add_work(search, hold.lane, state.work)
