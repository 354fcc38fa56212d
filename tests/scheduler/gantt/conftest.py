import pytest

from cotakt_scheduler.gantt import render
from tests.scheduler.browsers import chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def open_chart(browser, tmp_path):
    """Opens a chart from a file, and fails the test if it logs an error or asks for anything else."""
    page = browser.new_page(viewport={"width": 1300, "height": 700}, timezone_id="Asia/Tokyo", offline=True)
    page.set_default_timeout(10_000)
    path, complaints = tmp_path / "chart.html", []
    page.on("pageerror", complaints.append)
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("request", lambda request: request.url != path.as_uri() and complaints.append(request.url))

    def show(problem, schedule):
        path.write_text(render(problem, schedule), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert not complaints
