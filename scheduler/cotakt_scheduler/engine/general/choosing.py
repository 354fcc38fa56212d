"""The dispatch rule's judgement: the best mode and crew for a task, were it added to the plan now."""

import math
from typing import NamedTuple

from cotakt_models.instance import DIFFERENT, NEVER, NONE, SAME, Plan
from cotakt_models.instance.timing import factor, open_window
from cotakt_scheduler.engine.general.journal import undo
from cotakt_scheduler.engine.general.lanes import lower, setup_after
from cotakt_scheduler.engine.general.settling import anchor, settle
from cotakt_scheduler.engine.general.staffing import (
    agent_in,
    assign,
    fill_anyhow,
    is_in_crew,
    is_seated,
    open_crew,
    seat_agent,
    seat_count,
    take_seat,
)
from cotakt_scheduler.engine.general.walker import Walker
from cotakt_scheduler.engine.kernels import kernel

URGENCY_SPAN = 40  # In typical tasks' lengths.
HOPELESS = 1e13  # Added to the score of a choice that loses the task.


class Rule(NamedTuple):
    """Weights, each against one second of a task's start."""

    urgency: float = 0.15  # Of the last start that keeps the task and its followers on time.
    importance: float = 0.45  # Of the logarithm of what is at stake, in typical tasks' lengths.
    waste: float = 0.4  # Of taking longer than the task must.
    length: float = 0.15  # Of being long, which counts in a task's favour.
    speed: float = 0.7  # Of a crew's time at work,
    thrift: float = 1.0  # and of its priced time at work,
    setup: float = 1.8  # on the way,
    idle: float = 0.1  # and waiting.


class Brief(NamedTuple):
    """What the rule goes by."""

    rule: Rule
    guide: Plan  # Choices to repeat, where they still work.
    horizon: float  # A guess at the makespan.


@kernel
def link_ready(walker: Walker, task: int) -> int:
    node = walker.network.nodes[task]
    ready = max(node.release, walker.states[task].target)
    for row in range(node.before_from, node.before_to):
        arc = walker.network.arcs[row]
        ready = max(ready, anchor(walker.states[arc.other], arc) + arc.min_gap)
    return int(ready)


@kernel
def priority(walker: Walker, brief: Brief, task: int, start: int, work: int) -> float:
    """The ready task with the lowest priority is dispatched next."""
    node, rule, typical = walker.network.nodes[task], brief.rule, walker.settings.typical_work
    if not node.movable:
        return -math.inf
    if brief.guide.mode[task] != NONE:
        return float(brief.guide.start[task])
    latest = min(
        node.due_start, node.last_start - 3 * typical, 1.5 * brief.horizon - node.tail - node.least_work
    )
    # Over a long plan, full urgency would keep agents idle for a task that is hours from ready.
    urgency = rule.urgency * min(1.0, URGENCY_SPAN * typical / max(brief.horizon, 1.0))
    bonus = rule.importance * typical * math.log(node.stake + 1e-3)
    bonus += rule.length * node.least_work
    return float(start + rule.waste * (work - node.least_work) + urgency * latest - bonus)


@kernel
def try_on(walker: Walker, task: int, mode: int, position: int) -> None:
    """Adds a task at the end of the plan, with the crew that has been put together."""
    walker.order[position], walker.position[task] = task, position
    if mode != NONE:
        assign(walker, task, mode)
    lower(walker, task)
    settle(walker, math.inf)


