import pytest
from pytest import approx

from cotakt.v1 import Role, Schedule
from cotakt_scheduler import solve
from cotakt_scheduler.checker import check
from cotakt_scheduler.formats.logs.history import write_state
from tests.support.builder import equipment, hold, human, mode, problem, robot, seat, skill, spans, task
from tests.support.work import curve, jobs, minutes, taught

FITTER = skill("fit")


@pytest.fixture(scope="module")
def history():
    """Everyone began at 25 minutes. Ann now takes 10 and Bob 20."""
    team = [jobs(f"p{n}", curve(40), seed=n) for n in range(4)]
    return taught(*team, jobs("Ann", curve(60)), jobs("Bob", curve(60, plateau=20, first=1.5)), window=0)


def shop(names, count, **fields):
    tasks = [task(f"t{n}", 15, FITTER, type="fit") for n in range(count)]
    return problem([human(name, "fit") for name in names], tasks, **fields)


def planned(problem, history, **options):
    before = problem.SerializeToString(deterministic=True)
    schedule = solve(problem, history=history, **{"iteration_limit": 20_000, **options})
    verdict = check(schedule.effective_problem, schedule)
    assert not verdict.violations and verdict.cost == approx(schedule.cost)
    assert problem.SerializeToString(deterministic=True) == before
    return schedule


def lengths(schedule, agent):
    own = [each.task for each in schedule.assignments if agent in each.agents]
    return [end - start for start, end in sorted(spans(schedule)[name] for name in own)]


def test_the_quicker_person_gets_more_work_at_their_own_pace(history):
    schedule = planned(shop(["Ann", "Bob"], 6), history, iteration_limit=None, time_limit=60)
    assert lengths(schedule, "Ann") == approx([10] * 4, rel=0.07)
    assert lengths(schedule, "Bob") == approx([20] * 2, rel=0.07)
    assert schedule.lower_bound == approx(schedule.cost, rel=0.02)
    assert planned(shop(["Ann", "Bob"], 1), history).status == Schedule.OPTIMAL
    assert schedule.risk.makespan_p90 > schedule.risk.makespan_median


@pytest.mark.parametrize("solver", ["auto", "rule", "gnn", "search", "cpsat"])
def test_durations_count_the_practice_that_the_plan_gives(history, solver):
    schedule = planned(shop(["New", "Other", "Ann"], 9), history, solver=solver)
    for name in ("New", "Other"):
        own = lengths(schedule, name)
        assert len(own) > 1
        assert own == approx([minutes(history, name, ahead=n) for n in range(len(own))], rel=0.012)


@pytest.mark.parametrize("solver", ["search", "cpsat"])
def test_whoever_takes_over_a_task_gains_practice_too(history, solver):
    team = [human("Ann", "fit", availability=[(0, 5)]), human("New", "fit", availability=[(5, 600)])]
    first = task("first", 15, Role(skill="fit", handover=True), type="fit", most_parts=2, pinned_start_time=0)
    schedule = planned(problem(team, [first, task("second", 15, "New", type="fit")]), history, solver=solver)
    assert [part.agents for part in schedule.assignments[0].activities] == [["Ann"], ["New"]]
    assert lengths(schedule, "New") == approx([minutes(history, "New", ahead=1)], rel=0.012)


def test_a_pace_qualifies_nobody_and_stated_paces_are_kept(history):
    team = [
        human("Ann"),
        human("Bob", "fit"),
        human("New", "fit", duration_factors={"fit": 9}),
        robot("R", "fit"),
    ]
    tasks = [
        task("A", 15, FITTER, type="fit"),
        task("B", 15, "Bob", type="fit", paces=[{"agent": "Bob", "factor": 3}]),
    ]
    tasks.append(task("C", 15, FITTER, type="unknown"))
    effective = planned(problem(team, tasks), history).effective_problem
    factors = {each.id: dict(each.duration_factors) for each in effective.agents}
    assert factors == {"Ann": {}, "Bob": {"fit": approx(20 / 15, rel=0.07)}, "New": {"fit": 9}, "R": {}}
    assert effective.tasks[1] == tasks[1]


def theatre(surgeon):
    """Ten cases of an hour, each for a room, the surgeon, an anaesthetist and two nurses."""
    staff = [
        robot("room"),
        human(surgeon),
        *(human(f"{s}{n}", s) for s in ("sleep", "care") for n in range(3)),
    ]
    crew = ("room", surgeon, skill("sleep"), skill("care", 2))
    return problem(staff, [task(f"case{n}", 60, *crew, type="hip") for n in range(10)])


