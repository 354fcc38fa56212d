"""Lets a task wait on purpose, which pays only where it keeps a previous start."""

from cotakt_models.instance import NEVER
from cotakt_scheduler.solving.kernels import kernel
from cotakt_scheduler.solving.kernels.chance import between, uniform
from cotakt_scheduler.solving.search.general.journal import edit_state
from cotakt_scheduler.solving.search.general.lanes import is_head
from cotakt_scheduler.solving.search.general.settling import anchor
from cotakt_scheduler.solving.search.general.walker import SearchState


@kernel
def retarget(walker: SearchState, task: int) -> bool:
    previous, state = walker.instance.tasks[task].previous_start, walker.states[task]
    if previous >= NEVER:
        return False
    way = between(walker.dice, 0, 5)
    if way == 0:
        target = -NEVER
    elif way == 1:
        target = previous
    elif way == 2:
        target = state.start + _free_slack(walker, task)
    else:
        step = int(walker.settings.typical_work ** (1.2 * uniform(walker.dice)))
        target = state.start + (step if way == 3 else -step)
    if min(target, previous) == state.target:
        return False
    edit_state(walker, task).target = min(target, previous)
    return True


@kernel
def _free_slack(walker: SearchState, task: int) -> int:
    """About how much later it could run without holding up another task or being late."""
    node, state = walker.network.nodes[task], walker.states[task]
    slack = min(node.deadline, int(node.due) if node.due >= state.end else NEVER) - state.end
    for row in range(node.after_from, node.after_to):
        arc = walker.network.arcs[row]
        slack = min(slack, walker.states[arc.other].start - anchor(state, arc) - arc.min_gap)
    for number in range(state.holds_from, state.holds_to):
        if not is_head(walker, walker.holds[number].after):
            following = walker.holds[walker.holds[number].after]
            slack = min(slack, walker.states[following.task].start - following.setup - state.end)
    return int(slack)
