"""Stalled work, steps that were passed over and planning that fails, as each kind of client sees them."""

import contextlib
import urllib.request

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from cotakt.client import InvalidRequestError, PlanningError
from cotakt.v1 import Approval, DispatchTree, EventResult, Link, PlannedTask, Question, Schedule, Trial
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_scheduler.cli import app
from cotakt_scheduler.server.stores import open_store
from cotakt_scheduler.sites import snapshots
from cotakt_scheduler.sites.local import LocalSite
from tests.scheduler.servers import running_server, wait_until
from tests.support.builder import human, link, problem, robot, skill, task
from tests.support.events import added, at, event, finished, site, started, table

TEN_YEARS = 10 * 365 * 24 * 60
TOO_LONG = task("Huge", TEN_YEARS, "R", paces=[{"agent": "R", "factor": 1000}])


def plan_after(client, name, *events):
    answer = client.report_events(name, events)
    assert {result.outcome for result in answer.results} == {EventResult.APPLIED}
    return client.wait_for_schedule(name, answer.revision, timeout=120)


def printed(server, *arguments, token=None):
    return CliRunner().invoke(
        app, ["site", "--server", server.address, *arguments], env={"COTAKT_TOKEN": token}
    )


def test_a_lead_sees_stalled_work_and_settles_steps_that_were_passed_over(server, open_board, client, create):
    steps = [task(name, 10, "Ann") for name in ("Cut", "Bend", "Weld")]
    links = [link("Cut", "Bend"), link("Bend", "Weld")]
    plant = create(problem([human("Ann"), robot("R")], [*steps, task("Run", 30, "R")], links))
    plan = plan_after(
        client, plant, finished("Weld", 9), started("Run", 0, "R"), event("went_down", 9, agent="R")
    )
    states = {each.assignment.task: each.state for each in plan.tasks}
    assert states == {"Run": PlannedTask.RUNNING} | dict.fromkeys(["Cut", "Bend"], PlannedTask.PASSED_OVER)
    text = printed(server, "schedule", plant, token=server.tokens["reader"]).output
    assert "passed over  Cut" in text and "end not known" in text

    page = open_board("lead", f"#site={plant}")
    panel = page.locator(".panel")
    expect(panel).to_contain_text("Passed over · 2")
    panel.get_by_role("button", name="Run has no end").click()
    expect(panel).to_contain_text("Since 06:00, with no known end")
    panel.get_by_role("button", name="Close").click()
    panel.get_by_role("button", name="Done: Cut").click()
    expect(panel).to_contain_text("Passed over · 1")
    panel.get_by_role("button", name="Plan it: Bend").click()
    expect(panel).not_to_contain_text("Passed over")
    rows = table(client.wait_for_schedule(plant, client.get_site(plant).revision).tasks)
    assert rows.keys() == {"Run", "Bend"} and rows["Bend"][2] == "Ann"


def test_a_move_to_a_colleague_is_offered_though_the_same_nurse_is_wanted(client, create):
    nurses = [human("Ann", "nurse"), human("Bob", "nurse")]
    ward = create(
        problem(nurses, [task(n, 10, skill("nurse")) for n in "12"], [link("1", "2", crews=Link.SAME)])
    )
    plan_after(client, ward, started("1", 0, "Ann"), finished("1", 10), event("went_down", 11, agent="Ann"))
    idea = {"task": "2", "agents": ["Bob"], "overruling": True}
    [trial] = client.explain(ward, Question(why_not=idea)).trials
    assert trial.verdict == Trial.BETTER and trial.offer.agents == ["Bob"]


def test_a_tree_that_plans_much_worse_is_approved_only_with_its_cost(client, create):
    tasks = [task("Long", 100, "R"), task("Short", 1, "R", due_time=1)]
    plant = create(problem([robot("R")], tasks), frozen_window=0)
    with pytest.raises(InvalidRequestError, match=r"approval\.tree: its plan costs 1\.99 times"):
        client.approve_values(plant, Approval(tree=DispatchTree(take="LONGEST")))
    client.approve_values(plant, Approval(tree=DispatchTree(take="SHORTEST")))
    client.approve_values(plant, Approval(tree=DispatchTree(take="LONGEST")), accept_cost=True)
    assert len(client.get_values(plant).approvals) == 2


