"""Forecasts each lane's load and each task's tail, with work split by the scarcity prices."""

from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, Instance, Table
from cotakt_models.instance.tables import REAL, record
from cotakt_models.instance.timing import factor
from cotakt_scheduler.solving.kernels import borrow, entry, kernel
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph

CERTAIN = 0.99  # Work with this probability of going to a lane cannot go elsewhere.
# The seconds of unplaced work that should come to a lane: all, what must, and what is ready.
DEMAND = record(usual=REAL, bound=REAL, ready=REAL)
ESTIMATE = record(
    work=REAL,  # Over its modes, by their shares.
    tail=REAL,  # By the same measure.
    lateness=REAL,  # The cost of a second, for it and the costliest chain that follows it.
    steps=REAL,  # The tasks in the longest chain that follows it.
)
PACE = record(count=REAL, slowness=REAL, spread=REAL)  # Sums over the seats that an agent could take.


class LoadForecast(NamedTuple):
    estimates: Table  # Of each node.
    demand: Table  # On each lane.
    paces: Table  # Of each agent.
    typical: float
    horizon: float  # A guess at the makespan.
    cost_scale: float  # About what it costs if everything takes a second longer.


def forecast_load(instance: Instance, graph: PrecedenceGraph, least_makespan: int) -> LoadForecast:
    agents, weights, typical = instance.agents, instance.weights, graph.typical_work
    demand = np.zeros(len(agents) + len(instance.resources), DEMAND)
    forecast = LoadForecast(
        np.zeros(len(graph.nodes), ESTIMATE), demand, np.zeros(len(agents), PACE), typical, 0.0, 0.0
    )
    _forecast(instance, graph, forecast)
    cost_scale = weights.makespan + graph.nodes["lateness"].sum() + weights.imbalance
    cost_scale += (weights.travel + weights.displacement) * graph.lane_count
    horizon = max(least_makespan, demand["usual"].max(initial=0), typical)
    return forecast._replace(horizon=float(min(horizon, NEVER)), cost_scale=float(cost_scale or 1))


@entry
def _forecast(whole_instance: Instance, whole_graph: PrecedenceGraph, whole_forecast: LoadForecast) -> None:
    instance, graph, forecast = borrow(whole_instance), borrow(whole_graph), borrow(whole_forecast)
    for place in range(len(graph.nodes) - 1, -1, -1):
        task = graph.link_order[place]
        node, estimate = graph.nodes[task], forecast.estimates[task]
        if task < len(instance.tasks):
            for mode in range(instance.tasks[task].modes_from, instance.tasks[task].modes_to):
                estimate.work += graph.mode_shares[mode] * graph.least_work[mode]
                _note_paces(instance, forecast, task, mode)
        if node.movable:
            shift_demand(instance, graph, forecast.demand, task, 1, 0)
        for row in range(node.after_from, node.after_to):
            arc = graph.arcs[row]
            later = forecast.estimates[arc.other]
            lag = arc.min_gap - (estimate.work if arc.from_start else 0.0)
            estimate.tail = max(estimate.tail, lag + later.work + later.tail)
            estimate.lateness = max(estimate.lateness, later.lateness)
            estimate.steps = max(estimate.steps, later.steps + (arc.other < len(instance.tasks)))
        estimate.lateness += node.lateness


@kernel
def _note_paces(instance: Instance, forecast: LoadForecast, task: int, mode: int) -> None:
    facts = instance.tasks[task]
    for seat in range(instance.modes[mode].seats_from, instance.modes[mode].seats_to):
        for member in range(instance.seats[seat].members_from, instance.seats[seat].members_to):
            agent = int(instance.members[member].key)
            forecast.paces[agent].count += 1
            forecast.paces[agent].slowness += min(factor(instance, task, agent), 5.0) - 1
    for row in range(facts.paces_from, facts.paces_to):
        forecast.paces[instance.factors[row].key].spread += instance.paces[row].spread


@kernel
def shift_demand(
    instance: Instance, graph: PrecedenceGraph, demand: Table, task: int, unplaced: int, ready: int
) -> None:
    """Adds a task's expected work to its lanes' demand. `unplaced` and `ready` are signs: 1, 0 or -1."""
    for mode in range(instance.tasks[task].modes_from, instance.tasks[task].modes_to):
        mode_row, share, work = instance.modes[mode], graph.mode_shares[mode], graph.least_work[mode]
        for seat in range(mode_row.seats_from, mode_row.seats_to):
            for member in range(instance.seats[seat].members_from, instance.seats[seat].members_to):
                probability = share * graph.member_shares[member]
                _shift(demand, instance.members[member].key, probability, work, unplaced, ready)
        for row in range(mode_row.claims_from, mode_row.claims_to):
            claim = instance.claims[row]
            held = work * claim.amount / max(1, instance.resources[claim.resource].capacity)
            _shift(demand, len(instance.agents) + claim.resource, share, held, unplaced, ready)


@kernel
def _shift(demand: Table, lane: int, probability: float, work: float, unplaced: int, ready: int) -> None:
    if work < NEVER:
        demand[lane].usual += unplaced * probability * work
        demand[lane].bound += unplaced * (probability > CERTAIN) * work
        demand[lane].ready += ready * probability * work
