"""The variables of a whole problem, for the rules and the objective to work on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TypeVar

from ortools.sat.python.cp_model import CpModel, IntervalVar, IntVar

from cotakt_models.instance import Instance, Plan, empty_plan
from cotakt_scheduler.solving.cpsat.budget import ExactBudget, GaveUp
from cotakt_scheduler.solving.cpsat.catalog import Catalog
from cotakt_scheduler.solving.cpsat.precedence import LinkOrder
from cotakt_scheduler.solving.cpsat.size import LARGEST_MODEL
from cotakt_scheduler.solving.cpsat.variables import Hold, StartedTask, TaskVariables

Item = TypeVar("Item")


class SchedulingModel:
    """A CP-SAT model of the plans whose unstarted tasks end by `horizon`."""

    def __init__(self, instance: Instance, horizon: int, budget: ExactBudget) -> None:
        self.instance, self.horizon, self.budget = instance, horizon, budget
        self.sat = CpModel()
        self.fixed_interval = cache(self._fixed_interval)
        self.catalog = Catalog(instance)
        self.precedence = LinkOrder(instance)
        self.tasks = [
            StartedTask(self.sat, self.catalog, number)
            if started
            else TaskVariables(
                self.sat, self.catalog, number, min(horizon, self.precedence.latest_end[number])
            )
            for number, started in self.each(enumerate(instance.tasks["started"].tolist()))
        ]
        self.unstarted = [task for task in self.tasks if isinstance(task, TaskVariables)]
        self.holds: dict[int, list[Hold]] = defaultdict(list)  # By agent.
        for task in self.unstarted:
            for agent, holds in task.agent_holds.items():
                self.holds[agent] += holds
        # The seconds of each journey that might be made, where travel has a price.
        self.journeys: list[tuple[int, IntVar]] = []

    def each(self, items: Iterable[Item]) -> Iterator[Item]:
        """Yields the items, raising GaveUp once the budget is spent or the model is too large."""
        for item in items:
            self.budget.check()
            if len(self.sat.proto.constraints) > 2 * LARGEST_MODEL:
                raise GaveUp
            yield item

    def read_plan(self, values: Sequence[int]) -> Plan:
        plan = empty_plan(self.instance)
        for task in self.tasks:
            task.read(values, plan)
        return plan

    def _fixed_interval(self, start: int, end: int) -> IntervalVar:
        return self.sat.new_fixed_size_interval_var(start, end - start, "")
