"""The state of one thread's timetable."""

from typing import Any, NamedTuple

import numpy as np

from cotakt_models.instance import NEVER, Instance, Plan, Table, empty_plan
from cotakt_models.instance.tables import FLAG, INDEX, REAL, TIME, record
from cotakt_scheduler.solving.kernels.random_numbers import RandomGenerator, new_rng
from cotakt_scheduler.solving.kernels.undo_log import new_log, undoable
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph
from cotakt_scheduler.solving.search.seating import SEAT
from cotakt_scheduler.solving.search.timetable.model import TimetableModel
from cotakt_scheduler.solving.search.timetable.transitions.state import Transitions, log_room, new_transitions

Record = Any
BEYOND = 4 * NEVER  # Later than any task can end.

BOOKING = undoable(
    start=TIME,
    end=TIME,
    work=TIME,
    cost=REAL,  # Of its timing,
    choice_cost=REAL,  # and of its mode and crew.
    late=REAL,
    mode=INDEX,  # A row of `Instance.modes`.
    wait=INDEX,  # How long calendars and supplies keep it waiting once it is ready.
    uses=INDEX,  # Its visits: first its seats, then its resources, then the holds that it opens.
    # In parts, it then has as many again for each part, or one if that is none.
    seats=np.int8,
    placed=FLAG,
    restricted=FLAG,  # A calendar applies to it.
    supplied=FLAG,  # It takes from a profile or a strain limit.
)

# Kinds of visit. WORK lasts as long as its task, and has set-ups. A POINT is an instant at its task's start,
# for a milestone or to open a hold. CLOSE ends a hold, and only has to be over before what follows it.
# A seat that takes no time and cannot disturb a hold is UNLISTED, and is not in its lane.
WORK, POINT, CLOSE, UNLISTED = 0, 1, 2, 3
SETTING = 4  # A setter's part in a set-up. Its task is the one that the set-up is for.

# Each lane is a ring of visits. Its head has the lane's own number, and ends when the lane is first free.
VISIT = undoable(
    start=TIME,
    end=TIME,
    load=TIME,  # Of the holds that last from it to the next.
    task=INDEX,
    lane=INDEX,
    before=INDEX,
    after=INDEX,
    travel=INDEX,  # From the WORK before it.
    change=INDEX,
    permit=INDEX,  # A calendar that must hold the whole task: a certificate's or a resource's.
    hold=INDEX,
    kind=np.int8,
    opens=FLAG,
    linked=FLAG,
    is_part=FLAG,  # It has the times of one part of its task.
)
# A hold lasts from visit `head` to visit `tail`, or in a bank from `start` to `end`.
HELD = undoable(start=TIME, end=TIME, lane=INDEX, head=INDEX, tail=INDEX, permit=INDEX, closed=FLAG)
JOB = undoable(end=TIME, cost=REAL, skipped=FLAG)
TALLY = undoable(amount=TIME)
TOTALS = undoable(
    cost=REAL,  # Without the makespan and the imbalance.
    late=REAL,
    lost=REAL,
    ends=REAL,
    makespan=TIME,
    reach=TIME,  # The makespan that the links from the placed tasks lead to at least.
    faults=TIME,
)
STEP = record(time=TIME, free=TIME)
RECENT = record(since=TIME, start=TIME, end=TIME)  # The first window that ends after any time from `since`.

# A task's booking while it is being worked out, and each lane that it uses. The visit would follow `cursor`.
DRAFT = record(
    start=TIME,
    end=TIME,
    work=TIME,
    ready=TIME,
    offered=TIME,  # The start that the offers of its crew led to expect.
    choice_cost=REAL,  # Of its mode and crew, without money.
    spent=REAL,  # What its money adds to the cost.
    overtime=TIME,  # The seconds of it, summed over the crew.
    foreseen=REAL,  # What the overtime that it commits its crew to after it counts for.
    parts_score=REAL,  # What the lanes that its parts take count for.
    parts=INDEX,  # 0 if it is whole.
    task=INDEX,
    mode=INDEX,
    seats=INDEX,
    uses=INDEX,
    calendars=INDEX,
    permits=INDEX,
    supplied=FLAG,
    splits=FLAG,  # It may be in parts.
)
USE = record(
    keep=TIME,
    slower=TIME,  # How much of `keep` a quicker agent would save.
    span=TIME,
    stay=TIME,
    lane=INDEX,
    hold=INDEX,
    permit=INDEX,
    cursor=INDEX,
    kind=np.int8,
    opens=FLAG,
    floats=FLAG,  # Its lane is needed only for the parts, so it is UNLISTED.
)
# One of the draft's uses in one of its parts.
PIECE = record(start=TIME, end=TIME, lane=INDEX, permit=INDEX)
# While an offer is only an estimate, `rough` is the part of its score that is in doubt.
OFFER = record(score=REAL, rough=REAL, start=TIME)
# While a group is placed: a time before which one of its tasks may not start on a lane, or anywhere.
BAN = record(until=TIME, attempt=TIME, task=INDEX)
# `latest` is the last start that holds up nothing that matters, and `had` the start when that was found.
FLOOR = record(start=TIME, end=TIME, mark=TIME, latest=TIME, had=TIME, is_anchor=FLAG)

