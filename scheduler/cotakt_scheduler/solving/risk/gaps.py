"""Links in a replay. One into a task's end keeps that task open, and does not put its start off."""

from cotakt_models.instance import ALWAYS, NEVER
from cotakt_models.instance.fitting import end_with_pauses, working_time
from cotakt_scheduler.solving.kernels import inlined, kernel
from cotakt_scheduler.solving.risk.state import Record, ReplayState


@inlined
def after_links(state: ReplayState, step: Record) -> int:
    """The earliest start. It also sets the least end, and when it is really ready."""
    ready, step.least_end, step.real_ready = int(step.release), 0, 0
    for row in range(step.links_from, step.links_to):
        link = state.links[row]
        before, earliest = state.steps[link.before], _earliest(state, link)
        if link.to_end:
            step.least_end = max(step.least_end, earliest)
        else:
            ready = max(ready, earliest)
        if before.real_end > before.end:
            real = _after_gap(state, link, int(before.real_start if link.from_start else before.real_end))
            step.real_ready = max(step.real_ready, real - (step.planned_work if link.to_end else 0))
    return ready


@inlined
def waits_too_long(state: ReplayState, step: Record) -> bool:
    waits = False
    for row in range(step.links_from, step.links_to):
        waits |= state.links[row].max_gap < NEVER and _is_exceeded(state, state.links[row])
    return waits


@kernel
def keep_open(state: ReplayState, step: Record, counts: bool) -> bool:
    """Puts off the ends that must follow this step's, of tasks that started before it.

    Returns whether one of them misses a longest gap. With `counts`, it corrects their tallies.
    """
    missed = False
    for row in range(step.overtaken_from, step.overtaken_to):
        link = state.overtaken[row]
        other, facts, end = state.steps[link.after], state.instance.tasks[link.after], _earliest(state, link)
        if end > other.end:
            if counts:
                other.on_time -= other.real_end <= facts.due < end
                other.in_time -= other.real_end <= facts.deadline < end
            other.end, other.real_end = end, max(end, other.real_end)
            for number in range(other.seats_from, other.seats_to):
                agent = state.agents[state.seats[number].agent]
                agent.free, agent.engaged = max(agent.free, end), max(agent.engaged, end)
        missed |= _is_exceeded(state, link)
    return missed


@inlined
def _earliest(state: ReplayState, link: Record) -> int:
    before = state.steps[link.before]
    return _after_gap(state, link, int(before.start if link.from_start else before.end))


@inlined
def _after_gap(state: ReplayState, link: Record, anchor: int) -> int:
    if link.calendar == ALWAYS:
        return int(anchor + link.min_gap)
    end = end_with_pauses(state.instance, (int(link.calendar),), anchor, int(link.min_gap))
    return end if end < NEVER else int(anchor + link.min_gap)


@kernel
def _is_exceeded(state: ReplayState, link: Record) -> bool:
    before, after = state.steps[link.before], state.steps[link.after]
    anchor = int(before.real_start if link.from_start else before.real_end)
    target = int(after.real_end if link.to_end else after.real_start)
    if target - anchor <= link.max_gap or link.calendar == ALWAYS:
        return bool(target - anchor > link.max_gap)
    return bool(working_time(state.instance, (int(link.calendar),), anchor, target) > link.max_gap)
