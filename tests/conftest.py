import contextlib
import gc
import os
import sys

import pytest

from cotakt_scheduler.checker import IncrementalChecker
from tests.scheduler import forking
from tests.support.full_check import compared_check

# A kernel that reads past an array then fails its test, where it might have passed by luck.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
# The libraries load a million objects and little garbage, and by default the collector keeps going over them.
gc.set_threshold(50_000)


def pytest_collection_modifyitems(items):
    """The files on the models are many and quick. Coming last, they let parallel runs end together."""
    items.sort(key=lambda item: item.nodeid.startswith("tests/models/"))


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def warm_template():
    """Elsewhere than on Linux, system libraries do not bear a fork."""
    with forking.template() if sys.platform == "linux" else contextlib.nullcontext():
        yield


@pytest.fixture(scope="session", autouse=True)
def checks_that_disagree():
    """Compares every incremental check in this process with the full check, and lists those that differ."""
    disagreements = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(IncrementalChecker, "check", compared_check(disagreements))
        yield disagreements


@pytest.fixture(autouse=True)
def no_checks_disagree(checks_that_disagree):
    """Fails the test even if the product caught the error, as a site does when a replan fails."""
    yield
    found, checks_that_disagree[:] = list(checks_that_disagree), []
    assert not found, found[0]
