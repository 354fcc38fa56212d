"""Live sites plan for overruns, failures and urgent arrivals, and still state true times and costs."""

import pytest

from cotakt.v1 import Question, Trial
from cotakt_scheduler.checker import check
from cotakt_scheduler.sites import live_trials, snapshots
from cotakt_scheduler.sites.local import LocalSite
from cotakt_scheduler.sites.planning.outlook import outlook_of
from cotakt_scheduler.sites.planning.problem_builder import build_problem
from tests.support.builder import equipment, human, link, problem, schedule, skill, task
from tests.support.events import added, at, event, finished, report, site, started, table, tick

FIT, NURSE, CARE = skill("fit"), skill("nurse"), skill("care")
COSTS = {"tardiness": 1, "flow_time": 0.1}
DAY = 1440


def opened(agents, tasks=(), *, plain=False, objective=COSTS, **settings):
    local = LocalSite(site(problem(agents, tasks, objective=objective, plain_plan=plain), **settings), at(0))
    local.plan(at(0))
    return local


def rows(local):
    return table(local.plan(at(0)).by_id.values())


def leaving_soon():
    """Ann is quicker, but has only five minutes to spare, and what she leaves waits for her."""
    ann = human("Ann", "fit", availability=[(0, 50), (DAY, DAY + 480)])
    bob = human("Bob", "fit", availability=[(0, 480), (DAY, DAY + 480)], duration_factors={"build": 1.2})
    return [ann, bob], [task("build", 45, FIT, type="build", pausable=True, due_time=240)]


def newcomer():
    spreads = [[{"type": "fit", "spread": spread}] for spread in (0.6, 0.1)]
    new = human("New", "fit", duration_factors={"fit": 0.95}, duration_spreads=spreads[0])
    old = human("Old", "fit", duration_spreads=spreads[1])
    return [new, old], [task("fit", 60, FIT, type="fit", due_time=70)]


def no_slack():
    """Shortest first has the least flow time, and ends the weighty task on the dot."""
    tasks = [task("short", 20, "Ann"), task("weighty", 40, "Ann", due_time=60, weight=5)]
    return [human("Ann")], tasks


def failing_machine():
    old = equipment("old", "fit", time_between_failures=300, time_to_repair=60)
    new = equipment("new", "fit", duration_factors={"mill": 1.05})
    return [old, new], [task("mill", 60, FIT, type="mill", due_time=80)]


@pytest.mark.parametrize(
    ("case", "name", "plain", "hedged"),
    [
        (leaving_soon, "build", (0, 45, "Ann"), (0, 54, "Bob")),
        (newcomer, "fit", (0, 57, "New"), (0, 60, "Old")),
        (no_slack, "weighty", (20, 60, "Ann"), (0, 40, "Ann")),
        (failing_machine, "mill", (0, 60, "old"), (0, 63, "new")),
    ],
)
def test_a_site_pays_a_little_to_avoid_a_large_risk_unless_it_asks_for_plain_plans(case, name, plain, hedged):
    assert rows(opened(*case(), plain=True))[name] == plain
    local = opened(*case())
    assert rows(local)[name] == hedged
    plan = local.plan(at(0))
    works = schedule(*(each.assignment for each in plan.tasks.values()))
    verdict = check(build_problem(local.state, int(at(0))).problem, works)
    assert not verdict.violations
    assert plan.summary.cost == pytest.approx(verdict.cost)


def test_no_slack_is_bought_where_nothing_varies():
    _, tasks = no_slack()
    assert rows(opened([equipment("Ann")], tasks))["weighty"] == (20, 60, "Ann")


def test_slack_is_kept_before_a_deadline():
    tasks = [task("short", 20, "Ann"), task("bound", 40, "Ann", deadline=61)]
    assert rows(opened([human("Ann")], tasks, objective={"flow_time": 1}))["bound"] == (0, 40, "Ann")


def test_a_search_publishes_a_plan_that_costs_more_but_is_safer_and_then_leaves_it():
    local = opened(*leaving_soon(), plain=True, iteration_limit=0, frozen_window=0)
    local.update(site(problem(leaving_soon()[0], objective=COSTS), iteration_limit=0), at(0))
    before = local.plan(at(0))
    assert rows(local)["build"][2] == "Ann"
    after = local.improve(at(0), moves=500)
    assert rows(local)["build"][2] == "Bob"
    assert after.summary.risk_saving > after.summary.cost - before.summary.cost > 0
    assert local.improve(at(0), moves=500).version == after.version


