"""The precedence graph: tasks, links, and the bounds that are known before any task is planned."""

from typing import NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, Instance, Table
from cotakt_models.instance.tables import FLAG, INDEX, LINK, REAL, TIME, record
from cotakt_scheduler.solving.search.ranges import component_labels, expand, group_by, joined, median
from cotakt_scheduler.solving.search.ties import worth

NODE = record(
    release=TIME,
    deadline=TIME,
    latest_start=TIME,
    due=REAL,
    lateness=REAL,  # The cost of each second past `due`.
    importance=REAL,  # Its weight, relative to the others'.
    before_from=INDEX,  # In `arcs`.
    before_to=INDEX,
    after_from=INDEX,
    after_to=INDEX,
    partners_from=INDEX,
    partners_to=INDEX,
    visits_from=INDEX,  # In a solution's visits: room for its largest mode.
    group=INDEX,  # Tasks that waiting limits tie into one block.
    component=INDEX,  # Tasks of different components share no link, agent or resource.
    lowest=INDEX,  # The positions in a solution's order that it may take.
    highest=INDEX,
    movable=FLAG,
    started=FLAG,
    terminal=FLAG,  # Nothing has to wait for its end.
    priced=FLAG,  # Its timing can add to the cost or break a rule.
    has_limit=FLAG,  # A waiting limit leads into it.
    has_choice=FLAG,  # Of mode or crew.
    least_work=TIME,
    waiting=INDEX,  # Scratch for the topological sort.
    earliest_start=TIME,  # By links and releases alone.
    tail=TIME,  # The least time from its end to the end of all that follows it.
    due_start=REAL,  # The last start that leaves it and all that follows it on time.
    stake=REAL,  # The greatest importance of it and all that follows it.
    last_start=TIME,  # The same for hard limits.
)
ARC = record(min_gap=TIME, max_gap=TIME, other=INDEX, from_start=FLAG, to_end=FLAG)
PARTNER = record(other=INDEX, relation=INDEX, answerable=FLAG)  # One of the two answers for a breach.
# From a window on: the open time, the longest window, and the row of the next that is longer than this one.
ONWARD = record(time_left=TIME, longest=TIME, longer=INDEX)
LEAST_IMPORTANCE = 1e-3


class PrecedenceGraph(NamedTuple):
    """The tasks come first among the nodes. Where flow time counts, a milestone for each job follows,
    due at the job's release: its lateness is the job's flow time."""

    nodes: Table
    arcs: Table
    partners: Table
    visit_count: int
    lane_count: int
    lane_components: Table  # Any will do for a lane that no task can use.
    least_work: Table  # Of each mode.
    prices: Table  # Of each agent's time.
    mode_shares: Table  # At those prices: each mode's share of its task,
    member_shares: Table  # and each member's share of its seat.
    link_order: Table  # The nodes, each after all that come before it.
    onward: Table  # One for each window.
    worth: Table  # What the loss of each node counts for: its importance, but see `ties.worth`.
    bias: Table  # Added to each node's priority in a pass, in seconds.
    typical_work: float = 1.0  # An ordinary task's length: the scale of temperatures, penalties and steps.
    postponing: bool = False  # Whether a pass places tied tasks that do not all fit last.


