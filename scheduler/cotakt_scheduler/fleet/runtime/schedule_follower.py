"""What an agent does while it has the service's schedule."""

from typing import NamedTuple

from cotakt.v1 import PlannedTask
from cotakt_scheduler.fleet.runtime.body import Job, Sensed
from cotakt_scheduler.fleet.runtime.rules import Crew, Rules


class Intent(NamedTuple):
    place: str | None = None
    job: Job | None = None  # One that it may stand ready for.
    crew: Crew | None = None  # Set once they all stand ready.


class ScheduleFollower:
    """Picks the agent's next task from one version of the schedule."""

    def __init__(self) -> None:
        self._missing: set[str] = set()  # Tasks that were not at their places: others may have taken them.

    def intend(self, sensed: Sensed, rules: Rules) -> Intent:
        jobs, me = {job.task.id: job for job in sensed.jobs}, rules.floor.me.id
        self._missing -= jobs.keys()
        for name, planned in rules.knowledge.planned.items():
            work = planned.assignment
            # Work with no place has nowhere to be claimed, and must not hold up what follows it.
            is_mine = planned.state == PlannedTask.PLANNED and me in work.agents and planned.location
            if not is_mine or name in self._missing or rules.knowledge.is_closed(name):
                continue
            if rules.now < work.start_time.seconds or planned.location not in sensed.places:
                return Intent(planned.location)
            if name in jobs:
                return _attend(planned, jobs[name], rules)
            self._missing.add(name)
        return Intent()


def _attend(planned: PlannedTask, job: Job, rules: Rules) -> Intent:
    work = planned.assignment
    crew = next((each for each in rules.crews(job, work.agents, work.agents) if each.mode == work.mode), None)
    if crew is None or not rules.is_due(job):
        return Intent(planned.location)
    return Intent(planned.location, job, crew if set(crew.agents) <= set(job.ready) else None)
