"""One server with tokens for all of the board's tests, and one browser for each module."""

import itertools

import pytest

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
    with browser.new_context(timezone_id="Asia/Tokyo") as context:
        context.new_page()
        yield context


@pytest.fixture
def open_board(window, server):
    """Signs in at an address such as "#page=plan", and fails the test on any error or outside request."""
    pages, complaints = [], []

    def opened(who, address="", size=(1100, 600)):
        page = window.new_page()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        pages.append(page)
        page.set_default_timeout(60_000)
        page.on("pageerror", complaints.append)
        page.on(
            "request", lambda request: request.url.startswith(server.url) or complaints.append(request.url)
        )
        page.goto(server.url + address)
        page.get_by_label("Token").fill(server.tokens.get(who, who))
        page.keyboard.press("Enter")
        return page

    yield opened
    for page in pages:
        page.close()
    assert not complaints
