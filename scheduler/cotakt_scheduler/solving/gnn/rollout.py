"""One pass by the network, from a problem's arrays to a layout."""

from collections.abc import Iterator

import numpy as np

from cotakt_models.instance import NONE, Instance, Table, empty_plan
from cotakt_models.planning.weights import Weights
from cotakt_scheduler.solving.gnn.decisions import construct
from cotakt_scheduler.solving.gnn.encoder import encode
from cotakt_scheduler.solving.gnn.input_graph import build_graph
from cotakt_scheduler.solving.gnn.load_forecast import forecast_load
from cotakt_scheduler.solving.gnn.policy_state import LEADS, HeadWeights, Log, PolicyState, new_policy_state
from cotakt_scheduler.solving.search.found import Rank
from cotakt_scheduler.solving.search.general.construction import new_queues
from cotakt_scheduler.solving.search.general.dispatch_rule import Rule, RuleContext
from cotakt_scheduler.solving.search.general.state import Solution, empty_solution, new_search_state
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph


class Constructor:
    """All that the network needs to know of one problem, whatever its weights."""

    def __init__(self, instance: Instance, graph: PrecedenceGraph, least_makespan: int) -> None:
        self.instance, self.graph = instance, graph
        self.forecast = forecast_load(instance, graph, least_makespan)
        self.input_graph = build_graph(instance, graph, self.forecast)
        self.most_choices = LEADS * int((instance.tasks["modes_to"] - instance.tasks["modes_from"]).max())

    def policy(self, head: HeadWeights, offers: dict[str, Table], log: Log | None = None) -> PolicyState:
        """With a log, the pass keeps the choices that it weighs, for as long as there is room."""
        agents = np.concatenate([offers["human"], offers["robot"]])[self.input_graph.agent_rows]
        context = RuleContext(Rule(), empty_plan(self.instance), self.forecast.horizon)
        policy = new_policy_state(
            context, self.forecast, head, offers["mode"], agents, log or Log.with_room(self.most_choices)
        )
        policy.status.log_room = len(policy.log.choices) - self.most_choices
        return policy

    def passes(
        self, policy: PolicyState, generator: np.random.Generator, halt: Table | None = None
    ) -> Iterator[tuple[Solution, Rank]]:
        """Endless. Each pass overwrites the layout of the one before, and adds to the pilot's log."""
        nodes, empty = self.graph.nodes, empty_solution(self.instance, self.graph)
        search = new_search_state(self.instance, self.graph, empty.copy(), generator)
        while True:
            policy.status.makespan, policy.status.best_task = self.forecast.horizon, NONE
            policy.arrivals[:] = -1
            policy.rivals.view(np.uint8)[:] = 0
            queues = new_queues(nodes, nodes["group"], self.graph.postponing)
            rank = construct(search, policy, queues if halt is None else queues._replace(halt=halt))
            yield search.solution, Rank(*rank)
            search.solution.assign(empty)
            policy.forecast.demand[:] = self.forecast.demand

    def greedy_pass(self, weights: Weights, halt: Table | None = None) -> tuple[Solution, Rank]:
        """If the one flag in `halt` is raised meanwhile, it returns at once with a layout of no use."""
        policy = self.policy(HeadWeights.of(weights.tensors), encode(weights, self.input_graph))
        return next(self.passes(policy, np.random.default_rng(0), halt))
