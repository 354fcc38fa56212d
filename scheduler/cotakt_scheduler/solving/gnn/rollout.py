"""Rollouts of the policy, from a compiled problem to a solution."""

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
    """One problem, prepared for rollouts with any weights."""

    def __init__(self, instance: Instance, graph: PrecedenceGraph, least_makespan: int) -> None:
        self.instance, self.graph = instance, graph
        self.forecast = forecast_load(instance, graph, least_makespan)
        self.input_graph = build_graph(instance, graph, self.forecast)
        self.most_choices = LEADS * int((instance.tasks["modes_to"] - instance.tasks["modes_from"]).max())

    def policy(self, head: HeadWeights, embeddings: dict[str, Table], log: Log | None = None) -> PolicyState:
        """The state for a rollout. With a `log`, scored choices are kept for as long as there is room."""
        agents = np.concatenate([embeddings["human"], embeddings["robot"]])[self.input_graph.agent_rows]
        context = RuleContext(Rule(), empty_plan(self.instance), self.forecast.horizon)
        policy = new_policy_state(
            context, self.forecast, head, embeddings["mode"], agents, log or Log.with_room(self.most_choices)
        )
        policy.status.log_room = len(policy.log.choices) - self.most_choices
        return policy

    def passes(
        self, policy: PolicyState, generator: np.random.Generator, halt: Table | None = None
    ) -> Iterator[tuple[Solution, Rank]]:
        """Yields rollouts without end. Each overwrites the last one's solution, and adds to the log."""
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
        """One rollout with no sampling. If the flag in `halt` is raised, it stops with a useless solution."""
        policy = self.policy(HeadWeights.of(weights.dispatch), encode(weights.dispatch, self.input_graph))
        return next(self.passes(policy, np.random.default_rng(0), halt))
