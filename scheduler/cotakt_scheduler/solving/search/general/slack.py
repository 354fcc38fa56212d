"""Rough latest starts, with which most bad moves are seen through before they are made.

They ignore calendars and shared lanes, and go stale as moves are kept. They only ever steer the search.
"""

from cotakt_models.instance import NEVER
from cotakt_scheduler.solving.kernels import inlined, kernel
from cotakt_scheduler.solving.kernels.chance import uniform
from cotakt_scheduler.solving.search.general.choosing import link_ready
from cotakt_scheduler.solving.search.general.lanes import hold_before, is_head
from cotakt_scheduler.solving.search.general.staffing import crew_work, seat_count
from cotakt_scheduler.solving.search.general.walker import SHARED, SearchState

NOISE = 0.3  # On the choice between gaps, in typical tasks' lengths.


@inlined
def latest_start(walker: SearchState, task: int, hard: bool) -> int:
    return int(walker.latest[2 * task + hard])


@inlined
def _latest_end_by_links(walker: SearchState, task: int, hard: bool) -> int:
    """The last end at which it and its linked tasks keep the hard limits, or else cost no more."""
    node, state = walker.network.nodes[task], walker.states[task]
    latest = min(node.deadline, node.latest_start + state.work)
    if not hard:
        latest = min(latest, int(node.due) if node.lateness else NEVER)
        if walker.instance.weights.makespan:
            latest = min(latest, int(walker.settings.finish_mark - walker.settings.softness))
        latest = max(latest, state.end)
    elif state.lost or walker.pull[task] > 0.1 * walker.settings.pressure:
        latest = min(latest, state.ready)
    for row in range(node.after_from, node.after_to):
        arc = walker.network.arcs[row]
        latest = min(
            latest, latest_start(walker, arc.other, hard) - arc.min_gap + state.work * arc.from_start
        )
    return int(latest)


@kernel
def update_latest(walker: SearchState, hard: bool, everywhere: bool) -> None:
    for place in range(walker.settings.last, walker.settings.first - 1, -1):
        task = walker.order[place]
        if walker.aside[task] and not everywhere:
            continue
        state, latest = walker.states[task], _latest_end_by_links(walker, task, hard)
        for number in range(state.holds_from, state.holds_to):
            following = walker.holds[walker.holds[number].after]
            if following.kind != SHARED:
                latest = min(latest, latest_start(walker, following.task, hard) - following.setup)
        walker.latest[2 * task + hard] = (
            latest - state.work if hard else max(state.start, latest - state.work)
        )


@inlined
def _skipping(walker: SearchState, number: int, forward: bool, task: int, other: int) -> int:
    while walker.holds[number].task == task or walker.holds[number].task == other:
        number = walker.holds[number].after if forward else walker.holds[number].before
    return number


@kernel
def best_gap(walker: SearchState, task: int, mode: int, other: int) -> tuple[int, int, int, int]:
    """Where a task would fit best with the crew being put together, were `other` out of its way.

    Returns by how much it would overrun the latest start of what follows, its start, and the positions
    that it must lie between.
    """
    instance, node, holds, states = walker.instance, walker.network.nodes[task], walker.holds, walker.states
    ready, after, before = link_ready(walker, task), node.lowest - 1, node.highest + 1
    for row in range(node.before_from, node.before_to):
        after = max(after, walker.position[walker.network.arcs[row].other])
    for row in range(node.after_from, node.after_to):
        before = min(before, walker.position[walker.network.arcs[row].other])
    hard = walker.counters.repairing
    work, latest_end = crew_work(walker, task, mode), _latest_end_by_links(walker, task, hard)

    way, lanes = instance.modes[mode], 0
    for row in range(-seat_count(walker, mode), way.claims_to - way.claims_from):
        lane = (
            walker.crew[~row].agent
            if row < 0
            else len(instance.agents) + instance.claims[way.claims_from + row].resource
        )
        if walker.lane_kinds[lane] != SHARED:
            number = _skipping(walker, hold_before(walker, lane, after + 1), False, task, other)
            ready = max(ready, states[holds[number].task].end)
            walker.cursors[lanes] = _skipping(walker, holds[number].after, True, task, other)
            lanes += 1

    overdue = max(0, states[task].start - latest_start(walker, task, hard)) * hard
    best, best_score = (NEVER, ready, after, before), float(NEVER)
    while ready + work - latest_end < best_score:
        bound, nearest, nearest_lane = latest_end, before, -1
        for lane in range(lanes):
            following = holds[walker.cursors[lane]]
            if not is_head(walker, walker.cursors[lane]):
                bound = min(bound, latest_start(walker, following.task, hard) - following.setup)
                if walker.position[following.task] < nearest:
                    nearest, nearest_lane = walker.position[following.task], lane
        overrun = ready + work - bound
        score = overrun + NOISE * walker.settings.typical_work * uniform(walker.dice)
        if score < best_score and nearest > after:
            best, best_score = (overrun - overdue, ready, after, nearest), score
        if nearest_lane < 0 or overrun < -work:
            break
        passed = holds[walker.cursors[nearest_lane]]
        ready, after = max(ready, states[passed.task].end), nearest
        walker.cursors[nearest_lane] = _skipping(walker, passed.after, True, task, other)
    return best