SETTINGS = record(
    # A crew's score is its end, in seconds, plus these weights times:
    work_weight=REAL,  # its time at work, at each agent's price;
    setup_weight=REAL,  # the set-ups that it adds;
    idle_weight=REAL,  # the time that it leaves its agents idle before it;
    burden_weight=REAL,  # and the share of shared resources that it takes, times its length.
    thrift=REAL,  # Multiplies its money in that score.
    patience=REAL,  # For how much of its length a task waits, to share a batch.
    aversion=REAL,  # How many times more than usual parts and overtime are shunned.
    loyalty=REAL,  # The seconds by which another crew must beat the present one.
    slope=REAL,  # The cost of a second of that score.
    # A plan's energy is its cost, plus these weights times its totals.
    late_weight=REAL,
    lost_weight=REAL,
    end_weight=REAL,
    temperature=REAL,
    strict=FLAG,  # A group that would miss a waiting limit is left out instead.
)
COUNTERS = record(
    saved=TIME,
    effort=TIME,  # Steps of work so far: a clock that is the same on every machine.
    scanned=TIME,  # Places looked at, which have yet to be counted in the effort.
    horizon=TIME,  # Unless it is 0, offers are estimates: with no transitions, and no search past it.
    attempt=TIME,
    wasted=TIME,  # The effort of the tries that have failed in this pass.
    differs=FLAG,  # A task has been placed otherwise than in the guide.
    overstays=FLAG,  # A hold that is under way needs more time than was kept for it.
)
LOG_PER_BOOKING, LOG_PER_USE, SPARE_LOG = 12, 16, 4096


class Timetable(NamedTuple):
    instance: Instance
    graph: PrecedenceGraph
    model: TimetableModel
    guide: Plan  # The choices and times to keep to, as far as a placement is told to.
    bookings: Table
    visits: Table
    transitions: Transitions
    held: Table
    jobs: Table
    strains: Table  # In each row of `Instance.shifts`.
    workloads: Table
    balances: Table  # Of each material, in the end.
    totals: Record
    steps: Table  # Those of all profiles,
    step_ends: Table  # and the last row of each.
    log: Table
    settings: Record
    counters: Record
    rng: RandomGenerator
    stays: Table  # Until when each hold that is under way is kept, before its tasks are placed.
    reserves: Table  # What would be left of each material if the tasks to come kept the guide's modes.
    fingers: Table  # In each lane, the visit where the last lookup ended.
    windows: Table  # For each calendar, the window that was last looked up.
    bans: Table
    floors: Table
    drafts: Table  # The one in hand, and the best so far.
    uses: Table  # Those of both drafts, and one with which to try an agent.
    pieces: Table  # Those of both drafts.
    crew_calendars: Table
    permits: Table
    crew: Table
    last_seats: Table
    offers: Table  # Of the members of a pool.


def new_timetable(
    instance: Instance, graph: PrecedenceGraph, model: TimetableModel, generator: np.random.Generator
) -> Timetable:
    """It must be cleared before it is used."""
    tasks, holds, supplies = len(instance.tasks), len(instance.holds), model.supplies
    most_supplies = max(1, len(supplies.demands) + len(supplies.draws))
    log = LOG_PER_BOOKING * tasks + LOG_PER_USE * (model.markers_from + 2 * holds) + 6 * most_supplies
    transitions = new_transitions(instance, model)
    log += (log + log_room(transitions)) * model.has_transitions
    return Timetable(
        instance,
        graph,
        model,
        empty_plan(instance),
        bookings=np.zeros(tasks, BOOKING),
        visits=np.zeros(transitions.trials_from + model.most_uses + 1, VISIT),
        transitions=transitions,
        held=np.zeros(holds, HELD),
        jobs=np.zeros(len(instance.job_releases), JOB),
        strains=np.zeros(len(instance.shifts), TALLY),
        workloads=np.zeros(len(instance.agents), TALLY),
        balances=np.zeros(len(instance.materials), TALLY),
        totals=np.zeros(1, TOTALS)[0],
        steps=np.zeros(supplies.banks["steps_from"][-1], STEP),
        step_ends=np.zeros(len(supplies.banks) - 1, INDEX),
        log=new_log(log + SPARE_LOG),
        settings=np.zeros(1, SETTINGS)[0],
        counters=np.zeros(1, COUNTERS)[0],
        rng=new_rng(generator),
        stays=np.zeros(holds, TIME),
        reserves=np.zeros(len(instance.materials), TIME),
        fingers=np.arange(len(model.lanes), dtype=INDEX),
        windows=np.zeros(len(instance.calendars), RECENT),
        bans=np.zeros(len(model.lanes), BAN),
        floors=np.zeros(tasks, FLOOR),
        drafts=np.zeros(2, DRAFT),
        uses=np.zeros(2 * model.most_uses + 1, USE),
        pieces=np.zeros(2 * model.most_pieces, PIECE),
        crew_calendars=np.zeros(model.most_uses + len(instance.resources) + 1, INDEX),
        permits=np.zeros(model.most_uses + len(instance.resources), INDEX),
        crew=np.zeros(model.most_uses, SEAT),
        last_seats=np.zeros(len(instance.agents), INDEX),
        offers=np.zeros(len(instance.agents), OFFER),
    )
