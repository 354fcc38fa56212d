"""`Explain` and the board's calls on a real server, and its pages in a real Chromium."""

import re
import signal

import grpc
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from cotakt.client import Client
from cotakt.v1 import News, Question, Rule, Trial
from cotakt_scheduler.cli import app
from cotakt_scheduler.formats import write_problem
from cotakt_sim.generators import factory
from tests.scheduler.server.board.calling import post
from tests.scheduler.servers import running_command, wait_until
from tests.support.builder import human, link, problem, skill, task
from tests.support.events import added, event, finished, started, table, tick
from tests.support.shifts import KINDS, Shift

FIT, ODD = skill("fit"), "<img src=x onerror=alert(1)>"
WORK = problem(
    [human("Ann", "fit", "sign"), human("Bob", "fit", duration_factors={"fit": 2}), human(ODD)],
    [
        task("A", 30, FIT, job="J", type="fit"),
        task("B", 30, FIT, job="J", type="fit", due_time=45),
        task(f"{ODD}-task", 30, ODD),
    ],
    [link("A", "B")],
)
WITH_BOB = Question(why_not={"task": "B", "agents": ["Bob"]})


@pytest.fixture
def plant(create):
    return create(WORK)


@pytest.fixture
def call(server, plant):
    return lambda who, name, **body: post(server.url, name, {"site": plant, **body}, server.tokens[who])


def report(client, plant, *events):
    return client.wait_for_schedule(plant, client.report_events(plant, events).revision)


def plan_of(client, plant):
    return client.wait_for_schedule(plant, client.get_site(plant).revision)


def falsified(answer):
    """Makes an answer untrue, to show that its confirmation can fail."""
    for trial in answer.trials:
        trial.cost *= 1.01
        for violation in trial.violations:
            violation.rule = Rule.RULE_FORM
    for news in answer.news:
        news.kind = News.CANCELLED if news.kind == News.ADDED else News.ADDED
        for change in news.changes:
            change.path[:] = change.path or [change.task]
    return answer.trials or answer.news


def test_answers_about_a_generated_site_are_confirmed_and_an_accepted_offer_is_what_is_published(client):
    shift = Shift(client, factory(40, 1), 1, moves=2000)
    shift.advance()
    for question, confirm in map(shift.question, KINDS):
        confirm(answer := client.explain(shift.id, question))
        if falsified(answer):
            with pytest.raises(AssertionError):
                confirm(answer)
    asked = (client.explain(shift.id, shift.question("colleague")[0]).trials[0] for _ in range(20))
    trial = next(each for each in asked if each.verdict != Trial.FORBIDDEN)
    accepted = event("task_overridden", 0)
    accepted.task_overridden.CopyFrom(trial.offer)
    accepted.time.CopyFrom(shift.judge.problem.start_time)
    expected = shift.judge.plan | {each.task: each for each in trial.assignments}
    plan = report(client, shift.id, accepted)
    assert all(each.assignment == expected[each.assignment.task] for each in plan.tasks)
    assert plan.summary.cost == pytest.approx(trial.cost)


def test_a_trials_offer_is_committed_in_the_callers_name(server, client, plant):
    with Client(server.address, token=server.tokens["lead"]) as lead:
        [trial] = lead.explain(plant, WITH_BOB).trials
        assert lead.commit_offer(plant, trial.plan_offer.id).exact
    [moved] = [each for each in plan_of(client, plant).tasks if each.HasField("override")]
    assert (moved.assignment in trial.assignments, moved.override.author) == (True, "lead")


def test_explain_needs_report_to_try_ideas_and_the_command_asks_it(server, plant):
    with Client(server.address, token=server.tokens["reader"]) as reader:
        assert reader.explain(plant, Question(why_start="B")).version == 1
        with pytest.raises(grpc.RpcError) as refused:
            reader.explain(plant, WITH_BOB)
    assert refused.value.code() == grpc.StatusCode.PERMISSION_DENIED
    command = ["site", "--server", server.address, "--token", server.tokens["lead"], "explain", plant]
    assert "That would cost" in CliRunner().invoke(app, [*command, "--task", "B", "--at", "7:00"]).output


def test_the_version_that_someone_saw_outlasts_the_last_50_but_not_an_erasure(client, create):
    plant = create(problem([human("Ann")], [task("A", 30, "Ann")]), iteration_limit=1)
    since = Question(why_changed={"version": 1, "agent": "Ann"})
    assert not client.explain(plant, since).news
    for minute in range(1, 52):
        report(client, plant, tick(minute))
    assert client.explain(plant, since).sentence == "1 task changed. A had not started by 06:51."
    client.erase_agent_data(plant, "Ann")
    with pytest.raises(grpc.RpcError) as gone:
        client.explain(plant, since)
    assert gone.value.code() == grpc.StatusCode.OUT_OF_RANGE


