"""Simulated annealing at one temperature."""

import math

from cotakt_scheduler.solving.kernels import kernel
from cotakt_scheduler.solving.kernels.random_numbers import uniform
from cotakt_scheduler.solving.search.general.costs import energy, rank
from cotakt_scheduler.solving.search.general.focus import find_troubles, pick
from cotakt_scheduler.solving.search.general.journal import commit, undo
from cotakt_scheduler.solving.search.general.moves.reassign import exchange, reassign
from cotakt_scheduler.solving.search.general.moves.shift import overtake, pull_earlier, shift_linked
from cotakt_scheduler.solving.search.general.moves.wait import retarget
from cotakt_scheduler.solving.search.general.propagation import propagate
from cotakt_scheduler.solving.search.general.slack import update_latest
from cotakt_scheduler.solving.search.general.state import SearchState

# What weighing a move and making it cost, in tasks re-timed.
WEIGHING_EFFORT, MAKING_EFFORT = 4, 8
# Slack and troubles are worked out anew after this much effort for each task.
STALE_AFTER = 3
# Half of all moves are tried only if they look like overrunning by less than this, in typical tasks' lengths.
ALLOWANCE, REPAIR_ALLOWANCE = 0.1, 0.3
# Repairs may always cost about as much as missing a limit by this share of a typical task.
REPAIR_TEMPERATURE = 0.2


@kernel
def anneal(search: SearchState, moves: int, effort: int, to_beat: tuple[float, float, float]) -> int:
    """Tries moves until a budget is spent or a plan ranks below `to_beat`. Returns the moves left."""
    counters, settings = search.counters, search.settings
    current, stale_at, ranked_at = 0.0, 0, counters.effort
    fresh_for = 100 + max(STALE_AFTER * settings.in_play, (settings.last - settings.first) // 4)
    while moves > 0 and counters.effort < effort and search.totals.faults > settings.faults_elsewhere:
        if counters.effort >= stale_at:
            _take_stock(search, stale_at == 0)
            current, stale_at = energy(search), counters.effort + fresh_for
        moves -= 1
        if not _try_move(search, pick(search), current):
            undo(search)
            continue
        commit(search)
        earlier, current = current, energy(search)
        if current < earlier and to_beat[2] >= 0 and counters.effort - ranked_at >= len(search.order):
            ranked_at = counters.effort
            if rank(search) < to_beat:
                break
    return moves


@kernel
def _take_stock(search: SearchState, everywhere: bool) -> None:
    find_troubles(search)
    update_latest(search, False, everywhere)
    if search.counters.faulty:
        update_latest(search, True, everywhere)


@kernel
def _try_move(search: SearchState, task: int, current: float) -> bool:
    """Returns whether the move is to be kept."""
    counters, settings = search.counters, search.settings
    temperature, allowance = settings.temperature, ALLOWANCE
    if counters.repairing:
        temperature = max(temperature, REPAIR_TEMPERATURE * settings.pressure * settings.typical_work)
        allowance = REPAIR_ALLOWANCE
    counters.allowance = allowance * settings.typical_work * (1 / uniform(search.rng) - 1)
    counters.effort += WEIGHING_EFFORT
    if not (search.graph.nodes[task].movable and _make_move(search, task)):
        return False
    counters.effort += MAKING_EFFORT
    # Drawn before the re-timing, so that a move can be given up halfway.
    limit = current - temperature * math.log(uniform(search.rng))
    return propagate(search, limit) and energy(search) <= limit


@kernel
def _make_move(search: SearchState, task: int) -> bool:
    node, state, rng = search.graph.nodes[task], search.states[task], search.rng
    if search.instance.weights.displacement and uniform(rng) < (0.3 if state.target == state.ready else 0.1):
        return retarget(search, task)
    if (state.penalty or state.end > node.due) and uniform(rng) < 0.2:
        return pull_earlier(search, task)
    if node.has_limit and uniform(rng) < 0.2:
        return shift_linked(search, task, True)
    if uniform(rng) < (0.14 if node.has_choice else 0.8) or (
        search.counters.repairing and uniform(rng) < 0.2
    ):
        return overtake(search, task, max(0.0, 2 * uniform(rng) - 1))
    if uniform(rng) < 0.035:
        return shift_linked(search, task, False)
    return reassign(search, task) if uniform(rng) < 0.55 or not node.has_choice else exchange(search, task)
