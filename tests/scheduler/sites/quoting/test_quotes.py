"""Quotes on shops that are small enough to plan on paper."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cotakt.v1 import EventResult, NewOrder, Objective, Problem, Schedule
from cotakt_scheduler.checker import check
from cotakt_scheduler.sites.local import LocalSite
from cotakt_scheduler.sites.planning.commits import OfferRefusedError
from tests.support.builder import (
    assign,
    human,
    link,
    make,
    material,
    mode,
    problem,
    robot,
    schedule,
    skill,
    task,
)
from tests.support.events import added, at, event, report, site, table

WELD = skill("weld")


def shop(spread=0.0, **fields):
    """Ann welds A from 20, B from 80 and C from 140. Only C has time to spare."""
    ann = human("Ann", "weld", duration_spreads=[{"type": "", "spread": spread}] if spread else [])
    dues = {"A": 80, "B": 140, "C": 400}
    tasks = [task(name, 60, WELD, job=name, release_time=20, due_time=due) for name, due in dues.items()]
    local = LocalSite(site(problem([ann], tasks, **fields)), at(0))
    assert table(report(local, event("tick", 0)).tasks.values())["C"] == (140, 200, "Ann")
    return local


def order(name="N", minutes=30, **fields):
    return make(NewOrder, work=Problem(tasks=[task(name, minutes, WELD, job=name)]), **fields)


def minutes(time):
    return (time.seconds - at(0)) / 60


def test_the_first_date_uses_spare_time_and_an_earlier_one_names_who_pays():
    quote = shop().quote(order(), at(0))
    first, earliest = quote.options[0], quote.options[-1]
    assert (minutes(first.end_time), minutes(earliest.end_time)) == (170, 30)
    assert [(each.job, minutes(each.end_time)) for each in first.impact.jobs] == [("C", 230)]
    assert (first.impact.newly_late_job_count, first.impact.moved_task_count) == (0, 1)
    late = {each.job: each.lateness.seconds for each in earliest.impact.jobs if each.lateness.seconds}
    assert late and sum(late.values()) == earliest.impact.added_lateness.seconds
    assert earliest.impact.newly_late_job_count == len(late)
    assert first.added_cost == 30 * 60
    assert earliest.added_cost == earliest.summary.cost - quote.before.cost
    assert not first.HasField("chance") and "Nothing is known of how times vary" in quote.description


@pytest.mark.parametrize(("due", "met_by"), [(300, 0), (30, -1), (10, None)])
def test_it_says_which_option_meets_a_due_time(due, met_by):
    quote = shop().quote(order(due_time=due), at(0))
    assert quote.options[0].added_cost == 30 * 60
    assert quote.HasField("on_time_option") == (met_by is not None)
    if met_by is None:
        assert "missed by at least 20 min" in quote.description
    else:
        assert quote.options[quote.on_time_option] == quote.options[met_by]


def test_nothing_is_moved_for_an_order_whose_due_time_leaves_room():
    quote = shop().quote(order(due_time=300), at(0))
    first, second = quote.options[:2]
    assert (minutes(first.end_time), first.impact.moved_task_count, quote.on_time_option) == (230, 0, 0)
    assert (minutes(second.end_time), second.impact.newly_late_job_count) == (170, 0)
    assert "Option 2 makes no job late either" in quote.description


@pytest.mark.parametrize(("spacing", "idle", "end"), [(60, 0, 60), (90, 30, 120)], ids=["later", "sooner"])
def test_a_plan_with_no_gap_is_reordered_for_an_earlier_date_that_makes_no_job_late(spacing, idle, end):
    """Either all jobs have an hour to spare, or none has, and two must start sooner to make room."""
    starts = [spacing * n + idle for n in range(200)]
    tasks = [task(f"J{t}", 60, WELD, job=f"J{t}", due_time=t + (60 if idle else 120)) for t in starts]
    plan = schedule(*(assign(f"J{t}", t, t + 60, "Ann") for t in starts))
    local = LocalSite(site(problem([human("Ann", "weld")], tasks)), at(0), plan=plan)
    gentle, reordered = local.quote(order(minutes=60), at(0)).options[:2]
    assert gentle.impact.moved_task_count <= 50 and minutes(gentle.end_time) > 9000
    assert minutes(reordered.end_time) == end
    assert not (reordered.impact.newly_late_job_count or reordered.impact.later_job_count)
    assert local.commit(reordered.offer.id, at(0)).exact and not local.plan(at(0)).summary.terms.tardiness


def test_a_large_plan_is_reordered_only_on_request():
    tasks = [task(f"J{n}", 60, WELD, job=f"J{n}", due_time=90 * n + 90) for n in range(1100)]
    plan = schedule(*(assign(f"J{n}", 90 * n + 30, 90 * n + 90, "Ann") for n in range(1100)))
    local = LocalSite(site(problem([human("Ann", "weld")], tasks)), at(0), plan=plan)

    def safe_end(**terms):
        options = local.quote(order(minutes=60, **terms), at(0)).options
        return min(minutes(each.end_time) for each in options if not each.impact.newly_late_job_count)

    assert safe_end(most_moved_tasks=2000) == 120 < safe_end()


@pytest.mark.parametrize(("who", "days"), [("Ann", (2, 9)), ("Bo", (0, 0.1))])
def test_work_that_overruns_its_shift_costs_days_to_an_order_for_its_crew_but_not_for_its_bench(who, days):
    """Two tasks fill each of ten days, and the order has the eleventh."""
    hours = [(1440 * day, 1440 * day + 480) for day in range(40)]
    people = [
        human(name, *["weld"] * (name == who), availability=hours, duration_spreads=[{"spread": 0.1}])
        for name in ("Ann", "Bo")
    ]
    at_bench = mode(240, "Ann", resources={"bench": 1})
    tasks = [task(f"J{n}", at_bench, job=f"J{n}", due_time=hours[n // 2][1]) for n in range(20)]
    asked = order()
    asked.work.tasks[0].modes[0].resources["bench"] = 1
    local = LocalSite(site(problem(people, tasks, resources=[{"id": "bench"}])), at(0))
    option = local.quote(asked, at(0)).options[0]
    assert minutes(option.end_time) == 14_430
    assert days[0] < (minutes(option.sure_time) - 14_430) / 1440 < days[1]


@pytest.mark.parametrize(("kind", "chance"), [(human, 0.5), (robot, 1)])
def test_work_that_nothing_is_known_of_varies_as_that_of_its_kind(kind, chance):
    painter = human("Ann", "paint", duration_spreads=[{"type": "paint", "spread": 0.3}])
    option = LocalSite(site(problem([painter, kind("Bo", "weld")])), at(0)).quote(order(), at(0)).options[0]
    assert option.chance == pytest.approx(chance, abs=0.1)


def test_on_a_large_site_the_work_of_the_order_s_own_agents_still_holds_it_up():
    ann = human("Ann", "weld", duration_spreads=[{"type": "", "spread": 0.3}])
    tasks = [task(f"P{n}", 1, "Bo") for n in range(1600)] + [task("A", 2000, WELD, due_time=2000)]
    plan = schedule(assign("A", 0, 2000, "Ann"), *(assign(f"P{n}", n, n + 1, "Bo") for n in range(1600)))
    local = LocalSite(site(problem([ann, robot("Bo")], tasks)), at(0), plan=plan)
    option = local.quote(order(), at(0)).options[0]
    assert minutes(option.end_time) == 2030
    assert minutes(option.sure_time) == pytest.approx(30 + 2000 * math.exp(0.3 * 1.28), rel=0.08)


def test_the_order_s_own_work_may_miss_the_end_of_a_shift():
    ann = human("Ann", "weld", availability=[(0, 240), (1440, 2000)])
    ann.duration_spreads.add(spread=0.2)
    option = LocalSite(site(problem([ann])), at(0)).quote(order(minutes=240), at(0)).options[0]
    assert minutes(option.end_time) == 240 and minutes(option.sure_time) > 1440


def test_an_option_that_moves_too_much_is_only_mentioned_unless_the_due_time_needs_it():
    quote = shop().quote(order(most_moved_tasks=0), at(0))
    assert (len(quote.options), minutes(quote.omitted_end_time), quote.omitted_moved_task_count) == (1, 30, 3)
    quote = shop().quote(order(most_moved_tasks=0, due_time=30), at(0))
    assert minutes(quote.options[quote.on_time_option].end_time) == 30


def test_with_spreads_it_gives_the_chance_and_a_later_time_that_is_sure():
    local = shop(spread=0.3)
    option = local.quote(order(promise="SURE"), at(0)).options[0]
    assert 0.2 < option.chance < 0.7
    assert 180 < minutes(option.sure_time) < 260
    local.commit(option.offer.id, at(0))
    assert local.state.open["N"].task.due_time == option.sure_time == option.promised_time


@pytest.mark.parametrize(
    ("terms", "due"),
    [({}, 170), ({"due_time": 200}, 170), ({"due_time": 300, "promise": "DUE"}, 300), ({"due_time": 10}, 10)],
)
def test_booking_gives_the_plan_and_makes_the_date_due(terms, due):
    local = shop()
    option = local.quote(order(**terms), at(0)).options[0]
    assert local.commit(option.offer.id, at(0)).exact
    assert local.plan(at(0)).by_id["N"] == option.tasks[0]
    assert minutes(local.state.open["N"].task.due_time) == minutes(option.promised_time) == due


def test_the_cost_of_a_booked_plan_is_that_with_its_new_due_time():
    local = shop(objective=Objective(tardiness=1, makespan=10, earliness=0.001))
    local.commit(local.quote(order(due_time=300), at(0)).options[0].offer.id, at(0))
    plan, tasks = local.state.plan, [each.task for each in local.state.open.values()]
    whole = problem([human("Ann", "weld")], tasks, objective=local.state.config.definition.objective)
    schedule = Schedule(status="FEASIBLE", assignments=[each.assignment for each in plan.tasks.values()])
    assert plan.summary.cost == pytest.approx(check(whole, schedule).cost)


def test_a_promise_is_kept_by_the_next_quote_and_its_time_is_not_sold_twice():
    local = shop()
    ours, theirs = (local.quote(order(name), at(0)).options[0] for name in "NM")
    local.commit(ours.offer.id, at(0))
    with pytest.raises(OfferRefusedError):
        local.commit(theirs.offer.id, at(0))
    assert minutes(local.quote(order("M"), at(0)).options[0].end_time) == 200


def test_an_order_s_own_events_give_the_quoted_plan_and_can_be_sent_again_after_booking():
    events = [added(task("N", 30, WELD, job="N"))]
    reporting, booking = shop(), shop()
    reporting.quote(NewOrder(events=events), at(0))
    assert table(report(reporting, *events).tasks.values())["N"] == (140, 170, "Ann")
    booking.commit(booking.quote(NewOrder(events=events), at(0)).options[0].offer.id, at(0))
    assert [each.outcome for each in booking.report(events, at(0))] == [EventResult.DUPLICATE]
    assert minutes(booking.state.open["N"].task.due_time) == 170


def test_an_optional_order_is_booked_as_required():
    local, optional = shop(), event("job_changed", 0, id="free", skip_cost=0)
    optional.job_changed.id = "N"
    quote = local.quote(NewOrder(events=[added(task("N", 30, WELD, job="N")), optional]), at(0))
    local.commit(quote.options[0].offer.id, at(0))
    assert "N" in local.improve(at(0)).placements and not local.state.jobs.skip_costs


def test_a_deadline_that_only_an_earlier_option_meets_leaves_only_those():
    urgent = Problem(tasks=[task("N", 30, WELD, deadline=60)])
    quote = shop().quote(NewOrder(work=urgent), at(0))
    assert quote.options and all(minutes(each.end_time) <= 60 for each in quote.options)
    assert "No date was found that makes no other job late" in quote.description


@pytest.mark.parametrize(
    ("tasks", "links", "cause"),
    [
        ([task("N", mode(30, WELD, consumes={"wire": 5}))], [], "wire"),
        ([task("N", 30, WELD, deadline=10)], [], "deadline"),
        ([task("N", 5, WELD), task("M", 5, WELD)], [link("N", "M"), link("M", "N")], "cycle"),
    ],
)
def test_an_order_that_cannot_be_placed_gets_the_reason(tasks, links, cause):
    local = shop(materials=[material("wire", 2)])
    quote = local.quote(NewOrder(work=Problem(tasks=tasks, links=links)), at(0))
    assert not quote.options and not local.state.offers.kept
    assert cause in " ".join(each.description for each in quote.obstacles)


JOBS = st.lists(
    st.tuples(st.integers(5, 60), st.integers(5, 60), st.integers(30, 400)), min_size=1, max_size=6
)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(JOBS, st.integers(0, 3))
def test_any_option_is_booked_as_shown_and_the_first_makes_nobody_late(jobs, choice):
    tasks, links = [], []
    for row, (weld, paint, due) in enumerate(jobs):
        tasks += [
            task(f"J{row}w", weld, WELD, job=f"J{row}"),
            task(f"J{row}p", paint, skill("paint"), job=f"J{row}", due_time=due),
        ]
        links.append(link(f"J{row}w", f"J{row}p"))
    local = LocalSite(
        site(problem([human("Ann", "weld"), human("Bo", "weld", "paint")], tasks, links)), at(0)
    )

    def late(plan):
        return {t.job for t in plan.by_id.values() if 0 < t.due_time.seconds < t.assignment.end_time.seconds}

    before = report(local, event("tick", 0))
    options = local.quote(NewOrder(like_job="J0", job="N"), at(0)).options
    ends = [each.end_time.seconds for each in options]
    assert ends == sorted(set(ends), reverse=True) and not options[0].impact.newly_late_job_count
    option = options[choice % len(options)]
    local.commit(option.offer.id, at(0))
    after = local.plan(at(0))
    assert [after.by_id[each.assignment.task] for each in option.tasks] == option.tasks[:]
    assert len(late(after) - late(before)) == option.impact.newly_late_job_count
