"""A plan laid out for replaying."""

from functools import cache
from graphlib import TopologicalSorter
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, NONE, Instance, Plan, Table
from cotakt_models.instance.tables import FLAG, INDEX, REAL, TIME, record
from cotakt_scheduler.engine.ranges import expand, group_by

# Nobody puts a task off until after a break, or to the next day, because it would run a little over.
LONGEST_GRACE, GRACE_SHARE = 300, 0.25
QUANTILES = 4096

STEP = record(
    planned_start=TIME,
    planned_end=TIME,
    release=TIME,
    opens=TIME,  # A span in which all calendars are known to allow it.
    closes=TIME,
    hopeless_from=TIME,  # From then on, no calendar has room for so much work.
    hopeless_work=TIME,
    grace=TIME,  # How far it may run into its crew's time off.
    start=TIME,
    end=TIME,
    mode=INDEX,  # A row of the instance's modes.
    places_from=INDEX,
    places_to=INDEX,
    links_from=INDEX,
    links_to=INDEX,
    on_time=INDEX,  # Replays so far that met its due time,
    in_time=INDEX,  # and its deadline.
    fixed=FLAG,  # It has started.
)
# A seat of `Plan.crew`. Seats of one agent on one type of task share a `habit`.
PLACE = record(setup=TIME, factor=REAL, own=REAL, shared=REAL, agent=INDEX, permit=INDEX, habit=INDEX)
WORKER = record(free=TIME, borne=TIME, shift=INDEX, location=INDEX, last_type=INDEX)
# A resource's holds so far are `holds[first:last]`, in order of their ends.
STOCK = record(first=INDEX, last=INDEX, scarce=FLAG)
HOLD = record(end=TIME, amount=TIME)


class Script(NamedTuple):
    instance: Instance
    order: Table  # The placed tasks, each after all that it waits for.
    steps: Table  # By task.
    places: Table
    links: Table  # By the later task.
    workers: Table
    stocks: Table
    holds: Table
    habits: Table
    quantiles: Table  # Of the standard normal: picking one is quicker than drawing it.


def script_of(instance: Instance, plan: Plan) -> Script:
    tasks, placed = instance.tasks, plan.mode != NONE
    links = instance.links[placed[instance.links["before"]] & placed[instance.links["after"]]]
    rows, bounds = group_by(links["after"], len(tasks))
    steps = np.zeros(len(tasks), STEP)
    steps["planned_start"], steps["planned_end"], steps["fixed"] = plan.start, plan.end, tasks["started"]
    steps["mode"] = tasks["modes_from"] + np.maximum(plan.mode, 0)
    modes = instance.modes[steps["mode"]]
    steps["grace"] = np.minimum(LONGEST_GRACE, modes["standard"] * GRACE_SHARE)
    steps["places_from"] = tasks["crew_from"]
    steps["places_to"] = tasks["crew_from"] + (modes["seats_to"] - modes["seats_from"]) * placed
    steps["links_from"], steps["links_to"] = bounds[:-1], bounds[1:]
    steps["release"], steps["hopeless_from"] = tasks["release"], NEVER
    # To start one of these early could keep its successor waiting too long.
    awaited = links["before"][links["max_gap"] < NEVER]
    steps["release"][awaited] = plan.start[awaited]

    places = np.zeros(len(plan.crew), PLACE)
    owner, seat = expand(steps["places_from"], steps["places_to"])
    pairs = plan.crew[seat].astype(np.int64) * (1 << 31) + tasks["type"][owner]
    habits, places["habit"][seat] = np.unique(pairs, return_inverse=True)
    places["agent"] = plan.crew
    stocks, hold_count = _stocks(instance, modes[placed])
    order = np.lexsort((_depths(links, plan), ~tasks["started"], plan.start))
    return Script(
        instance,
        order[placed[order]],
        steps,
        places,
        links[rows],
        np.zeros(len(instance.agents), WORKER),
        stocks,
        np.zeros(hold_count, HOLD),
        np.zeros(len(habits)),
        _quantiles(),
    )


def _stocks(instance: Instance, modes: Table) -> tuple[Table, int]:
    claims = instance.claims[expand(modes["claims_from"], modes["claims_to"])[1]]
    stocks = np.zeros(len(instance.resources), STOCK)
    stocks["first"] = group_by(claims["resource"], len(stocks))[1][:-1]
    demand = np.bincount(claims["resource"], claims["amount"], len(stocks))
    stocks["scarce"] = demand > instance.resources["capacity"]
    return stocks, len(claims)


def _depths(links: Table, plan: Plan) -> Table:
    """Orders linked tasks that start at the same second."""
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for before, after in links[plan.start[links["before"]] == plan.start[links["after"]]][
        ["before", "after"]
    ].tolist():
        sorter.add(after, before)
    depths, tied = np.zeros(len(plan.start), np.int64), list(sorter.static_order())
    depths[tied] = np.arange(len(tied))
    return depths


@cache
def _quantiles() -> Table:
    return np.array([NormalDist().inv_cdf((index + 0.5) / QUANTILES) for index in range(QUANTILES)])