@pytest.mark.parametrize(
    ("name", "body", "allowed"),
    [
        ("view", {}, "all lead reader"),
        ("preview", {}, "all lead"),
        ("apply", {}, "all lead"),
        ("agents", {}, "all lead reader"),
        ("work", {"agent": "Ann"}, "all lead reader Ann"),
        ("work", {"agent": "Bob"}, "all lead reader"),
        ("news", {"agent": "Bob", "version": 1}, "all lead reader"),
        ("act", {"agent": "Ann"}, "all lead Ann"),
        ("act", {"agent": "Bob"}, "all lead"),
        ("curves", {"agent": "Ann"}, "all Ann"),
        ("curves", {"agent": "Bob"}, "all"),
    ],
)
def test_who_may_make_each_call(server, call, name, body, allowed):
    assert [who for who in server.tokens if call(who, name, **body)[0] != 403] == allowed.split()
    assert post(server.url, name, body)[0] == 401


def test_pace_is_hidden_on_the_board_as_over_grpc(server, client, plant, call):
    report(client, plant, started("A", 0, "Ann"), finished("A", 20))
    assert [len(call(who, "view")[1]["done"]) for who in ("all", "lead")] == [1, 0]
    shown = [
        post(server.url, "GetSite", {"siteId": plant}, server.tokens[who]) for who in ("all", "lead", "Ann")
    ]
    assert [(status, "durationFactors" in str(site)) for status, site in shown] == [
        (200, True),
        (200, False),
        (403, False),
    ]


def test_a_look_at_the_curves_of_someone_else_is_logged(server, plant, call):
    call("all", "curves", agent="Ann")
    assert server.logged(rf"board/curves on '{plant}' by '(\w+)'") == "all"


def test_a_worker_acts_only_on_their_own_tasks_and_events(client, plant, call):
    assert call("Ann", "act", agent="Ann", action="start", task=f"{ODD}-task")[0] == 400
    others = call("lead", "act", agent=ODD, action="start", task=f"{ODD}-task")[1]["ids"][0]
    report(client, plant, mes := started("A", 0, "Ann"))
    assert [call("Ann", "act", agent="Ann", action="undo", event=each)[0] for each in (others, mes.id)] == [
        400,
        400,
    ]


def test_the_last_word_stands_though_the_clock_has_not_moved(client, plant, call):
    for kind in ("wentDown", "cameBack", "wentDown"):
        call("lead", "apply", events=[{kind: {"agent": "Ann"}}])
    assert table(plan_of(client, plant).tasks)["A"][2:] == ("Bob",)


def test_bad_calls_are_refused_with_the_cause_and_change_nothing(server, client, plant, call):
    down, revision = {"wentDown": {"agent": "Ann"}}, client.get_site(plant).revision
    for body, cause in [
        ({"events": [down, {"wentDown": {"agent": "Zed"}}]}, "unknown agent"),
        ({"events": [down, {"taskFailed": {"task": "Q"}}]}, "has no task"),
        ({"events": [{"taskAdded": {"task": {"id": "A", "modes": [{}]}}}]}, "already a task"),
        ({"events": [{"wentDwon": {}}]}, "wentDwon"),
        ({"events": [7]}, "events"),
        ({"like": "J", "job": "J", "due": 5}, "no open job"),
        ({"like": "J", "job": "\ud800", "due": 5}, "must be text"),
        ({"like": "J", "job": "K", "due": "noon"}, "whole number"),
    ]:
        status, answer = call("lead", "apply", **body)
        assert status == 400 and cause in answer["message"], body
    for raw, expected in ((b"{", 400), (b"[]", 400), (b"[" * 10**5, 400), (b" " * (4 * 2**20 + 1), 400)):
        assert post(server.url, "apply", raw, server.tokens["lead"])[0] == expected
    assert client.get_site(plant).revision == revision


def chart_of(open_board, who, plant, **options):
    """The page, and the middle of a row at some minutes from the start."""
    page = open_board(who, f"#site={plant}", **options)
    page.locator(".chart[data-tasks='3']").wait_for()
    box = page.locator(".scroller").bounding_box()
    now = 180 + 0.15 * (box["width"] - 180)
    return page, lambda row, minutes: (now + minutes * 66 / 30, box["y"] + 38 + 48 * row + 24)


