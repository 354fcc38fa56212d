"""Begins and ends the attempts at tasks, and books them to their crews and resources."""

from collections.abc import Mapping
from typing import Protocol

from cotakt_sim.world import fitting
from cotakt_sim.world.batteries import HOUR
from cotakt_sim.world.calendar_processes import CalendarListener
from cotakt_sim.world.endings import Endings
from cotakt_sim.world.holding import Holding
from cotakt_sim.world.mail import LogEntry, start_of
from cotakt_sim.world.parts import Parts
from cotakt_sim.world.performance import Robot
from cotakt_sim.world.preparing import Preparing
from cotakt_sim.world.random_streams import TaskDraws
from cotakt_sim.world.stated_variation import StatedVariation
from cotakt_sim.world.things import NEVER, Execution, FloorTask, Order, Worker
from cotakt_sim.world.turnovers import Turnovers


class Host(CalendarListener, Protocol):
    log: list[LogEntry]
    attempts: list[Execution]
    holding: Holding
    preparing: Preparing
    turnovers: Turnovers
    finished: int

    def unblock(self, work: FloorTask, time: int, from_start: bool) -> None: ...


class Attempts:
    def __init__(
        self,
        host: Host,
        draws: Mapping[FloorTask, TaskDraws],
        seed: int | str,
        stated: StatedVariation | None,
    ) -> None:
        self._host, self._floor, self._env = host, host.floor, host.env
        self._log, self._bodies = host.log, host.bodies
        self.endings = Endings(host.floor, host.env, host.bodies, draws, seed, stated, self.end)
        self.parts = Parts(host.floor, host.log, self._end_stint, self.endings.spoil)

    def start(self, order: Order) -> Execution:
        """Begins an attempt, or its next part."""
        floor, work = self._floor, order.work
        if floor.has_rules:
            end = NEVER if fitting.is_part(order) else fitting.expected_end(order, floor.now)
            if order.until <= floor.now:
                order.until = floor.now + round(order.seconds)
        attempt = self._resume(work.attempt, order) if work.attempt else self.begin(order, floor.now)
        self.endings.schedule(attempt, order)
        if floor.has_rules:
            attempt.expected_end = end
            if any(tie.lot or tie.to_end for tie in work.followers):
                floor.changes += 1
                self._env.timeout(0)  # The policy has had its turn at this instant.
        return attempt

    def _resume(self, attempt: Execution, order: Order) -> Execution:
        """Begins a later part, which ends the one in hand."""
        if attempt.current:
            self.parts.stop(attempt)
            self._env.timeout(0)  # The policy has had its turn at this instant.
        attempt.current, attempt.since, attempt.pauses = order, self._floor.now, False
        self.parts.use(attempt, order)
        self._take_on(attempt, order)
        self._log.append((attempt.since, "task_started", start_of(order)))
        return attempt

    def _take_on(self, attempt: Execution, order: Order) -> None:
        """Takes an order off those that wait, and seats its crew."""
        work, floor, start = order.work, self._floor, attempt.since
        floor.ready.pop(work, None)
        floor.next_orders.pop(order, None)
        if work.parts:
            work.order, work.parts = order, work.parts[1:]
        for worker in order.crew if order.way.attended else ():
            if worker.attempt is attempt:
                continue
            travel, _ = floor.way(worker, work)
            if floor.has_rules:
                if worker.rest and not work.pattern.started:
                    worker.rest.idle_until(start - floor.lead(worker, work))
                travel += self._host.preparing.arrive(worker, attempt)
            attempt.travel += travel
            if isinstance(model := self._bodies[worker], Robot):
                model.drained += travel
            worker.attempt = worker.last_attempt = attempt
            worker.location, worker.last_type = work.location, work.type
            if (
                order.way.strain
                and start >= worker.strain_since
                and order.way.standard
                and not attempt.stints
            ):
                worker.borne += order.way.strain
            floor.idle &= ~worker.bit

    def begin(self, order: Order, start: int) -> Execution:
        work, floor = order.work, self._floor
        pauses = work.pattern.pausable and fitting.pauses(order)
        attempt = Execution(order, start, work.attempts, order, order, start, pauses)
        self._take_on(attempt, order)
        work.attempt, work.attempts = attempt, work.attempts + 1
        for stock, amount in order.way.claims:
            stock.held += amount
        if order.way.is_divisible:
            floor.divisible[attempt] = None
        self._host.attempts.append(attempt)
        self._log.append((start, "task_started", attempt))
        if floor.is_coupled:
            self._host.holding.start(attempt)
            self._host.turnovers.begin((), attempt)
            if work.begins or work.ends:
                floor.changes += 1
                self._env.timeout(0)  # The policy has had its turn at this instant.
        if not attempt.number and work.followers:
            self._host.unblock(work, start, from_start=True)
        return attempt

    def end(self, attempt: Execution, worked: int, failed: bool, at: int | None = None) -> None:
        """`worked` are the seconds of the part in hand."""
        order, last, floor = attempt.order, attempt.current or attempt.using, self._floor
        work, end = order.work, floor.now if at is None else at
        attempt.end, attempt.worked, attempt.failed = end, worked, failed
        if order.way.is_divisible:
            self.parts.end(attempt, worked)
        self._log.append((end, "task_failed" if failed else "task_finished", attempt))
        for stock, amount in order.way.claims:
            stock.held -= amount
        if floor.is_coupled:
            self._host.holding.end(attempt)
        if failed:
            work.attempt, work.ready_at, floor.ready[work] = None, end, None
            if not order.way.is_divisible:
                floor.next_orders[order] = None
            floor.upsets += 1
        else:
            floor.changes += 1
            work.done, self._host.finished = True, self._host.finished + 1
            del floor.open[work.id]
            if not order.way.is_divisible:
                floor.strike(order)
            self._host.unblock(work, end, from_start=False)
        for worker in last.crew:
            if floor.has_rules and order.way.attended:
                self._book_work(worker, attempt, worked, end, last is order)
            if worker.attempt is attempt:
                self._free_worker(worker, attempt)
        if at is None:
            self._host.turnovers.begin(last.crew if order.way.standard else (), attempt)
        else:
            self._host.holding.freed.clear()  # It ended before the run began.

    def _end_stint(self, worker: Worker, attempt: Execution, worked: int, leaves: bool) -> None:
        self._book_work(worker, attempt, worked, self._floor.now, attempt.since == attempt.start)
        if leaves:
            worker.attempt, worker.free_since = None, self._floor.now
            worker.heading = worker.preparing = None, 0
            self._host.refresh(worker)

    def _book_work(self, worker: Worker, attempt: Execution, worked: int, end: int, is_first: bool) -> None:
        """To the worker's rest and battery."""
        order = attempt.order
        if worker.rest:
            is_kept = worker in order.crew and (not order.way.is_divisible or order.keeps(worker))
            worker.rest.busy_until(end, attempt.start if is_kept else attempt.since)
        if worker.has_battery:
            used = worker.agent.battery.work_per_hour * worked / HOUR + order.way.energy * is_first
            self._host.preparing.use_energy(worker, 0 if order.work.pattern.started else used)

    def _free_worker(self, worker: Worker, attempt: Execution) -> None:
        model, kind = self._bodies[worker], attempt.order.work.type
        worker.attempt, worker.free_since = None, attempt.end
        worker.heading = worker.preparing = None, 0
        if attempt.order.way.standard:
            worker.practice[kind] += 1
            model.practise(kind, self._floor.now, attempt.worked)
        self._host.refresh(worker)
        if isinstance(model, Robot) and 0 < model.traits.battery.seconds <= model.drained:
            model.drained, seconds = 0, max(1, model.traits.charge.seconds)
            self._host.outage(worker, seconds, seconds)
