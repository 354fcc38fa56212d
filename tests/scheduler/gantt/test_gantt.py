from datetime import UTC, datetime, timedelta

import pytest

from cotakt.v1 import Agent, Assignment, Problem, Progress, Schedule
from cotakt_scheduler.checker import check
from cotakt_scheduler.gantt.content import chart_content
from tests.scheduler.shops import START, at, job_shop, task
from tests.scheduler.theatre import theatre_day
from tests.scheduler.two_shifts import two_shifts
from tests.support import builder

ALARM, INK = [196, 22, 28], [24, 33, 44]


def placed(name, start, end, *agents):
    return Assignment(task=name, agents=agents, start_time=at(start), end_time=at(end))


@pytest.fixture
def morning():
    """A best-effort plan with one of everything that the chart shows."""
    windows = [{"start_time": at(-30), "end_time": at(40)}, {"start_time": at(60), "end_time": at(200)}]
    problem = Problem(
        name="Morning",
        start_time=START,
        time_zone="Europe/Berlin",
        locations=[{"id": "store"}, {"id": "cell", "x": 600}],
        resources=[{"id": "jig"}],
        agents=[
            Agent(id="arm", kind=Agent.ROBOT, speed=1, location="cell", changeover=timedelta(minutes=5)),
            Agent(id="fitter", kind=Agent.HUMAN, availability=windows),
        ],
        tasks=[
            task("kit", 30, "arm", type="kit", job="order1", location="store"),
            task("weld", 30, "arm", type="weld", job="order10", location="cell", deadline=at(50)),
            task("wire", 60, "fitter", job="order1", location="cell", pausable=True, due_time=at(70)),
            task("sign", 0, location="cell"),
        ],
    )
    problem.tasks[0].progress.CopyFrom(Progress(agents=["arm"], start_time=at(-20)))
    problem.tasks[1].modes[0].resources["jig"] = 1
    assignments = [
        placed("kit", -20, 10, "arm"),
        placed("weld", 25, 55, "arm"),
        placed("wire", 0, 80, "fitter"),
        placed("sign", 100, 100),
    ]
    violations = check(problem, Schedule(status=Schedule.FEASIBLE, assignments=assignments)).violations
    return problem, Schedule(status=Schedule.UNKNOWN, assignments=assignments, violations=violations)


def point(page, row, minutes, share_of_height=0.5):
    """Where on the screen a row's label and a time meet."""
    label = page.locator("#labels").get_by_title(row, exact=True).bounding_box()
    x = page.evaluate("instant => chart.x(instant)", at(minutes).timestamp())
    return page.locator("#chart").bounding_box()["x"] + x, label["y"] + label["height"] * share_of_height


def colour(page, *where):
    script = """([x, y]) => {
        const canvas = document.getElementById("chart"), frame = canvas.getBoundingClientRect();
        return [...canvas.getContext("2d").getImageData(x - frame.left, y - frame.top, 1, 1).data];
    }"""
    return page.evaluate(script, point(page, *where))


def test_travel_and_changeover_follow_started_work_and_pauses_follow_breaks(morning):
    content = chart_content(*morning)
    rows = {row["id"]: row for row in content["rows"]}
    lunch = (at(40).timestamp(), at(60).timestamp())
    assert [(bar.get("travel"), bar.get("changeover")) for bar in rows["arm"]["bars"]] == [
        (None, None),
        (600, 300),
    ]
    assert rows["fitter"]["off"] == content["tasks"][2]["pauses"] == [lunch]


def test_rows_are_grouped_and_marked_by_kind(open_chart, morning):
    page = open_chart(*morning)
    labels = page.locator("#labels div").all_text_contents()
    assert labels == ["People", "fitter", "Robots", "arm", "Resources", "jig", "Unattended", "No crew"]
    icons = [use.get_attribute("href") for use in page.locator("#labels use").all()]
    assert icons == ["#human", "#robot", "#resource", "#other"]


def test_each_state_is_drawn_where_it_happens(open_chart, morning):
    page = open_chart(*morning)
    assert colour(page, "arm", 71)[3] == 0  # Idle.
    assert colour(page, "fitter", 51, 0.05)[3] == 255  # A break, behind the whole row.
    assert colour(page, "fitter", 51, 0.25)[:3] != colour(page, "fitter", 31, 0.25)[:3]  # The pause.
    assert colour(page, "fitter", 71, 0.8)[:3] == ALARM  # Late.
    assert colour(page, "arm", 41, 0.14)[:3] == ALARM  # Past its deadline.
    assert colour(page, "arm", 14)[:3] == pytest.approx(INK, abs=2)  # Travel.
    assert colour(page, "arm", 22, 0.4)[3] == 255  # Changeover.
    assert colour(page, "No crew", 100)[:3] == INK  # A milestone.


