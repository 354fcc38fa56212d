"""Says when running work ends: by its crew's true pace, with its batch, and after what must finish first."""

from collections.abc import Callable, Mapping, Sequence
from typing import cast

import simpy

from cotakt_models.timing.durations import round_half_down
from cotakt_sim.world.floor import Floor
from cotakt_sim.world.links import earliest_finish
from cotakt_sim.world.performance import PerformanceModel, Person
from cotakt_sim.world.random_streams import AttemptDraws, TaskDraws, stream
from cotakt_sim.world.stated_variation import StatedVariation
from cotakt_sim.world.things import NEVER, Execution, FloorTask, Order, Worker
from cotakt_sim.world.working_time import end_with_pauses, lapse_time, time_at_work, time_worked


class Endings:
    def __init__(
        self,
        floor: Floor,
        env: simpy.Environment,
        bodies: Mapping[Worker, PerformanceModel],
        draws: Mapping[FloorTask, TaskDraws],
        seed: int | str,
        stated: StatedVariation | None,
        end: Callable[[Execution, int, bool], None],
    ) -> None:
        """`end` gets an attempt, the seconds worked since its last start, and whether it failed."""
        self._floor, self._env, self._bodies, self._draws = floor, env, bodies, draws
        self._seed, self._stated, self._end = seed, stated, end
        self._round: Callable[[float], int] = round_half_down if floor.has_rules else round
        self.usual: dict[Execution, float] = {}  # For work done alone, the true curve at its start.
        self.waiting: dict[Execution, None] = {}  # Done but for a task that must finish first.

    def schedule(self, attempt: Execution, order: Order) -> None:
        """For the order that has just begun."""
        work, crew, now = order.work, order.crew, attempt.since
        size, rework, draws = self._draws[work]
        if attempt.number:
            draws = AttemptDraws.drawn(stream(self._seed, work.id, attempt.number))
        slowest, until = 0.0 if crew else 1.0, NEVER
        for worker in crew:
            model, stated = self._bodies[worker], work.stated_factor(worker)
            usual = self.usual[attempt] = stated * model.usual_factor(work.type, now)
            varied = self._variation(worker, work, draws) if self._stated else model.variation(now, draws)
            if (factor := usual * varied) > slowest:
                slowest = factor
            if worker.until < until:
                until = worker.until
        attempt.length = length = order.way.standard * size * slowest
        if self._stated:
            attempt.length = length = length + self._stated.lost(crew, work, length)
        worked = self._round(length * attempt.left) or int(order.way.standard > 0)
        end, failed = now + worked, draws.failure < rework
        if attempt.pauses and worked and (end > until or order.way.openings):
            people = [each for worker in crew if isinstance(each := self._bodies[worker], Person)]
            stay_on = min((each.traits.stay_on.seconds for each in people), default=0)
            end = end_with_pauses(order.calendars(), now, worked, stay_on)
        attempt.is_cut = order.way.can_lapse and end > (limit := lapse_time(order, now))
        if attempt.is_cut:
            end, worked, failed = limit, min(worked, time_at_work(order.calendars(), now, limit)), True
        self._time(attempt, end, worked, failed)
        if order.way.batches:
            self._join_batch(attempt)

    def end_of_started(self, order: Order, expected: int) -> int:
        """When work ends that began before the run. Only in a plain scenario does what is left vary."""
        work, now, given = order.work, self._floor.now, order.work.pattern.ways[order.way.number]
        calendars = order.calendars() if work.pattern.pausable else ()
        left = time_at_work(calendars, now, expected)
        if not (self._stated and given.standard and left):
            return expected
        draws = self._draws[work].draws
        seconds = left * max((self._variation(each, work, draws) for each in order.crew), default=1)
        seconds = max(1, round(seconds + self._stated.lost(order.crew, work, seconds)))
        return expected if seconds == left else end_with_pauses(calendars, now, seconds, 0)

    def _variation(self, worker: Worker, work: FloorTask, draws: AttemptDraws) -> float:
        stated = self._stated and self._stated.factor(worker, work, draws.noise)
        return stated or self._bodies[worker].variation(self._floor.now, draws)

    def advance(self) -> int:
        """Ends the waiting attempts that can end. Returns when to look again."""
        now, wake = self._floor.now, NEVER
        for attempt in list(self.waiting):
            if attempt not in self.waiting:
                continue
            members = attempt.batch or [attempt]
            time = max(earliest_finish(each.order.work) for each in members)
            if time >= NEVER and all(_waits_only_for(each, members) for each in members):
                time = now
            limit = min(lapse_time(each.current or each.order, each.since) for each in members)
            is_hopeless = time > now and (limit <= now or any(map(_is_in_the_way, members)))
            if time > now and not is_hopeless:
                wake = min(wake, time, limit)
                continue
            for each in members:
                del self.waiting[each]
                worked = max(each.outcome[0], time_worked(each, now))
                self._end(each, worked, is_hopeless or each.outcome[1])
            return min(wake, self.advance())
        return wake

    def spoil(self, attempt: Execution) -> None:
        """Fails it now, and all of its batch."""
        for each in [each for each in attempt.batch or [attempt] if not each.end]:
            self.waiting.pop(each, None)
            self._end(each, time_worked(each, self._floor.now), True)

    def _time(self, attempt: Execution, end: int, worked: int, failed: bool) -> None:
        attempt.due, attempt.outcome = end, (worked, failed)
        attempt.timer = timer = self._env.timeout(end - self._floor.now, attempt)
        timer.callbacks.append(self._end_if_running)

    def _join_batch(self, attempt: Execution) -> None:
        """A batch ends with its slowest task, or when one of them is cut off."""
        order = attempt.order
        loaded = [stock for stock, amount in order.way.claims if stock.is_batch and stock.held > amount]
        members = list(dict.fromkeys([*(each for stock in loaded for each in stock.cycle), attempt]))
        limit = min(lapse_time(each.order, each.start) for each in members)
        end = min(limit, max(each.due for each in members))
        for each in members:
            each.batch = members
            for stock in each.order.way.batches:
                stock.cycle = members
            if each.due != end:
                self._time(each, end, time_worked(each, end), each.outcome[1] or each.due > end)

    def _end_if_running(self, timer: simpy.Event) -> None:
        attempt = cast("Execution", timer.value)
        if attempt.timer is not timer or attempt.order.work.attempt is not attempt:
            return
        if not self._floor.has_rules:
            self._end(attempt, *attempt.outcome)
        elif attempt.is_cut and self._floor.stops_by(attempt) <= self._floor.now:
            attempt.timer = None  # The rest may be another part.
        elif any(tie.to_end for each in attempt.batch or [attempt] for tie in each.order.work.ties):
            self.waiting |= dict.fromkeys(attempt.batch or [attempt])
        else:
            self._end(attempt, *attempt.outcome)


def _awaited(attempt: Execution) -> list[FloorTask]:
    return [tie.before for tie in attempt.order.work.ties if tie.to_end and not tie.before.done]


def _waits_only_for(attempt: Execution, batch: Sequence[Execution]) -> bool:
    """Whether all that it waits for ends with it."""
    ties = [tie for tie in attempt.order.work.ties if tie.to_end]
    return all(
        tie.over(other.end) <= attempt.due if tie.before.done else other in batch and not tie.gap
        for tie in ties
        if (other := tie.before.attempt)
    ) and all(tie.before.attempt for tie in ties)


def _is_in_the_way(attempt: Execution) -> bool:
    """Whether a task that it waits for cannot go on, or may not while it keeps its crew and resources."""
    own = attempt.current or attempt.order
    kept = {*own.crew, *(stock for stock, _ in own.way.claims)}
    for work in _awaited(attempt):
        if (running := work.attempt) and running.current:
            if running in attempt.batch:
                return True
        elif not (order := work.order) or kept & {*order.crew, *(stock for stock, _ in order.way.claims)}:
            return True
    return False
