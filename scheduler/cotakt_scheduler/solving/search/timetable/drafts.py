"""Works out a task's booking: the lanes that its crew and mode use, and when they are all free."""

from cotakt_models.instance import ALWAYS, NEVER, NONE
from cotakt_models.instance.timing import factor, find, nearest_second, working_calendar
from cotakt_scheduler.solving.kernels import inlined, outlined
from cotakt_scheduler.solving.search.seating import (
    choice_cost,
    clear_crew,
    crew_work,
    is_seated,
    seat_count,
    seat_pinned,
    take_seat,
)
from cotakt_scheduler.solving.search.timetable.batches import next_room
from cotakt_scheduler.solving.search.timetable.calendars import fit_calendars, start_to_end_by
from cotakt_scheduler.solving.search.timetable.costs import set_times
from cotakt_scheduler.solving.search.timetable.journal import edit
from cotakt_scheduler.solving.search.timetable.lanes import link, rewind
from cotakt_scheduler.solving.search.timetable.parts.booked import part_width
from cotakt_scheduler.solving.search.timetable.prices import count_continuity, price_draft
from cotakt_scheduler.solving.search.timetable.profiles import first_room
from cotakt_scheduler.solving.search.timetable.state import POINT, UNLISTED, WORK, Record, Timetable
from cotakt_scheduler.solving.search.timetable.supplies import draw_supplies, has_totals, supplies_from
from cotakt_scheduler.solving.search.timetable.transitions.booking import transitions_from

LONGEST_WAIT = (1 << 31) - 1


@outlined
def open_crew(table: Timetable, task: int, mode: int) -> bool:
    """Starts a crew with the agents that holds and pins decide. Returns whether the mode can have one."""
    instance, first = table.instance, table.instance.modes[mode].seats_from
    clear_crew(table, mode)
    for seat in range(seat_count(table, mode) if len(table.held) else 0):
        row = instance.seats[first + seat]
        if row.hold != NONE and table.model.holds[row.hold].first != task:
            agent = table.held[row.hold].lane
            if agent == NONE or is_seated(table, mode, agent):
                return False
            take_seat(table, seat, find(instance.members, row.members_from, row.members_to, agent))
            table.crew[seat].permit, table.crew[seat].fixed = ALWAYS, True
    return not table.model.supplies.modes[mode].impossible and seat_pinned(table, task, mode)


@inlined
def set_use(table: Timetable, use: Record, task: int, lane: int, hold: int, kind: int) -> None:
    use.lane, use.hold, use.kind, use.permit, use.keep, use.span = lane, hold, kind, ALWAYS, 0, 0
    use.opens, use.floats = hold != NONE and table.model.holds[hold].first == task, False
    use.stay = use.slower = 0
    if use.opens and table.model.lanes[lane].exclusive:
        use.span = table.model.holds[hold].span


@inlined
def set_seat(table: Timetable, use: Record, task: int, seat: Record, agent: int, work: int) -> None:
    facts, lane = table.model.facts[task], table.model.lanes[agent]
    kind = WORK if work or facts.location != NONE else POINT if lane.holdable else UNLISTED
    set_use(table, use, task, agent, seat.hold, kind)
    if seat.members_from == facts.kept_pool and lane.exclusive and kind == WORK:
        _keep(table, use, facts.keep, facts.kept_for)
    if seat.members_from == facts.stay_pool:
        use.stay = facts.stay
    if use.opens and kind == WORK:
        use.stay = max(use.stay, table.model.holds[seat.hold].stay)
        if lane.exclusive:
            _keep(table, use, table.model.holds[seat.hold].keep, table.model.holds[seat.hold].kept_for)


@inlined
def _keep(table: Timetable, use: Record, least: int, task: int) -> None:
    """The agent must stay free for the work that follows, at its own pace."""
    slower = 0
    if task != NONE:
        standard = table.instance.modes[table.instance.tasks[task].modes_from].standard
        own = nearest_second(standard * factor(table.instance, task, int(use.lane)))
        slower = max(0, own - table.graph.nodes[task].least_work)
    use.keep, use.slower = max(use.keep, least + slower), max(use.slower, slower)


