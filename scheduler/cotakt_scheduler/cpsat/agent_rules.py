"""An agent does one task at a time, with travel and changeover between."""

from itertools import combinations
from typing import NamedTuple

from ortools.sat.python.cp_model import IntVar, LiteralT

from cotakt_scheduler.cpsat.model import Model
from cotakt_scheduler.cpsat.setups import Setups, SetupSource, Stop
from cotakt_scheduler.cpsat.variables import Hold, TaskVariables


class Visit(NamedTuple):
    """A task that an agent might do."""

    task: TaskVariables
    busy: IntVar
    row: int  # In the agent's set-ups.


def sequence_agents(model: Model, setup_source: SetupSource) -> None:
    orders: dict[tuple[int, int], IntVar] = {}
    for agent, holds in model.each(model.holds.items()):
        stops = {hold.task: Stop(int(hold.task.row.location), int(hold.task.row.type)) for hold in holds}
        setups = setup_source(agent, _shortest_stays(holds, stops))
        if setups is None:
            continue
        model.sat.add_no_overlap([hold.interval for hold in holds])
        visits = [Visit(task, task.busy[agent], setups.row[stop]) for task, stop in stops.items()]
        ready = int(model.instance.agents[agent].ready)
        if not setups.triangular or (model.instance.weights.travel and setups.travel.any()):
            _follow_a_route(model, visits, setups, ready)
        else:
            _keep_pairs_apart(model, visits, setups, ready, orders)


def _shortest_stays(holds: list[Hold], stops: dict[TaskVariables, Stop]) -> dict[Stop, int]:
    stays: dict[Stop, int] = {}
    for hold in holds:
        stop = stops[hold.task]
        stays[stop] = min(hold.shortest, stays.get(stop, hold.shortest))
    return stays


def _keep_pairs_apart(
    model: Model, visits: list[Visit], setups: Setups, ready: int, orders: dict[tuple[int, int], IntVar]
) -> None:
    """Any two of the agent's tasks are a set-up apart. That is exact where set-ups are triangular."""
    sat, total = model.sat, setups.total.tolist()
    for task, busy, row in visits:
        if ready + total[0][row] > task.earliest:
            sat.add(task.start >= ready + total[0][row]).only_enforce_if(busy)
    for one, other in model.each(combinations(visits, 2) if setups.total[1:].any() else ()):
        if not total[one.row][other.row] and not total[other.row][one.row]:
            continue
        sequences = [pair for pair in ((one, other), (other, one)) if _may_precede(model, *pair)]
        conditions: list[list[LiteralT]] = [[]] * len(sequences)
        if len(sequences) == 2:
            # Every agent that the two tasks share does them in the same order.
            key = one.task.number, other.task.number
            if key not in orders:
                orders[key] = sat.new_bool_var("")
            conditions = [[orders[key]], [~orders[key]]]
        for (first, second), condition in zip(sequences, conditions, strict=True):
            apart = sat.add(second.task.start >= first.task.end + total[first.row][second.row])
            apart.only_enforce_if([first.busy, second.busy, *condition])


def _follow_a_route(model: Model, visits: list[Visit], setups: Setups, ready: int) -> None:
    """The agent's tasks form one path, with a set-up between each and the next."""
    sat, total, travel = model.sat, setups.total.tolist(), setups.travel.tolist()
    idle = sat.new_bool_var("")
    arcs: list[tuple[int, int, LiteralT]] = [(0, 0, idle)]
    for node, visit in model.each(enumerate(visits, start=1)):
        sat.add_implication(idle, ~visit.busy)
        is_first = sat.new_bool_var("")
        sat.add(visit.task.start >= ready + total[0][visit.row]).only_enforce_if(is_first)
        model.journeys.append((travel[0][visit.row], is_first))
        arcs += [(0, node, is_first), (node, 0, sat.new_bool_var("")), (node, node, ~visit.busy)]
        for next_node, following in enumerate(visits, start=1):
            if next_node != node and _may_precede(model, visit, following):
                is_next = sat.new_bool_var("")
                setup = total[visit.row][following.row]
                sat.add(following.task.start >= visit.task.end + setup).only_enforce_if(is_next)
                model.journeys.append((travel[visit.row][following.row], is_next))
                arcs.append((node, next_node, is_next))
    sat.add_circuit(arcs)


def _may_precede(model: Model, one: Visit, other: Visit) -> bool:
    first, second = one.task, other.task
    return first.earliest < second.latest and not model.precedence.leads(second.number, first.number)
