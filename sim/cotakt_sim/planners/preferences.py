"""A simulated planner's true weights, and its noisy judgement of plans."""

import zlib
from collections import defaultdict
from itertools import pairwise

import numpy as np

from cotakt.v1 import Assignment, Problem, Schedule
from cotakt_models.values.terms import TERMS, Array, vector

# The centre of the population, set so that each term is worth about as much trouble as the others.
USUAL_WEIGHTS = np.array([1, 0.8, 0.08, 3, 1.5, 50])
SITE_SPREAD, OWN_SPREAD = 1.5, 0.8  # Of the logarithm of each weight.
USUAL_TASK = np.array([100, 30, 600, 20, 20, 1])  # About what one task adds to each term.
# What each hand-over of a job, switch of type and disliked pairing costs, as a share of a usual task.
HIDDEN_COSTS, DISLIKED_SHARE = np.array([0.08, 0.04, 0.15]), 0.1
# The log-normal noise in each judgement's weights and costs, and the share of random answers.
WEIGHT_NOISE, COST_NOISE, LAPSES = 0.25, 0.01, 0.05
# A mistake stays in a schedule unless it looks this much worse, and an idea must look this much better.
OVERLOOKED, WORTH_AN_OVERRIDE = 0.1, 0.005


class SimulatedPlanner:
    def __init__(self, weights: Array, generator: np.random.Generator) -> None:
        self.weights, self._generator = weights, generator
        shares = HIDDEN_COSTS * generator.lognormal(0, 0.5, len(HIDDEN_COSTS))
        self._hidden_weights = shares * (weights @ USUAL_TASK)
        self._salt = int(generator.integers(2**32))
        self._tolerance = generator.lognormal(np.log(12), 0.6)  # It rejects half the changes of this size.

    def cost(self, problem: Problem, plan: Schedule) -> float:
        """The plan's cost by the true weights, with the costs that no term captures."""
        return float(self.weights @ vector(plan.terms)) + self.hidden_cost(problem, plan)

    def hidden_cost(self, problem: Problem, plan: Schedule) -> float:
        tasks = {task.id: task for task in problem.tasks}
        by_job, by_agent = defaultdict[str, list[Assignment]](list), defaultdict[str, list[str]](list)
        for work in sorted(plan.assignments, key=lambda work: work.start_time.seconds):
            if work.agents:
                by_job[tasks[work.task].job].append(work)
            for agent in work.agents:
                by_agent[agent].append(tasks[work.task].type)
        steps = [pair for works in by_job.values() for pair in pairwise(works)]
        handovers = sum(set(one.agents).isdisjoint(other.agents) for one, other in steps)
        switches = sum(one != other for types in by_agent.values() for one, other in pairwise(types))
        disliked = sum(self._dislikes(agent, kind) for agent, types in by_agent.items() for kind in types)
        return float(self._hidden_weights @ (handovers, switches, disliked))

    def noisy_weights(self) -> Array:
        """The true weights with log-normal noise, drawn anew for each judgement."""
        return self.weights * self._generator.lognormal(0, WEIGHT_NOISE, len(TERMS))

    def perceived_costs(self, problem: Problem, *plans: Schedule, cost_noise: float = COST_NOISE) -> Array:
        """The plans' costs as they seem in one judgement."""
        weights = self.noisy_weights()
        costs = [weights @ vector(plan.terms) + self.hidden_cost(problem, plan) for plan in plans]
        return np.array(costs) * self._generator.lognormal(0, cost_noise, len(plans))

    def choose(self, problem: Problem, *plans: Schedule) -> int:
        if self._generator.random() < LAPSES:
            return int(self._generator.integers(len(plans)))
        return int(self.perceived_costs(problem, *plans).argmin())

    def overlooks(self, problem: Problem, plan: Schedule, perturbed: Schedule) -> bool:
        before, after = self.perceived_costs(problem, plan, perturbed)
        return bool(after < before * (1 + OVERLOOKED))

    def would_override(self, problem: Problem, plan: Schedule, idea: Schedule) -> bool:
        """Whether `idea` seems enough better. The plans differ by one move, so cost noise cancels."""
        before, after = self.perceived_costs(problem, plan, idea, cost_noise=0)
        return bool(after < before * (1 - WORTH_AN_OVERRIDE))

    def rejects_change_of(self, moved: int) -> bool:
        return bool(self._generator.random() < moved / (moved + self._tolerance))

    def _dislikes(self, agent: str, kind: str) -> bool:
        return zlib.crc32(f"{agent} {kind}".encode(), self._salt) % 1000 < 1000 * DISLIKED_SHARE


def colleagues(count: int, seed: int) -> list[SimulatedPlanner]:
    """`count` planners of one site, whose weights have a common part and a personal one."""
    generator = np.random.default_rng(seed)
    shared = USUAL_WEIGHTS * generator.lognormal(0, SITE_SPREAD, len(TERMS))
    streams = generator.spawn(count)
    return [SimulatedPlanner(shared * own.lognormal(0, OWN_SPREAD, len(TERMS)), own) for own in streams]
