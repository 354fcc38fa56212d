"""The shape of the dispatch network, which its torch and compiled forms must agree on."""

from collections.abc import Iterator
from typing import NamedTuple

from cotakt_models.instance import Table

WIDTH, HEADS = 32, 2
LEAK = 0.2  # The slope of attention scores below zero.
INPUTS = {"task": 30, "mode": 38, "skill": 4, "human": 11, "robot": 11, "resource": 4, "place": 2}
CHOICE_FEATURES = 38
MOST_CORRECTION = 100.0  # In typical tasks' lengths.

Relation = tuple[str, str, str]  # The kind of node that sends, the edge's name, and the kind that receives.


class InputGraph(NamedTuple):
    inputs: dict[str, Table]  # A row for each node, by kind.
    edges: dict[Relation, Table]  # Two rows, senders and receivers, in order of the receivers.
    agent_rows: Table  # Each agent's place among the people, followed by the robots.


class AttentionLayer(NamedTuple):
    """One stage of message passing: one kind of node attends over some kinds of neighbour."""

    receiver: str
    senders: tuple[tuple[str, str], ...]

    @property
    def relations(self) -> list[Relation]:
        return [(sender, edge, self.receiver) for sender, edge in self.senders]


_LINKS = AttentionLayer("task", (("task", "precedes"), ("task", "follows")))
_MODES = AttentionLayer("mode", (("task", "has"),))
# The attention stages, in order. Each sees the last one's result, so demand reaches the agents and returns.
SWEEP = (
    AttentionLayer("task", (("mode", "of"),)),
    _LINKS,
    _MODES,
    AttentionLayer("place", (("task", "at"),)),
    AttentionLayer("skill", (("mode", "needs"),)),
    AttentionLayer("resource", (("mode", "holds"),)),
    AttentionLayer("human", (("skill", "of"),)),
    AttentionLayer("robot", (("skill", "of"),)),
    AttentionLayer("skill", (("human", "has"), ("robot", "has"))),
    AttentionLayer("mode", (("skill", "serves"), ("resource", "serves"))),
    AttentionLayer("task", (("mode", "of"), ("place", "of"))),
    _LINKS,
    _LINKS,
    _MODES,
)
HEAD_KINDS = ("mode", "human", "robot")  # The kinds whose embeddings the head reads.


def shapes(sweep: tuple[AttentionLayer, ...]) -> Iterator[tuple[str, tuple[int, ...]]]:
    """The name and shape of each tensor, as torch has them."""
    layers = {f"embed.{kind}.0": inputs for kind, inputs in INPUTS.items()}
    layers |= {f"embed.{kind}.2": WIDTH for kind in INPUTS} | {f"offer.{kind}": WIDTH for kind in HEAD_KINDS}
    layers |= {"head.first": CHOICE_FEATURES, "head.second": WIDTH}
    for number, stage in enumerate(sweep):
        layers |= {f"stages.{number}.own": WIDTH, f"stages.{number}.update": WIDTH}
        for index in range(len(stage.senders)):
            for side in ("src", "dst"):
                yield f"stages.{number}.attend.{index}.lin_{side}.weight", (WIDTH, WIDTH)
                yield f"stages.{number}.attend.{index}.att_{side}", (1, HEADS, WIDTH // HEADS)
    for name, inputs in layers.items():
        yield f"{name}.weight", (WIDTH, inputs)
        yield f"{name}.bias", (WIDTH,)
    yield "head.last.weight", (1, WIDTH + CHOICE_FEATURES)
