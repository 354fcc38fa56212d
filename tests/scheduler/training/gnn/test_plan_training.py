"""The plan network's training learns, repeats itself, and survives a stop."""

from dataclasses import replace

import pytest

from cotakt_models.instance import compile_problem
from cotakt_models.planning.weights import SHIPPED, load
from cotakt_models.validation import validate
from cotakt_scheduler.training.gnn import descent, plan_examples, plan_run
from cotakt_scheduler.training.gnn.judging import cost_over_rule
from cotakt_sim.generators.varied_work import day_surgery, workshop

BRIEF = plan_run.PlanSettings(
    graph=True, lessons=4, answered=2, imitation_steps=4, policy_steps=4, batch=2, samples=4
)


def trained(settings, folder, problem=lambda number: day_surgery(36, number), on_step=lambda *_: None):
    return replace(load(SHIPPED), plan=plan_run.train(settings, problem, folder / "run.checkpoint", on_step))


def test_examples_are_valid_problems_of_at_most_200_tasks_and_of_every_kind():
    problems = [plan_examples.generated(0, number) for number in range(60)]
    problems += [generate(plan_examples.MOST_TASKS, 1) for generate in plan_examples.KINDS]
    for problem in problems:
        validate(problem)
    assert max(len(problem.tasks) for problem in problems) <= 200
    assert sum(bool(problem.holds) for problem in problems) > 20


def test_a_run_that_is_stopped_and_resumed_ends_with_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(descent, "CHECKPOINT_STEPS", BRIEF.rounds)

    def stop(step, _):
        if step == 6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(BRIEF, tmp_path, on_step=stop)
    resumed = trained(BRIEF, tmp_path)
    (tmp_path / "run.checkpoint").unlink()
    assert resumed.to_bytes() == trained(BRIEF, tmp_path).to_bytes()


@pytest.mark.parametrize("stage", ["imitation_steps", "policy_steps"])
def test_each_stage_improves_plans_for_problems_that_it_has_not_seen(stage, tmp_path):
    problems = [problem for seed in range(90) if (problem := workshop(60, seed)).holds]
    unseen = list(map(compile_problem, problems[12:]))
    idle = replace(BRIEF, lessons=12, answered=12, imitation_steps=0, policy_steps=0, batch=6, averaging=0.8)
    before = cost_over_rule(unseen, trained(idle, tmp_path))
    after = trained(replace(idle, first_rate=0.015, **{stage: 40}), tmp_path, problems.__getitem__)
    assert cost_over_rule(unseen, after) < 0.92 * before
