"""Variables for a calendar's cumulative working time, in which changeovers are measured."""

from itertools import pairwise

from ortools.sat.python.cp_model import IntVar, LinearExpr

from cotakt_scheduler.solving.cpsat.model import SchedulingModel
from cotakt_scheduler.solving.cpsat.variables import TaskVariables


class WorkingClock:
    """Counts from the problem's start. It adds variables only for the tasks that it is asked about."""

    def __init__(self, model: SchedulingModel, calendar: int) -> None:
        self._model, self._calendar = model, calendar
        self._readings: dict[int, LinearExpr] = {}

    def at(self, time: int) -> int:
        return time - sum(
            last - first for first, last in self._model.catalog.closed_between(self._calendar, 0, time)
        )

    def at_start(self, task: TaskVariables) -> LinearExpr:
        return self._reading(task, task.start)

    def at_end(self, task: TaskVariables) -> LinearExpr:
        """The working time up to the task's end. Valid only if someone on this calendar is in its crew."""
        return self._reading(task, task.end) if task.pauses else self.at_start(task) + task.worked

    def _reading(self, task: TaskVariables, time: IntVar) -> LinearExpr:
        if time.index not in self._readings:
            self._readings[time.index] = self._new_reading(time, task.earliest, task.latest)
        return self._readings[time.index]

    def _new_reading(self, time: IntVar, earliest: int, latest: int) -> LinearExpr:
        sat, level = self._model.sat, self.at(earliest)
        closed = dict(self._model.catalog.closed_between(self._calendar, earliest, latest))
        if not closed:
            return level + time - earliest
        reading, pieces = sat.new_int_var(level, self.at(latest), ""), []
        for first, last in self._model.each(pairwise(sorted({earliest, latest, *closed, *closed.values()}))):
            pieces.append(inside := sat.new_bool_var(""))
            runs = int(first not in closed)
            sat.add_linear_constraint(time, first, last - (last < latest)).only_enforce_if(inside)
            sat.add(reading == level + runs * (time - first)).only_enforce_if(inside)
            level += runs * (last - first)
        sat.add_exactly_one(pieces)
        return reading
