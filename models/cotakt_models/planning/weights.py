"""Weights as safetensors, a format that holds numbers and no code."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from cotakt_models.instance import Table
from cotakt_models.planning.architecture import FORMAT, SWEEP, AttentionLayer, shapes

SHIPPED = Path(__file__).with_name("planner.safetensors")
LARGEST_FILE = 16 << 20


class UnusableModelError(Exception):
    """The file is missing, damaged, or for another network."""


@dataclass(frozen=True, eq=False)
class Weights:
    tensors: dict[str, Table]

    @property
    def sweep(self) -> tuple[AttentionLayer, ...]:
        return SWEEP if "stages.0.own.bias" in self.tensors else ()

    def to_bytes(self) -> bytes:
        return save(self.tensors, {"format": FORMAT})


def load(path: Path) -> Weights:
    """Reads and validates the weights file at `path`. Raises UnusableModelError."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UnusableModelError(f"{path} is over the limit of {LARGEST_FILE >> 20} MiB")
        with safe_open(path, "numpy") as file:
            if (found := (file.metadata() or {}).get("format")) != FORMAT:
                raise UnusableModelError(
                    f"{path} has the format {found!r}, and this version needs {FORMAT!r}"
                )
            weights = Weights({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    except OSError as error:
        raise UnusableModelError(f"{path} cannot be read ({error.strerror or error})") from None
    except (SafetensorError, TypeError) as error:
        raise UnusableModelError(f"{path} is not a safetensors file of 32-bit numbers ({error})") from None
    if {name: array.shape for name, array in weights.tensors.items()} != dict(shapes(weights.sweep)):
        raise UnusableModelError(f"{path} has other layers than the planner's network")
    if not all(array.dtype == np.float32 and np.isfinite(array).all() for array in weights.tensors.values()):
        raise UnusableModelError(f"{path} has weights that are not finite 32-bit numbers")
    return weights