def test_a_lead_asks_drags_confirms_and_undoes(open_board, client, plant):
    page, spot = chart_of(open_board, "lead", plant)
    panel = page.locator(".panel")
    panel.get_by_role("button", name="15 min late").click()
    expect(panel).to_contain_text("J is 15 min late")
    page.mouse.click(*spot(0, 45))
    expect(panel).to_contain_text(
        "B must follow A, which ends at 06:30."
    )  # The site's time, not the browser's.

    def drag(row):
        page.mouse.move(*spot(0, 45))
        page.mouse.down()
        page.mouse.move(*spot(row, 46), steps=3)
        page.mouse.up()

    drag(2)
    expect(panel).to_contain_text(f"B has no seat for {ODD}")
    drag(1)
    expect(panel).to_contain_text("45 min late (+30 min)")
    assert table(plan_of(client, plant).tasks)["B"] == (30, 60, "Ann")
    page.get_by_label("Reason").fill(ODD)
    page.get_by_role("button", name="Confirm").click()
    expect(panel).to_contain_text(f"Fixed to Bob by lead: {ODD}")
    assert table(plan_of(client, plant).tasks)["B"] == (30, 90, "Bob")
    assert not page.locator("main img").count()
    page.get_by_role("button", name="Undo").click()
    expect(panel).not_to_contain_text("Overrides")


def test_a_finger_drags_only_the_task_that_it_has_tapped(open_board, window, plant):
    page, spot = chart_of(open_board, "lead", plant)
    screen, panel = window.new_cdp_session(page), page.locator(".panel")

    def touch(*spots):
        for index, (x, y) in enumerate(spots):
            kind = "touchMove" if index else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    down_to_bob = [spot(row, 45) for row in (0, 0.5, 1, 1)]
    touch(*down_to_bob)
    expect(panel.get_by_role("heading", level=2)).to_have_text("Needs attention")
    touch(spot(0, 45))
    expect(panel).to_contain_text("B must follow A")
    touch(*down_to_bob)
    expect(panel).to_contain_text("B could start at 06:30 with Bob")


def test_the_preview_of_an_absence_names_who_is_out_and_moves_the_task_in_hand(open_board, client, plant):
    report(client, plant, started("A", 0, "Ann"))
    page, _ = chart_of(open_board, "lead", plant)
    page.get_by_label("Find").fill("bob")
    page.locator(".chart[data-tasks='0']").wait_for()
    page.get_by_role("button", name="Report absence").click()
    page.get_by_label("Until").fill("2027-01-04T09:00")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".panel")).to_contain_text("Ann is out until 09:00. A is broken off.")
    expect(page.locator(".chart")).to_have_attribute("data-tasks", "2")


def test_the_keyboard_alone_moves_a_task(open_board, client, plant):
    page, _ = chart_of(open_board, "lead", plant)
    page.get_by_role("application").focus()
    for key in ("ArrowRight", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator(".unseen")).to_have_text("To Ann, at 06:40. Enter previews it.")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Confirm").wait_for()
    for key in ("Tab", "Tab", "x", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".panel")).to_contain_text("Fixed at 06:40 by lead: x")
    expect(page.get_by_role("application")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.get_by_role("application")).not_to_be_focused()


def test_an_absence_and_a_rush_order_are_previewed_and_then_explained(open_board, client, plant):
    page, _ = chart_of(open_board, "lead", plant)
    for opening, label, value, choice, words in [
        ("Report absence", "Until", "2027-01-04T09:00", "Ann", "1 h 15 min late (+1 h)"),
        ("Add rush order", "Name", "K", "J", "It would be done at"),
    ]:
        revision = client.get_site(plant).revision
        page.get_by_role("button", name=opening).click()
        page.get_by_label(label).fill(value)
        page.locator(".panel select").first.select_option(choice)
        page.get_by_role("button", name="Preview").click()
        expect(page.locator(".panel")).to_contain_text(words)
        assert client.get_site(plant).revision == revision
        page.get_by_role("button", name="Confirm").click()
        expect(page.locator(".panel")).to_contain_text("until 09:00")
    rows = table(plan_of(client, plant).tasks)
    assert rows["K/A"][1] <= rows["K/B"][0]
    page.get_by_label("By job").check()
    page.locator(".chart[data-tasks='5']").wait_for()
    page.get_by_role("button", name="What changed").click()
    expect(page.locator(".news")).to_contain_text("Ann is out until 09:00.")
    page.get_by_label("Find").fill("k/")
    page.locator(".chart[data-tasks='2']").wait_for()


