"""What a timetable needs to know about a problem, worked out once and shared by all threads."""

from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, NONE, Instance, Table
from cotakt_models.instance.tables import FLAG, INDEX, REAL, TIME, record
from cotakt_scheduler.solving.search.precedence_graph import LEAST_IMPORTANCE, PrecedenceGraph
from cotakt_scheduler.solving.search.ranges import expand, group_by
from cotakt_scheduler.solving.search.timetable.model.bounds import bound_rows, seat_pairs, time_bounds
from cotakt_scheduler.solving.search.timetable.model.floor import batch_mates, part_room, peer_rows
from cotakt_scheduler.solving.search.timetable.model.groups import Groups, find_groups
from cotakt_scheduler.solving.search.timetable.model.holds import hold_facts, reserve_hours, reserve_time
from cotakt_scheduler.solving.search.timetable.model.lanes import lane_table
from cotakt_scheduler.solving.search.timetable.model.supplies import Supplies, pack_supplies
from cotakt_scheduler.solving.search.timetable.model.transitions import TransitionFacts, transition_facts
from cotakt_scheduler.solving.search.waiting_limits import last_times

# After the tasks' rows comes one for each lane, with the place and type that its agent sets out from.
FACTS = record(
    release=TIME,
    deadline=TIME,
    latest_start=TIME,  # Its pin, or what a waiting limit from started work allows.
    tail=TIME,
    keep=TIME,  # For how much working time after it the tasks tied to it need the agent from `kept_pool`.
    stay=TIME,  # And for how long, with no break, those that follow closely need the agent from `stay_pool`.
    due=REAL,
    worth=REAL,  # What its loss counts for.
    late_rate=REAL,  # The cost of each second after `due`,
    early_rate=REAL,  # and before it.
    job_rate=REAL,  # The sum of the late rates in its job.
    bounds_from=INDEX,  # In `bounds`: those on it,
    bounds_to=INDEX,
    effects_from=INDEX,  # and those that it puts on others.
    effects_to=INDEX,
    holds_from=INDEX,  # In `task_holds`: those that it begins, ends or closes.
    holds_to=INDEX,
    peers_from=INDEX,
    peers_to=INDEX,
    mates_from=INDEX,  # Empty unless it may be done in a batch.
    mates_to=INDEX,
    visits_from=INDEX,
    kept_pool=INDEX,  # The first row of a seat's members.
    kept_for=INDEX,  # The task that `keep` is for, if its length depends on the agent alone. Else NONE.
    stay_pool=INDEX,
    group=INDEX,
    step=INDEX,  # Its row in `Groups.tasks`.
    job=INDEX,
    type=INDEX,
    location=INDEX,
    pausable=FLAG,
    may_split=FLAG,  # In some mode.
    has_choice=FLAG,
    has_partners=FLAG,
    looks_back=FLAG,  # It bounds a task that is placed before it.
    may_call=FLAG,  # It may have a location and no length,
    joint_call=FLAG,  # and several seats too.
    may_wait=FLAG,  # Starting later can cost less.
)
LONGEST_TYPICAL = 1e6  # An optional task that nobody can do counts as endless.


class TimetableModel(NamedTuple):
    facts: Table
    bounds: Table
    groups: Groups
    lanes: Table
    setups: Table  # Travel and changeover times plus 1, filled in as they are first needed.
    transitions: TransitionFacts
    has_transitions: bool
    supplies: Supplies
    holds: Table
    task_holds: Table
    peers: Table
    mates: Table
    job_tasks: Table
    job_bounds: Table  # Where each job's tasks begin in `job_tasks`.
    skip_costs: Table  # Of each bundle. Infinite unless all of it is optional.
    markers_from: int  # The visits from here on each close one hold.
    most_uses: int  # The most lanes that one task can use.
    most_pieces: int  # The most visits that the parts of one task can have.
    typical_work: float
    has_optional: bool
    has_trade_offs: bool  # The choice that ends first may have a price, or be in parts or a batch.