@inlined
def _add_permit(table: Timetable, calendar: int) -> None:
    if calendar != ALWAYS:
        table.permits[table.drafts[0].permits] = calendar
        table.drafts[0].permits += 1


@inlined
def _add_hours(table: Timetable, calendar: int) -> None:
    if calendar != ALWAYS and table.drafts[0].work:
        table.crew_calendars[table.drafts[0].calendars] = calendar
        table.drafts[0].calendars += 1


@outlined
def list_calendars(table: Timetable) -> None:
    """The hours of the draft's crew and resources, and its permits: certificates, and downtime.

    What is needed only for parts has no permit among them.
    """
    instance, draft = table.instance, table.drafts[0]
    draft.calendars = draft.permits = 0
    for seat in range(draft.seats):
        _add_hours(table, working_calendar(instance, int(table.uses[seat].lane), int(draft.mode)))
        if not table.uses[seat].floats:
            _add_permit(table, table.uses[seat].permit)
    if table.model.supplies.modes[draft.mode].lists_claims and draft.work:
        for row in range(instance.modes[draft.mode].claims_from, instance.modes[draft.mode].claims_to):
            resource = instance.resources[instance.claims[row].resource]
            _add_hours(table, resource.hours)
            if not (draft.splits and instance.tasks[draft.task].interruptible):
                _add_permit(table, resource.calendar)


@outlined
def _add_resource_lanes(table: Timetable) -> None:
    instance, draft = table.instance, table.drafts[0]
    for row in range(instance.modes[draft.mode].claims_from, instance.modes[draft.mode].claims_to):
        resource = instance.claims[row].resource
        if table.model.supplies.resources[resource].in_lane:
            set_use(table, table.uses[draft.uses], draft.task, len(instance.agents) + resource, NONE, WORK)
            draft.uses += 1


@outlined
def begin_draft(table: Timetable, task: int, mode: int) -> None:
    """With the crew that has been put together, but not yet the holds that it opens with no seat."""
    draft, needs, first = (
        table.drafts[0],
        table.model.supplies.modes[mode],
        table.instance.modes[mode].seats_from,
    )
    draft.task, draft.mode, draft.work = task, mode, crew_work(table, task, mode)
    draft.seats = draft.uses = seat_count(table, mode)
    draft.splits, draft.parts = False, 0
    draft.choice_cost = choice_cost(table, task, mode, draft.work)
    draft.supplied = (
        needs.demands_from < needs.demands_to or needs.draws_from < needs.draws_to or len(table.strains) > 0
    )
    for seat in range(draft.seats):
        use, taken = table.uses[seat], table.crew[seat]
        set_seat(table, use, task, table.instance.seats[first + seat], taken.agent, draft.work)
        use.permit = taken.permit
    if needs.lists_claims and draft.work:
        _add_resource_lanes(table)
    if len(table.windows) > 1:
        list_calendars(table)


@outlined
def fit(table: Timetable, ready: int) -> bool:
    """Times the draft, whole, as early from `ready` as all that it needs is free. Returns whether it can."""
    fits = _fit(table, ready)
    if fits and table.model.has_trade_offs:
        price_draft(table)
    return fits


@inlined
def _fit(table: Timetable, ready: int) -> bool:
    draft = table.drafts[0]
    task, work, later = draft.task, draft.work, ready
    if table.floors[task].end > ready + work:
        later = start_to_end_by(table, ready, table.floors[task].end)
    draft.ready = later
    for row in range(draft.uses):
        if table.uses[row].kind != UNLISTED:
            rewind(table, table.uses[row], later)
    table.counters.effort += 1
    needs = table.model.supplies.modes[draft.mode]
    if needs.has_one_need and draft.uses + draft.permits + draft.calendars == 0 and not len(table.held):
        demand = table.model.supplies.demands[needs.demands_from]
        draft.start = first_room(table, demand.bank, demand.need, later, work) if work else later
        draft.end = draft.start + work
        return bool(draft.end < NEVER and has_totals(table, draft.mode))
    while later < NEVER:
        start, end = (
            fit_calendars(table, later) if draft.calendars or draft.permits else (later, later + work)
        )
        later = start
        for row in range(draft.uses if start < NEVER else 0):
            if later == start and table.uses[row].kind != UNLISTED:
                later = next_room(table, table.uses[row], task, start, end, work)
        if later == start and draft.supplied and start < NEVER:
            later = supplies_from(table, start, end)
        if later == start and table.model.facts[task].holds_from < table.model.facts[task].holds_to:
            later = room_for_holds(table, task, start)
        if later == start and end < NEVER and table.model.has_transitions:
            later = transitions_from(table, 0, draft.uses, task, draft.mode, (start, end, int(work)), True)
        if later == start and end < NEVER:
            draft.start, draft.end = start, end
            return True
        later = NEVER if later == start else later
    return False


