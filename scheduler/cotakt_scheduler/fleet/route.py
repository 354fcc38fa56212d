"""The order of a robot's own work: the last plan's, with what it has taken on since."""

import copy
import json
from collections.abc import Iterable

from cotakt.v1 import OpenTask, Problem
from cotakt_models.fleet.routes import Router, Start, Stop
from cotakt_models.validation.precedence import waits_for_end
from cotakt_scheduler.fleet.ledger import Ledger, Store
from cotakt_scheduler.fleet.tied_tasks import TiedTasks, is_shared

_MONTH = 30 * 86_400


class Route:
    router: Router

    def __init__(self, ledger: Ledger, store: Store, now: float) -> None:
        self._ledger, self._store = ledger, store
        self._order: list[int] = json.loads(store.get("route", b"[]"))  # With planned work that it lacks yet.
        self._defined: object = None
        self._version = -1
        self.marks: list[int] = []  # What the robot is to do after the task in hand.
        if ledger.brief.revision:
            self.define(now)

    def define(self, now: float) -> None:
        """The map is without the lifts and chargers that are down."""
        brief = self._ledger.brief
        down = {each.went_down.resource for each in brief.outages} - {""}
        if (defined := (brief.definition, down, now // _MONTH)) == self._defined:
            return
        self._defined, definition = defined, copy.deepcopy(brief.definition)
        definition.start_time.seconds = int(now)
        _without(definition, down)
        self.router = Router(definition, self._ledger.me)

    def follow_plan(self) -> None:
        """Work that is begun, and that the plan has no place for, goes first."""
        ledger = self._ledger
        planned = sorted(
            (t for t in ledger.brief.tasks if ledger.me in t.planned.assignment.agents), key=_turn
        )
        order = [each.mark for each in planned]
        begun = [m for m in self.marks if m not in order and m in ledger.tasks and ledger.job_of(m).is_begun]
        self._keep([*begun, *order])

    def postpone(self, tied: TiedTasks) -> None:
        self._keep([*(mark for mark in self._order if mark not in tied.marks), *tied.marks])

    @property
    def is_stale(self) -> bool:
        return self._version != self._ledger.version

    def refresh(self, start: Start, now: float) -> None:
        """Inserts the jobs that the robot has come to own."""
        ledger = self._ledger
        self.marks = [mark for mark in self._order if self._is_to_do(mark)]
        new = [ledger.tasks[mark] for mark in ledger.owned[ledger.me].difference(self.marks)]
        for *_, mark in sorted((each.added_time.ToNanoseconds(), each.task.id, each.mark) for each in new):
            if mark not in self.marks and self._is_to_do(mark) and self.is_own(tied := ledger.job_of(mark)):
                self._insert(tied, start, now)
        self._version = ledger.version

    def stops(self, marks: Iterable[int]) -> list[Stop]:
        jobs = ((mark, self._ledger.job_of(mark)) for mark in marks)
        return [Stop(tied.job, tied.job.tasks[tied.marks.index(mark)]) for mark, tied in jobs]

    def is_own(self, tied: TiedTasks) -> bool:
        return self._ledger.owned[self._ledger.me].issuperset(tied.marks)

    def awaited(self, mark: int) -> list[tuple[str, int]]:
        """The ids and marks of the tasks that must be over before this one, and are not known to be."""
        task = self._ledger.tasks[mark]
        before = [(link.before, task.predecessors[link.before]) for link in task.links if waits_for_end(link)]
        return [each for each in before if not self._ledger.is_over(each[1])]

    def gap_end(self, mark: int) -> float:
        """A link's least gap counts from when the robot learnt of the end before it."""
        task, entry = self._ledger.tasks[mark], self._ledger.entry
        gaps = [link for link in task.links if link.min_gap.seconds and waits_for_end(link)]
        return max((entry(task.predecessors[g.before]).learnt + g.min_gap.seconds for g in gaps), default=0.0)

    def _is_to_do(self, mark: int) -> bool:
        ledger = self._ledger
        if not (task := ledger.tasks.get(mark)) or mark not in ledger.job_of(mark).marks:
            return False
        if is_shared(task):
            return ledger.me in task.planned.assignment.agents
        return ledger.entry(mark).owner == ledger.me

    def _insert(self, tied: TiedTasks, start: Start, now: float) -> None:
        others = [mark for mark in self.marks if mark not in tied.marks]
        if found := self.router.insertion(start, self.stops(others), tied.job, now):
            marks = {self._ledger.tasks[mark].task.id: mark for mark in (*others, *tied.marks)}
            self.marks = [marks[stop.task.id] for stop in found.stops]
        else:
            self.marks = [*tied.marks, *others] if tied.is_begun else [*others, *tied.marks]
        in_hand = [m for m in self._order if m in self._ledger.owned[self._ledger.me] and m not in self.marks]
        self._keep([*in_hand, *self.marks])

    def _keep(self, order: list[int]) -> None:
        if order != self._order:
            self._order, self._store["route"], self._version = order, json.dumps(order).encode(), -1


def _turn(task: OpenTask) -> tuple[int, int, int]:
    work = task.planned.assignment
    return work.start_time.seconds, work.end_time.seconds, task.planned.turn


def _without(definition: Problem, resources: set[str]) -> None:
    for index in reversed(range(len(definition.lifts)) if resources else ()):
        if definition.lifts[index].resource in resources:
            del definition.lifts[index]
    for battery in [each.battery for each in definition.agents if resources and each.battery.chargers]:
        battery.chargers[:] = [name for name in battery.chargers if name not in resources]
