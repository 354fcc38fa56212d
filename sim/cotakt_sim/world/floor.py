"""The state that a policy sees and changes. Each agent starts its queued orders as soon as it can.

The floor waits for links, crews, travel, resources, holds, materials, batches, hours, breaks, certificates
and strain limits, as people do. It does not ask whether an order's crew has the skills: that is the
policy's duty.
"""

from collections import deque
from collections.abc import Callable, Container, Hashable, Iterable, Iterator

from cotakt_sim.world import fitting
from cotakt_sim.world.batteries import has_energy_for
from cotakt_sim.world.layout import SiteLayout
from cotakt_sim.world.links import earliest_finish, supplied_at
from cotakt_sim.world.occupancy import Occupancy
from cotakt_sim.world.things import NEVER, Execution, FloorTask, Leg, Order, Stock, Worker, open_until
from cotakt_sim.world.working_time import end_of_changeover, lapse_time


class Floor:
    def __init__(self, layout: SiteLayout) -> None:
        self.layout, self.workers, self.now = layout, layout.workers, layout.start
        self.known: list[FloorTask] = []  # In the order that they became so.
        self.open: dict[str, FloorTask] = {}
        self.ready: dict[FloorTask, None] = {}  # Those that wait for nothing but a crew and resources.
        self.idle = 0  # The bits of the workers who are at work with no task in hand.
        self.spoken_for = 0  # And of those who have orders.
        self.upsets = 0  # Counts what may have made an order pointless: failures, outages, changes of hours.
        self.changes = 0  # Counts what may have made a new order possible.
        self.nobody = 1 << len(self.workers)  # A bit that is had only by tasks that need no worker.
        self.next_orders: dict[Order, None] = {}  # The unstarted ones that are first in some list.
        self._lists: dict[Hashable, deque[Order]] = {}  # Of workers, and of resources for work with no crew.
        self.skipped: set[FloorTask] = set()  # The tasks of the jobs that the policy leaves out, for now.
        self.is_coupled = bool(
            layout.supplies
        )  # Whether there are holds or materials. If not, these are unused:
        self.occupancy = Occupancy(layout.supplies.values())
        self._turns: dict[Hashable, deque[Order]] = {}
        self.has_rules = layout.has_rules  # If not, these are unused:
        self.divisible: dict[Execution, None] = {}  # The attempts under way that may be done in parts.
        self.prepare: Callable[[Worker, Order], int] = lambda worker, order: 0  # See `Preparing.prepare`.

    def free_for_overtime(self) -> int:
        """The bits of the workers with no task in hand who are within their hours or their overtime."""
        return sum(
            each.bit
            for each in self.workers.values()
            if each.offered
            and not (each.attempt or each.outages or each.is_setting)
            and open_until(each.offered.hours, self.now)
        )

    def assign(self, order: Order) -> None:
        """Adds an order to the end of its crew's lists. A task in parts has one for each, in their order."""
        work, mode = order.work, order.way
        work.order, work.first_order = work.parts[0] if work.parts else order, work.first_order or order
        if mode.is_divisible and not order.is_running:
            work.parts += (order,)
        crew = order.crew if mode.attended else ()
        order.lanes = crew or [stock for stock, _ in mode.claims if stock.capacity == 1] or [order]
        for worker in crew:
            self.spoken_for |= worker.bit
        for lane in order.lanes:
            if lane in self._lists:
                self._lists[lane].append(order)
            else:
                self._lists[lane] = deque([order])
                if not work.attempt or not order.is_running:
                    self.next_orders[order] = None

    def replace_orders(self, orders: Iterable[Order] = ()) -> None:
        """Replaces all unstarted orders with `orders`. Work that has started goes on as it is.

        Those that use one hold, one material or one thing that can be held start in the order given. A plan
        that is free of deadlock then stays so, however long its tasks take.
        """
        standing = dict.fromkeys(order for waiting in self._lists.values() for order in waiting)
        self._lists, self.next_orders, self.spoken_for, self._turns = {}, {}, 0, {}
        for order in standing:
            order.work.order, order.work.parts = None, ()
        for order in standing:
            if order.is_running:
                self.assign(order)
        for order in orders:
            if (
                (attempt := order.work.attempt)
                and attempt in self.divisible
                and order.way is attempt.order.way
            ):
                self.assign(order)
            elif not attempt and not order.work.pattern.is_wait:
                self.assign(order)
                for shared in dict.fromkeys(_shared_by(order)) if self.is_coupled else ():
                    self._turns.setdefault(shared, deque()).append(order)

    def orders_of(self, worker: Worker) -> Iterable[Order]:
        return self._lists.get(worker, ())

    def strike(self, order: Order) -> None:
        """Takes a finished order off the lists."""
        work = order.work
        work.order = work.parts[0] if work.parts else None
        for lane in order.lanes:
            (waiting := self._lists[lane]).remove(order)
            if waiting:
                if not waiting[0].work.attempt or not waiting[0].is_running:
                    self.next_orders[waiting[0]] = None
            else:
                del self._lists[lane]
                self.spoken_for &= ~lane.bit if isinstance(lane, Worker) else -1

    def withdraw_parts(self, work: FloorTask) -> None:
        """Takes the orders for its later parts off the lists, once its attempt is over."""
        parts, work.parts = work.parts, ()
        for order in parts:
            self.strike(order)
        for order in parts:
            self.next_orders.pop(order, None)

    def earliest_start(self, order: Order) -> int:
        """When the order can start, or NEVER if it waits for more than time. Its crew begins to set up."""
        work, start, waiting = order.work, order.start if order.held_back else order.not_before, False
        own = work.attempt  # If the order is for a later part.
        for lane in order.lanes:
            if (queue := self._lists[lane])[0] is not order and not (
                own and queue[0] is own.current and queue[1] is order
            ):
                waiting = True
            elif isinstance(lane, Worker) and (not own or lane.attempt is not own or lane.outages):
                if lane.outages or lane.attempt or lane.is_preparing:
                    waiting = True
                elif (arrival := self._arrival(lane, order)) > start:
                    start = arrival
        if waiting or work not in self.ready or (work.parts and work.parts[0] is not order):
            return NEVER
        if start > self.now or (self.has_rules and (start := self.not_before(order, self.now)) > self.now):
            return start
        for stock, amount in () if own and own.using.way.claims else order.way.claims:
            if stock.held + amount > stock.capacity or (stock.is_batch and not self.may_join(stock, work)):
                return NEVER
        is_permitted = self.permits(order, self.now) and (not work.begins or self.may_hold(order, self.now))
        return self.now if is_permitted else NEVER

    def batch_start(self, order: Order) -> int:
        """As `earliest_start`, for the rest of its batch. Once loading has begun, none is waited for."""
        mates = [each for each in order.mates if each is not order and each.work.order is each]
        if any(each.work.attempt or each.work.attempts > order.work.attempts for each in mates):
            return self.now
        return max([self.earliest_start(each) for each in mates], default=self.now)

    def may_join(self, stock: Stock, work: FloorTask) -> bool:
        """Whether a batch resource is empty, or is being loaded with the task's type at this instant."""
        loaded = (each.start == self.now and each.order.work.type == work.type for each in stock.cycle)
        return not stock.held or any(loaded)

    def not_before(self, order: Order, start: int) -> int:
        """`start` if links, breaks and rest let the order start then, or else a later time."""
        own = order.work.attempt
        crew = [each for each in order.crew if each.rest and order.way.attended]
        rested = (self.rested_at(each, order, start) for each in crew if not own or each.attempt is not own)
        time = max(start, 0 if own else supplied_at(order.work, self.now), *rested)
        if not own and (order.work.attempts or not order.way.standard):
            # It cannot wait for what must finish first, or has done so in vain.
            time = max(time, min(NEVER, earliest_finish(order.work)) - round(order.seconds))
        return time if time < NEVER // 2 else NEVER

    def rested_at(self, worker: Worker, order: Order, start: int) -> int:
        if not worker.rest:
            return start
        return worker.rest.earliest(
            start, self.lead(worker, order.work), fitting.busy_until(order, worker, start)
        )

    def stops_by(self, attempt: Execution) -> int:
        """When the part in hand is to end, if that is before the work does. Otherwise NEVER."""
        return fitting.stop_time(attempt, self.now) if attempt in self.divisible else NEVER

    def has_its_turn(self, order: Order, beside: Container[Order] = ()) -> bool:
        """Whether all that must start before the order have started, or are `beside` it."""
        for waiting in filter(None, map(self._turns.get, _shared_by(order))):
            while waiting and waiting[0].work.done:
                waiting.popleft()
            for other in waiting if order in waiting else ():
                if other is order:
                    break
                if not other.work.attempt and other not in beside:
                    return False
        return True

    def may_hold(self, order: Order, start: int, seconds: float = 1) -> bool:
        """Whether what the order begins to hold is in service and certified, for so long from its start."""
        for hold in self.occupancy.new_holds(order.work):
            windows = hold.stock.hours if hold.stock else None
            if holder := order.holders.get(hold):
                windows = (
                    [] if holder.outages or holder.is_setting else holder.certificates.get(hold.given.skill)
                )
            if windows is not None and start + seconds > open_until(windows, start):
                return False
        return True

    def setup(self, worker: Worker, work: FloorTask) -> int:
        """The seconds of travel and changeover that the worker needs before the task."""
        travel, changeover = (
            self.way(worker, work)
            if self.has_rules
            else self.layout.way_to(worker, worker.location, worker.last_type, work.location, work.type)
        )
        return travel + changeover

    def way(self, worker: Worker, work: FloorTask) -> tuple[int, int]:
        """The seconds of travel and of changeover that are still to do."""
        if not (worker.leg or work.attempt):
            return self.layout.way_to(worker, worker.location, worker.last_type, work.location, work.type)
        if not (leg := worker.leg):
            return self._whole_way(worker, work)
        travel = self.layout.travel(worker, leg.place, work.location)
        if leg.type is None:
            return travel, self._whole_way(worker, work)[1]
        is_set = self.leads_to(leg, work)
        return travel, 0 if is_set else self.layout.timing.changeover(worker.agent, leg.type, work.type)

    def lead(self, worker: Worker, work: FloorTask) -> int:
        """The seconds of travel and changeover from the worker's last task, done or not."""
        return sum(self._whole_way(worker, work))

    def leads_to(self, leg: Leg, work: FloorTask) -> bool:
        """Whether all that an agent has done since its last task is of use for this one."""
        wanted = work.type, self._whole_way(leg.worker, work)[1]
        is_set = leg.type is None or (leg.type, leg.changeover) == wanted
        return is_set and (leg.place == work.location or not leg.has_arrived)

    def _whole_way(self, worker: Worker, work: FloorTask) -> tuple[int, int]:
        if work.attempt and worker.last_attempt is work.attempt:
            return 0, 0
        return self.layout.way_to(worker, worker.location, worker.last_type, work.location, work.type)

    def permits(self, order: Order, start: int) -> bool:
        """Whether hours, certificates, downtime, strain, batteries and rules on crews let it start then."""
        work, mode = order.work, order.way
        if self.has_rules and not self._permits_under_rules(order, start):
            return False
        for worker in order.crew if mode.standard and not work.attempt else ():
            is_late = start + mode.standard >= worker.until and not self.has_rules
            if is_late and start + fitting.least_time(order) > worker.until:
                return False
            if mode.strain and worker.borne + mode.strain > worker.strain_limit + 1e-9:
                return False
        if mode.can_lapse and start + fitting.unbroken_time(order) > lapse_time(order, start):
            return False
        if not work.partners or work.attempt:
            return True
        return all(_keeps_crew_link(order, *partner) for partner in work.partners)

    def _permits_under_rules(self, order: Order, start: int) -> bool:
        if own := order.work.attempt:
            seats = zip(order.way.seats, order.crew, own.order.crew, strict=True)
            if any(now is not first and not seat.handover for seat, now, first in seats):
                return False
        robots = [each for each in order.crew if each.has_battery and order.way.attended and not each.attempt]
        if not all(has_energy_for(self.layout, each, order, self.now) for each in robots):
            return False
        return not order.way.standard or fitting.fits_hours(order, start)

    def sets_up_across_a_break(self, order: Order) -> bool:
        """Whether its set-up and its start are too long for any one stretch of someone's hours."""
        for worker in order.crew:
            if order.start + order.seconds > worker.until and (
                order.start - self.now + fitting.least_time(order) > worker.longest_stretch
            ):
                return True
        return False

    def _arrival(self, worker: Worker, order: Order) -> int:
        """When the worker is set up. Set-up begins with the order, and begins again if the order changes."""
        if worker.has_preparations and (time := self.prepare(worker, order)):
            return time
        work = order.work
        if worker.heading[0] != work.location:
            worker.heading = work.location, self.now
        if worker.preparing[0] != work.type:
            worker.preparing = work.type, self.now
        travel, changeover = self.way(worker, work)
        there, told = worker.heading[1] + travel, worker.preparing[1]
        ready = (there if there > told else told) + changeover
        if changeover and not worker.since <= told <= ready <= worker.until:
            return max(ready, end_of_changeover([worker], told, changeover))
        return ready


def _shared_by(order: Order) -> Iterator[Hashable]:
    """What the order uses that holds or other tasks may keep or use up."""
    work = order.work
    yield from (*work.begins, *work.ends, *order.seated_holds())
    yield from (hold.stock or order.holders.get(hold) for hold in work.begins)
    yield from (worker for worker in order.crew if worker.is_holdable)
    yield from (stock for stock, _ in order.way.claims if stock.is_holdable)
    yield from (supply for supply, _ in order.way.takes)


def _keeps_crew_link(order: Order, other: FloorTask, shared: bool) -> bool:
    return not other.attempt or set(order.crew).isdisjoint(other.attempt.order.crew) != shared
