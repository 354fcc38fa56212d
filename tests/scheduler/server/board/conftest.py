"""One server with tokens for all of the board's tests, and one browser for each module."""

import itertools
from pathlib import Path

import pytest
from playwright.sync_api import expect

from cotakt.client import Client
from cotakt_scheduler.server.service.access import AccessRole, issue
from tests.scheduler.browsers import chromium
from tests.scheduler.servers import running_server
from tests.support.events import site

ROLES = {
    "all": list(AccessRole),
    "lead": [AccessRole.READ, AccessRole.REPORT],
    "reader": [AccessRole.READ],
    "Ann": [AccessRole.WORK],
}
NUMBERS = itertools.count()
PAGE_CLOCK = Path(__file__).with_name("page_clock.js")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("board")
    tokens = {name: issue(folder / "tokens", name, roles, ["*"]) for name, roles in ROLES.items()}
    tokens["stranger"] = issue(folder / "tokens", "stranger", AccessRole, ["elsewhere"])
    with running_server(folder, "--workers", 1, "--tokens", "tokens") as running:
        running.tokens, running.url = tokens, running.logged(r"The board is at (\S+/)")
        yield running.until_serving()


@pytest.fixture
def client(server):
    with Client(server.address, token=server.tokens["all"]) as client:
        yield client
        for each in client.list_sites():
            client.delete_site(each.id)


@pytest.fixture
def create(client):
    """Makes a site on its events' clock, waits for its plan, and returns its id."""

    def created(definition, **settings):
        name = f"plant-{next(NUMBERS)}"
        client.wait_for_schedule(name, client.create_site(site(definition, name, **settings)).revision)
        return name

    return created


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def window(browser):
    """Shared, since opening one takes longer than most tests. A token lasts only as long as its tab."""
    with browser.new_context(timezone_id="Asia/Tokyo", service_workers="block") as context:
        context.add_init_script(path=PAGE_CLOCK)
        yield context


@pytest.fixture
def open_board(window, server):
    """Opens an address such as "#page=plan", and fails the test on any error or outside request.

    The tab stays open for the next test, since a new one has to start a process and compile the scripts.
    """
    pages, complaints = [], []

    def note(request):
        return request.url.startswith(server.url) or complaints.append(request.url)

    def opened(who, address="", size=(1100, 600)):
        page = next((each for each in window.pages if each not in pages), None) or window.new_page()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        pages.append(page)
        page.set_default_timeout(60_000)
        page.on("pageerror", complain)
        page.on("request", note)
        if page.url != blank:
            page.goto(blank)
        page.evaluate("(token) => sessionStorage.setItem('cotakt.token', token)", server.tokens[who])
        page.goto(server.url + address)
        return page

    def complain(error):
        complaints.append(error)

    blank = f"{server.url}static/base.css"  # It has the board's origin, and runs nothing.
    yield opened
    window.set_offline(False)
    for page in pages:
        page.unroute_all(behavior="ignoreErrors")
        page.remove_listener("pageerror", complain)
        page.remove_listener("request", note)
        page.goto(blank)
        page.evaluate("() => { localStorage.clear(); sessionStorage.clear(); }")
    assert not complaints
