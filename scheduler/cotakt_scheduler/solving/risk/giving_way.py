"""What a floor does when a task misses its window: it is put off, and other jobs go ahead of it.

In a fixed order, all that shares a machine with such a task would lose the night too, and pass that on.
So a step has two times. Its turn (`start` and `end`) passes on delays, but no wait for a later window. Its
real time has those waits, and binds the tasks that are linked to it. The work that an agent has put off is a
backlog, which comes first in its next window, so no working time is gained.
"""

from cotakt_models.instance import ALWAYS, NEVER
from cotakt_models.instance.fitting import end_with_pauses, open_window
from cotakt_models.instance.tables import SETUP
from cotakt_models.instance.timing import working_calendar
from cotakt_scheduler.solving.kernels import inlined, kernel
from cotakt_scheduler.solving.risk.state import Record, ReplayState

MOST_WINDOWS = 20  # That are tried for a task in one piece.


@inlined
def start_of_turn(step: Record, ready: int, fitted: int) -> int:
    """For a step that is `ready`, and that calendars allow from `fitted` on."""
    return min(fitted, max(ready, int(step.planned_start))) if step.gives_way else fitted


@inlined
def end_of_turn(step: Record, ready: int, fitted: int) -> int:
    """For a step that is `ready`, and that calendars allow to end at `fitted`."""
    unhindered = max(ready, step.planned_start) + step.work + step.repair + step.idle
    return min(fitted, int(unhindered)) if step.gives_way else fitted


@kernel
def add_to_backlogs(state: ReplayState, step: Record) -> None:
    """Counts a step that is put off against the working time of each of its crew."""
    for number in range(step.seats_from, step.seats_to if step.kind <= SETUP else 0):
        agent = state.agents[state.seats[number].agent]
        calendar = working_calendar(state.instance, int(state.seats[number].agent), int(step.mode))
        if calendar == ALWAYS:
            continue
        start, work = max(int(step.start), int(agent.caught_up)), int(step.work)
        end = NEVER
        for _ in range(0 if step.pausable else MOST_WINDOWS):
            opens, closes = open_window(state.instance, calendar, start)
            if max(start, opens) + work <= closes + step.grace:
                end = max(start, opens) + work
                break
            start = closes
        if end >= NEVER:
            end = end_with_pauses(
                state.instance, (calendar,), max(int(step.start), int(agent.caught_up)), work
            )
        end = end_with_pauses(state.instance, (calendar,), end, int(step.repair))
        if end < NEVER:
            agent.caught_up = end
            agent.catches_up_from = open_window(state.instance, calendar, end - step.grace - 1)[0]
