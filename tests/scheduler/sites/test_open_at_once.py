"""Jobs that one agent has open at once teach nothing, as in a work log."""

from itertools import permutations

import pytest

from cotakt_scheduler.sites.local import LocalSite
from tests.support.builder import human, problem, task
from tests.support.events import at, event, finished, site, started, table


def after(*batches):
    tasks = [task(name, 40, "Ann", type="fit") for name in "ABC"]
    local = LocalSite(site(problem([human("Ann")], tasks)), at(0))
    for batch in batches:
        local.report(batch, at(0))
    return local


def jobs_learnt(local):
    outlook = local.state.estimator.outlook("Ann", "fit")
    return outlook.jobs if outlook else 0


def test_two_jobs_open_at_once_are_not_two_slow_jobs_in_any_order_of_arrival():
    news = [started("A", 0, "Ann"), started("B", 1, "Ann"), finished("A", 78), finished("B", 80)]
    for order in permutations(news):
        local = after(*([each] for each in order))
        assert jobs_learnt(local) == 0
    assert table(local.plan(at(80)).tasks.values())["C"] == (80, 120, "Ann")


def test_a_job_finished_while_the_other_is_still_open_teaches_nothing():
    assert jobs_learnt(after([started("A", 0, "Ann"), started("B", 0, "Ann"), finished("A", 70)])) == 0


@pytest.mark.parametrize(
    "news",
    [
        [event("task_paused", 0, task="B")],
        [event("retracted", 90, event=started("B", 0, "Ann").id)],
    ],
)
def test_a_job_is_learnt_from_once_the_other_proves_not_to_have_been_worked_on(news):
    assert jobs_learnt(after([started("A", 0, "Ann"), started("B", 0, "Ann"), finished("A", 40)], news)) == 1
