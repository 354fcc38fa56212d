"""Makes solutions, keeps them in time order, and reads plans out of them."""

from functools import cache

import numpy as np

from cotakt_models.instance import NEVER, NONE, Instance, Plan, empty_plan
from cotakt_scheduler.solving.search.found import Found, Loss, Rank, SearchResult
from cotakt_scheduler.solving.search.general import entries
from cotakt_scheduler.solving.search.general.best_effort import best_effort
from cotakt_scheduler.solving.search.general.construction import new_queues
from cotakt_scheduler.solving.search.general.dispatch_rule import RuleContext
from cotakt_scheduler.solving.search.general.state import (
    SearchState,
    Solution,
    empty_solution,
    new_search_state,
)
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.ranges import expand


def previous_plan(instance: Instance) -> Plan:
    """The previous assignments, as a guide. A crew's seats may have changed since."""
    tasks, plan = instance.tasks, empty_plan(instance)
    plan.mode[:], plan.start[:] = tasks["previous_mode"], tasks["previous_start"]
    plan.turn[:], plan.activities[:] = tasks["previous_turn"], instance.previous_activities
    room = tasks["crew_to"] - tasks["crew_from"]
    task, row = expand(
        tasks["previous_from"], np.minimum(tasks["previous_to"], tasks["previous_from"] + room)
    )
    plan.crew[row + (tasks["crew_from"] - tasks["previous_from"])[task]] = instance.named_agents[row]
    return plan


def dispatched(instance: Instance, graph: PrecedenceGraph, context: RuleContext) -> tuple[Solution, Rank]:
    """One pass of the dispatch rule."""
    search = new_search_state(instance, graph, empty_solution(instance, graph))
    nodes, states, guide = graph.nodes, search.states[: len(instance.tasks)], context.guide
    groups, guided = nodes["group"], guide.mode != NONE
    if guided.any():
        # Groups would leave the guide's order. Its starts keep the waiting limits in their place.
        groups = np.arange(len(nodes))
        limited = instance.links["before"][instance.links["max_gap"] < NEVER]
        states["delay"][limited] = np.where(guided[limited], guide.start[limited], -NEVER)
    if instance.weights.displacement:
        previous = instance.tasks["previous_start"]
        states["target"] = np.where(guided & (previous < NEVER), np.minimum(guide.start, previous), -NEVER)
    entries.dispatch(search, context, new_queues(nodes, groups, graph.postponing))
    return search.solution, Rank(*entries.review(search, False, True))


def rank_of(instance: Instance, graph: PrecedenceGraph, solution: Solution) -> Rank:
    return Rank(*entries.review(new_search_state(instance, graph, solution), False, True))


def sort_by_time(search: SearchState) -> None:
    """Moves look for their places by start time, and lose their way as the order drifts from it."""
    nodes, first = search.graph.nodes, search.settings["first"]
    order = search.order[first : search.settings["last"] + 1]
    starts = np.where(order < len(search.instance.tasks), search.states["start"][order], 2 * NEVER)
    order[:] = order[np.lexsort((starts, nodes["component"][order]))]
    search.position[order] = np.arange(first, first + len(order))


def found_in(instance: Instance, graph: PrecedenceGraph, solution: Solution, rank: Rank) -> Found:
    """The solution must not change afterwards."""
    return Found(rank, cache(lambda: _result_of(instance, graph, solution)))


def _result_of(instance: Instance, graph: PrecedenceGraph, solution: Solution) -> SearchResult:
    losses: list[Loss] = []
    if solution.states["lost"].any() or solution.states["excess"].any():
        solution, losses = best_effort(instance, graph, solution)
    return SearchResult(plan_of(instance, graph, solution), tuple(losses))


def plan_of(instance: Instance, graph: PrecedenceGraph, solution: Solution) -> Plan:
    tasks, plan = instance.tasks, empty_plan(instance)
    states = solution.states[: len(tasks)]
    plan.mode[:] = np.where(states["lost"], NONE, states["mode"] - tasks["modes_from"])
    plan.start[:], plan.end[:] = states["start"], states["end"]
    plan.turn[:] = solution.position[: len(tasks)]
    task, seat = expand(tasks["crew_from"], tasks["crew_from"] + states["seats"] * ~states["lost"])
    plan.crew[seat] = solution.visits["lane"][
        seat + graph.nodes["visits_from"][task] - tasks["crew_from"][task]
    ]
    return plan
