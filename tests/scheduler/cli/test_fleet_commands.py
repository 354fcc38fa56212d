import json
from functools import partial
from pathlib import Path

import pytest

from cotakt.v1 import Site, Study
from cotakt_models.fleet import weights
from cotakt_scheduler.cli import train_fleet
from cotakt_scheduler.formats import write_problem
from cotakt_scheduler.simulation.reading import read_scenario
from cotakt_scheduler.simulation.studies import run_study
from cotakt_sim.fleet.contract import outages_of, radio_of
from cotakt_sim.fleet.radio import Radio
from tests.scheduler.servers import running_server
from tests.support.fleet import corridor, delivery, robot, with_jobs

FIRST_WEIGHTS = Path(__file__).parents[1] / "releases/c2e64c0/fleet.safetensors"
# As `cotakt init factory-fleet` first wrote it.
FIRST_SCENARIO = """
name: Factory fleet
fleet:
  layout: FACTORY
  agents: 6
  length: 20min
  load: 1
  sensors: {scout: 32, carrier: 10, arm: 8, person: 14}
  radio: {range: 60, loss: 0.1, delay: 2s, byteBudget: 24}
"""


def write_ward():
    jobs = [delivery(f"j{number}", number % 3, 4, release=40 * number) for number in range(10)]
    write_problem(with_jobs(corridor(robot("a"), robot("b", 3)), jobs), "ward.json")


def test_the_shipped_scenarios_say_what_they_mean():
    assert radio_of(read_scenario("factory-fleet").fleet) == radio_of(read_scenario("hospital-fleet").fleet)
    assert outages_of(read_scenario("factory-outage").fleet) == [(600, 1200)]
    assert radio_of(read_scenario("hospital-outage").fleet) == Radio(loss=0.3)


def test_a_scenario_and_weights_of_the_first_release_still_run(cotakt, caplog):
    Path("old.yaml").write_text(FIRST_SCENARIO)
    options = "--set fleet.length=2min --policy halt,fleet --runs 1 --processes 1 --json"
    status, out, _ = cotakt("simulate", "old.yaml", "--weights", str(FIRST_WEIGHTS), *options.split())
    halt, fleet = (arm["estimates"] for arm in json.loads(out)["arms"])
    assert status == 0 and fleet["completion"]["difference"]["mean"] < -600
    assert halt["bytes"]["runs"] == [0] < fleet["bytes"]["runs"]
    assert "is for the first fleet policy" in caplog.text


def test_a_problem_is_simulated_with_an_outage_and_its_site_gets_the_best_fallback(cotakt, tmp_path):
    write_ward()
    with running_server(tmp_path, "--workers", 1) as server:
        server.until_serving().client.create_site(Site(id="ward", definition=corridor(robot())))
        options = "--outage 5min@30s --policy plan,auction --runs 1 --processes 1 --json --apply-to ward"
        status, out, _ = cotakt("simulate", "ward.json", "--server", server.address, *options.split())
        best = json.loads(out)["fallback"]
        assert status == 0 and best and server.client.get_site("ward").settings.fallback == best


def test_a_floor_with_no_jobs_or_no_radio_can_be_run():
    fleet = {"layout": "FACTORY", "length": {"seconds": 60}, "radio": {"byte_budget": 0}}
    variation = {"field": "fleet.load", "values": ["0", "3"]}
    findings = run_study(Study(scenario={"fleet": fleet}, runs=1, seed=-1, variation=variation, report=True))
    assert [arm.estimates["tasks"].value.mean > 0 for arm in findings.arms] == [False, True]
    assert findings.arms[1].estimates["bytes"].value.mean == 0


def test_the_policy_is_trained_on_a_problem(cotakt, monkeypatch):
    small = {"demonstrations": 1, "moves": 100, "imitation_steps": 2, "shifts": 1, "validation_shifts": 1}
    monkeypatch.setattr(train_fleet, "FleetSettings", partial(train_fleet.FleetSettings, **small))
    write_ward()
    status, out, _ = cotakt("train", "fleet", "--on", "ward.json", "--rounds", "2")
    assert status == 0 and "cost against the auction's" in out
    assert weights.load(Path("fleet.safetensors"))["bidder.weights"] == pytest.approx(
        weights.shipped()["bidder.weights"], abs=0.1
    )


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ("simulate factory-fleet --set fleet.radio.loss=30", "fleet.radio.loss: 30 is out of range"),
        ("simulate factory-fleet --set fleet.agents=3", "use a number from 4 to 72"),
        ("simulate factory-fleet --set days=2", "days: is not used in a scenario with a `fleet.layout`"),
        ("simulate factory-fleet --set fleet.weights=abcd", "fleet.weights"),
        ("simulate factory-fleet --policy rule", "use one of fleet, silent"),
        ("simulate factory-fleet --weights key", "does not hold the weights"),
        ("simulate factory-fleet --apply-to ward", "needs --server"),
        ("simulate ward --policy fleet", "needs an outage"),
        ("simulate ward --weights key", "give --outage too"),
        ("simulate ward --outage soon", "--outage"),
        ("simulate ward --outage 1h --set fleet.agents=9", "fleet.agents: is only for a made-up site"),
        ("simulate theatre-day --outage 1h", "needs robots"),
        ("train fleet --log key", "the header has no column"),
        ("train fleet --on steps.json", "training needs 2 robots"),
        ("train fleet --on steps.json --log key", "not both"),
        ("train fleet --log steps.json --out steps.json", "not one that is read"),
        ("train --out x.safetensors fleet --log key", "--out does not apply"),
    ],
)
def test_bad_input_is_named(cotakt, arguments, fault):
    Path("key").write_text("k" * 32)
    status, _, error = cotakt(*arguments.split())
    assert status == 2 and fault in " ".join(error.split())
