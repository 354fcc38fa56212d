"""The executor that solves in worker processes on this machine, which share its cores."""

from functools import partial

from cotakt_scheduler.executor.pool import Pool
from cotakt_scheduler.executor.pooled import PooledExecutor
from cotakt_scheduler.executor.process import WorkerProcess


class LocalExecutor(PooledExecutor):
    def __init__(
        self, workers: int, max_queued: int, overrun_seconds: float = 30.0, cores: int | None = None
    ) -> None:
        super().__init__(Pool(workers, partial(WorkerProcess.spawn, cores)), max_queued, overrun_seconds)
