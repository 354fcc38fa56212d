"""Hands work to a Ray cluster. Ray is optional, so call `connect` before importing the other modules."""

import importlib.util
import logging
import os
import re
import socket

from cotakt_models.extras import install_advice
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.support.addresses import is_loopback
from cotakt_scheduler.workers import WorkerError

_ADDRESS = re.compile(r"\[?([^/\[\]]+)\]?:([0-9]{1,5})")
_CONNECT_SECONDS = 5
ENCRYPTED_VARIABLE = "COTAKT_RAY_NETWORK_IS_ENCRYPTED"


def connect(address: str) -> None:
    """Joins a cluster that is running, and never starts one. Raises InputError or WorkerError."""
    if not (match := _ADDRESS.fullmatch(address)) or int(match[2]) > 65535:
        raise refusal(f"{address!r} is not the HOST:PORT of a cluster's head, such as head:6379", "--ray")
    if match[1] != "localhost" and not is_loopback(match[1]):
        _require_guard()
    if not importlib.util.find_spec("ray"):
        raise refusal(f"needs Ray; {install_advice('ray')}", "--ray")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    try:
        # Ray itself would keep trying for minutes.
        socket.create_connection((match[1], int(match[2])), _CONNECT_SECONDS).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ray.exceptions.RayError) as error:
        raise WorkerError(f"Cannot join the Ray cluster at {address}: {error}") from None
    if len({node["NodeManagerAddress"] for node in ray.nodes() if node["Alive"]}) > 1:  # type: ignore[no-untyped-call]
        _require_guard()


def _require_guard() -> None:
    """By default Ray runs anybody's code, and sends problems, with people's ids and paces, in the clear."""
    missing = [] if os.environ.get("RAY_AUTH_MODE", "").lower() == "token" else ["RAY_AUTH_MODE=token"]
    if all(
        os.environ.get(name, "").lower() not in ("1", "true") for name in ("RAY_USE_TLS", ENCRYPTED_VARIABLE)
    ):
        missing.append(f"RAY_USE_TLS=1 (or {ENCRYPTED_VARIABLE}=1 on a VPN)")
    if missing:
        raise refusal(f"a cluster beyond loopback needs {' and '.join(missing)}, on every node", "--ray")
