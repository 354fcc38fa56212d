"""The problem's own scale of cost, from which temperatures and penalties are set."""

import numpy as np

from cotakt_models.instance import NEVER, STRAIN_UNITS, Instance, Table
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.ranges import median


def slopes(instance: Instance, graph: PrecedenceGraph, ends: Table, in_play: Table) -> tuple[float, float]:
    """About what a second more of one task adds to the cost through others' waiting, and in all.

    `ends` and `in_play` have a row for each node.
    """
    nodes, tasks, weights = graph.nodes, instance.tasks, instance.weights
    lanes = max(1.0, graph.lane_count * in_play.mean())
    rates = (nodes["lateness"] * np.where(ends > nodes["due"], 1, 0.25)) @ in_play
    rates += 0.25 * weights.earliness * tasks["early_weight"] @ (tasks["due"] < NEVER)
    waiting = (weights.makespan + rates) / lanes
    by_choice = weights.reassignment * median(tasks["steadiness"])
    by_choice += weights.exploration * tasks["learning"].mean()
    by_choice += weights.strain * instance.modes["strain"].mean() / STRAIN_UNITS
    own = weights.imbalance / lanes + 0.1 * weights.travel + weights.displacement
    return float(waiting), float(waiting + own + by_choice / graph.typical_work) or 1.0
