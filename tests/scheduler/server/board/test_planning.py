"""The pages for planners, in a browser."""

import base64
from concurrent.futures import ThreadPoolExecutor

import grpc
import openpyxl
import pytest
from playwright.sync_api import expect

from cotakt_scheduler import formats
from tests.scheduler.server.board.calling import post
from tests.scheduler.servers import wait_until
from tests.support.builder import assign, human, problem, schedule, skill, task
from tests.support.events import event, site
from tests.support.orders import about, centre, order, order_added, plant, step

MARKUP = "<img src=x onerror=alert(1)>"


def gears():
    """Each takes a minute a unit three times over, so B cannot be done in time."""
    orders = [
        order("A", "gear", 30, due_time=600, customer="Zeta"),
        order("B", "gear", 60, due_time=120, customer=MARKUP),
        order("C", "gear", 10, due_time=900, customer="Élan", held=True),
    ]
    return plant(*orders, items=[{"id": "gear"}])


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def stated(client, name):
    return {each.order.id: each.order for each in client.list_orders(name)}


def test_orders_are_listed_late_first_follow_the_plan_and_lead_to_why(open_board, client, create):
    name = create(gears())
    page = open_board("reader", f"#page=orders&site={name}")
    names = page.locator(".orders tbody th")
    expect(names).to_have_text(["B", "C", "A"])
    expect(page.locator(".orders tbody tr").first).to_contain_text("▼ 1 h late")
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
    press(page, "Promised")
    expect(names).to_have_text(["B", "A", "C"])
    press(page, "Promised")
    expect(names).to_have_text(["C", "A", "B"])
    client.report_events(name, [order_added(order("D", "gear", 1, due_time=2000, customer="Elan"))])
    page.get_by_label("Find").fill("elan")
    expect(names).to_have_text(["D", "C"])
    page.get_by_label("Find").fill("")
    press(page, "B")
    expect(page.locator(".side .buttons button")).to_have_count(0)
    expect(page.get_by_role("navigation").get_by_role("link")).not_to_contain_text(["Quote"])
    follow(page, "Why late?")
    expect(page.locator(".panel .verdict")).to_contain_text("1 h")
    page.go_back()
    expect(names).to_have_text(["D", "C", "A", "B"])
    follow(page, "Show on the chart")
    expect(page.locator(".panel h2")).to_have_text("B/10")


def test_a_release_a_new_date_and_a_hold_are_previewed_and_confirmed(open_board, client, create):
    name = create(gears())
    page = open_board("lead", f"#page=orders&site={name}&job=C")
    side = page.locator(".side")
    press(page, "Release")
    expect(side).to_contain_text("It would end")
    assert stated(client, name)["C"].held
    press(page, "Confirm")
    expect(page.locator("tr[data-job=C]")).to_contain_text("On time")

    press(page, "B")
    press(page, "Change the date")
    press(page, "Use the planned end")
    page.get_by_label("Promised for").press("Enter")
    press(page, "Confirm")
    expect(page.locator("tr[data-job=B]")).to_contain_text("no time to spare")
    assert stated(client, name)["B"].due_time == order("B", due_time=180).due_time
    assert stated(client, name)["B"].customer == MARKUP

    press(page, "Put on hold")
    page.get_by_role("button", name="Confirm").wait_for()
    client.report_events(name, [about("order_cancelled", "B", 1)])
    press(page, "Confirm")
    expect(side.get_by_role("alert")).to_contain_text("Not booked")
    press(page, "Preview again")
    expect(side.get_by_role("alert")).to_contain_text('"B" is not an open order')


def test_a_job_of_plain_tasks_gets_another_date_and_keeps_its_links(server, client, create):
    tasks = [task("cut", 60, "Ann", job="J"), task("weld", 60, "Bo", job="J", due_time=90)]
    name = create(problem([human("Ann"), human("Bo")], tasks, links=[{"before": "cut", "after": "weld"}]))
    token, due = server.tokens["lead"], tasks[1].due_time.seconds + 3600
    asked = {"site": name, "job": "J", "action": "redate", "due": due}
    shown = post(server.url, "order_preview", asked, token)[1]
    assert (shown["order"]["standing"], shown["order"]["slack"]) == ("on_time", 1800)
    post(server.url, "apply", {"site": name, "offerId": shown["offerId"]}, token)
    dues = {each.assignment.task: each.due_time.seconds for each in client.get_schedule(name).tasks}
    assert dues == {"cut": 0, "weld": due}
    assert post(server.url, "order_preview", asked | {"action": "hold"}, token)[0] == 400


