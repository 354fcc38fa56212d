"""Keeps a pass from putting work off for a waiting limit that no delay can keep."""

import math

from cotakt_scheduler.solving.kernels import kernel
from cotakt_scheduler.solving.search.general.propagation import MOST_PUSHES, propagate
from cotakt_scheduler.solving.search.general.state import SearchState

MORE_ROUNDS = 3  # Of pushes, which a limit may need to get past breaks and weekends.


@kernel
def finish_pushing(search: SearchState) -> None:
    """Follows a task's addition. Pushes that lead nowhere are taken back, and their task is held in place."""
    rounds = 0
    while True:
        pushes = _most_pushes(search)
        is_lost = pushes > 0 and _has_lost_a_task(search)
        if pushes < MOST_PUSHES and not is_lost:
            return
        gives_up = is_lost or rounds == MORE_ROUNDS
        rounds = 0 if gives_up else rounds + 1
        for row in range(search.counters.saved_states):
            before = search.saved_states[row]
            state = search.states[before.task]
            state.held |= gives_up and state.pushes == pushes
            state.delay = before.delay if gives_up else max(state.delay, before.delay)
            state.pushes, state.released = 0, True
        propagate(search, math.inf)


@kernel
def _most_pushes(search: SearchState) -> int:
    most = 0
    for row in range(search.counters.saved_states):
        most = max(most, search.states[search.saved_states[row].task].pushes)
    return most


@kernel
def _has_lost_a_task(search: SearchState) -> bool:
    for row in range(search.counters.saved_states):
        if search.states[search.saved_states[row].task].lost and not search.saved_states[row].lost:
            return True
    return False
