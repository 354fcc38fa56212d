"""A set-up and a hand-over on a served site: in lists, for watchers, and on the board's pages."""

from playwright.sync_api import expect

from cotakt.v1 import ScheduleFilter
from tests.scheduler.server.board.calling import post
from tests.support.builder import equipment, human, link, mode, problem, task
from tests.support.events import finished, started, tick
from tests.support.live_floor import OPERATOR, rows

AGENTS = [
    equipment("M", changeover=30, setter="set"),
    human("Sam", "set"),
    human("Bob", "tend", availability=[(0, 100)]),
    human("Ann", "tend", availability=[(100, 300)]),
]
TASKS = [task("first", 10, "M", type="a"), task("lot", mode(120, "M", OPERATOR), type="b")]
SHOP = problem(AGENTS, TASKS, [link("first", "lot")])


def plan_after(client, name, *events):
    return client.wait_for_schedule(name, client.report_events(name, events).revision, timeout=120)


def test_a_setter_and_the_second_shift_see_and_report_their_work(server, client, create):
    shop = create(SHOP)

    def call(name, agent, **fields):
        status, answer = post(
            server.url, name, {"site": shop, "agent": agent, **fields}, server.tokens["lead"]
        )
        assert status == 200, answer
        client.wait_for_schedule(shop, client.get_site(shop).revision, timeout=120)
        return answer

    def listed(agent):
        return [
            (row.get("activity"), row["state"], row["actions"][0]) for row in call("work", agent)["tasks"]
        ]

    watch = client.watch_schedule(shop, filter=ScheduleFilter(agent="Sam"))
    assert rows(next(watch).tasks[0].assignment.activities)[0] == (10, 40, "M", "Sam")
    plan_after(client, shop, started("first", 0, "M"), finished("first", 10))
    assert listed("Sam") == [("setup", "planned", "start set-up")]
    call("act", "Sam", action="start set-up", task="lot")
    plan_after(client, shop, tick(40))
    assert listed("Sam") == [("setup", "running", "finish set-up")]
    call("act", "Sam", action="finish set-up", task="lot")
    assert next(change for change in watch if change.removed_tasks).removed_tasks == ["lot"]
    call("act", "Bob", action="start", task="lot")
    assert call("work", "Bob")["tasks"][0]["takers"] == ["Ann"]
    assert listed("Ann") == [("part", "planned", "take over")]
    plan_after(client, shop, tick(100))
    (taken,) = call("act", "Ann", action="take over", task="lot")["ids"]
    assert (listed("Bob"), listed("Ann")) == ([], [(None, "running", "finish")])
    call("act", "Ann", action="undo", event=taken)
    assert listed("Ann") == [("part", "planned", "take over")]


def test_the_pages_show_parts_and_set_ups(open_board, client, create):
    shop = create(SHOP)
    page = open_board("lead", f"#site={shop}")
    page.locator(".chart[data-holds]").wait_for()
    drawn = page.evaluate(
        """async ([site, path]) => {
          const [{ call }, { SiteModel }, { layOut }] = await Promise.all(
            ["api", "plan/model", "plan/rows"].map((name) => import(new URL(`${name}.js`, path))));
          const model = new SiteModel();
          model.update(await call("view", { site }));
          return layOut(model, "agent", "", 500).rows.map(({ label, bars }) =>
            [label, bars.map(({ task }) => [task.activity ?? "", (task.end - task.start) / 60])]);
        }""",
        [shop, page.evaluate("document.querySelector('script[type=module]').src")],
    )
    machine = [["", 10], ["setup", 30], ["part", 60], ["part", 60]]
    assert dict(drawn) == {"M": machine, "Sam": [["setup", 30]], "Bob": [["part", 60]], "Ann": [["part", 60]]}
    plan_after(client, shop, started("first", 0, "M"), finished("first", 10), started("lot", 40, "M", "Bob"))
    page = open_board("Ann", f"#site={shop}")
    page.get_by_role("button", name="Take over: lot").click()
    expect(page.locator(".card.running")).to_contain_text("lot")
