"""The jobs that robots hand to each other, and what each of their tasks asks of one robot."""

import math
from typing import NamedTuple

from cotakt.v1 import Agent, Hold, Link, Mode, Role, Task
from cotakt_models.defaults import amount_of, capacity_of, quantity_of, weight_of
from cotakt_models.timing.durations import seconds_up, standard_time
from cotakt_models.timing.seats import seat_roles
from cotakt_models.timing.site import certified_windows
from cotakt_models.timing.windows import FOREVER, Window, intersection
from cotakt_models.validation.suggestions import quote

HOUR = 3600


class Job(NamedTuple):
    """Tasks that one robot does, such as a pick-up and its drop."""

    id: str
    tasks: tuple[Task, ...]  # Those that are not done, in the order of doing.
    holds: tuple[Hold, ...] = ()  # On agents. One whose first task is not among those is on board.
    links: tuple[Link, ...] = ()  # Into its tasks, from tasks that are not done.


class Gap(NamedTuple):
    """Bounds on the wait after an earlier task of the same job."""

    before: str
    from_start: bool
    least: float
    most: float


class Step(NamedTuple):
    """A task as one robot would do it, in plain numbers."""

    id: str
    location: str
    type: str
    mode: int
    seconds: float
    energy: float
    money: float
    release: float
    due: float
    deadline: float
    weight: float
    hours: list[Window]  # In which the robot is at work and certified.
    pausable: bool
    takes: tuple[int, int]  # The load and the number of holds that it begins.
    frees: tuple[int, int]  # And those that it ends.
    is_held: bool  # Whether its seat is that of a hold.
    is_last: bool
    gaps: tuple[Gap, ...]
    is_awaited: bool  # By a gap of a later step.


class Steps(NamedTuple):
    job: Job
    by_task: dict[str, Step]
    on_board: tuple[int, int]  # As `Step.takes`.
    skill: str  # The first that it asks for, if any.
    objection: str


def steps_of(job: Job, agent: Agent, hours: list[Window]) -> Steps:
    """`hours` are the agent's. A job that it may not do still gets steps, and an objection."""
    holds, names = {hold.id: hold for hold in job.holds}, {task.id for task in job.tasks}
    gaps = [(link.after, gap) for link in job.links if link.before in names and (gap := _gap(link))]
    objections = [_objection_to_hold(hold, agent) for hold in job.holds]
    steps = {}
    for task in job.tasks:
        ranked = (_ranked(task, number, agent, holds) for number in range(len(task.modes)))
        objection, seconds, number, seat = min(ranked, default=("it has no mode", 0.0, 0, None))
        objections.append(objection and f"{quote(task.id)}: {objection}")
        mode, battery = task.modes[number] if task.modes else Mode(), agent.battery
        steps[task.id] = Step(
            task.id,
            task.location,
            task.type,
            number,
            seconds,
            battery.work_per_hour * seconds / HOUR + mode.energy,
            mode.cost + agent.hourly_cost * seconds / HOUR,
            max(seconds_up(task.release_time), task.pinned_start_time.seconds),
            task.due_time.seconds if task.HasField("due_time") else math.inf,
            task.deadline.seconds if task.HasField("deadline") else math.inf,
            weight_of(task),
            _hours_for(holds.get(seat.hold, seat).skill if seat else "", agent, hours),
            task.pausable,
            _load([hold for hold in job.holds if hold.first == task.id]),
            _load([hold for hold in job.holds if hold.last == task.id]),
            bool(seat and seat.hold),
            task is job.tasks[-1],
            tuple([gap for after, gap in gaps if after == task.id]),
            any(gap.before == task.id for _, gap in gaps),
        )
    on_board = _load([hold for hold in job.holds if hold.first not in names and hold.last in names])
    asked: list[Hold | Role] = [
        *job.holds,
        *(role for task in job.tasks[:1] for mode in task.modes for role in mode.crew),
    ]
    skill = next((each.skill for each in asked if each.skill), "")
    return Steps(job, steps, on_board, skill, next(filter(None, objections), ""))


def _gap(link: Link) -> Gap | None:
    if link.kind in (Link.UNORDERED, Link.FINISH_TO_FINISH):
        return None
    most = link.max_gap.seconds if link.HasField("max_gap") else math.inf
    gap = Gap(link.before, link.kind == Link.START_TO_START, seconds_up(link.min_gap), most)
    return gap if gap.least or most < math.inf else None


def _load(holds: list[Hold]) -> tuple[int, int]:
    return sum(map(amount_of, holds)), len(holds)


def _hours_for(skill: str, agent: Agent, hours: list[Window]) -> list[Window]:
    certified = certified_windows(agent).get(skill) if agent.certificates else None
    return hours if certified is None else intersection([hours, certified], -FOREVER, FOREVER)


def _ranked(
    task: Task, number: int, agent: Agent, holds: dict[str, Hold]
) -> tuple[str, float, int, Role | None]:
    """The objection to a mode, its seconds, its number and the agent's seat. The least is the best."""
    mode = task.modes[number]
    factor = next((pace.factor for pace in task.paces if pace.agent == agent.id), 0)
    seconds = standard_time(mode, quantity_of(task)) * (factor or agent.duration_factors.get(task.type, 1))
    seats = seat_roles(mode)
    if len(seats) != 1:
        return f"it needs a crew of {len(seats)}", seconds, number, None
    if pinned := [name for name in task.pinned_agents if name != agent.id]:
        return f"it is pinned to {quote(pinned[0])}", seconds, number, seats[0]
    if seats[0].hold and seats[0].hold not in holds:
        return f"it needs the agent of the hold {quote(seats[0].hold)}", seconds, number, seats[0]
    return "" if seats[0].hold else _objection_to_seat(seats[0], agent), seconds, number, seats[0]


def _objection_to_hold(hold: Hold, agent: Agent) -> str:
    objection = _objection_to_seat(hold, agent)
    if not objection and amount_of(hold) > capacity_of(agent):
        objection = f"it takes {amount_of(hold)} places, and the robot has {capacity_of(agent)}"
    return objection and f"{quote(hold.id)}: {objection}"


def _objection_to_seat(demand: Role | Hold, agent: Agent) -> str:
    if agent.id in demand.barred_agents:
        return "the robot is barred from it"
    if demand.agent:
        return "" if demand.agent == agent.id else f"it is for {quote(demand.agent)}"
    return "" if has_skill(agent, demand.skill) else f"the robot lacks the skill {quote(demand.skill)}"


def has_skill(agent: Agent, skill: str) -> bool:
    """At some time."""
    return skill in agent.skills or any(each.skill == skill for each in agent.certificates)