def build_model(instance: Instance, graph: PrecedenceGraph) -> TimetableModel:
    count, pairs = len(instance.tasks), seat_pairs(instance)
    edges = time_bounds(instance, pairs)
    groups, group_of = find_groups(instance, graph, pairs)
    lanes, setup_count = lane_table(instance, graph)
    supplies = pack_supplies(instance)

    everyone = np.zeros(count + len(lanes), FACTS)
    facts, homes = everyone[:count], everyone[count : count + len(instance.agents)]
    homes["type"], homes["location"] = instance.agents["last_type"], instance.agents["location"]
    _copy_limits(instance, graph, facts)
    lanes["has_setups"][: len(instance.agents)] |= facts["joint_call"].any()
    facts["group"], facts["step"] = group_of, NONE
    facts["step"][groups.tasks] = np.arange(len(groups.tasks))
    facts["looks_back"][edges["tail"][facts["step"][edges["head"]] <= facts["step"][edges["tail"]]]] = True
    holds, task_holds = hold_facts(instance, graph, supplies, pairs, facts)
    reserve_time(instance, graph, facts)
    reserve_hours(instance, graph, facts)

    peers, mates = peer_rows(instance, facts), batch_mates(instance, supplies.modes["is_batched"], facts)
    facts["has_choice"] |= facts["may_split"] | (facts["mates_from"] < facts["mates_to"])

    uses = _most_uses(instance, supplies)
    pieces = part_room(instance.tasks) * uses.clip(1)
    room = uses + pieces
    facts["visits_from"] = len(lanes) + np.cumsum(room) - room
    job_tasks, job_bounds = group_by(facts["job"], len(instance.job_releases))
    return TimetableModel(
        everyone,
        bound_rows(edges, facts),
        groups,
        lanes,
        np.zeros(setup_count, INDEX),
        transition_facts(instance),
        bool(lanes["has_transitions"].any()),
        supplies,
        holds,
        task_holds,
        peers,
        mates,
        job_tasks.astype(INDEX),
        job_bounds.astype(INDEX),
        _skip_costs(instance, groups, facts),
        len(lanes) + int(room.sum()),
        max(1, int(uses.max())),
        int(pieces.max()),
        min(graph.typical_work, LONGEST_TYPICAL),
        bool(np.isfinite(instance.skip_costs).any()),
        bool(
            instance.weights.money
            or len(peers)
            or len(mates)
            or pieces.any()
            or instance.modes["overtime"].any()
        ),
    )


def _copy_limits(instance: Instance, graph: PrecedenceGraph, facts: Table) -> None:
    tasks, nodes, links, weights = instance.tasks, graph.nodes[: len(facts)], instance.links, instance.weights
    for field in "release", "deadline", "latest_start", "due", "job", "type", "location", "pausable":
        facts[field] = tasks[field]
    facts["tail"], facts["late_rate"], facts["has_choice"] = (
        nodes["tail"],
        nodes["lateness"],
        nodes["has_choice"],
    )
    facts["worth"] = np.maximum(graph.worth[: len(facts)], LEAST_IMPORTANCE**2)
    facts["may_call"] = (tasks["location"] != NONE) & (nodes["least_work"] == 0)
    facts["joint_call"] = facts["may_call"] & (tasks["crew_to"] - tasks["crew_from"] > 1)
    facts["has_partners"] = nodes["partners_from"] < nodes["partners_to"]
    facts["early_rate"] = np.where(tasks["due"] < NEVER, tasks["early_weight"] * weights.earliness, 0)
    facts["may_wait"] = (facts["early_rate"] > 0) | (tasks["previous_start"] < NEVER) & (
        weights.displacement > 0
    )
    limits = links.compress((links["max_gap"] < NEVER) & tasks["started"][links["before"]])
    anchors = (
        tasks["release"][limits["before"]] + ~limits["from_start"] * nodes["least_work"][limits["before"]]
    )
    last = last_times(instance, limits, anchors)
    for field, rows in ("latest_start", ~limits["to_end"]), ("deadline", limits["to_end"]):
        np.minimum.at(facts[field], limits["after"][rows], last[rows])
    facts["may_split"] = tasks["activities_from"] < tasks["parts_to"]
    facts["job_rate"] = np.bincount(tasks["job"], facts["late_rate"])[tasks["job"]]


def _skip_costs(instance: Instance, groups: Groups, facts: Table) -> Table:
    jobs, firsts = np.unique(facts["job"][groups.tasks], return_index=True)
    bundles = groups.rows["bundle"][facts["group"][groups.tasks[firsts]]]
    return np.bincount(bundles, instance.skip_costs[jobs], len(groups.bundle_bounds) - 1).astype(REAL)


def _most_uses(instance: Instance, supplies: Supplies) -> Table:
    """For each task: its seats, its resources that have lanes, and the holds that it begins."""
    tasks, modes = instance.tasks, instance.modes
    mode, claim = expand(modes["claims_from"], modes["claims_to"])
    in_lanes = np.bincount(
        mode[supplies.resources["in_lane"][instance.claims["resource"][claim]]], None, len(modes)
    )
    room: Table = np.maximum.reduceat(modes["seats_to"] - modes["seats_from"] + in_lanes, tasks["modes_from"])
    return room + np.bincount(instance.holds["first"], None, len(tasks))
