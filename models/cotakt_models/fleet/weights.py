"""Weights are safetensors files: numbers and text, so loading one runs no code."""

import json
import logging
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from cotakt_models.errors import Fault, InputError
from cotakt_models.fleet.network import SHAPES, Layers

FORMAT = "cotakt-fleet-2"  # Files of the first format name none.
SHIPPED = Path(__file__).with_name("policy.safetensors")
SHIPPED_SILENT = Path(__file__).with_name("silent.safetensors")
LARGEST_FILE = 1 << 20
_FIRST_FORMAT = {"reader.0.weight", "recurrence.weight_ih", "composer.0.weight", "price"}
_log = logging.getLogger(__name__)


def load(path: Path) -> Layers:
    """Read the weights at `path`. Raises InputError for a file that has none."""
    try:
        with path.open("rb") as file:
            return parse(file.read(LARGEST_FILE + 1), str(path))
    except OSError as error:
        raise InputError([Fault(str(path), f"cannot be read: {error.strerror}")]) from None


@cache
def shipped(silent: bool = False) -> Layers:
    return load(SHIPPED_SILENT if silent else SHIPPED)


def parse(data: bytes, source: str) -> Layers:
    """Raises InputError, with `source` as the field.

    A file of the first format gives the shipped weights, because its network read kinds of robot and
    sightings, which no longer exist.
    """
    try:
        layers = safetensors.numpy.load(data) if len(data) <= LARGEST_FILE else {}
    except (SafetensorError, KeyError, TypeError):
        layers = {}
    if layers.keys() >= _FIRST_FORMAT:
        _log.warning("%s is for the first fleet policy, so the shipped weights take its place", source)
        return shipped()
    if {name: each.shape for name, each in layers.items()} != SHAPES:
        cause = "does not hold the weights of this version's fleet policy; `cotakt train fleet` makes them"
        raise InputError([Fault(source, cause)])
    if not all(np.isfinite(each).all() and np.abs(each).max() < 1e6 for each in layers.values()):
        raise InputError([Fault(source, "has weights that are not numbers, or are huge; train again")])
    return {name: each.astype(np.float64) for name, each in layers.items()}


def dump(layers: Layers, training: Mapping[str, object]) -> bytes:
    """The bytes of a weights file, with the `training` settings as its metadata."""
    tensors = {name: np.asarray(each, np.float32) for name, each in layers.items()}
    # One entry, because the order of several is not fixed.
    return safetensors.numpy.save(tensors, {FORMAT: json.dumps(training)})