@kernel
def choose(walker: Walker, brief: Brief, task: int, position: int) -> tuple[int, bool, float]:
    """The task's best mode, whether its crew is the guide's, and the priority that they give it."""
    facts, state, ready = walker.instance.tasks[task], walker.states[task], link_ready(walker, task)
    best, best_guided, best_score, best_priority = NONE, False, math.inf, math.inf
    guided_mode = facts.modes_from + brief.guide.mode[task]
    for turn in range(facts.modes_from - (guided_mode >= facts.modes_from), facts.modes_to):
        guided = turn < facts.modes_from
        mode = guided_mode if guided else turn
        if ready + brief.rule.speed * walker.network.least_work[mode] >= best_score:
            continue
        if not staff(walker, brief, task, mode, ready, guided):
            continue
        try_on(walker, task, mode, position)
        idle = setup = labour = 0.0
        for number in range(state.holds_from, min(state.holds_to, state.holds_from + state.seats)):
            hold = walker.holds[number]
            price = walker.network.prices[hold.lane]
            labour += price * state.work
            setup += price * hold.setup
            idle += price * (state.start - hold.setup - walker.states[walker.holds[hold.before].task].end)
        idle = min(idle, 4 * walker.settings.typical_work)
        score = (
            state.end
            + brief.rule.thrift * labour
            + (brief.rule.speed - 1) * state.work
            + 3 * state.excess
            + HOPELESS * state.lost
        )
        score += brief.rule.idle * idle + brief.rule.setup * setup
        if score < best_score:
            best, best_guided, best_score = mode, guided, score
            best_priority = priority(walker, brief, task, state.start, state.work) + HOPELESS * state.lost
            best_priority += brief.rule.idle * (idle + setup)
        undo(walker)
        walker.position[task] = 0
        if guided and score < HOPELESS:
            break
    return best, best_guided, best_priority


@kernel
def staff(walker: Walker, brief: Brief, task: int, mode: int, ready: int, guided: bool) -> bool:
    """Puts together the crew that would finish soonest. Returns False if the mode has none."""
    if not open_crew(walker, task, mode):
        return False
    facts = walker.instance.tasks[task]
    for row in range(facts.crew_from, facts.crew_to if guided else 0):
        if brief.guide.crew[row] != NONE:
            seat_agent(walker, mode, brief.guide.crew[row])
    seat_partners(walker, task, mode)
    for seat in range(seat_count(walker, mode)):
        if walker.crew[seat].agent == NONE:
            _seat_soonest(walker, brief, task, mode, seat, ready)
    return fill_anyhow(walker, mode)


@kernel
def seat_partners(walker: Walker, task: int, mode: int) -> None:
    """Seats one agent from the crew of each task that this one must share an agent with."""
    for row in range(walker.network.nodes[task].partners_from, walker.network.nodes[task].partners_to):
        partner = walker.network.partners[row]
        for seat in range(walker.states[partner.other].seats if partner.relation == SAME else 0):
            if seat_agent(walker, mode, agent_in(walker, partner.other, seat)):
                break


@kernel
def _seat_soonest(walker: Walker, brief: Brief, task: int, mode: int, seat: int, ready: int) -> None:
    instance, node = walker.instance, walker.network.nodes[task]
    pool, best_score = instance.seats[instance.modes[mode].seats_from + seat], math.inf
    best = NONE
    for member in range(pool.members_from, pool.members_to):
        agent = int(instance.members[member].key)
        last = walker.holds[agent].before
        free = walker.states[walker.holds[last].task].end
        if max(free, ready) >= best_score or is_seated(walker, mode, agent):
            continue
        walker.counters.effort += 1
        work = int(instance.modes[mode].standard * factor(instance, task, agent))
        way, change = setup_after(walker, last, task)
        unbroken = 1 if instance.tasks[task].pausable else work
        start = _first_opening(
            walker, instance.agents[agent].calendar, max(ready, free + way + change), unbroken
        )
        start = _first_opening(walker, instance.members[member].calendar, start, work)
        price = walker.network.prices[agent]
        score = (
            start
            + (brief.rule.speed + price * brief.rule.thrift) * work
            + price * brief.rule.setup * (way + change)
        )
        score += price * brief.rule.idle * min(start - free - way - change, 4 * walker.settings.typical_work)
        if walker.holds[last].shift != NONE:
            borne = walker.holds[last].carried + instance.modes[mode].strain
            score += (
                8 * walker.settings.typical_work * (borne > instance.shifts[walker.holds[last].shift].budget)
            )
        for row in range(node.partners_from, node.partners_to):
            partner = walker.network.partners[row]
            score += HOPELESS * (partner.relation == DIFFERENT and is_in_crew(walker, partner.other, agent))
        if score < best_score:
            best, best_score = member, score
    if best != NONE:
        take_seat(walker, seat, best)


@kernel
def _first_opening(walker: Walker, calendar: int, time: int, length: int) -> int:
    while time < NEVER:
        opens, closes = open_window(walker.instance, calendar, time)
        if max(time, opens) + length <= closes:
            return max(time, opens)
        time = closes
    return NEVER
