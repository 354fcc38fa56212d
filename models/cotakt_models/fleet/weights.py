"""Weights are safetensors files: numbers and text, so loading one runs no code."""

import json
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError

from cotakt_models.errors import Fault, InputError
from cotakt_models.fleet.network import PolicyNetwork

SHIPPED = Path(__file__).with_name("policy.safetensors")
SHIPPED_SILENT = Path(__file__).with_name("silent.safetensors")


def load(path: Path = SHIPPED) -> PolicyNetwork:
    """Read the weights at `path` into a network. Raises InputError for a file that has none."""
    network = PolicyNetwork()
    try:
        network.load_state_dict(safetensors.torch.load(path.read_bytes()))
    except OSError as error:
        raise InputError([Fault(str(path), f"cannot be read: {error.strerror}")]) from None
    except (SafetensorError, RuntimeError):
        cause = "does not hold the weights of this version's fleet policy; `cotakt train fleet` makes them"
        raise InputError([Fault(str(path), cause)]) from None
    if not all(weight.isfinite().all() for weight in network.parameters()):
        raise InputError([Fault(str(path), "has weights that are not numbers; train again")])
    return network.eval()


def dump(network: PolicyNetwork, training: dict[str, object]) -> bytes:
    """The bytes of a weights file, with the `training` settings as its metadata."""
    return safetensors.torch.save(network.state_dict(), {"training": json.dumps(training)})
