"""What each hold takes, which task closes it, and how long an agent must stay free for tied tasks."""

import numpy as np

from cotakt_models.instance import ALWAYS, NONE, SAME, Instance, Table
from cotakt_models.instance.tables import FLAG, INDEX, TIME, record
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.ranges import among, distinct, expand, group_by
from cotakt_scheduler.solving.search.timetable.model.bounds import SeatPairs
from cotakt_scheduler.solving.search.timetable.model.lanes import LOAD_UNIT
from cotakt_scheduler.solving.search.timetable.model.supplies import Supplies

HOLD_FACTS = record(
    amount=TIME,  # As a lane's load, or in its bank's word.
    need=TIME,
    span=TIME,  # About the least that it lasts.
    keep=TIME,  # The work that its agent has after its first task,
    stay=TIME,  # and how much of that follows closely, with no break.
    first=INDEX,
    last=INDEX,
    kept_for=INDEX,  # The longest task in `keep` whose length depends on the agent alone, or NONE.
    closer=INDEX,  # The last of its tasks to be placed. NONE if all have started.
    lane=INDEX,  # Of a resource of capacity 1,
    bank=INDEX,  # or of a shared one.
    permit=INDEX,
    pinned=INDEX,  # An agent that is pinned to a task with a seat in it.
    until_start=FLAG,
    under_way=FLAG,
    impossible=FLAG,
)


def hold_facts(
    instance: Instance, graph: PrecedenceGraph, supplies: Supplies, pairs: SeatPairs, facts: Table
) -> tuple[Table, Table]:
    """Returns the holds, and their numbers by task. Fills in the tasks' ranges."""
    stated, nodes = instance.holds, graph.nodes
    if not len(holds := np.zeros(len(stated), HOLD_FACTS)):
        return holds, np.zeros(0, INDEX)
    for field in "first", "last", "until_start":
        holds[field] = stated[field]
    first, last, amount = stated["first"], stated["last"], stated["amount"].astype(TIME)
    holds["under_way"], holds["amount"] = instance.tasks["started"][first], amount * LOAD_UNIT + 1
    holds["lane"], holds["bank"], holds["pinned"], holds["permit"] = NONE, NONE, NONE, ALWAYS
    pair, pin = expand(instance.tasks["pinned_from"][pairs.task], instance.tasks["pinned_to"][pairs.task])
    for hold, agent in zip(pairs.hold[pair].tolist(), instance.named_agents[pin].tolist(), strict=True):
        if agent in instance.members["key"][stated["members_from"][hold] : stated["members_to"][hold]]:
            holds["pinned"][hold] = agent
    follows = nodes["tail"][first] > nodes["tail"][last]
    inside = pairs.always & (pairs.task != first[pairs.hold])
    holds["keep"] = np.bincount(pairs.hold[inside], nodes["least_work"][pairs.task[inside]], len(holds))
    paced = np.flatnonzero(inside & _are_paced(instance)[pairs.task])
    paced = paced[np.argsort(nodes["least_work"][pairs.task[paced]], kind="stable")[::-1]]
    kept, longest = np.unique(pairs.hold[paced], return_index=True)
    holds["kept_for"] = NONE
    holds["kept_for"][kept] = pairs.task[paced[longest]]
    _note_stays(instance, graph, SeatPairs(*(column[inside] for column in pairs)), holds)
    holds["span"] = nodes["least_work"][first] * follows + nodes["least_work"][last] * ~stated["until_start"]

    rows = np.flatnonzero(stated["resource"] != NONE)
    resource, amount, waiting = stated["resource"][rows], amount[rows], ~holds["under_way"][rows]
    packed, too_much = supplies.resources.take(resource), amount > instance.resources["capacity"][resource]
    is_shared = packed["bank"] != NONE
    holds["bank"][rows], holds["impossible"][rows] = packed["bank"], too_much & waiting
    holds["lane"][rows] = np.where(is_shared, NONE, len(instance.agents) + resource)
    holds["permit"][rows] = np.where(waiting, instance.resources["calendar"][resource], ALWAYS)
    holds["amount"][rows[is_shared]] = (amount * packed["unit"])[is_shared]
    holds["need"][rows] = (amount + packed["overfill"]) * packed["unit"] * (amount > 0)

    numbers, steps = np.arange(len(holds)), np.maximum(facts["step"][first], facts["step"][last])
    np.maximum.at(steps, pairs.hold, facts["step"][pairs.task])
    holds["closer"] = np.where(
        steps == NONE, NONE, np.argsort(facts["step"])[steps - facts["step"].max() - 1]
    )
    roles = [holds[role].astype(TIME) * len(holds) + numbers for role in ("first", "last", "closer")]
    keys = distinct(np.concatenate(roles))
    task, hold = np.divmod(keys[keys >= 0], len(holds))
    bounds = group_by(task, len(facts))[1]
    facts["holds_from"], facts["holds_to"] = bounds[:-1], bounds[1:]
    return holds, hold.astype(INDEX)


