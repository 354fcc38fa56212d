"""The tasks that will soon want each lane: those that are ready, and those that follow them."""

from cotakt_models.instance import NEVER
from cotakt_scheduler.solving.gnn.pilot import RIVALS, PolicyState
from cotakt_scheduler.solving.kernels import kernel
from cotakt_scheduler.solving.search.general.walker import SHARED, SearchState

LEAST_CHANCE = 0.08  # A task with more lanes to choose from than this loses nothing by one of them.


@kernel
def expect(walker: SearchState, pilot: PolicyState, task: int, ready: float) -> None:
    """Notes when a task should be ready. The first time, it joins the rivals for its lanes."""
    instance, network = walker.instance, walker.network
    is_new, pilot.arrivals[task] = pilot.arrivals[task] < 0, ready
    for mode in range(instance.tasks[task].modes_from, instance.tasks[task].modes_to if is_new else 0):
        way, share = instance.modes[mode], network.mode_shares[mode]
        for seat in range(way.seats_from, way.seats_to):
            for member in range(instance.seats[seat].members_from, instance.seats[seat].members_to):
                _join(
                    walker, pilot, instance.members[member].key, task, share * network.member_shares[member]
                )
        for row in range(way.claims_from, way.claims_to):
            _join(walker, pilot, len(instance.agents) + instance.claims[row].resource, task, share)


@kernel
def expect_followers(walker: SearchState, pilot: PolicyState, task: int, end: int) -> None:
    for row in range(walker.network.nodes[task].after_from, walker.network.nodes[task].after_to):
        arc = walker.network.arcs[row]
        if walker.network.nodes[arc.other].movable:
            expect(walker, pilot, arc.other, float(max(end + arc.min_gap, pilot.arrivals[arc.other])))


@kernel
def _join(walker: SearchState, pilot: PolicyState, lane: int, task: int, chance: float) -> None:
    """Takes the slot of a placed task, or else of the last to come if that is later than this one."""
    if chance < LEAST_CHANCE or walker.lane_kinds[lane] == SHARED:
        return
    slot, latest = -1, pilot.arrivals[task]
    for row in range(lane * RIVALS, (lane + 1) * RIVALS):
        rival = pilot.rivals[row]
        if rival.chance and rival.task == task:
            rival.chance += chance
            return
        arrival = NEVER if not rival.chance or walker.position[rival.task] else pilot.arrivals[rival.task]
        if arrival > latest:
            slot, latest = row, arrival
    if slot >= 0:
        pilot.rivals[slot].task, pilot.rivals[slot].chance = task, chance


@kernel
def blocking(
    walker: SearchState, pilot: PolicyState, task: int
) -> tuple[float, float, float, float, float, float]:
    """What a task that has been tried on does to its rivals, in seconds.

    The wait that it adds; the same, weighted by their tails, and by their lateness; how far it pushes the
    worst one past the makespan; the work that would have fitted in before it; and the time from its end
    until the next one comes.
    """
    state, makespan = walker.states[task], pilot.course.makespan
    wait = long_wait = late_wait = missed = 0.0
    overrun, lull = -makespan, float(NEVER)
    for number in range(state.holds_from, state.holds_to):
        hold = walker.holds[number]
        free = max(0, walker.states[walker.holds[hold.before].task].end)
        for row in range(hold.lane * RIVALS, (hold.lane + 1) * RIVALS):
            rival = pilot.rivals[row]
            if not rival.chance or walker.position[rival.task] or _follows(walker, rival.task, task):
                continue
            forecast, arrival = pilot.outlook.forecasts[rival.task], max(free, pilot.arrivals[rival.task])
            lull = min(lull, arrival - state.end)
            if arrival < state.end:
                delay = rival.chance * (state.end - arrival)
                wait += delay
                long_wait += delay * (forecast.work + forecast.tail) / max(makespan - arrival, 1.0)
                late_wait += (
                    delay * forecast.lateness * (state.end > walker.network.nodes[rival.task].due_start)
                )
                overrun = max(overrun, arrival + delay + forecast.work + forecast.tail - makespan)
                missed = max(missed, rival.chance * min(forecast.work, state.start - arrival))
    return wait, long_wait, late_wait, overrun, missed, lull


@kernel
def _follows(walker: SearchState, later: int, task: int) -> bool:
    node = walker.network.nodes[later]
    return bool(node.before_from < node.before_to and walker.network.arcs[node.before_from].other == task)