def test_a_changeover_is_drawn_around_time_off(open_chart):
    press = builder.robot("press", changeover=30, absences=[(20, 60)])
    shop = builder.problem(
        [press], [builder.task("A", 10, "press", type="x"), builder.task("B", 10, "press")]
    )
    plan = builder.schedule(builder.assign("A", 0, 10, "press"), builder.assign("B", 80, 90, "press"))
    page, start = open_chart(shop, plan), shop.start_time.seconds
    spans = page.evaluate("chart.lines.flatMap((line) => line.bars ?? [])[1].setUp")
    assert spans == [["changeover", start + 3600, start + 4800], ["changeover", start + 600, start + 1200]]


def test_hover_gives_details_in_the_problems_zone(open_chart, morning):
    page = open_chart(*morning)
    page.mouse.move(*point(page, "fitter", 20))
    tip = page.locator("#tip").inner_text()
    for expected in ["wire", "07:00:00", "08:20:00", "Paused\n20 min", "Late by\n10 min"]:
        assert expected in tip
    page.mouse.move(*point(page, "arm", 80))
    assert page.locator("#tip").is_hidden()


def test_keyboard_reaches_tasks_and_their_violations(open_chart, morning):
    page = open_chart(*morning)
    page.locator("#fit").focus()
    titles = []
    for key in ["Tab", "ArrowDown", "ArrowRight"]:
        page.keyboard.press(key)
        titles.append(page.locator("#tip strong").inner_text())
    assert titles == ["wire", "kit", "weld"]
    assert morning[1].violations[0].description in page.locator("#tip").inner_text()


def test_a_best_effort_plan_says_so_and_its_notes_lead_to_the_tasks(open_chart, morning):
    page = open_chart(*morning)
    assert "No valid plan" in page.locator("#status").inner_text()
    page.select_option("#group", label="Robots")
    assert page.locator("#labels bdi").all_inner_texts() == ["arm"]
    page.locator("#notes button", has_text="wire: 10 min").click()
    assert page.locator("#tip strong").inner_text() == "wire"


def test_a_click_highlights_one_job_and_the_rest_can_be_hidden(open_chart, morning):
    page = open_chart(*morning)
    page.mouse.click(*point(page, "fitter", 20))
    assert page.locator("#matches").inner_text() == "2 of 4 tasks"
    assert colour(page, "arm", 47)[3] < 100 < colour(page, "fitter", 31)[3]
    page.check("#only")
    assert page.locator("#labels bdi").all_inner_texts() == ["fitter", "arm"]


def test_zoom_keeps_the_time_under_the_pointer_and_fit_undoes_it(open_chart, morning):
    page = open_chart(*morning)
    before = [point(page, "arm", minutes)[0] for minutes in (40, 50)]
    page.mouse.move(*point(page, "arm", 40))
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    page.locator("#extent[style*=width]").wait_for()
    after = [point(page, "arm", minutes)[0] for minutes in (40, 50)]
    assert after[0] == pytest.approx(before[0], abs=2)
    assert after[1] > before[1] + 20
    page.click("#fit")
    assert point(page, "arm", 50)[0] == pytest.approx(before[1])


@pytest.mark.parametrize(
    ("day", "hours", "labels"),
    [
        ((2026, 3, 28, 23), 1, ["00:00", "01:00", "03:00", "04:00"]),
        ((2026, 10, 24, 23), 1, ["01:00", "02:00", "02:00", "03:00"]),
        ((2026, 3, 28, 23), 6, ["00:00", "06:00", "12:00", "18:00"]),
        ((2026, 10, 24, 22), 6, ["00:00", "06:00", "12:00", "18:00"]),
    ],
)
def test_the_axis_follows_a_clock_change(open_chart, morning, day, hours, labels):
    start = datetime(*day, tzinfo=UTC).timestamp()
    script = "([start, step]) => clock.ticks(start, start + 4 * step, step).ticks.map(tick => tick.label)"
    assert open_chart(*morning).evaluate(script, [start, hours * 3600])[:4] == labels


def test_ids_stay_text(open_chart):
    name = "</script></title><!--<b>bold</b> $title & 工"
    agent = Agent(id=name, kind=Agent.HUMAN)
    late = task(name, 10, name, job=name, type=name, due_time=START)
    problem = Problem(name=name, start_time=START, agents=[agent], tasks=[late])
    page = open_chart(problem, Schedule(status=Schedule.OPTIMAL, assignments=[placed(name, 0, 10, name)]))
    page.click("#notes button")
    assert {page.title(), *page.locator("h1, #labels bdi, #tip strong").all_text_contents()} == {name}
    assert page.locator("b").count() == 0


