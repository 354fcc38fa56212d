"""The links whose bounds depend on when running work will end: transfer lots, and finish to finish."""

import math
from collections.abc import Iterable

from cotakt.v1 import Link
from cotakt_models.defaults import quantity_of
from cotakt_models.instance.link_tables import SLIGHT
from cotakt_models.timing.durations import run_time, seconds_up
from cotakt_sim.world.fitting import stop_time
from cotakt_sim.world.things import NEVER, FloorLink, FloorTask, Lot, Windows


def tie(before: FloorTask, after: FloorTask, link: Link, hours: Windows | None = None) -> None:
    """Links two tasks, and counts the link among those that `after` waits for. `hours` count its gap."""
    lot, to_end = _lot(before, after, link) if link.transfer_quantity else None, link.kind == _TO_END
    from_start = link.kind == _FROM_START or lot is not None
    made = FloorLink(before, after, seconds_up(link.min_gap), from_start, link, to_end, lot, hours)
    after.ties.append(made)
    if link.kind != _UNORDERED:
        before.followers.append(made)
        after.unmet += not to_end
    if link.crews:
        before.partners.append((after, link.crews == Link.SAME))
        after.partners.append((before, link.crews == Link.SAME))


def relink(after: FloorTask, links: Iterable[tuple[FloorTask, Link]]) -> None:
    """Replaces the links into a task that has not begun, whose earlier tasks may have."""
    for old in after.ties:
        old.before.followers.remove(old)
        if old.link.crews:
            old.before.partners = [each for each in old.before.partners if each[0] is not after]
            after.partners = [each for each in after.partners if each[0] is not old.before]
    after.ties, after.unmet = [], 0
    for before, link in links:
        tie(before, after, link)
        if (attempt := before.attempt) and before.done and not after.ties[-1].from_start:
            after.ready_at, after.unmet = (
                max(after.ready_at, after.ties[-1].over(attempt.end)),
                after.unmet - 1,
            )
        elif before.attempts and after.ties[-1].from_start:
            after.unmet -= 1


_FROM_START, _TO_END, _UNORDERED = Link.START_TO_START, Link.FINISH_TO_FINISH, Link.UNORDERED


def _lot(before: FloorTask, after: FloorTask, link: Link) -> Lot | None:
    if link.transfer_quantity >= (quantity := quantity_of(before.pattern.task)):
        return None
    later = 1 - link.transfer_quantity / quantity
    run, next_run = (
        min(run_time(mode, quantity_of(task)) for mode in task.modes)
        for task in (before.pattern.task, after.pattern.task)
    )
    first = math.ceil(min(mode.standard for mode in before.pattern.ways) - later * run - SLIGHT)
    return Lot(first, math.floor(later * min(run, next_run) + SLIGHT))


def supplied_at(work: FloorTask, now: int) -> int:
    """When the task has its first transfer lots, and will not have to wait for the later ones."""
    time = 0
    for each in work.ties:
        if lot := each.lot:
            if not (attempt := each.before.attempt):
                return NEVER
            # Where it will yet stop or change hands, only the plan says when it ends.
            end = NEVER if attempt.order.way.is_divisible and stop_time(attempt, now) < NEVER else attempt.due
            if end >= NEVER and not (each.before.parts and (end := each.before.parts[-1].end) < NEVER):
                return NEVER
            first = 0 if each.before.pattern.started else attempt.start + lot.first
            time = max(time, max(first, end - lot.overlap) + each.gap)
    return min(time, NEVER)


def earliest_finish(work: FloorTask) -> int:
    """By the tasks that must finish first. NEVER while one of them has not."""
    ties = [each for each in work.ties if each.to_end]
    ends = (
        each.over(one.end) if (one := each.before.attempt) and each.before.done else NEVER for each in ties
    )
    return max(ends, default=0)
