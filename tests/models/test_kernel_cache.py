"""Kernels run from an install that cannot be written to, whatever else cannot."""

import os
import subprocess
import sys

import pytest

from tests.scheduler.mounts import own_mounts

KERNEL = """
from cotakt_scheduler.solving.kernels.compiling import entry

@entry
def double(number):
    return 2 * number

print(double(21), bool(double.stats.cache_hits))
"""


@pytest.mark.parametrize("temporary", ["writable", "full", "another's"])
def test_kernels_run_with_a_read_only_install_and_home(tmp_path, pytestconfig, temporary):
    def run():
        ended = mounts.run(sys.executable, install / "kernel.py", env=environment)
        assert ended.returncode == 0, ended.stderr
        return ended.stdout.strip(), "NUMBA_CACHE_DIR" in ended.stderr

    (install := tmp_path / "install").mkdir()
    (install / "kernel.py").write_text(KERNEL)
    environment = os.environ | {"HOME": str(install), "XDG_CACHE_HOME": str(install), "NUMBA_CACHE_DIR": ""}
    environment["TMPDIR"] = str(disk := tmp_path / "tmp")
    with own_mounts() as mounts:
        mounts.make_read_only(install)
        for folder in ("scheduler", "sim"):
            mounts.make_read_only(pytestconfig.rootpath / folder)
        mounts.add_disk(disk, 1)
        if temporary == "writable":
            assert [run(), run()] == [("42 False", False), ("42 True", False)]
            return
        if temporary == "full":
            os.truncate(filler := mounts.fill(disk), filler.stat().st_size - 4096)
        else:
            mounts.run("mkdir", "--mode", "777", disk / "cotakt-kernels-0", check=True)
        assert run() == ("42 False", True)


FIRST_OF_A_PAIR = """
from collections import namedtuple
from numba import njit
from cotakt_models.kernel_cache import cached

Old = namedtuple("Old", "left right")
first = cached(njit(lambda pair: pair.left))
print(first(Old(4, 2)), bool(first.stats.cache_hits))
"""


def test_kernels_cached_before_a_class_was_renamed_are_compiled_again(tmp_path):
    def run():
        return subprocess.check_output(
            [sys.executable, "-c", "import kernel"], cwd=tmp_path, text=True
        ).strip()

    (script := tmp_path / "kernel.py").write_text(FIRST_OF_A_PAIR)
    assert run() == "4 False"
    script.write_text(FIRST_OF_A_PAIR.replace("Old", "Renamed"))
    assert [run(), run()] == ["4 False", "4 True"]
