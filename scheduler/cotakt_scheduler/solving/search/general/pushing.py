"""Keeps a pass from putting work off for a waiting limit that no delay can keep."""

import math

from cotakt_scheduler.solving.kernels import kernel
from cotakt_scheduler.solving.search.general.settling import MOST_PUSHES, settle
from cotakt_scheduler.solving.search.general.walker import SearchState

MORE_ROUNDS = 3  # Of pushes, which a limit may need to get past breaks and weekends.


@kernel
def finish_pushing(walker: SearchState) -> None:
    """Follows a task's addition. Pushes that lead nowhere are taken back, and their task is held in place."""
    rounds = 0
    while True:
        pushes = _most_pushes(walker)
        is_lost = pushes > 0 and _has_lost_a_task(walker)
        if pushes < MOST_PUSHES and not is_lost:
            return
        gives_up = is_lost or rounds == MORE_ROUNDS
        rounds = 0 if gives_up else rounds + 1
        for row in range(walker.counters.saved_states):
            before = walker.saved_states[row]
            state = walker.states[before.task]
            state.held |= gives_up and state.pushes == pushes
            state.delay = before.delay if gives_up else max(state.delay, before.delay)
            state.pushes, state.released = 0, True
        settle(walker, math.inf)


@kernel
def _most_pushes(walker: SearchState) -> int:
    most = 0
    for row in range(walker.counters.saved_states):
        most = max(most, walker.states[walker.saved_states[row].task].pushes)
    return most


@kernel
def _has_lost_a_task(walker: SearchState) -> bool:
    for row in range(walker.counters.saved_states):
        if walker.states[walker.saved_states[row].task].lost and not walker.saved_states[row].lost:
            return True
    return False
