"""Lists a task's legal choices, and scores them with the policy head."""

import math

import numpy as np

from cotakt_models.instance import NEVER, NONE
from cotakt_models.planning.architecture import CHOICE_FEATURES, MOST_CORRECTION, WIDTH
from cotakt_scheduler.solving.gnn.choice_features import write_features, write_relative_features
from cotakt_scheduler.solving.gnn.contention import expect_followers
from cotakt_scheduler.solving.gnn.policy_state import LEADS, PolicyState
from cotakt_scheduler.solving.kernels import kernel
from cotakt_scheduler.solving.kernels.random_numbers import uniform
from cotakt_scheduler.solving.kernels.vectors import add_product
from cotakt_scheduler.solving.search.general.dispatch_rule import (
    append,
    link_ready,
    member_score,
    staff,
    undo_append,
)
from cotakt_scheduler.solving.search.general.lanes import free_from
from cotakt_scheduler.solving.search.general.state import SearchState

# In typical tasks' lengths: how much worse than the best so far a mode's end, or an agent's score, may look.
MODE_MARGIN, LEAD_MARGIN = 2.0, 1.2
LOSS_PENALTY = 1e12  # Added to the key of a choice that loses the task.


@kernel
def score_task(search: SearchState, policy: PolicyState, task: int, position: int) -> float:
    """Returns the lowest key of a task's choices, and records the decision's best. Samples by Gumbel-max."""
    status, first = policy.status, policy.status.logged
    end = _list_choices(search, policy, task, position, first)
    write_relative_features(search, policy, task, first, end)
    kept, lowest = end <= status.log_room, math.inf
    for row in range(first, end):
        choice = policy.log.choices[row]
        start = (choice.start + search.graph.bias[task]) / policy.forecast.typical
        choice.key = start + _correction(policy, row) + LOSS_PENALTY * choice.lost
        lowest, draw = min(lowest, choice.key), choice.key
        if status.imitating:
            draw = _distance_from_guide(search, policy, row)
        elif status.temperature:
            draw += status.temperature * math.log(-math.log(uniform(search.rng)))
        if draw < status.best_draw:
            status.best_draw, status.best_row = draw, row if kept else NONE
            status.best_task, status.best_mode, status.best_lead = task, choice.mode, choice.lead
    status.best_key, status.scored = min(status.best_key, lowest), status.scored + end - first
    status.logged = end if kept else first
    return lowest


@kernel
def _list_choices(search: SearchState, policy: PolicyState, task: int, position: int, row: int) -> int:
    facts, ready, first_end = search.instance.tasks[task], link_ready(search, task), NEVER
    for mode in range(facts.modes_from, facts.modes_to):
        if ready + search.graph.least_work[mode] > first_end + MODE_MARGIN * policy.forecast.typical:
            continue
        for index in range(_find_leads(search, policy, task, mode, ready)):
            lead = policy.leads[index].agent
            if not staff(search, policy.context, task, mode, ready, False, lead):
                continue
            append(search, task, mode, position)
            state, choice = search.states[task], policy.log.choices[row]
            choice.start, choice.end, choice.lost, choice.made = state.start, state.end, state.lost, False
            choice.task, choice.mode, choice.lead, choice.decision = task, mode, lead, policy.status.decisions
            write_features(search, policy, row, ready)
            first_end, row = first_end if state.lost else min(first_end, state.end), row + 1
            undo_append(search, task)
    expect_followers(search, policy, task, first_end)
    return row


@kernel
def _find_leads(search: SearchState, policy: PolicyState, task: int, mode: int, ready: int) -> int:
    """Lists the rule's best agents for the mode's first seat with a choice. Returns how many."""
    instance, leads, mode_row = search.instance, policy.leads, search.instance.modes[mode]
    seat = mode_row.seats_from
    while (
        seat < mode_row.seats_to and instance.seats[seat].members_to - instance.seats[seat].members_from < 2
    ):
        seat += 1
    if seat == mode_row.seats_to:
        alone = (
            mode_row.seats_from < mode_row.seats_to
            and instance.seats[seat - 1].members_from < instance.seats[seat - 1].members_to
        )
        leads[0].agent = instance.members[instance.seats[seat - 1].members_from].key if alone else NONE
        return 1
    count, cut_off = 0, math.inf
    for member in range(instance.seats[seat].members_from, instance.seats[seat].members_to):
        agent = instance.members[member].key
        if max(ready, free_from(search, agent)) >= cut_off:
            continue
        score = member_score(search, policy.context.rule, task, mode, member, ready)
        if score >= cut_off:
            continue
        count = place = min(count + 1, LEADS)
        while place > 1 and leads[place - 2].score > score:
            leads[place - 1] = leads[place - 2]
            place -= 1
        leads[place - 1].score, leads[place - 1].agent = score, agent
        cut_off = leads[0].score + LEAD_MARGIN * policy.forecast.typical
        cut_off = min(cut_off, leads[LEADS - 1].score) if count == LEADS else cut_off
    while leads[count - 1].score > cut_off:
        count -= 1
    return count


@kernel
def _correction(policy: PolicyState, row: int) -> float:
    """The head's forward pass for the choice in a log row."""
    head, hidden, features, choice = policy.head, policy.hidden, policy.log.features, policy.log.choices[row]
    mode, agent, zero = choice.mode * WIDTH, (choice.lead + 1) * WIDTH, np.float32(0)
    for unit in range(len(head.first_bias)):
        hidden[unit] = (
            head.first_bias[unit]
            + policy.mode_embeddings[mode + unit]
            + policy.agent_embeddings[agent + unit]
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
def _distance_from_guide(search: SearchState, policy: PolicyState, row: int) -> float:
    """The key for imitation: lowest for the guide's next task, in its mode, led by one of its crew."""
    choice, guide = policy.log.choices[row], policy.context.guide
    facts, other_lead = search.instance.tasks[choice.task], True
    for seat in range(facts.crew_from, facts.crew_to):
        other_lead &= guide.crew[seat] != choice.lead
    other_mode = choice.mode != facts.modes_from + guide.mode[choice.task]
    return float(guide.start[choice.task] + 0.5 * other_mode + 0.25 * other_lead)
