"""Expected costs as margins and prices: what they come to in a plan, and how a search is told of them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, NONE, Instance, Plan, Table, empty_plan, tables
from cotakt_models.instance.tables import INDEX, REAL, record
from cotakt_models.replans import Hazard
from cotakt_scheduler.solving.search.ranges import expand

# Each second by which the task ends after `due` costs the `rate`. One below 0 takes back another margin's.
MARGIN = record(due=REAL, rate=REAL, task=INDEX)


class Prices(NamedTuple):
    """Of giving tasks to agents, in order of task and agent. A crew costs what its cheapest member does."""

    task: Table
    agent: Table
    pace: Table  # The row of `factors` and `paces`, or NONE.
    by_hazard: Mapping[Hazard, Table]

    @property
    def total(self) -> Table:
        return sum(self.by_hazard.values(), np.zeros(len(self.task)))


class Hedges(NamedTuple):
    margins: Mapping[Hazard, Table]
    prices: Prices
    overruns: Table  # By task, the seconds by which running work is expected to outlast its forecast.

    def costs(self, instance: Instance, plan: Plan) -> dict[Hazard, float]:
        """What each hazard is expected to add to the plan's cost."""
        costs, prices, tasks = dict.fromkeys(Hazard, 0.0), self.prices, instance.tasks
        for hazard, own in self.margins.items():
            late = (plan.end[own["task"]] - own["due"]).clip(0) * (plan.mode[own["task"]] != NONE)
            costs[hazard] += float(own["rate"] @ late)
        row, seat = expand(tasks["crew_from"][prices.task], tasks["crew_to"][prices.task])
        seated = row[(plan.crew[seat] == prices.agent[row]) & (plan.mode[prices.task[row]] != NONE)]
        seated = seated[np.argsort(prices.total[seated], kind="stable")]
        cheapest = seated[np.unique(prices.task[seated], return_index=True)[1]]
        for hazard, own in prices.by_hazard.items():
            costs[hazard] += float(own[cheapest].sum())
        return costs

    def applied(self, instance: Instance) -> Instance:
        """With these costs in its objective. Its tasks keep their numbers, and milestones follow them."""
        margins = np.concatenate(list(self.margins.values()), dtype=MARGIN)
        return _with_margins(_with_prices(instance, self.prices), margins)


def _with_prices(instance: Instance, prices: Prices) -> Instance:
    """The objective prices a crew in one way only: as the learning that it forgoes."""
    if not (total := prices.total).any():
        return instance
    tasks, paces, weight = instance.tasks.copy(), instance.paces.copy(), instance.weights.exploration
    tasks["learning"] *= weight
    paces["learning"] *= weight
    dearest = np.zeros(len(tasks))
    np.maximum.at(dearest, prices.task, total)
    own_factors = np.append(instance.factors, np.array([(NONE, 1.0)], tables.FACTOR))[prices.pace]
    own_paces = np.append(paces, np.zeros(1, tables.PACE))[prices.pace]
    own_factors["key"] = prices.agent
    own_paces["learning"] += dearest[prices.task] - total
    priced, firsts, counts = np.unique(prices.task, return_index=True, return_counts=True)
    tasks["learning"] += dearest
    tasks["paces_from"][priced], tasks["paces_to"][priced] = len(paces) + firsts, len(paces) + firsts + counts
    instance = instance._replace(tasks=tasks, paces=paces, weights=instance.weights._replace(exploration=1.0))
    return _extended(instance, factors=own_factors, paces=own_paces)


def _with_margins(instance: Instance, margins: Table) -> Instance:
    """A task with no time to meet carries a margin as its due time. Any other gets a milestone after it."""
    tasks = instance.tasks.copy()
    if not instance.weights.tardiness:
        tasks["weight"] *= tasks["due"] >= NEVER
        instance = instance._replace(weights=instance.weights._replace(tardiness=1.0))
    reliefs, margins = margins[margins["rate"] < 0], margins[margins["rate"] > 0]
    reliefs = reliefs[reliefs["due"] == tasks["due"][reliefs["task"]]]  # A search can be told of no others.
    np.add.at(tasks["weight"], reliefs["task"], reliefs["rate"] / instance.weights.tardiness)
    tasks["weight"] = tasks["weight"].clip(0)
    keys, same = np.unique(margins[["task", "due"]], return_inverse=True)
    task, due = keys["task"], keys["due"]
    weight = np.bincount(same, margins["rate"]) / instance.weights.tardiness
    is_free = np.minimum(np.minimum(tasks["due"], tasks["deadline"]), tasks["latest_start"]) >= NEVER
    is_free[instance.links["after"][instance.links["max_gap"] < NEVER]] = False
    is_own = is_free[task] & (np.diff(task, prepend=NONE) > 0)
    for field, values in ("due", due), ("weight", weight), ("early_weight", 0 * weight):
        tasks[field][task[is_own]] = values[is_own]
    return _with_milestones(instance._replace(tasks=tasks), task[~is_own], due[~is_own], weight[~is_own])


def _with_milestones(instance: Instance, after: Table, dues: Table, weights: Table) -> Instance:
    added, links = np.zeros(len(after), tables.TASK), np.zeros(len(after), tables.LINK)
    numbers, own = np.arange(len(after)), instance.tasks[after]
    for value, fields in (
        (NEVER, ("deadline", "latest_start", "arrival")),
        (instance.tasks["crew_to"].max(), ("crew_from", "crew_to")),
        (len(instance.previous_activities), ("activities_from", "parts_to", "activities_to")),
    ):
        for field in fields:
            added[field] = value
    for field in "type", "job", "in_job", "previous_start":
        added[field] = own[field]
    added["previous_mode"], added["location"] = np.minimum(own["previous_mode"], 0), NONE
    added["due"], added["weight"], added["most_parts"] = dues, weights, 1
    added["modes_from"], added["modes_to"] = len(instance.modes) + numbers, len(instance.modes) + numbers + 1
    links["before"], links["after"] = after, len(instance.tasks) + numbers
    links["max_gap"], links["source"] = NEVER, NONE
    return _extended(instance, tasks=added, modes=np.zeros(len(after), tables.MODE), links=links)


def _extended(instance: Instance, **rows: Table) -> Instance:
    had = instance._asdict()
    longer = {name: np.concatenate([had[name], more], dtype=had[name].dtype) for name, more in rows.items()}
    return Instance._make((had | longer).values())


def with_milestones(plan: Plan, hedged: Instance) -> Plan:
    """A plan of the real tasks as a guide for the `hedged` instance."""
    guide = empty_plan(hedged)
    for column, own in zip(guide, plan, strict=True):
        column[: len(own)] = own
    links = hedged.links[hedged.links["after"] >= len(plan.mode)]
    tasks, milestones = links["before"], links["after"]
    guide.mode[milestones] = np.minimum(plan.mode[tasks], 0)
    guide.start[milestones] = guide.end[milestones] = plan.end[tasks]
    return guide
