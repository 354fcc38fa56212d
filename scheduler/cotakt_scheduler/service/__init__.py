"""The gRPC service. This module holds only its settings, so that it is cheap to import."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """How a server runs. `cotakt serve --help` explains each."""

    listen: str = "127.0.0.1:50051"
    workers: int = 4
    max_queued: int = 64
    max_request_mib: int = 64
    drain_seconds: float = 20.0
