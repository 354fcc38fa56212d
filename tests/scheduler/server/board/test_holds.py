"""A site with holds, materials and optional jobs, over gRPC and in a browser."""

from playwright.sync_api import expect
from typer.testing import CliRunner

from cotakt.v1 import GetScheduleRequest, PlannedTask, Question, ScheduleFilter
from cotakt.v1.scheduler_service_pb2_grpc import SchedulerServiceStub
from cotakt_scheduler.cli import app
from tests.scheduler.server.board.calling import post
from tests.support.builder import (
    equipment,
    hold,
    human,
    job,
    link,
    material,
    mode,
    problem,
    robot,
    seat,
    task,
)
from tests.support.events import event, finished, held, started, table, tick


def patient(name, **first):
    admit = task(f"{name}-in", mode(10, "Ann", consumes={"kit": 1}), job=name, **first)
    return [admit, task(f"{name}-rest", 40, seat(name), job=name, due_time=50)]


WARD = problem(
    [equipment("Bed", "bed"), robot("Cart"), human("Ann")],
    [*patient("P", weight=5), *patient("Q"), *patient("Extra")],
    [link(f"{name}-in", f"{name}-rest") for name in ("P", "Q", "Extra")],
    holds=[hold(name, f"{name}-in", f"{name}-rest", skill="bed") for name in ("P", "Q", "Extra")],
    materials=[material("kit", 1, (20, 5))],
    jobs=[job("Extra", 60)],
    objective={"tardiness": 1},
)
WARD.tasks[1].weight = 5


def plan_after(client, name, *events):
    return client.wait_for_schedule(name, client.report_events(name, events).revision, timeout=120)


def test_schedules_watchers_and_previews_carry_holds_stock_and_skipped_jobs(server, client, create):
    ward = create(WARD)
    plan = client.get_schedule(ward)
    assert held(plan.holds) == {"P": (0, 50, "Bed"), "Q": (50, 100, "Bed")}
    assert plan.summary.skipped_jobs == ["Extra"] and not plan.summary.violations
    assert [each.state for each in plan.tasks if each.job == "Extra"] == [PlannedTask.SKIPPED] * 2
    request = GetScheduleRequest(site_id=ward, page_size=1, filter={"agent": "Bed"})
    token = [("authorization", f"Bearer {server.tokens['reader']}")]
    page = SchedulerServiceStub(server.channel).GetSchedule(request, metadata=token)
    assert [each.id for each in page.holds] == ["P"] and page.next_page_token
    assert "Extra" in client.explain(ward, Question(why_start="Extra-in")).sentence

    early = [started("P-in", 0, "Ann"), finished("P-in", 10), finished("P-rest", 30)]
    early.append(event("material_delivered", 20, material="kit", amount=5))
    assert held(client.preview_change(ward, early).holds) == {"Q": (30, 80, "Bed")}
    plan_after(client, ward, *early)
    since = {"after_version": plan.summary.version, "after_checksum": plan.summary.checksum}
    change = next(client.watch_schedule(ward, filter=ScheduleFilter(agent="Bed"), **since))
    assert change.removed_holds == ["P"] and held(change.holds) == {"Q": (30, 80, "Bed")}
    assert client.explain(ward, Question(why_changed={"version": plan.summary.version})).news

    described = client.get_site(ward, jobs=["Extra"])
    assert [(each.id, each.stock, len(each.deliveries)) for each in described.materials] == [("kit", 5, 0)]
    assert (described.definition.holds[:], described.definition.jobs[:]) == (WARD.holds[2:], WARD.jobs[:])
    client.update_site(client.get_site(ward))
    command = ["site", "--server", server.address, "schedule", ward]
    text = CliRunner().invoke(app, command, env={"COTAKT_TOKEN": server.tokens["reader"]}).output
    assert "to hold   Q  Bed" in text and "skipped   Extra-in" in text
    xml = CliRunner().invoke(app, [*command, "--b2mml"], env={"COTAKT_TOKEN": server.tokens["reader"]}).output
    assert xml.count("cotakt.skipped") == 2


def test_a_worker_is_told_that_the_material_and_the_bed_are_not_there(server, client, create):
    ward = create(WARD)

    def awaited():
        _, answer = post(server.url, "work", {"site": ward, "agent": "Ann"}, server.tokens["Ann"])
        return answer["tasks"][0]["waitsFor"]

    assert awaited() == []
    plan_after(client, ward, started("P-in", 0, "Ann"), finished("P-in", 10))
    assert awaited() == ["1 more of kit", "Bed"]
    plan_after(client, ward, finished("P-rest", 15), event("material_counted", 15, material="kit", amount=1))
    assert awaited() == []


def test_a_lead_sees_holds_and_settles_a_delivery_a_skipped_job_and_a_rush_order(open_board, client, create):
    ward = create(WARD)
    plan_after(client, ward, started("P-in", 0, "Ann"), finished("P-in", 10), tick(25))
    page = open_board("lead", f"#site={ward}")
    panel = page.locator(".panel")
    page.locator(".chart[data-holds='2']").wait_for()
    expect(page.locator(".brief")).to_contain_text("1 skipped")
    panel.get_by_role("button", name="kit has arrived").click()
    expect(panel).not_to_contain_text("Overdue deliveries")
    panel.get_by_role("button", name="Plan it anyway: Extra").click()
    page.locator(".chart[data-holds='3']").wait_for()

    page.get_by_role("button", name="Add rush order").click()
    page.get_by_label("Name").fill("R")
    panel.locator("select").first.select_option("P")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Confirm").click()
    page.locator(".chart[data-holds='4']").wait_for()
    plan = plan_after(client, ward)
    rows = table(plan.tasks)
    assert held(plan.holds)["R"] == (rows["R-in"][0], rows["R-rest"][1], "Bed")
    assert client.get_site(ward).materials[0].stock == 5
