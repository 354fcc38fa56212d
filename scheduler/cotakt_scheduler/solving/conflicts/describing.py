"""Puts a case into the user's own ids and words."""

from zoneinfo import ZoneInfo

from cotakt.v1 import Conflict, Link, Rule, TimeWindow
from cotakt_models.instance import NEVER
from cotakt_models.timing.durations import seconds_up
from cotakt_scheduler.solving.conflicts.cases import Case, Whole
from cotakt_scheduler.solving.cpsat.ways import ModeOption
from cotakt_scheduler.support.wording import length, listed, local_time

# What the summary spells out. `Conflict.tasks` and `Conflict.demands` are always complete.
TASKS_TOLD, DEMANDS_TOLD, WINDOWS_TOLD = 6, 10, 2

# A sentence and the field that states the demand.
Told = tuple[str, str]


class Describer:
    def __init__(self, whole: Whole, case: Case) -> None:
        self._whole, self._problem, self._case = whole, whole.problem, case
        self._zone = ZoneInfo(whole.problem.time_zone or "UTC")
        self._started = [task for task in case.tasks if whole.instance.tasks[task].started]
        self._first = max(0, int(whole.instance.tasks["release"][list(case.tasks)].min()))

    def conflict(self, shortfall: int | None) -> Conflict:
        conflict = Conflict(tasks=[self._problem.tasks[task].id for task in self._case.tasks])
        demands = [(Rule.RULE_PROGRESS, task) for task in self._started] + list(
            self._whole.demands(self._case)
        )
        for rule, subject in demands or [(Rule.RULE_CREW, task) for task in self._case.tasks]:
            sentence, field = getattr(self, Rule.Name(rule).removeprefix("RULE").lower())(subject)
            conflict.demands.add(rule=rule, description=sentence, field=field)
        if shortfall:
            conflict.shortfall.seconds = shortfall
        conflict.description = " ".join(self._summary(conflict))
        return conflict

    def _summary(self, conflict: Conflict) -> list[str]:
        names, demands = conflict.tasks[:], conflict.demands
        sentences = [f"{listed(names)} cannot be planned{' together' if len(names) > 1 else ''}."]
        unstarted = [task for task in self._case.tasks if task not in self._started]
        if 0 < len(unstarted) <= TASKS_TOLD:
            sentences.append(f"{listed([self._time_needed(task) for task in unstarted])}.")
        # Where the list is cut short, the scarce agent or resource says more than one more deadline.
        told = sorted(
            demands, key=lambda d: len(demands) > DEMANDS_TOLD and d.field.startswith(("tasks", "links"))
        )
        sentences += [demand.description for demand in told[:DEMANDS_TOLD]]
        if len(demands) > DEMANDS_TOLD:
            sentences.append(
                f"The other demands ({len(demands) - DEMANDS_TOLD}) are listed with the conflict."
            )
        if conflict.HasField("shortfall"):
            short = length(conflict.shortfall.seconds)
            sentences.append(f"With the plan starting at {self._time(0)}, that is {short} short.")
        return sentences

    def _time_needed(self, task: int) -> str:
        ways = self._whole.catalog.ways(task)
        shortest, longest = min(way.shortest for way in ways), max(way.longest for way in ways)
        told = f"{self._problem.tasks[task].id} takes {'at least ' * (shortest < longest)}{length(shortest)}"
        needed = set.intersection(*(_indispensable(way) for way in ways))
        names = [self._problem.agents[agent].id for agent in sorted(needed)]
        return f"{told} (needing {listed(names)})" if names else told

    def _time(self, time: int) -> str:
        return local_time(self._whole.instance.origin + int(time), self._zone)

    def _on_task(self, task: int, fact: str, field: str) -> Told:
        return f"{self._problem.tasks[task].id} {fact}.", f"tasks[{task}].{field}"

    def _on_agent(self, agent: int, fact: str, field: str) -> Told:
        return f"{self._problem.agents[agent].id} {fact}.", f"agents[{agent}].{field}".rstrip(".")

    def _closed(self, calendar: int) -> str:
        """The first times outside the calendar, from when the case could begin."""
        closed = self._whole.catalog.closed_between(calendar, self._first, NEVER)
        told = [
            f"from {self._time(first)} {'on' if last == NEVER else f'to {self._time(last)}'}"
            for first, last in closed[:WINDOWS_TOLD]
        ]
        return listed(told + ["at later times"] * (len(closed) > WINDOWS_TOLD) or ["at times"])

    def _is_during_case(self, window: TimeWindow) -> bool:
        instance = self._whole.instance
        last = int(instance.tasks["deadline"][list(self._case.tasks)].max())
        start, end = (stamp.seconds - instance.origin for stamp in (window.start_time, window.end_time))
        return start < last < NEVER and end > self._first

    # One method for each rule, named after it.

    def _progress(self, task: int) -> Told:
        start = int(self._whole.instance.tasks[task].release)
        end = start + self._whole.catalog.ways(task)[0].shortest
        return self._on_task(task, f"started at {self._time(start)}, to end at {self._time(end)}", "progress")

    def _crew(self, task: int) -> Told:
        return self._on_task(task, "needs a crew that cannot be found", "modes")

    def _release(self, task: int) -> Told:
        return self._on_task(
            task, f"may not start before {self._time(self._whole.release(task))}", "release_time"
        )

    def _deadline(self, task: int) -> Told:
        return self._on_task(
            task, f"must end by {self._time(self._whole.instance.tasks[task].deadline)}", "deadline"
        )

    def _pinned_start(self, task: int) -> Told:
        pin = self._time(self._whole.instance.tasks[task].latest_start)
        return self._on_task(task, f"is pinned to start at {pin}", "pinned_start_time")

    def _pinned_agents(self, task: int) -> Told:
        return self._on_task(
            task, f"is pinned to {listed(self._problem.tasks[task].pinned_agents[:])}", "pinned_agents"
        )

    def _min_gap(self, index: int) -> Told:
        link = self._problem.links[index]
        gap = seconds_up(link.min_gap)
        when = f"until {length(gap)} after" if gap else "before"
        return f"{link.after} may not start {when} {_anchor(link)}.", f"links[{index}]"

    def _max_gap(self, index: int) -> Told:
        link = self._problem.links[index]
        when = f"at most {length(link.max_gap.seconds)} after" if link.max_gap.seconds else "as soon as"
        return f"{link.after} must start {when} {_anchor(link)}.", f"links[{index}].max_gap"

    def _linked_crews(self, index: int) -> Told:
        link = self._problem.links[index]
        need = "an agent in common" if link.crews == Link.SAME else "different agents"
        return f"{link.before} and {link.after} need {need}.", f"links[{index}].crews"

    def _agent(self, agent: int) -> Told:
        stated, row = self._problem.agents[agent], self._whole.instance.agents[agent]
        changes_over = row.changeover or row.changeovers_from < row.changeovers_to
        setups = ["travel"] * bool(stated.speed and self._problem.locations) + ["changeover"] * bool(
            changes_over
        )
        fact = "does one task at a time" + (f", with {listed(setups)} between" if setups else "")
        if row.ready > self._first:
            fact += f", and is busy until {self._time(row.ready)}"
        return self._on_agent(agent, fact, "")

    def _availability(self, agent: int) -> Told:
        stated = self._problem.agents[agent]
        hours = [name for name in ("availability", "shift_pattern") if getattr(stated, name)]
        field = "absences" if not hours or any(map(self._is_during_case, stated.absences)) else hours[0]
        return self._on_agent(
            agent, f"is off {self._closed(self._whole.catalog.agent_calendars[agent])}", field
        )

    def _certificate(self, agent: int) -> Told:
        tasks = [self._problem.tasks[task] for task in self._case.tasks]
        needed = {role.skill for task in tasks for mode in task.modes for role in mode.crew}
        periods = [
            " ".join(
                [f"for {held.skill} only"]
                + [f"from {local_time(held.start_time.seconds, self._zone)}"] * held.HasField("start_time")
                + [f"until {local_time(held.end_time.seconds, self._zone)}"] * held.HasField("end_time")
            )
            for held in self._problem.agents[agent].certificates
            if held.skill in needed
        ]
        return self._on_agent(agent, f"is certified {listed(periods)}", "certificates")

    def _strain(self, agent: int) -> Told:
        limit = self._problem.agents[agent].strain_limit
        return self._on_agent(agent, f"may take a strain of at most {limit:.12g} in a shift", "strain_limit")

    def _capacity(self, index: int) -> Told:
        name, capacity = self._problem.resources[index].id, self._whole.instance.resources[index].capacity
        return f"{name} has a capacity of {capacity}.", f"resources[{index}].capacity"

    def _downtime(self, index: int) -> Told:
        closed = self._closed(int(self._whole.instance.resources[index].calendar))
        return f"{self._problem.resources[index].id} is down {closed}.", f"resources[{index}].downtime"


def _indispensable(way: ModeOption) -> set[int]:
    return {agent for role in way.roles if len(role.members) <= len(role.seats) for agent in role.members}


def _anchor(link: Link) -> str:
    return f"{link.before} {'starts' if link.kind == Link.START_TO_START else 'ends'}"
