"""What every store promises."""

import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from cotakt_models.errors import InputError
from cotakt_scheduler.server.stores import ENTRIES_KEPT, LogTail, StoreError, open_store
from tests.scheduler.redis_servers import DURABLE, running_redis
from tests.scheduler.servers import wait_until


@pytest.fixture(params=["sqlite", "redis"])
def connect(request, tmp_path):
    with contextlib.ExitStack() as stack:
        options = [*DURABLE, "--rdbcompression", "no"]
        url = stack.enter_context(running_redis(tmp_path, options)).url if request.param == "redis" else None
        yield lambda: stack.enter_context(contextlib.closing(open_store(tmp_path, url)))


def test_writes_need_the_current_head(connect):
    store, other = connect(), connect()
    assert (store.heads(), store.read("a", None), store.append("a", 1, b"x")) == ({}, None, None)
    head = store.replace("a", None, b"first")
    assert other.replace("a", None, b"again") is None
    assert store.append("a", head, b"\0one") == head + 1
    assert (other.append("a", head, b"late"), other.replace("a", head, b"late")) == (None, None)
    assert not other.delete("a", head)
    assert other.read("a", None) == LogTail(b"first", [b"\0one"], head + 1)
    assert other.read("a", head) == LogTail(None, [b"\0one"], head + 1)
    assert other.read("a", head + 1) == LogTail(None, [], head + 1)
    assert other.heads() == {"a": head + 1}


def test_racing_writers_lose_nothing(connect):
    connect().replace("a", None, b"first")

    def write(store):
        for _ in range(20):
            while not store.append("a", store.heads()["a"], b"x"):
                pass

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write, [connect() for _ in range(3)]))
    assert len(connect().read("a", None).entries) == 60


def test_a_reader_far_behind_or_of_another_history_gets_the_snapshot(connect):
    store = connect()
    head = first = store.replace("a", None, b"first")
    for number in range(ENTRIES_KEPT + 5):
        head = store.append("a", head, b"%d" % number)
    store.compact("a", head - 1, b"second")
    store.compact("a", head - 2, b"older")
    assert store.read("a", first) == LogTail(b"second", [b"%d" % number], head)
    assert store.read("a", head - 3)[:2] == (None, [b"%d" % n for n in range(number - 2, number + 1)])
    assert store.replace("a", head, b"erased") == head + 1
    store.compact("a", head, b"from before")
    assert store.read("a", head) == LogTail(b"erased", [], head + 1)
    assert store.delete("a", head + 1) and store.read("a", head + 1) is None
    store.replace("a", None, b"namesake")
    assert store.read("a", head + 1).snapshot == b"namesake"


def test_purged_data_is_in_no_file(connect, tmp_path):
    def on_disk():
        return any(b"secret" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())

    store = connect()
    head = store.append("a", store.replace("a", None, b"secret"), b"secret" * 2000)
    store.purge()
    assert on_disk()
    store.replace("a", head, b"clean")
    store.purge()
    assert not on_disk()


def test_one_holder_has_a_lease_until_it_is_gone(connect):
    store, other = connect(), connect()
    assert store.lease(["a"], 30) == {"a"} and other.lease(["a"], 30) == set()
    assert store.lease(["a"], 0.05) == {"a"}
    store.close()
    assert wait_until(lambda: other.lease(["a"], 30), seconds=20) == {"a"}


@pytest.mark.parametrize(
    ("option", "needed"),
    [
        (("--appendonly", "no"), "appendonly yes"),
        (("--appendfsync", "everysec"), "appendfsync always"),
        (("--no-appendfsync-on-rewrite", "yes"), "no-appendfsync-on-rewrite no"),
        (("--maxmemory-policy", "allkeys-lru"), "maxmemory-policy noeviction"),
    ],
)
def test_a_redis_that_could_lose_events_is_refused(tmp_path, option, needed):
    with running_redis(tmp_path, [*DURABLE, *option]) as server, pytest.raises(InputError, match=needed):
        open_store(tmp_path, server.url)


def test_a_redis_that_wants_a_password_says_where_it_goes(tmp_path):
    with running_redis(tmp_path) as server, redis.Redis.from_url(server.url) as client:
        client.config_set("requirepass", "secret")
        for given in ("", ":wrong@"):
            with pytest.raises(InputError, match=":PASSWORD@"):
                open_store(tmp_path, server.url.replace("//", f"//{given}"))
        assert open_store(tmp_path, server.url.replace("//", "//:secret@")).heads() == {}


def test_writes_survive_a_killed_redis(tmp_path):
    with running_redis(tmp_path) as server:
        store = open_store(tmp_path, server.url)
        head = store.append("a", store.replace("a", None, b"first"), b"one")
        server.kill()
        with pytest.raises(StoreError):
            store.heads()
        server.start()
        assert store.read("a", None) == LogTail(b"first", [b"one"], head)


def test_a_newer_sqlite_layout_is_refused(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "cotakt.sqlite3")) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(InputError, match="upgrade Cotakt"):
        open_store(tmp_path, None)
