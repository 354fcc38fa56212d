"""Keeps compiled kernels on disk where that is possible, and never fails where it is not."""

import contextlib
import logging
import os
import stat
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import config
from numba.core.caching import FunctionCache

Dispatcher = TypeVar("Dispatcher")
# Numba unpickles an index before it checks its age, and one from before an upgrade may name a lost class.
_STALE_INDEX = (AttributeError, ImportError)


class KernelCache(FunctionCache):
    """A file that cannot be read or written, as on a full disk, costs only a compilation."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(OSError):
            try:
                return super().load_overload(signature, context)
            except _STALE_INDEX:
                self.flush()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except (OSError, *_STALE_INDEX):
            _warn_uncached()


def cached(dispatcher: Dispatcher, kind: Callable[[Any], KernelCache] = KernelCache) -> Dispatcher:
    """In place of `njit(cache=True)`, which raises unless it can write to the install or the home folder."""
    compiled = cast(Any, dispatcher)
    try:
        compiled._cache = kind(compiled.py_func)
    except RuntimeError:
        try:
            config.CACHE_DIR = str(_temporary_folder())
            compiled._cache = kind(compiled.py_func)
        except (OSError, RuntimeError):
            _warn_uncached()
    return dispatcher


def _temporary_folder() -> Path:
    """The same for each run of this user. Kernels are code, so nobody else may be able to write to it."""
    folder = Path(tempfile.gettempdir(), f"cotakt-kernels-{os.geteuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise PermissionError(f"{folder} is not this user's alone")
    return folder


@cache
def _warn_uncached() -> None:
    logging.getLogger("cotakt").warning(
        "Compiled code cannot be kept, so each start compiles it. Set NUMBA_CACHE_DIR to a writable folder."
    )
