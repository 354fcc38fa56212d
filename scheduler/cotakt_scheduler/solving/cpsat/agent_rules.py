"""An agent does one task at a time, with travel and changeover between."""

from collections import defaultdict
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

from ortools.sat.python.cp_model import IntVar, LiteralT

from cotakt_models.instance import ALWAYS
from cotakt_scheduler.solving.cpsat.model import SchedulingModel
from cotakt_scheduler.solving.cpsat.setups import SetupKey, Setups, SetupSource
from cotakt_scheduler.solving.cpsat.variables import TaskVariables
from cotakt_scheduler.solving.cpsat.working_clocks import WorkingClock


class PossibleVisit(NamedTuple):
    """A task that an agent might do."""

    task: TaskVariables
    made: IntVar
    row: int  # In the agent's set-ups.
    may_be_call: bool


def sequence_agents(model: SchedulingModel, setup_source: SetupSource) -> None:
    orders: dict[tuple[int, int], IntVar] = {}
    clocks = cache(partial(WorkingClock, model))
    tasks_of: dict[int, list[TaskVariables]] = defaultdict(list)
    for task in model.unstarted:
        for agent in task.visited:
            tasks_of[agent].append(task)
    for agent, tasks in model.each(tasks_of.items()):
        keys = {task: SetupKey(int(task.row.location), int(task.row.type)) for task in tasks}
        setups = setup_source(agent, _shortest_durations(agent, keys))
        if setups is None:
            continue
        # An interval of no length may touch the others, but not lie inside one.
        model.sat.add_no_overlap(
            [task.interval(task.visited[agent], *task.duration_bounds(agent)) for task in tasks]
        )
        visits = [
            PossibleVisit(t, t.visited[agent], setups.row[key], agent in t.calls) for t, key in keys.items()
        ]
        calendar = model.catalog.agent_calendars[agent]
        route = _Route(model, agent, setups, None if calendar == ALWAYS else clocks(calendar))
        if not setups.triangular or (model.instance.weights.travel and setups.travel.any()):
            route.add_circuit(visits)
        else:
            route.add_disjunctions(visits, orders)


def _shortest_durations(agent: int, keys: dict[TaskVariables, SetupKey]) -> dict[SetupKey, int]:
    durations: dict[SetupKey, int] = {}
    for task, key in keys.items():
        duration, _ = task.duration_bounds(agent)
        durations[key] = min(duration, durations.get(key, duration))
    return durations


class _Route:
    """The set-ups of one agent."""

    def __init__(
        self, model: SchedulingModel, agent: int, setups: Setups, clock: WorkingClock | None
    ) -> None:
        self._model, self._setups, self._clock = model, setups, clock
        self._total, self._changeover = setups.total.tolist(), setups.changeover.tolist()
        row = model.instance.agents[agent]
        self._ready, self._idled = int(row.ready), int(row.idled)

    def add_disjunctions(self, visits: list[PossibleVisit], orders: dict[tuple[int, int], IntVar]) -> None:
        """Keeps any two of the agent's tasks a set-up apart. That is exact under the triangle inequality."""
        model, total = self._model, self._total
        for visit in visits:
            self._add_first_setup(visit, visit.made)
        for one, other in model.each(combinations(visits, 2) if self._setups.total[1:].any() else ()):
            if not total[one.row][other.row] and not total[other.row][one.row]:
                continue
            sequences = [pair for pair in ((one, other), (other, one)) if self._may_precede(*pair)]
            conditions: list[list[LiteralT]] = [[]] * len(sequences)
            if len(sequences) == 2:
                # Every agent that the two tasks share does them in the same order.
                key = one.task.number, other.task.number
                if key not in orders:
                    orders[key] = model.sat.new_bool_var("")
                conditions = [[orders[key]], [~orders[key]]]
            elif not sequences:
                model.sat.add_bool_or([~one.made, ~other.made])
            for (first, second), condition in zip(sequences, conditions, strict=True):
                self._add_setup(first, second, [first.made, second.made, *condition])

    def add_circuit(self, visits: list[PossibleVisit]) -> None:
        """Puts the agent's tasks on one circuit, with a set-up between each and the next."""
        model, sat, travel = self._model, self._model.sat, self._setups.travel.tolist()
        idle = sat.new_bool_var("")
        arcs: list[tuple[int, int, LiteralT]] = [(0, 0, idle)]
        for node, visit in model.each(enumerate(visits, start=1)):
            sat.add_implication(idle, ~visit.made)
            is_first = sat.new_bool_var("")
            self._add_first_setup(visit, is_first)
            model.journeys.append((travel[0][visit.row], is_first))
            arcs += [(0, node, is_first), (node, 0, sat.new_bool_var("")), (node, node, ~visit.made)]
            for next_node, following in enumerate(visits, start=1):
                if next_node != node and self._may_precede(visit, following):
                    is_next = sat.new_bool_var("")
                    self._add_setup(visit, following, [is_next])
                    model.journeys.append((travel[visit.row][following.row], is_next))
                    arcs.append((node, next_node, is_next))
        sat.add_circuit(arcs)

    def _add_first_setup(self, visit: PossibleVisit, condition: IntVar) -> None:
        """Adds the set-up from the agent's location, or from its started work, to its first task."""
        sat, task = self._model.sat, visit.task
        if (arrival := self._ready + self._total[0][visit.row]) > task.earliest:
            sat.add(task.start >= arrival).only_enforce_if(condition)
        if self._clock and (left := self._changeover[0][visit.row] - self._idled) > 0:
            done = self._clock.at(max(0, self._ready)) + left
            sat.add(self._clock.at_start(task) >= done).only_enforce_if(condition)

    def _add_setup(self, one: PossibleVisit, other: PossibleVisit, conditions: list[LiteralT]) -> None:
        sat, first, second = self._model.sat, one.task, other.task
        sat.add(second.start >= first.end + self._total[one.row][other.row]).only_enforce_if(conditions)
        if self._clock and (change := self._changeover[one.row][other.row]):
            at_work = self._clock.at_start(second) - self._clock.at_end(first)
            sat.add(at_work >= change).only_enforce_if(conditions)
        if first.turn is not None and second.turn is not None and not self._total[one.row][other.row]:
            sat.add(second.turn > first.turn).only_enforce_if(conditions)

    def _may_precede(self, one: PossibleVisit, other: PossibleVisit) -> bool:
        first, second = one.task, other.task
        if self._model.precedence.leads(second.number, first.number):
            # A call can still be made in the second in which the other starts.
            return one.may_be_call and not self._total[one.row][other.row]
        return first.earliest <= second.latest
