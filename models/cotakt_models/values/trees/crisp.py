"""Discretises the soft tree into a readable one, with one test at each node and one pick at each leaf."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cotakt.v1 import DispatchTree, Lesson
from cotakt_models.values.terms import Array
from cotakt_models.values.trees import soft
from cotakt_models.values.trees.decisions import MEASURES, PICKS
from cotakt_models.values.trees.soft import LEAVES, Data, SoftTree

STYLE = len(MEASURES)  # The test on the embedding, which comes down to a set of planners.
RESTARTS, ROUNDS = 2, 3
LEAF_PRICE = 2.5  # The decisions that a further leaf must explain.


class Test(NamedTuple):
    measure: int
    below: float = 0.0
    planners: frozenset[int] = frozenset()

    def passes(self, data: Data) -> NDArray[np.bool_]:
        if self.measure == STYLE:
            return np.isin(data.planners, list(self.planners))
        return np.asarray(data.measures[:, self.measure] < self.below)


class Split(NamedTuple):
    test: Test
    then: "Node"
    otherwise: "Node"


Node = Split | int  # A leaf is the index of its pick.


def learn(decisions: Mapping[str, Sequence[Lesson.Decision]]) -> Node:
    """One tree for all the planners, who are numbered in the order given."""
    data = tabulated(decisions)
    trees = [_refined(hardened(soft.train(data, seed), data), data) for seed in range(RESTARTS)]
    return max(trees, key=lambda tree: _score(tree, data))


def tabulated(decisions: Mapping[str, Sequence[Lesson.Decision]]) -> Data:
    rows = [(number, each) for number, own in enumerate(decisions.values()) for each in own]
    agreeing = np.array([each.agreeing for _, each in rows])[:, None] >> np.arange(len(PICKS)) & 1
    measures = np.array([each.measures[:] for _, each in rows])
    return Data(measures, np.array([number for number, _ in rows]), agreeing.astype(float))


def personal(decisions: Mapping[str, Sequence[Lesson.Decision]]) -> DispatchTree:
    """Learns from all planners' decisions, and returns the tree pruned to the first planner's."""
    data = tabulated(decisions)
    return _message(_pruned(learn(decisions), data.rows(data.planners == 0), price=0))


def hits(tree: Node, data: Data) -> Array:
    """1 for each decision that the tree repeats."""
    if isinstance(tree, int):
        return data.agreeing[:, tree]
    return np.where(tree.test.passes(data), hits(tree.then, data), hits(tree.otherwise, data))


def size(tree: Node) -> int:
    return 1 if isinstance(tree, int) else size(tree.then) + size(tree.otherwise)


def hardened(tree: SoftTree, data: Data, node: int = 1) -> Node:
    if node >= LEAVES:
        return int(tree.picks[node - LEAVES].argmax())
    if (measure := int(tree.tests[node].argmax())) == STYLE:
        test = Test(
            STYLE, planners=frozenset(np.flatnonzero(tree.embeddings @ tree.directions[node] > 0).tolist())
        )
    else:
        share = np.clip(tree.thresholds[node, measure], 0, 1)
        test = Test(measure, float(np.quantile(data.measures[:, measure], share)))
    return Split(test, hardened(tree, data, 2 * node), hardened(tree, data, 2 * node + 1))


def _refined(tree: Node, data: Data) -> Node:
    """Recovers what discretising loses: refits each node with the others fixed, and prunes weak splits."""
    tree = _improved(_split_by_planner(_improved(tree, data), data), data)
    price = LEAF_PRICE
    while size(tree) > LEAVES:
        tree = _pruned(tree, data, price := 1.2 * price)
    return _refitted(tree, data)


def _improved(tree: Node, data: Data) -> Node:
    for _ in range(ROUNDS):
        tree = _pruned(_refitted(_refitted(_grown(tree, data), data), data), data, LEAF_PRICE)
    return tree


def _split_by_planner(tree: Node, data: Data) -> Node:
    """Gives a planner whom a subtree fits badly a copy of it, with its own thresholds and picks."""
    if isinstance(tree, Split) and tree.test.measure == STYLE:
        return Split(tree.test, *(_split_by_planner(*side) for side in _sides(tree, data)))
    if len(planners := np.unique(data.planners).tolist()) < 2:
        return tree
    splits = [Split(Test(STYLE, planners=frozenset([planner])), tree, tree) for planner in planners]
    offers = [split._replace(then=_improved(*_sides(split, data)[0])) for split in splits]
    best = max(offers, key=lambda offer: _score(offer, data))
    rest = _sides(best, data)[1]
    best = best._replace(otherwise=_split_by_planner(_improved(*rest), rest[1]))
    return max(tree, best, key=lambda offer: _score(offer, data))


def _grown(tree: Node, data: Data) -> Node:
    """Gives each leaf its best split. Pruning later removes those that explain too few decisions."""
    if isinstance(tree, Split):
        return Split(tree.test, *(_grown(*side) for side in _sides(tree, data)))
    offers: list[Node] = [stump for index in range(STYLE) if (stump := best_stump(data, index))]
    offers.insert(0, tree)
    return max(offers, key=lambda it: _score(it, data, 0.5))


def best_stump(data: Data, measure: int) -> Split | None:
    values, groups = np.unique(data.measures[:, measure], return_inverse=True)
    if len(values) < 2:
        return None
    below = np.array([np.bincount(groups, column) for column in data.agreeing.T]).cumsum(axis=1)
    above = below[:, -1:] - below
    last = (below.max(axis=0) + above.max(axis=0))[:-1].argmax()
    test = Test(measure, _roundest(values[last], values[last + 1]))
    return Split(test, int(below[:, last].argmax()), int(above[:, last].argmax()))


def _refitted(tree: Node, data: Data) -> Node:
    if not len(data.planners):
        return tree
    if isinstance(tree, int):
        return int(data.agreeing.sum(axis=0).argmax())
    then, otherwise = (_refitted(*side) for side in _sides(tree, data))
    gains = hits(then, data) - hits(otherwise, data)
    tests = [tree.test, *(_threshold(data.measures[:, index], gains, index) for index in range(STYLE))]
    if tree.test.measure == STYLE:
        leaning = np.bincount(data.planners, gains)
        moved = tree.test.planners.union(np.flatnonzero(leaning > 0).tolist())
        tests.append(Test(STYLE, planners=moved.difference(np.flatnonzero(leaning < 0).tolist())))
    # Of equals, a fitted threshold on the same measure is the roundest.
    best = max(tests[::-1], key=lambda test: (gains @ test.passes(data), test.measure == tree.test.measure))
    return Split(best, then, otherwise)


def _threshold(values: Array, gains: Array, measure: int) -> Test:
    values, groups = np.unique(values[gains != 0], return_inverse=True)
    if len(values) < 2:
        return Test(measure, -np.inf)
    last = np.cumsum(np.bincount(groups, gains[gains != 0]))[:-1].argmax()
    return Test(measure, _roundest(values[last], values[last + 1]))


def _roundest(above: float, up_to: float) -> float:
    middle = float(above + up_to) / 2
    offers = (round(middle / 5) * 5.0, *(round(middle + 1e-9, digits) for digits in range(6)))
    return next((offer for offer in offers if above < offer <= up_to), float(up_to))


def _pruned(tree: Node, data: Data, price: float) -> Node:
    if isinstance(tree, int):
        return tree
    if not len(data.planners):
        return _pruned(tree.then, data, price)
    then, otherwise = (_pruned(*side, price) for side in _sides(tree, data))
    offers = [int(data.agreeing.sum(axis=0).argmax())] if price else []
    return max(
        [*offers, then, otherwise, Split(tree.test, then, otherwise)],
        key=lambda it: _score(it, data, price or 1e-6),
    )


def _score(tree: Node, data: Data, price: float = LEAF_PRICE) -> float:
    return float(hits(tree, data).sum() - price * size(tree))


def _sides(split: Split, data: Data) -> tuple[tuple[Node, Data], tuple[Node, Data]]:
    passes = split.test.passes(data)
    return (split.then, data.rows(passes)), (split.otherwise, data.rows(~passes))


def _message(tree: Node) -> DispatchTree:
    if isinstance(tree, int):
        return DispatchTree(take=DispatchTree.Pick.Name(PICKS[tree]))
    when, below = DispatchTree.Measure.Name(MEASURES[tree.test.measure]), tree.test.below
    return DispatchTree(when=when, below=below, then=_message(tree.then), otherwise=_message(tree.otherwise))