def _are_paced(instance: Instance) -> Table:
    """Whether each task has one standard time in all its modes, which agents' paces may change."""
    standard, firsts = instance.modes["standard"], instance.tasks["modes_from"]
    is_fixed: Table = np.minimum.reduceat(standard, firsts) == np.maximum.reduceat(standard, firsts)
    return is_fixed & (len(instance.factors) > 0)


def _note_stays(instance: Instance, graph: PrecedenceGraph, pairs: SeatPairs, holds: Table) -> None:
    close, count = _close_links(instance, graph), len(instance.tasks)
    keys = holds["first"][pairs.hold].astype(TIME) * count + pairs.task
    follows = among(keys, close["before"].astype(TIME) * count + close["after"])
    np.maximum.at(holds["stay"], pairs.hold[follows], graph.nodes["least_work"][pairs.task[follows]])


def _close_links(instance: Instance, graph: PrecedenceGraph) -> Table:
    """Those whose second task cannot stop, and may not wait for as long as it takes."""
    tasks, links = instance.tasks, instance.links
    is_close = _are_plain(links) & (links["max_gap"] <= graph.nodes["least_work"][links["after"]])
    close: Table = links.compress(is_close & ~(tasks["pausable"] | tasks["interruptible"])[links["after"]])
    return close


def reserve_time(instance: Instance, graph: PrecedenceGraph, facts: Table) -> None:
    """Fills in `keep`, so that a load goes only into a gap that has room for the run after it."""
    links, count, least = instance.links, len(facts), graph.nodes["least_work"]
    facts["kept_pool"] = facts["kept_for"] = NONE
    if not len(same := instance.crew_links.compress(instance.crew_links["relation"] == SAME)):
        return
    tied = links[(links["max_gap"] == 0) & _are_plain(links)]
    keys = [table["before"].astype(TIME) * count + table["after"] for table in (tied, same)]
    tied = tied[among(*keys)]
    modes = instance.modes[instance.tasks["modes_from"][tied["after"]]]
    alone = (modes["seats_to"] - modes["seats_from"] == 1) & ~facts["may_split"][tied["after"]]
    tied, seats = tied[alone], instance.seats[modes["seats_from"][alone]]
    facts["keep"][tied["before"]], facts["kept_pool"][tied["before"]] = (
        least[tied["after"]],
        seats["members_from"],
    )
    facts["kept_for"][tied["before"]] = np.where(_are_paced(instance)[tied["after"]], tied["after"], NONE)


def reserve_hours(instance: Instance, graph: PrecedenceGraph, facts: Table) -> None:
    """Fills in `stay`, so that an anaesthetic is given by someone whose shift lasts through the operation."""
    facts["stay_pool"] = NONE
    if not len(same := instance.crew_links.compress(instance.crew_links["relation"] == SAME)):
        return
    tasks, count, tied = instance.tasks, len(facts), _close_links(instance, graph)
    tied = tied[among(*(table["before"].astype(TIME) * count + table["after"] for table in (tied, same)))]
    pools = []
    for end in "before", "after":
        modes = instance.modes[tasks["modes_from"][tied[end]]]
        link, seat = expand(modes["seats_from"], modes["seats_to"])
        seats = instance.seats[seat]
        pools.append(
            (link.astype(TIME) * len(instance.members) + seats["members_from"])[
                (seats["hold"] == NONE) & ~seats["handover"]
            ]
        )
    link, pool = np.divmod(np.intersect1d(*pools), max(1, len(instance.members)))
    tied = tied[link]
    facts["stay_pool"][tied["before"]] = pool
    facts["stay"][tied["before"]] = tied["min_gap"] + graph.nodes["least_work"][tied["after"]]


def _are_plain(links: Table) -> Table:
    """Whether each runs from an end to a start, and counts all time."""
    plain: Table = ~links["from_start"] & ~links["to_end"] & (links["calendar"] == ALWAYS)
    return plain
