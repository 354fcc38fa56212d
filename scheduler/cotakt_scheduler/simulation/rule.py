"""The baseline policy: a dispatch rule that sees the whole floor, and gives ready tasks to free agents."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from cotakt.v1 import DispatchRule
from cotakt_models.dispatch import Tail
from cotakt_models.objective import with_default
from cotakt_scheduler.simulation import rule_fitting
from cotakt_scheduler.simulation.deadlock import Banker, candidates, returns_of, within_holds
from cotakt_scheduler.simulation.rationing import Rationing
from cotakt_scheduler.simulation.rule_choices import held_until, is_better_skipped
from cotakt_scheduler.simulation.rule_limits import HardLimits
from cotakt_scheduler.simulation.rule_paces import StatedPaces, is_wasteful, quicker_agent
from cotakt_sim.world.floor import Floor
from cotakt_sim.world.mail import Mail
from cotakt_sim.world.things import NEVER, Execution, FloorMode, FloorTask, Order, Pattern, Worker

LOOK_AHEAD = 2.0  # In mean task lengths: the slack over which the apparent tardiness cost fades.
MOST_SLACK = 1000  # In those units. Any more counts the same as no due time.
EARLY_IN_SHIFT = 3600  # Seconds. A task that starts this early need not fit the shift.
MOST_CREWS_TRIED, MOST_HOLDERS_TRIED = 200, 8
STANDSTILL = 7 * 86_400


_PRIORITIES: dict[int, Callable[[FloorTask, Tail], Any]] = {
    DispatchRule.FIRST_COME: lambda work, tail: (work.release, tail.latest_start),
    DispatchRule.EARLIEST_DUE: lambda work, tail: (tail.due, -tail.work_left),
    DispatchRule.LEAST_SLACK: lambda work, tail: (tail.latest_start, -tail.work_left),
    DispatchRule.SHORTEST: lambda work, tail: tail.length / tail.weight,
    DispatchRule.LEAST_WORK_LEFT: lambda work, tail: tail.work_left / tail.weight,
    DispatchRule.MOST_WORK_LEFT: lambda work, tail: -tail.work_left,
    DispatchRule.TRIAGE: lambda work, tail: (-tail.weight, tail.latest_start),
    DispatchRule.TARDINESS_COST: lambda work, tail: math.log(max(tail.length, 1) / tail.weight),
    DispatchRule.LONGEST_WAITING: lambda work, tail: 0,
    DispatchRule.WEIGHT_THEN_WAITING: lambda work, tail: -tail.weight,
}
_CREW_KEYS: dict[int, Callable[[Floor, FloorTask, Worker], float]] = {
    DispatchRule.NEAREST: lambda floor, work, worker: floor.setup(worker, work),
    DispatchRule.SPECIALIST: lambda floor, work, worker: worker.skill_count,
    DispatchRule.MOST_PRACTISED: lambda floor, work, worker: -worker.practice[work.type],
    DispatchRule.LONGEST_FREE: lambda floor, work, worker: worker.free_since,
}


class RulePolicy:
    def __init__(self, rule: DispatchRule, paces: StatedPaces | None = None) -> None:
        self._paces, self._limits = paces or StatedPaces(), HardLimits(rule)
        self._priority, self._margin = rule.priority, rule.margin
        self._crew_key = self._time_needed if rule.crew == DispatchRule.FASTEST else _CREW_KEYS[rule.crew]
        self._tolerance, self._patience = rule.tolerance, rule.patience
        self._fewest_people = rule.way in (DispatchRule.LEANEST, DispatchRule.ONLY_LEANEST)
        self._best_mode_only = rule.way in (DispatchRule.ONLY_QUICKEST, DispatchRule.ONLY_LEANEST)
        self._tails: dict[FloorTask, Tail] = {}
        self._ranks: dict[FloorTask, Any] = {}
        self._modes: dict[Pattern, list[FloorMode]] = {}
        self._reserved: list[Order] = []
        self._upsets, self._changes, self._total_length = 0, 0, 0.0
        self._wake, self._idle_since, self._has_optional_jobs = math.inf, math.inf, False
        self._banker: Banker | None = None
        self._rationing = Rationing()
        self._owed: list[FloorTask] = []

    def direct(self, floor: Floor, mail: Mail) -> float:
        if self._upsets != floor.upsets:
            self._upsets, self._reserved = floor.upsets, []
            floor.replace_orders()
        elif self._changes == floor.changes and floor.now < self._wake:
            return self._wake
        self._changes, self._wake = floor.changes, math.inf
        self._paces.update(floor, mail)
        if len(self._ranks) < len(floor.known):
            self._rank_new(floor.known[len(self._ranks) :])
        free = floor.idle & ~floor.spoken_for | floor.nobody
        if floor.has_rules:
            free |= floor.free_for_overtime() & ~floor.spoken_for
        able = [work for work in floor.ready if work.pattern.bits & free and not work.order]
        if self._has_optional_jobs or floor.layout.site.objective.earliness:
            able = self._worth_starting(floor, able)
        if len(able) > 1:
            able.sort(key=self._rank_at(floor.now))
        if pressing := self._limits.pressing(able, floor.now):
            able = list(dict.fromkeys([*pressing, *able]))
        if floor.divisible:
            able = _with_begun_work(floor, able)
        if floor.is_coupled and able:
            self._owed = [work for work in self._owed if not work.attempt]
            self._banker = Banker(floor, self._owed)
            if floor.occupancy.running or floor.next_orders:
                self._idle_since = math.inf
        if able:
            self._dispatch(floor, able, free, pressing)
        return self._wake

    def _dispatch(self, floor: Floor, able: list[FloorTask], free: int, pressing: list[FloorTask]) -> None:
        """Gives out the tasks in turn. A wasteful one is offered again after others of its weight or more."""
        turns, put_back, awaited = able[::-1], set(pressing), 0
        while turns:
            work = turns.pop()
            if not (work.pattern.bits & free and (order := self._order(floor, work, free))):
                continue
            may_yield = self._tolerance and turns and not (work in put_back or work.attempt)
            if may_yield and is_wasteful(order, floor.now, self._paces, self._tolerance):
                put_back.add(work)
                turns.insert(self._later_turn(work, turns), work)
            elif self._patience and (
                other := quicker_agent(order, floor.now, self._paces, self._patience, awaited)
            ):
                awaited |= other.bit
            else:
                self._give(floor, order)
                free &= ~floor.spoken_for

    def _later_turn(self, work: FloorTask, turns: list[FloorTask]) -> int:
        """Its place among `turns`, which are taken from the end: before the first that weighs less."""
        weight = self._tails[work].weight
        lighter = (n + 1 for n, each in enumerate(turns) if self._tails[each].weight < weight)
        return max(lighter, default=0)

    def _give(self, floor: Floor, order: Order) -> None:
        floor.assign(order)
        if order.way.batches:
            rule_fitting.load_with_batch(floor, order)
        if self._banker:
            self._banker.accept(order)
            self._owed, self._idle_since = [*self._owed, *returns_of(order)], math.inf
        elif order.way.claims and not ((begun := order.work.attempt) and begun.using.way.claims):
            self._reserved.append(order)

    def _worth_starting(self, floor: Floor, works: list[FloorTask]) -> list[FloorTask]:
        """Skips the jobs that no longer pay, and holds back the tasks that would be early."""
        objective, due = with_default(floor.layout.site.objective), []
        for work in works:
            tail = self._tails[work]
            if (
                work.optional
                and work not in floor.skipped
                and is_better_skipped(work, tail, floor.now, objective)
            ):
                floor.skipped.update(work.optional.works)
            time = held_until(work, self._modes[work.pattern][0], tail) if objective.earliness else 0
            if time > floor.now:
                self._wake = min(self._wake, time)
            else:
                due.append(work)
        return [work for work in due if work not in floor.skipped]

    def _rank_new(self, works: list[FloorTask]) -> None:
        """Computes the tails and priorities of newly known tasks, which come in topological order."""
        rank, tails = _PRIORITIES[self._priority], self._tails
        for work in reversed(works):
            if (modes := self._modes.get(work.pattern)) is None:
                modes = sorted(work.pattern.ways, key=_people_time if self._fewest_people else _time)
                self._modes[work.pattern] = modes
            length = modes[0].standard * self._paces.usual(work, modes[0])
            tails[work] = tail = Tail(length, float(min(work.due, work.deadline)), work.weight or 1e-9)
            self._limits.add(work, length)
            for tie in work.followers:
                tail.add_follower(tails[tie.after], tie.gap, gap_is_work=True)
            self._ranks[work] = rank(work, tail)
            self._total_length += tail.length
            self._has_optional_jobs |= work.optional is not None

    def _rank_at(self, now: int) -> Callable[[FloorTask], Any]:
        ranks, tails = self._ranks, self._tails
        if self._priority in (DispatchRule.LONGEST_WAITING, DispatchRule.WEIGHT_THEN_WAITING):
            return lambda work: (ranks[work], work.ready_at)
        if self._priority != DispatchRule.TARDINESS_COST:
            return ranks.__getitem__
        scale = LOOK_AHEAD * self._total_length / len(ranks) or 1.0

        def rank(work: FloorTask) -> float:
            slack = (tails[work].latest_start - now) / scale
            return float(ranks[work] + (0 if slack < 0 else slack if slack < MOST_SLACK else MOST_SLACK))

        return rank

    def _order(self, floor: Floor, work: FloorTask, free: int) -> Order | None:
        if self._banker and not all(each.attempt for each in within_holds(work)):
            return None
        begun = work.attempt
        for mode in [begun.order.way] if begun else self._modes[work.pattern]:
            if not mode.claims or (begun and begun.using.way.claims) or self._has_resources(mode):
                for crew in self._crews(floor, work, mode, free if mode.attended else -1):
                    factor, setup = 0.0 if crew else 1.0, 0
                    for worker in crew:
                        factor = max(factor, self._paces.factor(work, worker))
                        setup = max(setup, floor.setup(worker, work))
                    order = Order(work, mode, crew, mode.standard * factor, floor.now + setup)
                    if floor.has_rules:
                        if chosen := self._fitted(floor, order):
                            return chosen
                        continue
                    start = floor.now if setup and floor.sets_up_across_a_break(order) else order.start
                    is_possible = floor.permits(order, start) and self._is_acceptable(order, floor.now)
                    if is_possible and (chosen := self._with_holds(floor, order)):
                        return chosen
            if (
                self._best_mode_only
                and not mode.takes
                and not work.seats
                and _is_worth_waiting_for(mode, floor.now)
            ):
                break
        return None

    def _fitted(self, floor: Floor, whole: Order) -> Order | None:
        """The first variant of the order that the floor's rules allow, and that need not wait."""
        if begun := whole.work.attempt:
            in_hand = (floor.now - begun.since) / begun.length if begun.current else 0
            whole.seconds = max(1, whole.seconds * (begun.left - in_hand))
        for order in rule_fitting.variants(floor, whole, self._tails[whole.work]):
            start = order.start
            if start > floor.now and not order.overtime and floor.sets_up_across_a_break(order):
                start = floor.now
            if not floor.permits(order, start) or not (begun or self._is_acceptable(order, floor.now)):
                continue
            if (later := rule_fitting.earliest(floor, order, order.start)) > order.start:
                self._wake = min(self._wake, floor.now + later - order.start if later < NEVER else math.inf)
            elif begun:
                if not self._banker or self._banker.present.admits(order):
                    return order
            elif chosen := self._with_holds(floor, order):
                return chosen
        return None

    def _with_holds(self, floor: Floor, order: Order) -> Order | None:
        """The order with agents for its holds, if it can have them and its materials without a deadlock.

        The banker may be too cautious, so after a long standstill its refusal is set aside.
        """
        if not (banker := self._banker):
            return order
        if floor.layout.supplies and not self._rationing.allows(order, floor, banker.present.levels):
            return None
        work = order.work
        seconds = sum(
            self._tails[part].length for hold in work.begins for part in hold.parts if part in self._tails
        )
        for chosen in islice(banker.choices(order, seconds / max(1, len(work.begins))), MOST_HOLDERS_TRIED):
            if banker.is_safe(chosen):
                return chosen
            if not banker.present.running and not (work.optional and not work.optional.has_begun):
                self._idle_since = min(self._idle_since, floor.now)
                if floor.now >= self._idle_since + STANDSTILL:
                    return chosen
                self._wake = min(self._wake, self._idle_since + STANDSTILL)
        return None

    def _has_resources(self, mode: FloorMode) -> bool:
        """What is promised to crews that are still on their way counts as held."""
        self._reserved = [order for order in self._reserved if _is_waiting(order)]
        for stock, amount in mode.claims:
            for order in self._reserved:
                amount += sum([promised for other, promised in order.way.claims if other is stock])
            if stock.held + amount > stock.capacity:
                return False
        return True

    def _crews(
        self, floor: Floor, work: FloorTask, mode: FloorMode, free: int
    ) -> Iterable[tuple[Worker, ...]]:
        """The crews of free agents that could fill the mode's seats, the best first."""
        choices, strain = [], mode.strain if mode.standard else -math.inf
        for number, seat in enumerate(mode.seats):
            able = [
                each
                for each in (
                    candidates(work, mode, number, self._banker.present) if self._banker else seat.candidates
                )
                if each.bit & free and each.borne + strain <= each.strain_limit + 1e-9
            ]
            if begun := work.attempt:
                able = _for_a_later_part(begun, number, free)
            if not able:
                return ()
            if len(able) > 1:
                self._sort_candidates(able, floor, work)
                if seat.name and (usual := rule_fitting.usual_agents(work, seat)):
                    able.sort(key=usual.__contains__, reverse=True)
            choices.append(able)
        if len(choices) == 1:
            return zip(choices[0], strict=True)
        return (crew for crew in islice(_seatings(choices), MOST_CREWS_TRIED) if crew is not None)

    def _sort_candidates(self, workers: list[Worker], floor: Floor, work: FloorTask) -> None:
        """Those who are pinned come first, and paces settle ties."""
        if self._paces.differ(floor, work):
            workers.sort(key=partial(self._paces.factor, work))
        workers.sort(key=partial(self._crew_key, floor, work))
        if pinned := work.pattern.pinned:
            workers.sort(key=lambda worker: worker.name not in pinned)

    def _time_needed(self, floor: Floor, work: FloorTask, worker: Worker) -> float:
        standard = self._modes[work.pattern][0].standard
        return floor.setup(worker, work) + standard * self._paces.factor(work, worker)

    def _is_acceptable(self, order: Order, now: int) -> bool:
        """Whether the order keeps pins and links between crews, and leaves the margin before a shift ends."""
        work = order.work
        if work.pattern.pinned and not work.pattern.pinned <= {worker.name for worker in order.crew}:
            return False
        for worker in order.crew if work.pattern.pausable and not (order.in_parts or order.overtime) else ():
            began, ends = worker.shift
            is_early = now == began or order.start <= began + EARLY_IN_SHIFT
            if order.start + self._margin * order.seconds > ends and not is_early:
                return False
        return not work.partners or all(leaves_a_crew(order, *partner) for partner in work.partners)


