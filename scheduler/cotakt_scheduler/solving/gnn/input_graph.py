"""Builds the encoder's heterogeneous graph. Times are scaled by a typical task or the horizon."""

import numpy as np

from cotakt_models.instance import NEVER, NONE, STRAIN_UNITS, Instance, Table
from cotakt_models.planning.architecture import InputGraph, Relation
from cotakt_scheduler.solving.gnn.load_forecast import LoadForecast
from cotakt_scheduler.solving.gnn.pools import seat_pools
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.ranges import expand

LARGEST = 3.0  # Every input is squashed to within this.


def build_graph(instance: Instance, graph: PrecedenceGraph, forecast: LoadForecast) -> InputGraph:
    """A skill node joins all who can fill a seat, so edges grow with seats plus agents, not their product."""
    tasks, modes, human = instance.tasks, instance.modes, instance.agents["human"]
    owner, mode = expand(tasks["modes_from"], tasks["modes_to"])
    seat_mode, seat = expand(modes["seats_from"], modes["seats_to"])
    claim_mode, claim = expand(modes["claims_from"], modes["claims_to"])
    pools, skill_of, skill, agent = seat_pools(instance)
    placed = np.flatnonzero(tasks["location"] != NONE)
    row = np.where(human, np.cumsum(human), np.cumsum(~human)) - 1
    person = human[agent]

    edges = {
        **_both(("task", "has", "mode"), "of", owner, mode),
        **_both(("task", "precedes", "task"), "follows", instance.links["before"], instance.links["after"]),
        **_both(("task", "at", "place"), "of", placed, tasks["location"][placed]),
        **_both(("mode", "needs", "skill"), "serves", seat_mode, skill_of[seat]),
        **_both(("mode", "holds", "resource"), "serves", claim_mode, instance.claims["resource"][claim]),
        **_both(("skill", "of", "human"), "has", skill[person], row[agent[person]]),
        **_both(("skill", "of", "robot"), "has", skill[~person], row[agent[~person]]),
    }
    demand = np.where(graph.least_work < NEVER, graph.mode_shares * graph.least_work, 0)
    size = np.bincount(skill, minlength=pools)
    load = np.bincount(skill_of[seat], demand[seat_mode], pools)
    at_place = np.bincount(
        tasks["location"][placed], forecast.estimates["work"][placed], len(instance.locations)
    )
    task_inputs = _task_inputs(instance, graph, forecast)
    agent_inputs = _agent_inputs(instance, graph, forecast)
    inputs = {
        "task": task_inputs,
        "mode": np.hstack([_mode_inputs(instance, graph, forecast, owner), task_inputs[owner]]),
        "skill": _columns(
            1 / np.maximum(size, 1),
            np.log1p(size),
            load / np.maximum(size, 1) / forecast.horizon,
            np.bincount(skill, graph.prices[agent], pools) / np.maximum(size, 1),
        ),
        "human": agent_inputs[human],
        "robot": agent_inputs[~human],
        "resource": _resource_inputs(instance, forecast),
        "place": _columns(at_place / forecast.horizon, at_place / forecast.typical / 8),
    }
    return InputGraph(inputs, edges, row + ~human * human.sum())


def _both(relation: Relation, back: str, senders: Table, receivers: Table) -> dict[Relation, Table]:
    edges = np.array([senders, receivers], np.int64)
    return {
        relation: edges.take(np.argsort(receivers, kind="stable"), axis=1),
        (relation[2], back, relation[0]): edges[::-1].take(np.argsort(senders, kind="stable"), axis=1),
    }


def _columns(*columns: Table | float) -> Table:
    """Stacks features as columns, squashed by a softsign."""
    table = np.stack(np.broadcast_arrays(*columns), axis=1, dtype=np.float32, casting="unsafe")
    squashed: Table = table / (1 + np.abs(table) / np.float32(LARGEST))
    return squashed


