"""A robot of the simulated world as its controller's body: commands become orders, and the floor a status."""

import math

from cotakt.v1 import Activity
from cotakt_models.fleet.jobs import HOUR
from cotakt_models.fleet.routes import Router, Start, Stop
from cotakt_scheduler.fleet.commands import Action, Command, Outcome, Status
from cotakt_sim.fleet.radio import Position
from cotakt_sim.world.floor import Floor
from cotakt_sim.world.things import NEVER, FloorTask, Order, Preparation, Worker


def wanted_action(command: Command) -> Action | None:
    """That which the robot is to carry out, or to go to."""
    return command.action or (command.upcoming if command.location else None)


class Body:
    """It finishes each journey that it begins, and charges on the way where its router says that it must.

    It begins a task only when its controller gives the action. Until then `order` only takes it there.
    """

    def __init__(
        self, floor: Floor, worker: Worker, positions: dict[str, Position], tasks: dict[str, FloorTask]
    ) -> None:
        self._floor, self.worker, self._positions, self._tasks = floor, worker, positions, tasks
        self._router = Router(floor.layout.site, worker.name)
        self.order: Order | None = None
        self.status = Status(worker.place, self._level())
        self._origin, self._left_at = worker.place, floor.now
        self._action: Action | None = None  # Until its end is in the status.
        self._attempt = worker.attempt  # The one in hand when the floor was last looked at.
        self._reported = None if worker.attempt else worker.last_attempt
        planned = next(iter(floor.orders_of(worker)), None)
        if planned and not worker.attempt and (worker.is_preparing or worker.heading[0]):
            place, since = planned.work.location, floor.now if worker.is_preparing else worker.heading[1]
            self._set_out(place, since + self._travel(place), self._level())

    @property
    def wake(self) -> float:
        """When the status changes, though nothing happens on the floor."""
        return self.status.arrival if self.status.arrival > self._floor.now else math.inf

    @property
    def position(self) -> Position:
        """On the way, that is on the straight line between its ends."""
        here, there = self._positions[self._origin], self._positions[self.status.location]
        if self._floor.now >= self.status.arrival:
            return there
        share = (self._floor.now - self._left_at) / (self.status.arrival - self._left_at)
        x, y = here.x + share * (there.x - here.x), here.y + share * (there.y - here.y)
        return Position(x, y, here.floor if share < 0.5 else there.floor)

    def sense(self) -> bool:
        """Brings `status` up to date. Returns whether there is news."""
        worker, before, attempt = self.worker, self.status, self._attempt
        if before.is_moving and not worker.is_preparing:
            stopped = before._replace(is_moving=False, arrival=0)
            if worker.has_battery or worker.place == before.location:
                self.status = stopped._replace(location=worker.place, battery=self._level())
            elif self._floor.now >= before.arrival:  # The floor keeps no track of such a journey.
                self.status = stopped
        if self._action:
            self._track(self._action)
        if bool(worker.outages) != bool(self.status.trouble):
            self.status = self.status._replace(trouble="it is out of action" * bool(worker.outages))
        self._attempt = worker.attempt
        return self.status is not before or self._attempt is not attempt

    def follow(self, command: Command, stop: Stop | None) -> bool:
        """Returns whether `order` is now another."""
        before, action = self.order, wanted_action(command)
        work = self._tasks[action.task.id] if action and action.task else None
        if before and before.work is not work:
            self.order = None
        is_free = not (self.status.is_moving or self.worker.attempt or self.status.trouble)
        if action and work and stop and is_free and not work.attempt:
            self.order, place = self.order or self._order_for(work, action, stop), work.location
            if not self.status.is_moving and self.status.location != place:
                self._set_out(place, self._floor.now + self._travel(place), self._level(place))
        if command.action and command.action.id != self.status.action:
            self._begin(command.action)
        return self.order is not before

    def _begin(self, action: Action) -> None:
        if action.is_withdrawn and not self.worker.attempt:
            self._action = self.order = None
            self.status = self.status._replace(action=action.id, outcome=Outcome.DECLINED, start=0, end=0)
            return
        self._action = action
        if self.order:
            self.order.not_before = 0

    def _track(self, action: Action) -> None:
        worker, attempt = self.worker, self.worker.last_attempt
        if (
            not (attempt and action.task)
            or attempt is self._reported
            or attempt.order.work.id != action.task.id
        ):
            return
        status = Status(worker.place, self._level(), self.status.trouble, action.id, start=attempt.start)
        if attempt is worker.attempt:
            self.status = self.status if self.status.action == action.id else status
            return
        self.status = status._replace(
            outcome=Outcome.FAILED if attempt.failed else Outcome.DONE, end=attempt.end
        )
        self._action, self._reported = None, attempt
        if self.order:  # The floor would try again by itself.
            self.order.not_before = NEVER

    def _order_for(self, work: FloorTask, action: Action, stop: Stop) -> Order:
        worker, now, seconds = self.worker, self._floor.now, action.end - action.start
        if worker.place != self.status.location:  # It went there for a task that it then did not do.
            worker.location, worker.heading, worker.leg = self.status.location, (None, 0), None
        order = Order(work, work.pattern.ways[action.mode], (worker,), seconds, now, not_before=NEVER)
        order.holders = {hold: worker for hold in work.begins if not hold.stock}
        start = Start(now, worker.place, self._level())
        if not action.id and (charge := self._router.timed(start, [stop])[0].charge):
            charger, level = charge
            dock = self._floor.layout.stocks[charger].location
            there, gain = now + self._travel(dock), level - (self._level(dock) or 0)
            end = there + max(1, math.ceil(gain * HOUR / worker.agent.battery.charge_per_hour))
            order.planned = [Preparation(Activity.CHARGE, (worker,), charger, there, end, work)]
            self._set_out(dock, end, level)
        return order

    def _set_out(self, place: str, arrival: int, level: float | None) -> None:
        self._origin, self._left_at = self.status.location, self._floor.now
        is_moving = arrival > self._floor.now or self.worker.is_preparing
        self.status = self.status._replace(
            location=place, battery=level, is_moving=is_moving, arrival=arrival
        )

    def _travel(self, place: str) -> int:
        return self._floor.layout.travel(self.worker, self.worker.place, place)

    def _level(self, place: str = "") -> float | None:
        """Now, or on reaching the place."""
        worker = self.worker
        used = worker.agent.battery.travel_per_hour * self._travel(place) / HOUR if place else 0
        return max(0.0, worker.level - used) if worker.has_battery else None
