"""The dispatch rule's judgement: the best mode and crew for a task, were it added to the plan now."""

import math
from typing import NamedTuple

from cotakt_models.instance import DIFFERENT, NEVER, NONE, SAME, Plan
from cotakt_models.instance.timing import factor, set_up_by
from cotakt_scheduler.solving.kernels import inlined, kernel
from cotakt_scheduler.solving.search.general.journal import undo
from cotakt_scheduler.solving.search.general.lanes import lower, setup_after
from cotakt_scheduler.solving.search.general.settling import anchor, settle
from cotakt_scheduler.solving.search.general.staffing import (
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
from cotakt_scheduler.solving.search.general.walker import STRAINED, SearchState
from cotakt_scheduler.solving.search.openings import first_opening, is_too_short
from cotakt_scheduler.solving.search.seats import seats_alike

URGENCY_SPAN, OVERSTRAIN = 40, 8  # In typical tasks' lengths.
EXCESS = 3  # The weight of a second past a hard limit.
AT_ONCE = -1e300  # The priority of a job's milestone. Only started work goes before it.
HOPELESS = 1e13  # Added to the score of a choice that loses the task.
MOST_COMPARED = 1021  # Of a larger pool, each task looks at another part. A prime, so that they differ.


class Rule(NamedTuple):
    """Weights, each against one second of a task's start."""

    urgency: float = 0.15  # Of the last start that keeps the task and its followers on time.
    importance: float = 0.45  # Of the logarithm of what is at stake, in typical tasks' lengths.
    waste: float = 0.4  # Of taking longer than the task must.
    length: float = 0.03  # Of the least that the task takes.
    speed: float = 0.7  # Of a crew's time at work,
    thrift: float = 1.0  # and of its priced time at work
    setup: float = 1.8  # and on the way.


# Tasks that are new to a guide go wherever they can start, between those that it places.
AS_SOON_AS_POSSIBLE = Rule(urgency=0.0, importance=0.0, waste=0.0, length=0.0)


class Brief(NamedTuple):
    """What the rule goes by."""

    rule: Rule
    guide: Plan  # Choices to repeat, where they still work.
    horizon: float  # A guess at the makespan.


@kernel
def link_ready(walker: SearchState, task: int) -> int:
    node = walker.network.nodes[task]
    ready = max(node.release, walker.states[task].target)
    for row in range(node.before_from, node.before_to):
        arc = walker.network.arcs[row]
        ready = max(ready, anchor(walker.states[arc.other], arc) + arc.min_gap)
    return int(ready)


@kernel
def priority(walker: SearchState, brief: Brief, task: int, start: int, work: int) -> float:
    """The ready task with the lowest priority is dispatched next."""
    node, rule, typical = walker.network.nodes[task], brief.rule, walker.settings.typical_work
    if not node.movable:
        return -math.inf if node.started else AT_ONCE
    if brief.guide.mode[task] != NONE:
        # Within one second, tasks of no length go first, and in their turn.
        return float(brief.guide.start[task] - (0.0 if work else 1 / (2 + brief.guide.turn[task])))
    unhurried = 1.5 * brief.horizon - node.tail - node.least_work
    latest = min(node.due_start, node.last_start - 3 * typical, unhurried)
    # Over a long plan, full urgency would keep agents idle for a task that is hours from ready.
    urgency = rule.urgency * min(1.0, URGENCY_SPAN * typical / max(brief.horizon, 1.0))
    merit = rule.importance * typical * math.log(node.stake + 1e-3) - rule.length * node.least_work
    waste = rule.waste * (work - node.least_work)
    return float(start + waste + urgency * latest - merit + walker.network.bias[task])


@kernel
def try_on(walker: SearchState, task: int, mode: int, position: int) -> None:
    """Adds a task at the end of the plan, with the crew that has been put together."""
    walker.order[position], walker.position[task] = task, position
    if mode != NONE:
        assign(walker, task, mode)
    lower(walker, task)
    settle(walker, math.inf)


@inlined
def take_off(walker: SearchState, task: int) -> None:
    """Undoes `try_on`."""
    undo(walker)
    walker.position[task] = 0


@kernel
def choose(walker: SearchState, brief: Brief, task: int, position: int) -> tuple[int, bool, float]:
    """The task's best mode, whether its crew is the guide's, and the priority that they give it."""
    facts, ready = walker.instance.tasks[task], link_ready(walker, task)
    best, best_score, best_priority = NONE, math.inf, math.inf
    if brief.guide.mode[task] != NONE:
        mode = facts.modes_from + brief.guide.mode[task]
        score, pressing = _weigh(walker, brief, task, mode, True, position)
        if score < HOPELESS:
            return mode, True, pressing
    for mode in range(facts.modes_from, facts.modes_to):
        if ready + brief.rule.speed * walker.network.least_work[mode] < best_score:
            score, pressing = _weigh(walker, brief, task, mode, False, position)
            if score < best_score:
                best, best_score, best_priority = mode, score, pressing
    return best, False, best_priority


@kernel
def _weigh(
    walker: SearchState, brief: Brief, task: int, mode: int, guided: bool, position: int
) -> tuple[float, float]:
    """Tries a mode on. Returns its score among the task's modes, and the task's priority with it."""
    if not staff(walker, brief, task, mode, link_ready(walker, task), guided, NONE):
        return math.inf, math.inf
    try_on(walker, task, mode, position)
    state, rule = walker.states[task], brief.rule
    used = 0.0
    for number in range(state.holds_from, state.holds_to):
        hold = walker.holds[number]
        if hold.lane < len(walker.instance.agents):
            used += walker.network.prices[hold.lane] * (rule.thrift * state.work + rule.setup * hold.setup)
    loss = HOPELESS * state.lost
    score = state.end + (rule.speed - 1) * state.work + used + EXCESS * state.excess + loss
    pressing = priority(walker, brief, task, state.start, state.work) + loss
    take_off(walker, task)
    return score, pressing


@kernel
def staff(
    walker: SearchState, brief: Brief, task: int, mode: int, ready: int, guided: bool, lead: int
) -> bool:
    """Puts together the best crew, with `lead` if it has room. Returns False if the mode has none."""
    if not open_crew(walker, task, mode):
        return False
    facts = walker.instance.tasks[task]
    for row in range(facts.crew_from, facts.crew_to if guided else 0):
        if brief.guide.crew[row] != NONE:
            seat_agent(walker, mode, brief.guide.crew[row])
    seat_partners(walker, task, mode)
    if lead != NONE:
        seat_agent(walker, mode, lead)
    seat = 0
    while seat < seat_count(walker, mode):
        end = seat + seats_alike(walker.instance, mode, walker.instance.modes[mode].seats_from + seat)
        _seat_best(walker, brief, task, mode, seat, end, ready)
        seat = end
    return fill_anyhow(walker, mode)


@kernel
def seat_partners(walker: SearchState, task: int, mode: int) -> None:
    """Seats one agent from the crew of each task that this one must share an agent with."""
    for row in range(walker.network.nodes[task].partners_from, walker.network.nodes[task].partners_to):
        partner = walker.network.partners[row]
        for seat in range(walker.states[partner.other].seats if partner.relation == SAME else 0):
            if seat_agent(walker, mode, agent_in(walker, partner.other, seat)):
                break


@kernel
def _seat_best(
    walker: SearchState, brief: Brief, task: int, mode: int, first: int, end: int, ready: int
) -> None:
    """Fills the empty ones among some interchangeable seats, in one look at those who could take them."""
    pool, crew = walker.instance.seats[walker.instance.modes[mode].seats_from + first], walker.crew
    wanted = 0
    for seat in range(first, end):
        if crew[seat].agent == NONE:
            crew[wanted].score, crew[wanted].offered = math.inf, NONE
            wanted += 1
    size = pool.members_to - pool.members_from
    offset = task * MOST_COMPARED % size if size > MOST_COMPARED else 0
    for step in range(size if wanted else 0):
        if step >= MOST_COMPARED and crew[wanted - 1].score < NEVER:
            break
        member = pool.members_from + offset + step - (size if offset + step >= size else 0)
        agent = walker.instance.members[member].key
        free = walker.states[walker.holds[walker.holds[agent].before].task].end
        if max(free, ready) < crew[wanted - 1].score and not is_seated(walker, mode, agent):
            score, place = member_score(walker, brief.rule, task, mode, member, ready), wanted - 1
            if score < crew[place].score:
                while place and crew[place - 1].score > score:
                    crew[place].score, crew[place].offered = crew[place - 1].score, crew[place - 1].offered
                    place -= 1
                crew[place].score, crew[place].offered = score, member
    taken = 0
    for seat in range(first, end):
        if crew[seat].agent == NONE and crew[taken].offered != NONE:
            take_seat(walker, seat, crew[taken].offered)
            taken += 1


@kernel
def member_score(walker: SearchState, rule: Rule, task: int, mode: int, member: int, ready: int) -> float:
    """A mode's score, were this its only agent."""
    instance, node, typical = walker.instance, walker.network.nodes[task], walker.settings.typical_work
    walker.counters.effort += 1
    agent = instance.members[member].key
    last = walker.holds[walker.holds[agent].before]
    work = int(instance.modes[mode].standard * factor(instance, task, agent))
    unbroken = 1 if instance.tasks[task].pausable else work
    if work and is_too_short(instance, walker.network, instance.agents[agent].calendar, unbroken):
        return float(NEVER + work)
    way, change = setup_after(walker, last.number, task)
    arrival = set_up_by(instance, int(agent), int(walker.states[last.task].end), way, change)
    start = first_opening(
        instance, walker.network, instance.agents[agent].calendar, max(ready, arrival), unbroken
    )
    start = first_opening(instance, walker.network, instance.members[member].calendar, start, work)
    used = rule.thrift * work + rule.setup * (way + change)
    score = start + rule.speed * work + walker.network.prices[agent] * used
    if (
        last.kind == STRAINED
        and last.carried + instance.modes[mode].strain > instance.shifts[last.shift].budget
    ):
        score += OVERSTRAIN * typical
    for row in range(node.partners_from, node.partners_to):
        partner = walker.network.partners[row]
        score += HOPELESS * (partner.relation == DIFFERENT and is_in_crew(walker, partner.other, agent))
    return float(score)