def _task_inputs(instance: Instance, graph: PrecedenceGraph, forecast: LoadForecast) -> Table:
    tasks, weights, typical, horizon = instance.tasks, instance.weights, forecast.typical, forecast.horizon
    nodes, estimates = graph.nodes[: len(tasks)], forecast.estimates[: len(tasks)]
    earliest, limited = nodes["earliest_start"], instance.links["before"][instance.links["max_gap"] < NEVER]
    per_task = graph.lane_count / typical / forecast.cost_scale  # Of a cost that one choice brings.
    return _columns(
        nodes["least_work"] / typical,
        estimates["work"] / typical,
        earliest / horizon,
        nodes["tail"] / horizon,
        estimates["tail"] / horizon,
        estimates["tail"] / typical / 4,
        estimates["steps"] / 4,
        (horizon - earliest - estimates["work"] - estimates["tail"]) / horizon,
        (nodes["due_start"] - earliest) / typical / 4,
        nodes["due_start"] / horizon,
        estimates["lateness"] * graph.lane_count / forecast.cost_scale * 4,
        np.log(nodes["stake"] + 1e-3),
        (nodes["last_start"] - earliest) / typical / 4,
        nodes["has_limit"],
        np.bincount(limited, minlength=len(tasks)),
        tasks["pausable"],
        tasks["started"],
        nodes["before_to"] - nodes["before_from"],
        nodes["after_to"] - nodes["after_from"],
        nodes["partners_to"] - nodes["partners_from"],
        1 / (tasks["modes_to"] - tasks["modes_from"]),
        horizon / typical / 16,
        estimates["work"].sum() / graph.lane_count / horizon,
        weights.makespan / forecast.cost_scale * 2,
        weights.flow_time * len(instance.job_releases) / forecast.cost_scale * 2,
        weights.travel * graph.lane_count / forecast.cost_scale * 2,
        weights.imbalance / forecast.cost_scale * 2,
        weights.strain * instance.modes["strain"].mean() / STRAIN_UNITS * per_task,
        weights.reassignment * per_task,
        weights.exploration * tasks["learning"] * per_task,
    )


def _mode_inputs(instance: Instance, graph: PrecedenceGraph, forecast: LoadForecast, owner: Table) -> Table:
    modes, work, least = instance.modes, graph.least_work, graph.nodes["least_work"][owner]
    return _columns(
        work / forecast.typical,
        (work - least) / forecast.typical,
        (work - least) / np.maximum(least, 1),
        (work - forecast.estimates["work"][owner]) / forecast.typical,
        graph.mode_shares * 2,
        modes["seats_to"] - modes["seats_from"],
        modes["claims_to"] - modes["claims_from"],
        modes["strain"] / (modes["strain"].mean() or 1),
    )


def _agent_inputs(instance: Instance, graph: PrecedenceGraph, forecast: LoadForecast) -> Table:
    agents = instance.agents
    demand = forecast.demand[: len(instance.agents)]
    seats = np.maximum(forecast.paces["count"], 1)
    open_share, first_close = _opening_hours(instance, agents["calendar"], forecast.horizon)
    return _columns(
        demand["usual"] / forecast.horizon * 2,
        demand["bound"] / forecast.horizon * 2,
        graph.prices,
        np.maximum(agents["ready"], 0) / forecast.typical,
        forecast.paces["slowness"] / seats * 4,
        forecast.paces["spread"] / seats * 4,
        (1 - open_share) * 4,
        first_close,
        agents["speed"] > 0,
        agents["changeover"] / forecast.typical * 4,
        agents["shifts_to"] > agents["shifts_from"],
    )


def _resource_inputs(instance: Instance, forecast: LoadForecast) -> Table:
    resources, demand = instance.resources, forecast.demand[len(instance.agents) :]
    return _columns(
        demand["usual"] / forecast.horizon * 2,
        demand["bound"] / forecast.horizon * 2,
        1 / np.maximum(resources["capacity"], 1),
        (1 - _opening_hours(instance, resources["calendar"], forecast.horizon)[0]) * 4,
    )


def _opening_hours(instance: Instance, calendars: Table, horizon: float) -> tuple[Table, Table]:
    """The share of the horizon in which each calendar is open, and the share after which it first closes."""
    owner, window = expand(instance.calendars["windows_from"], instance.calendars["windows_to"])
    starts, ends = (instance.windows[side][window].clip(0, horizon) / horizon for side in ("start", "end"))
    first_close = np.ones(len(instance.calendars))
    np.minimum.at(first_close, owner[ends > 0], ends[ends > 0])
    return np.bincount(owner, ends - starts, len(first_close))[calendars], first_close[calendars]
