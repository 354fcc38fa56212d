"""The discrete-event simulation of one run of a scenario."""

import math
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import simpy
import simpy.rt

from cotakt.v1 import Job, Link, Material, MaterialAmount, Scenario
from cotakt_models.instance import compile_problem
from cotakt_models.instance.horizon import years_needed
from cotakt_models.materials import units_given
from cotakt_models.timing.durations import seconds_up
from cotakt_sim.policy import Policy
from cotakt_sim.scenarios import defaults
from cotakt_sim.scenarios.expansion import DAY, site_of
from cotakt_sim.world.arrivals import Demand
from cotakt_sim.world.attempts import Attempts
from cotakt_sim.world.bodies import performance_models
from cotakt_sim.world.calendar_processes import Process, start_calendars
from cotakt_sim.world.floor import Floor
from cotakt_sim.world.holding import Holding
from cotakt_sim.world.layout import SiteLayout
from cotakt_sim.world.links import relink
from cotakt_sim.world.mail import LogEntry, Mail, Outage, Relinked
from cotakt_sim.world.pathways import Pathway
from cotakt_sim.world.preparing import Preparing
from cotakt_sim.world.started_work import reported_orders
from cotakt_sim.world.stated_variation import StatedVariation
from cotakt_sim.world.things import NEVER, Execution, FloorTask, Order, Stint, Worker
from cotakt_sim.world.turnovers import Turnovers
from cotakt_sim.world.working_time import time_worked

_START = attrgetter("start")
_IN_ORDER = Link(kind=Link.START_TO_START)
STALL_SECONDS = 14 * DAY  # A run is given up after this long with nothing finished and nothing to wait for.
MOST_AWAITED_ATTEMPTS = 20  # Later ones are not waited for: breakdowns may spoil a long task for ever.


