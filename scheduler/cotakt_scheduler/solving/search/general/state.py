"""The state of one thread's search."""

from typing import Any, NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, NONE, Instance, Table
from cotakt_models.instance.tables import FLAG, INDEX, REAL, TIME, record
from cotakt_scheduler.solving.kernels.random_numbers import RandomGenerator, new_rng
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.seating import SEAT

Record = Any

STATE = record(
    start=TIME,
    end=TIME,
    ready=TIME,  # When it could start, but for `delay`, calendars and strain limits.
    work=TIME,
    target=TIME,  # It chooses not to start earlier, to stay near its previous start.
    delay=TIME,  # It must not start earlier, to keep a waiting limit that follows it.
    fits_from=TIME,  # Any start in this closed range suits all its calendars.
    fits_to=TIME,
    excess=TIME,  # By how much it misses deadlines, pins and waiting limits.
    cost=REAL,  # Of its timing.
    penalty=REAL,
    peak=REAL,  # Its share of the smoothed makespan.
    choice_cost=REAL,  # Of its mode and crew.
    task=INDEX,
    mode=INDEX,  # A row of `Instance.modes`.
    visits_from=INDEX,  # The visits that are in lanes: for a milestone, its seats if it has a location.
    visits_to=INDEX,
    blocker=INDEX,  # What it waits for last.
    seats=np.int16,
    pushes=np.int8,
    lost=FLAG,  # It cannot be placed like this, or follows one that cannot.
    invalid_crew=FLAG,  # Its crew breaks a rule.
    shares=FLAG,  # It visits a SHARED lane.
    strains=FLAG,  # It visits a STRAINED lane.
    released=FLAG,
    held=FLAG,  # In a pass: delaying it has proved futile.
    saved=FLAG,
)

# Kinds of lane: one task at a time; several, up to a capacity; one at a time, with a strain limit.
SINGLE, SHARED, STRAINED = 0, 1, 2

# A task's use of a lane: first its seats, then its resources. Each lane is a ring of visits. The
# ring's head has the lane's own number, and belongs to a stand-in task that ends when the lane opens.
VISIT = record(
    setup=TIME,  # Travel and changeover from the visit before.
    travel=TIME,
    carried=TIME,  # SHARED: the latest end so far. STRAINED: the strain so far in `shift`. Head: work.
    number=INDEX,
    task=INDEX,
    lane=INDEX,
    before=INDEX,
    after=INDEX,
    amount=INDEX,
    permit=INDEX,  # A calendar that must hold the whole task: a certificate's or a resource's.
    shift=INDEX,
    kind=np.int8,
    pauses=FLAG,  # Its changeover stops while the agent is off.
    linked=FLAG,
    saved=FLAG,
)

# Largest values are smoothed to `softness * log(sum(exp(value / softness)))`, which is quick to update
# and rewards progress on the runners-up. The three sums are kept relative to the `*_mark` of the settings.
# `penalty` is all the energy that is no part of the cost. Only its changes matter.
TOTALS = record(cost=REAL, penalty=REAL, finish=REAL, busiest=REAL, idlest=REAL, faults=TIME)
SETTINGS = record(
    temperature=REAL,
    softness=REAL,
    finish_mark=REAL,
    busiest_mark=REAL,
    idlest_mark=REAL,
    typical_work=REAL,
    work_weight=REAL,  # The energy of a second of an agent's time, at a price of 1,
    end_weight=REAL,  # and of any task ending a second later. Both lead across plateaus of the cost.
    pressure=REAL,  # The usual penalty for a second of excess,
    penalty_growth=REAL,  # and what it is multiplied by while the excess lasts.
    repair_share=REAL,  # Of the moves, while there are faults.
    faults_elsewhere=TIME,  # A repair ends when no others are left. NONE in a search.
    first=INDEX,  # The positions that this search works on.
    last=INDEX,
    in_play=INDEX,  # How many of their tasks are not set aside.
)
COUNTERS = record(
    saved_states=TIME,
    saved_visits=TIME,
    shifts=TIME,
    faulty=TIME,
    costly=TIME,
    cursor=TIME,  # No position before it is dirty,
    horizon=TIME,  # and none after this.
    hope=TIME,  # No task after this position can yet move earlier.
    effort=TIME,  # Tasks timed so far: a clock that is the same on every machine.
    focus=TIME,  # The last task picked on the way to a cost,
    repair_focus=TIME,  # and on the way to a fault.
    allowance=REAL,  # The overrun past which the present move is not worth trying.
    repairing=FLAG,
)
COSTLY = record(running_total=REAL, task=INDEX)
SHIFT = record(task=INDEX, position=INDEX)


class Solution(NamedTuple):
    """A plan under search. Position 0 stands for unplaced tasks and the lanes' stand-ins."""

    states: Table
    visits: Table
    order: Table
    position: Table

    def copy(self) -> "Solution":
        return Solution(*(table.copy() for table in self))

    def assign(self, source: "Solution") -> None:
        for mine, theirs in zip(self, source, strict=True):
            # As bytes: numpy would copy a record field by field.
            mine.view(np.uint8)[:] = theirs.view(np.uint8)


