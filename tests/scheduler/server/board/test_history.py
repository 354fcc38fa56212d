"""The history of who did what, and undoing or correcting its steps."""

import pytest
from playwright.sync_api import expect

from cotakt.client import Client
from cotakt.v1 import Approval, Event, EventResult
from cotakt_scheduler.server.board.history.sentences import sentences
from cotakt_scheduler.sites.events.amendments import outdated
from cotakt_scheduler.sites.events.index import Fact
from tests.scheduler.server.board.calling import post
from tests.scheduler.server.board.leading import open_plan, plan_of, press, preview_move, report
from tests.support import orders
from tests.support.builder import human, problem, skill, task
from tests.support.events import at, event, finished, started, tick

FIT = skill("fit")
WORK = problem(
    [human("Ann", "fit", "sign"), human("Bob", "fit", duration_factors={"fit": 2})],
    [task("Weld", 30, FIT, type="fit", job="J"), task("Sign", 10, skill("sign"), release_time=60)],
    resources=[{"id": "Crane"}],
)


@pytest.fixture
def plant(create):
    return create(WORK)


class Board:
    """The board's calls on one site."""

    def __init__(self, server, site):
        self.server, self.site = server, site

    def call(self, who, name, **body):
        return post(self.server.url, name, {"site": self.site, **body}, self.server.tokens[who])

    def apply(self, who="lead", **body):
        status, answer = self.call(who, "apply", **body)
        assert status == 200, answer
        return answer["step"]

    def commit(self, **body):
        status, answer = self.call("lead", "preview", **body)
        assert status == 200, answer
        return self.apply(offerId=answer["offerId"])

    def steps(self, who="all", **body):
        return self.call(who, "history", **body)[1]["steps"]


@pytest.fixture
def board(server, plant):
    return Board(server, plant)


def test_every_tab_has_the_same_history_and_any_step_is_undone_from_it(open_board, client, plant):
    (first, _), (second, panel) = (open_plan(open_board, who, plant) for who in ("lead", "all"))
    press(second, "History")
    expect(panel).to_contain_text("Nothing has been reported yet.")
    preview_move(first, "Weld", "Bob")
    press(first, "Confirm")
    expect(panel.locator("li")).to_contain_text(["Weld is fixed to Bob.lead, 06:00"])
    report(client, plant, event("went_down", 1, resource="Crane"))
    expect(panel.locator("li")).to_contain_text(["Crane is out until further notice.all, 06:01", "Weld"])
    press(second, "Undo: Weld is fixed", "Confirm")
    told = ["Undone: Weld is fixed to Bob.all", "Crane is out", "lead, 06:00 · taken back by all"]
    expect(panel.locator("li")).to_contain_text(told)
    assert plan_of(client, plant)["Weld"][2] == "Ann"
    first.reload()
    press(first, "History")
    expect(first.locator(".panel li")).to_contain_text(told)
    press(first, "Undo: Undone", "Confirm")
    expect(panel.locator("li")).to_have_count(4)
    assert plan_of(client, plant)["Weld"][2] == "Bob"


def test_a_lead_corrects_a_start_and_offers_a_refused_task_again(open_board, client, plant, board):
    report(client, plant, started("Weld", 20, "Ann"))
    assert board.call("Ann", "act", agent="Ann", action="refuse", task="Sign")[0] == 200
    assert board.steps()[0]["author"] == "Ann"
    page, panel = open_plan(open_board, "lead", plant)
    expect(panel).to_contain_text("SignAnn cannot do it")
    press(page, "Offer again: Sign", "Undo: Ann cannot do Sign", "Confirm")
    expect(panel).to_contain_text("Undone: Ann cannot do Sign.")
    report(client, plant, tick(21))
    page.get_by_label("Search the history").fill("weld")
    press(page, "Correct: Weld is started by Ann")
    expect(page.get_by_label("When")).to_have_value("")
    page.get_by_label("When").fill("2027-01-04T06:05")
    page.get_by_label("Who").select_option("Bob")
    press(page, "Preview", "Confirm")
    expect(panel).to_contain_text("Corrected: Weld is started by Bob.")
    assert plan_of(client, plant) == {"Weld": (5, 65, "Bob"), "Sign": (60, 70, "Ann")}
    board.apply(undo=board.steps()[0]["id"])
    assert plan_of(client, plant)["Weld"] == (20, 50, "Ann")


