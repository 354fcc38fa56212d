"""The tables that the replay of a plan works on."""

from functools import cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from cotakt_models.instance import ALWAYS, NEVER, NONE, Instance, Plan, Table
from cotakt_models.instance.plan import calls
from cotakt_models.instance.tables import FLAG, INDEX, PART, REAL, SETUP, TIME, record
from cotakt_scheduler.solving.risk.batches import batch_heads
from cotakt_scheduler.solving.risk.ordering import ordering
from cotakt_scheduler.solving.risk.placed_holds import PlacedHolds, Seats
from cotakt_scheduler.solving.risk.pools import Pools
from cotakt_scheduler.solving.risk.unfolding import Unfolded, unfolded
from cotakt_scheduler.solving.search.ranges import expand, group_by, joined

# Nobody puts a task off until after a break, or to the next day, because it would run a little over.
LONGEST_GRACE, GRACE_SHARE = 300, 0.25
QUANTILE_BITS = 12
QUANTILES = 1 << QUANTILE_BITS
Record = Any

# A task, or one of its parts, set-ups, charges or rides.
STEP = record(
    planned_start=TIME,
    planned_end=TIME,
    release=TIME,
    opens=TIME,  # A span in which all calendars are known to allow it.
    closes=TIME,
    unfit_from=TIME,  # From then on, this much work or more fits no window.
    unfit_work=TIME,
    grace=TIME,  # How far it may run into its crew's time off.
    start=TIME,
    end=TIME,
    real_ready=TIME,  # Its times with the waits that its turn leaves out: see `giving_way`.
    real_start=TIME,
    real_end=TIME,
    left=TIME,  # Of running work: the seconds still to be worked, as planned.
    work=TIME,  # The seconds that it is worked in this replay.
    idle=TIME,  # The seconds for which it pauses in the plan.
    repair=TIME,  # The seconds that failures add in this replay.
    planned_work=TIME,
    extra_work=TIME,  # Beyond the plan, summed over the replays so far.
    least_end=TIME,  # By the links into its end.
    batch_end=TIME,  # Of the batch that it stands for.
    undone=REAL,  # The standard seconds of its task that are left after it.
    difficulty=REAL,
    factor=REAL,
    owner=INDEX,  # The task that it is for.
    earlier=INDEX,  # The part before it, or NONE.
    batch=INDEX,  # The step that stands for its batch, or NONE.
    calendars_from=INDEX,
    calendars_to=INDEX,
    overtaken_from=INDEX,
    overtaken_to=INDEX,
    group_size=INDEX,  # How many tasks start together with it, itself included.
    mode=INDEX,  # A row of the instance's modes.
    seats_from=INDEX,
    seats_to=INDEX,
    permits_from=INDEX,
    permits_to=INDEX,
    hold_permits_from=INDEX,
    hold_permits_to=INDEX,
    needs_from=INDEX,
    needs_to=INDEX,
    links_from=INDEX,
    links_to=INDEX,
    on_time=INDEX,  # Replays so far that met its due time,
    in_time=INDEX,  # and its deadline.
    kept_waiting=INDEX,  # Replays so far in which it missed a waiting limit, its pinned start or a reserve.
    unfitted=INDEX,  # And those in which it fitted into no working time.
    kind=np.int8,  # Of activity, or 0 for a whole task.
    is_continued=FLAG,  # It is a part, and not the last.
    pausable=FLAG,  # Or it could be done in parts.
    overtime=FLAG,
    has_time_off=FLAG,  # One of its crew has floating breaks or a least rest.
    drains=FLAG,  # One of its crew has a battery.
    fails=FLAG,  # It ends its task, and one of its crew may fail.
    pauses=FLAG,  # It is running, and stops while its crew is off.
    gives_way=FLAG,  # If it waits for a later window, other jobs go ahead.
    started=FLAG,
    call=FLAG,  # It has no length, but its crew must reach it.
)
# A seat of `Plan.crew`. Seats of one agent on one type of task share a random `effect` on their pace.
SEAT_STATE = record(
    travel=TIME,
    changeover=TIME,
    factor=REAL,
    own=REAL,
    shared=REAL,
    agent=INDEX,
    effect=INDEX,
    is_setter=FLAG,
)
AGENT_STATE = record(
    free=TIME,  # When it sets out for its next step.
    engaged=TIME,  # The end of its last step but a ride, set-ups for others included.
    caught_up=TIME,  # When it has done the work that it has put off,
    catches_up_from=TIME,  # and when the window opens in which that is.
    unrested=TIME,  # No work may start from this time
    rested=TIME,  # until this one.
    strain=TIME,
    travelled=TIME,  # Of the journey in hand, up to its last ride.
    level=REAL,
    drained=REAL,  # Since its last charge, beyond the plan.
    between_failures=REAL,  # The mean seconds of work, or 0 if it never fails.
    repair=REAL,  # The mean seconds.
    shift=INDEX,
    next_break=INDEX,
    location=INDEX,
    last_type=INDEX,
    last_task=INDEX,
    rides=INDEX,  # Of the journey in hand.
)
EFFECT = record(key=TIME, draw=REAL)  # The key is the same in every plan. The draw is standard normal.
# What is known so far to return to a pool is `returns[first:last]`, in order of time.
POOL_STATE = record(first=INDEX, last=INDEX)
RETURN = record(time=TIME, amount=TIME)


