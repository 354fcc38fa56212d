"""One seeded training run, from top to bottom."""

import copy
import io
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from pickle import UnpicklingError

import numpy as np
import torch

from cotakt.v1 import Problem
from cotakt_models.errors import Fault, InputError
from cotakt_models.planning.network import SchedulingNetwork
from cotakt_models.planning.weights import Weights
from cotakt_scheduler.formats.files import write_bytes
from cotakt_scheduler.solving.search.general.cooling import geometric
from cotakt_scheduler.training.gnn.examples import TrainingExample
from cotakt_scheduler.training.gnn.rollouts import Rollouts
from cotakt_scheduler.training.gnn.sampling import SamplerPool

CHECKPOINT_STEPS = 100
IMITATION_TEMPERATURE = 0.3
Parts = dict[str, torch.nn.Module | torch.optim.Optimizer]


@dataclass(frozen=True)
class GnnSettings:
    seed: int = 0
    origin: str = ""  # Stands for the problems and first weights, where they are the user's.
    graph: bool = False  # Whether to pass messages. Weights that pass none gain the attention stages.
    lessons: int = 10_000  # The number of examples. Checkpoints store these fields by name.
    answered: int = 1200  # The examples that the solvers plan, to be imitated.
    imitation_steps: int = 600
    policy_steps: int = 8400
    batch: int = 8
    samples: int = 10  # Rollouts of each example in a policy step.
    first_rate: float = 2e-3
    last_rate: float = 3e-5
    first_temperature: float = 0.12
    last_temperature: float = 0.06
    averaging: float = 0.997  # The result is a running mean of the weights, which is steadier than the last.

    @property
    def steps(self) -> int:
        return self.imitation_steps + self.policy_steps


def phases(seed: int, graph: bool, steps: int | None) -> list[GnnSettings]:
    """The head is trained alone first: untrained attention layers would push its ReLU units to zero.

    `graph` says whether the second phase adds message passing. `steps` scales both phases to that total.
    """
    first = GnnSettings(seed=seed)
    second = GnnSettings(
        seed + 1, graph=graph, imitation_steps=0, policy_steps=4000, first_rate=6e-4, first_temperature=0.08
    )
    share = steps / (first.steps + second.steps) if steps else 1
    return [
        replace(
            each,
            imitation_steps=round(each.imitation_steps * share),
            policy_steps=math.ceil(each.policy_steps * share),
        )
        for each in (first, second)
    ]


def train(
    settings: GnnSettings,
    problem: Callable[[int], Problem],
    checkpoint: Path,
    pool: SamplerPool,
    on_step: Callable[[int, SchedulingNetwork], None],
    start: Weights | None = None,
) -> Weights:
    """Trains from `start` or from random weights, and resumes from `checkpoint` if it exists.

    `problem` gives the example with an index. `on_step` gets the steps done and the averaged network.
    """
    torch.set_num_threads(1)  # Its tensors are too small to share out, and sums then never change order.
    torch.manual_seed(settings.seed)
    start = start or SchedulingNetwork(()).weights()
    network = SchedulingNetwork.with_attention(start) if settings.graph else SchedulingNetwork.of(start)
    network.to("cuda" if torch.cuda.is_available() else "cpu")
    mean, optimiser = copy.deepcopy(network), torch.optim.Adam(network.parameters(), fused=True)
    parts: Parts = {"network": network, "mean": mean, "optimiser": optimiser}
    parameters, mean_parameters = list(network.parameters()), list(mean.parameters())
    example = cache(lambda number: TrainingExample(problem(number)))

    for step in range(_resume(checkpoint, settings, parts), settings.steps):
        imitating = step < settings.imitation_steps
        progress = max(0, step - settings.imitation_steps) / max(1, settings.policy_steps)
        numbers = np.random.default_rng([settings.seed, step]).integers(
            settings.answered if imitating else settings.lessons, size=settings.batch
        )
        rollouts = Rollouts(network, [example(number) for number in numbers.tolist()], pool)
        if imitating:
            loss = rollouts.imitation_loss(IMITATION_TEMPERATURE)
        else:
            temperature = geometric(settings.first_temperature, settings.last_temperature, progress)
            loss = rollouts.policy_loss(temperature, settings.samples, [settings.seed, step])

        cosine = (1 + math.cos(math.pi * progress)) / 2
        optimiser.param_groups[0]["lr"] = (
            settings.last_rate + (settings.first_rate - settings.last_rate) * cosine
        )
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        with torch.no_grad():
            for old, new in zip(mean_parameters, parameters, strict=True):
                old.lerp_(new, 1 - min(settings.averaging, step / (step + 9)))

        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == settings.steps:
            _save(checkpoint, settings, step + 1, parts)
        on_step(step + 1, mean)
    return mean.weights()


def _save(checkpoint: Path, settings: GnnSettings, step: int, parts: Parts) -> None:
    state = {name: part.state_dict() for name, part in parts.items()}
    torch.save(state | {"settings": asdict(settings), "step": step}, data := io.BytesIO())
    write_bytes(checkpoint, data.getvalue())


def _resume(checkpoint: Path, settings: GnnSettings, parts: Parts) -> int:
    if not checkpoint.exists():
        return 0
    try:
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
    except (UnpicklingError, RuntimeError, EOFError):
        raise InputError(
            [Fault(str(checkpoint), "is not a checkpoint that can be read; remove it")]
        ) from None
    if state.get("settings") != asdict(settings):
        raise InputError(
            [Fault(str(checkpoint), "is from a run with other settings; repeat them, or remove it")]
        )
    for name, part in parts.items():
        part.load_state_dict(state[name])
    return int(state["step"])
