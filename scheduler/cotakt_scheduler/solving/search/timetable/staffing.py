"""Chooses a task's mode, crew and holders by the gaps that they have."""

from cotakt_models.instance import NEVER, NONE, SAME
from cotakt_models.instance.timing import find
from cotakt_scheduler.solving.kernels import outlined
from cotakt_scheduler.solving.kernels.random_numbers import uniform
from cotakt_scheduler.solving.search.seating import (
    fill_anyhow,
    is_seated,
    seat_agent,
    seat_count,
    seats_alike,
    take_seat,
)
from cotakt_scheduler.solving.search.timetable.batches import next_room
from cotakt_scheduler.solving.search.timetable.drafts import begin_draft, fit, open_crew, set_use
from cotakt_scheduler.solving.search.timetable.lanes import rewind
from cotakt_scheduler.solving.search.timetable.offers import is_in_crew, pop_best, seat_best, try_member
from cotakt_scheduler.solving.search.timetable.parts.fitting import FREELY, LAID, fit_parts, try_parts
from cotakt_scheduler.solving.search.timetable.scores import UNSUITABLE
from cotakt_scheduler.solving.search.timetable.state import POINT, Timetable
from cotakt_scheduler.solving.search.timetable.supplies import supplies_from

MOST_ROUNDS = 6  # Of choosing each seat anew, from the time at which the others were found to be free.
MOST_CREWS = 4  # That are tried for a whole task, where each fits much later than its offers said.
FIRST_CREWS = 4  # That are tried for a task in parts, before the last one waits until it can be finished.


@outlined
def keeps_crew_links(table: Timetable, task: int, mode: int) -> bool:
    """Whether the crew being put together is as its links to placed tasks demand."""
    for row in range(table.graph.nodes[task].partners_from, table.graph.nodes[task].partners_to):
        partner, overlap = table.graph.partners[row], False
        if table.bookings[partner.other].placed:
            for seat in range(seat_count(table, mode)):
                overlap |= is_in_crew(table, partner.other, table.crew[seat].agent)
            if overlap != (partner.relation == SAME):
                return False
    return True


@outlined
def seat_partners(table: Timetable, task: int, mode: int) -> None:
    """Seats one agent from the crew of each placed task that this one must share an agent with."""
    for row in range(table.graph.nodes[task].partners_from, table.graph.nodes[task].partners_to):
        other = table.graph.partners[row].other
        if table.graph.partners[row].relation == SAME and table.bookings[other].placed:
            first = table.model.facts[other].visits_from
            for visit in range(first, first + table.bookings[other].seats):
                if seat_agent(table, mode, table.visits[visit].lane):
                    break


@outlined
def add_holders(table: Timetable, ready: int, guided: bool, noise: float) -> bool:
    """Adds a use for each hold in a lane that the draft opens with no seat. Returns whether it can."""
    draft, model = table.drafts[0], table.model
    for row in range(model.facts[draft.task].holds_from, model.facts[draft.task].holds_to):
        hold = model.task_holds[row]
        is_added = model.holds[hold].first != draft.task or model.holds[hold].bank != NONE
        for seat in range(draft.seats):
            is_added |= table.uses[seat].hold == hold
        if not is_added:
            lane, permit = model.holds[hold].lane, model.holds[hold].permit
            if lane == NONE:
                member = _best_holder(table, hold, ready, guided, noise)
                if member == NONE:
                    return False
                lane, permit = table.instance.members[member].key, table.instance.members[member].calendar
            set_use(table, table.uses[draft.uses], draft.task, lane, hold, POINT)
            table.uses[draft.uses].permit = permit
            draft.uses += 1
    return True


@outlined
def _best_holder(table: Timetable, hold: int, ready: int, guided: bool, noise: float) -> int:
    instance, draft, pool = table.instance, table.drafts[0], table.instance.holds[hold]
    kept = find(instance.members, pool.members_from, pool.members_to, table.guide.holder[hold])
    if guided and kept != NONE:
        return kept
    for place in range(pool.members_to - pool.members_from):
        agent = instance.members[pool.members_from + place].key
        set_use(table, table.uses[2 * table.model.most_uses], draft.task, agent, hold, POINT)
        score = try_member(table, draft.task, draft.mode, pool.members_from + place, ready, 0)[0]
        for row in range(draft.uses):
            score += UNSUITABLE * (table.uses[row].lane == agent)
        pinned = table.model.holds[hold].pinned
        score += UNSUITABLE * (pinned != NONE and pinned != agent) - (agent == pool.previous_agent)
        table.offers[place].score = score + noise * uniform(table.rng)
    place = pop_best(table, pool.members_to - pool.members_from)
    return NONE if place == NONE else int(pool.members_from + place)


