"""Writes what was measured in a log as a scenario."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from cotakt.v1 import Agent, DispatchRule, Distribution, JobKind, Mode, Scenario, Step, Team
from cotakt_scheduler.formats.case_logs.log import CaseLog, Floats, off_clock
from cotakt_scheduler.support.wording import counted
from cotakt_scheduler.twin import arrivals, distributions, rosters
from cotakt_scheduler.twin.distributions import rounded
from cotakt_scheduler.twin.evidence import Evidence
from cotakt_scheduler.twin.pathways import Pathway
from cotakt_scheduler.twin.roles import NEARLY_ALWAYS
from cotakt_scheduler.twin.seats import Seat, Skills, crews_by, modes_of, seats_of
from cotakt_scheduler.twin.traces import DAY, HOUR, REST, WEEK, id_of, unused
from cotakt_sim.scenarios.routes import Routes

MEASURED_DAYS, LONGEST_WARM_UP = 28, 84
FEW_TASKS = 8  # A step with fewer takes its times from its activity in all kinds of case.
SLIGHT_WAIT, SLIGHT_RARE_WAIT = 0.01, 0.04  # As shares of the time in the system.
FIRST_COME = DispatchRule(
    priority=DispatchRule.LONGEST_WAITING, crew=DispatchRule.LONGEST_FREE, way=DispatchRule.QUICKEST, margin=0
)


class Draft(NamedTuple):
    scenario: Scenario
    team_roles: dict[str, int]  # The index of each team's role.
    remarks: dict[tuple[str, ...], str]  # What each entry rests on, by its path of ids.


def draft_of(evidence: Evidence, log: CaseLog, start: float) -> Draft:
    """The scenario begins on the first Monday from `start`."""
    return _Builder(evidence, log).draft(math.ceil((start + 3 * DAY) / WEEK) * WEEK - 3 * DAY)


def wait_of(tasks: pd.DataFrame, usual_stay: float) -> Distribution | None:
    """That part of the tasks' waits which needs nobody, unless it is slight.

    One that few tasks have must be the longer, since each task that a log lacks makes someone look idle.
    """
    waits = tasks["unexplained"][~tasks["again"]].to_numpy()
    least = (SLIGHT_WAIT if (waits > 0).sum() > 0.25 * len(waits) else SLIGHT_RARE_WAIT) * usual_stay
    if len(waits) < 3 or waits.mean() <= max(5, least):
        return None
    return distributions.fitted_roughly(waits, SLIGHT_RARE_WAIT * usual_stay)


class _Kept(NamedTuple):
    seat: Seat
    hold: str  # Empty if the pathway allows no hold, so that each step takes the equipment anew.


class _Builder:
    def __init__(self, evidence: Evidence, log: CaseLog) -> None:
        self._evidence, self._log, self._roles = evidence, log, evidence.staffing.roles
        self._skills, self._scenario = (
            Skills(self._roles, is_booked=log.is_booked),
            Scenario(plain=True, rule=FIRST_COME),
        )
        self._team_roles: dict[str, int] = {}
        self._agents: dict[int, str] = {}  # The scenario's id for each piece of equipment.
        self._setters: dict[int, str] = {}  # The skill, by the role of the equipment.
        self._remarks: dict[tuple[str, ...], str] = {}
        self._hours = [] if evidence.rosters or log.is_booked else rosters.opening_hours(evidence.tasks)

    def draft(self, start: float) -> Draft:
        scenario, evidence = self._scenario, self._evidence
        scenario.name = f"Model of {self._log.name}"
        scenario.site.start_time.FromSeconds(int(off_clock([start], self._log.time_zone)[0]))
        scenario.site.time_zone = self._log.time_zone
        scenario.site.objective.tardiness, scenario.site.objective.flow_time = 1, 0.1
        warm_up = min(LONGEST_WARM_UP, math.ceil(evidence.traces.usual_length / DAY))
        scenario.days = warm_up + MEASURED_DAYS
        scenario.measuring.warm_up.FromSeconds(warm_up * DAY)
        scenario.jobs.extend(map(self._kind, evidence.pathways))
        for number, each in evidence.changeovers.items():
            if each.setters:
                self._setters[number] = self._skills.named(each.setters, "setting")
        for number, role in sorted(enumerate(self._roles), key=lambda each: (each[1].kind, each[1].id)):
            if self._skills.of(number):
                (self._add_people if role.kind == Agent.HUMAN else self._add_equipment)(number)
        if self._log.is_booked:
            self._add_lists()
        return Draft(scenario, self._team_roles, self._remarks)

    def _kind(self, pathway: Pathway) -> JobKind:
        evidence, kind = self._evidence, JobKind()
        kind.CopyFrom(pathway.kind)
        cases, tasks = (each[each["kind"] == kind.id] for each in (evidence.cases, evidence.tasks))
        self._remarks["jobs", kind.id] = counted(len(cases), "case")
        if not self._log.is_booked:
            kind.arrivals.extend(arrivals.fitted_arrivals(cases["arrival"].to_numpy(), evidence.days))
        if len(weights := tasks["weight"].dropna()) and weights.median() > 0:
            kind.weight = weights.median()
        held = self._add_holds(kind, tasks)
        stay, due = (cases["end"] - cases["arrival"]).mean(), _due_times(tasks)
        for step in (step for step in kind.steps if not step.modes):
            own = tasks[tasks["step"] == step.id]
            if (activity := own["activity"].iloc[0]) != step.id:
                step.type = activity
            self._add_modes(step, own, held.get(step.id, []), is_parallel=pathway.is_parallel)
            if own["changes_over"].any():  # Equipment changes over between types.
                step.type = kind.id
            if wait := wait_of(own, stay):
                step.wait.CopyFrom(wait)
            if step.id in due:
                step.due.CopyFrom(rounded(due[step.id]))
            self._remarks["jobs", kind.id, step.id] = counted(len(own), "task")
        return kind

    def _add_holds(self, kind: JobKind, tasks: pd.DataFrame) -> dict[str, list[_Kept]]:
        """Returns what each step uses of that which its case keeps."""
        uses, kept = self._evidence.staffing.uses, dict[str, list[_Kept]]()
        uses, routes = uses[(uses["keeping"] >= 0) & uses["task"].isin(tasks.index)], Routes(kind)
        for number, own in uses.groupby("keeping"):
            steps, keeping = tasks["step"][own["task"]], self._evidence.staffing.keepings[number]
            first, last = (steps[tasks["activity"] == each].mode().get(0, "") for each in keeping[1:])
            usual = steps.value_counts() / tasks["step"].value_counts()
            for seat in seats_of(crews_by(own.drop_duplicates(["case", "who"]), "case"), self._roles):
                name = ""
                if _can_hold(routes, first, last):
                    resource = self._resource(seat)
                    skill = None if resource else self._skills.named(seat, keeping.first)
                    name = unused(resource or skill or "", (hold.id for hold in kind.holds))
                    kind.holds.add(id=name, skill=skill, resource=resource, first=first, last=last)
                for step in usual.index[usual >= 0.5] if not (name and resource) else ():
                    kept.setdefault(step, []).append(_Kept(seat, name))
        return kept

    def _resource(self, seat: Seat) -> str | None:
        """Equipment with one name that serves several cases at once is a resource."""
        role, resources = self._roles[min(seat)], self._scenario.site.resources
        if len(seat) > 1 or role.kind != Agent.EQUIPMENT or role.members[1:] or role.at_once == 1:
            return None
        if all(each.id != role.id for each in resources):
            resources.add(id=role.id, capacity=role.at_once)
        return role.id

    def _add_modes(self, step: Step, tasks: pd.DataFrame, kept: list[_Kept], *, is_parallel: bool) -> None:
        every, samples = self._evidence.tasks, []
        for seats, own in modes_of(tasks["roles"], self._roles):
            worked = tasks["worked"][own].dropna()
            if len(tasks) < FEW_TASKS or worked.empty:
                alike = every["worked"][every["activity"] == tasks["activity"].iloc[0]].dropna()
                worked = alike if len(worked) < 3 or alike.std() < 0.5 * alike.mean() else worked
            mode = step.modes.add()
            for seat, count in Counter([*seats, *(each.seat for each in kept if not each.hold)]).items():
                if resource := self._resource(seat):
                    mode.resources[resource] = count
                else:
                    skill = self._skills.named(seat, step.type or step.id)
                    mode.crew.add(skill=skill, count=count if count > 1 else None)
            # A held agent does one task at a time, which would stop steps from running side by side.
            for each in kept if not (is_parallel and seats) else ():
                if each.hold:
                    mode.crew.add(hold=each.hold)
            samples.append(worked.to_numpy())
            step.pausable |= bool(tasks["paused"].any() or worked.mean() > self._longest_stretch(seats) / 2)
            # Only a task that may pause begins when too little of the shift is left for it.
            step.pausable |= any(self._stays_on(role) for seat in seats for role in seat)
        _set_times(step, samples)

    def _stays_on(self, role: int) -> bool:
        return any(each.stays_on and each.places for each in self._evidence.rosters.get(role, ()))

    def _longest_stretch(self, seats: list[Seat]) -> float:
        """That for which the crew can work without a pause."""
        shifts = self._evidence.rosters
        lengths = [
            max(end - start for each in shifts[role] if each.places for start, end in each.stretches)
            for seat in seats
            for role in seat & shifts.keys()
        ]
        return min(lengths, default=4 * HOUR if self._hours else math.inf)

    def _add_people(self, number: int) -> None:
        role, patterns = self._roles[number], self._scenario.site.shift_patterns
        shifts = self._evidence.rosters[number]
        places = [(index, hours, each) for index, hours in enumerate(shifts) for each in hours.places]
        for index, hours, own in sorted(places, key=lambda each: each[1].start):
            shift = hours.on(own.days)
            pattern = next((each for each in patterns if list(each.shifts) == [shift]), None)
            name = _shift_name(hours, own.days)
            if not pattern and any(each.id == name for each in patterns):
                name = id_of(f"{name} {shift.start} {shift.end}".replace(":", ""))
            pattern = pattern or patterns.add(id=unused(name, (each.id for each in patterns)), shifts=[shift])
            team = self._team(
                number,
                f"{role.id}-{_shift_name(hours, own.days)}" if places[1:] else role.id,
                own.number * role.at_once,
            )
            team.each.shift_pattern = pattern.id
            team.each.duration_factors.update(self._evidence.paces.get((number, index), {}))
            if self._stays_on(number):
                team.people.stay_on.FromSeconds(REST)
            if own.absence:
                team.people.absence = own.absence
            self._remarks["teams", team.id] = counted(hours.stints, "shift")

    def _add_equipment(self, number: int) -> None:
        role, evidence = self._roles[number], self._evidence
        uses = evidence.staffing.uses
        uses = uses[(uses["role"] == number) & evidence.period.has(uses["start"])]
        # Units that replaced each other count once.
        in_use = uses.groupby(uses["start"] // (2 * WEEK))["who"].nunique()
        count = int(in_use.quantile(0.8, "higher")) if len(uses) else 1
        team = self._team(number, role.id, count * role.at_once)
        if changeover := evidence.changeovers.get(number):
            team.each.changeover.CopyFrom(rounded(changeover.seconds))
            team.each.setter = self._setters.get(number, "")
        if role.at_once == 1:
            busiest = sorted(
                uses["who"].value_counts().index[:count], key=evidence.traces.performers.__getitem__
            )
            self._agents |= {who: f"{team.id}-{place}" for place, who in enumerate(busiest, 1)}
        if self._hours:
            if not self._scenario.site.shift_patterns:
                self._scenario.site.shift_patterns.add(id="open", shifts=self._hours)
            team.each.shift_pattern = "open"
        self._remarks["teams", team.id] = counted(len(uses), "task")

    def _team(self, number: int, name: str, count: int) -> Team:
        each = Agent(kind=self._roles[number].kind, skills=self._skills.of(number))  # type: ignore[arg-type]
        teams = self._scenario.teams
        team = teams.add(id=unused(name, (team.id for team in teams)), count=count, each=each)
        if number in self._evidence.turnovers:
            team.turnover.CopyFrom(distributions.fitted_roughly(self._evidence.turnovers[number]))
        self._team_roles[team.id] = number
        return team

    def _add_lists(self) -> None:
        """One for each room, if nearly every case has a room. Otherwise one in all."""
        evidence, uses = self._evidence, self._evidence.staffing.uses
        rooms = uses[uses["who"].isin(self._agents)].drop_duplicates("case").set_index("case")
        cases = evidence.cases.join(rooms[["who", "role"]])
        if cases["who"].notna().mean() < NEARLY_ALWAYS:
            cases["who"] = np.nan
        for who, own in cases.groupby("who", dropna=False):
            name = "bookings" if np.isnan(who) else id_of(evidence.traces.performers[int(who)].name)
            made = arrivals.booked_list(
                unused(name, (each.id for each in self._scenario.lists)), own, evidence.days
            )
            if not np.isnan(who):
                made.agents.update(
                    dict.fromkeys(self._skills.of(int(own["role"].iloc[0])), self._agents[int(who)])
                )
            if made.plans:
                self._scenario.lists.append(made)
                self._remarks["lists", made.id] = counted(len(own), "case")
        booked = {each.job for made in self._scenario.lists for plan in made.plans for each in plan.bookings}
        kinds = [kind for kind in self._scenario.jobs if kind.id in booked]
        self._scenario.ClearField("jobs")
        self._scenario.jobs.extend(kinds)


def _set_times(step: Step, samples: list[Floats]) -> None:
    """A lognormal is written as the modes' medians and a `spread`, so that one number sets its length."""
    time, modes = distributions.fitted(samples[0]), list[Mode](step.modes)
    is_plain = not (time.shape or time.quantiles or time.HasField("share"))
    if is_plain and time.deviation.seconds:
        step.spread = round(distributions.lognormal_spread(time.mean.seconds, time.deviation.seconds), 2)
    for mode, sample in zip(modes, samples, strict=True):
        mode.duration.CopyFrom(rounded(np.nan_to_num(sample.mean()) * math.exp(-(step.spread**2) / 2)))
    if not is_plain and modes[0].duration.seconds:
        step.time.CopyFrom(time)


