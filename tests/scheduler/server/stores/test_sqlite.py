"""What the SQLite store does to be safe beside other processes, and to leave nothing that was erased."""

import contextlib
import fcntl
import os
import random
import shutil
import sqlite3
from pathlib import Path

import pytest

from cotakt_scheduler.server.stores import StoreError, open_store, sqlite_file

RELEASED = Path(__file__).parents[2] / "releases/c2e64c0/data"


def on_disk(folder):
    return b"".join((folder / f"{sqlite_file.FILE}{suffix}").read_bytes() for suffix in ("", "-wal"))


@pytest.mark.parametrize("seed", range(3))
def test_no_copy_of_an_erased_site_is_left_among_the_others(tmp_path, seed):
    chance, store = random.Random(seed), open_store(tmp_path, None)
    heads = {name: store.replace(name, None, b"first") for name in ("a", "A", "b", "c", "d")}

    def data(name):
        return f"<{name}>".encode() * chance.choice([3, 20, 100, 400, 3000])

    for _ in range(600):
        name = chance.choice(list(heads))
        heads[name] = store.append(name, heads[name], data(name))
        if chance.random() < 0.1:
            store.compact(name, heads[name], data(name))
    for name, head in heads.items():
        assert f"<{name}>".encode() * 3 in on_disk(tmp_path)
        assert store.delete(name, head) if chance.random() < 0.5 else store.replace(name, head, b"clean")
        store.purge()
        assert f"<{name}>".encode() not in on_disk(tmp_path)


def test_a_purge_stays_owed_for_another_process(tmp_path):
    store = open_store(tmp_path, None)
    head = store.replace("a", None, b"secret")
    with contextlib.closing(sqlite3.connect(tmp_path / sqlite_file.FILE, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM sites").fetchall()
        store.delete("a", head)
        with pytest.raises(StoreError, match="Another program is reading"):
            store.purge()
    assert b"secret" in on_disk(tmp_path)
    open_store(tmp_path, None).purge()
    assert b"secret" not in on_disk(tmp_path)


def test_no_write_or_checkpoint_runs_beside_that_of_another_process(tmp_path, monkeypatch):
    store = open_store(tmp_path, None)
    store.delete("gone", store.replace("gone", None, b"first"))
    head, before = store.replace("a", None, b"first"), on_disk(tmp_path)
    monkeypatch.setattr(sqlite_file, "_WAIT_SECONDS", 0)
    other = os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(other, fcntl.LOCK_EX)
    for write in (
        lambda: store.append("a", head, b"one"),
        lambda: store.replace("a", head, b"second"),
        lambda: store.compact("a", head, b"second"),
        lambda: store.delete("a", head),
        lambda: store.probe(1),
        store.purge,
    ):
        with pytest.raises(StoreError, match="Another process has held"):
            write()
    assert (store.read("a", None).snapshot, on_disk(tmp_path)) == (b"first", before)
    os.close(other)
    assert store.append("a", head, b"one") == head + 1


def test_a_backup_leaves_an_older_layout_to_the_server_that_uses_it(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    with contextlib.closing(sqlite3.connect(tmp_path / sqlite_file.FILE)) as older:
        snapshots = dict(older.execute("SELECT site, data FROM snapshots"))
        copy = open_store(tmp_path, None, to_read=True)
        assert {name: copy.read(name, None).snapshot for name in copy.heads()} == snapshots
        assert older.execute("PRAGMA user_version").fetchone() == (1,)
        assert copy.read("plant", None) == open_store(tmp_path, None).read("plant", None)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make files for another user")
def test_a_store_that_root_makes_belongs_to_the_owner_of_its_folder(tmp_path):
    os.chown(tmp_path, 10001, 10002)
    (store := open_store(tmp_path, None)).replace("a", None, b"first")
    kept = {(each.st_uid, each.st_gid, each.st_mode & 0o777) for each in map(os.stat, tmp_path.iterdir())}
    store.close()
    assert kept == {(10001, 10002, 0o600)}
