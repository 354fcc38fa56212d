"""What agents have done between their tasks, by reports or else by the plan."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

from cotakt.v1 import Activity
from cotakt_models.indexed import Placement, PlannedActivity
from cotakt_scheduler.sites.battery_levels import BatteryHistory
from cotakt_scheduler.sites.config import SiteConfig
from cotakt_scheduler.sites.events.activity_reports import POSITION, AgentReports, BegunActivity
from cotakt_scheduler.sites.events.assumptions import Assumptions
from cotakt_scheduler.sites.events.index import AGENT, RESOURCE
from cotakt_scheduler.sites.events.outages import Outages
from cotakt_scheduler.sites.events.task_state import TaskStage, TaskState
from cotakt_scheduler.sites.events.work_log import Visit, WorkLog
from cotakt_scheduler.sites.plans import PublishedPlan

_NO_REPORTS = AgentReports()


class AgentHistory(NamedTuple):
    """Parts of a site's state, which must not change while it is in use. `task` is as `SiteState.task`."""

    config: SiteConfig
    plan: PublishedPlan
    log: WorkLog
    reports: Mapping[str, AgentReports]
    assumptions: Assumptions
    outages: Outages
    task: Callable[[str], TaskState | None]

    def until(self, now: int) -> Self:
        """With the plan's activities whose time has come, and that nothing reported speaks against."""
        due = sorted(self._due(now)) if self.config.has_activities else ()
        return self._replace(assumptions=self.assumptions.until(now, due))

    def activities(self, now: int, soon: int) -> dict[str, list[BegunActivity]]:
        """By agent that has any, in order and with their ends. One that is overdue ends `soon`."""
        agents = sorted({*self.assumptions.activities, *self.reports} & self.config.agents.keys())
        return {name: own for name in agents if (own := self._activities_of(name, now, soon))}

    def battery(self, agent: str, activities: Iterable[BegunActivity] = ()) -> BatteryHistory:
        stored, reading = self.assumptions.levels.get(agent), self.reports.get(agent, _NO_REPORTS).reading
        return BatteryHistory.of(self.config, agent, stored, reading, self.log, activities)

    def summed_up(self, now: int) -> Assumptions:
        """With later levels for the batteries whose histories have grown long."""
        batteries = {
            name: self.battery(name, self._activities_of(name, now, now)) for name in self.config.with_battery
        }
        levels = {name: level for name, each in batteries.items() if (level := each.summed_up())}
        return self.assumptions.with_levels(levels)

    def _activities_of(self, agent: str, now: int, soon: int) -> list[BegunActivity]:
        reported, assumed = (
            self.reports.get(agent, _NO_REPORTS).activities,
            self.assumptions.activities.get(agent, ()),
        )
        assumed = tuple(each for each in assumed if not _is_reported(each, reported))
        found = sorted([*filter(None, map(self._before_outages, assumed)), *reported])
        for index, each in enumerate(found):
            later: list[Visit | BegunActivity] = [
                *self.log.since(agent, each.start)[:2],
                *found[index + 1 : index + 2],
            ]
            following = min([other.start for other in later if other.start >= each.start], default=math.inf)
            end = each.end if each.end < math.inf else self._expected_end(each, following, now, soon)
            found[index] = self._located(each._replace(end=max(each.start, min(end, following))))
        return found

    def _expected_end(self, activity: BegunActivity, following: float, now: int, soon: int) -> float:
        """Of one whose end is not reported. `following` is when its agent began something else."""
        if following < math.inf:
            return activity.expected_end or following
        end = activity.expected_end or activity.start + self._planned_length(activity)
        return end if end > now else soon

    def _due(self, now: int) -> Iterator[BegunActivity]:
        places = [*self.plan.placements.items(), *self.plan.remainders.items()]
        overdue: dict[str, int] = {}  # By agent, the start of its first task that should have begun.
        for name, place in [each for each in places if each[1].start < now]:
            if (task := self.task(name)) and task.stage is TaskStage.WAITING:
                overdue |= {agent: min(place.start, overdue.get(agent, now)) for agent in place.agents}
        for name, place in places:
            for each in place.activities:
                if each.start >= now:
                    break
                if each.kind == Activity.PART or each.start < self.plan.summary.plan_time.seconds:
                    continue
                is_next = all(overdue.get(agent, now) > each.start for agent in each.agents)
                if is_next and (task := self.task(name)) and self._may_have_begun(each, task):
                    about = name, each.resource, self._destination(each, place, task), task.task.type
                    yield BegunActivity(each.start, each.end, _kind(each), each.agents, *about)

    def _may_have_begun(self, planned: PlannedActivity, task: TaskState) -> bool:
        reported = self.reports.get(planned.agents[0], _NO_REPORTS).activities
        telling = (planned.kind,) if planned.kind == Activity.SETUP else (planned.kind, POSITION)
        if any(each.kind in telling for each in reported):
            return False
        if task.attempt and task.attempt.start <= planned.start and not task.is_divisible:
            return False
        visits = (visit for agent in planned.agents for visit in self.log.since(agent, planned.start + 1)[:1])
        return not any(visit.start <= planned.start < visit.end for visit in visits)

    def _destination(self, planned: PlannedActivity, place: Placement, task: TaskState) -> str:
        """Where a planned activity leaves its agent."""
        if planned.kind != Activity.RIDE:
            return task.task.location if planned.kind == Activity.SETUP else ""
        later = [each for each in place.activities if each.start > planned.start]
        charges = [each for each in later if each.kind == Activity.CHARGE and each.agents == planned.agents]
        charger = self.config.resources.get(charges[0].resource) if charges else None
        return self._stop(planned.agents[0], planned.resource, (charger or task.task).location)

    def _stop(self, agent: str, lift: str, destination: str) -> str:
        """The stop of a lift that is nearest to a destination."""
        config = self.config
        stops = [stop for each in config.definition.lifts if each.resource == lift for stop in each.stops]
        if agent not in config.agents or destination not in config.locations:
            return ""
        return min(
            stops, key=lambda stop: config.timing.travel(config.agents[agent], stop, destination), default=""
        )

    def _located(self, activity: BegunActivity) -> BegunActivity:
        """With the place and the type that a report may leave to its task or its charger."""
        if activity.kind == Activity.CHARGE:
            charger = self.config.resources.get(activity.resource)
            return activity._replace(location=charger.location if charger else "")
        if activity.location or activity.type or not (task := self.task(activity.task)):
            return activity
        location = task.task.location
        if activity.kind == Activity.RIDE:
            location = self._stop(activity.agents[0], activity.resource, location)
        return activity._replace(location=location, type=task.task.type)

    def _planned_length(self, activity: BegunActivity) -> int:
        entry = self.plan.by_id.get(activity.task)
        entries = [entry] if entry else self.plan.select_agent(activity.agents[0])
        for each in (each for own in entries for each in (*own.under_way, *own.assignment.activities)):
            if each.kind == activity.kind and each.agents[0] == activity.agents[0]:
                return each.end_time.seconds - each.start_time.seconds
        return 0

    def _before_outages(self, assumed: BegunActivity) -> BegunActivity | None:
        """An outage cuts a charge short, and anything else then has to be done again."""
        for subject in [(RESOURCE, assumed.resource), *((AGENT, name) for name in assumed.agents)]:
            spans = self.outages.get(subject, ())
            if stops := [span for span in spans if span[0] < assumed.end and span[1] > assumed.start]:
                if assumed.kind != Activity.CHARGE or stops[0][0] <= assumed.start:
                    return None
                assumed = assumed._replace(end=stops[0][0])
        return assumed


def _is_reported(assumed: BegunActivity, reported: Sequence[BegunActivity]) -> bool:
    """Whether a report takes its place."""
    return any(
        each.kind == assumed.kind and (each.task == assumed.task or each.start < assumed.end)
        for each in reported
    )


def _kind(planned: PlannedActivity) -> Activity.Kind:
    return planned.message().kind
