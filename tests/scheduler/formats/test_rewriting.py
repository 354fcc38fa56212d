"""A file that a command writes again stays whose it was, and what it was."""

import os
import stat
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from typer.testing import CliRunner

from cotakt_scheduler.cli import app
from cotakt_scheduler.formats.files import write_bytes
from tests.scheduler.mounts import own_mounts

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can make files for another user")


def writing(file, size, first="pass"):
    imports = "import os, pathlib; from cotakt_scheduler.formats.files import write_bytes"
    return [sys.executable, "-c", f"{imports}; {first}; write_bytes(pathlib.Path('{file}'), bytes({size}))"]


def rights(path):
    found = path.stat()
    return found.st_uid, found.st_gid, stat.S_IMODE(found.st_mode)


@as_root
def test_tokens_revoked_by_root_stay_the_servers(tmp_path):
    def token(*arguments):
        assert CliRunner().invoke(app, ["token", str(file), *arguments]).exit_code == 0

    file = tmp_path / "tokens.json"
    token("mes", "--role", "solve")
    os.chown(file, 10001, 10002)
    file.chmod(0o640)
    token("board", "--role", "solve")
    token("mes", "--revoke")
    assert rights(file) == (10001, 10002, 0o640)
    assert ('"mes"' in file.read_text(), list(tmp_path.iterdir())) == (False, [file])


@as_root
@pytest.mark.parametrize("folder_mode", [0o777, 0o755])
def test_a_colleague_who_may_write_a_file_does_not_take_it_over(folder_mode):
    with tempfile.TemporaryDirectory() as folder:  # Others cannot enter pytest's.
        (file := Path(folder, "plan.json")).write_bytes(b"the old plan")
        os.chown(file, 10001, 10002)
        file.chmod(0o666)
        file.parent.chmod(folder_mode)
        subprocess.run(writing(file, 3, first="os.setuid(10003)"), check=True)
        assert (file.read_bytes(), rights(file)) == (bytes(3), (10001, 10002, 0o666))
        assert list(file.parent.iterdir()) == [file]


def test_links_and_pipes_stay_what_they_are(tmp_path):
    (file := tmp_path / "file").write_bytes(b"old")
    (hard := tmp_path / "hard").hardlink_to(file)
    (soft := tmp_path / "soft").symlink_to(file)
    write_bytes(soft, b"longer")
    assert (soft.is_symlink(), hard.read_bytes()) == (True, b"longer")
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as thread:
        read = thread.submit(pipe.read_bytes)
        write_bytes(pipe, b"piped")
    assert (pipe.is_fifo(), read.result()) == (True, b"piped")


@pytest.mark.parametrize("is_mounted_alone", [False, True])
def test_a_full_disk_leaves_the_file_as_it_was(tmp_path, is_mounted_alone):
    def write(size):
        return mounts.run(*writing(file, size))

    with own_mounts() as mounts:
        mounts.add_disk(tmp_path / "disk", 1)
        seen = mounts.seen_from_outside(file := tmp_path / "disk/tokens.json")
        seen.write_bytes(b"old")
        if is_mounted_alone:  # As containers are given single files.
            (tmp_path / "alone").touch()
            mounts.run("mount", "--bind", file, file := tmp_path / "alone", check=True)
        assert "No space left" in write(2**21).stderr
        assert (seen.read_bytes(), list(seen.parent.iterdir())) == (b"old", [seen])
        assert (write(2).stderr, seen.read_bytes()) == ("", bytes(2))
