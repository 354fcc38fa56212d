"""Disk space that is set aside, so that a store can still erase data when the disk is full."""

import contextlib
import os
from pathlib import Path

_STEP, _MOST = 2**16, 2**29


class Reserve:
    """A file of random bytes, which no file system can compress away."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def grow(self, size: int) -> None:
        """Set aside at least this many bytes, or as many as there is room for."""
        with contextlib.suppress(OSError), self._path.open("ab", buffering=0) as file:
            while file.tell() < min(size, _MOST):
                file.write(os.urandom(_STEP))

    def release(self) -> int:
        """Give the space back to the file system, and return its size."""
        try:
            size = self._path.stat().st_size
            os.truncate(self._path, 0)
        except OSError:
            return 0
        return size
