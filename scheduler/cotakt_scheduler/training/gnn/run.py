"""One seeded training run of the dispatch network."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from cotakt.v1 import Problem
from cotakt_models.planning.network import SchedulingNetwork, arrays_of
from cotakt_models.planning.weights import Tensors
from cotakt_scheduler.solving.search.general.cooling import geometric
from cotakt_scheduler.training.gnn.descent import Phase, descend
from cotakt_scheduler.training.gnn.examples import TrainingExample
from cotakt_scheduler.training.gnn.rollouts import Rollouts
from cotakt_scheduler.training.gnn.sampling import SamplerPool

IMITATION_TEMPERATURE = 0.3


@dataclass(frozen=True)
class GnnSettings(Phase):
    """Weights that pass no messages gain the attention stages in a phase that has the `graph`."""

    first_temperature: float = 0.12
    last_temperature: float = 0.06


def phases(seed: int, graph: bool) -> list[GnnSettings]:
    """The head is trained alone first: untrained attention layers would push its ReLU units to zero.

    `graph` says whether the second phase adds message passing.
    """
    first = GnnSettings(seed=seed)
    second = GnnSettings(
        seed + 1, graph=graph, imitation_steps=0, policy_steps=4000, first_rate=6e-4, first_temperature=0.08
    )
    return [first, second]


def train(
    settings: GnnSettings,
    problem: Callable[[int], Problem],
    checkpoint: Path,
    pool: SamplerPool,
    on_step: Callable[[int, SchedulingNetwork], None],
    start: Tensors | None = None,
) -> Tensors:
    """Trains from `start` or from random weights, and resumes from `checkpoint` if it exists.

    `problem` gives the example with an index. `on_step` gets the steps done and the averaged network.
    """
    torch.manual_seed(settings.seed)
    start = start or arrays_of(SchedulingNetwork(()))
    network = SchedulingNetwork.with_attention(start) if settings.graph else SchedulingNetwork.of(start)
    network.to("cuda" if torch.cuda.is_available() else "cpu")
    example = cache(lambda number: TrainingExample(problem(number)))

    def loss_and_rate(step: int) -> tuple[Tensor, float]:
        imitating = step < settings.imitation_steps
        progress = max(0, step - settings.imitation_steps) / max(1, settings.policy_steps)
        numbers = np.random.default_rng([settings.seed, step]).integers(
            settings.answered if imitating else settings.lessons, size=settings.batch
        )
        rollouts = Rollouts(network, [example(number) for number in numbers.tolist()], pool)
        if imitating:
            return rollouts.imitation_loss(IMITATION_TEMPERATURE), settings.rate(progress)
        temperature = geometric(settings.first_temperature, settings.last_temperature, progress)
        return rollouts.policy_loss(temperature, settings.samples, [settings.seed, step]), settings.rate(
            progress
        )

    return arrays_of(descend(network, settings, loss_and_rate, checkpoint, on_step))