class World:
    """A valid scenario and a seed give the same work, people and mishaps, whoever directs them.

    With a `speed`, that many simulated seconds pass in a real one. With a `people_seed`, that alone decides
    people's talents and experience. `works` gains the tasks of each branch once it is decided.
    """

    def __init__(
        self,
        scenario: Scenario,
        seed: int | str,
        speed: float | None = None,
        people_seed: int | str | None = None,
    ) -> None:
        site = site_of(scenario)
        years = years_needed(site, compile_problem(site)) if site.tasks else 1
        for field in "tasks", "links", "holds", "jobs", "previous_assignments", "previous_holds":
            site.ClearField(field)
        self.scenario, self.layout, self._seed = scenario, SiteLayout(site, years), seed
        self._demand = Demand(scenario, self.layout, seed)
        self.floor, self.start = Floor(self.layout), self.layout.start
        self.env = (
            simpy.rt.RealtimeEnvironment(self.start, 1 / speed, strict=False)
            if speed
            else simpy.Environment(self.start)
        )
        self.bodies = performance_models(scenario, self.layout, seed, people_seed)
        self.works = [work for batch in self._demand.batches for work in batch.works]
        self.log: list[LogEntry] = []
        self.attempts: list[Execution] = []  # By start.
        self.holding = Holding(self.floor, self.log, scenario.site)
        self.preparing = Preparing(self.floor, self.log, self._wake_at, self.refresh)
        self.floor.prepare = self.preparing.prepare
        self.stop_time = (
            self.start + scenario.stop_after.seconds if scenario.HasField("stop_after") else NEVER
        )
        self.turnovers = Turnovers(self, self.holding, scenario.teams, seed)
        stated = StatedVariation(self.bodies, seed) if scenario.plain else None
        self._work = Attempts(self, self._demand.task_draws, seed, stated)
        self._endings, self._parts = self._work.endings, self._work.parts
        self.usual = self._endings.usual
        self.finished = 0
        self.has_stopped = False  # Whether the scenario's time to stop came with work still to do.
        self._reporting = defaults.reporting_of(scenario)
        self._types: set[str] = set()  # Of the tasks so far.
        is_priced = scenario.HasField("missed_limit_cost")
        self.missed_limit_cost = scenario.missed_limit_cost if is_priced else defaults.MISSED_LIMIT_COST
        self._alarms: set[float] = set()
        self._busy_until = self._demand.batches[-1].time if self.works else self.start
        self.floor.is_coupled |= bool(scenario.site.holds) or any(kind.holds for kind in scenario.jobs)
        awaited = [seconds_up(each.time) for material in site.materials for each in material.deliveries]
        if site.objective.earliness:
            awaited += [work.due for work in self.works if work.due < NEVER]
        self._awaited = sorted(awaited)  # Times for which work may rightly wait.

    def mail(self, resumed: bool = False) -> Mail:
        """A site that is `resumed` has the work that began before the run, and is not told of it again."""
        return Mail(self.log, self._reporting, self._seed, self.start if resumed else None)

    def true_factor(self, worker: Worker, work: FloorTask, ahead: int = 0) -> float:
        """The worker's true multiplier of standard time, after `ahead` more such tasks. For the oracle."""
        return work.stated_factor(worker) * self.bodies[worker].usual_factor(work.type, self.floor.now, ahead)

    def run(
        self, policy: Policy, on_progress: Callable[[float], None] | None = None, resumed: bool = False
    ) -> Mail:
        """Runs until all work is done or none can be. Returns the policy's mail, which may hold more events.

        `on_progress` gets the share that is done, and ends the run by raising. `resumed` is as for `mail`.
        """
        env, floor, mail = self.env, self.floor, self.mail(resumed)
        longest, tasks = float(self.stop_time - self.start), len(self._demand.task_draws)
        start_calendars(self, self._seed)
        env.process(self._arrivals())
        for material in self.layout.site.materials:
            for delivery in material.deliveries:
                if (time := seconds_up(delivery.time)) > self.start:
                    self._after(time - self.start, self._deliver, material.id, delivery)
        if isinstance(env, simpy.rt.RealtimeEnvironment):
            env.sync()
        while self.finished + len(floor.skipped) < len(self.works):
            if (now := env.peek()) > self.stop_time:
                break
            if now > self._busy_until + STALL_SECONDS and not self._is_worth_running_until(now):
                break
            floor.now = int(now)
            env.step()
            while env.peek() == now:
                env.step()
            self._alarms.discard(now)
            if floor.has_rules:
                self._wake_at(self._endings.advance())
                self._parts.advance()
                self.preparing.advance()
            if (wanted := policy.direct(floor, mail)) < NEVER:
                self._wake_at(wanted)
            if floor.has_rules:
                self._start_orders_and_parts()
            elif floor.next_orders:
                self._start_orders()
            if floor.divisible:
                self._wake_at(self._parts.next_stop())
            if on_progress:
                passed, done = (now - self.start) / longest, self.finished / tasks
                on_progress(passed if passed > done else done)
        if self.stop_time < NEVER and self._has_work():
            self._stop()
            return mail
        self._skip_what_never_began()
        if self._has_work():
            floor.now = self._busy_until + STALL_SECONDS
        for attempt in {work.attempt for work in self.works if work.attempt and not work.done}:
            attempt.end, attempt.failed = floor.now, True
            attempt.worked = sum(each.worked for each in attempt.stints)
        return mail

    def _stop(self) -> None:
        """Cuts short the work in hand. It has neither failed nor finished."""
        now = self.floor.now = self.stop_time
        self.has_stopped = True
        for attempt in {work.attempt for work in self.works if work.attempt and not work.done}:
            attempt.end, attempt.worked = now, time_worked(attempt, now)
            if attempt.stints and attempt.current:
                attempt.stints += (Stint(attempt.since, now, attempt.worked, attempt.current),)
            attempt.worked = sum(each.worked for each in attempt.stints) or attempt.worked

    def _has_work(self) -> bool:
        return self.finished + len(self.floor.skipped) < len(self.works)

    def _skip_what_never_began(self) -> None:
        """If only whole optional jobs are left when a run stalls, they count as skipped."""
        left = {work for work in self.works if not work.done} if self._has_work() else set()
        jobs = {work.optional for work in left}
        if left and all(job and left >= {*job.works, *job.dependants()} for job in jobs):
            if any(work.attempts for work in left):
                return
            self.floor.skipped = left
            self.floor.now = max([self.start, *(attempt.end for attempt in self.attempts)])

    def _deliver(self, material: str, delivery: Material.Delivery) -> None:
        supply, units = self.layout.supplies[material], units_given(delivery.amount)
        supply.coming -= units
        self.floor.occupancy.levels[supply] += units
        self.floor.changes += 1
        report = MaterialAmount(material=material, amount=delivery.amount)
        self.log.append((self.floor.now, "material_delivered", report))

    def _is_worth_running_until(self, time: float) -> bool:
        """False if the run has stalled by then. Holidays, long downtime and deliveries are waited for."""
        if time > self._busy_until + STALL_SECONDS:
            times = sorted([*self.layout.returns(STALL_SECONDS // 2), *self._awaited])
            awaited = (back for back in times if back > self._busy_until)
            while time > self._busy_until + STALL_SECONDS and (back := next(awaited, None)):
                self._busy_until = back
        return time <= self._busy_until + STALL_SECONDS

    def refresh(self, worker: Worker) -> None:
        idle = worker.until and not worker.outages and not worker.attempt and not worker.is_setting
        self.floor.changes += 1
        self.floor.idle = self.floor.idle | worker.bit if idle else self.floor.idle & ~worker.bit

    def outage(self, worker: Worker, seconds: int, expected: int) -> None:
        """Takes a worker out for `seconds`, reported as `expected` seconds, and fails its running task."""
        now = self.floor.now
        worker.outages += 1
        self.floor.upsets += 1
        if (attempt := worker.attempt) and attempt.current and not attempt.order.work.pattern.started:
            self._endings.spoil(attempt)
        self.refresh(worker)
        self.log.append((now, "went_down", Outage(worker, now + expected)))
        self._after(seconds, self._come_back, worker)

    def break_off(self, attempt: Execution) -> None:
        """Fails work in hand on the word of whoever directs the floor, who therefore gets no report of it."""
        logged = len(self.log)
        self._endings.spoil(attempt)
        self.log[logged:] = [entry for entry in self.log[logged:] if entry[2] is not attempt]

    def _come_back(self, worker: Worker) -> None:
        worker.outages -= 1
        worker.heading = worker.preparing = None, 0
        self.refresh(worker)
        if not worker.outages:
            self.log.append((self.floor.now, "came_back", Outage(worker, 0)))

    def _after(self, seconds: float, action: Callable[..., None], *arguments: Any) -> None:
        self.env.timeout(seconds).callbacks.append(lambda _: action(*arguments))

    def _wake_at(self, time: float) -> None:
        if self.floor.now < time < NEVER and time not in self._alarms:
            self._alarms.add(time)
            self.env.timeout(math.ceil(time) - self.floor.now)

    def _arrivals(self) -> Process:
        for time, works, _, behind in self._demand.batches:
            yield self.env.timeout(time - self.env.now)
            for before, work in behind:
                relink(work, [*((tie.before, tie.link) for tie in work.ties), (before, _IN_ORDER)])
            self._announce(works)
            for work in works:
                if not work.unmet:
                    self._release(work)
            self._resume_started(works)

    def _announce(self, works: list[FloorTask]) -> None:
        floor = self.floor
        floor.known += works
        for work in works:
            floor.open[work.id] = work
            self.log.append((floor.now, "task_added", work))
            if (job := work.optional) and work is job.works[0]:
                self.log.append((floor.now, "job_changed", Job(id=job.id, skip_cost=job.skip_cost)))
            if work.type not in self._types:
                self._types.add(work.type)
                for worker, model in self.bodies.items():
                    worker.practice[work.type] = model.experience(work.type)

    def _take_branch(self, pathway: Pathway) -> None:
        new, relinked = pathway.advance()
        self.works += new
        self._announce(new)
        self.log += [(self.floor.now, "task_changed", Relinked(work, work.ties)) for work in relinked]
        for work in (*new, *relinked):
            if not work.unmet:
                self._release(work)

    def _resume_started(self, works: list[FloorTask]) -> None:
        """Takes on the tasks that the problem gives as started."""
        now = self.floor.now
        for order in reported_orders(self.floor, works):
            order.holders = self.holding.holders_at_the_start(order.work)
            attempt = self._work.begin(order, order.start)
            attempt.expected_end = order.start + int(order.seconds)
            attempt.due = self._endings.end_of_started(order, attempt.expected_end)
            worked = attempt.due - order.start
            if order.start + worked <= now:
                self._work.end(attempt, worked, failed=False, at=order.start + worked)
            else:
                self.log.append((now, "task_progressed", attempt))
                self._busy_until = max(self._busy_until, order.start + worked)
                self._after(order.start + worked - now, self._work.end, attempt, worked, False)

    def _release(self, work: FloorTask) -> None:
        if (time := work.ready_at) > self.floor.now:
            self._busy_until = max(self._busy_until, time)
            self._after(time - self.floor.now, self._release, work)
        elif work.pattern.is_wait:
            (mode,), work.ready_at = work.pattern.ways, self.floor.now
            self.floor.assign(order := Order(work, mode, (), mode.standard, self.floor.now))
            self._start(order)
        elif not work.attempt:
            work.ready_at = self.floor.now
            self.floor.ready[work] = None
            self.floor.changes += 1

    def unblock(self, work: FloorTask, time: int, from_start: bool) -> None:
        followers = work.followers
        if not from_start and (pathway := self._demand.decided_by.get(work)):
            followers = list(followers)
            self._take_branch(pathway)  # Links that it makes or replaces allow for this end.
            followers = [tie for tie in followers if tie in work.followers]
        for tie in followers:
            if tie.from_start == from_start and not tie.to_end and not (after := tie.after).attempts:
                after.ready_at, after.unmet = max(after.ready_at, tie.over(time)), after.unmet - 1
                if not after.unmet:
                    self._release(after)
                if from_start:
                    self.env.timeout(0)  # The policy has had its turn at this instant.

    def _start_orders_and_parts(self) -> None:
        """The policy may have asked for a part to end now."""
        changes = self.floor.changes
        self._parts.advance()
        has_stopped = self.floor.changes != changes
        self._start_orders()
        if self._parts.settle() or has_stopped:
            self.env.timeout(0)  # The policy has had its turn at this instant.

    def _start_orders(self) -> None:
        floor = self.floor
        while True:
            has_started, blocked = False, []
            for order in sorted(floor.next_orders, key=_START):
                if (start := floor.earliest_start(order)) > floor.now or (
                    order.mates and (start := floor.batch_start(order)) > floor.now
                ):
                    self._wake_at(start)
                elif floor.is_coupled and not (floor.occupancy.admits(order) and floor.has_its_turn(order)):
                    blocked.append(order)
                else:
                    self._start(order)
                    has_started = True
            if not (floor.is_coupled or floor.has_rules):
                return
            for order in () if has_started else self.holding.exchange(blocked):
                self._start(order)
                has_started = True
            if not has_started:
                return

    def _start(self, order: Order) -> None:
        attempt = self._work.start(order)
        if attempt.due > self._busy_until and not attempt.is_cut and attempt.number < MOST_AWAITED_ATTEMPTS:
            self._busy_until = attempt.due
