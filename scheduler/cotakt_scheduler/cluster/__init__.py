"""Hands work to a Ray cluster. Ray is optional, so call `connect` before importing the other modules."""

import importlib.util
import logging
import os
import re
import socket

from cotakt_scheduler.executor import WorkerError
from cotakt_scheduler.formats.files import refusal

_ADDRESS = re.compile(r"\[?([^/\[\]]+)\]?:([0-9]{1,5})")
_CONNECT_SECONDS = 5


def connect(address: str) -> None:
    """Joins a cluster that is running, and never starts one. Raises InputError or WorkerError."""
    if not (match := _ADDRESS.fullmatch(address)) or int(match[2]) > 65535:
        raise refusal(f"{address!r} is not the HOST:PORT of a cluster's head, such as head:6379", "--ray")
    if not importlib.util.find_spec("ray"):
        raise refusal("needs Ray; install Cotakt with its extra, as in `pip install '.[ray]'`", "--ray")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    try:
        # Ray itself would keep trying for minutes.
        socket.create_connection((match[1], int(match[2])), _CONNECT_SECONDS).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ray.exceptions.RayError) as error:
        raise WorkerError(f"Cannot join the Ray cluster at {address}: {error}") from None
