"""Memetic search: each child is a crossover of two plans, improved by a run of tabu search."""

import math
import time
from functools import partial
from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, Instance, Plan, Table
from cotakt_scheduler.solving.search.budget import Budget, Throughput
from cotakt_scheduler.solving.search.found import Found, Rank, Report, SearchResult
from cotakt_scheduler.solving.search.ranges import component_labels
from cotakt_scheduler.solving.search.shop import tabu
from cotakt_scheduler.solving.search.shop.graph import DisjunctiveGraph, new_graph
from cotakt_scheduler.solving.search.shop.structure import Shop, options_of, plan_of
from cotakt_scheduler.solving.search.threads import Threads

RUN_EFFORT = 32  # Of one tabu run, for each pair of tasks.
SHORTEST_RUN, LONGEST_EPOCH = 400_000, 8_000_000  # About 1.5 ms, and 30 ms between looks at the clock.
FEWEST_RUNS = 16  # With time for fewer, each search makes one long run.
RUNS_PER_MEMBER, MOST_MEMBERS, MOST_STRETCH = 18, 24, 30
JOB_SHIFT = 0.3  # In the first members, jobs are shifted by up to this share of the makespan.
NICHE = 0.5  # At first, a child this near a member competes only with it.
TENURE_SPREAD = 0.5


class Member(NamedTuple):
    makespan: int
    options: Table
    starts: Table


class MemeticSearch:
    def __init__(
        self, instance: Instance, shop: Shop, least_makespan: int, threads: Threads, seed: int, report: Report
    ) -> None:
        self._instance, self._shop, self._least_makespan = instance, shop, least_makespan
        self._threads, self._report = threads, report
        self._generator = np.random.default_rng(seed)
        self._throughput = Throughput(effort_per_second=2.5e8 * threads.searches, effort_per_move=1000)
        self._graphs = [new_graph(shop, self._generator) for _ in range(threads.searches)]
        count = len(shop.release)
        self._jobs = component_labels(count, [(instance.links["before"], instance.links["after"])])
        self._best = Member(NEVER, np.zeros(0), np.zeros(0))

    def offer(self, plan: Plan) -> None:
        """Starts from this complete plan, if its makespan is the best so far."""
        self._keep(Member(int(plan.end.max()), options_of(plan, self._shop, self._instance), plan.start))

    def run(self, budget: Budget) -> None:
        while not budget.spent and self._best.makespan > self._least_makespan:
            run_effort = max(SHORTEST_RUN, RUN_EFFORT * len(self._jobs) ** 2)
            runs = self._throughput.effort_left(budget) / run_effort
            if runs < FEWEST_RUNS:
                self._improve([self._best] * len(self._graphs), math.inf, budget)
            else:
                size = max(2, min(MOST_MEMBERS, round(runs / RUNS_PER_MEMBER)))
                stretch = min(MOST_STRETCH, max(1, runs / size / RUNS_PER_MEMBER))
                self._evolve(size, run_effort * stretch, budget)

    def _evolve(self, size: int, run_effort: float, budget: Budget) -> None:
        """Evolves one steady-state population, starting from perturbed copies of the best plan."""
        members: list[Member] = []
        origin, lifetime = self._best, size * RUNS_PER_MEMBER
        for generation in range(0, 3 * lifetime // 2, len(self._graphs)):
            if budget.spent or self._best.makespan <= self._least_makespan:
                return
            children = [
                self._crossover(members)
                if len(members) >= size
                else self._perturbed(origin, generation + index > 0)
                for index in range(len(self._graphs))
            ]
            for child in self._improve(children, run_effort, budget):
                if len(members) < size:
                    members.append(child)
                else:
                    self._select(child, members, NICHE * (1 - generation / lifetime))

    def _perturbed(self, member: Member, perturb: bool) -> Member:
        shifts = perturb * JOB_SHIFT * member.makespan * self._generator.random(len(self._jobs))
        return member._replace(starts=member.starts + shifts[self._jobs])

    def _crossover(self, members: list[Member]) -> Member:
        """Uniform crossover of the options. Starts are summed, which keeps every job in order."""
        one, other = (members[index] for index in self._generator.permutation(len(members))[:2])
        options = np.where(self._generator.random(len(self._jobs)) < 0.5, one.options, other.options)
        return Member(NEVER, options, one.starts + other.starts)

    def _select(self, child: Member, members: list[Member], niche: float) -> None:
        """Crowding: the child competes with the nearest member if within `niche`, and else with the worst."""
        mean_work = self._shop.options["work"][child.options].mean()
        distances = (
            np.abs(np.array([member.starts for member in members]) - child.starts).mean(axis=1) / mean_work
        )
        distances += (np.array([member.options for member in members]) != child.options).mean(axis=1)
        opponent = int(
            distances.argmin() if distances.min() < niche else np.argmax([m.makespan for m in members])
        )
        if child.makespan <= members[opponent].makespan:
            del members[opponent]
            members.append(child)

    def _improve(self, members: list[Member], effort: float, budget: Budget) -> list[Member]:
        """Runs one tabu search from each member, in parallel."""
        for graph, member in zip(self._graphs, members, strict=True):
            graph.best_options[:], graph.order[:] = member.options, np.argsort(member.starts, kind="stable")
            graph.status.tenure, graph.status.switch_tenure = np.exp(
                TENURE_SPREAD * self._generator.uniform(-1, 1, 2)
            )
        tabu.search(self._graphs[0], False, 0, 0, 0)  # Loads it before any is timed.
        reload = True
        while reload or (effort > 0 and not budget.spent and self._best.makespan > self._least_makespan):
            began, searches = time.monotonic(), len(self._graphs)
            step = math.ceil(min(effort, LONGEST_EPOCH, self._throughput.effort_left(budget) / searches))
            moves = math.ceil((budget.moves or NEVER) / searches)
            made = sum(
                self._threads.map(
                    partial(self._search_epoch, reload=reload, moves=moves, effort=step), self._graphs
                )
            )
            members = [
                Member(int(g.status.best), g.best_options.copy(), g.best_starts.copy()) for g in self._graphs
            ]
            self._keep(min(members, key=lambda member: member.makespan))
            self._report(self._found)
            budget.spend(made)
            self._throughput.note(step * searches, made, time.monotonic() - began)
            effort, reload = effort - step, False
        return members

    def _search_epoch(self, graph: DisjunctiveGraph, reload: bool, moves: int, effort: int) -> int:
        return tabu.search(graph, reload, moves, effort, self._least_makespan)

    def _keep(self, member: Member) -> None:
        if member.makespan < self._best.makespan:
            cost = self._instance.weights.makespan * (member.makespan + self._instance.lead)
            plan = partial(plan_of, member.options, member.starts, self._shop, self._instance)
            self._best, self._found = member, Found(Rank(0.0, 0.0, cost), lambda: SearchResult(plan()))
