"""The worker's page in a real Chromium, on a bad network and under clumsy fingers."""

import time

import pytest
from playwright.sync_api import expect

from tests.scheduler.server.board.calling import post
from tests.scheduler.server.board.conftest import PAGE_CLOCK
from tests.scheduler.servers import wait_until
from tests.support.builder import human, link, problem, skill, task
from tests.support.events import finished, started

PHONE, FIT = (360, 700), skill("fit")
IS_STORED = "async () => (await navigator.serviceWorker.ready) && Boolean(await caches.match('/'))"
IS_FINISH_AT = """(y) => {
  const box = document.querySelector("[data-key=finishA]")?.getBoundingClientRect();
  return box?.top < y && y < box.bottom;
}"""
SHOP = problem(
    [human("Ann", "fit"), human("Bob")],
    [task("A", 1, FIT, type="fit", job="J", quantity=10), task("B", 1, FIT, type="fit", job="J")],
    [link("A", "B")],
)


@pytest.fixture(scope="module")
def window(browser):
    """A phone, with a touch screen."""
    with browser.new_context(has_touch=True, is_mobile=True) as context:
        context.add_init_script(path=PAGE_CLOCK)
        yield context


@pytest.fixture
def phone(open_board):
    return lambda site: open_board("Ann", f"#page=work&site={site}&agent=Ann", size=PHONE)


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).and_(page.locator(":not(.settling)")).tap()


def count(client, site):
    return client.get_site(site).event_count


def test_work_goes_on_with_no_network_and_keeps_its_times_whatever_the_phone_thinks(
    server, client, create, phone, window
):
    quick = [task(name, 0.05, FIT, type="fit") for name in "AB"]
    site = create(problem(SHOP.agents, quick, SHOP.links), event_clock=False)
    page = phone(site)
    page.evaluate("setClock(1)")
    tap(page, "Start: A")
    expect(page.locator(".receipts")).to_contain_text("Saved")
    wait_until(lambda: page.evaluate(IS_STORED))
    before = count(client, site)
    page.route("**/api/*", lambda route: route.abort())
    window.set_offline(True)
    page.evaluate("() => { const now = Date.now; Date.now = () => now() + 5 * 3600e3; }")
    early = time.time()
    tap(page, "Finish: A")
    late = time.time()
    page.evaluate("() => { Date.now = () => new Date().getTime(); }")
    assert page.reload().from_service_worker
    expect(page.locator(".offline")).to_contain_text("This list is from")
    expect(page.locator(".unsent")).to_contain_text("Finished A")
    page.evaluate("setClock(1, 1000)")
    tap(page, "Start: B")
    expect(page.locator(".unsent")).to_have_count(2)
    assert count(client, site) == before
    page.unroute("**/api/*")
    window.set_offline(False)
    expect(page.locator(".sent")).to_contain_text("Started B")
    assert count(client, site) == before + 2
    (done,) = post(server.url, "view", {"site": site}, server.tokens["all"])[1]["done"]
    assert early - 3 <= done["end"] <= late
    expect(page.locator(".curve circle")).to_have_count(1)
    tap(page, "Sign out")
    assert not page.evaluate("sessionStorage.length")


def test_a_hung_call_a_lost_reply_and_a_second_tab_store_a_report_once(client, create, phone):
    site = create(SHOP)
    page, other, before = phone(site), phone(site), count(client, site)
    hung = []
    page.evaluate(
        "() => { const set = setTimeout; window.setTimeout = (f, ms) => set(f, Math.min(ms, 2000)); }"
    )
    page.route("**/api/act", lambda route: hung.append(route))
    other.route("**/api/act", lambda route: (route.fetch(), route.abort()))
    other.get_by_role("button", name="Start: A").wait_for()
    with other.expect_event("requestfailed"):
        tap(page, "Start: A")
    for each in (page, other):
        expect(each.locator(".unsent")).to_contain_text("Started A")
        expect(each.get_by_role("button", name="Finish: A")).to_be_visible()
    assert hung
    page.route("**/api/act", lambda route: route.continue_())
    expect(other.locator(".sent")).to_contain_text("Started A")
    assert count(client, site) == before + 1
    tap(other, "Undo: Started A")
    expect(page.get_by_role("button", name="Start: A")).to_be_visible()


def test_unsent_reports_wait_for_their_own_sender_and_a_refused_one_stays_in_view(
    server, client, create, phone
):
    site = create(SHOP)
    page = phone(site)
    page.route("**/api/act", lambda route: route.abort())
    tap(page, "Start: A")

    def sign_in(who):
        tap(page, "Sign out")
        page.get_by_label("Token").fill(server.tokens[who])
        page.keyboard.press("Enter")

    sign_in("lead")
    page.unroute("**/api/act")
    expect(page.locator(".work")).to_contain_text("1 unsent report of Ann")
    client.report_events(site, [started("A", 0, "Bob")])
    sign_in("Ann")
    expect(page.locator(".refused")).to_contain_text("A had already been started by Bob.")
    tap(page, "Dismiss: Started A")
    expect(page.locator(".receipts")).to_have_count(0)


def test_a_second_tap_does_nothing_and_counts_and_refusals_are_asked_about(client, create, phone):
    site = create(SHOP)
    page, before = phone(site), count(client, site)
    start = page.get_by_role("button", name="Start: A")
    box = wait_until(start.bounding_box)
    page.evaluate("setClock(0)")  # So that a slow machine cannot draw the taps apart.
    page.touchscreen.tap(*(spot := (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)))
    page.wait_for_function(IS_FINISH_AT, arg=spot[1])
    page.evaluate("setClock(0, 450)")
    page.touchscreen.tap(*spot)
    expect(page.locator(".receipts")).not_to_contain_text("Finished")
    page.evaluate("setClock(6)")
    expect(page.locator(".sent")).to_contain_text("Started A")
    assert count(client, site) == before + 1
    tap(page, "Count: A")
    page.get_by_label("Good units").fill("4")
    page.get_by_label("Scrap").fill("1")
    tap(page, "Save")
    expect(page.locator(".running")).to_contain_text("4 of 10 good, 1 scrap")
    tap(page, "Cannot do it: A")
    expect(page.get_by_role("dialog")).to_contain_text("Nobody else can do it. The job J will stand still")
    tap(page, "I cannot do it")
    expect(page.locator(".refusal")).to_contain_text("Nobody else can")
    tap(page, "I can do it: A")
    expect(start).to_be_visible()
    assert page.evaluate("document.getElementById('page').scrollWidth") <= PHONE[0]


def test_start_is_not_offered_beside_a_busy_partner_and_asks_during_a_wait(client, create, phone):
    tasks = [task("glue", 10, "Bob"), task("lift", 10, "Ann", "Bob")]
    site = create(problem(SHOP.agents, tasks, [link("glue", "lift", min_gap=60)]))
    client.report_events(site, [started("glue", 0, "Bob")])
    page = phone(site)
    expect(page.locator(".next")).to_contain_text("Waits for Bob, who is busy with glue")
    expect(page.get_by_role("button", name="Start")).to_have_count(0)
    client.report_events(site, [finished("glue", 10)])
    expect(page.locator(".next")).to_contain_text("when the wait after glue is over")
    tap(page, "Start anyway: lift")
    tap(page, "Start it anyway")
    expect(page.locator(".sent")).to_contain_text("Started lift")
