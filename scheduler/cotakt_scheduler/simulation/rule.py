"""The baseline: a supervisor who sees the whole floor, and gives free agents the first ready task."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from cotakt.v1 import DispatchRule
from cotakt_sim.world.floor import Floor
from cotakt_sim.world.mail import Mail
from cotakt_sim.world.things import NEVER, Order, Seat, Stock, Way, Work, Worker

LOOK_AHEAD = 2.0  # In mean task lengths: the slack over which the apparent tardiness cost fades.
EARLY_IN_SHIFT = 3600  # Seconds. What does not fit a shift then never will.
MOST_CREWS_TRIED = 200


class _Outlook(NamedTuple):
    """Of a task and all that follows it, by standard times."""

    length: float
    work_left: float
    due: float
    latest_start: float
    weight: float


_PRIORITIES: dict[int, Callable[[Work, _Outlook], Any]] = {
    DispatchRule.FIRST_COME: lambda work, it: (work.release, it.latest_start),
    DispatchRule.EARLIEST_DUE: lambda work, it: (it.due, -it.work_left),
    DispatchRule.LEAST_SLACK: lambda work, it: (it.latest_start, -it.work_left),
    DispatchRule.SHORTEST: lambda work, it: it.length / it.weight,
    DispatchRule.LEAST_WORK_LEFT: lambda work, it: it.work_left / it.weight,
    DispatchRule.MOST_WORK_LEFT: lambda work, it: -it.work_left,
    DispatchRule.TRIAGE: lambda work, it: (-it.weight, it.latest_start),
    DispatchRule.TARDINESS_COST: lambda work, it: math.log(max(it.length, 1) / it.weight),
}


class RulePolicy:
    def __init__(self, rule: DispatchRule) -> None:
        self._priority, self._crew, self._margin = rule.priority, rule.crew, rule.margin
        self._lean = rule.way in (DispatchRule.LEANEST, DispatchRule.ONLY_LEANEST)
        self._choosy = rule.way in (DispatchRule.ONLY_QUICKEST, DispatchRule.ONLY_LEANEST)
        self._outlooks: dict[Work, _Outlook] = {}
        self._ranks: dict[Work, Any] = {}
        self._ways: dict[int, list[Way]] = {}
        self._standing: list[Order] = []
        self._upsets, self._total_length = 0, 0.0

    def direct(self, floor: Floor, mail: Mail) -> float:
        if len(self._ranks) < len(floor.known):
            self._look_over(floor.known[len(self._ranks) :])
        if self._upsets != floor.upsets:
            self._upsets, self._standing = floor.upsets, []
            floor.replace_orders()
        # The bit past the last worker's is had only by tasks that need nobody.
        free = floor.idle & ~floor.spoken_for | 1 << len(floor.workers)
        able = [work for work in floor.ready if not work.order and work.pattern.bits & free]
        if len(able) > 1:
            able.sort(key=self._rank_at(floor.now))
        for work in able:
            if work.pattern.bits & free and (order := self._order(floor, work, free)):
                floor.assign(order)
                free &= ~floor.spoken_for
                if order.way.claims:
                    self._standing.append(order)
        return math.inf

    def _look_over(self, works: list[Work]) -> None:
        rank = _PRIORITIES[self._priority]
        for work in reversed(works):
            key = id(work.pattern)
            if key not in self._ways:
                self._ways[key] = sorted(work.pattern.ways, key=_people_time if self._lean else _time)
            length, after, weight = self._ways[key][0].standard, 0.0, max(work.weight, 1e-9)
            limit = work.pattern.task.deadline.seconds or NEVER
            due = latest_end = float(min(work.due, limit))
            for tie in work.followers:
                later = self._outlooks[tie.after]
                after, weight = max(after, tie.gap + later.work_left), max(weight, later.weight)
                due, latest_end = min(due, later.due), min(latest_end, later.latest_start - tie.gap)
            outlook = self._outlooks[work] = _Outlook(
                length, length + after, due, latest_end - length, weight
            )
            self._ranks[work] = rank(work, outlook)
            self._total_length += length

    def _rank_at(self, now: int) -> Callable[[Work], Any]:
        if self._priority != DispatchRule.TARDINESS_COST:
            return self._ranks.__getitem__
        scale = LOOK_AHEAD * max(1.0, self._total_length / len(self._ranks))
        return lambda work: (
            self._ranks[work] + min(1e3, max(0.0, self._outlooks[work].latest_start - now) / scale)
        )

    def _order(self, floor: Floor, work: Work, free: int) -> Order | None:
        for way in self._ways[id(work.pattern)]:
            if not way.claims or self._has_resources(way):
                for crew in self._crews(floor, work, way, free if way.standard else -1):
                    seconds = way.standard * max(map(work.stated_factor, crew), default=1.0)
                    start = floor.now + max([floor.setup(worker, work) for worker in crew], default=0)
                    order = Order(work, way, crew, seconds, start)
                    if floor.permits(order, start) and self._is_wise(order):
                        return order
            if self._choosy and _is_worth_waiting_for(way, floor.now):
                break
        return None

    def _has_resources(self, way: Way) -> bool:
        """What is promised to crews that are still on their way counts as held."""
        self._standing = [order for order in self._standing if not order.work.attempt]
        promised = Counter[Stock]()
        for order in self._standing:
            promised.update(dict(order.way.claims))
        return all(stock.held + promised[stock] + amount <= stock.capacity for stock, amount in way.claims)

    def _crews(self, floor: Floor, work: Work, way: Way, free: int) -> Iterator[tuple[Worker, ...]]:
        """The best first."""
        choices = []
        for seat in way.seats:
            if not seat.bits & free:
                return
            able = [worker for worker in seat.candidates if worker.bit & free]
            choices.append(sorted(able, key=self._preference(floor, work)) if len(able) > 1 else able)
        yield from (crew for crew, _ in zip(_seatings(choices), range(MOST_CREWS_TRIED), strict=False))

    def _preference(self, floor: Floor, work: Work) -> Callable[[Worker], Any]:
        """Those who are pinned come first, and stated paces settle ties."""

        def merit(worker: Worker) -> float:
            if self._crew == DispatchRule.NEAREST:
                return floor.setup(worker, work)
            if self._crew == DispatchRule.SPECIALIST:
                return len(worker.agent.skills) + len(worker.certificates)
            return (
                worker.free_since if self._crew == DispatchRule.LONGEST_FREE else -worker.practice[work.type]
            )

        pinned = work.pattern.pinned
        return lambda worker: (worker.name not in pinned, merit(worker), work.stated_factor(worker))

    def _is_wise(self, order: Order) -> bool:
        work = order.work
        if work.pattern.pinned and not work.pattern.pinned <= {worker.name for worker in order.crew}:
            return False
        for worker in order.crew if work.pattern.pausable else ():
            began, ends = worker.shift
            if order.start + self._margin * order.seconds > ends and order.start > began + EARLY_IN_SHIFT:
                return False
        return all(_leaves_a_crew(order, other, shared) for other, shared in work.partners)


def _time(way: Way) -> float:
    return way.standard


def _people_time(way: Way) -> tuple[float, float]:
    return way.standard * sum(
        not all(each.robot for each in seat.candidates) for seat in way.seats
    ), way.standard


def _is_worth_waiting_for(way: Way, now: int) -> bool:
    def is_staffed(seat: Seat) -> bool:
        return any(worker.until > now + way.standard and not worker.outages for worker in seat.candidates)

    return all(map(is_staffed, way.seats))


def _seatings(
    choices: Sequence[Sequence[Worker]], seated: tuple[Worker, ...] = ()
) -> Iterator[tuple[Worker, ...]]:
    if len(seated) == len(choices):
        yield seated
    elif seated or len(choices) == 1 or len({worker for able in choices for worker in able}) >= len(choices):
        for worker in choices[len(seated)]:
            if worker not in seated:
                yield from _seatings(choices, (*seated, worker))


def _leaves_a_crew(order: Order, other: Work, shared: bool) -> bool:
    """Whether a linked task can still be given a crew that keeps the link."""
    if other.attempt:
        return True
    crew = sum(worker.bit for worker in order.crew)
    if other.order:
        return any(worker.bit & crew for worker in other.order.crew) == shared
    if shared:
        return bool(other.pattern.bits & crew)
    return any(all(seat.bits & ~crew for seat in way.seats) for way in other.pattern.ways)
