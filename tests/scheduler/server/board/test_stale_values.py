"""Approvals and answers from pages left open, double clicks and lost replies."""

import grpc
import pytest
from playwright.sync_api import expect

from cotakt import v1
from cotakt.client import OfferRefusedError
from cotakt_models.objective import with_default
from tests.support.builder import human, mode, problem, robot, task
from tests.support.events import added

LIFT = problem([human("Ann"), robot("R")], [task("A", mode(10, "Ann", strain=20), mode(25, "R"))])
PLANS = [v1.Schedule(terms={"strain": 1}), v1.Schedule(terms={"travel": 9})]


def approve(client, site, **weights):
    return client.approve_values(site, v1.Approval(objective=weights)).approval


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def lose_replies(page, call):
    """The server gets each call as a new one, as another replica would, but the page hears nothing."""

    def lose(route):
        route.fetch(headers={name: text for name, text in route.request.headers.items() if name != "call-id"})
        route.abort()

    page.route(f"**/api/{call}", lose)


def test_an_approval_with_an_etag_replaces_only_what_was_seen(create, client):
    site = create(LIFT)
    seen, own = client.get_values(site).etag, v1.Approval(id="own", objective={"strain": 2})
    theirs = approve(client, site, travel=7)
    with pytest.raises(grpc.RpcError) as caught:
        client.approve_values(site, own, etag=seen)
    assert caught.value.code() == grpc.StatusCode.ABORTED
    assert client.get_values(site).objective == theirs.objective
    seen = client.get_values(site).etag
    for _ in range(2):
        client.approve_values(site, own, etag=seen)
        client.teach_answer(site, *PLANS, lesson_id="mine")
    found = client.get_values(site)
    assert ([each.id for each in found.approvals], found.shared.answer_count) == ([theirs.id, "own"], 1)


def test_a_price_does_not_hold_for_much_more_work(create, client):
    site, tree = create(LIFT), v1.DispatchTree(take="LONGEST")
    price = client.try_tree(site, tree)
    client.report_events(site, [added(task(f"T{n}", 60, "Ann"), 0) for n in range(5)])
    with pytest.raises(OfferRefusedError, match="The tree was priced at 600, and"):
        client.approve_values(site, v1.Approval(tree=tree), offer_id=price.offer.id)
    assert not client.get_values(site).approvals


def test_a_page_left_open_keeps_a_colleagues_weights(create, client, open_board):
    site = create(LIFT)
    page = open_board("all", f"#page=values&site={site}")
    press(page, "Edit")
    default = with_default(v1.Objective())
    assert page.locator(".editor input").count() == len(default.DESCRIPTOR.fields)
    for label, weight in (("Finishing early", default.makespan), ("Money", default.money)):
        expect(page.get_by_label(label)).to_have_value(f"{weight:g}")
    page.get_by_label("Strain, per point").fill("3")
    approve(client, site, travel=7, money=2)
    press(page, "Approve")
    expect(page.get_by_role("alert")).to_contain_text("Not approved")
    expect(page.get_by_label("Travel (now 7)")).to_have_value("7")
    press(page, "Approve")
    expect(page.get_by_role("row", name="Strain, per point 3")).to_be_visible()
    assert client.get_values(site).objective == v1.Objective(travel=7, money=2, strain=3)

    press(page, "See what it would cost")
    page.get_by_role("button", name="Plan the site by it").wait_for()
    approve(client, site, makespan=5)
    page.get_by_role("button", name="Plan the site by it").dispatch_event("click")
    expect(page.get_by_text("Not approved: the weights")).to_be_visible()
    theirs = approve(client, site, makespan=6)
    press(page, "See what it would cost")
    press(page, "Plan the site by it")
    expect(page.get_by_text("planned by a dispatch tree")).to_be_visible()
    assert client.get_values(site).objective == theirs.objective


def test_a_double_click_undoes_one_approval(create, client, open_board):
    site = create(LIFT)
    for weight in (1, 2, 3):
        approve(client, site, travel=weight)
    page = open_board("all", f"#page=values&site={site}")
    undo = page.get_by_role("button", name="Undo the approval")
    undo.wait_for()
    page.evaluate("holdPauses()")
    undo.click()
    expect(page.get_by_role("row", name="Travel 2")).to_be_visible()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    undo.click(force=True)
    page.evaluate("endPauses()")
    undo.dispatch_event("click", {"detail": 2})
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    assert len(client.get_values(site).approvals) == 2
    undo.click()
    expect(page.get_by_role("row", name="Travel 1")).to_be_visible()


def test_an_answer_whose_reply_is_lost_counts_once_under_the_name_given(create, client, open_board):
    site = create(LIFT)
    page = open_board("all", f"#page=values&site={site}")
    page.get_by_label("Planner").fill("Kim")
    press(page, "Switch")
    page.get_by_role("heading", name="What Kim values").wait_for()
    page.get_by_role("link", name="Plan", exact=True).click()
    page.locator(".values").wait_for(state="detached")
    page.get_by_role("link", name="Values").click()
    expect(page.get_by_label("Planner")).to_have_value("Kim")

    press(page, "Start")
    lose_replies(page, "TeachValues")
    press(page, "Plan A is better")
    page.get_by_text("It is not known whether that was saved").wait_for()
    expect(page.get_by_text("Answers: 1.")).to_be_visible()
    page.unroute("**/api/TeachValues")
    press(page, "Plan B is better")
    page.get_by_text("Question 2.").wait_for()
    assert [(each.planner, each.answer_count) for each in client.get_values(site).planners] == [("Kim", 1)]