def test_absences_that_begin_later_are_planned_changed_and_cancelled_one_by_one(open_board, client, plant):
    page, panel = open_plan(open_board, "lead", plant)
    for start, end in ("06:50", "08:00"), ("08:00", "09:00"):
        press(page, "Report absence")
        page.get_by_label("From").fill(f"2027-01-04T{start}")
        page.get_by_label("Until").fill(f"2027-01-04T{end}")
        press(page, "Preview", "Confirm")
        expect(panel.locator("li", has_text=f"Ann{start}\N{EN DASH}{end}")).to_be_visible()
    assert plan_of(client, plant) == {"Weld": (0, 30, "Ann"), "Sign": (180, 190, "Ann")}
    press(page, "Change: Ann, 08:00")
    panel.get_by_label("End").fill("2027-01-04T08:30")
    press(page, "Preview", "Confirm")
    expect(panel.locator("li", has_text="Ann08:00\N{EN DASH}08:30")).to_be_visible()
    assert plan_of(client, plant)["Sign"][0] == 150
    press(page, "Cancel: Ann, 06:50", "Confirm")
    expect(panel).to_contain_text("Planned absences · 1")
    updated = client.get_site(plant)
    updated.definition.agents[0].skills.append("paint")
    updated.definition.agents[0].absences.add(
        start_time={"seconds": int(at(55))}, end_time={"seconds": int(at(120))}
    )
    client.update_site(updated)
    expect(panel).to_contain_text("06:55\N{EN DASH}08:00, in the site's definition")
    assert plan_of(client, plant)["Sign"][0] == 150
    press(page, "Cancel: Ann, 08:00", "Confirm")
    expect(panel).to_contain_text("Planned absences · 1")
    assert plan_of(client, plant)["Sign"][0] == 120


def test_a_confirmation_whose_reply_is_lost_is_one_step(open_board, client, plant, board):
    report(client, plant, event("went_down", 0, agent="Bob"))
    page, _ = open_plan(open_board, "lead", plant)

    def lose_reply(route):
        route.fetch()
        route.abort()

    page.route("**/api/apply", lose_reply, times=1)
    press(page, "Bob is back")
    expect(page.locator(".toast")).to_contain_text("Bob is back.")
    assert [each["text"] for each in board.steps()] == ["Bob is back.", "Bob is out until further notice."]


def test_reports_of_work_need_the_role_report_and_their_times_pace(server, client, plant, board):
    report(client, plant, started("Weld", 3, "Ann"), finished("Weld", 23), tick(30))
    board.apply(events=[{"wentDown": {"agent": "Bob"}}])
    seen = {who: board.steps(who) for who in ("all", "lead", "reader")}
    assert [each["time"] for each in seen["all"]] == [at(30), at(23), at(3)]
    assert [each["time"] for each in seen["lead"]] == [at(30), 0, 0]
    assert not any(str(int(at(minute))) in str(seen["lead"]) for minute in (3, 23))
    assert seen["reader"] == board.steps("all", changesOnly=True) == seen["all"][:1]
    assert not board.steps("reader", step=seen["all"][1]["id"])
    assert (
        board.call("Ann", "history")[0] == board.call("reader", "apply", undo=seen["all"][0]["id"])[0] == 403
    )


def test_the_author_is_the_token_and_goes_with_an_erasure(server, client, plant, board):
    down = event("went_down", 1, resource="Crane")
    down.author = "somebody else"
    with Client(server.address, token=server.tokens["lead"]) as lead:
        lead.report_events(plant, [down])
    assert client.report_events(plant, [down]).results[0].outcome == EventResult.DUPLICATE
    assert [each["author"] for each in board.steps()] == ["lead"]
    assert [each.id for each in client.export_agent_data(plant, "lead").events] == [down.id]
    report(client, plant, event("agent_changed", 2, id="off", agent={"id": "Ann"}, added_absences=[(3, 4)]))
    report(client, plant, tick(5))
    for name in "lead", "Ann":
        client.erase_agent_data(plant, name)
    assert [(each["author"], each["text"]) for each in board.steps()] == [
        ("", "Crane is out until further notice.")
    ]


def test_an_order_and_a_copy_are_each_corrected_and_undone_as_one_step(server, client, create):
    plain = [task(name, 5, "Ann", job="J") for name in ("J/1", "J/2")]
    plant = create(orders.plant(orders.order("A", "gear", 3), items=[{"id": "gear"}], tasks=plain))
    client.sync_orders(plant, orders.plant(orders.order("A", "gear", 5), items=[{"id": "gear"}]))
    board, before = Board(server, plant), plan_of(client, plant)
    assert [(each["author"], each["text"]) for each in board.steps()] == [
        ("all", "The order A is changed to 5 of gear.")
    ]
    for job, source in ("R", {"item": "gear", "quantity": 4}), ("K", {"like": "J"}):
        added = board.commit(job=job, due=int(at(100)), **source)
        corrected = board.commit(correct=added, values={"due_time": int(at(200))})
        assert board.steps()[0]["text"].endswith("due Mon 4 Jan 09:20.")
        assert {it.due_time.seconds for it in client.get_schedule(plant).tasks if it.job == job} - {0} == {
            at(200)
        }
        assert (
            "already been undone or corrected by lead" in board.call("all", "apply", undo=added)[1]["message"]
        )
        board.commit(undo=corrected)
        assert {it.due_time.seconds for it in client.get_schedule(plant).tasks if it.job == job} - {0} == {
            at(100)
        }
        board.commit(undo=board.steps()[0]["id"], wholly=True)
        assert plan_of(client, plant).keys() == before.keys()