def test_load_follows_the_floor_and_leads_to_the_rows_of_resources(open_board, client, create):
    steps = [step("gear", "10", "Saw", run_time=1), step("gear", "20", "Kiln", duration=120)]
    centres = [centre("Saw"), centre("Kiln", batch_capacity=500)]
    name = create(plant(order("A", routing="gear", quantity=240), steps=steps, work_centres=centres))
    page = open_board("reader", f"#page=load&site={name}")
    page.get_by_role("button", name="Saw, whole plan: 4 h of 6 h").wait_for()
    client.report_events(name, [event("task_started", 0, task="A/10", agents=["Saw"]), event("tick", 60)])
    page.get_by_role("button", name="Saw, whole plan: 3 h of 5 h").wait_for()
    page.get_by_label("Find").press_sequentially("kil")
    expect(page.locator(".load tbody tr")).to_have_count(1)
    page.locator(".load tr", has_text="Kiln").get_by_role("button").nth(1).click()
    expect(page.locator(".side .pairs li")).to_have_text(["A2 h"])
    follow(page, "Show on the chart")
    page.locator(".chart[data-tasks='2']").wait_for()
    page.get_by_label("Find").fill("kiln")
    page.locator(".chart[data-tasks='1']").wait_for()


def test_a_quote_is_dropped_when_its_form_changes_and_an_option_is_booked_once(open_board, client, create):
    name = create(gears())
    page = open_board("lead", f"#page=quote&site={name}")
    for label, value in {"Name": "A", "Quantity": "5", "Customer": MARKUP}.items():
        page.get_by_label(label).fill(value)
    press(page, "Quote")
    expect(page.locator(".options")).to_contain_text('Name: "A" is open already')
    page.get_by_label("Name").fill("Q")
    press(page, "Quote")
    expect(page.locator(".option").first).to_contain_text("No other order becomes late")
    page.get_by_label("Quantity").fill("7")
    expect(page.locator(".option")).to_have_count(0)
    press(page, "Quote")
    page.get_by_role("button", name="Book option 1").dblclick()
    expect(page.locator(".options")).to_contain_text("Q is booked")
    booked = {each.order.id: each for each in client.list_orders(name)}["Q"]
    assert (booked.order.quantity, booked.order.customer) == (7, MARKUP)
    assert booked.order.due_time == booked.end_time
    follow(page, "Show among the orders")
    expect(page.locator("tr.chosen")).to_contain_text("On time")