@outlined
def draft_guided(table: Timetable, task: int, mode: int, ready: int) -> bool:
    """Drafts the task with the guide's crew, if it has a whole one that still suits."""
    instance, facts = table.instance, table.instance.tasks[task]
    if not open_crew(table, task, mode):
        return False
    for seat in range(seat_count(table, mode)):
        agent, pool = (
            table.guide.crew[facts.crew_from + seat],
            instance.seats[instance.modes[mode].seats_from + seat],
        )
        if agent == NONE:
            return False
        if not is_seated(table, mode, agent):
            member = find(instance.members, pool.members_from, pool.members_to, agent)
            if member != NONE and table.crew[seat].agent == NONE:
                take_seat(table, seat, member)
            elif not seat_agent(table, mode, agent):
                return False
    for seat in range(seat_count(table, mode)):
        if table.crew[seat].agent == NONE:
            return False
    if table.model.facts[task].has_partners and not keeps_crew_links(table, task, mode):
        return False
    begin_draft(table, task, mode)
    return len(table.held) == 0 or add_holders(table, ready, True, 0.0)


@outlined
def draft_best(table: Timetable, task: int, mode: int, ready: int, noise: float) -> bool:
    """Drafts and fits the task with the crew that looks best. Chance adds up to `noise` to a score.

    Each member offers a time at its own pace, and the crew works at the slowest. So a gap can be just too
    short, and would draw one task after another to the end of that agent's work. The crew is then chosen
    again from after that gap.
    """
    draft, since, best, soonest = table.drafts[0], ready, ready, NEVER
    for turn in range(MOST_CREWS):
        if not _staff_and_fit(table, task, mode, ready, since, noise):
            break
        if draft.start <= soonest:
            best, soonest = since, draft.start
        since = draft.offered + (int(max(1, draft.work)) << 2 * turn)
        is_last = turn == MOST_CREWS - 1 or not table.model.facts[task].has_choice
        if is_last or since >= soonest or draft.start <= draft.offered + table.model.typical_work:
            if draft.start == soonest:
                return True
            break
    return soonest < NEVER and _staff_and_fit(table, task, mode, ready, best, noise)


@outlined
def _staff_and_fit(table: Timetable, task: int, mode: int, ready: int, since: int, noise: float) -> bool:
    start = _staff(table, task, mode, since, noise, False)
    return start < NEVER and fit(table, start if start > since else ready)


@outlined
def draft_in_parts(table: Timetable, task: int, mode: int, ready: int, noise: float) -> bool:
    """As `draft_best`, but it may be in parts."""
    for _ in range(FIRST_CREWS):
        ready = _staff(table, task, mode, ready, noise, True)
        if ready >= NEVER or table.drafts[0].work == 0:
            return False
        ready = try_parts(table, ready, FREELY)
        if ready == LAID or ready >= NEVER:
            return ready == LAID
    return fit_parts(table, ready, FREELY)


@outlined
def _staff(table: Timetable, task: int, mode: int, ready: int, noise: float, splits: bool) -> int:
    """Returns the time from which to fit the draft, or NEVER if it has no crew."""
    draft = table.drafts[0]
    soonest = first = max(ready, table.floors[task].end - table.graph.least_work[mode])
    for _ in range(MOST_ROUNDS):
        draft.task, draft.mode, draft.splits, draft.parts = task, mode, splits, 0
        if not open_crew(table, task, mode):
            return NEVER
        if table.model.facts[task].has_partners:
            seat_partners(table, task, mode)
        seat, agreed = 0, NEVER
        while seat < seat_count(table, mode):
            end = seat + seats_alike(table.instance, mode, table.instance.modes[mode].seats_from + seat)
            soonest = seat_best(table, task, mode, seat, end, soonest, noise)
            seat, agreed = end, min(agreed, soonest)
        if not (fill_anyhow(table, mode) and keeps_crew_links(table, task, mode)):
            return NEVER
        begin_draft(table, task, mode)
        if (
            seat
            and table.model.facts[task].has_choice
            and not (splits and table.instance.tasks[task].interruptible)
        ):
            soonest = _resources_from(table, soonest)
        if soonest <= agreed or soonest >= NEVER:
            break
    draft.offered = soonest
    if not add_holders(table, min(soonest, NEVER), False, noise):
        return NEVER
    for seat in range(draft.seats if table.model.has_trade_offs and soonest < NEVER else 0):
        if table.uses[seat].stay and soonest > first:  # A fit would not wait until the agent can stay.
            return soonest
    return ready


@outlined
def _resources_from(table: Timetable, start: int) -> int:
    """A time from `start` before which the draft lacks a resource or a material, whoever does it."""
    draft = table.drafts[0]
    for row in range(draft.seats, draft.uses):
        rewind(table, table.uses[row], start)
        start = next_room(table, table.uses[row], draft.task, start, start + draft.work, draft.work)
    return supplies_from(table, start, start + draft.work) if draft.supplied and start < NEVER else start