def _is_waiting(order: Order) -> bool:
    return order in order.work.parts if order.way.is_divisible else not order.work.attempt


def _with_begun_work(floor: Floor, able: list[FloorTask]) -> list[FloorTask]:
    """First come the tasks that keep a machine or a crew while they wait for someone to go on with them."""
    begun = (each.order.work for each in floor.divisible if not each.order.work.pattern.interruptible)
    return list(dict.fromkeys([*(work for work in begun if work in floor.ready and not work.parts), *able]))


def _for_a_later_part(attempt: Execution, number: int, free: int) -> list[Worker]:
    """Those who can fill a seat. Only one that may change hands is open to others than its first agent."""
    seat = attempt.order.way.seats[number]
    able = seat.candidates if seat.handover else [attempt.order.crew[number]]
    in_hand = attempt.using.crew
    return [each for each in able if not each.outages and (each.bit & free or each in in_hand)]


def _time(mode: FloorMode) -> float:
    return mode.standard


def _people_time(mode: FloorMode) -> tuple[float, float]:
    people = sum(not all(each.robot for each in seat.candidates) for seat in mode.seats)
    return mode.standard * people, mode.standard


def _is_worth_waiting_for(mode: FloorMode, now: int) -> bool:
    """Whether each seat has a candidate who is at work for long enough, busy or not."""
    end = now + mode.standard
    for seat in mode.seats:
        for worker in seat.candidates:
            if worker.until > end and not worker.outages:
                break
        else:
            return False
    return True


def _seatings(
    choices: Sequence[Sequence[Worker]], seated: tuple[Worker, ...] = ()
) -> Iterator[tuple[Worker, ...] | None]:
    """Enumerates crews by backtracking. A dead end gives None, so that the caller can bound the search."""
    if len(seated) == len(choices):
        yield seated
        return
    for worker in choices[len(seated)]:
        if worker not in seated:
            yield from _seatings(choices, (*seated, worker))
    yield None


def leaves_a_crew(order: Order, other: FloorTask, shared: bool) -> bool:
    """Whether a linked task can still be given a crew that keeps the link."""
    if other.attempt:
        return True
    crew = sum(worker.bit for worker in order.crew)
    if other.order:
        return any(worker.bit & crew for worker in other.order.crew) == shared
    if shared:
        return bool(other.pattern.bits & crew)
    return any(all(seat.bits & ~crew for seat in mode.seats) for mode in other.pattern.ways)
