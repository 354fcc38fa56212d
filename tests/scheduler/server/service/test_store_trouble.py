"""A real server whose store is full, or is held open by another program."""

import contextlib
import itertools
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import redis

from cotakt.client import Client
from cotakt.v1 import EventResult
from cotakt_scheduler.server.hosting import backups
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.stores import open_store
from tests.scheduler.mounts import own_mounts
from tests.scheduler.redis_servers import DURABLE, running_redis
from tests.scheduler.servers import running_command, running_server, wait_until
from tests.support.builder import human, problem, task
from tests.support.events import added, event, finished, site, started

OPTIONS = ("--workers", 1, "--metrics", "127.0.0.1:0")
START = started("A", 0, "Ann")
NUMBERS = itertools.count()


def found_sites(client):
    work = problem([human("Ann")], [task("A", 10, "Ann", type="fit")])
    for name in ("plant", "other", "spare"):
        client.create_site(site(work, name))
    client.wait_for_schedule("plant", client.report_events("plant", [START, finished("A", 12)]).revision)


def holds(folder, data):
    def content(path):
        with contextlib.suppress(FileNotFoundError, IsADirectoryError):
            return path.read_bytes()

    return any(data in (content(path) or b"") for path in folder.rglob("*"))


def report_until_refused(server):
    """Returns the number of events that were acknowledged."""
    with Client(server.address, retry_seconds=0) as client:
        for count in range(0, 100_000, 100):
            batch = [event("tick", 12, f"{next(NUMBERS):0200}") for _ in range(100)]
            try:
                client.report_events("plant", batch)
            except grpc.RpcError as error:
                assert error.code() == grpc.StatusCode.UNAVAILABLE
                return count
    raise AssertionError("the store never filled")


def backed_up(folder, beside, *options):
    """The number of events of each site in a new backup."""
    file = folder / f"{next(NUMBERS)}.backup"
    assert running_command("backup", file, *options, beside=beside).wait() == 0
    with contextlib.closing(open_store(file.with_suffix(".store"), None)) as store:
        backups.restore(store, file)
        return {name: Replica(store, name).state.event_count for name in store.heads()}


def check_recovery(server):
    wait_until(lambda: server.metric("cotakt_store_up") == 1, 30)
    server.logged("(takes writes again)")
    answer = server.client.report_events("plant", [added(task("B", 5, "Ann"), 12)])
    assert len(server.client.wait_for_schedule("plant", answer.revision).tasks) == 1


def test_a_full_disk_is_told_and_stops_neither_backup_nor_erasure(tmp_path):
    with own_mounts() as mounts:
        mounts.add_disk(disk := tmp_path / "disk", 8)
        store, files = ("--data-dir", disk / "data"), mounts.seen_from_outside(disk / "data")
        with running_server(tmp_path, *OPTIONS, *store, beside=mounts.pid) as server:
            found_sites(server.client)
            taken = report_until_refused(server)
            mounts.fill(disk)
            taken += report_until_refused(server)
            server.logged(r'"ERROR".*(disk is full)')
            assert server.metric("cotakt_store_up") == 0 < server.metric("cotakt_store_failures_total")
            assert backed_up(tmp_path, mounts.pid, *store) == {
                "plant": 3 + taken,
                "other": 1,
                "spare": 1,
            }
            assert holds(files, START.SerializeToString())
            server.client.erase_agent_data("plant", "Ann")
            assert not holds(files, START.SerializeToString())
            mounts.fill(disk)
            server.process.terminate()
            assert server.process.wait(60) == 0

        mounts.fill(disk)
        assert backed_up(tmp_path, mounts.pid, *store)["plant"] == 3 + taken
        mounts.fill(disk)
        with running_server(tmp_path, *OPTIONS, *store, beside=mounts.pid) as server:
            server.client.delete_site("spare")
            mounts.fill(disk)
            report_until_refused(server)
            mounts.run("mount", "-o", "remount,size=32m", disk, check=True)
            check_recovery(server)


def test_a_full_redis_is_told_and_stops_neither_backup_nor_erasure(tmp_path):
    settings = [*DURABLE, "--rdbcompression", "no"]
    with (
        running_redis(tmp_path / "redis", settings) as store,
        redis.Redis.from_url(store.url) as admin,
        running_server(tmp_path, *OPTIONS, "--redis", store.url) as server,
    ):
        found_sites(server.client)
        admin.config_set("maxmemory", 1)
        assert report_until_refused(server) == 0
        server.logged(r'"ERROR".*(maxmemory)')
        assert server.metric("cotakt_store_up") == 0 < server.metric("cotakt_store_failures_total")
        assert backed_up(tmp_path, None, "--redis", store.url) == {"plant": 3, "other": 1, "spare": 1}
        assert holds(store.folder, START.SerializeToString())
        server.client.erase_agent_data("plant", "Ann")
        server.client.delete_site("spare")
        assert not holds(store.folder, START.SerializeToString())
        assert (open_store(tmp_path, store.url).heads().keys()) == {"plant", "other"}
        assert server.metric("cotakt_store_up") == 0
        admin.config_set("maxmemory", 0)
        check_recovery(server)


@pytest.mark.parametrize("caller_stays", [True, False])
def test_an_erasure_waits_for_an_outside_reader_and_other_sites_do_not(tmp_path, caller_stays):
    folder = tmp_path / "cotakt-data"
    with (
        running_server(tmp_path, *OPTIONS) as server,
        Client(server.address) as eraser,
        ThreadPoolExecutor(1) as thread,
    ):
        found_sites(server.client)
        with contextlib.closing(sqlite3.connect(folder / "cotakt.sqlite3", isolation_level=None)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM sqlite_master").fetchall()
            erasure = thread.submit(eraser.erase_agent_data, "plant", "Ann")
            wait_until(lambda: not server.client.list_proficiencies("plant"))
            answer = server.client.report_events("other", [added(task("B", 5, "Ann"))])
            assert answer.results[0].outcome == EventResult.APPLIED
            assert len(server.client.wait_for_schedule("other", answer.revision).tasks) == 2
            assert not erasure.done()
            if not caller_stays:
                eraser.close()
                wait_until(lambda: server.metric("cotakt_purge_owed") == 1, 30)
        if caller_stays:
            erasure.result()
        else:
            server.logged("(No erased data is left)")
        assert not holds(folder, START.SerializeToString())
