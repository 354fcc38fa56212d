"""A best-effort plan begins nothing that it cannot follow up, and starts now."""

import random

import pytest

from cotakt.v1 import Rule, Schedule
from cotakt_scheduler import solve
from cotakt_scheduler.sites.local import LocalSite
from tests.support.builder import human, link, mode, problem, robot, skill, spans, task
from tests.support.events import added, at, event, site, started, table

DAYS = {"id": "days", "shifts": [{"days": [1, 2, 3, 4, 5, 6, 7], "start": "06:00", "end": "14:00"}]}
NIGHTS = {"id": "nights", "shifts": [{"days": [1, 2, 3, 4, 5, 6, 7], "start": "22:00", "end": "04:00"}]}
every_solver = pytest.mark.parametrize("solver", ["auto", "rule", "gnn", "search", "cpsat"])


def case(name, operation=100, **fields):
    tasks = [task(f"{name}-induction", 20, skill("theatre"), job=name, **fields)]
    tasks.append(task(f"{name}-operation", operation, skill("theatre"), job=name, **fields))
    return tasks, [link(f"{name}-induction", f"{name}-operation", max_gap=0)]


def theatre(*cases, open_for=180, rooms=1, others=()):
    agents = [human(f"team-{number}", "theatre", availability=[(0, open_for)]) for number in range(rooms)]
    return problem(agents, [*(t for c in cases for t in c[0]), *others], [k for c in cases for k in c[1]])


def planned(shop, solver):
    schedule = solve(shop, solver=solver, iteration_limit=4000)
    reasons = {
        each.tasks[0]: each.description for each in schedule.violations if each.rule == Rule.RULE_PLACEMENT
    }
    assert reasons.keys() == {each.id for each in shop.tasks} - spans(schedule).keys()
    return spans(schedule), reasons


@every_solver
@pytest.mark.parametrize("count", [2, 6])
def test_an_induction_goes_with_its_operation(solver, count):
    plan, reasons = planned(theatre(*(case(f"P{number}") for number in range(count))), solver)
    assert plan == {"P0-induction": (0, 20), "P0-operation": (20, 120)}
    assert (
        "P1-operation, which must follow it within a waiting limit, is not placed" in reasons["P1-induction"]
    )


@every_solver
def test_the_room_that_is_freed_goes_to_other_work(solver):
    plan, _ = planned(theatre(case("A", weight=2), case("B", weight=2), case("short", 40)), solver)
    assert {name.split("-")[0] for name in plan} in ({"A", "short"}, {"B", "short"})
    assert len(plan) == 4


@every_solver
def test_the_less_important_case_goes_even_if_it_came_first(solver):
    plan, _ = planned(theatre(case("minor"), case("major", weight=5, release_time=30)), solver)
    assert plan == {"major-induction": (30, 50), "major-operation": (50, 150)}


@every_solver
def test_a_whole_chain_goes_but_for_the_steps_that_can_wait(solver):
    tasks = [task(name, 10, "R") for name in ("admit", "sedate", "move")] + [task("operate", 100, "H")]
    links = [link("admit", "sedate"), link("sedate", "move", max_gap=5), link("move", "operate", max_gap=0)]
    links += [link("sedate", "watch"), link("operate", "wake")]
    tasks += [task("watch", 5, "R"), task("wake", 5, "R")]
    plan, reasons = planned(problem([robot("R"), human("H", availability=[(0, 60)])], tasks, links), solver)
    assert plan == {"admit": (0, 10)}
    assert "it follows sedate" in reasons["watch"]


@every_solver
def test_an_induction_that_has_started_keeps_its_operation(solver):
    shop = theatre(
        case("waiting", weight=9), case("asleep"), others=[task("recovery", 999, skill("theatre"))]
    )
    shop.tasks[2].progress.agents.append("team-0")
    shop.tasks[2].progress.start_time.CopyFrom(shop.start_time)
    shop.links.append(link("asleep-operation", "recovery", max_gap=0))
    assert planned(shop, solver)[0] == {"asleep-induction": (0, 20), "asleep-operation": (20, 120)}


@every_solver
def test_a_mix_for_several_orders_stays_while_any_of_them_does(solver):
    def mix(*lengths):
        uses = [task(f"use-{length}", length, "H", job=f"order-{length}") for length in lengths]
        links = [link("mix", each.id, max_gap=60) for each in uses]
        return problem([human("H", availability=[(0, 60)])], [task("mix", 10, "H"), *uses], links)

    assert planned(mix(20, 90), solver)[0].keys() == {"mix", "use-20"}
    assert not planned(mix(80, 90), solver)[0]


@pytest.mark.parametrize("solver", ["rule", "gnn", "search"])
@pytest.mark.parametrize("seed", range(3))
def test_a_full_day_has_only_whole_cases_and_little_room_to_spare(solver, seed):
    dice = random.Random(seed)
    cases = [case(f"P{n}", dice.randint(30, 200), weight=9 if n % 4 == 3 else 1) for n in range(33)]
    plan, _ = planned(theatre(*cases, open_for=480, rooms=6), solver)
    for number in range(33):
        assert (f"P{number}-induction" in plan) == (f"P{number}-operation" in plan)
        assert f"P{number}-operation" in plan or number % 4 != 3
    assert sum(end - start for start, end in plan.values()) > 0.8 * 6 * 480


