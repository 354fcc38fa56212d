"""The dispatch network: the same as torch's, legal whatever the weights, and blind to units and size."""

import math
import pickle
import threading
from contextlib import closing
from random import Random

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

from cotakt.v1 import Problem, SolveOptions
from cotakt_models.instance import compile_problem
from cotakt_models.planning.architecture import CHOICE_FEATURES, SWEEP, shapes
from cotakt_models.planning.network import SchedulingNetwork, arrays_of
from cotakt_models.planning.weights import FORMAT, SHIPPED, Weights, load
from cotakt_scheduler import solve
from cotakt_scheduler.checker import check
from cotakt_scheduler.solving.gnn.encoder import encode
from cotakt_scheduler.solving.gnn.policy_state import HeadWeights, Log
from cotakt_scheduler.solving.gnn.rollout import Constructor
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.engine import Engine
from cotakt_scheduler.solving.search.general.rule_tuner import Tuner
from cotakt_scheduler.solving.search.threads import Threads
from cotakt_scheduler.training.gnn.examples import TrainingExample
from cotakt_scheduler.training.gnn.judging import cost_over_rule
from cotakt_sim.generators import factory, hospital
from cotakt_sim.generators.shops import job_shop
from cotakt_sim.generators.varied_sites import varied_site
from tests.support.honesty import MAY_BEND, VALID
from tests.support.strategies import small_problem

PROBLEMS = [job_shop(60, 1), factory(60, 1, all_rules=True), hospital(60, 2), varied_site(80, 3)]


def noise(seed, scale):
    generator = np.random.default_rng(seed)
    return {name: generator.normal(0, scale, shape).astype(np.float32) for name, shape in shapes(SWEEP)}


@pytest.mark.parametrize(
    "weights",
    [lambda: load(SHIPPED).dispatch, lambda: noise(0, 0.12), lambda: arrays_of(SchedulingNetwork(()))],
)
def test_the_compiled_encoder_and_head_give_what_torch_does(weights):
    weights, examples = weights(), list(map(TrainingExample, PROBLEMS))
    network = SchedulingNetwork.of(weights)
    with torch.no_grad():
        together = network([example.input_graph for example in examples])
    apart = [encode(weights, example.input_graph) for example in examples]
    for kind, embeddings in together.items():
        assert np.concatenate([each[kind] for each in apart]) == pytest.approx(embeddings.numpy(), abs=2e-3)

    for example, embeddings in zip(examples, apart, strict=True):
        policy = example.policy(HeadWeights.of(weights), embeddings, Log.with_room(20_000))
        next(example.passes(policy, np.random.default_rng(0)))
        choices = policy.log.choices[: policy.status.logged]
        features = policy.log.features.reshape(-1, CHOICE_FEATURES)[: len(choices)]
        agents = np.concatenate([embeddings["human"], embeddings["robot"]])[example.input_graph.agent_rows]
        added = (
            embeddings["mode"][choices["mode"]] + agents[choices["lead"]] * (choices["lead"] >= 0)[:, None]
        )
        with torch.no_grad():
            corrections = network.head(torch.from_numpy(features), torch.from_numpy(added)).numpy()
        keys, placed = choices["start"] / example.forecast.typical + corrections, ~choices["lost"]
        assert len(choices) > 200 and corrections.std() > 0.01
        assert choices["key"][placed] == pytest.approx(keys[placed], abs=2e-3)


@pytest.mark.parametrize("scale", [0, 1, 1e30])
def test_any_weights_give_a_legal_plan(scale, tmp_path):
    (path := tmp_path / "noise.safetensors").write_bytes(
        Weights(noise(1, scale), load(SHIPPED).plan).to_bytes()
    )
    for problem in [*(small_problem(Random(seed), most_tasks=5) for seed in range(60)), *PROBLEMS]:
        schedule = solve(problem, solver="gnn", model=path)
        assert (schedule.solver, schedule.warnings) == (SolveOptions.GNN, [])
        assert {violation.rule for violation in check(problem, schedule).violations} <= MAY_BEND
    assert solve(job_shop(100, 2), solver="gnn", model=path).status in VALID


def test_the_shipped_model_beats_the_rule_on_problems_larger_than_it_was_trained_on():
    weights = load(SHIPPED)
    assert cost_over_rule([compile_problem(job_shop(250, seed)) for seed in range(12)], weights) < 1
    assert (
        cost_over_rule(
            [compile_problem(site(600, seed)) for site in (factory, hospital) for seed in range(3)], weights
        )
        < 0.9
    )


