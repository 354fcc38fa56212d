"""Comparisons, the report, and the same over gRPC."""

import os
import signal

import grpc
import pytest

from cotakt.client import InvalidRequestError
from cotakt.v1 import Findings, Study
from cotakt_scheduler.simulation.arms import arms_of
from cotakt_scheduler.simulation.connections import Server
from cotakt_scheduler.simulation.studies import run_study
from cotakt_scheduler.simulation.wages import wages
from cotakt_scheduler.workers import WorkerLostError
from cotakt_scheduler.workers.local_runner import LocalRunner
from tests.scheduler.gantt.conftest import browser  # noqa: F401
from tests.scheduler.servers import running_server, wait_until
from tests.support.queues import call_centre, punctual
from tests.support.scenarios import shipped


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server"), "--workers", "1") as running:
        yield running.until_serving()


@pytest.fixture(scope="module")
def study():
    scenario = shipped(
        "assembly-cell", days=1, settings__iterationLimit=100, jobs__pump__arrivals__1__count=2
    )
    scenario.name, scenario.teams[2].id = "<b>Cell</b>", "<i>new"
    return Study(scenario=scenario, runs=1, seed=1, report=True)


@pytest.fixture(scope="module")
def findings(study):
    return run_study(study)


def varied(field, *values, **fields):
    variation = {"field": field, "values": list(map(str, values))}
    return run_study(
        Study(
            scenario=call_centre(None, 40, days=1, count=1), policies=["rule"], variation=variation, **fields
        )
    )


def test_runs_are_added_until_the_answer_is_clear():
    findings = varied("teams.clerk.count", 1, 2, measure="flow_time")
    assert findings.ending == Findings.ANSWER_CLEAR and 3 < len(findings.seeds) < 80 and findings.looks == 4
    assert findings.answer[0].startswith("A second clerk would lower time in the system by")
    fixed = varied("teams.clerk.count", 1, 2, measure="flow_time", runs=len(findings.seeds))
    looked, plain = (each.arms[1].estimates["flow_time"] for each in (findings, fixed))
    assert fixed.ending == Findings.RUNS_MADE and looked.runs == plain.runs
    assert looked.relative_change.low < plain.relative_change.low


def test_of_several_values_the_answer_opens_with_the_one_that_helps_most():
    findings = varied("teams.clerk.count", 1, 2, 4, measure="waiting", runs=8)
    assert findings.answer[0] == "The largest clear fall in waiting when ready comes with 3 more clerks."


def test_a_level_whose_time_is_varied_is_not_named_for_the_first_value():
    findings = varied("measuring.milestones.answer.within", "5 min", "1 h", runs=1)
    assert 'Jobs that start "answer" on time (%)' in [each.label for each in findings.measures]


def test_a_change_that_makes_no_difference_is_clear_at_once():
    findings = varied("missedLimitCost", 1, 2)
    assert (
        len(findings.seeds) == 10 and "made no difference to cost of delay in any run" in findings.answer[0]
    )


@pytest.mark.parametrize(
    ("budget", "runs", "ending"),
    [({"max_runs": 10}, 10, Findings.BUDGET_SPENT), ({"time_limit": {"nanos": 1}}, 2, Findings.TIME_SPENT)],
)
def test_a_close_comparison_spends_its_budget_and_says_so(budget, runs, ending):
    findings = varied("jobs.call.arrivals.0.count", 40, 41, measure="waiting_p90", report=True, **budget)
    assert (len(findings.seeds), findings.ending) == (runs, ending)
    assert "may raise or lower" in findings.answer[0] and "before all was clear" in findings.report


@pytest.mark.parametrize(
    ("field", "values", "names"),
    [
        ("teams.cobot.count", "1 2 0 4", ["1 cobot", "a second cobot", "no cobot", "3 more cobots"]),
        ("teams.0.count", "3 2", ["3 early-fitters", "one early-fitter fewer"]),
        ("teams.cart.robots.battery", "2h", ["battery 2h for cart robots"]),
        ("people.absence", "0.1", ["10% absence"]),
        ("site.resources.fixture.capacity", "6", ["a capacity of 6 for fixture"]),
    ],
)
def test_arms_are_named_in_words(field, values, names):
    study = Study(scenario=shipped("assembly-cell"), variation={"field": field, "values": values.split()})
    assert [arm.label for arm in arms_of(study)] == names


def test_wages_are_for_rostered_hours_and_a_robot_counts_while_people_work():
    scenario = shipped("assembly-cell", teams__0__each__hourlyCost=30, teams__cobot__each__hourlyCost=5)
    start = scenario.site.start_time.seconds
    assert wages(scenario, start, start + 7 * 86_400) == 5 * (3 * 30 * 8 + 5 * 12)
    assert wages(shipped("assembly-cell"), start, start + 1) is None


def test_values_are_compared_alike_on_any_number_of_processes():
    variation = {"field": "teams.long-nurse.count", "values": ["0", "4"]}
    study = Study(scenario=shipped("ward", days=2), policies=["rule"], runs=4, variation=variation)
    with LocalRunner(2) as runner:
        findings = run_study(study, runner=runner)
    assert findings == run_study(study)
    assert findings.arms[1].estimates["waiting"].difference.high < 0


def test_a_service_plans_as_the_site_in_this_process_does(server, study, findings):
    assert run_study(study, server=Server(server.address)) == findings
    assert not server.client.list_sites()


