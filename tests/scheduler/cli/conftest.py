import sys
from typing import NamedTuple

import pytest

from cotakt_scheduler.cli import main
from cotakt_scheduler.formats import write_problem
from tests.scheduler.shops import two_steps


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cotakt(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder that holds `steps.json`."""
    monkeypatch.chdir(tmp_path)
    write_problem(two_steps(), "steps.json")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["cotakt", *arguments])
        with pytest.raises(SystemExit) as ending:
            main()
        return Outcome(ending.value.code, *capsys.readouterr())

    return run
