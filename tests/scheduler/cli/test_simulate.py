import json
import re
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToJson

from cotakt.v1 import Event, EventResult, Findings, Site
from cotakt_scheduler.cli.findings import file_tags
from cotakt_scheduler.formats.documents.files import read_messages
from cotakt_scheduler.simulation.reading import read_scenario
from cotakt_scheduler.simulation.rule import RulePolicy
from cotakt_scheduler.sites.local import LocalSite
from cotakt_sim.scenarios.expansion import site_of
from tests.support.builder import human, problem, task
from tests.support.queues import punctual

QUICK = ["--policy", "rule", "--set", "days=1", "--set", "rule.way=quickest", "--processes", "1"]
QUICK += ["--set", "rule.priority=triage"]


def test_a_copied_scenario_runs_and_its_events_replay_into_a_site(cotakt):
    assert cotakt("init", "ward", "mine.yaml").status == 0 and cotakt("init", "ward", "mine.yaml").status == 2
    outcome = cotakt("simulate", "mine.yaml", *QUICK, "--events", "--out-dir", "out")
    assert (
        outcome.status == 0
        and "Due times met" in outcome.out
        and re.search(r"\d \([\d.]+ to [\d.]+\)", outcome.out)
    )
    assert "Ward with delivery robots" in Path("out/mine.report.html").read_text()
    site = LocalSite(
        Site(id="s", definition=site_of(read_scenario("ward")), settings={"event_clock": True}), 0
    )
    results = site.report(read_messages(Path("out/mine.rule.events.json"), Event), 0)
    assert {each.outcome for each in results} <= {EventResult.APPLIED, EventResult.DUPLICATE}
    assert not site.state.open and site.state.estimator.pairs()


def test_a_problem_file_gives_json_that_the_seed_decides(cotakt):
    def arms(seed):
        outcome = cotakt(
            "simulate", "steps.json", "--runs", "2", "--seed", seed, "--json", "--processes", "1"
        )
        return json.loads(outcome.out)["arms"]

    assert [arm["policy"] for arm in arms("5")] == ["rule", "adaptive"]
    assert arms("5") == arms("5")
    assert arms("5")[1]["estimates"]["cost"]["runs"][1] == arms("6")[1]["estimates"]["cost"]["runs"][0]


def test_values_of_a_field_are_compared(cotakt):
    outcome = cotakt(
        "simulate", "ward", *QUICK, "--vary", "teams.courier.count=1,2", "--runs", "2", "--events"
    )
    assert "What would change with a second courier, compared with 1 courier?" in outcome.out
    assert (
        "priority: TRIAGE" in outcome.out
        and "is a supervisor" in outcome.out
        and "adaptive" not in outcome.out
    )
    assert sorted(path.name for path in Path().glob("*.events.json")) == [
        "ward.rule.courier-count-1.events.json",
        "ward.rule.courier-count-2.events.json",
    ]


def test_the_least_staff_for_a_level_in_words_is_found_and_its_log_written(cotakt):
    Path("desk.json").write_text(MessageToJson(punctual()))
    level = "70% of call start answer within 25 min"
    options = ["--least", "clerk=1..4", "--meet", level, "--set", "days=10", "--log", "--processes", "1"]
    outcome = cotakt("simulate", "desk.json", *options)
    assert outcome.status == 0 and "The least staffing that meets the aim is 2 clerks." in outcome.out
    assert "because the answer was clear" in outcome.out
    assert len(Path("desk.rule.clerk-2.log.csv").read_text().splitlines()) == 41
    assert "10 days of arrivals (days was 20)" in Path("desk.report.html").read_text()


def test_any_values_name_files_that_differ_and_stay_in_their_folder():
    values = ["../a", "A", "a", "ü" * 200, "0.5", ""]
    tags = list(
        file_tags(Findings(field="name", arms=[{"policy": "rule", "value": each} for each in values]))
    )
    assert tags[1:3] == ["rule.name-A", "rule.name-a~2"] and tags[4] == "rule.name-0.5"
    assert len(set(tags)) == len(tags) and all("/" not in tag and len(tag.encode()) < 120 for tag in tags)