def build_precedence_graph(instance: Instance) -> PrecedenceGraph:
    """Builds the graph. `analysed_graph` fills in the fields from `least_work` on, in it and its nodes."""
    tasks = instance.tasks
    links = joined(instance.links, _job_links(instance))
    nodes = np.zeros(len(tasks) + (len(instance.job_releases) if instance.weights.flow_time else 0), NODE)
    _copy_limits(instance, nodes[: len(tasks)], nodes[len(tasks) :])
    arcs = _arcs(nodes, links)
    partners = _partners(nodes, instance)

    limited = links.compress(links["max_gap"] < NEVER)
    nodes["has_limit"][limited["after"]] = True
    limited = limited.compress(~nodes["started"][limited["before"]])
    nodes["terminal"][: len(tasks)] = True
    nodes["terminal"][instance.links["before"][~instance.links["from_start"]]] = False
    nodes["priced"] |= nodes["terminal"] | nodes["has_limit"] | (nodes["lateness"] > 0)
    nodes["priced"] |= np.minimum(nodes["deadline"], nodes["latest_start"]) < NEVER

    forward, back = (links["before"], links["after"]), (limited["after"], limited["before"])
    nodes["group"] = (
        component_labels(len(nodes), [forward, back], "strong") if len(limited) else np.arange(len(nodes))
    )
    nodes["component"], lane_components = _components(instance, len(nodes), links)
    nodes["has_choice"][: len(tasks)] = _have_choice(instance)
    _bound_positions(nodes)
    least_work, link_order = np.zeros(len(instance.modes), TIME), np.zeros(len(nodes), INDEX)
    return PrecedenceGraph(
        nodes,
        arcs,
        partners,
        _reserve_visits(instance, nodes),
        _lane_count(instance),
        lane_components,
        least_work,
        np.ones(len(instance.agents)),
        np.zeros(len(instance.modes)),
        np.zeros(len(instance.members)),
        link_order,
        np.zeros(len(instance.windows), ONWARD),
        np.append(worth(instance, nodes["importance"][: len(tasks)]), np.zeros(len(nodes) - len(tasks))),
        np.zeros(len(nodes)),
    )


def pooled_agents(instance: Instance, pools: Table) -> Table:
    """Marks the agents that are members of any of these seats or holds."""
    firsts, ends = (
        np.bincount(pools[f"members_{edge}"], None, len(instance.members) + 1) for edge in ("from", "to")
    )
    marks = np.zeros(len(instance.agents), bool)
    marks[instance.members["key"][(firsts - ends).cumsum()[:-1] > 0]] = True
    return marks


def _lane_count(instance: Instance) -> int:
    """About how many tasks can run at once. Agents that no task can use do not count."""
    agents = int(np.count_nonzero(pooled_agents(instance, instance.seats)))
    return max(1, min(agents or len(instance.resources), len(instance.tasks)))


def _job_links(instance: Instance) -> Table:
    """From each task that may end its job to the job's milestone."""
    if not instance.weights.flow_time:
        return np.zeros(0, LINK)
    jobs, links = instance.tasks["job"], instance.links
    followed = links["before"][(jobs[links["before"]] == jobs[links["after"]]) & ~links["from_start"]]
    last = np.flatnonzero(np.bincount(followed, None, len(jobs)) == 0)
    added = np.zeros(len(last), LINK)
    added["before"], added["after"], added["max_gap"] = last, len(jobs) + jobs[last], NEVER
    return added


def _copy_limits(instance: Instance, nodes: Table, job_ends: Table) -> None:
    tasks, weights = instance.tasks, instance.weights
    for field in "release", "deadline", "latest_start", "due", "started":
        nodes[field] = tasks[field]
    nodes["movable"] = ~tasks["started"]
    nodes["lateness"] = np.where(tasks["due"] < NEVER, tasks["weight"] * weights.tardiness, 0)
    nodes["importance"] = np.maximum(tasks["weight"] / (median(tasks["weight"]) or 1), LEAST_IMPORTANCE)
    nodes["priced"] = (tasks["previous_start"] < NEVER) & (weights.displacement + tasks["shift_cost"] > 0)
    if len(job_ends):
        job_ends["release"], job_ends["deadline"], job_ends["latest_start"] = -NEVER, NEVER, NEVER
        job_ends["due"], job_ends["lateness"] = instance.job_releases, weights.flow_time


