"""Takes tasks out of their lanes and puts them in, keeping set-ups and workloads current."""

from cotakt_models.instance import ALWAYS, NONE
from cotakt_models.instance.timing import changeover, set_up_by, travel
from cotakt_scheduler.solving.kernels import inlined, kernel
from cotakt_scheduler.solving.search.general.costs import count_workload
from cotakt_scheduler.solving.search.general.journal import edit_hold, edit_state
from cotakt_scheduler.solving.search.general.walker import SHARED, Record, SearchState

# On a shared lane, a change reaches later holds that start before its end. They are near it in the order,
# so the look for them ends after this many misses. `refresh` is exact, and runs before a plan is taken.
SHARED_LOOKAHEAD = 12


@inlined
def is_head(walker: SearchState, hold: int) -> bool:
    return hold < len(walker.lane_kinds)


@kernel
def hold_before(walker: SearchState, lane: int, position: int) -> int:
    """The lane's last hold before a position, or its head."""
    holds, number = walker.holds, walker.fingers[lane]
    if holds[number].lane != lane or not holds[number].linked:
        number = holds[lane].before
    while walker.position[holds[number].task] >= position:
        number = holds[number].before
    while holds[number].after != lane and walker.position[holds[holds[number].after].task] < position:
        number = holds[number].after
    walker.fingers[lane] = number
    return int(number)


@kernel
def setup_after(walker: SearchState, hold: int, task: int) -> tuple[int, int]:
    """The travel and the changeover that an agent needs to go on from one of its holds to a task."""
    instance, agent = walker.instance, int(walker.holds[hold].lane)
    if hold == agent:
        origin, last_type = instance.agents[agent].location, instance.agents[agent].last_type
    else:
        last = instance.tasks[walker.holds[hold].task]
        origin, last_type = last.location, last.type
    facts = instance.tasks[task]
    return travel(instance, agent, origin, facts.location), changeover(instance, agent, last_type, facts.type)


@kernel
def _join(walker: SearchState, before: int, after: int) -> None:
    edit_hold(walker, before).after = after
    hold = edit_hold(walker, after)
    hold.before = before
    if is_head(walker, after):
        return
    edit_state(walker, hold.task)
    if hold.lane < len(walker.instance.agents):
        way, change = setup_after(walker, before, hold.task)
        walker.totals.cost += walker.instance.weights.travel * (way - hold.travel)
        walker.totals.penalty += (
            walker.settings.thrift * walker.network.prices[hold.lane] * (way + change - hold.setup)
        )
        hold.travel, hold.setup = way, way + change
        hold.pauses = change > 0 and walker.instance.agents[hold.lane].calendar != ALWAYS


@inlined
def arrival(walker: SearchState, hold: Record, free: int) -> int:
    """When a hold's set-up is over, if its lane is free from `free`. NEVER if no working time is left."""
    ready = int(free + hold.setup)
    if hold.pauses:
        state = walker.states[hold.task]
        # Most set-ups lie in the window that the task is known to fit.
        if not (state.work and state.fits_from <= free and ready <= state.fits_to):
            ready = _paused_arrival(walker, hold, free)
    return ready


@kernel
def _paused_arrival(walker: SearchState, hold: Record, free: int) -> int:
    return set_up_by(walker.instance, int(hold.lane), free, int(hold.travel), int(hold.setup - hold.travel))


@kernel
def _add_work(walker: SearchState, lane: int, work: int) -> None:
    instance = walker.instance
    if lane < len(instance.agents):
        walker.totals.penalty += walker.settings.thrift * walker.network.prices[lane] * work
    if instance.weights.imbalance and lane < len(instance.agents) and instance.agents[lane].human:
        head = edit_hold(walker, lane)
        count_workload(walker, head.carried, -1)
        head.carried += work
        count_workload(walker, head.carried, 1)


@inlined
def next_overlap(walker: SearchState, number: int, until: int) -> int:
    """The next hold in a shared lane that is ready by `until`, or NONE."""
    for _ in range(SHARED_LOOKAHEAD):
        number = walker.holds[number].after
        if is_head(walker, number):
            break
        later = walker.states[walker.holds[number].task]
        if later.ready <= until:
            return int(number)
    return NONE


@kernel
def lift(walker: SearchState, task: int) -> None:
    state = edit_state(walker, task)
    for number in range(state.holds_from, state.holds_to):
        hold = edit_hold(walker, number)
        if hold.kind == SHARED:
            later = next_overlap(walker, number, state.end)
            while later != NONE:
                edit_state(walker, walker.holds[later].task)
                later = next_overlap(walker, later, state.end)
        walker.totals.cost -= walker.instance.weights.travel * hold.travel
        if hold.setup:
            walker.totals.penalty -= walker.settings.thrift * walker.network.prices[hold.lane] * hold.setup
        hold.travel, hold.setup, hold.linked = 0, 0, False
        _join(walker, hold.before, hold.after)
        _add_work(walker, hold.lane, -state.work)


@kernel
def lower(walker: SearchState, task: int) -> None:
    """Puts a lifted task into its lanes, where its position says."""
    state = edit_state(walker, task)
    for number in range(state.holds_from, state.holds_to):
        hold = edit_hold(walker, number)
        before = hold_before(walker, hold.lane, walker.position[task])
        after = walker.holds[before].after
        _join(walker, before, number)
        _join(walker, number, after)
        hold.linked, hold.carried = True, NONE
        _add_work(walker, hold.lane, state.work)
