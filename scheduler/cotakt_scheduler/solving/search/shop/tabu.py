"""Makes the best move of a critical task again and again, never undoing a recent one."""

from cotakt_models.instance import NEVER, NONE
from cotakt_scheduler.solving.kernels import borrow, entry, inlined, kernel
from cotakt_scheduler.solving.kernels.random_numbers import between, uniform
from cotakt_scheduler.solving.search.shop.graph import (
    BAN_BITS,
    DisjunctiveGraph,
    keep_as_best,
    load,
    move,
    trace_path,
)

# A move scores the longest path that it touches, and at a quarter of that weight the work that it adds,
# less the slack that it leaves its task.
SCALE = 4
ALLOWED, BANNED = 0, 1


@entry
def search(whole_graph: DisjunctiveGraph, reload: bool, moves: int, effort: int, good_enough: int) -> int:
    """Goes on until either budget is spent or the record is good enough. Returns the moves made."""
    graph = borrow(whole_graph)
    status, made = graph.status, 0
    if reload:
        load(graph)
        status.iteration += 1000
    until = status.effort + effort
    while made < moves and status.effort < until and status.record > good_enough:
        made += 1
        status.iteration += 1
        length = trace_path(graph)
        _weigh_moves(graph, length)
        chosen = graph.moves[ALLOWED if graph.moves[ALLOWED].task != NONE else BANNED]
        status.effort += 50
        if chosen.task != NONE:
            _ban_return(graph, chosen.task, chosen.option, chosen.slot, length)
            move(graph, chosen.task, chosen.option, chosen.slot)
            if status.makespan < status.record:
                keep_as_best(graph)
    return made


@inlined
def _ban_row(first: int, second: int) -> int:
    return ((first * 0x9E3779B1 + second) * 0x2545F491 >> 15) & ((1 << BAN_BITS) - 1)


@kernel
def _ban_return(graph: DisjunctiveGraph, task: int, option: int, slot: int, length: int) -> None:
    """Bans last longer the longer the critical path is, and vary at random so that the search cannot loop."""
    place, status, draw = graph.places[task], graph.status, uniform(graph.rng)
    if option != place.option:
        graph.option_bans[place.option] = status.iteration + int(
            (5 + 0.2 * length) * status.tenure * (0.5 + draw)
        )
        graph.switch_bans[task] = status.iteration + int(
            (4 + 0.3 * length) * status.rest * uniform(graph.rng)
        )
        return
    until = status.iteration + int((5 + 0.1 * length) * status.tenure * (0.5 + draw))
    for passed in range(place.slot + 1, slot + 1):
        graph.order_bans[_ban_row(task, graph.queues[passed])] = until
    for passed in range(slot, place.slot):
        graph.order_bans[_ban_row(graph.queues[passed], task)] = until


@kernel
def _weigh_moves(graph: DisjunctiveGraph, length: int) -> None:
    for kind in ALLOWED, BANNED:
        graph.moves[kind].task, graph.moves[kind].score, graph.moves[kind].ties = NONE, NEVER, 0
    path, index = graph.path, 0
    while index < length:
        last = graph.places[path[index]].slot
        at_end = index == 0
        while index + 1 < length and graph.steps[path[index]].before == path[index + 1]:
            index += 1
        first = graph.places[path[index]].slot
        index += 1
        at_start = (
            index == length and graph.steps[graph.queues[first]].end == graph.steps[graph.queues[first]].work
        )
        for slot in range(first, last + 1):
            task = graph.queues[slot]
            # The path only gets shorter if the first or last task of its run on a machine changes.
            if slot < last:
                _weigh_later(graph, task, last, slot == first and not at_start, not at_end)
            if slot > first:
                _weigh_earlier(graph, task, first, slot == last and not at_end, not at_start)
            _weigh_other_machines(graph, task)


@inlined
def _consider(
    graph: DisjunctiveGraph, task: int, option: int, slot: int, estimate: int, extra: int, banned: bool
) -> None:
    kind = BANNED if banned and estimate >= graph.status.record else ALLOWED
    best, score = graph.moves[kind], 0 if kind == BANNED else SCALE * estimate + extra
    if score <= best.score:
        best.ties = best.ties + 1 if score == best.score else 1
        if between(graph.rng, 0, best.ties) == 0:
            best.score, best.task, best.option, best.slot = score, task, option, slot


