"""The tables that the replay of a plan works on."""

from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, NONE, Instance, Plan, Table
from cotakt_models.instance.plan import calls
from cotakt_models.instance.tables import FLAG, INDEX, REAL, TIME, record
from cotakt_scheduler.solving.search.ranges import component_labels, expand, group_by

# Nobody puts a task off until after a break, or to the next day, because it would run a little over.
LONGEST_GRACE, GRACE_SHARE = 300, 0.25
QUANTILES = 4096

STEP = record(
    planned_start=TIME,
    planned_end=TIME,
    release=TIME,
    opens=TIME,  # A span in which all calendars are known to allow it.
    closes=TIME,
    unfit_from=TIME,  # From then on, this much work or more fits no window.
    unfit_work=TIME,
    grace=TIME,  # How far it may run into its crew's time off.
    start=TIME,
    end=TIME,
    left=TIME,  # Of running work: the seconds still to be worked, as planned.
    mode=INDEX,  # A row of the instance's modes.
    seats_from=INDEX,
    seats_to=INDEX,
    permits_from=INDEX,
    permits_to=INDEX,
    links_from=INDEX,
    links_to=INDEX,
    on_time=INDEX,  # Replays so far that met its due time,
    in_time=INDEX,  # and its deadline.
    kept_waiting=INDEX,  # Replays so far in which it missed a waiting limit or its pinned start.
    pauses=FLAG,  # It is running, and stops while its crew is off.
    started=FLAG,
    call=FLAG,  # It has no length, but its crew must reach it.
)
# A seat of `Plan.crew`. Seats of one agent on one type of task share a random `effect` on their pace.
SEAT_STATE = record(
    travel=TIME, changeover=TIME, factor=REAL, own=REAL, shared=REAL, agent=INDEX, effect=INDEX
)
AGENT_STATE = record(free=TIME, strain=TIME, shift=INDEX, location=INDEX, last_type=INDEX)
# A resource's holds so far are `holds[first:last]`, in order of their ends.
RESOURCE_STATE = record(first=INDEX, last=INDEX, scarce=FLAG)
HOLD = record(end=TIME, amount=TIME)


class ReplayState(NamedTuple):
    instance: Instance
    order: Table  # The placed tasks, each after all that it waits for.
    steps: Table  # By task.
    seats: Table
    crew_calendars: Table  # By seat.
    permits: Table  # The calendars of each step's certificates and resources.
    links: Table  # By the later task.
    agents: Table
    resources: Table
    holds: Table
    effects: Table  # This replay's standard normal draw for each random effect.
    missed: Table  # One count: the replays so far in which any task was kept waiting.
    quantiles: Table  # Of the standard normal: picking one is quicker than drawing it.


def replay_state(instance: Instance, plan: Plan) -> ReplayState:
    tasks, placed = instance.tasks, plan.mode != NONE
    links = instance.links[placed[instance.links["before"]] & placed[instance.links["after"]]]
    steps = np.zeros(len(tasks), STEP)
    steps["planned_start"], steps["planned_end"], steps["started"] = plan.start, plan.end, tasks["started"]
    steps["call"] = calls(plan, instance)
    steps["mode"] = tasks["modes_from"] + np.maximum(plan.mode, 0)
    modes = instance.modes[steps["mode"]]
    steps["grace"] = np.minimum(LONGEST_GRACE, modes["standard"] * GRACE_SHARE)
    steps["seats_from"] = tasks["crew_from"]
    steps["seats_to"] = tasks["crew_from"] + (modes["seats_to"] - modes["seats_from"]) * placed
    turns = _calls_in_turn(plan, steps)
    links = _without_cycles(links, turns, plan)
    rows, bounds = group_by(links["after"], len(tasks))
    steps["links_from"], steps["links_to"] = bounds[:-1], bounds[1:]
    steps["release"], steps["unfit_from"] = tasks["release"], NEVER
    # To start one of these early could keep its successor waiting too long.
    awaited = links["before"][links["max_gap"] < NEVER]
    steps["release"][awaited] = plan.start[awaited]

    seats = np.zeros(len(plan.crew), SEAT_STATE)
    owner, filled = expand(steps["seats_from"], steps["seats_to"])
    pairs = plan.crew[filled].astype(np.int64) * (1 << 31) + tasks["type"][owner]
    effects, seats["effect"][filled] = np.unique(pairs, return_inverse=True)
    seats["agent"], calendars = plan.crew, np.zeros(len(seats), INDEX)
    calendars[filled] = instance.agents["calendar"][plan.crew[filled]]
    resources, hold_count = _resource_states(instance, modes[placed])
    order = np.lexsort((_depths(links, turns, plan), ~tasks["started"], plan.start))
    return ReplayState(
        instance,
        order[placed[order]],
        steps,
        seats,
        calendars,
        np.zeros(len(seats) + hold_count, INDEX),
        links[rows],
        np.zeros(len(instance.agents), AGENT_STATE),
        resources,
        np.zeros(hold_count, HOLD),
        np.zeros(len(effects)),
        np.zeros(1, np.int64),
        _quantiles(),
    )


def _resource_states(instance: Instance, modes: Table) -> tuple[Table, int]:
    claims = instance.claims[expand(modes["claims_from"], modes["claims_to"])[1]]
    resources = np.zeros(len(instance.resources), RESOURCE_STATE)
    resources["first"] = group_by(claims["resource"], len(resources))[1][:-1]
    demand = np.bincount(claims["resource"], claims["amount"], len(resources))
    resources["scarce"] = demand > instance.resources["capacity"]
    return resources, len(claims)


def _tied(links: Table, plan: Plan) -> Table:
    tied: Table = plan.start[links["before"]] == plan.start[links["after"]]
    return tied


def _without_cycles(links: Table, turns: Table, plan: Plan) -> Table:
    """Drops links that oppose the order of calls within one second. That order then holds the tasks."""
    if not len(turns):
        return links
    tied = links[_tied(links, plan)]
    loops = component_labels(len(plan.start), [(tied["before"], tied["after"]), tuple(turns.T)], "strong")
    kept: Table = links[loops[links["before"]] != loops[links["after"]]]
    return kept


def _depths(links: Table, turns: Table, plan: Plan) -> Table:
    """A topological order of tasks that start in the same second, by links and by each agent's route."""
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for before, after in links[_tied(links, plan)][["before", "after"]].tolist() + turns.tolist():
        sorter.add(after, before)
    depths, tied = np.zeros(len(plan.start), np.int64), list(sorter.static_order())
    depths[tied] = np.arange(len(tied))
    return depths


def _calls_in_turn(plan: Plan, steps: Table) -> Table:
    """Each call, with the task that one of its crew goes on to in the same second."""
    visits = (steps["call"] | (plan.start < plan.end)) & ~steps["started"]
    tied = np.flatnonzero(visits & np.isin(plan.start, plan.start[steps["call"]]))
    routes = defaultdict(list)
    for task in tied[np.lexsort((plan.turn[tied], plan.end[tied]))].tolist():
        for agent in plan.crew[steps["seats_from"][task] : steps["seats_to"][task]].tolist():
            routes[agent, plan.start[task]].append(task)
    return np.array([pair for route in routes.values() for pair in pairwise(route)], INDEX).reshape(-1, 2)


@cache
def _quantiles() -> Table:
    return np.array([NormalDist().inv_cdf((index + 0.5) / QUANTILES) for index in range(QUANTILES)])
