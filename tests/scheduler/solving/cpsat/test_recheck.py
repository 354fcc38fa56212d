"""A wrong proof from CP-SAT is caught."""

import pytest
from ortools.sat.python import cp_model

from tests.support.builder import SECOND, human, link, mode, problem, task
from tests.support.exact import optimum


def mislead(monkeypatch, spoil):
    """The main search gets a model that lacks some valid plans."""
    solve = cp_model.CpSolver.solve

    def misled(solver, model, listener=None):
        if solver.parameters.cp_model_presolve:
            spoil(model := model.clone())
        return solve(solver, model, listener)

    monkeypatch.setattr(cp_model.CpSolver, "solve", misled)


@pytest.mark.parametrize(
    "spoil",
    [lambda model: model.add(False), lambda model: model.proto.objective.domain.extend([1000, 10**6])],
    ids=["infeasible", "optimal"],
)
def test_the_true_optimum_is_proved_all_the_same(monkeypatch, spoil):
    mislead(monkeypatch, spoil)
    assert optimum(problem([human("Ann")], [task("A", 10, "Ann"), task("B", 5, "Ann")])) == 900


def test_modes_that_differ_in_both_length_and_amount():
    def way(seconds, amount, *crew):
        return mode(seconds * SECOND, *crew, resources={"bench": amount})

    tasks = [
        task("A", way(6, 2)),
        task("B", way(1, 2, "Ann"), way(2, 1), way(11, 2, "Ann"), release_time=9 * SECOND),
        task("C", way(3, 3), deadline=21 * SECOND),
        task("D", way(10, 1, "Ann"), way(11, 2), release_time=8 * SECOND, deadline=21 * SECOND),
    ]
    links = [link("A", "B", max_gap=0), link("B", "C", max_gap=0)]
    assert optimum(problem([human("Ann")], tasks, links, resources=[{"id": "bench", "capacity": 3}])) == 21
