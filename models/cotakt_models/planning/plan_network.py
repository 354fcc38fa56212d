"""The plan network: a relational graph convolution that reads a plan and says how to rebuild it.

`forward` is written once, on the few `Operations` that both the compiled code and torch provide.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from cotakt_models.instance import Table
from cotakt_models.planning.architecture import WIDTH

SITE_INPUTS = 10  # Tasks, jobs and agents have these too.
INPUTS = {"task": 38 + SITE_INPUTS, "job": 17 + SITE_INPUTS, "agent": 9 + SITE_INPUTS}
INPUTS |= {"hold": 2, "queue": 6, "pool": 5, "site": SITE_INPUTS}
# A task or job moves by a weighted sum of its own spans, such as its wait and its slack. So what was learnt
# on a plan of days carries over to one of weeks.
TASK_SPANS, JOB_SPANS = 9, 7
CREW_WEIGHTS = (
    "work_weight",
    "setup_weight",
    "idle_weight",
    "burden_weight",
    "thrift",
    "patience",
    "loyalty",
)
OUTPUTS = {"task": TASK_SPANS, "job": JOB_SPANS + 1, "agent": 1, "site": TASK_SPANS + len(CREW_WEIGHTS)}
GAIN = (
    0.12  # On the outputs, so that a step of training moves them by less than the noise that it learns from.
)
PREFIX = "plan."  # Of its tensors' names.

Relation = tuple[str, str, str]  # The kind of node that sends, the edge's name, and the kind that receives.
Array = Any  # Of numpy or of torch.


class Edges(NamedTuple):
    senders: Table
    receivers: Table
    weights: Table


class PlanGraph(NamedTuple):
    inputs: dict[str, Table]  # A row for each node, by kind.
    edges: dict[Relation, Edges]
    task_spans: Table  # In units of `task_unit`,
    job_spans: Table  # and of `job_unit`.


class Decisions(NamedTuple):
    """Each is 0 where nothing is to change."""

    task_shift: Array  # How much later in the order of insertion each task goes,
    job_shift: Array  # and each job.
    taken_out: Array  # Above 0 for a job that gets its crews anew.
    price: Array  # The logarithm of the factor on what each agent's time is worth.
    site: Array  # Weights of every task's spans, and then the logarithms of factors on CREW_WEIGHTS.


class Stage(NamedTuple):
    """One kind of node takes messages from some kinds of neighbour."""

    receiver: str
    senders: tuple[tuple[str, str], ...]

    @property
    def relations(self) -> list[Relation]:
        return [(sender, edge, self.receiver) for sender, edge in self.senders]


_LINKED = ("task", "precedes"), ("task", "follows")
_IN_LANE = ("task", "ahead of"), ("task", "behind")
_AROUND = ("job", "has"), ("queue", "serves"), ("queue", "keeps")
_JOB, _QUEUE = Stage("job", (("task", "of"),)), Stage("queue", (("task", "served in"), ("task", "kept in")))
# In order. Each sees the last one's result.
STAGES = (
    Stage("task", (*_LINKED, *_IN_LANE)),
    _JOB,
    _QUEUE,
    Stage("hold", (("task", "bounds"),)),
    Stage("agent", (("task", "done by"),)),
    Stage("pool", (("queue", "of"), ("agent", "in"))),
    Stage("task", (*_AROUND, *_IN_LANE, ("hold", "spans"), ("pool", "staffs"), ("agent", "does"))),
    _JOB,
    _QUEUE,
    Stage("task", (*_AROUND, *_LINKED)),
    Stage("agent", (("task", "done by"), ("pool", "has"))),
    Stage("site", (("job", "of"), ("agent", "of"))),
    Stage("job", (("task", "of"), ("site", "has"))),
)


class Operations(Protocol):
    def array(self, table: Table) -> Array: ...

    def dense(self, layer: str, inputs: Array) -> Array:
        """The inputs times the layer's matrix, plus its bias if it has one."""

    def add_along(self, totals: Array, edges: Edges, messages: Array) -> Array:
        """Adds each edge's weighted message to its receiver's total. `totals` may be overwritten."""

    def zeros(self, rows: int) -> Array: ...


def forward(graph: PlanGraph, operations: Operations, passes_messages: bool) -> Decisions:
    dense = operations.dense
    nodes = {
        kind: dense(f"embed.{kind}", operations.array(inputs)).clip(min=0)
        for kind, inputs in graph.inputs.items()
    }
    for number, stage in enumerate(STAGES):
        own = nodes[stage.receiver]
        totals = dense(f"{number}.own", own)
        for index, relation in enumerate(stage.relations if passes_messages else ()):
            layer, edges, senders = f"{number}.{index}", graph.edges[relation], nodes[relation[0]]
            if len(senders) <= len(own):  # The product is taken on whichever side has fewer nodes.
                totals = operations.add_along(totals, edges, dense(layer, senders))
            else:
                totals = totals + dense(
                    layer, operations.add_along(operations.zeros(len(own)), edges, senders)
                )
        nodes[stage.receiver] = own + dense(f"{number}.update", totals.clip(min=0))
    task, job, agent, site = (GAIN * dense(f"head.{kind}", nodes[kind]) for kind in OUTPUTS)
    return Decisions(
        (task * operations.array(graph.task_spans)).sum(1),
        (job[:, :JOB_SPANS] * operations.array(graph.job_spans)).sum(1),
        job[:, JOB_SPANS],
        agent[:, 0],
        site.reshape(-1),
    )


def shapes(passes_messages: bool) -> Iterator[tuple[str, tuple[int, ...]]]:
    """The name and shape of each tensor. A matrix has a row for each input."""
    layers = {f"embed.{kind}": (inputs, WIDTH) for kind, inputs in INPUTS.items()}
    layers |= {f"head.{kind}": (WIDTH, outputs) for kind, outputs in OUTPUTS.items()}
    for number, stage in enumerate(STAGES):
        layers |= {f"{number}.own": (WIDTH, WIDTH), f"{number}.update": (WIDTH, WIDTH)}
        for index in range(len(stage.senders) * passes_messages):
            yield f"{PREFIX}{number}.{index}.matrix", (WIDTH, WIDTH)
    for layer, shape in layers.items():
        yield f"{PREFIX}{layer}.matrix", shape
        yield f"{PREFIX}{layer}.bias", shape[1:]
