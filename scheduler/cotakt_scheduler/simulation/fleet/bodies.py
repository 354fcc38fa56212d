"""A robot of the simulated world as its controller's body: commands become orders, and the floor a status."""

import math

from cotakt.v1 import Activity
from cotakt_models.fleet.jobs import HOUR
from cotakt_models.fleet.routes import Router, Start, Stop
from cotakt_scheduler.fleet.commands import Action, Command, Outcome, Status
from cotakt_sim.fleet.radio import Position
from cotakt_sim.world.floor import Floor
from cotakt_sim.world.things import NEVER, Execution, FloorTask, Order, Preparation, Worker


class Body:
    """It finishes each journey that it begins, and charges on the way where its router says that it must.

    It begins a task only when its controller gives the action. Until then `order` only takes it there.
    """

    def __init__(
        self, floor: Floor, worker: Worker, positions: dict[str, Position], tasks: dict[str, FloorTask]
    ):
        self._floor, self.worker, self._positions, self._tasks = floor, worker, positions, tasks
        self._router = Router(floor.layout.site, worker.name)
        self.order: Order | None = None
        self.status = Status(worker.place, self._level())
        self._action, self._attempt = "", None if worker.attempt is None else worker.attempt
        self._origin, self._left_at = worker.place, floor.now
        planned = next(iter(floor.orders_of(worker)), None)
        if planned and not worker.attempt and (worker.is_preparing or worker.heading[0]):
            since = floor.now if worker.is_preparing else worker.heading[1]
            self._set_out(planned.work.location, since + self._travel(planned.work.location), self._level())

    @property
    def wake(self) -> float:
        """When the status changes, though nothing happens on the floor."""
        return (
            self.status.arrival
            if self.status.is_moving and self.status.arrival > self._floor.now
            else math.inf
        )

    @property
    def position(self) -> Position:
        """On the way, that is on the straight line between its ends."""
        there, status = self._positions[self.status.location], self.status
        if not status.is_moving or self._floor.now >= status.arrival:
            return there
        here, share = (
            self._positions[self._origin],
            (self._floor.now - self._left_at) / (status.arrival - self._left_at),
        )
        x, y = here.x + share * (there.x - here.x), here.y + share * (there.y - here.y)
        return Position(x, y, here.floor if share < 0.5 else there.floor)

    def sense(self) -> bool:
        """Brings `status` up to date. Returns whether it has changed."""
        worker, before = self.worker, self.status
        if before.is_moving and not worker.is_preparing:
            if worker.has_battery or worker.place == before.location:
                self.status = before._replace(
                    location=worker.place, battery=self._level(), is_moving=False, arrival=0
                )
            elif self._floor.now >= before.arrival:
                self.status = before._replace(is_moving=False, arrival=0)
        if self._action:
            self._track()
        if bool(worker.outages) != bool(before.trouble):
            self.status = self.status._replace(trouble="it is out of action" * bool(worker.outages))
        return self.status is not before

    def follow(self, command: Command, stop: Stop | None) -> bool:
        """Returns whether `order` is now another."""
        before, action = self.order, command.action or (command.upcoming if command.location else None)
        work = self._tasks.get(action.task.id) if action and action.task else None
        if before and before.work is not work:
            self.order = None
        if (
            action
            and work
            and stop
            and not (self.status.is_moving or self.worker.attempt or self.status.trouble)
        ):
            if not (self.order or work.attempt):
                self.order = self._order_for(work, action, stop)
            if self.order and not self.status.is_moving and self.status.location != work.location:
                self._set_out(
                    work.location, self._floor.now + self._travel(work.location), self._level(work.location)
                )
        if command.action:
            self._act(command.action)
        return self.order is not before

    def _act(self, action: Action) -> None:
        if action.id == self.status.action:
            return
        if action.is_withdrawn and not self._attempt:
            self._action, self.order = "", None
            self.status = self.status._replace(action=action.id, outcome=Outcome.DECLINED, start=0, end=0)
            return
        self._action = action.id
        if self.order:
            self.order.not_before = 0

    def _track(self) -> None:
        if not (attempt := self._attempt or self._own_attempt()):
            return
        if attempt is self.worker.attempt:
            self._attempt = attempt
            if self.status.action != self._action:
                self.status = Status(
                    self.worker.place, self._level(), action=self._action, start=attempt.start
                )
            return
        outcome = Outcome.FAILED if attempt.failed else Outcome.DONE
        self.status = Status(self.worker.place, self._level(), self.status.trouble, self._action, outcome)
        self.status = self.status._replace(start=attempt.start, end=attempt.end)
        self._action, self._attempt = "", None
        if self.order:  # The floor would try again by itself.
            self.order.not_before = NEVER

    def _own_attempt(self) -> Execution | None:
        last = self.worker.last_attempt
        return last if last and last.order is self.order and last.start != self.status.start else None

    def _order_for(self, work: FloorTask, action: Action, stop: Stop) -> Order:
        worker, now = self.worker, self._floor.now
        if worker.place != self.status.location:  # It went there for a task that it then did not do.
            worker.location, worker.heading, worker.leg = self.status.location, (None, 0), None
        holders = {hold: worker for hold in work.begins if not hold.stock}
        mode = work.pattern.ways[action.mode]
        order = Order(
            work, mode, (worker,), action.end - action.start, now, holders=holders, not_before=NEVER
        )
        start = Start(now, worker.place, self._level())
        if not action.id and (charge := self._router.timed(start, [stop])[0].charge):
            charger, level = charge
            dock = self._floor.layout.stocks[charger].location
            there = now + self._travel(dock)
            end = there + math.ceil(
                (level - (self._level(dock) or 0)) * HOUR / worker.agent.battery.charge_per_hour
            )
            order.planned = [Preparation(Activity.CHARGE, (worker,), charger, there, end, work)]
            self._set_out(dock, end, level)
        return order

    def _set_out(self, place: str, arrival: int, level: float | None) -> None:
        self._origin, self._left_at = self.status.location, self._floor.now
        self.status = self.status._replace(location=place, battery=level, is_moving=True, arrival=arrival)

    def _travel(self, place: str) -> int:
        return self._floor.layout.travel(self.worker, self.worker.place, place)

    def _level(self, place: str = "") -> float | None:
        """Now, or on reaching the place."""
        worker = self.worker
        used = worker.agent.battery.travel_per_hour * self._travel(place) / HOUR if place else 0
        return max(0.0, worker.level - used) if worker.has_battery else None