@pytest.mark.parametrize("standard", [None, 3600])
@pytest.mark.parametrize("usual", [45, 75])
@pytest.mark.parametrize("surgeon", ["Ann", "Locum"])
def test_the_record_of_one_role_sets_the_time_and_the_risk_of_the_whole_crew(surgeon, usual, standard):
    log = taught(
        *(jobs(name, [usual] * 150, "hip", 0.2, ord(name[0]), standard=standard) for name in ("Ann", "Bea"))
    )
    schedule = planned(theatre(surgeon), log)
    assert lengths(schedule, "room") == approx([usual] * 10, rel=0.05)
    # The mean of such times is 2% over their median, and the sum of ten varies by about 7%.
    assert schedule.risk.makespan_median == approx(600 * usual * 1.02, rel=0.05)
    assert (
        1.06
        < schedule.risk.makespan_p90 / schedule.risk.makespan_median
        < (1.11 if surgeon == "Ann" else 1.35)
    )


def test_a_machine_that_can_also_work_alone_keeps_its_own_time():
    log = taught(jobs("Ann", [5] * 30, standard=600))
    tasks = [task("both", 10, "Ann", "R", type="fit"), task("alone", 10, "R", type="fit")]
    assert lengths(planned(problem([human("Ann"), robot("R")], tasks), log), "R") == [10, 10]


def test_paces_are_kept_by_agent_and_type_and_practice_for_a_large_plan_by_crew(history):
    names = [f"p{n}" for n in range(40)]
    steady = taught(*(jobs(name, [15] * 20, seed=n, standard=900) for n, name in enumerate(names)))
    effective = planned(shop(names, 600), steady, solver="rule").effective_problem
    assert not any(each.paces for each in effective.tasks)
    assert all(len(each.duration_spreads) == len(each.duration_factors) == 1 for each in effective.agents)
    practising = planned(shop(names, 600), history, solver="rule")
    assert max(len(each.paces) for each in practising.effective_problem.tasks) == 1
    assert lengths(practising, "p9")[:6] == approx(
        [minutes(history, "p9", ahead=n) for n in range(6)], rel=0.012
    )


def test_learnt_seconds_scale_with_quantity_and_a_learnt_ratio_with_the_standard(history):
    tasks = [task(f"q{n}", mode(0, "Ann", unit_duration=15), type="fit", quantity=n) for n in (1, 4)]
    assert sorted(lengths(planned(problem([human("Ann")], tasks), history), "Ann")) == approx(
        [10, 40], rel=0.07
    )
    relative = taught(jobs("Ann", [15] * 40, standard=600))
    assert lengths(planned(shop(["Ann"], 1), relative), "Ann") == approx([22.5], rel=0.05)


def test_exploring_gives_a_newcomer_work_but_never_at_the_cost_of_a_deadline(history):
    def share(weight, deadline=None):
        one = shop(["Ann", "New"], 2, objective={"makespan": 1, "exploration": weight})
        one.plain_plan = deadline is None  # Otherwise caution about the newcomer outweighs what is learnt.
        for each in one.tasks if deadline else ():
            each.deadline.seconds = one.start_time.seconds + 60 * deadline
        return len(lengths(planned(one, history), "New"))

    assert (share(0), share(5) > 0, share(1e6, deadline=22)) == (0, True, 0)


def test_a_history_may_be_the_path_of_a_log_or_a_state(history, tmp_path):
    (tmp_path / "log.csv").write_text("agent,type,minutes\n" + "Ann,fit,10\n" * 30)
    write_state(history, tmp_path / "state.json")
    for path in (tmp_path / "log.csv", str(tmp_path / "state.json")):
        assert lengths(planned(shop(["Ann"], 1), path), "Ann") == approx([10], rel=0.07)


def test_streamed_plans_name_their_problem_and_a_seed_repeats(history):
    plans = []
    final = planned(shop(["New", "Ann"], 12), history, solver="search", on_plan=plans.append, threads=1)
    assert plans and not any(check(plan.effective_problem, plan).violations for plan in plans)
    assert planned(shop(["New", "Ann"], 12), history, solver="search", threads=2) == final


def test_a_history_of_other_names_is_pointed_out(caplog):
    schedule = planned(shop(["Ann"], 1), taught(jobs("Ann", [10] * 5, kind="Fit")))
    assert "none of the problem's task types" in caplog.text and lengths(schedule, "Ann") == [15]
    planned(shop(["Ann"], 1), taught(jobs("Ann", [5] * 5)))
    assert "about 0.3" in caplog.text
    assert '"fit" has no history, but "Fit" has' in caplog.text


def test_seats_in_a_hold_get_the_paces_of_its_candidates(history):
    tasks = [task(name, 15, seat("H"), type="fit") for name in "AB"]
    cell = problem(
        [human("Bob", "fit"), human("Ann", "fit")], tasks, holds=[hold("H", "A", "B", skill="fit")]
    )
    schedule = planned(cell, history)
    assert [each.agent for each in schedule.holds] == ["Ann"]
    assert lengths(schedule, "Ann") == approx([10] * 2, rel=0.07)


def test_equipment_does_not_take_the_pace_of_people(history):
    cell = problem([equipment("M", "fit")], [task("A", 15, FITTER, type="fit")])
    assert lengths(planned(cell, history), "M") == [15]
