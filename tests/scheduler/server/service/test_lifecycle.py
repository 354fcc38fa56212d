"""Real servers that start, lose workers, drain and are killed."""

import contextlib
import os
import signal
from http.client import HTTPConnection

import grpc
import pytest

from cotakt.v1 import Schedule
from tests.scheduler.servers import Health, is_running, running_server, wait_until
from tests.scheduler.shops import job_shop, two_steps


def probes(server):
    def status(path):
        with contextlib.closing(HTTPConnection(server.logged(r"http://(\S+)/metrics"))) as connection:
            connection.request("GET", path)
            return connection.getresponse().status

    return status("/livez"), status("/readyz")


def test_it_is_healthy_from_warm_until_sigterm_and_then_drains(tmp_path):
    with running_server(
        tmp_path, "--workers", "1", "--drain-seconds", "1", "--metrics", "127.0.0.1:0", cold=True
    ) as server:
        assert (server.health(), probes(server)) == (Health.NOT_SERVING, (200, 503))
        assert server.until_serving().health("cotakt.v1.SchedulerService") == Health.SERVING
        assert probes(server) == (200, 200)
        plans = server.client.stream_solve(job_shop(15), time_limit=3600)
        next(plans)

        for pid in [*server.workers(), server.process.pid]:  # As a service manager does.
            os.kill(pid, signal.SIGTERM)
        wait_until(lambda: server.health() == Health.NOT_SERVING)
        assert probes(server) == (200, 503)
        with pytest.raises(grpc.RpcError) as caught:
            server.client.solve(two_steps())

        assert caught.value.code() == grpc.StatusCode.UNAVAILABLE
        assert list(plans)[-1].status == Schedule.FEASIBLE
        assert server.process.wait(60) == 0
        assert not any(map(is_running, server.workers()))


def test_crashed_workers_are_replaced_and_none_outlives_a_killed_server(tmp_path):
    with running_server(tmp_path, "--workers", "1") as server:
        plans = server.until_serving().client.stream_solve(job_shop(15), time_limit=3600)
        next(plans)
        for pid in server.workers():
            os.kill(pid, signal.SIGKILL)
        with pytest.raises(grpc.RpcError) as caught:
            list(plans)
        assert caught.value.code() == grpc.StatusCode.INTERNAL
        assert "signal 9" in caught.value.details()

        wait_until(lambda: len(server.workers()) == 4)
        plans = server.client.stream_solve(job_shop(15), time_limit=3600)
        assert next(plans).status == Schedule.FEASIBLE
        assert sum(map(is_running, server.workers())) == 2
        server.process.kill()
        wait_until(lambda: not any(map(is_running, server.workers())), seconds=30)