def test_the_unit_of_time_does_not_change_the_plan():
    def stretched(seed, unit):
        problem = job_shop(100, seed)
        for mode in (mode for task in problem.tasks for mode in task.modes):
            mode.duration.seconds *= unit
        return TrainingExample(problem)

    weights, same = load(SHIPPED), 0
    for seed in range(20):
        minutes, hours = stretched(seed, 60), stretched(seed, 3600)
        for kind, inputs in minutes.input_graph.inputs.items():
            assert inputs == pytest.approx(hours.input_graph.inputs[kind], abs=0.05)
        same += 60 * minutes.greedy_pass(weights)[1].cost == hours.greedy_pass(weights)[1].cost
    assert same >= 16  # Rounding to whole seconds can tip a close choice.


def test_the_graph_grows_with_tasks_plus_agents_where_anyone_can_do_anything():
    def edges(size):
        problem = Problem(
            start_time={}, agents=[{"id": f"a{n}", "kind": "HUMAN", "skills": ["any"]} for n in range(size)]
        )
        for n in range(5 * size):
            problem.tasks.add(
                id=f"t{n}", modes=[{"duration": {"seconds": 60 + n}, "crew": [{"skill": "any"}]}]
            )
        return sum(each.shape[1] for each in TrainingExample(problem).input_graph.edges.values())

    assert edges(200) == 10 * edges(20)


class Planted:
    def __init__(self, path):
        self._path = path

    def __reduce__(self):
        return self._path.touch, ()


SPOILT = {
    "cannot be read": lambda path, tensors: None,
    "not a safetensors file": lambda path, tensors: path.write_bytes(
        pickle.dumps(Planted(path.with_name("ran")))
    ),
    "this version needs": lambda path, tensors: save_file(tensors, path, {"format": "cotakt-planner-0"}),
    "other layers": lambda path, tensors: save_file({"x": np.zeros(3)}, path, {"format": FORMAT}),
    "not finite": lambda path, tensors: save_file(
        {n: t * np.nan for n, t in tensors.items()}, path, {"format": FORMAT}
    ),
}


@pytest.mark.parametrize("cause", SPOILT)
def test_a_model_that_cannot_be_used_gives_way_to_the_rule_and_the_result_says_so(cause, tmp_path):
    SPOILT[cause](path := tmp_path / "model.safetensors", load(SHIPPED).dispatch | load(SHIPPED).plan)
    shop = factory(60, 1)
    schedule = solve(shop, solver="gnn", model=path)
    assert (schedule.solver, schedule.cost) == (SolveOptions.RULE, solve(shop, solver="rule").cost)
    assert [cause in warning and str(path) in warning for warning in schedule.warnings] == [True]
    assert not (tmp_path / "ran").exists()


def test_a_file_of_the_first_format_plans_with_its_own_weights_and_the_shipped_plan_network(tmp_path):
    save_file(noise(2, 0.1), old := tmp_path / "old.safetensors", {"format": "cotakt-planner-1"})
    (new := tmp_path / "new.safetensors").write_bytes(Weights(noise(2, 0.1), load(SHIPPED).plan).to_bytes())
    assert load(old).to_bytes() == new.read_bytes()
    schedule = solve(shop := job_shop(100, 1), solver="gnn", model=old)
    assert not schedule.warnings and schedule.cost != solve(shop, solver="gnn").cost


def test_a_short_search_starts_from_the_model_unless_it_is_turned_off(monkeypatch):
    shop = hospital(1000, 2)
    with_it = solve(shop, iteration_limit=21_000)
    monkeypatch.setenv("COTAKT_MODEL", "none")
    without = solve(shop, iteration_limit=21_000)
    assert with_it.cost < 0.97 * without.cost
    assert not without.warnings


def test_the_rule_is_tuned_beside_the_network_and_the_better_plan_is_kept(monkeypatch):
    """The network's pass waits for the tuning, so neither depends on the clock."""
    instance, reports, tuned = compile_problem(factory(200, 1, shared=True)), [], threading.Event()
    run_until, greedy_pass = Tuner.run_until, Constructor.greedy_pass
    monkeypatch.setattr(Tuner, "run_until", lambda *arguments: (run_until(*arguments), tuned.set()))
    monkeypatch.setattr(
        Constructor, "greedy_pass", lambda *arguments: tuned.wait(60) and greedy_pass(*arguments)
    )
    with closing(Threads(2, repeatable=False)) as threads:
        planner, alone = (Engine(instance, threads, 0, reports.append) for _ in range(2))
        by_rule = planner.dispatch().rank
        best = planner.rollout_beside_rule(load(SHIPPED), Budget(math.inf, None, threading.Event())).rank
    [by_tuned_rule] = (found.rank for found in reports)
    assert by_tuned_rule < by_rule
    assert best == min(by_tuned_rule, alone.rollout(load(SHIPPED)).rank)