class SearchState(NamedTuple):
    instance: Instance
    graph: PrecedenceGraph
    states: Table
    visits: Table
    order: Table
    position: Table
    pressure: Table  # Each node's penalty for a second of excess.
    aside: Table  # Whether each node is moved only where it holds up one that is in play.
    lane_kinds: Table
    totals: Record
    kept_totals: Record
    settings: Record
    counters: Record
    rng: RandomGenerator
    saved_states: Table
    saved_visits: Table
    shifts: Table
    dirty: Table  # One bit a position.
    fingers: Table  # In each lane, the visit where the last lookup ended.
    latest: Table  # Each node's rough latest start: at no more cost, then within hard limits.
    cursors: Table  # One visit in each lane of the crew being weighed.
    pull: Table  # The energy of each node's being ready a second later.
    faulty: Table
    costly: Table
    crew: Table  # The crew being put together.
    last_seats: Table  # Where in it each agent was last put.
    crew_calendars: Table  # Those of the task being fitted,
    permits: Table  # and those of its certificates and resources.
    batch: Table  # The tasks of the move being made, and when each should start.
    batch_times: Table

    @property
    def solution(self) -> Solution:
        return Solution(self.states, self.visits, self.order, self.position)


BATCH_SIZE = 48


def empty_solution(instance: Instance, graph: PrecedenceGraph) -> Solution:
    nodes, agents = len(graph.nodes), len(instance.agents)
    lanes = np.arange(agents + len(instance.resources))
    states, visits = np.zeros(nodes + len(lanes), STATE), np.zeros(graph.visit_count, VISIT)
    states["task"], states["mode"], states["blocker"] = np.arange(len(states)), NONE, NONE
    states["target"] = states["delay"] = states["fits_from"] = -NEVER
    states["fits_to"] = NEVER
    states["end"][nodes : nodes + agents] = instance.agents["ready"]
    visits["number"] = np.arange(len(visits))
    heads = visits[: len(lanes)]
    heads["lane"] = heads["before"] = heads["after"] = lanes
    heads["task"], heads["shift"], heads["linked"] = nodes + lanes, NONE, True
    heads["carried"][:agents], heads["carried"][agents:] = instance.agents["worked"], -NEVER
    return Solution(states, visits, np.zeros(nodes + 1, INDEX), np.zeros(len(states), INDEX))


def new_search_state(
    instance: Instance, graph: PrecedenceGraph, solution: Solution, seed: np.random.Generator | int = 0
) -> SearchState:
    nodes, modes = graph.nodes, instance.modes
    most_visits = (modes["seats_to"] - modes["seats_from"] + modes["claims_to"] - modes["claims_from"]).max()
    totals, kept_totals = np.zeros(2, TOTALS)
    settings = np.zeros(1, SETTINGS)[0]
    settings["first"], settings["last"], settings["softness"] = 1, len(nodes), NEVER
    settings["typical_work"], settings["faults_elsewhere"] = graph.typical_work, NONE
    lane_kinds = _lane_kinds(instance)
    return SearchState(
        instance,
        graph,
        *solution,
        pressure=np.ones(len(nodes)),
        aside=np.zeros(len(nodes), FLAG),
        lane_kinds=lane_kinds,
        totals=totals,
        kept_totals=kept_totals,
        settings=settings,
        counters=np.zeros(1, COUNTERS)[0],
        rng=new_rng(np.random.default_rng(seed)),
        saved_states=np.empty(len(solution.states), STATE),
        saved_visits=np.empty(len(solution.visits), VISIT),
        shifts=np.zeros(2 * BATCH_SIZE, SHIFT),
        dirty=np.zeros(len(nodes) // 64 + 2, np.int64),
        fingers=np.arange(len(lane_kinds), dtype=INDEX),
        latest=np.full(2 * len(solution.states), NEVER),
        faulty=np.zeros(len(nodes), INDEX),
        costly=np.zeros(len(nodes), COSTLY),
        pull=np.zeros(len(nodes)),
        cursors=np.zeros(most_visits, INDEX),
        crew=np.zeros(most_visits, SEAT),
        last_seats=np.zeros(len(instance.agents), INDEX),
        crew_calendars=np.zeros(most_visits, INDEX),
        permits=np.zeros(most_visits, INDEX),
        batch=np.zeros(BATCH_SIZE, INDEX),
        batch_times=np.zeros(BATCH_SIZE, TIME),
    )


def confine(search: SearchState, first: int, last: int) -> None:
    """Keeps it to these positions: those of whole components, with at least one task in play."""
    search.settings.first, search.settings.last = first, last
    search.settings.in_play = np.count_nonzero(~search.aside[search.order[first : last + 1]])
    search.counters.focus = search.counters.repair_focus = NONE


def _lane_kinds(instance: Instance) -> Table:
    agents = instance.agents
    # Started work may overfill a resource, which only a SHARED lane allows for.
    shared = (instance.resources["capacity"] != 1) | instance.tasks["started"].any()
    strained = agents["shifts_from"] < agents["shifts_to"]
    return np.concatenate([np.where(strained, STRAINED, SINGLE), np.where(shared, SHARED, SINGLE)]).astype(
        np.int8
    )
