"""The plan network: as in torch, legal whatever the weights, blind to size, and a gain on large sites."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch

from cotakt.v1 import SolveOptions
from cotakt_models.instance import compile_problem
from cotakt_models.planning.plan_network import INPUTS, shapes
from cotakt_models.planning.weights import SHIPPED, load
from cotakt_scheduler import solve
from cotakt_scheduler.checker import check
from cotakt_scheduler.solving.gnn.guided_search import decide
from cotakt_scheduler.solving.gnn.working_clock import WorkingClock
from cotakt_scheduler.training.gnn.plan_examples import KINDS, PlanExample
from cotakt_scheduler.training.gnn.plan_model import PlanModel
from cotakt_sim.generators import machining_plant
from cotakt_sim.generators.varied_work import day_surgery, workshop
from tests.support.honesty import MAY_BEND
from tests.support.strategies import floor_problem

HOUR = 3600


def with_noise(scale):
    generator = np.random.default_rng(1)
    plan = {name: generator.normal(0, scale, shape).astype(np.float32) for name, shape in shapes(True)}
    return replace(load(SHIPPED), plan=plan)


def reading_of(problem):
    example = PlanExample(problem)
    return example.rebuilder, example.draft(np.random.default_rng(0))


@pytest.mark.parametrize("weights", [lambda: load(SHIPPED), lambda: with_noise(0.1)])
def test_compiled_code_on_each_plan_decides_as_torch_does_on_a_batch(weights):
    weights, readings = weights(), [reading_of(generate(60, 1))[1] for generate in KINDS]
    (model := PlanModel(True)).load(weights.plan)
    with torch.no_grad():
        together = model([reading.graph for reading in readings])
    for reading, by_torch in zip(readings, together, strict=True):
        assert {kind: inputs.shape[1] for kind, inputs in reading.graph.inputs.items()} == INPUTS
        assert by_torch.task_shift.std() > 0
        for ours, theirs in zip(decide(weights, reading), by_torch, strict=True):
            assert ours == pytest.approx(theirs.numpy(), abs=1e-3)


@pytest.mark.parametrize("problem", [workshop(150, 1), workshop(150, 2), day_surgery(90, 1)])
def test_no_decisions_repeat_the_plan_and_each_kind_of_decision_changes_it(problem):
    rebuilder, reading = reading_of(problem)
    nothing = decide(with_noise(0), reading)
    reading = rebuilder.read(*rebuilder.rebuild(reading, nothing._replace(taken_out=nothing.taken_out + 1)))
    anew, generator = nothing._replace(taken_out=nothing.taken_out + 1), np.random.default_rng(0)
    assert rebuilder.rebuild(reading, anew)[1] == reading.rank
    for field in "task_shift", "job_shift", "price":
        draws = 3 * generator.standard_normal(len(getattr(nothing, field)))
        plan, _ = rebuilder.rebuild(reading, anew._replace(**{field: draws}))
        assert (plan.crew != reading.plan.crew).any()


@pytest.mark.parametrize("scale", [0.3, 1e30])
def test_any_weights_give_a_legal_plan_under_every_rule(scale, tmp_path):
    (path := tmp_path / "noise.safetensors").write_bytes(with_noise(scale).to_bytes())
    for problem in [
        *(floor_problem(Random(seed), 5) for seed in range(25)),
        *(each(40, 2) for each in KINDS),
    ]:
        schedule = solve(problem, solver="gnn", model=path)
        assert (schedule.solver, schedule.warnings) == (SolveOptions.GNN, [])
        assert {violation.rule for violation in check(problem, schedule).violations} <= MAY_BEND


def test_the_graph_grows_as_the_site_does_and_its_inputs_do_not():
    small, large = (reading_of(machining_plant(size, 1))[1].graph for size in (1, 4))
    edges = [sum(len(each.weights) for each in graph.edges.values()) for graph in (small, large)]
    assert edges[1] / len(large.task_spans) < 1.1 * edges[0] / len(small.task_spans)
    assert np.abs(small.inputs["task"].mean(0) - large.inputs["task"].mean(0)).max() < 0.7


def test_nights_and_weekends_hardly_count_as_waiting():
    clock = WorkingClock(compile_problem(machining_plant(1, 1)), 400 * HOUR)
    monday, night, weekend = np.diff(clock(HOUR * np.array([[0, 16], [16, 24], [112, 168]]))).ravel()
    assert monday == pytest.approx(16 * HOUR)
    assert 0 < night < weekend < 2 * HOUR


def test_a_short_search_of_a_large_plant_gains_by_the_network_on_any_number_of_threads():
    plant, options = machining_plant(4, 11, load=0.9), {"iteration_limit": 150_000, "solver": "search"}
    with_it = solve(plant, threads=1, **options)
    assert with_it.cost < 0.95 * solve(plant, model="none", **options).cost
    assert with_it.assignments == solve(plant, threads=2, **options).assignments
