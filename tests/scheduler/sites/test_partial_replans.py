"""A part's plan is laid beside the rest only if that breaks no further rule."""

from dataclasses import replace

from cotakt.v1 import Schedule
from cotakt_models.subproblems import restricted
from cotakt_scheduler.sites.planning.problem_builder import build_problem
from cotakt_scheduler.sites.planning.replanning import replan
from tests.scheduler.sites.test_replanning import after, in_cells, planned, watched
from tests.support.builder import problem, robot, task
from tests.support.events import added, at, table


def test_a_clash_between_a_kept_task_and_a_replanned_one_has_the_whole_site_planned():
    local = planned(problem([robot("R")], [task("Kept", 10, "R")]))
    local.report([added(task("New", 10, "R", due_time=10))], at(0))
    whole = build_problem(local.state, int(at(0)))
    plan = replan(replace(whole, part=restricted(whole.problem, {"New"})), local.solve)
    assert plan.summary.status == Schedule.FEASIBLE
    assert table(plan.tasks.values()) == {"New": (0, 10, "R"), "Kept": (10, 20, "R")}


def test_a_rule_that_the_part_itself_reports_as_broken_does_not_replan_the_rest():
    local, posed = watched(in_cells())
    after(local, added(task("A9", 30, "a1", deadline=5)))
    assert local.state.plan.summary.violation_count == 1
    assert {name[0] for names in posed for name in names} == {"A"}