@outlined
def room_for_holds(table: Timetable, task: int, start: int) -> int:
    """The first time from which the shared resources that the task begins to hold are free for a while."""
    for row in range(table.model.facts[task].holds_from, table.model.facts[task].holds_to):
        hold = table.model.holds[table.model.task_holds[row]]
        if hold.first == task and hold.impossible:
            return NEVER
        if hold.first == task and hold.bank != NONE and hold.span:
            start = first_room(table, hold.bank, hold.need, min(start, NEVER), hold.span)
    return start


@outlined
def copy_draft(table: Timetable, source: int, target: int) -> None:
    table.drafts[target] = table.drafts[source]
    for row in range(table.drafts[source].uses):
        table.uses[target * table.model.most_uses + row] = table.uses[source * table.model.most_uses + row]
    most = table.model.most_pieces
    for row in range(table.drafts[source].parts * max(1, table.drafts[source].uses)):
        table.pieces[target * most + row] = table.pieces[source * most + row]


@outlined
def book(table: Timetable) -> None:
    """Enters the draft. The holds that it opens last no longer than its visits yet.

    If it has parts, they have been entered already.
    """
    draft = table.drafts[0]
    booking, first = edit(table, table.bookings[draft.task]), table.model.facts[draft.task].visits_from
    booking.mode, booking.work, booking.seats, booking.uses = draft.mode, draft.work, draft.seats, draft.uses
    booking.placed, booking.restricted, booking.supplied = (
        True,
        draft.calendars + draft.permits > 0,
        draft.supplied,
    )
    booking.uses += draft.parts * max(1, draft.uses)
    booking.wait, booking.choice_cost = (
        min(draft.start - draft.ready, LONGEST_WAIT),
        draft.choice_cost + draft.spent,
    )
    table.totals.cost += booking.choice_cost
    set_times(table, draft.task, draft.start, draft.end)
    for row in range(draft.uses):
        use, visit = table.uses[row], edit(table, table.visits[first + row])
        visit.start, visit.end = draft.start, draft.end if use.kind == WORK else draft.start
        visit.task, visit.lane, visit.hold, visit.permit = draft.task, use.lane, use.hold, use.permit
        visit.kind, visit.opens, visit.is_part = use.kind, use.opens, False
        if visit.kind != UNLISTED:
            link(table, first + row, use.cursor)
        if use.opens:
            held = edit(table, table.held[use.hold])
            held.lane, held.head, held.tail, held.permit = use.lane, first + row, first + row, use.permit
    if draft.supplied:
        draw_supplies(table, draft.task, 1)
    if table.instance.weights.imbalance:
        count_workload(table, draft.task, 1)
    if len(table.model.peers):
        count_continuity(table, draft.task, 1)


@outlined
def count_workload(table: Timetable, task: int, sign: int) -> None:
    booking, first = table.bookings[task], table.model.facts[task].visits_from
    width = part_width(table, task)
    for seat in range(0 if width else booking.seats):
        edit(table, table.workloads[table.visits[first + seat].lane]).amount += sign * booking.work
    for part in range(first + width, first + booking.uses if width else 0, max(1, width)):
        for visit in range(part, part + booking.seats):
            length = table.visits[visit].end - table.visits[visit].start
            edit(table, table.workloads[table.visits[visit].lane]).amount += sign * length
