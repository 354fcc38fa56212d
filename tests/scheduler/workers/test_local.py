"""Real workers that hang, as a stopped process does."""

import asyncio
import logging
import os
import re
import signal
import sys
import time

import pytest

from cotakt.v1 import Schedule, SolveRequest
from cotakt_scheduler.workers import WorkerError, WorkerJob
from cotakt_scheduler.workers.local import LocalExecutor
from tests.scheduler.forking import forked_workers
from tests.scheduler.servers import is_running
from tests.scheduler.shops import two_steps


def job(seconds):
    now = time.monotonic()
    return WorkerJob(SolveRequest(problem=two_steps()).SerializeToString(), now, now + seconds)


def test_a_hung_worker_is_killed_after_its_limit_or_a_cancellation(caplog):
    caplog.set_level(logging.INFO, "cotakt")

    async def scenario(executor):
        await executor.start()
        hung = [int(pid) for pid in re.findall(r"Worker (\d+) is warm", caplog.text)]
        for pid in hung:
            os.kill(pid, signal.SIGSTOP)
        cancelled = asyncio.create_task(executor.solve(job(3600)))
        await asyncio.sleep(0)
        cancelled.cancel()
        with pytest.raises(WorkerError, match="past its time limit"):
            await executor.solve(job(0.05))
        assert Schedule.FromString(await executor.solve(job(3600))).cost == 1200
        while any(map(is_running, hung)):
            await asyncio.sleep(0.05)

    with forked_workers():
        run(scenario, LocalExecutor(workers=1, max_queued=1, overrun_seconds=0.1))


def test_a_worker_that_cannot_start_is_an_error(monkeypatch):
    monkeypatch.setattr(sys, "executable", "false")
    with pytest.raises(WorkerError, match=r"could not start.*exit status 1"):
        run(LocalExecutor.start, LocalExecutor(workers=1, max_queued=0))


def run(scenario, executor):
    async def and_close():
        try:
            await asyncio.wait_for(scenario(executor), 240)
        finally:
            await executor.close()

    asyncio.run(and_close())
