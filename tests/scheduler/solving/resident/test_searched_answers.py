"""A search's plan is checked and replayed only once, and that must be the plan in the answer."""

from dataclasses import replace

import pytest

from cotakt_models.indexed import IndexedProblem
from cotakt_models.replans import Replan, Step
from cotakt_scheduler.solving.incumbent import PlanRejectedError
from cotakt_scheduler.solving.resident import ResidentSolver
from cotakt_scheduler.solving.search.general import solutions
from tests.support.builder import assign, human, problem, task

PACE = [{"agent": "Ann", "factor": 1, "spread": 0.3}]
SEARCH = Replan(Step.REPAIR, 0, 5000, with_risk=True)


def queue(deadline):
    """The cheapest plan leaves the urgent task to the last moment."""
    tasks = [task(f"t{n}", 10, "Ann", paces=PACE, due_time=10 * n + 10) for n in range(6)]
    tasks.append(task("urgent", 10, "Ann", paces=PACE, deadline=deadline))
    previous = [assign(each.id, 10 * n, 10 * n + 10, "Ann") for n, each in enumerate(tasks)]
    fields = {"objective": {"tardiness": 1}, "deadline_confidence": 0.9, "previous_assignments": previous}
    return IndexedProblem.of(problem([human("Ann")], tasks, **fields))


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("deadline", [71, 500])
def test_the_risk_is_that_of_the_plan_in_the_answer(deadline, is_first):
    given = replace(queue(deadline), previous={}) if is_first else queue(deadline)
    answer = ResidentSolver(1)(given, SEARCH)
    kept = ResidentSolver(1)(answer.applied(given), SEARCH._replace(step=Step.KEEP))
    assert not kept.placements
    assert answer.risk == kept.risk
    assert answer.risk.chances[-1].deadline >= 0.9


def test_a_plan_that_the_checker_rejects_never_leaves(monkeypatch):
    plan_of = solutions.plan_of

    def all_at_once(*arguments):
        plan = plan_of(*arguments)
        return plan._replace(start=plan.start * 0, end=plan.end - plan.start)

    monkeypatch.setattr(solutions, "plan_of", all_at_once)
    given = IndexedProblem.of(problem([human("Ann")], [task("A", 10, "Ann"), task("B", 10, "Ann")]))
    with pytest.raises(PlanRejectedError):
        ResidentSolver(1)(given, SEARCH)