@pytest.mark.parametrize(("choice", "crews"), [("Approve", {"Ann", "Bo"}), ("Reject", {"Ann"})])
def test_a_proposal_is_seen_by_all_and_decided_by_a_manager(server, open_board, client, choice, crews):
    tasks = [task(f"t{n}", 60, skill("fit"), job=f"J{n}", release_time=60, due_time=240) for n in range(6)]
    plan = schedule(*(assign(f"t{n}", 60 + 60 * n, 120 + 60 * n, "Ann") for n in range(6)))
    definition = problem([human("Ann", "fit"), human("Bo", "fit")], tasks)
    settings = {"approval_threshold": 2, "stability": 0, "iteration_limit": 0, "improve_time": 0}
    client.create_site(site(definition, choice, **settings), plan=plan)
    lead, heard = open_board("lead", f"#page=orders&site={choice}"), []
    watching = ThreadPoolExecutor(1).submit(list, client.watch_schedule(choice, on_proposal=heard.append))
    searched = client.get_site(choice)
    searched.settings.improve_time.FromMilliseconds(100)
    client.update_site(searched)
    assert wait_until(lambda: heard) == [client.get_site(choice).proposal_id]
    press(lead, "Review it")
    expect(lead.locator(".pairs li")).to_have_count(3)
    expect(lead.locator(".root button")).to_have_count(0)
    expect(lead.locator("#top .flag")).to_be_visible()
    follow(lead, "See it on the chart")
    lead.locator(".chart.previewing").wait_for()
    manager = open_board("all", f"#page=proposal&site={choice}")
    press(manager, choice)
    expect(manager.get_by_role("heading", name="No proposal is waiting")).to_be_visible()
    assert {each.assignment.agents[0] for each in client.get_schedule(choice).tasks} == crews
    expect(lead.locator(".panel")).to_contain_text("No proposal is waiting")
    wait_until(lambda: heard[1:] == [""])
    step = post(server.url, "history", {"site": choice}, server.tokens["lead"])[1]["steps"][0]
    assert step["author"] == "all" and f"is {choice.lower()}" in step["text"]
    if choice == "Approve":
        undo = {"site": choice, "undo": step["id"]}
        offer = post(server.url, "preview", undo, server.tokens["all"])[1]["offerId"]
        post(server.url, "apply", {"site": choice, "offerId": offer}, server.tokens["all"])
        assert [each.assignment for each in client.get_schedule(choice).tasks] == plan.assignments
        assert "undone by all" in post(server.url, "preview", undo, server.tokens["all"])[1]["message"]
    press(manager, "Never wait")
    expect(manager.locator(".root")).to_contain_text("No plan waits for approval here")
    client.delete_site(choice)
    assert watching.exception().code() == grpc.StatusCode.NOT_FOUND


def test_a_workbook_is_mended_by_sheet_and_cell_and_becomes_a_site(open_board, client, tmp_path):
    page, path = open_board("all"), tmp_path / "Åkers plant.xlsx"
    press(page, "Make a site from a workbook")
    with page.expect_download() as download:
        press(page, "plant")
    download.value.save_as(path)
    book, sound = openpyxl.load_workbook(path), path.read_bytes()
    book["Orders"]["B3"], book["Orders"]["D4"] = MARKUP, "many"
    book.save(path)
    page.locator("[type=file]").set_input_files(path)
    expect(page.locator(".faults tbody th")).to_have_text(["B3", "D4"])
    expect(page.locator(".faults")).to_contain_text("Sheet Orders")
    expect(page.locator(".faults")).to_contain_text(MARKUP)
    path.write_bytes(sound)
    page.get_by_label("clock").select_option("own")
    page.locator("[type=file]").set_input_files(path)
    press(page, "Make the site")
    page.locator(".chart[data-tasks]:not([data-tasks='0'])").wait_for()
    assert len(client.list_orders("Akers-plant")) == 10


@pytest.mark.parametrize("file", ["plan.xlsx", "plan.xls", "plan.yaml"])
def test_a_file_that_cannot_be_read_is_refused_by_its_own_name(server, file):
    upload = {"site": "new", "file": file, "data": base64.b64encode(b"\xff\x00junk\xff").decode()}
    (fault,) = post(server.url, "create_site", upload, server.tokens["all"])[1]["faults"]
    assert file in str(fault) and "uploaded" not in str(fault)


def test_a_file_may_be_larger_than_other_calls(server, tmp_path):
    formats.write_template("factory", path := tmp_path / "factory.json")
    upload = {"file": path.name, "data": base64.b64encode(path.read_bytes() + b" " * 2**23).decode()}
    assert post(server.url, "check_file", upload, server.tokens["all"])[1]["counts"]["tasks"] == 7


def test_a_site_is_not_made_over_another(server, client, create, tmp_path):
    formats.write_template("factory", path := tmp_path / "factory.yaml")
    upload = {
        "site": create(gears()),
        "file": path.name,
        "data": base64.b64encode(path.read_bytes()).decode(),
    }
    assert post(server.url, "create_site", upload, server.tokens["all"])[0] == 409


def test_each_call_needs_its_role_at_its_site(server, create):
    name, reading = create(gears()), ["status", "catalogue", "orders", "load"]
    refused = {
        "Ann": reading,
        "stranger": [*reading, "order_preview", "create_site"],
        "reader": ["order_preview"],
        "lead": ["check_file", "create_site", "template"],
    }
    for who, calls in refused.items():
        assert {post(server.url, each, {"site": name}, server.tokens[who])[0] for each in calls} == {403}