class ReplayState(NamedTuple):
    instance: Instance
    order: Table  # The placed tasks, each after all that it waits for outside its group.
    steps: Table  # By task, and then those of activities.
    tails: Table  # By task: the step that ends it.
    seats: Table
    calendars: Table  # By step: its crew's and its resources' working time.
    hold_permits: Table  # By task: the calendars that the holds around it need.
    permits: Table  # The calendars of each step's certificates and resources.
    links: Table  # By the later task.
    overtaken: Table  # By the first task: links into the end of one that starts before it.
    agents: Table
    needs: Table  # By task.
    loans: Table
    pools: Table
    returns: Table
    effects: Table
    luck: Table  # One random number, from which all the draws of this replay follow.
    missed: Table  # One count: the replays so far in which any task was kept waiting.
    quantiles: Table  # Of the standard normal: picking one is quicker than drawing it.


def replay_state(instance: Instance, plan: Plan, failures: Table | None = None) -> ReplayState:
    """`failures` has a row for each agent: its mean seconds between failures, and those of a repair."""
    pieces = unfolded(instance, plan)
    instance, plan = pieces.instance, pieces.plan
    tasks, placed = instance.tasks, plan.mode != NONE
    steps = np.zeros(len(tasks), STEP)
    steps["planned_start"], steps["planned_end"], steps["started"] = plan.start, plan.end, tasks["started"]
    steps["call"], steps["gives_way"] = calls(plan, instance), True
    steps["mode"] = tasks["modes_from"] + np.maximum(plan.mode, 0)
    modes = instance.modes.take(steps["mode"])
    steps["grace"] = np.minimum(LONGEST_GRACE, modes["standard"] * GRACE_SHARE) * (pieces.kinds == 0)
    steps["batch"] = batch_heads(instance, plan)
    steps["seats_from"] = tasks["crew_from"]
    steps["seats_to"] = tasks["crew_from"] + (modes["seats_to"] - modes["seats_from"]) * placed
    steps["release"], steps["unfit_from"] = _first_starts(instance, plan), NEVER

    seats = np.zeros(len(plan.crew), SEAT_STATE)
    owner, filled = expand(steps["seats_from"], steps["seats_to"])
    pairs = plan.crew[filled].astype(np.int64) * (1 << 31) + tasks["type"][owner]
    keys, seats["effect"][filled] = np.unique(pairs, return_inverse=True)
    effects, agents = np.zeros(len(keys), EFFECT), np.zeros(len(instance.agents), AGENT_STATE)
    effects["key"] = keys
    if failures is not None:
        agents["between_failures"], agents["repair"] = failures.T
    seats["agent"] = plan.crew
    _describe(steps, pieces, modes, owner, plan.crew[filled])
    steps["fails"][owner[agents["between_failures"][plan.crew[filled]] > 0]] = True
    steps["fails"] &= (steps["kind"] <= PART) & ~steps["is_continued"]
    calendars = _by_task(steps, "calendars", *_calendars(pieces, modes, owner, plan.crew[filled]))

    roles = instance.seats.take(modes["seats_from"][owner] + filled - steps["seats_from"][owner])
    # An agent gets ready for its tasks whether it is held or not, but is nobody's setter while it is.
    kept = (pieces.kinds[owner] <= PART) | (filled > steps["seats_from"][owner])
    seated = Seats(owner[kept], plan.crew[filled][kept], roles["hold"][kept])
    holds = PlacedHolds(instance, plan, seated)
    pools = Pools(instance, plan, seated, holds)
    links = joined(instance.links, holds.links())
    links = links.compress(placed[links["before"]] & placed[links["after"]])
    order, ranks = ordering(plan, steps, links, pools.handovers(len(tasks)))
    steps["group_size"] = np.bincount(ranks[order], minlength=len(tasks))[ranks]
    overtaken = links.compress(links["to_end"] & (ranks[links["before"]] >= ranks[links["after"]]))
    links = links.compress(ranks[links["before"]] < ranks[links["after"]])
    needs, loans = pools.needs(order, ranks)
    pool_states = np.zeros(len(pools.sizes), POOL_STATE)
    pool_states["first"] = np.searchsorted(loans["pool"], np.arange(len(pool_states)))
    hold_permits = _by_task(steps, "hold_permits", *holds.permits())
    claim_count = (modes["claims_to"] - modes["claims_from"]).sum()
    return ReplayState(
        instance,
        order,
        steps,
        pieces.tails,
        seats,
        calendars.astype(INDEX),
        hold_permits.astype(INDEX),
        np.zeros(2 * len(seats) + claim_count + len(hold_permits), INDEX),
        _by_task(steps, "links", links["after"], links),
        _by_task(steps, "overtaken", overtaken["before"], overtaken),
        agents,
        _by_task(steps, "needs", needs["task"], needs),
        loans,
        pool_states,
        np.zeros(len(loans), RETURN),
        effects,
        np.zeros(1, np.int64),
        np.zeros(1, np.int64),
        _quantiles(),
    )


