"""`cotakt site simulate` and `SimulateSite`, on a real server."""

import json
import re
from pathlib import Path

import grpc
import pytest

from cotakt.client import Client
from cotakt.v1 import Event, SimulateSiteRequest
from cotakt_scheduler.server.service.access import AccessRole, issue
from cotakt_scheduler.simulation.reading import read_scenario
from tests.scheduler.servers import running_server
from tests.support.bakery import bakery, history, today

ROLES = {
    "all": list(AccessRole),
    "viewer": [AccessRole.SIMULATE, AccessRole.READ],
    "planner": [AccessRole.SIMULATE, AccessRole.READ, AccessRole.REPORT],
    "analyst": [AccessRole.SIMULATE],
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    tokens = {name: issue(folder / "tokens", name, roles, ["*"]) for name, roles in ROLES.items()}
    tokens["neighbour"] = issue(folder / "tokens", "neighbour", AccessRole, ["dairy"])
    with running_server(folder, "--workers", 1, "--tokens", "tokens") as running:
        with Client(running.until_serving().address, token=tokens["all"]) as client:
            client.create_site(bakery())
            client.wait_for_schedule(
                "bakery", client.report_events("bakery", [*history(), *today()]).revision
            )
        running.tokens = tokens
        yield running


def test_changes_are_compared_and_their_scenarios_can_be_run_again(cotakt, server):
    Path("ill.yaml").write_text("wentDown: {agent: ada}")
    command = ["site", "--server", server.address, "--token", server.tokens["all"], "simulate", "bakery"]
    changes = ["ill.yaml", "--down", "oven-1=2h", "--change", "agents.ada.shiftPattern=early"]
    outcome = cotakt(*command, *changes, "--arrivals", "past", "--runs", "1", "--scenarios", "--json")
    arms = json.loads(outcome.out)["arms"]
    assert [arm["label"] for arm in arms] == ["no change", "ill", "oven-1 down for 2h", changes[-1]]
    assert outcome.status == 0 and all(arm["estimates"]["cost"]["difference"]["mean"] > 0 for arm in arms[1:])
    assert "The live site" in Path("bakery.report.html").read_text()
    assert read_scenario("bakery.1-ill.scenario.json").site.agents[0].absences
    refused = cotakt(*command, "--down", "oven-3")
    assert refused.status == 2 and "--down" in refused.err


@pytest.mark.parametrize(
    ("name", "fields", "lacking"),
    [
        ("analyst", {}, "read"),
        ("neighbour", {}, "simulate"),
        ("viewer", {"what_ifs": [{"name": "x", "events": [Event(went_down={"agent": "ada"})]}]}, "report"),
        ("viewer", {"study": {"scenario": {"jobs": [{"id": "x"}]}}}, "report"),
        ("planner", {"with_scenarios": True}, "pace"),
    ],
)
def test_each_kind_of_question_needs_its_role(server, name, fields, lacking):
    with Client(server.address, token=server.tokens[name]) as client, pytest.raises(grpc.RpcError) as error:
        client.simulate_site(SimulateSiteRequest(site_id="bakery", **fields))
    assert error.value.code() == grpc.StatusCode.PERMISSION_DENIED and f'"{lacking}"' in error.value.details()


def test_findings_have_nothing_on_one_person(server):
    request = SimulateSiteRequest(site_id="bakery", study={"runs": 1, "report": True})
    with Client(server.address, token=server.tokens["viewer"]) as client:
        response = client.simulate_site(request)
    assert "the last task ends" in response.findings.answer[0] and not response.scenarios
    assert len(re.findall(r"\bben\b", str(response))) == 2  # In the list of agents, and in the report's.
