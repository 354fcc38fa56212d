"""What works without the `learning` extra, and what the rest says."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from cotakt.v1 import Study
from cotakt_models.extras import install_advice
from cotakt_scheduler.formats import write_problem
from tests.scheduler.servers import COMMAND, running_server
from tests.scheduler.shops import two_steps

ROOT = Path(__file__).parents[1]
LIBRARIES = ("torch", "torch_geometric", "pettingzoo", "gymnasium")
MESSAGE = f"needs the `learning` extra; {install_advice('learning')}"
HIDE_LIBRARIES = f"""
import sys
from importlib.machinery import PathFinder

class Finder(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name in {LIBRARIES} else super().find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = Finder
"""


@pytest.fixture(autouse=True)
def plain_install(tmp_path, monkeypatch):
    """Makes the extra's libraries missing in each process that the test starts."""
    (tmp_path / "sitecustomize.py").write_text(HIDE_LIBRARIES)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


def test_only_the_extra_requires_the_libraries():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    plain, extra = (
        {each.split(">")[0].replace("-", "_") for each in requirements}
        for requirements in (project["dependencies"], project["optional-dependencies"]["learning"])
    )
    assert extra == set(LIBRARIES) and not extra & plain


def test_the_shipped_network_plans():
    write_problem(two_steps(), "steps.json")
    result = run(*COMMAND, "solve", "steps.json", "--solver", "gnn")
    assert result.returncode == 0, result.stderr
    assert json.loads(Path("steps.schedule.json").read_text())["solver"] == "GNN"


def test_a_server_plans_and_simulates_the_learned_fleet_policy(tmp_path):
    scenario = {"fleet": {"layout": "FACTORY", "length": {"seconds": 60}}}
    with running_server(tmp_path, "--workers", 1, cold=True) as server:
        client = server.until_serving().client
        assert len(client.solve(two_steps(), solver="gnn").assignments) == 2
        assert client.run_scenario(Study(scenario=scenario, policies=["fleet"], runs=1)).arms


@pytest.mark.parametrize("command", ["train", "train fleet"])
def test_a_command_that_needs_the_extra_says_so_at_once_in_one_line(command):
    result = run(*COMMAND, *command.split())
    (line,) = result.stderr.splitlines()
    assert result.returncode == 2 and line.endswith(MESSAGE)


def test_importing_the_pettingzoo_environment_names_the_extra():
    result = run(sys.executable, "-c", "import cotakt_sim.fleet.environment")
    assert result.stderr.splitlines()[-1] == f"ModuleNotFoundError: The PettingZoo environment {MESSAGE}"


@pytest.mark.parametrize(
    ("origin", "advice"),
    [
        (
            {"url": "file:///srv/cotakt.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "run `pip install 'cotakt[learning] @ git+file:///srv/cotakt.git@abc'`",
        ),
        (
            {"url": "file:///srv/cotakt", "dir_info": {}},
            "run `pip install '.[learning]'` in a clone of Cotakt",
        ),
    ],
)
def test_the_command_names_the_source_of_the_install(origin, advice, tmp_path, monkeypatch):
    (metadata := tmp_path / "cotakt-0.1.0.dist-info").mkdir()
    (metadata / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path)
    assert install_advice("learning") == advice
