"""The lead's page tells what is so, and changes nothing behind anyone's back."""

import re

from playwright.sync_api import expect

from tests.scheduler.server.board.calling import post
from tests.scheduler.server.board.leading import choose, open_plan, plan_of, press, preview_move, report
from tests.support.builder import human, link, problem, skill, task
from tests.support.events import at, event, finished, started, tick

FIT, CHECK, DAY = skill("fit"), skill("check"), 24 * 60
FITTERS = [human(name, "fit") for name in ("Ann", "Bob", "Cy")]
# Notes the text of the last frame that is drawn.
WATCH_CANVAS = """() => {
  const pen = CanvasRenderingContext2D.prototype, { fillText } = pen;
  window.drawn = new Map();
  pen.fillText = function (text, x, y) {
    drawn.set(text, x);
    fillText.call(this, text, x, y);
  };
}"""


def test_the_second_of_two_leads_is_told_of_the_first_ones_move(open_board, client, create):
    plant = create(problem(FITTERS, [task("Weld", 30, FIT, release_time=60)]))
    (first, _), (second, panel) = (open_plan(open_board, who, plant) for who in ("lead", "all"))
    preview_move(first, "Weld", "Bob")
    preview_move(second, "Weld", "Cy")
    press(first, "Confirm")
    expect(first.locator(".panel")).to_contain_text("Fixed to Bob by lead")
    press(second, "Confirm")
    expect(panel.get_by_role("alert")).to_contain_text('"Weld" has been moved to "Bob" by "lead".')
    assert plan_of(client, plant)["Weld"][2] == "Bob"
    press(second, "Preview again", "Try overruling that")
    expect(panel).to_contain_text("This replaces a decision. Fixed to Bob by lead")
    press(second, "Confirm")
    expect(panel).to_contain_text("Fixed to Cy by all")
    press(first, "Undo")
    expect(first.locator(".toast")).to_contain_text("since there is news: Weld is fixed to Cy.")


def test_confirm_changes_nothing_once_the_task_has_started_or_its_person_is_out(open_board, client, create):
    tasks = [task(name, 30, FIT, release_time=60 * (1 + n)) for n, name in enumerate(["T1", "T2", "T3"])]
    plant = create(problem(FITTERS, tasks))
    page, panel = open_plan(open_board, "lead", plant)
    for name, news, told in [
        ("T1", [started("T1", 0, "Ann")], 'has been started by "Ann"'),
        ("T2", [started("T2", 0, "Bob"), started("T2", 1, "Ann")], 'has been handed over to "Ann"'),
        ("T3", [event("went_down", 1, agent="Cy")], '"Cy" is out, and was to be on "T3"'),
    ]:
        preview_move(page, name, "Cy")
        report(client, plant, *news)
        revision = client.get_site(plant).revision
        press(page, "Confirm")
        expect(panel.get_by_role("alert")).to_contain_text(told)
        assert client.get_site(plant).revision == revision
        press(page, "Close")


def test_a_button_with_no_preview_does_not_repeat_a_colleagues_report(server, client, create):
    plant = create(problem(FITTERS, [task("A", 30, FIT)], materials=[{"id": "steel"}]))
    arrived = [{"materialDelivered": {"material": "steel", "amount": 5}}]
    body = {"site": plant, "revision": client.get_site(plant).revision, "events": arrived}
    first, second = (post(server.url, "apply", body, server.tokens[who]) for who in ("lead", "all"))
    assert (first[0], second[0]) == (200, 400) and '"steel" has been delivered' in second[1]["message"]
    assert client.get_site(plant).materials[0].stock == 5


def test_jobs_that_cannot_finish_are_counted_before_and_after_the_report(open_board, client, create):
    jobs = [f"J{number}" for number in range(5)]
    steps = [task(f"{job}/{it.skill}", 10, it, job=job, due_time=999) for job in jobs for it in (FIT, CHECK)]
    links = [link(f"{job}/fit", f"{job}/check") for job in jobs]
    plant = create(problem([*FITTERS, human("Ida", "check")], steps, links))
    page, panel = open_plan(open_board, "lead", plant)
    press(page, "Report absence")
    page.get_by_label("Who or what").select_option("Ida")
    page.get_by_label("Until").fill("")
    press(page, "Preview")
    expect(panel).to_contain_text("5 jobs could not finish: J0, J1, J2, J3, J4.")
    press(page, "Confirm")
    expect(page.locator(".brief")).to_have_text("10 tasks · 0 under way · 5 jobs cannot finish")
    expect(panel).to_contain_text("Jobs that cannot finish · 5")
    press(page, "J2 ✕ cannot finish")
    expect(panel).to_contain_text("J2 cannot be finished.")
    report(client, plant, event("came_back", 1, agent="Ida"))
    expect(panel).to_contain_text("J2 is on time")


def test_why_late_leads_with_the_sum_and_follows_the_plan(open_board, client, create):
    long = [task(f"Long{n}", 60 * n, FIT, pinned_agents=[who]) for n, who in ((1, "Ann"), (2, "Bob"))]
    plant = create(problem(FITTERS[:2], [*long, task("Rush", 30, FIT, job="J", due_time=40, release_time=5)]))
    report(client, plant, started("Long1", 0, "Ann"), started("Long2", 0, "Bob"))
    page, panel = open_plan(open_board, "reader", plant)
    press(page, "50 min late")
    expect(panel.locator("p").first).to_contain_text(
        "J is 50 min late. Of the 1 h 25 min from 06:05: 55 min waiting for fit and 30 min of its own work."
    )
    expect(panel).to_contain_text("Rush waits for Ann")
    report(client, plant, event("task_progressed", 10, task="Long1", expected_end_time=200))
    expect(panel).to_contain_text("Rush waits for Bob")
    expect(panel).to_contain_text("J is 1 h 50 min late")
    report(client, plant, event("task_cancelled", 11, task="Rush"))
    expect(panel).to_contain_text("J is finished or cancelled.")


