"""Simulated annealing at one temperature."""

import math

from cotakt_scheduler.solving.kernels import kernel
from cotakt_scheduler.solving.kernels.chance import uniform
from cotakt_scheduler.solving.search.general.costs import energy, rank
from cotakt_scheduler.solving.search.general.focus import find_troubles, pick
from cotakt_scheduler.solving.search.general.journal import commit, undo
from cotakt_scheduler.solving.search.general.moves.recasting import exchange, restaff
from cotakt_scheduler.solving.search.general.moves.sliding import overtake, pull_earlier, shift_linked
from cotakt_scheduler.solving.search.general.moves.waiting import retarget
from cotakt_scheduler.solving.search.general.settling import settle
from cotakt_scheduler.solving.search.general.slack import update_latest
from cotakt_scheduler.solving.search.general.walker import SearchState

# What weighing a move and making it cost, in tasks re-timed.
WEIGHING_EFFORT, MAKING_EFFORT = 4, 8
# Slack and troubles are worked out anew after this much effort for each task.
STALE_AFTER = 3
# Half of all moves are tried only if they look like overrunning by less than this, in typical tasks' lengths.
ALLOWANCE, REPAIR_ALLOWANCE = 0.1, 0.3
# Repairs may always cost about as much as missing a limit by this share of a typical task.
REPAIR_TEMPERATURE = 0.2


@kernel
def anneal(walker: SearchState, moves: int, effort: int, to_beat: tuple[float, float, float]) -> int:
    """Tries moves until a budget is spent or a plan ranks below `to_beat`. Returns the moves left."""
    counters, settings = walker.counters, walker.settings
    current, stale_at, ranked_at = 0.0, 0, counters.effort
    fresh_for = 100 + max(STALE_AFTER * settings.in_play, (settings.last - settings.first) // 4)
    while moves > 0 and counters.effort < effort and walker.totals.faults > settings.faults_elsewhere:
        if counters.effort >= stale_at:
            _take_stock(walker, stale_at == 0)
            current, stale_at = energy(walker), counters.effort + fresh_for
        moves -= 1
        if not _try_move(walker, pick(walker), current):
            undo(walker)
            continue
        commit(walker)
        earlier, current = current, energy(walker)
        if current < earlier and to_beat[2] >= 0 and counters.effort - ranked_at >= len(walker.order):
            ranked_at = counters.effort
            if rank(walker) < to_beat:
                break
    return moves


@kernel
def _take_stock(walker: SearchState, everywhere: bool) -> None:
    find_troubles(walker)
    update_latest(walker, False, everywhere)
    if walker.counters.faulty:
        update_latest(walker, True, everywhere)


@kernel
def _try_move(walker: SearchState, task: int, current: float) -> bool:
    """Returns whether the move is to be kept."""
    counters, settings = walker.counters, walker.settings
    temperature, allowance = settings.temperature, ALLOWANCE
    if counters.repairing:
        temperature = max(temperature, REPAIR_TEMPERATURE * settings.pressure * settings.typical_work)
        allowance = REPAIR_ALLOWANCE
    counters.allowance = allowance * settings.typical_work * (1 / uniform(walker.dice) - 1)
    counters.effort += WEIGHING_EFFORT
    if not (walker.network.nodes[task].movable and _make_move(walker, task)):
        return False
    counters.effort += MAKING_EFFORT
    # Drawn before the re-timing, so that a move can be given up halfway.
    limit = current - temperature * math.log(uniform(walker.dice))
    return settle(walker, limit) and energy(walker) <= limit


@kernel
def _make_move(walker: SearchState, task: int) -> bool:
    node, state, dice = walker.network.nodes[task], walker.states[task], walker.dice
    if walker.instance.weights.displacement and uniform(dice) < (0.3 if state.target == state.ready else 0.1):
        return retarget(walker, task)
    if (state.penalty or state.end > node.due) and uniform(dice) < 0.2:
        return pull_earlier(walker, task)
    if node.has_limit and uniform(dice) < 0.2:
        return shift_linked(walker, task, True)
    if uniform(dice) < (0.14 if node.has_choice else 0.8) or (
        walker.counters.repairing and uniform(dice) < 0.2
    ):
        return overtake(walker, task, max(0.0, 2 * uniform(dice) - 1))
    if uniform(dice) < 0.035:
        return shift_linked(walker, task, False)
    return restaff(walker, task) if uniform(dice) < 0.55 or not node.has_choice else exchange(walker, task)
