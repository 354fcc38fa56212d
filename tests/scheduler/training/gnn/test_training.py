"""Training learns, repeats itself, and survives a stop."""

from dataclasses import replace

import pytest

from cotakt_models.errors import InputError
from cotakt_models.instance import compile_problem
from cotakt_models.planning.network import SchedulingNetwork, arrays_of
from cotakt_models.planning.weights import SHIPPED, Weights, load
from cotakt_models.validation import validate
from cotakt_scheduler.solving.search.threads import Threads
from cotakt_scheduler.training.gnn import descent, run, tuning
from cotakt_scheduler.training.gnn.examples import generated
from cotakt_scheduler.training.gnn.judging import cost_over_rule, score
from cotakt_sim.generators.shops import job_shop

BRIEF = run.GnnSettings(
    graph=True, lessons=6, answered=3, imitation_steps=2, policy_steps=4, batch=2, samples=3
)


def small(number):
    return job_shop(30, number)


def trained(settings, folder, threads=1, on_step=lambda *_: None):
    return Weights(run.train(settings, small, folder / "run.checkpoint", Threads(threads, True), on_step), {})


def test_examples_are_valid_problems_of_at_most_100_tasks_and_of_many_kinds():
    problems = [generated(0, number) for number in range(80)]
    for problem in problems:
        validate(problem)
    assert max(len(problem.tasks) for problem in problems) <= 100
    assert {problem.name.split("-")[0] for problem in problems} == {"shop", "factory", "hospital", "site"}
    for field in "deadline", "progress":
        assert any(task.HasField(field) for problem in problems for task in problem.tasks)


def test_a_run_that_is_stopped_and_resumed_on_other_threads_ends_with_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(descent, "CHECKPOINT_STEPS", 3)
    steps = []

    def stop_once(step, _):
        steps.append(step)
        if steps == [1, 2, 3, 4]:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(BRIEF, tmp_path, on_step=stop_once)
    with pytest.raises(InputError, match="other settings"):
        trained(replace(BRIEF, seed=1), tmp_path)
    resumed = trained(BRIEF, tmp_path, 2, stop_once)
    assert steps == [1, 2, 3, 4, 4, 5, 6]
    (tmp_path / "run.checkpoint").unlink()
    assert resumed.to_bytes() == trained(BRIEF, tmp_path).to_bytes()


@pytest.mark.parametrize("stage", ["imitation_steps", "policy_steps"])
def test_each_stage_improves_plans_for_problems_that_it_has_not_seen(stage, tmp_path):
    unseen = [compile_problem(small(number)) for number in range(100, 160)]
    idle = run.GnnSettings(lessons=40, answered=40, imitation_steps=0, policy_steps=0, averaging=0.8)
    before = cost_over_rule(unseen, trained(idle, tmp_path))
    assert cost_over_rule(unseen, trained(replace(idle, **{stage: 40}), tmp_path)) < 0.96 * before


def test_a_network_that_gains_attention_starts_by_planning_as_before():
    plain, shop = arrays_of(SchedulingNetwork(())), compile_problem(small(0))
    extended = arrays_of(SchedulingNetwork.with_attention(plain))
    assert len(extended) > len(plain)
    assert score(shop, Weights(extended, {})) == score(shop, Weights(plain, {}))


def test_copies_of_a_problem_are_never_on_both_sides_of_the_split():
    problems = [small(number % 8) for number in range(24)]
    for number, problem in enumerate(problems):
        problem.name = f"copy {number}"
    seen, held_out = tuning.split(problems, 0)
    assert (len(seen), len(held_out)) == (6, 2)
    assert not any(one.tasks == other.tasks for one in seen for other in held_out)


def test_the_verdict_tells_a_worse_model_from_an_equal_one(tmp_path):
    shipped, held_out = load(SHIPPED), [job_shop(80, number) for number in range(10)]
    untrained = trained(replace(BRIEF, imitation_steps=0, policy_steps=0), tmp_path)
    assert tuning.judge(untrained, shipped, held_out).low > 1
    assert tuning.judge(shipped, shipped, held_out) == tuning.HeldOutResult(1, 1, 1, 0, 10)
