"""The gRPC service. This module holds only its settings, so that it is cheap to import."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ServerSettings:
    """How a server runs. `cotakt serve --help` explains each."""

    listen: str = "127.0.0.1:50051"
    workers: int = 4
    max_queued: int = 64
    ray: str | None = None
    cores: int | None = None
    max_request_mib: int = 64
    drain_seconds: float = 20.0
    data_dir: Path = Path("cotakt-data")
    redis: str | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tokens: Path | None = None
    metrics: str | None = None
    max_sites: int = 1000
    max_calls: int = 512
    max_watchers: int = 2000
    board: str | None = None