def _arcs(nodes: Table, links: Table) -> Table:
    arcs = np.zeros((2, len(links)), ARC)
    for half, (side, owner, other) in enumerate(
        [("before", "after", "before"), ("after", "before", "after")]
    ):
        rows, bounds = group_by(links[owner], len(nodes))
        bounds += half * len(links)
        nodes[f"{side}_from"], nodes[f"{side}_to"] = bounds[:-1], bounds[1:]
        arcs[half]["other"] = links[other][rows]
        for field in "min_gap", "max_gap", "from_start", "to_end":
            arcs[half][field] = links[field][rows]
    return arcs.ravel()


def _partners(nodes: Table, instance: Instance) -> Table:
    links = instance.crew_links
    if not len(partners := np.zeros(2 * len(links), PARTNER)):
        return partners
    partners["other"] = np.concatenate([links["after"], links["before"]])
    partners["relation"] = np.tile(links["relation"], 2)
    after_started = nodes["started"][links["after"]]
    partners["answerable"] = np.concatenate([after_started, ~after_started])
    rows, bounds = group_by(np.concatenate([links["before"], links["after"]]), len(nodes))
    nodes["partners_from"], nodes["partners_to"] = bounds[:-1], bounds[1:]
    return partners.take(rows)


def _components(instance: Instance, node_count: int, links: Table) -> tuple[Table, Table]:
    """Those of the nodes, and of the lanes."""
    tasks, modes, seats = instance.tasks, instance.modes, instance.seats
    agent_vertex = node_count + instance.members["key"]
    first_resource = node_count + len(instance.agents)
    owner, _ = expand(tasks["modes_from"], tasks["modes_to"])
    seat_mode, seat = expand(modes["seats_from"], modes["seats_to"])
    claim_mode, claim = expand(modes["claims_from"], modes["claims_to"])
    filled = seats["members_from"][seat] < seats["members_to"][seat]
    _, pools = np.unique(seats["members_from"], return_index=True)
    _, member = expand(seats["members_from"][pools] + 1, seats["members_to"][pools])
    edges = [
        (links["before"], links["after"]),
        (instance.crew_links["before"], instance.crew_links["after"]),
        (owner[seat_mode[filled]], agent_vertex[seats["members_from"][seat[filled]]]),
        (agent_vertex[member], agent_vertex[member - 1]),
        (owner[claim_mode], first_resource + instance.claims["resource"][claim]),
    ]
    labels = component_labels(first_resource + len(instance.resources), edges)
    of_node = labels[:node_count]  # They have the lowest labels.
    return of_node, np.where(labels[node_count:] > of_node.max(), 0, labels[node_count:])


def _have_choice(instance: Instance) -> Table:
    tasks, modes, seats = instance.tasks, instance.modes, instance.seats
    open_seats = np.append(0, np.cumsum(seats["members_to"] - seats["members_from"] > 1))
    first = modes.take(tasks["modes_from"])
    has_open_seat = open_seats[first["seats_to"]] > open_seats[first["seats_from"]]
    have_choice: Table = has_open_seat | (tasks["modes_to"] - tasks["modes_from"] > 1)
    return have_choice


def _bound_positions(nodes: Table) -> None:
    """Components follow one another from position 1, and each begins with its started work."""
    component = nodes["component"]
    sizes = np.bincount(component)
    ends = np.cumsum(sizes)
    nodes["lowest"] = (1 + ends - sizes + np.bincount(component, nodes["started"]))[component]
    nodes["highest"] = ends[component]


def _reserve_visits(instance: Instance, nodes: Table) -> int:
    modes = instance.modes
    needed = modes["seats_to"] - modes["seats_from"] + modes["claims_to"] - modes["claims_from"]
    room = np.zeros(len(nodes), INDEX)
    room[: len(instance.tasks)] = np.maximum.reduceat(needed, instance.tasks["modes_from"])
    ends = len(instance.agents) + len(instance.resources) + np.cumsum(room)
    nodes["visits_from"] = ends - room
    return int(ends[-1])
