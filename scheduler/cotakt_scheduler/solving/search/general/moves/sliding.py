"""Moves a task, or linked tasks together, to another place in the order."""

from cotakt_models.instance import NEVER, NONE
from cotakt_scheduler.solving.kernels import kernel
from cotakt_scheduler.solving.kernels.chance import between, uniform
from cotakt_scheduler.solving.search.general.journal import reorder
from cotakt_scheduler.solving.search.general.lanes import is_head, lift, lower
from cotakt_scheduler.solving.search.general.walker import BATCH_SIZE, SHARED, SearchState

EARLIER, LATER = -1, 1


@kernel
def position_at(walker: SearchState, task: int, time: int, direction: int) -> int:
    """The position past all tasks that start between this one and `time`, as far as its links allow."""
    node, arcs, place = walker.network.nodes[task], walker.network.arcs, int(walker.position[task])
    if direction == EARLIER:
        limit = node.lowest
        for row in range(node.before_from, node.before_to):
            limit = max(limit, walker.position[arcs[row].other] + 1)
        while place > limit and walker.states[walker.order[place - 1]].start >= time:
            place -= 1
    else:
        limit = node.highest
        for row in range(node.after_from, node.after_to):
            limit = min(limit, walker.position[arcs[row].other] - 1)
        while place < limit and walker.states[walker.order[place + 1]].start <= time:
            place += 1
    return place


@kernel
def overtake(walker: SearchState, task: int, spread: float) -> bool:
    """Passes a neighbour in a lane. Linked tasks in the way go along, `spread` of their lags apart."""
    state, dice = walker.states[task], walker.dice
    if state.holds_from == state.holds_to:
        return False
    direction = EARLIER if uniform(dice) < 0.5 else LATER
    number = between(dice, state.holds_from, state.holds_to)
    if walker.holds[number].kind == SHARED:
        # Its neighbours there may run beside it, so it goes by time.
        time = state.start + direction * int(2.5 * walker.settings.typical_work * uniform(dice))
    else:
        time = NEVER
        while time == NEVER or uniform(dice) < (0.9 if state.penalty else 0.35):
            number = walker.holds[number].before if direction == EARLIER else walker.holds[number].after
            if is_head(walker, number):
                break
            time = walker.states[walker.holds[number].task].start
        if time == NEVER:
            return False
    walker.batch[0], walker.batch_times[0] = task, time
    return _slide(walker, _gather_in_the_way(walker, direction, spread), direction)


@kernel
def pull_earlier(walker: SearchState, task: int) -> bool:
    """Brings a late task forward, with those before it that are in the way."""
    node, state = walker.network.nodes[task], walker.states[task]
    late = state.start - node.earliest_start if state.lost else state.excess or state.end - node.due
    walker.batch[0] = task
    walker.batch_times[0] = state.start - int(
        (late + walker.settings.typical_work) * 1.3 * uniform(walker.dice)
    )
    return _slide(walker, _gather_in_the_way(walker, EARLIER, 1.0), EARLIER)


@kernel
def shift_linked(walker: SearchState, task: int, by_limits_only: bool) -> bool:
    """Moves a task and those linked to it, such as its job, by one random length of time."""
    count = 1
    walker.batch[0] = task
    for index in range(BATCH_SIZE):
        if index == count:
            break
        node = walker.network.nodes[walker.batch[index]]
        for side in range(2):
            for row in range(
                node.after_from if side else node.before_from, node.after_to if side else node.before_to
            ):
                if not by_limits_only or walker.network.arcs[row].max_gap < NEVER:
                    count = max(count, _enlist(walker, count, walker.network.arcs[row].other, 0) + 1)
    direction = EARLIER if uniform(walker.dice) < 0.5 else LATER
    offset = direction * int(walker.settings.typical_work * 0.4 / uniform(walker.dice))
    for index in range(count):
        walker.batch_times[index] = walker.states[walker.batch[index]].start + offset
    return _slide(walker, count, direction)


@kernel
def _enlist(walker: SearchState, count: int, task: int, time: int) -> int:
    """The task's index in the batch, to which it is added if it can be. NONE if it cannot."""
    for index in range(count):
        if walker.batch[index] == task:
            return index
    if count == BATCH_SIZE or not walker.network.nodes[task].movable:
        return NONE
    walker.batch[count], walker.batch_times[count] = task, time
    return count


@kernel
def _gather_in_the_way(walker: SearchState, direction: int, spread: float) -> int:
    count, index = 1, 0
    while index < count:
        task, node = walker.batch[index], walker.network.nodes[walker.batch[index]]
        first = node.before_from if direction == EARLIER else node.after_from
        for row in range(first, node.before_to if direction == EARLIER else node.after_to):
            arc = walker.network.arcs[row]
            work = 0 if arc.from_start else walker.states[arc.other if direction == EARLIER else task].work
            time = walker.batch_times[index] + direction * int(spread * (work + arc.min_gap))
            if direction * (time - walker.states[arc.other].start) >= 0:
                count = max(count, _enlist(walker, count, arc.other, time) + 1)
        index += 1
    return count


@kernel
def _slide(walker: SearchState, count: int, direction: int) -> bool:
    """Moves the batch, beginning with the task that is furthest ahead, so that it makes way for the rest."""
    batch, times, moved = walker.batch, walker.batch_times, False
    while count:
        foremost = 0
        for index in range(1, count):
            if direction * (walker.position[batch[index]] - walker.position[batch[foremost]]) > 0:
                foremost = index
        task = batch[foremost]
        position = position_at(walker, task, times[foremost], direction)
        if position != walker.position[task]:
            lift(walker, task)
            reorder(walker, task, position)
            lower(walker, task)
            moved = True
        count -= 1
        batch[foremost], times[foremost] = batch[count], times[count]
    return moved