def test_holds_levels_and_skipped_jobs_have_their_places(open_chart):
    day, plan = theatre_day()
    page, offset = open_chart(day, plan), (day.start_time.seconds - START.timestamp()) / 60
    headings = page.locator("#labels .heading").all_text_contents()
    assert headings == ["People", "Robots", "Equipment", "Resources", "Materials"]
    facts = page.locator("#facts").inner_text()
    assert "Tasks\n10\n" in facts and "Skipped\n1 job, at a cost of 7,200" in facts
    assert "hernia: skip cost 7,200" in page.locator("#notes").inner_text()
    for row, minutes, height, expected in [
        ("theatre-2", 150, 0.5, "hip-2-operate"),
        ("theatre-2", 150, 0.17, "Hold hip-2-theatre"),
        ("recovery-beds", 240, 0.3, "Hold hip-1-bed"),
        ("recovery-beds", 240, 0.7, "Hold hip-2-bed"),
        ("hip-implant", 60, 0.5, "Level\n0"),
    ]:
        page.mouse.move(*point(page, row, offset + minutes, height))
        assert expected in page.locator("#tip").inner_text()
    assert (
        colour(page, "hip-implant", offset + 65, 0.6)[3]
        == 0
        < colour(page, "hip-implant", offset + 200, 0.6)[3]
    )
    page.locator("#find").press_sequentially("hip-1")
    page.check("#only")
    assert page.locator("#labels bdi").all_inner_texts()[-2:] == ["theatre-1", "recovery-beds"]
    page.locator("#scroller").press("ArrowDown")
    for _ in range(6):
        page.keyboard.press("ArrowDown")
    assert page.locator("#tip strong").inner_text() == "Hold hip-1-bed"


def test_an_empty_plan_opens(open_chart):
    page = open_chart(Problem(), Schedule(status=Schedule.OPTIMAL))
    page.locator("#scroller").press("ArrowRight")
    assert "Tasks\n0" in page.locator("#facts").inner_text()


def test_one_task_can_be_found_among_ten_thousand(open_chart):
    problem = job_shop(667)
    assignments = [
        placed(each.id, 10 * index, 10 * index + 10, each.modes[0].crew[0].agent)
        for index, each in enumerate(problem.tasks)
    ]
    page = open_chart(problem, Schedule(status=Schedule.FEASIBLE, assignments=assignments))
    for _ in range(6):
        page.click("#zoom-in")
    page.fill("#find", "job600-7")
    page.press("#find", "Enter")
    assert page.locator("#tip").is_visible()
    assert page.locator("#tip strong").inner_text() == "job600-7"


def test_what_a_plan_adds_is_drawn_and_explained(open_chart):
    site, plan = two_shifts()
    page, offset = open_chart(site, plan), (site.start_time.seconds - START.timestamp()) / 60
    for row, minutes, height, expected in [
        ("Sam", 45, 0.5, "Setter\nSam"),
        ("Bo", 600, 0.5, "Part\n2 of 2\nQuantity\n50"),
        ("Bo", 900, 0.5, "Overtime\n1 h"),
        ("lathe", 600, 0.5, "5 h: lathe, Bo"),
        ("tug", 40, 0.5, "Charge at charger"),
        ("lift", 82, 0.5, "Ride in lift"),
        ("oven", 200, 0.3, "In a batch with\nbake-2"),
    ]:
        page.mouse.move(*point(page, row, offset + minutes, height))
        assert expected in page.locator("#tip").inner_text()
    assert colour(page, "Ann", offset + 600, 0.5)[:3] != colour(page, "Bo", offset + 720, 0.5)[:3]
    assert colour(page, "Bo", offset + 975, 0.12)[:3] == [107, 47, 179]  # Overtime.
    assert colour(page, "Sam", offset + 247, 0.2)[:3] == [213, 236, 234]  # A floating break.


def test_the_orders_lists_and_load_are_views_that_lead_back_to_the_chart(open_chart):
    page = open_chart(*two_shifts())
    page.click("#views [value=load]")
    assert "operate \xd72\t\n100%\n16 of 16 h" in page.locator("#load").inner_text()
    page.click("#views [value=lists]")
    page.select_option("#whose", label="Sam")
    assert page.locator("#lists td:nth-child(4)").all_inner_texts() == [
        "Part 1 of 2",
        "Set-up",
        "Part 2 of 2",
        "Break",
    ]
    page.click("#views [value=orders]")
    assert page.locator("#orders tr.alarm td").all_inner_texts()[:3] == ["B", "110", "late"]
    page.click("#orders tr.alarm button")
    assert page.locator("#matches").inner_text() == "2 of 9 tasks"
    assert page.locator("#tip strong").inner_text() == "shafts"