def _can_hold(routes: Routes, first: str, last: str) -> bool:
    """Whether every job has the first step once, and later the last."""
    if first not in routes.index or last not in routes.index:
        return False
    one, other = routes.index[first], routes.index[last]
    is_sure = all(
        not routes.is_optional(each) and routes.end not in routes.from_the_start({each})
        for each in (one, other)
    )
    is_once = all(each not in routes.reached(routes.next_steps(each)) for each in (one, other))
    return one < other and is_sure and is_once and other in routes.reached({one})


def _due_times(tasks: pd.DataFrame) -> dict[str, float]:
    """A due time that all of a case's rows repeat is that of its last step."""
    allowed = tasks["due"] - tasks["arrival"]
    if (tasks.groupby("case")["due"].nunique() == 1).all() and allowed.notna().mean() > NEARLY_ALWAYS:
        allowed = allowed.where(~tasks.duplicated("case", keep="last"))
    by_step = allowed[allowed > 0].groupby(tasks["step"]).agg(["median", "size"])
    return dict(by_step["median"][by_step["size"] >= 0.3 * tasks["step"].value_counts()[by_step.index]])


def _shift_name(hours: rosters.Hours, days: tuple[int, ...]) -> str:
    start, length = hours.start / HOUR, (hours.end - hours.start) / HOUR
    name = (
        "night"
        if start >= 17 or start < 3
        else "late"
        if start >= 11.5
        else "middle"
        if start >= 10
        else "day"
    )
    name = "early" if name == "day" and start < 7.6 and length < 10 else name
    return f"weekend-{name}" if min(days) > 5 else name