@pytest.mark.parametrize(
    "upset",
    [event("went_down", 0, agent="surgeon"), event("task_refused", 0, task="operate", agent="surgeon")],
)
def test_a_live_site_gets_on_with_the_steps_that_can_wait(upset):
    tasks = [task("admit", 10, "nurse"), task("induce", 20, "nurse"), task("operate", 100, "surgeon")]
    links = [link("admit", "induce"), link("induce", "operate", max_gap=0)]
    local = LocalSite(site(problem([human("nurse"), human("surgeon")], tasks, links)), at(0))
    local.plan(at(0))
    local.report([upset], at(0))
    plan = local.plan(at(0))
    assert table(plan.tasks.values()) == {"admit": (0, 10, "nurse"), "induce": None, "operate": None}
    assert any(each.tasks == ["induce"] and "operate" in each.description for each in plan.summary.violations)


def test_a_case_that_is_added_to_a_full_live_site_displaces_none():
    local = LocalSite(site(theatre(case("first"))), at(0))
    local.plan(at(0))
    (induction, operation), links = case("added")
    local.report([added(induction), added(operation, links=links)], at(0))
    local.plan(at(0))
    local.report([started("first-induction", 0, "team-0")], at(0))
    rows = table(local.plan(at(0)).tasks.values())
    assert {name for name, row in rows.items() if row} == {"first-induction", "first-operation"}


@every_solver
@pytest.mark.parametrize("hours", [{}, {"shift_pattern": "days"}, {"availability": [(0, 1000)]}])
def test_a_mix_that_too_few_hands_must_use_is_made_now(solver, hours):
    uses = [task(f"use-{number}", 10, skill("coat")) for number in range(300)]
    agents = [robot("mixer"), *(human(f"H{number}", "coat", **hours) for number in range(2))]
    links = [link("mix", each.id, max_gap=60) for each in uses]
    shop = problem(agents, [task("mix", 15, "mixer"), *uses], links, shift_patterns=[DAYS])
    plan = spans(solve(shop, solver=solver, iteration_limit=2000, time_limit=1))
    assert plan["mix"] == (0, 15)
    assert sum(start <= 75 for start, _ in plan.values()) == 1 + 2 * 7
    assert len(plan) == (197 if "availability" in hours else 301)


@every_solver
def test_a_limit_that_no_shift_can_keep_is_missed_today(solver):
    agents = [human("early", shift_pattern="days"), human("late", shift_pattern="nights")]
    tasks = [task("pour", 30, "early"), task("level", 30, "late"), task("sweep", 30, "early")]
    links = [link("pour", "level", max_gap=10), link("pour", "sweep")]
    schedule = solve(
        problem(agents, tasks, links, shift_patterns=[DAYS, NIGHTS]),
        solver=solver,
        iteration_limit=4000,
        time_limit=1,
    )
    assert [each.rule for each in schedule.violations] == [Rule.RULE_MAX_GAP]
    assert spans(schedule)["level"] == (960, 990)


@every_solver
def test_a_limit_that_can_be_kept_next_week_is_kept(solver):
    visits = [(day * 1440 + 600, day * 1440 + 700) for day in range(9)] + [(9 * 1440, 9 * 1440 + 400)]
    agents = [human("early", shift_pattern="days"), human("visitor", availability=visits)]
    tasks = [task("pour", 30, "early"), task("level", mode(30, "visitor"))]
    shop = problem(agents, tasks, [link("pour", "level", max_gap=10)], shift_patterns=[DAYS])
    assert solve(shop, solver=solver, iteration_limit=4000).status in (Schedule.OPTIMAL, Schedule.FEASIBLE)


@pytest.mark.parametrize("solver", ["rule", "gnn", "search"])
def test_no_random_best_effort_has_half_of_a_tie_or_a_long_idle_start(solver):
    dice, faulty = random.Random(3), 0
    for _ in range(60):
        shop = _random_chains(dice)
        plan, reasons = planned(shop, solver)
        faulty += bool(reasons)
        for each in shop.links:
            assert each.before in plan or each.after not in plan
            assert each.after in plan or each.before not in plan or not each.HasField("max_gap")
        assert min((start for start, _ in plan.values()), default=0) < 1440
        assert max((end for _, end in plan.values()), default=0) < 14 * 1440
    assert faulty > 15


def _random_chains(dice):
    hours = [{"shift_pattern": "days"}, {"shift_pattern": "nights"}, {"availability": [(0, 300)]}, {}]
    agents = [human(f"H{number}", **dice.choice(hours)) for number in range(3)]
    tasks, links = [], []
    for job in "ABCD":
        for step in range(dice.randint(1, 4)):
            tasks.append(task(f"{job}{step}", dice.choice([20, 60, 150]), dice.choice(agents).id, job=job))
            if step:
                links.append(
                    link(f"{job}{dice.randrange(step)}", f"{job}{step}", max_gap=dice.choice([None, 0, 30]))
                )
    return problem(agents, tasks, links, shift_patterns=[DAYS, NIGHTS])