def test_a_named_site_is_left_with_what_it_learnt(server, study):
    one = Study(scenario=study.scenario, policies=["adaptive"], runs=1)
    del one.scenario.jobs[0]
    run_study(one, server=Server(server.address, site="kept"), speed=1e6)
    assert server.client.get_site("kept").open_task_count == 0 and server.client.list_proficiencies("kept")
    server.client.delete_site("kept")


def test_the_server_finds_the_same_and_streams_progress(server, study, findings):
    shares = []
    assert server.client.run_scenario(study, shares.append) == findings
    assert shares == sorted(shares) and shares[0] < shares[-1] == 1


def test_the_server_finds_the_same_staffing(server):
    study, shares = Study(scenario=punctual(0.6), staffing={"teams": [{"team": "clerk"}]}, max_runs=3), []
    findings = server.client.run_scenario(study, shares.append)
    assert findings == run_study(study) and findings.arms[1].value == "clerk=3" and shares == sorted(shares)


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"policies": ["best"]}, "study.policies[0]"),
        ({"runs": 0}, "study.runs"),
        ({"scenario": {"days": 1000}}, "study.scenario.days"),
        ({"variation": {"field": "days", "values": ["1", "-1"]}}, "study.variation"),
        ({"scenario": {"days": 300, "scale": 10}, "runs": 100}, "study"),
    ],
)
def test_the_server_refuses_a_bad_or_oversized_study(server, study, changes, field):
    bad = Study(scenario=study.scenario)
    bad.MergeFrom(Study(**changes))
    with pytest.raises(InvalidRequestError) as refusal:
        server.client.run_scenario(bad)
    assert [violation.field for violation in refusal.value.violations] == [field]


def test_simulations_are_limited_and_cancelling_one_frees_its_worker(server):
    long, short = (
        Study(scenario=shipped("ward", days=days), policies=["rule"], runs=days) for days in (100, 1)
    )

    def code():
        try:
            server.client.run_scenario(short)
        except grpc.RpcError as error:
            return error.code()

    def intrude(share):
        raise LookupError(code())

    with pytest.raises(LookupError, match="RESOURCE_EXHAUSTED"):
        server.client.run_scenario(long, intrude)
    wait_until(lambda: code() is None)
    assert len(server.workers()) == 2


def test_the_report_shows_it_all_with_no_network_and_keeps_names_as_text(browser, findings, tmp_path):  # noqa: F811
    (path := tmp_path / "report.html").write_text(findings.report, encoding="utf-8")
    page, requests = browser.new_page(viewport={"width": 400, "height": 700}, offline=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert page.inner_text("h1") == "<b>Cell</b>" and not page.query_selector("b, i")
    for words in (
        "What would change with Cotakt, compared with the dispatch rule?",
        "3 early-fitters, Mon to Fri from 06:00 to 14:30",
        "They miss 3% of their shifts",
        "By shift of arrival",
        "By pathway",
        "90th percentile",
        "Planned against actual",
        "Throughput",
        "fairness",
        "against the truth",
    ):
        assert words in page.inner_text("body")
    assert page.locator("rect.actual").count() > 20 and page.locator("polyline.learnt").count() > 3
    assert page.evaluate("document.documentElement.scrollWidth") <= 400 and requests == [path.as_uri()]
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4 within its margins.
    assert page.evaluate("document.documentElement.scrollWidth") <= 688


def test_a_run_in_which_nothing_arrives_costs_nothing():
    scenario = shipped("assembly-cell", days=1, site__startTime="2027-03-06 06:00")  # A Saturday.
    findings = run_study(Study(scenario=scenario, policies=["rule", "static", "adaptive"], report=True))
    assert [arm.estimates["cost"].value.mean for arm in findings.arms] == [0, 0, 0] and findings.report


def killed(on_progress):
    os.kill(os.getpid(), signal.SIGKILL)


def test_a_process_that_is_killed_is_named_as_the_cause():
    with pytest.raises(WorkerLostError, match="was killed"), LocalRunner(2) as runner:
        runner([killed, killed], print)


def test_the_defaults_of_a_robot_that_only_a_later_arm_has_are_listed():
    scenario = punctual()
    scenario.plain, scenario.days = False, 1
    scenario.teams.add(id="robot", count=0, each={"kind": "ROBOT", "skills": ["calls"]})
    variation = {"field": "teams.robot.count", "values": ["0", "1"]}
    findings = run_study(Study(scenario=scenario, policies=["rule"], runs=1, variation=variation))
    assert [each.is_default for each in findings.assumptions if each.field == "robots.repair"] == [True]


def test_an_answer_warns_of_a_mean_that_one_long_job_dominates():
    scenario = punctual()
    scenario.days = 5
    study = Study(scenario=scenario, policies=["rule"], runs=1)
    assert "dominate" not in " ".join(run_study(study).answer)
    stay = study.scenario.jobs.add(id="stay", steps=[*scenario.jobs[0].steps] * 2)
    stay.cases.add(id="long", time={"seconds": scenario.site.start_time.seconds + 12 * 3600})
    stay.steps[0].id = "admit"
    stay.steps[0].then_wait.FromSeconds(10 * 86_400)
    answer = " ".join(run_study(study).answer)
    assert "dominate the mean" in answer and "the median time in the system 60 min" in answer


def test_a_cost_that_has_wages_by_default_is_not_called_the_cost_of_delay():
    scenario = punctual()
    scenario.days = 1
    for rate, label in (0, "Cost of delay ("), (30, "Cost ("):
        scenario.teams[0].each.hourly_cost = rate
        findings = run_study(Study(scenario=scenario, policies=["rule"], runs=1))
        assert next(each.label for each in findings.measures if each.name == "cost").startswith(label)
