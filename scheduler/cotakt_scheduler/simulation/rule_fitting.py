"""What a dispatch rule does about parts, overtime, batches, setters and links to the end of a task."""

import math
from collections.abc import Iterator
from dataclasses import replace

from cotakt_models.defaults import MOST_PARTS
from cotakt_models.dispatch import Tail
from cotakt_models.objective import with_default
from cotakt_models.timing.windows import earliest_fit, intersection, merged, total_length, within
from cotakt_sim.world import fitting
from cotakt_sim.world.floor import Floor
from cotakt_sim.world.things import NEVER, FloorTask, Order, Seat, Worker

HOUR = 3600
# No part is begun for less than this many seconds or this share of what is left, whichever is shorter.
LEAST_PART, LEAST_SHARE = 600, 0.25


def variants(floor: Floor, order: Order, tail: Tail) -> Iterator[Order]:
    """The order whole or in parts, with overtime or without, the best first."""
    work, forms = order.work, [False]
    if work.attempt:
        forms = [True]
    elif order.way.is_divisible:
        is_free_to_stop = work.pattern.may_stop and work.pattern.most_parts == MOST_PARTS
        forms = [True, False] if is_free_to_stop else [False, True]
    for overtime in [True, False] if _overtime_pays(floor, order, tail) else [False]:
        for in_parts in forms:
            yield replace(order, in_parts=in_parts, overtime=overtime)


def earliest(floor: Floor, order: Order, start: int) -> int:
    """`start` if the order is worth giving for then. Otherwise when it may be, or NEVER if unknown."""
    if not (_has_setters(floor, order) and _fits_batches(floor, order)):
        return NEVER
    time = floor.not_before(order, start)
    if time == start and fitting.is_part(order) and not _is_a_sound_part(order, start):
        end = start + math.ceil(_least_part(order))
        rested = [w.rest.earliest(start, floor.lead(w, order.work), end) for w in order.crew if w.rest]
        return max(rested) if max(rested, default=start) > start else NEVER
    for tie in order.work.ties:
        if tie.to_end:
            if not (before := tie.before.attempt):
                return NEVER
            # Whether it is expected too soon or too late, the end is known once it has come.
            end = before.end if tie.before.done else max(before.expected_end, floor.now + 1)
            time = max(time, start + tie.over(end) - fitting.expected_end(order, start))
    return time if time < NEVER // 2 else NEVER


def load_with_batch(floor: Floor, order: Order) -> None:
    """Has the order and those that are already given for its batch wait for one another."""
    batch = [*_loading(floor, order), order]
    for each in batch:
        each.mates = batch


def usual_agents(work: FloorTask, seat: Seat) -> set[Worker]:
    """Those who had the seat in the tasks whose links ask to keep it."""
    attempts = [tie.before.attempt for tie in work.ties if tie.link.seat == seat.name]
    return {worker for each in attempts if each and (worker := each.order.in_seat(seat.name))}


def _loading(floor: Floor, order: Order) -> list[Order]:
    stocks = set(order.way.batches)
    return [each for each in floor.next_orders if each is not order and stocks.intersection(each.way.batches)]


def _fits_batches(floor: Floor, order: Order) -> bool:
    """Only work that takes as long is loaded together."""
    if not order.way.batches:
        return True
    if not all(floor.may_join(stock, order.work) for stock in order.way.batches):
        return False
    others = _loading(floor, order)
    others += [each.order for stock in order.way.batches if stock.held for each in stock.cycle]
    start = max([order.start, *(each.start for each in others)])
    return all(
        each.work.type == order.work.type
        and each.way.batches == order.way.batches
        and round(each.seconds) == round(order.seconds)
        and (each.work.attempt.expected_end if each.work.attempt else fitting.expected_end(each, start))
        == fitting.expected_end(order, start)
        for each in others
    )


def _has_setters(floor: Floor, order: Order) -> bool:
    """Whether someone is at work for each set-up that it needs, busy or not."""
    return all(
        any(each.until and not each.outages for each in floor.layout.setters(worker))
        for worker in order.crew
        if worker.agent.setter and order.way.attended and floor.way(worker, order.work)[1]
    )


def _least_part(order: Order) -> float:
    return max(order.seconds / fitting.parts_left(order), min(LEAST_PART, LEAST_SHARE * order.seconds))


def _is_a_sound_part(order: Order, start: int) -> bool:
    """It does its share of the work, and if the work cannot stop, someone will be there to take over."""
    if order.work.pattern.may_stop:
        return fitting.part_limit(order, start) - start >= _least_part(order)
    end = start + math.ceil(order.seconds)
    seats = [seat for seat in order.way.seats if seat.handover]
    rotas = [merged(w for each in seat.candidates for w in within(each.hours, start, end)) for seat in seats]
    is_covered = total_length(intersection(rotas, start, end)) == end - start
    return fitting.part_limit(order, start) > start and (is_covered or order.work.attempt is not None)


def _overtime_pays(floor: Floor, order: Order, tail: Tail) -> bool:
    """Whether it saves a deadline, or more lateness than it costs."""
    if not (order.way.standard and any(each.offered for each in order.crew)):
        return False
    work, seconds = order.work, max(1, round(order.seconds))
    may_stop = work.pattern.pausable or (work.pattern.interruptible and order.way.is_divisible)
    own, offered = (
        [each.hours for each in replace(order, overtime=flag).calendars()] for flag in (False, True)
    )
    (_, usual), (start, end) = (earliest_fit(each, order.start, seconds, may_stop) for each in (own, offered))
    if usual <= end or usual > min(work.deadline, NEVER - 1):
        return end < usual
    worked, latest = intersection(offered, start, end), tail.latest_start + tail.length
    premium = sum(
        each.agent.overtime.hourly_premium
        / HOUR
        * (last - first - total_length(within(each.hours, first, last)))
        for first, last in worked
        for each in order.crew
    )
    objective = with_default(floor.layout.site.objective)
    saved = max(0, usual - latest) - max(0, end - latest)
    return objective.tardiness * tail.weight * saved > objective.money * premium
