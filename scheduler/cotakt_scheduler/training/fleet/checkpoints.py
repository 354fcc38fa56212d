"""A run's state between two rounds, as one safetensors file."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open

from cotakt_scheduler.formats.files import refusal, write_bytes
from cotakt_scheduler.training.fleet.learner import Learner


@dataclass
class Checkpoint:
    rounds_done: int = 0
    best_score: float = math.inf
    best: dict[str, torch.Tensor] = field(default_factory=dict)  # The network's weights then.


def save(path: Path, learner: Learner, run_state: Checkpoint, config: dict[str, object]) -> None:
    tensors = {f"learner/{name}": tensor for name, tensor in learner.state_dict().items()}
    tensors |= {f"best/{name}": tensor for name, tensor in run_state.best.items()}
    for index, moments in learner.optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in moments.items()}
    metadata = json.dumps([config, run_state.rounds_done, run_state.best_score])
    write_bytes(path, safetensors.torch.save(tensors, {"run": metadata}))


def restore(path: Path, learner: Learner, config: dict[str, object]) -> Checkpoint:
    groups: dict[str, dict[str, torch.Tensor]] = {"best": {}}
    try:
        with safe_open(path, "pt") as file:
            saved, rounds_done, best_score = json.loads((file.metadata() or {})["run"])
        for key, tensor in safetensors.torch.load_file(path).items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = tensor
        learner.load_state_dict(groups.pop("learner"))
    except (SafetensorError, KeyError, ValueError, RuntimeError):
        raise refusal("is not a checkpoint of this version; delete it to start afresh", str(path)) from None
    if changed := [name for name in config if saved.get(name) != config[name]]:
        raise refusal(
            f"is from a run with another {', '.join(changed)}; delete it to start afresh", str(path)
        )
    run_state = Checkpoint(rounds_done, best_score, groups.pop("best"))
    moments = {int(index): group for index, group in groups.items()}
    learner.optimiser.load_state_dict({**learner.optimiser.state_dict(), "state": moments})
    return run_state