def test_a_task_that_overflows_with_its_pace_is_refused_by_field(client, create):
    plant = create(problem([robot("R")], [task("Long", TEN_YEARS, "R", type="t")]))
    [result] = client.report_events(plant, [added(TOO_LONG)]).results
    assert result.outcome == EventResult.INVALID and "task_added.task.paces[0].factor" in result.description
    with pytest.raises(InvalidRequestError, match=r"definition\.tasks\[0\]\.paces\[0\]\.factor"):
        create(problem([robot("R")], [TOO_LONG]))
    slowed = client.get_site(plant)
    slowed.definition.agents[0].duration_factors["t"] = 1000
    with pytest.raises(InvalidRequestError, match='open task "Long"'):
        client.update_site(slowed)


def store_unsound_sites(folder):
    """Each has a valid plan, and then an entry that no screening has seen."""
    definition = problem(
        [robot("R")], [task("A", 10, "R", location="a")], locations=[{"id": "a"}, {"id": "b", "x": 9}]
    )
    crawling, huge = site(definition, "crawling"), added(TOO_LONG)
    crawling.definition.agents[0].speed, huge.task_added.task.location, crawling.etag = 1e-12, "a", "1"
    entries = {"crawling": {"site": crawling}, "huge": {"events": [huge.SerializeToString()]}}
    with contextlib.closing(open_store(folder / "cotakt-data", None)) as store:
        for name, entry in entries.items():
            (local := LocalSite(site(definition, name), at(0))).plan(at(0))
            head = store.replace(name, None, snapshots.dump(local.state))
            store.append(name, head, StoredEntry(format=1, **entry).SerializeToString())


def failing_sites(server):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(server.logged(r"(http://\S+/metrics)")) as page:
        return next(float(line.split()[1]) for line in page if line.startswith(b"cotakt_failing_sites"))


def test_all_clients_are_told_why_planning_fails_until_the_cause_is_gone(tmp_path, window):
    store_unsound_sites(tmp_path)
    options = ("--workers", 1, "--metrics", "127.0.0.1:0")
    with running_server(tmp_path, *options) as server:
        client = server.until_serving().client
        recovered = client.wait_for_schedule("huge", client.get_site("huge").revision, timeout=120)
        assert table(recovered.tasks) == {"A": (0, 10, "R"), "Huge": None}
        assert "over the limit of 10 years" in recovered.summary.violations[0].description
        with pytest.raises(PlanningError, match=r"agents\[0\]\.speed"):
            client.wait_for_schedule("crawling", client.get_site("crawling").revision, timeout=120)

    with running_server(tmp_path, *options) as server, window.new_page() as page:
        client = server.client
        served = client.get_schedule("crawling")
        assert served.summary.status == Schedule.UNKNOWN and "speed" in served.summary.failure
        assert table(served.tasks) == {"A": (0, 10, "R")}
        assert next(client.watch_schedule("crawling")).summary == served.summary
        result = printed(server, "schedule", "crawling")
        assert result.exit_code == 1 and "planning has failed: agents[0].speed" in result.output
        wait_until(lambda: failing_sites(server) == 1)
        page.goto(server.logged(r"The board is at (\S+/)") + "#site=crawling")
        expect(page.locator(".offline")).to_contain_text("Planning has failed")

        mended = client.get_site("crawling")
        mended.definition.agents[0].speed = 1
        plan = client.wait_for_schedule("crawling", client.update_site(mended).revision, timeout=120)
        assert plan.summary.status == Schedule.FEASIBLE
        expect(page.locator(".offline")).to_be_empty()
        wait_until(lambda: failing_sites(server) == 0)
