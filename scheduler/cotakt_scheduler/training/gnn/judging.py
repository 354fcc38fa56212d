"""Scores weights by the plans that the solver `gnn` makes with them."""

import math
from statistics import fmean

from cotakt_models.instance import Instance
from cotakt_models.planning.weights import Weights
from cotakt_scheduler.solving.search.engine import Engine
from cotakt_scheduler.solving.search.threads import Threads

FLOOR = 0.01  # Of the rule's cost. It keeps a plan that costs nothing from outweighing all others.
FAULT = 2.0  # The factor on the cost of a plan that breaks more rules than the rule's plan, or its inverse.


def score(instance: Instance, weights: Weights) -> float:
    """The logarithm of the networks' cost over the dispatch rule's."""
    by_rule, by_network = (Engine(instance, Threads(1, False), 0, lambda _: None) for _ in range(2))
    plain, own = by_rule.dispatch().rank, by_network.rollout(weights).rank
    floor, faults = 1 + FLOOR * plain.cost, (own[:2] > plain[:2]) - (own[:2] < plain[:2])
    return math.log((own.cost + floor) / (plain.cost + floor) * FAULT**faults)


def cost_over_rule(instances: list[Instance], weights: Weights) -> float:
    """As a geometric mean."""
    return math.exp(fmean(score(instance, weights) for instance in instances))
