"""The executor that solves in worker processes on this machine, which share its cores."""

from cotakt_scheduler.executor.pool import Pool
from cotakt_scheduler.executor.pooled import PooledExecutor
from cotakt_scheduler.executor.process import WorkerProcess


class LocalExecutor(PooledExecutor):
    def __init__(self, workers: int, max_queued: int, overrun_seconds: float = 30.0) -> None:
        super().__init__(Pool(workers, WorkerProcess.spawn), max_queued, overrun_seconds)
