"""A service that comes and goes: a live site plans while it is up, and the robots decide meanwhile."""

import math
from collections.abc import Sequence

from cotakt.v1 import Agent
from cotakt_scheduler.simulation.connections import InProcess
from cotakt_scheduler.simulation.fleet.audit import STRANDED_AFTER, Audit
from cotakt_scheduler.simulation.fleet.robots import Controllers, Robots
from cotakt_scheduler.simulation.site_policies import SitePolicy
from cotakt_scheduler.sites.briefs import brief_for
from cotakt_sim.fleet.radio import Radio, Transmitter
from cotakt_sim.world.floor import Floor
from cotakt_sim.world.mail import Mail
from cotakt_sim.world.random_streams import stream
from cotakt_sim.world.running import World
from cotakt_sim.world.things import Order

_UPSETS = {"task_added", "task_failed", "went_down", "came_back"}  # Other news can wait for
_REPLAN_INTERVAL = 300  # this many seconds.
_PATIENCE = 1200  # Seconds with nothing done, after which an outage with no length ends.


class Outages(SitePolicy):
    """In an outage, people and equipment go on with the last plan, but for work that they share with robots.

    `spans` are the outages, in epoch seconds. With no `controllers`, robots only finish the loads in hand.
    """

    def __init__(
        self,
        world: World,
        site: InProcess,
        spans: Sequence[tuple[float, float]],
        controllers: Controllers | None,
        radio: Radio,
        seed: int | str,
    ) -> None:
        super().__init__(site)
        self._world, self._local, self._controllers, self._radio = world, site.site, controllers, radio
        self._coming, self._random = list(spans)[::-1], stream(seed, "radio")
        self.fleet = [each for each in world.floor.workers.values() if each.agent.kind == Agent.ROBOT]
        self.bits = sum(each.bit for each in self.fleet)
        self.audit, self.transmitters = Audit(world.floor), list[Transmitter]()
        self.spans: list[tuple[float, float]] = []  # Those that have begun.
        self._is_down, self._standing = False, list[Order]()
        self._robots: Robots | None = None
        self._last_release = max([each.release for each in world.works], default=world.start)

    def direct(self, floor: Floor, mail: Mail) -> float:
        if self._is_down:
            self.audit.watch(self.bits)
            if floor.now < (end := self._end(floor)):
                return min(end, self._work_alone(floor))
            self._is_down, self._robots, self.spans[-1] = False, None, (self.spans[-1][0], floor.now)
            self._catch_up(floor, mail)
        begins = self._coming[-1][0] if self._coming else math.inf
        if floor.now < begins:
            return min(begins, super().direct(floor, mail))
        self._catch_up(floor, mail)
        self._cut_off(floor)
        return min(self._end(floor), self._work_alone(floor))

    def _next_replan(self, floor: Floor) -> float:
        wanted = super()._next_replan(floor)
        return wanted if self._unsent_kinds & _UPSETS else max(wanted, self._asked_at + _REPLAN_INTERVAL)

    def _catch_up(self, floor: Floor, mail: Mail) -> None:
        self._unsent += mail.collect(floor.now)
        self._replan(floor)

    def _cut_off(self, floor: Floor) -> None:
        self._is_down = True
        self.spans.append(self._coming.pop())
        if self._controllers:
            names = [each.name for each in self.fleet]
            brief = brief_for(self._local.state, names[0], floor.now, peers=names)
            parts = self._controllers, self._radio, self._random, self.audit
            self._robots = Robots(floor, self.fleet, brief, *parts)
            self.transmitters += [each.transmitter for each in self._robots.robots]
        orders = [order for work in floor.open.values() for order in work.parts or filter(None, [work.order])]
        self._standing = sorted(filter(self._stands, orders), key=lambda order: order.start)
        self._give_orders(floor)

    def _stands(self, order: Order) -> bool:
        if not any(each.bit & self.bits for each in (*order.crew, *order.holders.values())):
            return True
        under_way = self._world.floor.occupancy.holders
        return not self._controllers and any(hold in under_way for hold in order.seated_holds())

    def _work_alone(self, floor: Floor) -> float:
        if self._robots and self._robots.step():
            self._give_orders(floor)
        return min(self._robots.wake if self._robots else math.inf, floor.now + STRANDED_AFTER)

    def _give_orders(self, floor: Floor) -> None:
        waiting = [each for each in self._standing if each.work.order is each or each in each.work.parts]
        self._standing = [each for each in waiting if not each.is_running]
        floor.replace_orders([*self._standing, *(self._robots.orders if self._robots else ())])

    def _end(self, floor: Floor) -> float:
        begins, ends = self.spans[-1]
        if ends < math.inf:
            return ends
        busy = [floor.now if each.attempt or each.is_preparing else each.free_since for each in self.fleet]
        return max(begins, self._last_release, *busy) + _PATIENCE
