"""Merges the better components of two solutions. They share no lane, so each keeps its times."""

from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, Instance, Table
from cotakt_scheduler.solving.search.found import LATE_STEP
from cotakt_scheduler.solving.search.general.state import Solution
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph


class ComponentRanks(NamedTuple):
    """A solution's rank, for each component. The cost leaves out the terms that components have in common."""

    lost: Table
    late: Table
    cost: Table
    last_end: Table


class ComponentMerger:
    def __init__(self, instance: Instance, graph: PrecedenceGraph) -> None:
        self._instance, self._nodes, self._worth = instance, graph.nodes, graph.worth
        self._late_step = LATE_STEP * graph.typical_work
        of_node, of_lane = graph.nodes["component"].astype(np.intp), graph.lane_components
        visits = np.diff(graph.nodes["visits_from"], append=graph.visit_count)
        of_state = np.append(of_node, of_lane)
        # The component of each row of each table.
        self._rows = Solution(
            of_state, np.append(of_lane, np.repeat(of_node, visits)), np.append(0, np.sort(of_node)), of_state
        )
        self.count = int(of_node.max()) + 1

    def merged(self, first: Solution, second: Solution) -> Solution | None:
        """None if it would be one of the two."""
        if self.count == 1:
            return None
        taken = _better(
            self.component_ranks(first), self.component_ranks(second), self._instance.weights.makespan
        )
        if taken.all() or not taken.any():
            return None
        solution = first.copy()
        self.copy_components(solution, second, taken)
        return solution

    def copy_components(self, solution: Solution, source: Solution, components: Table) -> None:
        for mine, theirs, component in zip(solution, source, self._rows, strict=True):
            whole_rows = f"V{mine.itemsize}"  # numpy would copy a record field by field.
            np.copyto(mine.view(whole_rows), theirs.view(whole_rows), where=components[component])

    def component_ranks(self, solution: Solution) -> ComponentRanks:
        tasks, of_state = len(self._instance.tasks), self._rows.states
        states = solution.states[:tasks]
        importance = self._nodes["importance"][:tasks]
        of_task = of_state[:tasks]
        late = (states["excess"] + self._late_step) * ((states["excess"] > 0) & ~states["lost"])
        cost = np.bincount(of_state, solution.states["cost"] + solution.states["choice_cost"])
        travel = np.bincount(self._rows.visits, solution.visits["travel"], self.count)
        last_end = np.full(self.count, -NEVER)
        np.maximum.at(last_end, of_task, states["end"])
        return ComponentRanks(
            np.bincount(of_task, self._worth[:tasks] * states["lost"]),
            np.bincount(of_task, importance * late),
            cost + self._instance.weights.travel * travel,
            last_end,
        )


def _better(first: ComponentRanks, second: ComponentRanks, per_second: float) -> Table:
    """Where to take the second: for fewer faults, or else for the least cost, makespan included."""
    as_faulty = (first.lost == second.lost) & (first.late == second.late)
    sounder = np.where(first.lost == second.lost, second.late < first.late, second.lost < first.lost)
    taken: Table = np.where(as_faulty, second.last_end < first.last_end, sounder)
    # From the shortest choice, each longer makespan lets more components change to their cheaper plan.
    makespan = np.where(taken, second.last_end, first.last_end).max()
    savings = np.where(taken, 1, -1) * (second.cost - first.cost) * as_faulty
    ends = np.maximum(np.maximum(first.last_end, second.last_end), makespan)
    changing = np.flatnonzero(savings > 0)
    changing = changing[np.argsort(ends[changing], kind="stable")]
    gains = np.cumsum(savings[changing]) - per_second * (ends[changing] - makespan)
    taken[changing[: np.append(0, gains).argmax()]] ^= True
    return taken