def test_why_late_tells_a_real_finish_only_to_the_role_pace(server, open_board, client, create):
    steps = [task("Glue", 30, "Ann", job="J", due_time=10), task("Sand", 30, "Bob", job="J", due_time=40)]
    plant = create(problem(FITTERS, steps, [link("Glue", "Sand", min_gap=45)]))
    report(client, plant, started("Glue", 3, "Ann"), finished("Glue", 23), tick(30))
    page, panel = open_plan(open_board, "reader", plant)
    press(page, "58 min late")
    expect(panel).to_contain_text("Sand waits until 07:08 for the time that must pass after Glue.")
    assert not re.search("06:[02]3|45 min", panel.inner_text())
    for question in ({"whyLate": "J"}, {"whyLate": "Glue"}, {"whyStart": "Sand"}, {"whyStart": "Glue"}):
        body = {"siteId": plant, "question": question}
        plain, full = (str(post(server.url, "Explain", body, server.tokens[it])) for it in ("reader", "all"))
        assert "06:23" in full and not re.search("06:[02]3", plain)


def test_a_rush_order_has_every_step_each_with_its_due_time_and_a_name_of_its_own(open_board, client, create):
    steps = [task(f"J/{name}", minutes, FIT, job="J") for name, minutes in (("a", 5), ("b", 90), ("c", 5))]
    links = [link("J/a", "J/b"), link("J/b", "J/c", kind="START_TO_START")]
    plant = create(problem(FITTERS, [*steps, task("x", 5, FIT, job="Taken")], links))
    report(client, plant, started("J/a", 0, "Ann"), finished("J/a", 5), started("J/b", 5, "Ann"))
    (page, panel), (other, _) = (open_plan(open_board, who, plant) for who in ("lead", "all"))

    def preview(page, name, like):
        press(page, "Add rush order")
        page.get_by_label("Name").fill(name)
        page.get_by_label("Same steps as").select_option(label=like)
        page.get_by_label("Due").fill("2027-01-04T06:45")
        press(page, "Preview")

    for like, told in (("J", '"Taken" is open already'), ("None: a single task", 'already a job "Taken"')):
        preview(page, "Taken", like)
        expect(panel.get_by_role("alert")).to_contain_text(told)
    preview(page, "R", "J")
    preview(other, "R", "Taken")
    expect(panel).to_contain_text("It would be done at 07:40")
    other.get_by_role("button", name="Confirm").wait_for()
    press(page, "Confirm")
    expect(panel).to_contain_text("R▼ 55 min late")
    press(other, "Confirm")
    expect(other.locator(".panel").get_by_role("alert")).to_contain_text('Another job "R" has been added.')
    own = {
        each.assignment.task: each.due_time.seconds
        for each in client.get_schedule(plant).tasks
        if each.job == "R"
    }
    assert own == {"R/a": 0, "R/b": at(45), "R/c": at(45)}


def test_find_goes_to_an_order_days_ahead_and_long_names_differ(open_board, create):
    names = [f"Assembly technician {who} Gonzalez (day shift, building four)" for who in ("María", "Mario")]
    jobs = [f"Customer order {number} for one gearbox" for number in (71, 72)]
    tasks = [
        task("Today", 30, names[1], job=jobs[0]),
        task("Bühl", 30, names[0], job=jobs[1], release_time=3 * DAY),
    ]
    page, panel = open_plan(open_board, "reader", create(problem(map(human, names), tasks)))
    page.evaluate(WATCH_CANVAS)
    for search, told in [
        ("nothing", "Nothing matches"),
        ("technician", "2 tasks, from 06:00"),
        ("MARIA", "1 task, from Thu 7 Jan 06:00"),
        ("maria technician", "1 task, from Thu 7 Jan 06:00"),
        ("buhl", "1 task, from Thu 7 Jan 06:00"),
    ]:
        page.get_by_label("Find").fill(search)
        expect(page.locator(".found")).to_have_text(told)
    page.wait_for_function("() => drawn.has('Bühl') && [...drawn.keys()].some((text) => text.includes('72'))")
    page.keyboard.press("Enter")
    expect(panel.get_by_role("heading", level=2)).to_have_text("Bühl")
    page.get_by_label("Find").fill("")
    for who in "María", "Mario":
        page.wait_for_function(
            "(who) => [...drawn].some(([text, x]) => x < 50 && text.includes(who))", arg=who
        )


def test_a_task_is_moved_to_another_day(open_board, client, create):
    plant = create(problem(FITTERS[:1], [task("Weld", 30, FIT, release_time=60)]))
    page, panel = open_plan(open_board, "lead", plant)
    choose(page, "Weld")
    page.get_by_label("Day").fill("2027-01-06")
    press(page, "Preview", "Confirm")
    expect(panel).to_contain_text("Fixed at Wed 6 Jan 07:00 by lead")
    assert plan_of(client, plant)["Weld"][0] == 2 * DAY + 60
