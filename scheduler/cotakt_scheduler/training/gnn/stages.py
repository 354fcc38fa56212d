"""The stages of training that make a weights file, for one network and then the other."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cotakt.v1 import Problem
from cotakt_models.instance import compile_problem
from cotakt_models.planning.network import arrays_of
from cotakt_models.planning.weights import Weights
from cotakt_scheduler.training.gnn import examples, judging, plan_examples, plan_run, run
from cotakt_scheduler.training.gnn.sampling import SamplerPool

MOST_WATCHED = 60
# Gets the steps done in a stage, and a way to get the weights so far.
Progress = Callable[[int, Callable[[], Weights]], None]


class Stage(NamedTuple):
    settings: run.GnnSettings | plan_run.PlanSettings
    problem: Callable[[int], Problem]  # The example with an index.

    def train(self, start: Weights, checkpoint: Path, pool: SamplerPool, progress: Progress) -> Weights:
        """Changes one network's weights. If `start` has none for it, it begins with random ones."""
        if isinstance(self.settings, run.GnnSettings):
            dispatch = run.train(
                self.settings,
                self.problem,
                checkpoint,
                pool,
                lambda step, network: progress(step, lambda: replace(start, dispatch=arrays_of(network))),
                start.dispatch,
            )
            return replace(start, dispatch=dispatch)
        plan = plan_run.train(
            self.settings,
            self.problem,
            checkpoint,
            lambda step, model: progress(step, lambda: replace(start, plan=model.arrays())),
            start.plan,
        )
        return replace(start, plan=plan)

    def cost_over_rule(self, weights: Weights) -> float:
        """On some of its own examples."""
        count = min(MOST_WATCHED, self.settings.lessons, self.settings.steps)
        return judging.cost_over_rule(
            [compile_problem(self.problem(number)) for number in range(count)], weights
        )


def from_scratch(seed: int, graph: bool, steps: int | None) -> list[Stage]:
    """`graph` says whether messages are passed. `steps` scales all stages to about that total."""
    stages = [Stage(each, partial(examples.generated, each.seed)) for each in run.phases(seed, graph)]
    stages += [Stage(each, partial(plan_examples.generated, seed)) for each in plan_run.phases(seed, graph)]
    share = steps / sum(stage.settings.steps for stage in stages) if steps else 1
    return [
        Stage(
            replace(
                settings,
                imitation_steps=round(settings.imitation_steps * share),
                policy_steps=math.ceil(settings.policy_steps * share),
            ),
            problem,
        )
        for settings, problem in stages
    ]