def test_an_undo_names_what_came_since_and_bad_corrections_are_refused(client, plant, board):
    added = board.apply(like="J", job="K", due=int(at(100)))
    report(client, plant, started("K/Weld", 1, "Bob"))
    assert board.call("lead", "preview", undo=added)[1]["since"] == "K/Weld is started by Bob."
    start, revision = board.steps()[0]["id"], client.get_site(plant).revision
    for body, cause in [
        ({"undo": added}, "there is news"),
        ({"undo": "nothing"}, "no longer remembers"),
        ({"undo": "cotakt/added/Weld"}, "no longer remembers"),
        ({"correct": start}, "Nothing differs"),
        ({"correct": start, "values": []}, "must be an object"),
        ({"correct": start, "values": {"time": int(at(9))}}, "in the future"),
        ({"correct": start, "values": {"agents": ["Zed"]}}, "unknown agent"),
        ({"correct": start, "values": {"agents": "Ann"}}, "must be a list"),
        ({"events": [{"agentChanged": {"agent": {"id": "Ann"}, "addedAbsences": [{}]}}]}, "added_absences"),
    ]:
        status, answer = board.call("lead", "apply", **body)
        assert status == 400 and cause in answer["message"], body
    assert client.get_site(plant).revision == revision


def test_an_added_absence_is_remembered_until_long_after_its_end():
    def absence(time, end):
        added = event("agent_changed", time, id=f"{time}", agent={"id": "Ann"}, added_absences=[(time, end)])
        return Fact.of(added.SerializeToString())

    year = 365 * 24 * 60
    facts = [absence(0, 60), absence(1, 2 * year), *(absence(year + n, year + 60) for n in range(3))]
    assert list(outdated(facts, {fact.id for fact in facts})) == facts[:1]


def test_every_kind_of_event_has_a_sentence():
    kinds = {field.name for field in Event.DESCRIPTOR.oneofs_by_name["kind"].fields} - {"tick", "retracted"}
    facts = [Fact.of(Event(**{kind: {}}).SerializeToString()) for kind in kinds]
    assert all(len(sentences([fact], None)) == 1 for fact in facts)


def test_the_stock_that_a_site_was_made_with_is_nobodys_step(server, create):
    stock = {"items": [{"id": "gear"}], "stock": [{"item": "gear", "quantity": 9}]}
    assert Board(server, create(orders.plant(orders.order("A", "gear", 3), **stock))).steps() == []


def test_an_update_is_listed_among_the_events_and_undone_without_what_came_after(
    open_board, client, plant, board
):
    def update(change):
        change(given := client.get_site(plant))
        client.update_site(given)

    def first_update(given):
        given.definition.agents[0].skills.remove("fit")
        given.definition.agents.add(id="Zoë", kind="HUMAN")
        given.settings.approval_threshold = 7

    board.apply(events=[{"wentDown": {"resource": "Crane"}}])
    update(first_update)
    board.apply(events=[{"cameBack": {"resource": "Crane"}}])
    update(lambda given: given.definition.agents[1].skills.append("paint"))
    told = (
        "The agent Ann is changed: skills. The agent Zoë is added. The setting approval_threshold is changed."
    )
    steps = board.steps("reader")
    assert [(each["author"], each["text"]) for each in steps[1:3]] == [
        ("lead", "Crane is back."),
        ("all", told),
    ]
    assert board.call("lead", "apply", undo=steps[2]["id"])[0] == 403
    assert plan_of(client, plant)["Weld"][2] == "Bob"
    page, panel = open_plan(open_board, "all", plant)
    press(page, "History", "Undo: The agent Ann", "Confirm")
    expect(panel.locator("li")).to_contain_text(
        [f"Undone: {told}", "Bob", "back", "taken back by all", "out"]
    )
    now = client.get_site(plant)
    assert [each.skills for each in now.definition.agents] == [["fit", "sign"], ["fit", "paint"]]
    assert not now.settings.HasField("approval_threshold")
    board.apply("all", undo=board.steps()[0]["id"])
    assert client.get_site(plant).settings.approval_threshold == 7
    update(lambda given: given.definition.agents[1].skills.append("glue"))
    assert "Bob has been changed again" in board.call("all", "apply", undo=steps[0]["id"])[1]["message"]
    for name in "Zoë", "all":
        client.erase_agent_data(plant, name)
    steps = [each for each in board.steps() if each["author"] != "lead"]
    assert {(each["author"], each["needs"]) for each in steps} == {("", None)} and "Zoë" not in str(steps)


def test_approvals_of_values_are_undone_from_the_last(client, plant, board):
    for weight in 2, 3:
        client.approve_values(plant, Approval(objective={"flow_time": weight}))
    last, first = board.steps()
    assert (last["author"], last["text"]) == ("all", "New weights are approved.")
    assert "undo that one first" in board.call("all", "preview", undo=first["id"])[1]["message"]
    assert board.call("all", "preview", undo=last["id"])[0] == 200
    board.apply("all", undo=last["id"])
    assert client.get_values(plant).objective.flow_time == 2
    assert [each.get("undoneBy") for each in board.steps()] == [None, "all", None]