def test_a_run_that_breaks_a_safety_rule_fails(cotakt, monkeypatch):
    def anyone(self, floor, work, way, free):
        idle = [worker for worker in floor.workers.values() if worker.bit & free]
        return [tuple(idle[-len(way.seats) :])] if len(idle) >= len(way.seats) else []

    monkeypatch.setattr(RulePolicy, "_crews", anyone)
    outcome = cotakt("simulate", "ward", *QUICK, "--runs", "1")
    assert outcome.status == 1 and "needs the skill" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["wart"], 'did you mean "ward"?'),
        (["gone.yaml"], "cannot read gone.yaml"),
        (["ward", "--policy", "adaptiv"], '--policy: unknown policy "adaptiv"; did you mean "adaptive"?'),
        (["ward", "--runs", "0"], "--runs: is 0"),
        (["ward", "--set", "days"], "--set: needs a field and a value"),
        (["ward", "--set", "days=0"], "--set: days: 0 is out of range"),
        (["ward", "--vary", "teams.courier.count=1,-1"], '--vary: with "-1", teams[5].count'),
        (["ward", "--set", "dais=2"], '--set: dais: unknown field "dais"; did you mean "days"?'),
        (["ward", "--runs", "3", "--max-runs", "9"], "--runs: fixes the number of runs"),
        (["ward", "--time-limit", "soon"], '--time-limit: "soon" is not a length of time'),
        (["ward", "--confidence", "95"], "--confidence: is 95; give 0.5 to 0.999"),
        (
            ["ward", "--measure", "on-time"],
            '--measure: there is no measure "on-time"; did you mean "on_time"?',
        ),
        (
            ["ward", "--least", "courier"],
            '--least: needs a service level; give one, as in --meet "95% on time"',
        ),
        (["ward", "--least", "courier=3..1", "--meet", "90% on time"], "--least: the least size"),
        (["ward", "--least", "courier=few"], '--least: "few" is no range'),
        (["ward", "--meet", "most on time"], "--meet: cannot read"),
        (["ward", "--meet", "90% within 60"], "--meet: 60 has no unit"),
        (["ward", "--meet", "90% of calls on time"], '--meet: there is no kind of job "calls"; did you mean'),
        (["ward", "--site", "mine"], "--site: needs --server"),
        (["factory-outage", "--events"], "an outage takes no --site"),
        (["ward", "--speed", "nan"], "--speed"),
        (["ward", "--out-dir", "steps.json"], "--out-dir: cannot write"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(cotakt, arguments, message):
    outcome = cotakt("simulate", *arguments)
    assert outcome.status == 2 and message in outcome.err


def test_tasks_that_are_never_done_are_named_and_fail_the_command(cotakt):
    shop = problem(
        [human("Ann", availability=[(0, 60)])], [task("short", 10, "Ann"), task("long", 90, "Ann")]
    )
    Path("tight.json").write_text(MessageToJson(shop))
    outcome = cotakt("simulate", "tight.json", "--policy", "rule", "--runs", "1", "--processes", "1")
    assert outcome.status == 1 and "long" in outcome.err and "1 task, because" in outcome.err
    assert "never did these tasks" in Path("tight.report.html").read_text()


@pytest.mark.parametrize("template", ["plant", "theatre"])
def test_a_template_of_orders_can_be_simulated(cotakt, template):
    assert cotakt("init", template, "site.yaml").status == 0
    outcome = cotakt("simulate", "site.yaml", *QUICK, "--set", "rule.crew=nearest", "--runs", "1")
    assert outcome.status == 0 and "Money spent" in outcome.out
    assert "Money, by the" in Path("site.report.html").read_text()
