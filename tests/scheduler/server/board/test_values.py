"""Planners' values on a real server: through the client, the commands and the page."""

import re
import sys

import grpc
import pytest
from playwright.sync_api import expect

from cotakt import v1
from cotakt.client import Client, InvalidRequestError, OfferRefusedError
from cotakt_scheduler.checker import check
from cotakt_scheduler.cli import main
from cotakt_scheduler.formats import read_schedule, write_problem, write_schedule
from cotakt_scheduler.sites.values.dispatcher import schedule_by
from cotakt_scheduler.solving.resident import ResidentSolver
from tests.scheduler.servers import wait_until
from tests.support.builder import human, mode, problem, robot, spans, task
from tests.support.events import event, table

TEAM = [human("Ann"), human("Bo"), robot("R")]
LIFT = problem(TEAM, [task("A", mode(10, "Ann", strain=20), mode(25, "R"))])
QUEUE = problem(TEAM, [task(f"T{n}", 5 + n * 7 % 23, "Ann") for n in range(23)])


@pytest.fixture
def lead(server):
    with Client(server.address, token=server.tokens["lead"], retry_seconds=0) as client:
        yield client


@pytest.fixture
def cotakt(server, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COTAKT_SERVER", server.address)
    monkeypatch.setenv("COTAKT_TOKEN", server.tokens["all"])

    def run(*arguments, typing=(), status=0):
        replies = iter(typing)
        monkeypatch.setattr("typer.prompt", lambda *_: next(replies))
        monkeypatch.setattr(sys, "argv", ["cotakt", "values", *arguments])
        with pytest.raises(SystemExit) as ending:
            main()
        printed = "".join(capsys.readouterr())
        assert ending.value.code == status, printed
        return printed

    return run


def crew(client, site):
    plan = client.wait_for_schedule(site, client.get_site(site).revision)
    return table(plan.tasks)["A"][2]


def test_answers_steer_the_site_once_they_are_approved(create, client, lead):
    site, asked = create(LIFT, frozen_window=0), set()
    for _ in range(5):
        pair = lead.ask_comparison(site)
        assert not check(pair.problem, pair.first).violations
        assert pair.first.terms.travel == 0  # The site has none.
        asked.add((pair.first.terms.SerializeToString(), pair.second.terms.SerializeToString()))
        values = lead.teach_answer(
            site, *sorted([pair.first, pair.second], key=lambda plan: plan.terms.strain)
        )
    assert (len(asked), values.planner, values.answer_count, crew(client, site)) == (5, "lead", 5, "Ann")
    approval = client.approve_values(site, v1.Approval(objective=values.objective, planner="lead")).approval
    assert (approval.approver, crew(client, site)) == ("all", "R")
    client.undo_approval(site, approval.id)
    assert crew(client, site) == "Ann"


def test_an_override_is_learnt_from_by_itself(create, lead):
    site = create(LIFT)
    lead.report_events(site, [event("task_overridden", 0, task="A", agents=["R"], author="somebody else")])
    wait_until(lambda: lead.get_values(site).planners[0].override_count)
    assert lead.get_values(site).on_duty == "lead"


def test_a_planner_sees_and_teaches_only_their_own(create, client, lead):
    site, plans = create(LIFT), [v1.Schedule(terms={"strain": 1}), v1.Schedule(terms={"travel": 9})]
    client.teach_answer(site, *plans, planner="Kim")
    for newcomer in (*lead.get_values(site, planner="lead").planners, lead.forget_lesson(site, "none")):
        assert not newcomer.worths and not newcomer.HasField("objective")  # They would be Kim's.
    lead.teach_answer(site, *plans)
    seen, all_seen = lead.get_values(site), client.get_values(site)
    assert ([each.planner for each in seen.planners], seen.HasField("shared")) == (["lead"], False)
    assert ([each.planner for each in all_seen.planners], all_seen.shared.answer_count) == (
        ["Kim", "lead"],
        2,
    )
    for call in (
        lambda: lead.get_values(site, planner="Kim"),
        lambda: lead.teach_answer(site, *plans, planner="Kim"),
        lambda: lead.learn_tree(site, planner="Kim"),
        lambda: lead.approve_values(site, v1.Approval(objective={"travel": 1})),
    ):
        with pytest.raises(grpc.RpcError) as caught:
            call()
        assert caught.value.code() == grpc.StatusCode.PERMISSION_DENIED
    with pytest.raises(InvalidRequestError, match=r"answer\.worse\.travel: is nan"):
        lead.teach_answer(site, plans[0], v1.Schedule(terms={"travel": float("nan")}))
    with pytest.raises(InvalidRequestError, match="switched off"):
        lead.teach_answer(create(LIFT, learning_disabled=True), *plans)


def test_the_commands_ask_edit_and_undo(create, client, cotakt):
    site = create(LIFT, frozen_window=0)
    assert "nothing has been learnt from Kim" in cotakt("approve", site, "--planner", "Kim", status=2)
    assert "Kim (answers: 2" in cotakt("ask", site, "--planner", "Kim", typing=["A", "s", "?", "b", "q"])
    assert "Kim (answers: 1" in cotakt("forget", site, "--planner", "Kim")
    assert "is no term" in cotakt("approve", site, "--set", "speed=1", status=2)
    said = cotakt("approve", site, "--planner", "Kim", "--set", "Strain=9000", "--yes")
    assert crew(client, site) == "R"
    assert re.search(r"strain 9000, money 1\n  Approved by all .* values of Kim", cotakt("show", site))
    assert "makespan 1, tardiness 1" in cotakt("undo", site)
    client.approve_values(site, v1.Approval(objective={"travel": 1}))
    again = re.search(r"`cotakt values (undo .*)`", said)[1].split()
    assert "may be undone already" in cotakt(*again, status=2)
    assert client.get_values(site).objective.travel == 1


def test_a_tree_is_learnt_edited_and_run(create, client, cotakt, tmp_path):
    site = create(QUEUE, frozen_window=0)
    write_problem(QUEUE, "day.json")
    write_schedule(schedule_by(v1.DispatchTree(take="SHORTEST"), ResidentSolver(1), QUEUE), "past.json")
    assert "needs 20" in cotakt("tree", site, status=2)
    assert "schedules: 1" in cotakt("teach", site, "day.json", "past.json")
    assert "repeats 100%" in cotakt("tree", site, "--out", "tree.yaml")
    text = (tmp_path / "tree.yaml").read_text()
    (tmp_path / "tree.yaml").write_text(text.replace("\ntake: SHORTEST", "\ntake: longest"))
    cotakt("dispatch", "day.json", "tree.yaml", "--out", "plan.json")
    assert spans(read_schedule("plan.json"))["T13"] == (0, 27)
    assert "By the tree: valid" in cotakt("try", site, "tree.yaml")
    asked = cotakt("approve", site, "--tree", "tree.yaml", "--yes")
    assert re.search(r"By the tree: valid, cost [\d,]+, which is [\d.]+ times as much\nApproved", asked)
    assert client.wait_for_schedule(site, client.get_site(site).revision).tasks[0].assignment.task == "T13"
    assert "by a search again" in cotakt("approve", site, "--set", "travel=1", "--yes")


def test_a_tree_is_approved_with_the_plan_that_was_priced_or_not_at_all(create, client):
    site, tree = create(QUEUE, frozen_window=0), v1.DispatchTree(take="LONGEST")
    approval, stale = v1.Approval(id="tree", tree=tree), client.try_tree(site, tree)
    client.approve_values(site, v1.Approval(objective={"flow_time": 1}))
    with pytest.raises(OfferRefusedError, match="weights have been changed"):
        client.approve_values(site, approval, offer_id=stale.offer.id)
    price = client.try_tree(site, tree)
    first, again = (client.approve_values(site, approval, offer_id=price.offer.id) for _ in range(2))
    assert (first, first.approval.tree, first.approval.approver) == (again, tree, "all")
    plan = client.get_schedule(site)
    assert [each.assignment for each in plan.tasks] == price.schedule.assignments
    assert plan.summary.cost == price.schedule.cost > 1.1 * price.current_cost
    with pytest.raises(InvalidRequestError, match="offer_id: was booked already"):
        client.approve_values(site, v1.Approval(tree=tree), offer_id=price.offer.id)
    with pytest.raises(InvalidRequestError, match=r"^tree: "):
        client.try_tree(site, v1.DispatchTree())


def test_the_page_teaches_approves_and_undoes(create, client, open_board):
    site, name = create(LIFT, frozen_window=0), "<b>Kim</b>"
    page = open_board("all", f"#page=values&site={site}&planner={name}")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("button", name="Plan A is better")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name=f"Learnt from {name}")).to_be_visible()
    page.get_by_role("button", name="Review and approve").click()
    page.get_by_label("Strain, per point").fill("9000")
    page.get_by_role("button", name="Approve", exact=True).click()
    expect(page.get_by_role("row", name="Strain, per point 9000")).to_be_visible()
    assert crew(client, site) == "R"
    page.get_by_role("button", name="Undo the approval").click()
    expect(page.get_by_text("weights of the site")).to_be_visible()
    page.get_by_role("button", name="Take back the last answer").click()
    expect(page.get_by_text("Answers: 0")).to_be_visible()

    page.get_by_role("button", name="Add a condition").click()
    page.get_by_label("Take", exact=True).first.select_option("NEAREST")
    use = page.get_by_role("button", name="Plan the site by it")
    for threshold in "67":
        page.get_by_label("Threshold").fill(threshold)
        expect(use).to_be_hidden()
        page.get_by_role("button", name="See what it would cost").click()
        expect(page.get_by_text("times as much")).to_be_visible()
    use.click()
    expect(page.get_by_text("planned by a dispatch tree")).to_be_visible()
    tree = client.get_values(site).approvals[-1].tree
    assert (tree.below, tree.then.take, tree.otherwise.take) == (7, tree.NEAREST, tree.LEAST_SLACK)
