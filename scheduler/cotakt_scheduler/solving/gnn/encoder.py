"""The graph attention encoder in numba, since torch is optional and slow to import. A test compares them."""

import math

import numpy as np

from cotakt_models.instance import Table
from cotakt_models.planning.architecture import HEAD_KINDS, HEADS, INPUTS, LEAK, WIDTH, InputGraph
from cotakt_models.planning.weights import Tensors, sweep_of
from cotakt_scheduler.solving.gnn.layers import dense
from cotakt_scheduler.solving.kernels import entry

PART = WIDTH // HEADS


def encode(tensors: Tensors, input_graph: InputGraph) -> dict[str, Table]:
    """Embeds a graph. Returns, by kind, what each mode and agent adds to the head's first layer."""

    def layer(name: str, inputs: Table) -> Table:
        return dense(inputs, tensors[f"{name}.weight"].T, tensors.get(f"{name}.bias", 0))

    nodes = {
        kind: layer(f"embed.{kind}.2", layer(f"embed.{kind}.0", input_graph.inputs[kind]).clip(min=0))
        for kind in INPUTS
    }
    for number, stage in enumerate(sweep_of(tensors)):
        own = nodes[stage.receiver]
        aggregated = layer(f"stages.{number}.own", own)
        for index, relation in enumerate(stage.relations):
            name = f"stages.{number}.attend.{index}"
            messages, queries = layer(f"{name}.lin_src", nodes[relation[0]]), layer(f"{name}.lin_dst", own)
            scores = (
                _scores(messages, tensors[f"{name}.att_src"][0]),
                _scores(queries, tensors[f"{name}.att_dst"][0]),
            )
            _attend(aggregated, messages, *scores, input_graph.edges[relation])
        own += layer(f"stages.{number}.update", aggregated.clip(min=0, out=aggregated))
    return {kind: layer(f"offer.{kind}", nodes[kind]) for kind in HEAD_KINDS}


@entry
def _scores(nodes: Table, attention: Table) -> Table:
    scores = np.empty((len(nodes), HEADS), np.float32)
    for node in range(len(nodes)):
        for head in range(HEADS):
            score = np.float32(0)
            for column in range(PART):
                score += nodes[node, head * PART + column] * attention[head, column]
            scores[node, head] = score
    return scores


@entry
def _attend(aggregated: Table, messages: Table, of_senders: Table, of_receivers: Table, edges: Table) -> None:
    """Adds to each receiver the mean of its messages, weighted by a softmax of the edges' scores."""
    attention, first = np.empty(edges.shape[1], np.float32), 0
    while first < edges.shape[1]:
        receiver, end = edges[1, first], first + 1
        while end < edges.shape[1] and edges[1, end] == receiver:
            end += 1
        for head in range(HEADS):
            highest, total = -math.inf, 0.0
            for edge in range(first, end):
                score = of_senders[edges[0, edge], head] + of_receivers[receiver, head]
                attention[edge] = max(score, LEAK * score)
                highest = max(highest, attention[edge])
            for edge in range(first, end):
                attention[edge] = math.exp(attention[edge] - highest) if end - first > 1 else 1.0
                total += attention[edge]
            for edge in range(first, end):
                share, sender = np.float32(attention[edge] / total), edges[0, edge]
                for column in range(head * PART, (head + 1) * PART):
                    aggregated[receiver, column] += share * messages[sender, column]
        first = end
