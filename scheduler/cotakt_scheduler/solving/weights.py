"""Finds the graph network's weights."""

import os
from functools import lru_cache
from pathlib import Path

from cotakt_models.planning.weights import SHIPPED, UnusableModelError, Weights, load
from cotakt_scheduler.support.limits import MODEL_VARIABLE, NO_MODEL


class WeightsLoader:
    """Reads the weights only when a solve needs them, and once for all solves."""

    def __init__(self, name: str | os.PathLike[str] | None) -> None:
        self._name = name or os.environ.get(MODEL_VARIABLE) or SHIPPED
        self.is_off = self._name == NO_MODEL

    def weights(self) -> Weights:
        """Raises UnusableModelError."""
        if self.is_off:
            raise UnusableModelError("it is turned off")
        path = Path(self._name)
        return _loaded(path.absolute(), path.stat().st_mtime_ns if path.is_file() else 0)


@lru_cache(maxsize=4)
def _loaded(path: Path, _modified: int) -> Weights:
    return load(path)