def test_confirming_a_preview_that_news_has_overtaken_says_what_has_changed(open_board, client, plant):
    page, _ = chart_of(open_board, "lead", plant)
    page.get_by_role("button", name="Report absence").click()
    page.get_by_label("Until").fill("2027-01-04T09:00")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Confirm").wait_for()
    report(client, plant, event("went_down", 0, agent="Ann", expected_end_time=30))
    revision = client.get_site(plant).revision
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator(".panel").get_by_role("alert")).to_contain_text('"Ann" has been reported out.')
    assert client.get_site(plant).revision == revision
    page.get_by_role("button", name="Preview again").click()
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator(".panel")).to_contain_text("until 09:00")


def test_a_reader_follows_the_plan_and_can_change_nothing(open_board, client, plant):
    page, spot = chart_of(open_board, "reader", plant)
    page.mouse.click(*spot(0, 15))
    report(client, plant, started("A", 0, "Ann"), tick(15))
    expect(page.locator(".panel")).to_contain_text("Under way, about 50% done")
    assert not page.get_by_role("button", name=re.compile("Report|Add|Preview")).count()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not valid")


def test_a_worker_on_a_phone(open_board, client, plant):
    page = open_board("Ann", f"#site={plant}", size=(360, 700))
    page.get_by_role("button", name="Start: A").click()
    page.get_by_role("button", name="Finish: A").wait_for()
    report(client, plant, tick(29))
    page.get_by_role("button", name="Finish: A").click()
    expect(page.locator(".curve circle")).to_have_count(1)
    expect(page.locator(".curve")).to_contain_text(re.compile(r"about \d+ min .* standard time of \d+ min"))
    page.get_by_role("button", name="Start: B").wait_for()
    report(client, plant, added(task("Z", 10, skill("sign"), pinned_start_time=30), 29))
    expect(page.locator(".change")).to_contain_text("There is new work: Z.")
    assert page.evaluate("document.getElementById('page').scrollWidth") <= 360
    page.get_by_role("button", name="Cannot do it: Z").click()
    page.get_by_role("button", name="I cannot do it").click()
    expect(page.locator(".refusal")).to_contain_text("Nobody else can")
    assert table(plan_of(client, plant).tasks)["Z"] is None
    assert ODD not in page.locator("body").inner_text()


ATTEMPTS = """async (url) => {
  const body = JSON.stringify({ siteId: "demo" }), target = `${url}api/DeleteSite`;
  const tried = (promise) => promise.then(() => true, () => false);
  const loaded = (tag, src) => new Promise((resolve) => {
    document.body.append(Object.assign(document.createElement(tag), { src, onload: resolve }));
  });
  await tried(fetch(target, { method: "POST", mode: "no-cors", body }));
  await loaded("iframe", url);
  const headers = { "Content-Type": "application/json" };
  return [await tried(fetch(target, { method: "POST", headers, body })), await tried(fetch(url))];
}"""


def test_the_demo_runs_and_another_origin_cannot_use_it_though_it_has_no_tokens(window, server, tmp_path):
    write_problem(problem([human("Ann")], [task("A", 600, "Ann")]), tmp_path / "shift.json")
    command = "demo", tmp_path / "shift.json", "--no-browser", "--speed", "120"
    with (
        (printed := tmp_path / "printed").open("w") as output,
        running_command(*command, output=output.fileno()) as demo,
        window.new_page() as page,
    ):
        try:
            url = wait_until(lambda: re.match(r".* (\S+)\n", printed.read_text()))[1]
            page.goto(url)
            expect(page.locator(".brief")).to_contain_text("1 under way")
            began = post(url, "view", {"site": "demo"})[1]["now"]
            wait_until(lambda: post(url, "view", {"site": "demo"})[1]["now"] > began)
            # Another port on loopback is another origin.
            page.route("**/elsewhere", lambda route: route.fulfill(body="<p>", content_type="text/html"))
            page.goto(f"{server.url}elsewhere")
            assert page.evaluate(ATTEMPTS, url) == [False, False]
            assert not page.frames[1].locator("#top").count()
            for headers in (
                {"Origin": server.url[:-1]},
                {"Host": "rebound.test"},
                {"Content-Type": "text/plain"},
            ):
                assert post(url, "DeleteSite", {"siteId": "demo"}, headers=headers)[0] == 403
            assert post(url, "session")[1]["sites"] == ["demo"]
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.poll() == 0
