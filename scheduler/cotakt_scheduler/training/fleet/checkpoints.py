"""A run's state between two rounds, as one safetensors file."""

import json
from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open

from cotakt_scheduler.formats.files import refusal, write_bytes
from cotakt_scheduler.training.fleet.learner import Learner


def save(path: Path, learner: Learner, rounds_done: int, config: Mapping[str, object]) -> None:
    tensors = {f"layers/{name}": tensor.detach() for name, tensor in learner.parameters.items()}
    for index, moments in learner.optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in moments.items()}
    write_bytes(path, safetensors.torch.save(tensors, {"run": json.dumps([config, rounds_done])}))


def restore(path: Path, learner: Learner, config: Mapping[str, object]) -> int:
    """Returns the number of rounds that are done. Raises InputError."""
    groups: dict[str, dict[str, torch.Tensor]] = {}
    try:
        with safe_open(path, "pt") as file:
            saved, rounds_done = json.loads((file.metadata() or {})["run"])
        for key, tensor in safetensors.torch.load_file(path).items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = tensor
        layers = groups.pop("layers")
        for name, parameter in learner.parameters.items():
            parameter.data.copy_(layers[name])
    except (SafetensorError, KeyError, ValueError, RuntimeError):
        raise refusal("is not a checkpoint of this version; delete it to start afresh", str(path)) from None
    if changed := [name for name in config if saved.get(name) != config[name]]:
        raise refusal(
            f"is from a run with another {', '.join(changed)}; delete it to start afresh", str(path)
        )
    moments = {int(index): group for index, group in groups.items()}
    learner.optimiser.load_state_dict({**learner.optimiser.state_dict(), "state": moments})
    return int(rounds_done)
