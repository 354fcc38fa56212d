"""Scores the choices for one task, in seconds: about when it would end, and what it takes from other work."""

from cotakt_scheduler.solving.kernels import inlined, outlined
from cotakt_scheduler.solving.search.timetable.batches import batch_use, joins
from cotakt_scheduler.solving.search.timetable.costs import excess
from cotakt_scheduler.solving.search.timetable.lanes import added_setups
from cotakt_scheduler.solving.search.timetable.prices import seat_change_cost, time_off, wage
from cotakt_scheduler.solving.search.timetable.state import UNLISTED, Record, Timetable
from cotakt_scheduler.solving.search.timetable.supplies import shortage

UNSUITABLE = 1e9  # Added to the score of a choice that would leave another task with no crew or material.
ENOUGH_OFFERS = 4  # Members of a pool who are free at once, after whom the rest are passed over.
# These are in typical tasks' lengths.
LONGEST_IDLE = 2  # A longer gap is of use to other work.
SPLIT_PRICE = 0.15  # Of each further part, and each change of hands.
OVERTIME_PRICE = 0.1  # Of each second of it, even where it is free.


@inlined
def split_price(table: Timetable) -> float:
    return float(SPLIT_PRICE * table.model.typical_work * (1 + table.settings.aversion))


@inlined
def use_score(table: Timetable, use: Record, task: int, start: int, work: int) -> float:
    """What taking this lane's time counts for, beside the end that it gives the task."""
    settings, weights = table.settings, table.instance.weights
    if use.kind == UNLISTED or use.lane >= len(table.workloads):
        return 0.0
    trip, change = added_setups(table, use, use.cursor, task)
    idle = min(start - max(0, table.visits[use.cursor].end), LONGEST_IDLE * table.model.typical_work)
    used = settings.work_weight * (work + use.slower) + settings.setup_weight * (trip + change)
    score = table.model.lanes[use.lane].price * (used + settings.idle_weight * idle) + use.slower
    score += weights.travel * trip / settings.slope
    if weights.imbalance and table.instance.agents[use.lane].human:
        score += weights.imbalance * table.workloads[use.lane].amount / settings.slope / len(table.workloads)
    return float(score)


@inlined
def _money_score(table: Timetable, spent: float, overtime: int) -> float:
    settings = table.settings
    return float(
        settings.thrift * spent / settings.slope + OVERTIME_PRICE * (1 + settings.aversion) * overtime
    )


@outlined
def wage_score(table: Timetable, agent: int, mode: int, start: int, end: int) -> float:
    """For unbroken work."""
    overtime = time_off(table, agent, start, end) if table.instance.modes[mode].overtime else 0
    return _money_score(table, wage(table, agent, end - start, overtime), overtime)


@outlined
def urgency(table: Timetable, task: int, start: int, end: int) -> float:
    """What being late counts for, so that a saving is not bought with a due time or a hard limit."""
    node, settings = table.graph.nodes[task], table.settings
    missed = max(excess(table, task, start, end), min(start, end - node.least_work) - node.last_start)
    late = table.model.facts[task].job_rate * max(0.0, end - node.least_work - node.due_start)
    return float(min(0.1 * UNSUITABLE, (late + settings.late_weight * missed) / settings.slope))


@outlined
def draft_score(table: Timetable) -> float:
    draft, settings = table.drafts[0], table.settings
    burden = settings.burden_weight * table.model.supplies.modes[draft.mode].burden * draft.work
    score = draft.end + burden + draft.choice_cost / settings.slope
    for row in range(draft.uses):
        score += use_score(table, table.uses[row], draft.task, draft.start, draft.work)
    if len(table.reserves):
        score += UNSUITABLE * shortage(table, draft.task, draft.mode)
    return float(score + _trade_offs(table) if table.model.has_trade_offs else score)


@outlined
def _trade_offs(table: Timetable) -> float:
    draft, first = table.drafts[0], table.instance.modes[table.drafts[0].mode].seats_from
    score = _money_score(table, draft.spent, draft.overtime) + urgency(
        table, draft.task, draft.start, draft.end
    )
    for seat in range(draft.seats if len(table.model.peers) else 0):
        name = table.instance.seats[first + seat].name
        score += seat_change_cost(table, draft.task, name, table.uses[seat].lane) / table.settings.slope
    draft.foreseen = 0.0
    for seat in range(draft.seats):
        use = table.uses[seat]
        overtime = time_off(table, use.lane, draft.end, draft.end + use.stay) if use.stay else 0
        draft.foreseen += _money_score(table, wage(table, use.lane, 0, overtime), overtime)
    score += draft.foreseen
    if draft.parts:
        score += draft.parts_score + (draft.parts - 1) * split_price(table)
    if table.model.supplies.modes[draft.mode].is_batched and draft.work:
        score += table.settings.patience * draft.work * (not joins(table, table.uses[batch_use(table)]))
    return float(score)