def ward(**settings):
    """Six urgent calls for the only nurse have come in two hours. She is also the quicker at washing."""
    staff = [human("Nia", "nurse", "care"), human("Abe", "care", duration_factors={"wash": 1.2})]
    local = opened(staff, learning_disabled_agents=["Nia", "Abe"], **settings)
    for time in range(10, 120, 20):
        call = task(name := f"call-{time}", 5, NURSE, due_time=time + 10, weight=3)
        local.report([added(call, time), started(name, time, "Nia"), finished(name, time + 5)], at(0))
    return local


def washer(local):
    return table(report(local, added(task("wash", 40, CARE, type="wash"), 121)).by_id.values())["wash"][2]


def test_the_only_nurse_is_kept_free_once_urgent_calls_are_known_to_come():
    assert washer(ward(learning_disabled=True)) == "Nia"
    local = ward()
    assert washer(local) == "Abe"
    context = live_trials.trial_context(local.state, at(0), Question(why_agent="wash"), "Kim", None)
    answer, _ = context.answer(local.replanner, None)
    assert "kept free for urgent work" in answer.sentence
    [trial] = answer.trials
    assert trial.verdict == Trial.BETTER
    assert trial.risk_cost > trial.baseline_cost - trial.cost


def test_a_repair_with_no_search_keeps_her_free_too():
    local = ward(iteration_limit=0)
    report(
        local,
        added(task("later", 10, "Abe", release_time=300), 120),
        added(task("last", 10, "Abe", release_time=400), 120),
    )
    assert washer(local) == "Abe"


def test_arrivals_survive_a_snapshot_follow_retractions_and_can_be_erased():
    local, now = ward(), int(at(121))
    [stream] = outlook_of(local.state, now).streams
    assert stream == ("nurse", 6 / 7200, 3, 300)
    assert outlook_of(snapshots.load(snapshots.dump(local.state)), now).streams == (stream,)
    local.report([event("retracted", 121, event="task_added/call-10/10")], at(0))
    assert outlook_of(local.state, now).streams[0].rate == 5 / 7200
    erasing = site(None, history_start_time=121)
    local.update(erasing, at(0))
    assert not outlook_of(local.state, now).streams


def test_arrivals_are_expected_at_their_time_of_day():
    state = ward().state
    assert outlook_of(state, int(at(DAY))).streams
    assert not outlook_of(state, int(at(DAY - 360))).streams


def test_failures_are_learnt_of_machines_and_never_of_people():
    machines = [equipment("old", "fit"), equipment("new", "fit", duration_factors={"mill": 1.05})]
    local = opened([*machines, human("Ann")])
    for name in "old", "Ann":
        for time in 100, 400:
            report(local, event("went_down", time, agent=name), event("came_back", time + 60, agent=name))
    assert outlook_of(local.state, int(at(600))).failures == {"old": (240 * 60, 60 * 60)}
    plan = report(local, tick(600), added(task("mill", 60, FIT, type="mill", due_time=680), 600))
    assert table(plan.by_id.values())["mill"] == (600, 663, "new")


@pytest.mark.parametrize(("plain", "start"), [(True, 70), (False, 55)])
def test_nobody_stands_idle_for_running_work_that_is_likely_to_overrun(plain, start):
    """On paper Ann is done in five minutes, and it pays for Bob to wait."""
    tasks = [task("long", 60, "Ann"), task("after", 10, "Bob", weight=3, due_time=70)]
    staff, links = [human("Ann"), human("Bob")], [link("long", "after")]
    local = LocalSite(site(problem(staff, tasks, links, objective=COSTS, plain_plan=plain)), at(0))
    local.plan(at(0))
    plan = report(local, started("long", 0, "Ann"), added(task("ready", 12, "Bob", due_time=75), 55))
    found = table(plan.by_id.values())
    assert found["ready"] == (start, start + 12, "Bob")
    assert (found["long"][1], found["after"][0]) == (60, 60 if plain else 67)  # No time is padded.


@pytest.mark.parametrize(("learning_disabled", "expected"), [(True, "Doc"), (False, "Abe")])
def test_the_one_whom_a_queue_needs_is_spared_while_work_keeps_arriving(learning_disabled, expected):
    staff = [human("Doc", "doctor", "care"), human("Abe", "care", duration_factors={"wash": 1.1})]
    local = opened(staff, learning_disabled=learning_disabled, learning_disabled_agents=["Doc", "Abe"])
    reviews = [task(f"r{n}", 20, skill("doctor"), release_time=90 + 25 * n, due_time=400) for n in range(2)]
    report(local, *(added(each, 10) for each in reviews))
    plan = report(local, added(task("wash", 30, CARE, type="wash"), 30))
    assert table(plan.by_id.values())["wash"][2] == expected
