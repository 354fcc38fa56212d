"""What the replays of a plan cost."""

from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, NONE, Instance, Plan, Table
from cotakt_scheduler.solving.risk.state import ReplayState
from cotakt_scheduler.solving.search.ranges import expand

# A problem gives a missed hard limit no price. It counts as lateness of this many times the weight, by the
# length of a typical task beyond its own excess.
HARD_WEIGHT = 10.0


class Outcomes(NamedTuple):
    """A plan's replays. Columns and entries are by replay, and those of one seed have the same draws."""

    tasks: Table  # The placed tasks whose ends bear on the cost or have a deadline.
    ends: Table  # Theirs, by row.
    costs: Table  # By the objective.
    misses: Table  # Missed hard limits, as seconds of lateness.

    def prices(self, rate: float) -> Table:
        """The costs with the missed hard limits, where a second of lateness costs `rate`."""
        prices: Table = self.costs + rate * self.misses
        return prices


def costly_tasks(instance: Instance, plan: Plan) -> Table:
    """The placed tasks that have a due time or a deadline, or may end a job whose flow time counts."""
    tasks, links, placed = instance.tasks, instance.links, plan.mode != NONE
    may_end = np.full(len(tasks), instance.weights.flow_time > 0)
    is_followed = placed[links["after"]] & ~links["from_start"] & (links["min_gap"] >= 0)
    is_followed &= tasks["job"][links["before"]] == tasks["job"][links["after"]]
    may_end[links["before"][is_followed]] = False
    found = np.flatnonzero(placed & (may_end | (tasks["due"] < NEVER) | (tasks["deadline"] < NEVER)))
    return found[np.argsort(tasks["job"][found], kind="stable")]


def outcomes(
    instance: Instance,
    plan: Plan,
    cost: float,
    state: ReplayState,
    last_ends: Table,
    tasks: Table,
    ends: Table,
) -> Outcomes:
    """From the `state` after the replays of a plan that costs `cost`, and the ends of its `costly_tasks`."""
    samples, last_end = len(last_ends), plan.end[plan.mode != NONE].max(initial=-NEVER, keepdims=True)
    fixed = cost - _cost_of_times(instance, last_end, tasks, plan.end[tasks, None])
    costs = fixed + _cost_of_times(instance, last_ends, tasks, ends) + _extra_money(state) / samples
    facts, typical = instance.tasks[tasks], float(instance.modes["standard"].mean())
    is_bound = facts["deadline"] < NEVER
    excess = ends[is_bound] - facts["deadline"][is_bound, None]
    late = np.maximum(facts["weight"][is_bound], 1.0) @ np.where(excess > 0, excess + typical, 0.0)
    others = typical * (state.steps["kept_waiting"].sum() + state.steps["unfitted"].sum()) / samples
    return Outcomes(tasks, ends, costs, HARD_WEIGHT * (late + others))


def _cost_of_times(instance: Instance, last_ends: Table, tasks: Table, ends: Table) -> Table:
    weights, facts = instance.weights, instance.tasks[tasks]
    costs: Table = weights.makespan * np.maximum(0, last_ends + instance.lead)
    is_due = facts["due"] < NEVER
    late = ends[is_due] - facts["due"][is_due, None]
    if weights.tardiness:
        costs += weights.tardiness * facts["weight"][is_due] @ np.maximum(late, 0)
    if weights.earliness:
        costs += weights.earliness * facts["early_weight"][is_due] @ np.maximum(-late, 0)
    if weights.flow_time and len(tasks):
        jobs, firsts = np.unique(facts["job"], return_index=True)
        flows = np.maximum.reduceat(ends, firsts) - instance.job_releases[jobs, None]
        costs += weights.flow_time * np.maximum(flows, 0).sum(axis=0)
    return costs


def _extra_money(state: ReplayState) -> float:
    """The hourly costs of work beyond the plan, weighted, and summed over the replays."""
    instance, steps = state.instance, state.steps
    if not instance.weights.money:
        return 0.0
    seated, seats = expand(steps["seats_from"], steps["seats_to"])
    modes = instance.modes[steps["mode"]]
    users, rows = expand(modes["claims_from"], modes["claims_to"])
    claims, extra = instance.claims[rows], steps["extra_work"]
    money = extra[seated] @ instance.agents["cost"][state.seats["agent"][seats]]
    money += extra[users] @ (claims["amount"] * instance.resources["cost"][claims["resource"]])
    return float(instance.weights.money * money)
