"""What the learned bidder knows of a job and a robot. All of it comes from the problem: no kind is built in.

Times are given relative to the site's usual job, so that one network suits short trips and long ones.
"""

import math
from statistics import fmean
from typing import NamedTuple

from cotakt_models.defaults import capacity_of
from cotakt_models.fleet.bidding import View
from cotakt_models.fleet.jobs import Job, has_skill
from cotakt_models.fleet.routes import Insertion, Router

TERMS = ("cost", "delay", "busy", "later_free", "coverage", "usual_job")
FEATURES = (
    *("cost", "delay", "busy", "reach", "slack", "until_release", "backlog", "stops", "battery", "charges"),
    *("capacity", "speed", "scarcity", "job_scarcity", "demand", "coverage", "near_drop", "company"),
    "is_owner",
)
LATELY = 60  # Seconds. A peer that was heard within them is probably in range.
_REMEMBERED = 24  # Jobs.


class Call(NamedTuple):
    """A job that a robot has heard of."""

    time: float
    origin: str
    share: float  # The part of such work that falls to this robot, by speed, among those with the skill.
    seconds: float  # Its work and loaded travel, for this robot.


class Description(NamedTuple):
    terms: list[float]  # In seconds, as `TERMS`. A price is a weighted sum of them.
    features: list[float]  # As `FEATURES`. They set the weights.


class Demand:
    """The latest jobs, as a forecast of where and how much one robot will be needed."""

    def __init__(self, router: Router, earlier: "Demand | None" = None) -> None:
        self.router = router
        self.calls: dict[str, Call] = earlier.calls if earlier else {}
        fleet = [each for each in router.definition.agents if each.kind == router.agent.kind]
        self._fleet, self._skilled = fleet, dict[str, dict[str, float]]()
        self.robots, self.speed = len(fleet), (router.agent.speed or 1) / fmean(a.speed or 1 for a in fleet)
        self.usual_job, self.scarcity, self.origins = 1.0, 1.0, list[str]()
        self._sum_up()

    def skilled(self, skill: str) -> dict[str, float]:
        """The speeds of the robots that have the skill, by id."""
        if skill not in self._skilled:
            self._skilled[skill] = {
                a.id: a.speed or 1 for a in self._fleet if not skill or has_skill(a, skill)
            }
        return self._skilled[skill]

    def share(self, skill: str) -> float:
        speeds = self.skilled(skill)
        return speeds.get(self.router.agent.id, 0) / (sum(speeds.values()) or 1)

    def note(self, job: Job, now: float) -> None:
        if job.id in self.calls or not job.tasks:
            return
        own = self.router.steps(job)
        steps = [*own.by_task.values()]
        travel = self.router.travel(steps[0].location, steps[-1].location)
        seconds = sum(each.seconds for each in steps) + (travel if travel < math.inf else 0)
        call = Call(now, steps[0].location, 0.0 if own.objection else self.share(own.skill), seconds)
        self.calls = dict([*self.calls.items()][1 - _REMEMBERED :]) | {job.id: call}
        self._sum_up()

    def _sum_up(self) -> None:
        calls = self.calls.values()
        self.usual_job = max(1.0, self.speed * sum([each.seconds for each in calls]) / max(1, len(calls)))
        self.scarcity = (1 + self.robots * sum([each.share for each in calls])) / (1 + len(calls))
        self.origins = [each.origin for each in calls if each.share]

    def utilisation(self, now: float) -> float:
        """The share of its time that this robot's part of the work would take, without empty travel."""
        calls = self.calls.values()
        span = now - min([each.time for each in calls], default=now) + 2 * self.usual_job
        return sum([each.share * each.seconds for each in calls]) / span

    def distance(self, place: str) -> float:
        """The mean seconds from there to the jobs that the robot could do."""
        travel, far = self.router.travel, 10 * self.usual_job
        total = sum([travel(place, origin) for origin in self.origins])
        return min(far, total / (len(self.origins) + 1))


def described(view: View, job: Job, found: Insertion, demand: Demand) -> Description:
    router, now, usual, own = view.router, view.now, demand.usual_job, view.router.steps(job)
    head, tail = own.by_task[job.tasks[0].id], own.by_task[job.tasks[-1].id]
    end, without = found.end, found.without
    busy, distance = end.busy - without.busy, demand.distance(without.location)
    coverage = 0.0 if end.location == without.location else demand.distance(end.location) - distance
    skilled, log = demand.skilled(own.skill), math.log1p
    company = sum([name in skilled and now - at <= LATELY for name, at in view.heard.items()])
    features = [
        log(max(0.0, found.cost) / usual) - 1,
        log(max(0.0, found.delay) / usual),
        log(max(0.0, busy) / usual) - 0.7,
        log(max(0.0, found.first.start - max(now, head.release)) / usual) - 0.5,
        math.tanh((tail.due - found.last.time) / usual / 2),
        log(max(0.0, head.release - now) / usual),
        log(max(0.0, without.time - now) / usual) - 0.7,
        log(len(found.stops) - len(job.tasks)) - 1,
        2 * end.battery / router.full - 1 if router.full else 1.0,
        float(bool(found.first.charge or found.last.charge)),
        log(min(8, capacity_of(router.agent))) - 1,
        2 * math.log(demand.speed),
        math.log(demand.scarcity) * 2,
        log(demand.share(own.skill) * demand.robots) - 1,
        2 * min(2.0, demand.utilisation(now)) - 1,
        2 * distance / usual - 1,
        log(min(10.0, router.travel(without.location, tail.location) / usual)) - 0.4,
        2 * company / max(1, len(skilled) - 1) - 1,
        float(len(found.stops) == len(view.stops)),
    ]
    return Description([found.cost, found.delay, busy, end.time - without.time, coverage, usual], features)