@inlined
def _weigh_later(graph: DisjunctiveGraph, task: int, last: int, anywhere: bool, to_end: bool) -> None:
    """Moves of a task past the next on its machine, up to slot `last`."""
    if not (anywhere or to_end):
        return
    steps, step, place = graph.steps, graph.steps[task], graph.places[task]
    follower, ready = steps[step.job_after], max(step.release, steps[step.job_before].end)
    free, longest, banned = steps[step.before].end, 0, False
    for slot in range(place.slot + 1, last + 1):
        other = graph.queues[slot]
        passed = steps[other]
        may_cycle = passed.tail <= follower.tail - follower.work and passed.end - passed.work >= follower.end
        if other == step.job_after or may_cycle or SCALE * longest > graph.moves[ALLOWED].score:
            break
        graph.status.effort += 2
        free = max(free, passed.release, steps[passed.job_before].end) + passed.work
        longest = max(longest, free + steps[passed.job_after].tail)
        banned |= graph.order_bans[_ban_row(other, task)] > graph.status.iteration
        if anywhere or slot == last:
            through = max(free, ready) + step.work + max(follower.tail, steps[passed.after].tail)
            _consider(graph, task, place.option, slot, max(longest, through), 0, banned)


@inlined
def _weigh_earlier(graph: DisjunctiveGraph, task: int, first: int, anywhere: bool, to_start: bool) -> None:
    """The mirror image of `_weigh_later`."""
    if not (anywhere or to_start):
        return
    steps, step, place = graph.steps, graph.steps[task], graph.places[task]
    leader = steps[step.job_before]
    rest, longest, banned = steps[step.after].tail, 0, False
    for slot in range(place.slot - 1, first - 1, -1):
        other = graph.queues[slot]
        passed = steps[other]
        may_cycle = passed.end <= leader.end - leader.work and passed.tail - passed.work >= leader.tail
        if other == step.job_before or may_cycle or SCALE * longest > graph.moves[ALLOWED].score:
            break
        graph.status.effort += 2
        rest = max(rest, steps[passed.job_after].tail) + passed.work
        longest = max(longest, rest + max(passed.release, steps[passed.job_before].end))
        banned |= graph.order_bans[_ban_row(task, other)] > graph.status.iteration
        if (anywhere or slot == first) and slot < place.slot - 1:  # A swap is also a move later.
            ready = max(step.release, leader.end, steps[passed.before].end)
            through = ready + step.work + max(rest, steps[step.job_after].tail)
            _consider(graph, task, place.option, slot, max(longest, through), 0, banned)


@inlined
def _weigh_other_machines(graph: DisjunctiveGraph, task: int) -> None:
    steps, step, status = graph.steps, graph.steps[task], graph.status
    ready, rest = max(step.release, steps[step.job_before].end), steps[step.job_after].tail
    before, after = steps[step.before], steps[step.after]
    left_behind = max(
        max(before.end, steps[after.job_before].end) + after.tail, before.end + steps[before.job_after].tail
    )
    for row in range(graph.shop.option_bounds[task], graph.shop.option_bounds[task + 1]):
        option = graph.shop.options[row]
        machine, added = graph.machines[option.machine], option.work - step.work
        least_score = SCALE * (max(ready + rest, machine.load) + option.work) + added
        status.effort += 1
        if least_score > graph.moves[ALLOWED].score or option.machine == graph.places[task].machine:
            continue
        status.effort += 12
        slot, around = _best_slot(graph, option.machine, ready, rest)
        estimate = max(around + option.work, left_behind)
        slack = estimate - around - option.work
        banned = max(graph.option_bans[row], graph.switch_bans[task]) > status.iteration
        _consider(graph, task, row, slot, estimate, added - slack, banned)


@inlined
def _best_slot(graph: DisjunctiveGraph, machine: int, ready: int, rest: int) -> tuple[int, int]:
    """The slot with the shortest path to and from it, and that length.

    None of those looked at can close a cycle (Mastrolilli and Gambardella, 2000).
    """
    steps, queues, slot = graph.steps, graph.queues, graph.machines[machine].first
    span = graph.machines[machine].end - slot
    while span > 1:
        slot += (span >> 1) * (steps[queues[slot + (span >> 1) - 1]].end <= ready)
        span -= span >> 1
    slot += (span > 0) & (steps[queues[slot]].end <= ready)
    best, best_slot = ready + max(rest, steps[queues[slot]].tail), slot
    while steps[queues[slot]].tail > rest:
        slot += 1
        around = steps[queues[slot - 1]].end + max(rest, steps[queues[slot]].tail)
        best_slot = slot if around < best else best_slot
        best = min(best, around)
    return best_slot, best
