"""One pass by the network, from a problem's arrays to a layout."""

from collections.abc import Iterator

import numpy as np

from cotakt_models.instance import NONE, Instance, Table, empty_plan
from cotakt_models.planning.weights import Weights
from cotakt_scheduler.solving.gnn.deciding import construct
from cotakt_scheduler.solving.gnn.encoding import encode
from cotakt_scheduler.solving.gnn.graphs import build_graph
from cotakt_scheduler.solving.gnn.outlook import look_ahead
from cotakt_scheduler.solving.gnn.pilot import LEADS, HeadWeights, Log, PolicyState, new_pilot
from cotakt_scheduler.solving.search.found import Rank
from cotakt_scheduler.solving.search.general.choosing import Brief, Rule
from cotakt_scheduler.solving.search.general.dispatching import new_queues
from cotakt_scheduler.solving.search.general.walker import Solution, empty_layout, new_walker
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph


class Constructor:
    """All that the network needs to know of one problem, whatever its weights."""

    def __init__(self, instance: Instance, network: PrecedenceGraph, least_makespan: int) -> None:
        self.instance, self.network = instance, network
        self.outlook = look_ahead(instance, network, least_makespan)
        self.graph = build_graph(instance, network, self.outlook)
        self.most_choices = LEADS * int((instance.tasks["modes_to"] - instance.tasks["modes_from"]).max())

    def pilot(self, head: HeadWeights, offers: dict[str, Table], log: Log | None = None) -> PolicyState:
        """With a log, the pass keeps the choices that it weighs, for as long as there is room."""
        agents = np.concatenate([offers["human"], offers["robot"]])[self.graph.agent_rows]
        brief = Brief(Rule(), empty_plan(self.instance), self.outlook.horizon)
        pilot = new_pilot(
            brief, self.outlook, head, offers["mode"], agents, log or Log.with_room(self.most_choices)
        )
        pilot.course.log_room = len(pilot.log.choices) - self.most_choices
        return pilot

    def passes(
        self, pilot: PolicyState, generator: np.random.Generator, halt: Table | None = None
    ) -> Iterator[tuple[Solution, Rank]]:
        """Endless. Each pass overwrites the layout of the one before, and adds to the pilot's log."""
        nodes, empty = self.network.nodes, empty_layout(self.instance, self.network)
        walker = new_walker(self.instance, self.network, empty.copy(), generator)
        while True:
            pilot.course.makespan, pilot.course.best_task = self.outlook.horizon, NONE
            pilot.arrivals[:] = -1
            pilot.rivals.view(np.uint8)[:] = 0
            queues = new_queues(nodes, nodes["group"], self.network.postponing)
            rank = construct(walker, pilot, queues if halt is None else queues._replace(halt=halt))
            yield walker.layout, Rank(*rank)
            walker.layout.assign(empty)
            pilot.outlook.demand[:] = self.outlook.demand

    def greedy_pass(self, weights: Weights, halt: Table | None = None) -> tuple[Solution, Rank]:
        """If the one flag in `halt` is raised meanwhile, it returns at once with a layout of no use."""
        pilot = self.pilot(HeadWeights.of(weights.tensors), encode(weights, self.graph))
        return next(self.passes(pilot, np.random.default_rng(0), halt))
