"""The Redis store where Redis pauses, restarts, fails over, or is managed by a provider."""

import contextlib
import logging
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from cotakt.v1 import EventResult
from cotakt_models.errors import InputError
from cotakt_scheduler.server import metrics
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.stores import PurgeForbiddenError, StoreError, open_store, redis_link
from cotakt_scheduler.sites import definitions, snapshots
from tests.scheduler.redis_servers import DURABLE, free_port, running_redis
from tests.scheduler.servers import wait_until
from tests.support.builder import human, problem, task
from tests.support.events import added, at, site

NO_CONFIG = ("--rename-command", "CONFIG", "")
WITHOUT_ADMIN = ("--user", "default", "on", "nopass", "~*", "+@all", "-@admin")


def test_calls_of_many_sites_wait_while_redis_pauses(tmp_path):
    with running_redis(tmp_path) as server, redis.Redis.from_url(server.url) as admin:
        store = open_store(tmp_path, server.url)
        heads = {str(n): store.replace(str(n), None, b"first") for n in range(130)}
        admin.client_pause(1500)
        with ThreadPoolExecutor(len(heads)) as threads:
            list(threads.map(lambda name: store.append(name, heads[name], b"one"), heads))
        assert store.heads() == {name: head + 1 for name, head in heads.items()}


def test_a_purge_reaches_a_dump_from_before_a_restart(tmp_path):
    with running_redis(tmp_path, [*DURABLE, "--save", "", "--rdbcompression", "no"]) as server:
        head = open_store(tmp_path, server.url).replace("a", None, b"secret")
        redis.Redis.from_url(server.url).save()
        server.kill()
        server.start()
        assert b"secret" in (tmp_path / "dump.rdb").read_bytes()
        open_store(tmp_path, server.url).replace("a", head, b"clean")
        open_store(tmp_path, server.url).purge()
        assert not [path for path in tmp_path.rglob("*.*") if b"secret" in path.read_bytes()]


@contextlib.contextmanager
def replicated(folder):
    """A primary with a replica that is online, and a client of the replica."""
    prompt = [*DURABLE, "--repl-diskless-sync-delay", "0"]
    with running_redis(folder / "primary", prompt) as primary:
        options = [*prompt, "--replicaof", "127.0.0.1", str(primary.port)]
        with running_redis(folder / "replica", options) as copy, redis.Redis.from_url(copy.url) as client:
            open_store(folder, primary.url)
            wait_until(lambda: client.info()["master_link_status"] == "up" and client.get("cotakt:format"))
            yield primary, copy, client


def test_no_write_or_its_repeat_is_acknowledged_until_the_replicas_have_it(tmp_path, monkeypatch):
    with replicated(tmp_path) as (primary, copy, client):
        store = open_store(tmp_path, primary.url)
        head = store.replace("a", None, b"first")
        pid = client.info()["process_id"]
        with monkeypatch.context() as patch:
            patch.setattr(redis_link, "_CONFIRM_MILLISECONDS", 50)
            os.kill(pid, signal.SIGSTOP)
            for call in (lambda: store.append("a", head, b"one"), lambda: store.read("a", head)):
                with pytest.raises(StoreError, match="has not confirmed"):
                    call()
        os.kill(pid, signal.SIGCONT)
        assert store.append("a", store.read("a", head).head, b"two") == head + 2
        primary.kill()
        client.replicaof("NO", "ONE")
        assert open_store(tmp_path, copy.url).read("a", None).entries == [b"one", b"two"]


@pytest.mark.parametrize("is_overwritten", [False, True])
def test_events_lost_in_a_failover_are_noticed_and_stored_again(tmp_path, caplog, is_overwritten):
    def rollbacks():
        return metrics.STORE_ROLLBACKS.collect()[0].samples[0].value

    with replicated(tmp_path) as (primary, _copy, client):
        store, before = open_store(tmp_path, primary.url), rollbacks()
        store.replace(
            "plant", None, snapshots.dump(definitions.create_state(site(problem([human("Ann")])), at(0)))
        )
        (ours := Replica(store, "plant")).report([added(task("A", 10, "Ann"))])
        client.replicaof("NO", "ONE")  # It is cut off, and then promoted.
        assert ours.report([added(task("B", 10, "Ann"))]).results[0].outcome == EventResult.APPLIED
        admin = redis.Redis.from_url(primary.url)
        admin.replicaof("127.0.0.1", client.info()["tcp_port"])
        wait_until(lambda: admin.hgetall("cotakt:heads") == client.hgetall("cotakt:heads"))
        admin.replicaof("NO", "ONE")  # The server's address now leads to the promoted data.
        if is_overwritten:
            Replica(open_store(tmp_path, primary.url), "plant").report([added(task("C", 10, "Ann"))])

        ours.catch_up()
        stored = Replica(open_store(tmp_path, primary.url), "plant").state
        assert set(stored.open) == set(ours.state.open) == set("ABC" if is_overwritten else "AB")
        assert (rollbacks() - before, "1 events are stored again" in caplog.text) == (1, True)


@pytest.mark.parametrize("managed", [NO_CONFIG, WITHOUT_ADMIN])
def test_a_redis_that_forbids_config_is_judged_by_its_info(tmp_path, caplog, managed):
    with running_redis(tmp_path, [*DURABLE, *managed]) as server, caplog.at_level(logging.WARNING):
        store = open_store(tmp_path, server.url)
        head = store.append("a", store.replace("a", None, b"first"), b"one")
        server.kill()
        server.start()
        assert store.read("a", None)[:3] == (b"first", [b"one"], head)
        version = redis.Redis.from_url(server.url).info()["redis_version"]
        assert caplog.text.count("appendfsync always") == (tuple(map(int, version.split("."))) < (7, 2))
        store.delete("a", head)
        forbids_rewrites = managed == WITHOUT_ADMIN
        with pytest.raises(PurgeForbiddenError) if forbids_rewrites else contextlib.nullcontext():
            store.purge()


@pytest.mark.parametrize("unsafe", [("--appendonly", "no"), ("--maxmemory-policy", "allkeys-lru")])
def test_such_a_redis_is_still_refused_where_it_would_lose_events(tmp_path, unsafe):
    options = [*DURABLE, *NO_CONFIG, *unsafe]
    with running_redis(tmp_path, options) as server, pytest.raises(InputError, match=unsafe[0].strip("-")):
        open_store(tmp_path, server.url)


def test_a_cluster_is_refused(tmp_path):
    options = [*DURABLE, "--cluster-enabled", "yes", "--cluster-port", str(free_port())]
    with running_redis(tmp_path, options) as server, pytest.raises(InputError, match="Cluster is not"):
        open_store(tmp_path, server.url)