def _describe(steps: Table, pieces: Unfolded, modes: Table, seated: Table, crew: Table) -> None:
    """Sets what follows from the kind of each step and from its crew. `seated` has each seat's step."""
    tasks, agents = pieces.instance.tasks, pieces.instance.agents
    steps["owner"], steps["kind"], steps["earlier"] = pieces.owners, pieces.kinds, pieces.earlier
    steps["is_continued"][pieces.earlier[pieces.earlier != NONE]] = True
    may_split = (tasks["interruptible"] | modes["handover"]) & (tasks["most_parts"] > 1)
    steps["pausable"], steps["overtime"] = tasks["pausable"] | may_split, modes["overtime"]
    has_time_off = (agents["breaks_from"] < agents["breaks_to"]) | (agents["min_rest"] > 0)
    steps["has_time_off"][seated[has_time_off[crew]]] = True
    steps["drains"][seated[agents["full"][crew] > 0]] = True


def _calendars(pieces: Unfolded, modes: Table, seated: Table, crew: Table) -> tuple[Table, Table]:
    """Steps, each with a calendar that must be open for it to be worked. Charges and rides know no shifts."""
    instance, works = pieces.instance, pieces.kinds[seated] <= SETUP
    own, longer = (instance.agents[field][crew] for field in ("calendar", "with_overtime"))
    users, rows = expand(modes["claims_from"], modes["claims_to"])
    hours = instance.resources["hours"][instance.claims["resource"][rows]]
    calendars = np.concatenate([np.where(modes["overtime"][seated], longer, own)[works], hours])
    return np.concatenate([seated[works], users])[calendars != ALWAYS], calendars[calendars != ALWAYS]


def _first_starts(instance: Instance, plan: Plan) -> Table:
    """No task starts before its release, nor before its planned start where that could do harm."""
    tasks, links = instance.tasks, instance.links
    on_time = (tasks["due"] < NEVER) & (tasks["early_weight"] * instance.weights.earliness > 0)
    # To start one of these early could keep its successor waiting too long.
    on_time[links["before"][(links["max_gap"] < NEVER) & (plan.mode[links["after"]] != NONE)]] = True
    return np.where(on_time, plan.start, tasks["release"])


def _by_task(steps: Table, field: str, tasks: Table, rows: Table) -> Table:
    """The rows in order of their tasks. Each step gets its range of them."""
    order, bounds = group_by(tasks, len(steps))
    steps[f"{field}_from"], steps[f"{field}_to"] = bounds[:-1], bounds[1:]
    grouped: Table = rows.take(order)
    return grouped


@cache
def _quantiles() -> Table:
    return np.array([NormalDist().inv_cdf((index + 0.5) / QUANTILES) for index in range(QUANTILES)])
