"""The executor that solves in worker processes on this machine, which share its cores."""

from functools import partial

from cotakt_scheduler.workers.pool import WorkerPool
from cotakt_scheduler.workers.pooled import PooledExecutor
from cotakt_scheduler.workers.process import WorkerProcess


class LocalExecutor(PooledExecutor):
    def __init__(
        self, workers: int, max_queued: int, overrun_seconds: float = 30.0, cores: int | None = None
    ) -> None:
        super().__init__(
            WorkerPool(workers, partial(WorkerProcess.spawn, cores)), max_queued, overrun_seconds
        )
