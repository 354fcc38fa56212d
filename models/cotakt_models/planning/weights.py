"""Weights as safetensors, a format that holds numbers and no code."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from cotakt_models.instance import Table
from cotakt_models.planning import plan_network
from cotakt_models.planning.architecture import SWEEP, AttentionLayer, shapes

# Raise it whenever a network's layers or inputs change. The first format has only the dispatch network.
FORMAT, FIRST_FORMAT = "cotakt-planner-2", "cotakt-planner-1"
SHIPPED = Path(__file__).with_name("planner.safetensors")
LARGEST_FILE = 16 << 20
Tensors = dict[str, Table]


class UnusableModelError(Exception):
    """The file is missing, damaged, or for another network."""


def sweep_of(dispatch: Tensors) -> tuple[AttentionLayer, ...]:
    return SWEEP if "stages.0.own.bias" in dispatch else ()


@dataclass(frozen=True, eq=False)
class Weights:
    dispatch: Tensors
    plan: Tensors

    @property
    def passes_messages(self) -> bool:
        """Whether the plan network does."""
        return f"{plan_network.PREFIX}0.0.matrix" in self.plan

    def to_bytes(self) -> bytes:
        return save(self.dispatch | self.plan, {"format": FORMAT})


def load(path: Path) -> Weights:
    """Reads and validates the weights file at `path`. Raises UnusableModelError.

    A file of the first format gets the shipped plan network.
    """
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UnusableModelError(f"{path} is over the limit of {LARGEST_FILE >> 20} MiB")
        with safe_open(path, "numpy") as file:
            if (found := (file.metadata() or {}).get("format")) not in (FORMAT, FIRST_FORMAT):
                raise UnusableModelError(
                    f"{path} has the format {found!r}, and this version needs {FORMAT!r}"
                )
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except OSError as error:
        raise UnusableModelError(f"{path} cannot be read ({error.strerror or error})") from None
    except (SafetensorError, TypeError) as error:
        raise UnusableModelError(f"{path} is not a safetensors file of 32-bit numbers ({error})") from None
    tensors |= load(SHIPPED).plan if found == FIRST_FORMAT else {}
    plan = {name: array for name, array in tensors.items() if name.startswith(plan_network.PREFIX)}
    weights = Weights({name: array for name, array in tensors.items() if name not in plan}, plan)
    expected = dict([*shapes(sweep_of(weights.dispatch)), *plan_network.shapes(weights.passes_messages)])
    if {name: array.shape for name, array in tensors.items()} != expected:
        raise UnusableModelError(f"{path} has other layers than the planner's network")
    if not all(array.dtype == np.float32 and np.isfinite(array).all() for array in tensors.values()):
        raise UnusableModelError(f"{path} has weights that are not finite 32-bit numbers")
    return weights
