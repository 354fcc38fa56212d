"""Gradient descent that keeps a running mean of the weights, saves checkpoints and resumes from them."""

import copy
import io
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from pickle import UnpicklingError
from typing import TypeVar

import torch
from torch import Tensor, nn

from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.formats.files import write_bytes

CHECKPOINT_STEPS = 100
Network = TypeVar("Network", bound=nn.Module)
Parts = dict[str, nn.Module | torch.optim.Optimizer]


@dataclass(frozen=True)
class Phase:
    """What both networks' settings have. Checkpoints store the fields by name."""

    seed: int = 0
    origin: str = ""  # Stands for the problems and first weights, where they are the user's.
    graph: bool = False  # Whether to pass messages.
    lessons: int = 10_000  # The number of examples,
    answered: int = 1200  # and of those that the solvers plan, to be imitated.
    imitation_steps: int = 600
    policy_steps: int = 8400
    batch: int = 8
    samples: int = 10  # Plans for each example in a policy step.
    first_rate: float = 2e-3
    last_rate: float = 3e-5
    averaging: float = 0.997  # The result is a running mean of the weights, which is steadier than the last.

    @property
    def steps(self) -> int:
        return self.imitation_steps + self.policy_steps

    def rate(self, progress: float) -> float:
        return self.last_rate + (self.first_rate - self.last_rate) * (1 + math.cos(math.pi * progress)) / 2


def descend(
    network: Network,
    phase: Phase,
    loss_and_rate: Callable[[int], tuple[Tensor, float]],
    checkpoint: Path,
    on_step: Callable[[int, Network], None],
) -> Network:
    """Returns the averaged network. `on_step` gets the steps done and that network."""
    torch.set_num_threads(1)  # The tensors are too small to share out, and sums then never change order.
    mean, optimiser = copy.deepcopy(network), torch.optim.Adam(network.parameters(), fused=True)
    parts: Parts = {"network": network, "mean": mean, "optimiser": optimiser}
    parameters, mean_parameters = list(network.parameters()), list(mean.parameters())
    for step in range(_resume(checkpoint, phase, parts), phase.steps):
        loss, optimiser.param_groups[0]["lr"] = loss_and_rate(step)
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        with torch.no_grad():
            for old, new in zip(mean_parameters, parameters, strict=True):
                old.lerp_(new, 1 - min(phase.averaging, step / (step + 9)))
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == phase.steps:
            _save(checkpoint, phase, step + 1, parts)
        on_step(step + 1, mean)
    return mean


def _save(checkpoint: Path, phase: Phase, step: int, parts: Parts) -> None:
    state = {name: part.state_dict() for name, part in parts.items()}
    torch.save(state | {"settings": asdict(phase), "step": step}, data := io.BytesIO())
    write_bytes(checkpoint, data.getvalue())


def _resume(checkpoint: Path, phase: Phase, parts: Parts) -> int:
    if not checkpoint.exists():
        return 0
    try:
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
    except (UnpicklingError, RuntimeError, EOFError):
        raise InputError(
            [Fault(str(checkpoint), "is not a checkpoint that can be read; remove it")]
        ) from None
    if state.get("settings") != asdict(phase):
        raise InputError(
            [Fault(str(checkpoint), "is from a run with other settings; repeat them, or remove it")]
        )
    for name, part in parts.items():
        part.load_state_dict(state[name])
    return int(state["step"])
