"""Searches beside repairs, on a real server with a worker to spare."""

import itertools
import os
import sys

import psutil
import pytest

from cotakt.v1 import Event, Site
from cotakt_sim.generators import factory
from tests.scheduler.servers import running_server, wait_until


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server"), "--workers", 2) as running:
        yield running.until_serving()


def test_a_site_that_is_never_quiet_is_still_improved_at_a_low_priority(server):
    client, definition, ids = server.client, factory(100, 1), itertools.count()
    settings = {"event_clock": True, "repair_time": {"nanos": 1_000_000}}
    created = client.create_site(Site(id="busy", definition=definition, settings=settings))
    first = client.wait_for_schedule("busy", created.revision).summary.cost

    def cost_after_news():
        tick = Event(id=f"e{next(ids)}", time=definition.start_time, tick={})
        return client.wait_for_schedule("busy", client.report_events("busy", [tick]).revision).summary.cost

    wait_until(lambda: cost_after_news() < 0.97 * first)
    if sys.platform == "linux":
        own, workers = os.nice(0), [psutil.Process(pid) for pid in server.workers()]
        assert {worker.nice() for worker in workers} == {own}
        searching = (thread.id for worker in workers for thread in worker.threads())
        assert any(os.getpriority(os.PRIO_PROCESS, thread) > own for thread in searching)
