"""Simulated annealing at one temperature."""

import math

from cotakt_models.instance import NONE
from cotakt_scheduler.engine.general.costs import energy, rank
from cotakt_scheduler.engine.general.journal import commit, undo
from cotakt_scheduler.engine.general.moves.recasting import exchange, restaff
from cotakt_scheduler.engine.general.moves.sliding import overtake, shift_linked
from cotakt_scheduler.engine.general.moves.waiting import retarget
from cotakt_scheduler.engine.general.settling import settle
from cotakt_scheduler.engine.general.walker import Walker
from cotakt_scheduler.engine.kernels import kernel
from cotakt_scheduler.engine.kernels.chance import between, uniform

MOVE_EFFORT = 8  # What making a move costs, in tasks re-timed.


@kernel
def anneal(walker: Walker, moves: int, effort: int, to_beat: tuple[float, float, float]) -> int:
    """Tries moves until either budget is spent or a plan ranks better than `to_beat`. Returns the moves left."""
    counters, current = walker.counters, energy(walker)
    ranked_at, P = counters.effort, walker.tune
    while moves > 0 and counters.effort < effort:
        moves -= 1
        counters.effort += MOVE_EFFORT
        limit = current - walker.settings.temperature * math.log(uniform(walker.dice))
        before = counters.effort
        kind, made = _move(walker, _pick(walker))
        P[100 + kind] += 1
        P[110 + kind] += made
        if not (made and settle(walker, limit) and energy(walker) <= limit):
            P[140 + kind] += counters.effort - before
            undo(walker)
            continue
        P[140 + kind] += counters.effort - before
        commit(walker)
        earlier, current = current, energy(walker)
        P[120 + kind] += 1
        P[130 + kind] += current < earlier - walker.settings.temperature * 0.3
        if current < earlier and counters.effort - ranked_at >= len(walker.order) and to_beat[2] >= 0:
            ranked_at = counters.effort
            if rank(walker) < to_beat:
                break
    return moves


@kernel
def _move(walker: Walker, task: int) -> tuple[int, bool]:
    P = walker.tune
    if not walker.network.nodes[task].movable:
        return 9, False
    if walker.instance.weights.displacement and uniform(walker.dice) < 0.2:
        return 8, retarget(walker, task)
    draw = uniform(walker.dice) * (P[0] + P[1] + P[2] + P[3] + P[4] + P[5])
    if draw < P[0]:
        return 0, restaff(walker, task)
    if draw < P[0] + P[1]:
        return 1, exchange(walker, task)
    if draw < P[0] + P[1] + P[2]:
        return 2, overtake(walker, task, 0.0)
    if draw < P[0] + P[1] + P[2] + P[3]:
        return 3, overtake(walker, task, 1.0)
    if draw < P[0] + P[1] + P[2] + P[3] + P[4]:
        return 4, shift_linked(walker, task, False)
    return 5, shift_linked(walker, task, True)


@kernel
def _pick(walker: Walker) -> int:
    """Any task, or the next on a chain of tasks that hold up a costly one."""
    counters = walker.counters
    if uniform(walker.dice) < walker.tune[6]:
        return _any_task(walker)
    counters.focus = walker.states[counters.focus].blocker if counters.focus != NONE else NONE
    if counters.focus == NONE or counters.focus >= len(walker.network.nodes):
        counters.focus = _costly_task(walker)
    return int(counters.focus)


@kernel
def _any_task(walker: Walker) -> int:
    return int(walker.order[between(walker.dice, walker.settings.first, walker.settings.last + 1)])


@kernel
def _costly_task(walker: Walker) -> int:
    """Of some random tasks, one drawn by how much an earlier end would gain."""
    chosen, total = NONE, 0.0
    per_peak = walker.instance.weights.makespan / max(walker.totals.finish, 1e-9)
    for _ in range(int(walker.tune[7])):
        task = _any_task(walker)
        node, state = walker.network.nodes[task], walker.states[task]
        gain = (
            per_peak * state.peak
            + node.lateness * (state.end > node.due)
            + walker.pressure[task] * (state.penalty > 0)
        )
        total += gain
        if chosen == NONE or (gain > 0 and uniform(walker.dice) * total < gain):
            chosen = task
    return chosen
