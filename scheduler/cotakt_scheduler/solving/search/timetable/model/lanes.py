"""The lanes: first the agents, and then the resources, of which those of capacity 1 use theirs."""

import numpy as np

from cotakt_models.instance import ALWAYS, NONE, Instance, Table
from cotakt_models.instance.tables import FLAG, INDEX, REAL, TIME, record
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph, pooled_agents
from cotakt_scheduler.solving.search.ranges import expand

LANE = record(
    capacity=TIME,  # As a load. A task with no seat in a hold takes all of it.
    price=REAL,
    travels_from=TIME,  # Its matrices in `TimetableModel.setups`, or NONE where they would be too large.
    changes_from=TIME,
    types=INDEX,
    calendar=INDEX,
    travels=FLAG,
    changes=FLAG,
    has_setups=FLAG,
    holdable=FLAG,
    is_joinable=FLAG,  # Its work in hand is all for holds, so another may begin meanwhile.
    exclusive=FLAG,  # It has room for one hold.
    has_transitions=FLAG,  # It has any of the next three, needs a setter or is one.
    has_pauses=FLAG,  # Floating breaks, or rest between shifts.
    has_battery=FLAG,
    rides=FLAG,  # It may have to wait for a lift.
)
# A load is an amount times this, plus the number of holds, since a hold of no amount still keeps its agent.
LOAD_UNIT = 1 << 24
MOST_SETUPS = 8_000_000  # In each kind of matrix.


def lane_table(instance: Instance, graph: PrecedenceGraph) -> tuple[Table, int]:
    """Returns the lanes, and the room that their matrices of set-ups take."""
    agents = instance.agents
    lanes = np.zeros(len(agents) + len(instance.resources), LANE)
    capacity = np.concatenate([agents["capacity"], instance.resources["capacity"]]).astype(TIME)
    lanes["capacity"], lanes["exclusive"] = (capacity + 1) * LOAD_UNIT - 1, capacity <= 1
    lanes["calendar"], own = ALWAYS, lanes[: len(agents)]
    own["calendar"], own["price"] = agents["calendar"], graph.prices
    own["holdable"] = pooled_agents(instance, instance.holds)

    own["is_joinable"] = _are_joinable(instance, graph)
    types = 1 + max(instance.tasks["type"].max(), agents["last_type"].max(initial=0))
    own["travels"] = (agents["speed"] > 0) & (len(instance.locations) > 1)
    own["changes"] = (agents["changeover"] > 0) | (agents["changeovers_from"] < agents["changeovers_to"])
    own["has_setups"], own["types"] = own["travels"] | own["changes"] | own["is_joinable"], types
    _mark_transitions(instance, own)
    own["travels_from"], travels = _matrices(
        agents[["speed", "kind"]], own["travels"], len(instance.locations) ** 2, 0
    )
    own["changes_from"], changes = _matrices(
        agents[["changeover", "changeovers_from", "changeovers_to"]], own["changes"], int(types) ** 2, travels
    )
    return lanes, travels + changes


def _mark_transitions(instance: Instance, lanes: Table) -> None:
    agents = instance.agents
    lanes["has_pauses"] = (agents["breaks_from"] < agents["breaks_to"]) | (agents["min_rest"] > 0)
    lanes["has_battery"], lanes["rides"] = agents["full"] > 0, lanes["travels"] & (len(instance.rides) > 0)
    is_set_up = agents["needs_setter"] & lanes["changes"]
    lanes["has_transitions"] = lanes["has_pauses"] | lanes["has_battery"] | lanes["rides"] | is_set_up
    setters = expand(agents["setters_from"][is_set_up], agents["setters_to"][is_set_up])[1]
    lanes["has_transitions"][instance.members["key"][setters]] = True
    lanes["has_setups"] |= lanes["has_transitions"]


def _are_joinable(instance: Instance, graph: PrecedenceGraph) -> Table:
    tasks = instance.tasks
    running = tasks["started"] & (tasks["release"] + graph.nodes["least_work"][: len(tasks)] > 0)
    modes = instance.modes.take(tasks["modes_from"][running])
    seats = instance.seats.take(expand(modes["seats_from"], modes["seats_to"])[1])
    agent, is_joinable = instance.members["key"][seats["members_from"]], np.zeros(len(instance.agents), FLAG)
    is_joinable[agent] = instance.agents["capacity"][agent] > 1
    is_joinable[agent[seats["hold"] == NONE]] = False
    return is_joinable


def _matrices(traits: Table, needed: Table, size: int, offset: int) -> tuple[Table, int]:
    """Where each agent's matrix begins, and the room for all. Agents with equal traits share one."""
    kinds, firsts = dict[tuple[float, ...], int](), np.full(len(traits), NONE, TIME)
    kind = np.array([kinds.setdefault(each, len(kinds)) for each in traits[needed].tolist()], TIME)
    if len(kinds) * size > MOST_SETUPS:
        return firsts, 0
    firsts[needed] = offset + kind * size
    return firsts, len(kinds) * size
