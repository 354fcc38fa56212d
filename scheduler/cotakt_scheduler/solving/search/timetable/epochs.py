"""Runs one timetable search on each thread, in epochs short enough to watch the clock."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

import numpy as np

from cotakt_models.instance import NEVER, Instance, Plan
from cotakt_scheduler.solving.kernels import loading_seconds
from cotakt_scheduler.solving.search.budget import Budget, Throughput
from cotakt_scheduler.solving.search.found import NO_PLAN, Found, Rank, Report
from cotakt_scheduler.solving.search.threads import Threads
from cotakt_scheduler.solving.search.timetable.construction import Builder
from cotakt_scheduler.solving.search.timetable.records import BestPlan
from cotakt_scheduler.solving.search.timetable.state import Timetable

SHORTEST_EPOCH, LONGEST_EPOCH, FEWEST_EPOCHS = 6000, 250_000, 12  # From under 1 ms to about 20 ms.
MEETINGS = 20  # In a cycle.
EFFORT_PER_SECOND = 1e7
EFFORT_PER_MOVE = 20  # Where a budget is in moves: about what one of the annealing on orders takes.


class TimetableSearch(Protocol):
    @property
    def table(self) -> Timetable: ...

    @property
    def best(self) -> BestPlan: ...


Search = TypeVar("Search", bound=TimetableSearch)


class PlanSource(Protocol):
    """What a search needs of the planner."""

    instance: Instance
    threads: Threads
    generator: np.random.Generator

    def new_builder(self) -> Builder: ...

    def new_table(self) -> Timetable: ...

    def found(self, plan: Plan, rank: Rank) -> Found: ...

    def follow(self, guide: Plan) -> Found: ...

    def scale(self, table: Timetable, plan: Plan) -> float: ...


class EpochSearch(ABC, Generic[Search]):
    """Each `run` is one cycle from the best plan so far. `progress` goes from 0 to 1 within it."""

    def __init__(self, source: PlanSource, new_search: Callable[[Timetable], Search], report: Report) -> None:
        self._source, self._report, self.best = source, report, NO_PLAN
        self.searches = [new_search(source.new_table()) for _ in range(source.threads.searches)]
        self._throughput = Throughput(EFFORT_PER_SECOND, EFFORT_PER_MOVE)
        self.until_valid, self.meetings = False, MEETINGS

    def offer(self, plan: Plan) -> None:
        self.keep(self._source.follow(plan))

    def keep(self, found: Found) -> None:
        if found.rank < self.best.rank:
            self.best = found

    def run(self, budget: Budget, whole: Budget | None = None) -> None:
        self.begin(self.best.result().plan, self._effort_left(budget))
        self.advance(self.searches[0], 0)  # Loads the kernel on this thread, whose budget allows for that.
        progress, meetings = 0.0, 1
        while not (budget.spent or (self.until_valid and self.best.rank.valid)):
            left = max(1.0, self._effort_left(budget))
            usual = max(SHORTEST_EPOCH, left / max(1e-9, 1 - progress) / FEWEST_EPOCHS)
            step = math.ceil(min(left, usual, LONGEST_EPOCH))
            progress += (1 - progress) * min(1.0, step / left)
            if int(progress * self.meetings) > meetings:
                meetings = int(progress * self.meetings)
                self.meet()
            self.prepare(progress)
            began = time.monotonic() - loading_seconds()
            spent = self._run_epoch(step)
            self._throughput.note(
                spent, spent // EFFORT_PER_MOVE, time.monotonic() - loading_seconds() - began
            )
            budget.spend(min(max(1, spent * len(self.searches) // EFFORT_PER_MOVE), budget.moves or 0))
            best = min((search.best for search in self.searches), key=lambda best: best.rank)
            if best.rank < self.best.rank:
                self.best = self._source.found(best.plan.copy(), best.rank)
            self._report(self.best)

    def _effort_left(self, budget: Budget) -> float:
        """For each search."""
        if budget.moves is not None:
            return budget.moves * EFFORT_PER_MOVE / len(self.searches)
        return min(NEVER, self._throughput.effort_left(budget))

    def _run_epoch(self, effort: int) -> int:
        before = self._effort_spent()
        self._source.threads.map(lambda search: self.advance(search, effort), self.searches)
        return (self._effort_spent() - before) // len(self.searches)

    def _effort_spent(self) -> int:
        return sum(int(search.table.counters["effort"]) for search in self.searches)

    @abstractmethod
    def begin(self, plan: Plan, effort: float) -> None:
        """Starts a cycle in which each search has about this much effort."""

    @abstractmethod
    def prepare(self, progress: float) -> None:
        """Comes before each epoch, while no search is running."""

    @abstractmethod
    def meet(self) -> None:
        """Lets the searches that are behind learn from the one that is ahead."""

    @abstractmethod
    def advance(self, search: Search, effort: int) -> None: ...
