"""What a policy sees and directs. Agents work through lists of orders, and start each as soon as they can.

The floor waits for links, crews, travel, resources, hours, certificates and strain limits, as people do. It
does not ask whether an order's crew has the skills: that is the policy's duty.
"""

from collections import deque
from collections.abc import Hashable, Iterable

from cotakt_sim.world.layout import Layout
from cotakt_sim.world.things import NEVER, Order, Work, Worker, open_until

# Nobody puts a task off until after a break because it may run a little over.
LONGEST_GRACE, GRACE_SHARE = 300, 0.25


class Floor:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.workers, self.now = layout, layout.workers, layout.start
        self.known: list[Work] = []  # In the order that they became so.
        self.open: dict[str, Work] = {}
        self.ready: dict[Work, None] = {}  # Those that wait for nothing but a crew and resources.
        self.idle = 0  # The bits of the workers who are at work with no task in hand.
        self.spoken_for = 0  # And of those who have orders.
        self.upsets = 0  # Counts what may have made an order pointless: failures, outages, changes of hours.
        self._lists: dict[Hashable, deque[Order]] = {}  # Of workers, and of resources for work with no crew.

    def assign(self, order: Order) -> None:
        """Adds an order to the end of its crew's lists."""
        work, way = order.work, order.way
        work.order, work.first_order = order, work.first_order or order
        crew = order.crew if way.standard else ()
        order.lanes = crew or [stock for stock, _ in way.claims if stock.capacity == 1] or [order]
        for worker in crew:
            self.spoken_for |= worker.bit
        for lane in order.lanes:
            self._lists.setdefault(lane, deque()).append(order)

    def replace_orders(self, orders: Iterable[Order] = ()) -> None:
        """Work that has started goes on as it is."""
        standing = dict.fromkeys(order for waiting in self._lists.values() for order in waiting)
        self._lists, self.spoken_for = {}, 0
        for order in standing:
            order.work.order = None
            if order.work.attempt:
                self.assign(order)
        for order in orders:
            if not order.work.attempt:
                self.assign(order)

    def orders_of(self, worker: Worker) -> Iterable[Order]:
        return self._lists.get(worker, ())

    def strike(self, order: Order) -> None:
        """Takes a finished order off the lists."""
        order.work.order = None
        for lane in order.lanes:
            self._lists[lane].popleft()
            if not self._lists[lane]:
                del self._lists[lane]
                self.spoken_for &= ~lane.bit if isinstance(lane, Worker) else -1

    def next_orders(self) -> list[Order]:
        """The unstarted orders that are first in some list, by their expected starts."""
        firsts = {waiting[0]: None for waiting in self._lists.values() if not waiting[0].work.attempt}
        return sorted(firsts, key=lambda order: order.start) if len(firsts) > 1 else list(firsts)

    def earliest_start(self, order: Order) -> int:
        """Sends the crew on its way. NEVER if something other than time has to change first."""
        work, start, waiting = order.work, order.start if order.held_back else 0, False
        for lane in order.lanes:
            if self._lists[lane][0] is not order:
                waiting = True
            elif isinstance(lane, Worker):
                start = max(start, NEVER if lane.outages or lane.attempt else self._arrival(lane, work))
        if waiting or work not in self.ready:
            return NEVER
        if start > self.now:
            return start
        is_free = all(stock.held + amount <= stock.capacity for stock, amount in order.way.claims)
        return self.now if is_free and self.permits(order, self.now) else NEVER

    def setup(self, worker: Worker, work: Work) -> int:
        travel = self.layout.travel(worker, worker.location, work.location)
        return travel + self.layout.changeover(worker, worker.last_type, work.type)

    def permits(self, order: Order, start: int) -> bool:
        """Whether hours, certificates, downtime, strain and links between crews let it start then."""
        work, way = order.work, order.way
        seconds = min(order.seconds, way.standard)
        needed = 1 if work.pattern.pausable else max(1, seconds - min(LONGEST_GRACE, GRACE_SHARE * seconds))
        for worker in order.crew if way.standard else ():
            if start + needed > worker.until or worker.borne + way.strain > worker.strain_limit + 1e-9:
                return False
        if start + max(1, order.seconds) > cut_off(order, start):
            return False
        return all(_suits(order, other, shared) for other, shared in work.partners)

    def _arrival(self, worker: Worker, work: Work) -> int:
        """It sets out when it is told. One that is turned round starts again from its last place."""
        if worker.heading[0] != work.location:
            worker.heading = work.location, self.now
        if worker.preparing[0] != work.type:
            worker.preparing = work.type, self.now
        there = worker.heading[1] + self.layout.travel(worker, worker.location, work.location)
        return max(there, worker.preparing[1]) + self.layout.changeover(worker, worker.last_type, work.type)


def cut_off(order: Order, start: int) -> int:
    """When a certificate lapses or a resource goes down, which work never runs past."""
    limit = NEVER
    for stock, _ in order.way.claims:
        limit = min(limit, open_until(stock.hours, start))
    for seat, worker in zip(order.way.seats, order.crew, strict=False):
        if worker.certificates and (periods := worker.certificates.get(seat.skill)) is not None:
            limit = min(limit, open_until(periods, start))
    return limit


def _suits(order: Order, other: Work, shared: bool) -> bool:
    return not other.attempt or set(order.crew).isdisjoint(other.attempt.order.crew) != shared
