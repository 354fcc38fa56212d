"""The cost, as a sum of variables that are never negative, each with an exact price."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from ortools.sat.python.cp_model import IntVar, LinearExpr, LinearExprT

from cotakt_models.instance import NEVER, NONE, STRAIN_UNITS
from cotakt_models.instance.timing import pace_row
from cotakt_scheduler.solving.cpsat.model import SchedulingModel
from cotakt_scheduler.solving.cpsat.variables import StartedTask, TaskVariables

# Leaves CP-SAT room to add and multiply within 64 bits.
LARGEST_OBJECTIVE = 2**53


def exact(number: float) -> Fraction:
    """The simple fraction, such as 1/10 or 1/3, that a float stands for."""
    simple = Fraction(number).limit_denominator(10**6)
    return simple if math.isclose(simple, number, rel_tol=1e-15) else Fraction(number)


class Objective:
    """Prices are scaled to integers. Where that must round, it rounds down, so every bound stays true."""

    def __init__(self, model: SchedulingModel) -> None:
        self._model, self._sat = model, model.sat
        self._terms: list[tuple[Fraction, IntVar, int]] = []  # (price, variable, its largest value)
        for name, weight in model.instance.weights._asdict().items():
            if weight and model.tasks:
                getattr(self, f"_price_{name}")(exact(weight))
        self._scale = self._choose_scale()
        variables = [variable for _, variable, _ in self._terms]
        prices = [math.floor(price * self._scale) for price, _, _ in model.each(self._terms)]
        self._sat.minimize(LinearExpr.weighted_sum(variables, prices))

    def cost(self, values: Sequence[int]) -> Fraction:
        """An upper bound on the cost of the plan with these values, which is exact at an optimum."""
        return sum((price * values[v.index] for price, v, _ in self._terms if values[v.index]), Fraction())

    def bound(self, scaled: int) -> Fraction:
        return max(0, scaled) / self._scale

    def _choose_scale(self) -> Fraction:
        largest = sum((price * most for price, _, most in self._model.each(self._terms)), Fraction())
        whole = math.lcm(*{price.denominator for price, _, _ in self._terms})
        return min(Fraction(whole), LARGEST_OBJECTIVE / largest) if largest else Fraction(1)

    def _add(self, price: Fraction, variable: IntVar, most: int = 1) -> None:
        if price and most:
            self._terms.append((price, variable, most))

    def _largest_of(self, expressions: Sequence[LinearExprT], most: int) -> IntVar:
        largest = self._sat.new_int_var(0, most, "")
        self._sat.add_max_equality(largest, [0, *expressions])
        return largest

    def _add_overrun(
        self, price: Fraction, tasks: Sequence[TaskVariables | StartedTask], mark: float
    ) -> None:
        """Prices the time from `mark`, which may have a fraction of a second, to the tasks' last end."""
        whole, latest = math.ceil(mark), max(task.latest for task in tasks)
        if latest < whole:
            return
        self._add(
            price, self._largest_of([task.end - whole for task in tasks], latest - whole), latest - whole
        )
        if mark < whole:
            overruns = self._sat.new_bool_var("")
            for task in tasks:
                self._sat.add(task.end < whole).only_enforce_if(~overruns)
            self._add(price * (whole - exact(mark)), overruns)

    def _price_makespan(self, weight: Fraction) -> None:
        self._add_overrun(weight, self._model.tasks, -self._model.instance.lead)

    def _price_tardiness(self, weight: Fraction) -> None:
        for task in self._model.each(self._model.tasks):
            if task.row.due < NEVER:
                self._add_overrun(weight * exact(float(task.row.weight)), [task], float(task.row.due))

    def _price_flow_time(self, weight: Fraction) -> None:
        jobs = defaultdict(list)
        for task in self._model.tasks:
            jobs[task.row.job].append(task)
        for job, tasks in self._model.each(jobs.items()):
            self._add_overrun(weight, tasks, float(self._model.instance.job_releases[job]))

    def _price_travel(self, weight: Fraction) -> None:
        for seconds, made in self._model.each(self._model.journeys):
            self._add(weight * seconds, made)

    def _price_imbalance(self, weight: Fraction) -> None:
        agents = self._model.instance.agents
        people = [agent for agent, human in enumerate(agents["human"].tolist()) if human]
        if len(people) < 2:
            return
        most = self._model.horizon + int(agents["worked"].max())
        workloads = [self._workload(agent, most) for agent in self._model.each(people)]
        least = self._sat.new_int_var(0, most, "")
        self._sat.add_min_equality(least, workloads)
        self._add(weight, self._largest_of([self._largest_of(workloads, most) - least], most), most)

    def _workload(self, agent: int, most: int) -> IntVar:
        parts: list[LinearExprT] = [int(self._model.instance.agents[agent].worked)]
        for hold in self._model.holds.get(agent, ()):
            parts.append(hold.shortest * hold.literal)
            if not hold.is_fixed:
                extra = self._sat.new_int_var(0, hold.mode.longest - hold.shortest, "")
                self._sat.add(extra == hold.task.worked - hold.shortest).only_enforce_if(hold.literal)
                self._sat.add(extra == 0).only_enforce_if(~hold.literal)
                parts.append(extra)
        workload = self._sat.new_int_var(0, most, "")
        self._sat.add(workload == LinearExpr.sum(parts))
        return workload

    def _price_strain(self, weight: Fraction) -> None:
        for agent, holds in self._model.each(self._model.holds.items()):
            for hold in holds if self._model.instance.agents[agent].human else ():
                self._add(weight * hold.mode.strain / STRAIN_UNITS, hold.literal)

    def _price_reassignment(self, weight: Fraction) -> None:
        for task in self._previously_planned():
            previous = set(
                self._model.instance.named_agents[task.row.previous_from : task.row.previous_to].tolist()
            )
            changed = self._sat.new_bool_var("")
            as_before = [seated if agent in previous else ~seated for agent, seated in task.seated.items()]
            self._sat.add_bool_and([*as_before, previous <= task.seated.keys()]).only_enforce_if(~changed)
            self._add(weight, changed)

    def _price_displacement(self, weight: Fraction) -> None:
        for task in self._previously_planned():
            previous = int(task.row.previous_start)
            most = max(previous - task.earliest, task.latest - previous)
            self._add(weight, self._largest_of([task.start - previous, previous - task.start], most), most)

    def _price_exploration(self, weight: Fraction) -> None:
        """Prices the learning forgone: each level on offer costs unless someone in the crew reaches it."""
        instance = self._model.instance
        for task in self._model.each(self._model.unstarted):
            learners: defaultdict[Fraction, list[IntVar]] = defaultdict(list)
            learners[exact(float(task.row.learning))] = []
            for agent, seated in task.seated.items():
                if (row := pace_row(instance, task.number, agent)) != NONE:
                    learners[exact(float(instance.paces[row].learning))].append(seated)
            reached_above: list[Any] = []
            for level, below in pairwise(sorted({*learners, Fraction()}, reverse=True)):
                missed = self._sat.new_bool_var("")
                self._sat.add_bool_or([missed, *reached_above, *learners[level]])
                self._add(weight * (level - below), missed)
                reached_above = [~missed]

    def _previously_planned(self) -> Iterator[TaskVariables]:
        return (task for task in self._model.each(self._model.unstarted) if task.row.previous_start < NEVER)
