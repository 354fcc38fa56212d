"""What the chart puts on paper."""

import re

import pytest

from cotakt.v1 import Agent, Assignment, Problem, Schedule
from tests.scheduler.shops import START, at, task

LETTER_WIDTH, A4_HEIGHT = 979, 718  # Pixels within the margins of a page on its side.

# Notes the rows and periods that are drawn for paper.
WATCH = """() => {
  window.drawn = [];
  const draw = Band.prototype.draw;
  Band.prototype.draw = function () {
    const rows = this.lines.filter((line) => !line.heading).map((line) => line.id);
    drawn.push([rows, this.instant(0), this.instant(this.view.width), this.scale]);
    draw.call(this);
  };
}"""


def plan(people, each, apart):
    """Everyone has `each` tasks of half an hour, `apart` minutes from one to the next."""
    names = [f"person{n}" for n in range(people - 1)] + ["x" * 150]
    problem = Problem(start_time=START, agents=[Agent(id=name, kind=Agent.HUMAN) for name in names])
    schedule = Schedule(status=Schedule.FEASIBLE)
    for name in names:
        for n in range(each):
            problem.tasks.append(task(f"{name}-{n}", 30, name, job=f"job{n}"))
            times = {"start_time": at(n * apart), "end_time": at(n * apart + 30)}
            schedule.assignments.append(Assignment(task=f"{name}-{n}", agents=[name], **times))
    return problem, schedule


def on_paper(page):
    page.set_viewport_size({"width": LETTER_WIDTH, "height": A4_HEIGHT})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate("document.documentElement.scrollWidth") <= LETTER_WIDTH


def test_every_bar_is_printed_at_a_size_that_can_be_read(open_chart):
    problem, schedule = plan(30, 6, 600)
    page = open_chart(problem, schedule)
    page.get_by_label("Find").fill("job1")
    page.get_by_label("Hide the rest").check()
    page.evaluate(WATCH)
    pages = len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True)))
    bands = page.evaluate("drawn")
    for each in schedule.assignments:
        assert any(
            each.agents[0] in rows and start <= each.start_time.seconds < end and 1800 * scale >= 40
            for rows, start, end, scale in bands
        )
    assert len(bands) < pages < 30 and page.locator("#printout").inner_html() == ""
    on_paper(page)
    assert all(each.bounding_box()["height"] < A4_HEIGHT for each in page.locator("figure").all())
    titles = page.locator("#printout th.title").all_inner_texts()
    assert titles == ["Orders", *(f"List for {agent.id}" for agent in problem.agents)]


@pytest.mark.parametrize(
    ("view", "cells", "count"), [("Lists", "tbody tr", 510), ("Load", "th:has-text('Jan')", 11)]
)
def test_another_view_is_printed_whole(open_chart, view, cells, count):
    page = open_chart(*plan(1, 510, 30))
    page.get_by_role("button", name=view).click()
    on_paper(page)
    assert page.locator("#printout").locator(cells).count() == count
    assert not page.locator("figure").count()


def test_a_long_name_is_printed_whole(open_chart):
    problem, schedule = plan(2, 1, 60)
    problem.agents.add(id="Zoë Gonçalves-Albuquerque de Sá (senior)", kind=Agent.HUMAN)
    on_paper(page := open_chart(problem, schedule))
    name = page.locator("#printout .labels bdi", has_text="Zoë").first
    assert name.evaluate("(name) => name.scrollHeight <= name.clientHeight + 1")
