"""A study's calls on real worker processes."""

import os
import sys
import time
from functools import partial

import pytest

from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.workers.local_runner import LocalRunner
from tests.scheduler.servers import is_running


def describe(name, on_progress):
    return name, os.getpid(), "cotakt_scheduler.solving.search" in sys.modules


def endless(marker, on_progress):
    try:
        while True:
            on_progress(0.5)
            time.sleep(0.01)
    finally:
        marker.touch()


def refuse(on_progress):
    raise InputError([Fault("days", "is too many")])


def test_answers_come_in_order_from_workers_that_load_no_solver_and_end_with_the_block():
    shares = []
    with LocalRunner(2) as runner:
        first = runner([partial(describe, name) for name in "abc"], shares.append)
        second = runner([partial(describe, name) for name in "de"], shares.append)
    names, pids, loaded = zip(*first, *second, strict=True)
    assert names == tuple("abcde") and shares[-1] == 1 and not any(loaded)
    assert len(set(pids)) == 2 and not any(map(is_running, pids))


def test_an_error_reaches_the_caller_and_the_other_calls_clean_up(tmp_path):
    with pytest.raises(InputError, match="is too many"), LocalRunner(2) as runner:
        runner([partial(endless, tmp_path / "ended"), refuse], lambda share: None)
    assert (tmp_path / "ended").exists()


def test_an_interrupted_caller_ends_the_calls_in_hand_and_starts_no_more(tmp_path):
    def interrupt(share):
        if share > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), LocalRunner(2) as runner:
        runner([partial(endless, tmp_path / name) for name in "abc"], interrupt)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]
