"""Policies that report to a live site, as a manufacturing or hospital system would, and follow its plans."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from cotakt.v1 import Event, PlannedTask
from cotakt_models.proficiency.outlook import LATER_JOBS
from cotakt_scheduler.simulation.connections import SiteConnection
from cotakt_scheduler.simulation.planned_orders import detailed
from cotakt_scheduler.sites.plans import is_placed
from cotakt_sim.scenarios.expansion import DAY
from cotakt_sim.world.floor import Floor
from cotakt_sim.world.mail import Mail
from cotakt_sim.world.things import FloorTask, Order, Worker
from cotakt_sim.world.working_time import common_windows, time_at_work

# With no news, a plan is asked for once work is late by the grace: this long after the last, then twice that.
POLL_SECONDS, GRACE_SECONDS = 300, 60
_AS_PLANNED = {"task_started", "hold_assigned", "activity_started", "battery_read"}  # These need no new plan.
PACE_STEP = 0.02  # The oracle tells of a change in a true pace once it is about this share.


class SitePolicy:
    """Asks for a plan when there are new events, and a free agent has a ready task to take.

    With `prompt`, it passes on every event at once, for people who watch the site.
    """

    def __init__(self, site: SiteConnection, prompt: bool = False) -> None:
        self._site, self._prompt = site, prompt
        self._unsent: list[Event] = []
        self._unsent_kinds: set[str] = set()  # The kinds of those events.
        self._own_events = 0
        self._asked_at, self._poll_interval = 0, POLL_SECONDS
        self._planned_ends: dict[FloorTask, int] = {}
        self._holders: dict[str, str] = {}
        self.plans = 0

    def direct(self, floor: Floor, mail: Mail) -> float:
        for event in mail.collect(floor.now):
            self._unsent.append(event)
            self._unsent_kinds.add(event.WhichOneof("kind") or "")
        free = floor.idle | floor.nobody
        if floor.has_rules:
            in_hand = [each.current for each in floor.divisible if each.current]
            free |= floor.free_for_overtime() | sum(
                {worker.bit for order in in_hand for worker in order.crew}
            )
        has_choice = any(work.pattern.bits & free and work not in floor.skipped for work in floor.ready)
        if not (self._prompt or has_choice or (floor.idle and "task_added" in self._unsent_kinds)):
            return math.inf
        if self._next_replan(floor) <= floor.now or (self._prompt and self._unsent):
            self._replan(floor)
        return min(mail.next_arrival, self._next_replan(floor))

    def finish(self, floor: Floor, mail: Mail) -> None:
        """Sends the last reports."""
        self._site.exchange([*self._unsent, *mail.collect(math.inf), self._event(floor, tick={})], floor.now)

    def _next_replan(self, floor: Floor) -> float:
        """When a new plan is wanted."""
        if self._unsent_kinds - _AS_PLANNED:
            return floor.now
        milestones = (
            self._planned_ends.get(work, 0) if work.order.is_running else work.order.start
            for work in floor.open.values()
            if work.order
        )
        late = min(min(milestones, default=math.inf) + GRACE_SECONDS, self._asked_at + DAY)
        return max(self._asked_at + self._poll_interval, late)

    def _additions(self, floor: Floor) -> Iterable[Event]:
        """The policy's own events, to send with the floor's reports."""
        return ()

    def _event(self, floor: Floor, **kind: Any) -> Event:
        self._own_events += 1
        return Event(id=f"policy-{self._own_events:08}", time={"seconds": floor.now}, **kind)

    def _replan(self, floor: Floor) -> None:
        events = [*self._unsent, *self._additions(floor), self._event(floor, tick={})]
        _, tasks, holds = self._site.exchange(events, floor.now)
        # The floor skips no step, so one that the site takes as done is asked for again.
        passed = [floor.open.get(task.assignment.task) for task in tasks if task.state == task.PASSED_OVER]
        if skipped := [work.id for work in passed if work and not work.attempt]:
            events = [self._event(floor, task_reopened={"task": name}) for name in skipped]
            _, tasks, holds = self._site.exchange(events, floor.now)
        self._poll_interval = POLL_SECONDS if self._unsent else 2 * self._poll_interval
        self._unsent, self._unsent_kinds, self._asked_at, self.plans = [], set(), floor.now, self.plans + 1
        self._planned_ends, self._holders = {}, {hold.id: hold.agent for hold in holds if hold.agent}
        left_out = (floor.open.get(task.assignment.task) for task in tasks if task.state == task.SKIPPED)
        floor.skipped = set(filter(None, left_out))
        planned = [(order, task) for task in tasks if (order := self._order(floor, task))]
        floor.replace_orders(detailed(floor, planned) if floor.has_rules else [order for order, _ in planned])

    def _order(self, floor: Floor, task: PlannedTask) -> Order | None:
        planned = task.assignment
        if not is_placed(task) or not (work := floor.open.get(planned.task)):
            return None
        start, end = planned.start_time.seconds, planned.end_time.seconds
        self._planned_ends[work] = end
        crew, mode = tuple([floor.workers[name] for name in planned.agents]), work.pattern.ways[planned.mode]
        # To start one of these early could keep its follower waiting too long.
        awaited = any(tie.link.HasField("max_gap") for tie in work.followers)
        holders = {h: floor.workers[self._holders[h.id]] for h in work.begins if h.id in self._holders}
        # And a hold that begins early could run into downtime, or past a certificate.
        awaited |= any(hold.stock.has_downtime for hold in work.begins if hold.stock)
        awaited |= any(hold.given.skill in worker.certificates for hold, worker in holders.items())
        early = task.not_before_time.seconds
        order = Order(work, mode, crew, end - start, start, awaited, holders=holders, not_before=early)
        order.overtime, order.end = planned.overtime, end
        if work.pattern.pausable:
            order.seconds = time_at_work(order.calendars(), start, end)
        return order


class Static(SitePolicy):
    """Plans each task once, when it becomes known, around the plan that stands. Its site freezes that plan.

    As on any floor, what someone leaves undone at the end of a shift, or by being absent, is handed on.
    """

    def __init__(self, site: SiteConnection) -> None:
        super().__init__(site)
        self._gone: dict[Worker, int] = {}  # Those reported as gone home, and when they will be back.

    def _next_replan(self, floor: Floor) -> float:
        absent = any(not w.robot and w.outages and _waiting(floor, w) for w in floor.workers.values())
        left_undone = any(self._has_left(floor, worker) for worker in floor.workers.values())
        if (
            "task_added" in self._unsent_kinds
            or (absent and "went_down" in self._unsent_kinds)
            or left_undone
            or (self._unsent_kinds & {"task_paused", "task_failed"} and any(map(_lacks_a_part, floor.ready)))
        ):
            return floor.now
        if any(work.attempt and work.attempt.current for work in floor.open.values()):
            return math.inf
        # A plan that has come to a standstill is made again.
        return max(self._asked_at, *(worker.free_since for worker in floor.workers.values()), 0) + DAY

    def _has_left(self, floor: Floor, worker: Worker) -> bool:
        ended = worker.shift[1]
        if floor.now < ended or worker.outages or self._gone.get(worker, 0) > floor.now:
            return False
        waiting = _waiting(floor, worker)
        return any(
            (each if each.in_parts else each.work.first_order or each).start < ended for each in waiting
        )

    def _additions(self, floor: Floor) -> Iterable[Event]:
        for worker, back in list(self._gone.items()):
            if back <= floor.now and not worker.outages:
                del self._gone[worker]
                yield self._event(floor, came_back={"agent": worker.name})
        for worker in floor.workers.values():
            if self._has_left(floor, worker):
                back = self._gone[worker] = next(common_windows([worker], floor.now), (floor.now + DAY, 0))[0]
                yield self._event(
                    floor, went_down={"agent": worker.name, "expected_end_time": {"seconds": back}}
                )


class Oracle(SitePolicy):
    """States each person's true pace on every waiting task, and what more practice would save."""

    def __init__(
        self, site: SiteConnection, prompt: bool, truth: Callable[[Worker, FloorTask, int], float]
    ) -> None:
        super().__init__(site, prompt)
        self._truth = truth
        self._reported: dict[FloorTask, list[int]] = {}

    def _additions(self, floor: Floor) -> Iterable[Event]:
        for work in floor.open.values():
            if work.attempt:
                continue
            standards = {
                w: mode.standard for mode in work.pattern.ways[::-1] for s in mode.seats for w in s.candidates
            }
            factors = {worker: self._truth(worker, work, 0) for worker in standards}
            rough = [round(math.log(factor) / PACE_STEP) for factor in factors.values()]
            if rough != self._reported.get(work):
                self._reported[work], told = rough, work.announcement()
                told.task.ClearField("paces")
                for worker, factor in factors.items():
                    saved = (factor - self._truth(worker, work, LATER_JOBS)) * standards[worker] / LATER_JOBS
                    told.task.paces.add(agent=worker.name, factor=min(factor, 1000), learning=min(saved, 1e6))
                yield self._event(floor, task_changed=told)


def _waiting(floor: Floor, worker: Worker) -> list[Order]:
    return [order for order in floor.orders_of(worker) if not order.is_running]


def _lacks_a_part(work: FloorTask) -> bool:
    return work.pattern.is_divisible and not work.order
