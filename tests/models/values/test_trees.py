"""Trees, from made-up decisions."""

import numpy as np
import pytest

from cotakt.v1 import DispatchTree, Lesson
from cotakt_models.values.trees import crisp, soft
from cotakt_models.values.trees.decisions import tree_faults


def split(when, below, then, otherwise):
    return DispatchTree(when=when, below=below, then={"take": then}, otherwise={"take": otherwise})


RULES = {
    "a": split("WAITING_TASKS", 5, "NEAREST", "SHORTEST"),
    "b": split("WAITING_TASKS", 5, "SHORTEST", "NEAREST"),
    "c": split("HOUR", 7, "LEAST_SLACK", "SAME_TYPE"),
}


def decisions(rule, generator):
    """Other picks agree by chance, and one decision in 20 is a slip."""
    for measures in generator.integers(10, size=(150, 8)).tolist():
        pick = (rule.then if measures[rule.when - 1] < rule.below else rule.otherwise).take
        others = int(generator.integers(1024) & generator.integers(1024))
        yield Lesson.Decision(measures=measures, agreeing=others | (generator.random() > 0.05) << (pick - 1))


@pytest.fixture
def taught():
    generator = np.random.default_rng(0)
    return {name: list(decisions(rule, generator)) for name, rule in RULES.items()}


def test_a_planner_gets_their_own_rule_back(taught, monkeypatch):
    monkeypatch.setattr(crisp, "RESTARTS", 1)
    assert crisp.personal({"b": taught["b"], **taught}) == RULES["b"]


def test_training_alone_tells_opposite_planners_apart(taught):
    data = crisp.tabulated({name: taught[name] for name in "ab"})
    assert crisp.hits(crisp.hardened(soft.train(data, seed=0), data), data).mean() > 0.85


def test_the_gradient_is_that_of_the_likelihood(taught):
    data, generator = crisp.tabulated(taught), np.random.default_rng(1)
    data = data._replace(measures=data.measures / 10).rows(np.arange(0, 450, 9))
    shapes = (32, 9), (32, 8), (32, 4), (3, 4), (32, 10)
    tree = soft.SoftTree(*(generator.normal(0.5, 1, shape) for shape in shapes))
    fit, gradients = soft.likelihood_and_gradient(tree, data, 2)
    for name, gradient in gradients._asdict().items():
        step = 1e-6 * generator.normal(size=gradient.shape)
        moved, _ = soft.likelihood_and_gradient(tree._replace(**{name: getattr(tree, name) + step}), data, 2)
        assert moved - fit == pytest.approx((gradient * step).sum(), rel=1e-3), name


@pytest.mark.parametrize(
    ("tree", "field", "cause"),
    [
        (DispatchTree(), "tree", "it is empty"),
        (DispatchTree(when="HOUR", then={"take": 1}, otherwise={"take": 1}), "tree", "all of when, below"),
        (split("HOUR", float("nan"), 1, 1), "tree.below", "finite"),
        (split("HOUR", 0, 1, 99), "tree.otherwise.take", "not known"),
    ],
)
def test_a_faulty_tree_is_refused_with_its_place(tree, field, cause):
    [fault] = tree_faults(tree, "tree")
    assert fault.field == field
    assert cause in fault.cause
