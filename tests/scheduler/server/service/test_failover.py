"""Servers and stores that are killed while a client carries on."""

import signal

from cotakt.v1 import EventResult
from tests.scheduler.redis_servers import free_port, running_redis
from tests.scheduler.servers import running_server
from tests.support.builder import problem, robot, task
from tests.support.events import added, site, started, table

SITE = site(problem([robot("R")], [task("A", 10, "R")]))
NEWS = [started("A", 2, "R"), added(task("B", 5, "R"))]
PLAN = {"A": (2, 12, "R"), "B": (12, 17, "R")}


def test_events_and_a_watch_outlive_a_killed_server(tmp_path):
    options = ("--workers", 1, "--listen", f"127.0.0.1:{free_port()}")
    with running_server(tmp_path, *options) as first:
        first.client.create_site(SITE)
        changes = first.client.watch_schedule("plant")
        assert table(next(changes).tasks) == {"A": (0, 10, "R")}
        first.client.report_events("plant", NEWS)
        first.process.kill()
        first.process.wait()
        with running_server(tmp_path, *options) as second:
            change = next(changes)
            assert (change.reset, table(change.tasks)) == (False, PLAN)
            results = first.client.report_events("plant", NEWS).results
            assert {result.outcome for result in results} == {EventResult.DUPLICATE}
            second.until_serving().process.send_signal(signal.SIGTERM)
            assert second.process.wait(60) == 0


def test_a_replica_takes_over_and_outlives_a_killed_redis(tmp_path):
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
    with running_redis(tmp_path / "redis") as redis:
        options = ("--workers", 1, "--redis", redis.url)
        with (
            running_server(tmp_path / "one", *options) as one,
            running_server(tmp_path / "two", *options) as two,
        ):
            revision = one.until_serving().client.create_site(SITE).revision
            assert two.client.wait_for_schedule("plant", revision).summary.version == 1
            one.client.report_events("plant", NEWS[:1])
            one.process.kill()
            redis.kill()
            assert two.client.get_site("plant").definition.agents[0].id == "R"
            assert "A" in table(two.client.get_schedule("plant").tasks)
            redis.start()
            revision = two.client.report_events("plant", NEWS[1:]).revision
            assert table(two.client.wait_for_schedule("plant", revision).tasks) == PLAN
