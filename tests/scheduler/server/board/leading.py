"""What the tests of the lead's page share."""

from tests.support.events import table


def plan_of(client, plant):
    return table(client.wait_for_schedule(plant, client.get_site(plant).revision).tasks)


def report(client, plant, *events):
    assert {each.outcome for each in client.report_events(plant, events).results} == {1}
    return plan_of(client, plant)


def open_plan(open_board, who, plant):
    """The page, once it has a plan, and its panel."""
    page = open_board(who, f"#site={plant}")
    page.locator(".chart[data-tasks]").wait_for()
    return page, page.locator(".panel")


def press(page, *names):
    for name in names:
        page.get_by_role("button", name=name).first.click()


def choose(page, task):
    page.get_by_label("Find").press_sequentially(f"{task}\n")  # Unlike `fill`, real keys can be swallowed.
    page.get_by_label("Find").fill("")


def preview_move(page, task, agent):
    choose(page, task)
    page.locator(".panel select").select_option(agent)
    press(page, "Preview")
    page.get_by_role("button", name="Confirm").wait_for()
