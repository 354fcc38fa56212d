"""Makes first plans by the dispatch rule or the network, and improves them by annealing."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Self

import numpy as np

from cotakt_models.instance import NONE, Instance, Plan, Table, empty_plan
from cotakt_models.planning.weights import Weights
from cotakt_scheduler.solving.gnn.rollout import Constructor
from cotakt_scheduler.solving.kernels import loading_seconds
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.fairness.queue_server import QueueServer
from cotakt_scheduler.solving.search.found import Found, Rank, Report
from cotakt_scheduler.solving.search.general.dispatch_rule import AS_SOON_AS_POSSIBLE, Rule, RuleContext
from cotakt_scheduler.solving.search.general.disruption import disrupted_nodes
from cotakt_scheduler.solving.search.general.rule_tuner import Tuner
from cotakt_scheduler.solving.search.general.search import Annealing
from cotakt_scheduler.solving.search.general.solutions import dispatched, previous_plan
from cotakt_scheduler.solving.search.general.state import Solution
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.threads import Threads
from cotakt_scheduler.solving.search.triage import LAST, steered, triage_graphs

# The more tasks fall to each agent, the further a move reaches, and the more a good first plan is worth.
TUNING_SHARE_PER_TASK, MOST_TUNING_SHARE = 0.002, 0.3
# The disrupted part of a previous plan gets a search of its own, if it is at most this share of the tasks,
MOST_DISRUPTED = 0.95
DISRUPTED_MOVES, DISRUPTED_SECONDS = 2000, 2e-3  # and for this long for each of them.

# For each task: the least that leaves time to search after the network, and the most at which it still gains.
NETWORK_MOVES, NETWORK_SECONDS = 20, 1.2e-4
MOST_NETWORK_MOVES, MOST_NETWORK_SECONDS = 2000, 3e-3
# With so many tasks, a search from a poor standing plan does not get far, and a fresh start can pay.
FEWEST_RESTARTED = 400


class OrderPlanner:
    """Each method that plans returns the best plan that it has so far. During a search, `report` gets it."""

    def __init__(
        self,
        instance: Instance,
        graph: PrecedenceGraph,
        makespan: int,
        threads: Threads,
        seed: int,
        report: Report,
    ) -> None:
        self._instance, self._graph, self._makespan = instance, graph, makespan
        self._threads, self._seed = threads, seed
        # Bound methods would tie the tuner and the annealing into a cycle, which keeps the arrays for longer.
        self._pass = partial(_pass, instance, graph, makespan)
        self._listeners = [report]
        self._report: Report = partial(_tell_last, self._listeners)
        self._annealing = Annealing(instance, graph, threads, seed, self._report)
        self._tuner, self._is_tuned = Tuner(self._pass, self._annealing.absorb, seed), False
        self._is_triaged = False
        self._followed: tuple[Solution, Rank] | None = None

    def reporting_to(self, report: Report) -> Self:
        self._listeners.append(report)
        return self

    def dispatch(self) -> Found:
        """One pass of the rule. Previous assignments get a pass of their own, and the better plan is kept."""
        self._follow_previous()
        began = time.monotonic() - loading_seconds()
        solution, rank = self._pass(Rule())
        self._tuner.begin(rank, time.monotonic() - loading_seconds() - began)
        self._annealing.offer(solution, rank)
        return self.best

    def triage(self, budget: Budget, weights: Weights | None = None) -> Found:
        """If tasks are left out, makes more passes that favour important tasks and keep tied ones together.

        They are made by the rule, or with `weights` by the network. With tied tasks, the first is made even
        if the time is up, as the plan may otherwise have little left that is whole.
        """
        has_ties = not self._graph.worth[: len(self._instance.tasks)].all()
        if self._annealing.leader[1].lost and not self._is_triaged and (has_ties or not budget.spent):
            self._is_triaged = True
            for attempt in self._triage_passes(weights):
                self._annealing.absorb(*attempt)
                if budget.spent or not self._annealing.leader[1].lost:
                    break
        return self.best

    def in_turn(self, found: Found) -> Found:
        """Rearranges a solve's final plan to first come, first served, where that costs nothing."""
        only_change_counts = not any(self._instance.weights._replace(reassignment=0.0, displacement=0.0))
        if only_change_counts and self._followed:  # It asks for the previous plan, order and all.
            return found
        server = QueueServer(self._instance, self._graph, self._makespan)
        return server.serve(found, self._annealing.leader[0] if found is self.best else None)

    @property
    def best(self) -> Found:
        return self._annealing.best

    def follow(self, guide: Plan) -> Found:
        """One pass that repeats a plan's choices where they work."""
        self._annealing.offer(*self._pass(AS_SOON_AS_POSSIBLE, guide))
        return self.best

    def offer(self, plan: Plan) -> None:
        if plan is not self.best.result().plan:
            self.follow(plan)

    def _follow_previous(self) -> None:
        previous = previous_plan(self._instance)
        if np.any(previous.mode != NONE):
            self._followed = self._pass(AS_SOON_AS_POSSIBLE, previous)
            self._annealing.offer(*self._followed)

    def rollout(self, weights: Weights) -> Found:
        """Makes a plan by one greedy rollout of the network with these weights."""
        self._follow_previous()
        self._annealing.offer(*self._rollout(weights))
        return self.best

    def rollout_beside_rule(self, weights: Weights, budget: Budget) -> Found:
        """A rollout after `dispatch`, while a spare thread tunes the rule. Components keep their best."""
        while budget.seconds:  # The alarm may go off early, as time spent on compiling is given back.
            with budget.alarm() as halt:
                if self._threads.count > 1 and budget.moves is None:
                    rolled_out = self._threads.beside(
                        partial(self._rollout, weights, halt), self._tuner.run_until
                    )
                    self._report(self._annealing.best)
                else:
                    rolled_out = self._rollout(weights, halt)
            if not halt[0]:
                self._annealing.challenge(*rolled_out)
                break
        return self.best

    def gains_by_network(self, budget: Budget) -> bool:
        """Whether a fresh start may pay, and the budget allows a rollout but is short enough for it."""
        tasks = len(self._instance.tasks)
        return (
            (tasks >= FEWEST_RESTARTED or np.mean(self._instance.tasks["previous_mode"] == NONE) > 0.5)
            and budget.allows(tasks * NETWORK_MOVES, tasks * NETWORK_SECONDS)
            and not budget.allows(tasks * MOST_NETWORK_MOVES, tasks * MOST_NETWORK_SECONDS)
        )

    def search_disrupted(self, budget: Budget) -> Found:
        """After `dispatch`, anneals only the part of the previous plan that changes have disrupted."""
        if not self._followed or budget.spent:
            return self.best
        disrupted = disrupted_nodes(self._instance, self._graph, self._followed[0])
        if not 0 < (count := int(disrupted.sum())) <= MOST_DISRUPTED * len(disrupted):
            return self.best
        part = budget.up_to(DISRUPTED_MOVES * count, DISRUPTED_SECONDS * count)
        local = Annealing(self._instance, self._graph, self._threads, self._seed, self._report, disrupted)
        local.offer(*self._followed)
        local.repair(part.part(0.8))
        local.run(part)
        self._annealing.offer(*local.leader)
        return self.best

    def repair(self, budget: Budget) -> Found:
        """Looks for a valid plan, after `dispatch`, and returns as soon as there is one."""
        self._annealing.repair(budget)
        return self.best

    def run(self, budget: Budget, whole: Budget | None = None) -> None:
        """Tunes the rule, the first time, and then anneals."""
        if not budget.spent and not self._is_tuned:
            self._tune(budget)
        self._annealing.run(budget)

    def _tune(self, budget: Budget) -> None:
        self._is_tuned, tasks = True, len(self._instance.tasks)
        part = budget.part(min(MOST_TUNING_SHARE, TUNING_SHARE_PER_TASK * tasks / self._graph.lane_count))
        moves = 200 + 5 * tasks  # About what a pass costs.
        self._tuner.run(self._threads, moves, part, lambda: self._report(self._annealing.best))

    def _triage_passes(self, weights: Weights | None) -> Iterator[tuple[Solution, Rank]]:
        instance, makespan = self._instance, self._makespan
        if self._followed:  # What is new, or was left out before, must not push out what was planned.
            newcomers_last = steered(self._graph, np.full(len(instance.tasks), LAST))
            yield _pass(instance, newcomers_last, makespan, AS_SOON_AS_POSSIBLE, previous_plan(instance))
        for graph in triage_graphs(instance, self._graph):
            if weights:
                yield Constructor(instance, graph, makespan).greedy_pass(weights)
            else:
                yield _pass(instance, graph, makespan, Rule())

    def _rollout(self, weights: Weights, halt: Table | None = None) -> tuple[Solution, Rank]:
        return Constructor(self._instance, self._graph, self._makespan).greedy_pass(weights, halt)


def _tell_last(listeners: list[Report], found: Found) -> None:
    listeners[-1](found)


def _pass(
    instance: Instance, graph: PrecedenceGraph, makespan: int, rule: Rule, guide: Plan | None = None
) -> tuple[Solution, Rank]:
    return dispatched(instance, graph, RuleContext(rule, guide or empty_plan(instance), float(makespan)))
