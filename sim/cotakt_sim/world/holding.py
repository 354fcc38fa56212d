"""Begins and ends holds as tasks do, keeps the stock, and finds the orders that can start only together."""

from collections.abc import Iterable

from cotakt.v1 import HoldChoice, Problem
from cotakt_models.validation.started_seats import started_seats
from cotakt_sim.world.floor import Floor
from cotakt_sim.world.mail import LogEntry
from cotakt_sim.world.things import Execution, FloorHold, FloorTask, Order, Tenure, Worker


class Holding:
    def __init__(self, floor: Floor, log: list[LogEntry], given: Problem) -> None:
        """`given` has the work that is under way at the start."""
        self._floor, self._occupancy, self._log = floor, floor.occupancy, log
        self.tenures: list[Tenure] = []
        self.freed: list[Worker] = []  # Those with a turnover whose holds have just ended.
        self._current: dict[FloorHold, Tenure] = {}
        self._previous = {each.id: each.agent for each in given.previous_holds}
        self._seated = {hold: agent for task in given.tasks for _, hold, agent in started_seats(task)}

    def holders_at_the_start(self, work: FloorTask) -> dict[FloorHold, Worker]:
        """For a task that began before the run. A hold whose agent is not given gets one that is free."""
        return {hold: self._holder_at_the_start(hold) for hold in work.begins if not hold.stock}

    def _holder_at_the_start(self, hold: FloorHold) -> Worker:
        if name := self._seated.get(hold.id):
            return self._floor.workers[name]

        def order(worker: Worker) -> tuple[bool, bool]:
            is_taken = self._occupancy.is_held(worker) or worker.name in self._seated.values()
            return worker.name != self._previous.get(hold.id), is_taken

        return min(hold.candidates, key=order)

    def exchange(self, orders: Iterable[Order]) -> list[Order]:
        """The most of these that can start at one instant, each using what the others' starts free."""
        group = [each for each in orders if not any(w.has_turnover for w in each.holders.values())]
        while len(group) > 1 and any(hold.until_start for order in group for hold in order.work.ends):
            trial = self._occupancy.copy()
            for order in group:
                trial.hand_on(order.work)
            for order in group:
                if not (trial.admits(order) and self._floor.has_its_turn(order, group)):
                    group.remove(order)
                    break
                trial.start(order)
            else:
                return group
        return []

    def start(self, attempt: Execution) -> None:
        order, work = attempt.order, attempt.order.work
        for hold in self._occupancy.new_holds(work):
            tenure = self._current[hold] = Tenure(hold, order.holders.get(hold), attempt)
            self.tenures.append(tenure)
            if tenure.holder and (work.pattern.started or hold not in order.seated_holds()):
                choice = HoldChoice(task=work.id, hold=hold.id, agent=tenure.holder.name)
                self._log.append((attempt.start, "hold_assigned", choice))
        attempt.seats = {hold: self._current[hold] for hold in order.seated_holds() if hold in self._current}
        self._close(self._occupancy.start(order), attempt, attempt.start, is_over=True)
        if needs := work.needs(order.way):
            work.taken = {**work.taken, **{each: work.taken.get(each, 0) + units for each, units in needs}}

    def end(self, attempt: Execution) -> None:
        ended = (self._occupancy.fail if attempt.failed else self._occupancy.finish)(attempt.order)
        self._close(ended, attempt, attempt.end, is_over=not attempt.failed)
        for hold in () if attempt.failed else attempt.order.work.ends:
            # It has no length if its first task is yet to start, which is possible where no link forbids it.
            if hold not in self._current and not any(hold in part.seats.values() for part in hold.parts):
                hold.is_over = True

    def _close(self, holds: list[FloorHold], last: Execution, time: int, *, is_over: bool) -> None:
        for hold in holds:
            tenure = self._current.pop(hold)
            tenure.last, tenure.end, hold.is_over = last, time, is_over
            if tenure.holder and tenure.holder.has_turnover and is_over:
                self.freed.append(tenure.holder)
            self._floor.changes += 1
