import json
import subprocess
import sys
from pathlib import Path

import pytest

from cotakt.v1 import Findings, Study
from cotakt_scheduler.simulation.fleet.inspector import Inspector
from cotakt_scheduler.simulation.reading import read_scenario
from cotakt_scheduler.simulation.studies import run_study
from cotakt_sim.fleet.contract import scenario_of
from cotakt_sim.fleet.scenarios import Radio, Scenario
from tests.support.fleet import drive, line

CELL = str(Path("examples/fleet.yaml").resolve())


def test_the_shipped_scenarios_say_what_they_mean():
    assert scenario_of(read_scenario("factory-fleet").fleet) == Scenario()
    assert scenario_of(read_scenario("hospital-fleet").fleet) == Scenario("hospital")
    assert scenario_of(read_scenario("factory-outage").fleet).outages == ((600, 1200),)
    assert scenario_of(read_scenario("hospital-outage").fleet).radio == Radio(loss=0.3)


def test_simulate_compares_fallbacks_through_an_outage(cotakt):
    options = "--set fleet.length=15min --set fleet.agents=6 --runs 2 --processes 1 --json"
    status, out, _ = cotakt("simulate", "factory-outage", "--policy", "halt,fleet", *options.split())
    halt, fleet = (arm["estimates"] for arm in json.loads(out)["arms"])
    assert status == 0 and fleet["completion"]["difference"]["mean"] < -20
    assert fleet["tasks"]["runs"] == halt["tasks"]["runs"] and max(halt["bytes"]["runs"]) == 0 < min(
        fleet["bytes"]["runs"]
    )


@pytest.mark.parametrize("policy", ["fleet", "auction"])
def test_a_floor_with_no_jobs_or_no_radio_can_be_run(policy):
    fleet = {"layout": "FACTORY", "length": {"seconds": 60}, "radio": {"byte_budget": 0}}
    variation = {"field": "fleet.load", "values": ["0", "3"]}
    findings = run_study(
        Study(scenario={"fleet": fleet}, policies=[policy], runs=1, seed=-1, variation=variation, report=True)
    )
    assert [arm.estimates["tasks"].value.mean > 0 for arm in findings.arms] == [False, True]
    assert findings.arms[1].estimates["bytes"].value == Findings.Interval(mean=0)


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ("simulate factory-fleet --set fleet.radio.loss=30", "fleet.radio.loss: 30 is out of range"),
        ("simulate factory-fleet --set fleet.agents=3", "use a number from 4 to 72"),
        ("simulate factory-fleet --set days=2", "days: is not used in a scenario with a `fleet`"),
        ("simulate factory-fleet --policy rule", "use one of fleet, silent"),
        ("simulate ward --policy fleet", "needs a fleet scenario"),
        ("train fleet --log key", "the header has no column"),
        ("train fleet --log steps.json --out steps.json", "not one that is read"),
        ("train --out x.safetensors fleet --log key", "--out does not apply"),
        ("agent cell arm-1 --key short --body x:y", "must hold at least 32 bytes"),
        ("agent cell arm-1 --key key", "one of --robots, --body and --simulate"),
        ("agent cell arm-1 --key key --body no_such:thing", "cannot load"),
        ("agent cell arm-1 --key key --body x:y --peer 7600", "is not HOST:PORT"),
        (f"agent cell arm-9 --key key --simulate {CELL}", 'the agent "arm-9"'),
    ],
)
def test_bad_input_is_named(cotakt, arguments, fault):
    Path("key").write_text("k" * 32)
    Path("short").write_text("k" * 31 + "\n")
    nowhere = ["--listen", "127.0.0.1:0", "--peer", "127.0.0.1:0"] * arguments.startswith("agent")
    status, _, error = cotakt(*arguments.split(), *nowhere)
    assert status == 2 and fault in error


def test_the_inspector_notices_a_job_started_from_afar():
    world = line([0, 30], [("carrier", 0)], [(0, 1, ["carrier"], 5)])
    inspector = Inspector(world)
    drive(world, [1], 1)
    inspector.inspect()
    assert inspector.violations == []
    world.state.ends[0, 0] = world.state.busy_until[0, 0] = 6
    inspector.inspect()
    assert "without a free, qualified crew" in inspector.violations[0]


def test_torch_is_imported_only_for_the_learned_policy():
    script = (
        "import sys, cotakt_scheduler.cli, cotakt_scheduler.simulation.studies\n"
        "from cotakt_scheduler.simulation.fleet.policies import fallback\n"
        "fallback('auction')\n"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
