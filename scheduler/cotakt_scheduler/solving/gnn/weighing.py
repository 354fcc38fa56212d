"""Lists a task's legal choices, and has the head score them."""

import math

import numpy as np

from cotakt_models.instance import NEVER, NONE
from cotakt_models.planning.architecture import CHOICE_FEATURES, MOST_CORRECTION, WIDTH
from cotakt_scheduler.solving.gnn.describing import compare, describe
from cotakt_scheduler.solving.gnn.pilot import LEADS, PolicyState
from cotakt_scheduler.solving.gnn.rivals import expect_followers
from cotakt_scheduler.solving.kernels import kernel
from cotakt_scheduler.solving.kernels.chance import uniform
from cotakt_scheduler.solving.kernels.vectors import add_product
from cotakt_scheduler.solving.search.general.choosing import link_ready, member_score, staff, take_off, try_on
from cotakt_scheduler.solving.search.general.walker import SearchState

# In typical tasks' lengths: how much worse than the best so far a mode's end, or an agent's score, may look.
MODE_MARGIN, LEAD_MARGIN = 2.0, 1.2
HOPELESS = 1e12  # Added to the key of a choice that loses the task.


@kernel
def weigh(walker: SearchState, pilot: PolicyState, task: int, position: int) -> float:
    """Returns the lowest key of the task's choices, and notes any that is the best of the decision."""
    course, first = pilot.course, pilot.course.logged
    end = _list_choices(walker, pilot, task, position, first)
    compare(walker, pilot, task, first, end)
    kept, lowest = end <= course.log_room, math.inf
    for row in range(first, end):
        choice = pilot.log.choices[row]
        start = (choice.start + walker.network.bias[task]) / pilot.outlook.typical
        choice.key = start + _correction(pilot, row) + HOPELESS * choice.lost
        lowest, draw = min(lowest, choice.key), choice.key
        if course.taught:
            draw = _distance_from_guide(walker, pilot, row)
        elif course.temperature:
            draw += course.temperature * math.log(-math.log(uniform(walker.dice)))
        if draw < course.best_draw:
            course.best_draw, course.best_row = draw, row if kept else NONE
            course.best_task, course.best_mode, course.best_lead = task, choice.mode, choice.lead
    course.best_key, course.weighed = min(course.best_key, lowest), course.weighed + end - first
    course.logged = end if kept else first
    return lowest


@kernel
def _list_choices(walker: SearchState, pilot: PolicyState, task: int, position: int, row: int) -> int:
    facts, ready, first_end = walker.instance.tasks[task], link_ready(walker, task), NEVER
    for mode in range(facts.modes_from, facts.modes_to):
        if ready + walker.network.least_work[mode] > first_end + MODE_MARGIN * pilot.outlook.typical:
            continue
        for index in range(_find_leads(walker, pilot, task, mode, ready)):
            lead = pilot.leads[index].agent
            if not staff(walker, pilot.brief, task, mode, ready, False, lead):
                continue
            try_on(walker, task, mode, position)
            state, choice = walker.states[task], pilot.log.choices[row]
            choice.start, choice.end, choice.lost, choice.made = state.start, state.end, state.lost, False
            choice.task, choice.mode, choice.lead, choice.decision = task, mode, lead, pilot.course.decisions
            describe(walker, pilot, row, ready)
            first_end, row = first_end if state.lost else min(first_end, state.end), row + 1
            take_off(walker, task)
    expect_followers(walker, pilot, task, first_end)
    return row


@kernel
def _find_leads(walker: SearchState, pilot: PolicyState, task: int, mode: int, ready: int) -> int:
    """Lists who looks best, by the rule, for the mode's first seat with a choice. Returns how many."""
    instance, leads, way = walker.instance, pilot.leads, walker.instance.modes[mode]
    seat = way.seats_from
    while seat < way.seats_to and instance.seats[seat].members_to - instance.seats[seat].members_from < 2:
        seat += 1
    if seat == way.seats_to:
        alone = (
            way.seats_from < way.seats_to
            and instance.seats[seat - 1].members_from < instance.seats[seat - 1].members_to
        )
        leads[0].agent = instance.members[instance.seats[seat - 1].members_from].key if alone else NONE
        return 1
    count, cut_off = 0, math.inf
    for member in range(instance.seats[seat].members_from, instance.seats[seat].members_to):
        agent = instance.members[member].key
        if max(ready, walker.states[walker.holds[walker.holds[agent].before].task].end) >= cut_off:
            continue
        score = member_score(walker, pilot.brief.rule, task, mode, member, ready)
        if score >= cut_off:
            continue
        count = place = min(count + 1, LEADS)
        while place > 1 and leads[place - 2].score > score:
            leads[place - 1] = leads[place - 2]
            place -= 1
        leads[place - 1].score, leads[place - 1].agent = score, agent
        cut_off = leads[0].score + LEAD_MARGIN * pilot.outlook.typical
        cut_off = min(cut_off, leads[LEADS - 1].score) if count == LEADS else cut_off
    while leads[count - 1].score > cut_off:
        count -= 1
    return count


@kernel
def _correction(pilot: PolicyState, row: int) -> float:
    head, hidden, features, choice = pilot.head, pilot.hidden, pilot.log.features, pilot.log.choices[row]
    mode, agent, zero = choice.mode * WIDTH, (choice.lead + 1) * WIDTH, np.float32(0)
    for unit in range(len(head.first_bias)):
        hidden[unit] = (
            head.first_bias[unit] + pilot.mode_offers[mode + unit] + pilot.agent_offers[agent + unit]
        )
    add_product(hidden, 0, features, row * CHOICE_FEATURES, head.first)
    for unit in range(len(head.first_bias)):
        hidden[unit], hidden[WIDTH + unit] = max(hidden[unit], zero), head.second_bias[unit]
    add_product(hidden, WIDTH, hidden, 0, head.second)
    deep = direct = zero
    for unit in range(WIDTH):
        deep += max(hidden[WIDTH + unit], zero) * head.last[unit]
    for column in range(CHOICE_FEATURES):
        direct += features[row * CHOICE_FEATURES + column] * head.last[WIDTH + column]
    total = float(deep + direct)
    return 0.0 if math.isnan(total) else min(max(total, -MOST_CORRECTION), MOST_CORRECTION)


@kernel
def _distance_from_guide(walker: SearchState, pilot: PolicyState, row: int) -> float:
    """Lowest for the guide's next task, in its mode and led by one of its crew."""
    choice, guide = pilot.log.choices[row], pilot.brief.guide
    facts, stranger = walker.instance.tasks[choice.task], True
    for seat in range(facts.crew_from, facts.crew_to):
        stranger &= guide.crew[seat] != choice.lead
    other_mode = choice.mode != facts.modes_from + guide.mode[choice.task]
    return float(guide.start[choice.task] + 0.5 * other_mode + 0.25 * stranger)
