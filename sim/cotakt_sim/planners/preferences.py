"""What a simulated planner really values, and how well it sees that in a plan."""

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
PEEVES, DISLIKED_SHARE = np.array([0.08, 0.04, 0.15]), 0.1
# From one judgement to the next: the weights waver, costs are misread, and some answers are at random.
WAVERING, MISREADING, LAPSES = 0.25, 0.01, 0.05
# A slip stays in a schedule unless it looks this much worse, and an idea must look this much better.
OVERLOOKED, WORTH_AN_OVERRIDE = 0.1, 0.005


class SimulatedPlanner:
    def __init__(self, weights: Array, generator: np.random.Generator) -> None:
        self.weights, self._generator = weights, generator
        self._peeves = PEEVES * generator.lognormal(0, 0.5, len(PEEVES)) * (weights @ USUAL_TASK)
        self._salt = int(generator.integers(2**32))
        self._patience = generator.lognormal(
            np.log(12), 0.6
        )  # The moved tasks that upset it half of the time.

    def cost(self, problem: Problem, plan: Schedule) -> float:
        """By the true values."""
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
        return float(self._peeves @ (handovers, switches, disliked))

    def mood(self) -> Array:
        """The weights of the moment."""
        return self.weights * self._generator.lognormal(0, WAVERING, len(TERMS))

    def impressions(self, problem: Problem, *plans: Schedule, misreading: float = MISREADING) -> Array:
        """The costs as they seem at one moment."""
        weights = self.mood()
        costs = [weights @ vector(plan.terms) + self.hidden_cost(problem, plan) for plan in plans]
        return np.array(costs) * self._generator.lognormal(0, misreading, len(plans))

    def choose(self, problem: Problem, *plans: Schedule) -> int:
        if self._generator.random() < LAPSES:
            return int(self._generator.integers(len(plans)))
        return int(self.impressions(problem, *plans).argmin())

    def overlooks(self, problem: Problem, plan: Schedule, slipped: Schedule) -> bool:
        before, after = self.impressions(problem, plan, slipped)
        return bool(after < before * (1 + OVERLOOKED))

    def insists_on(self, problem: Problem, plan: Schedule, idea: Schedule) -> bool:
        """One move is easier to judge than two plans: whatever is misread is so in both."""
        before, after = self.impressions(problem, plan, idea, misreading=0)
        return bool(after < before * (1 - WORTH_AN_OVERRIDE))

    def is_upset_by(self, moved: int) -> bool:
        return bool(self._generator.random() < moved / (moved + self._patience))

    def _dislikes(self, agent: str, kind: str) -> bool:
        return zlib.crc32(f"{agent} {kind}".encode(), self._salt) % 1000 < 1000 * DISLIKED_SHARE


def colleagues(count: int, seed: int) -> list[SimulatedPlanner]:
    """The planners of one site. They share its culture, and each has a style of its own."""
    generator = np.random.default_rng(seed)
    shared = USUAL_WEIGHTS * generator.lognormal(0, SITE_SPREAD, len(TERMS))
    return [
        SimulatedPlanner(shared * own.lognormal(0, OWN_SPREAD, len(TERMS)), own)
        for own in generator.spawn(count)
    ]
