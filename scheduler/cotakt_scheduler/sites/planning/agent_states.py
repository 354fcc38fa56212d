"""States what each agent's past leaves it with: its place and set-up, its charge, and its breaks taken."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence

from cotakt.v1 import Activity, Agent
from cotakt_models.indexed import LinkedTask
from cotakt_models.proficiency.observations import Span, spans_worked
from cotakt_models.timing.shifts import FloatingBreak
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.sites.config import DAY
from cotakt_scheduler.sites.events.activity_reports import POSITION, AgentReports, BegunActivity
from cotakt_scheduler.sites.planning.moment import Moment
from cotakt_scheduler.sites.planning.past_work import past_work, ready_for, unused

_NOUNS = {Activity.SETUP: "set-up", Activity.CHARGE: "charge", Activity.RIDE: "ride", POSITION: "position"}


class AgentStates:
    """`tasks` and `agents` are to be laid over the problem's, which it is given."""

    def __init__(self, moment: Moment, tasks: Mapping[str, LinkedTask], agents: Mapping[str, Agent]) -> None:
        self._moment, self._config, self._log = moment, moment.config, moment.state.work_log
        self._given_tasks, self._given_agents = tasks, agents
        self.tasks: dict[str, LinkedTask] = {}
        self.agents: dict[str, Agent] = {}
        self.under_way: dict[str, list[Activity]] = {}  # By the task that they are for.
        self.warnings: list[str] = []
        self._history = moment.state.history().until(moment.now)
        self._begun = self._history.activities(moment.now, moment.soon)
        self._set_ups = defaultdict[str, list[Span]](list)  # By setter.
        for name in self._log.by_agent:
            self._state_last_part(name)
        for own in self._begun.values():
            self._state_last_activity(own)
            for each in own:
                for setter in each.agents[1:]:
                    self._set_ups[setter].append((each.start, each.end))
        for name in self._config.with_battery:
            self._state_level(name)
        for name in {*self._config.with_breaks, *moment.state.agent_reports} & self._config.agents.keys():
            self._state_breaks(name)

    def _agent(self, name: str) -> Agent:
        if name not in self.agents:
            self.agents[name] = self._given_agents[name].__deepcopy__()
        return self.agents[name]

    def _add(self, label: str, crew: Sequence[str], span: Span, *about: str) -> None:
        name, span = unused(label, self._given_tasks), (min(span[0], self._moment.now), span[1])
        self.tasks[name] = past_work(self._config, name, crew, span, *about)

    def _state_last_part(self, agent: str) -> None:
        """If it was handed over or given up, the problem has no other trace of it."""
        config, own = self._config, self._log.by_agent[agent]
        if not own or (last := own[-1]).is_last or agent not in config.agents:
            return
        if last.divisible or config.needs_history:
            off = config.times_off([agent], last.start, last.end) if last.pausable else []
            start, end = [last[:2], *spans_worked([last[:2]], off)][-1]
            kind = ready_for(config, last.type) if last.divisible else last.type
            span = start, min(end, self._moment.now)
            self._add(f"{last.task} (part by {agent})", [agent], span, last.location, kind)

    def _state_last_activity(self, own: Sequence[BegunActivity]) -> None:
        config, last = self._config, own[-1]
        crew = [name for name in last.agents if not self._has_worked_since(name, last.start)]
        if not crew or (
            last.kind == Activity.SETUP and not last.type and not self._moment.state.task(last.task)
        ):
            return
        # Only a set-up changes what its agent is set up for.
        visits = self._log.by_agent.get(last.agents[0], ())
        kind, since = (visits[-1].type, visits[-1].start) if visits else (ready_for(config, last.type), 0.0)
        for each in own:
            if each.kind == Activity.SETUP and each.start >= since:
                kind = ready_for(config, each.type)
        places = [(each.start, each.location) for each in visits[-1:]]
        places += [(each.start, each.location) for each in own]
        home = config.agents[last.agents[0]].location
        location = next((place for _, place in sorted(places, reverse=True) if place), home)
        label = f"{last.agents[0]} ({_NOUNS[last.kind]})"
        self._add(label, crew, (last.start, last.end), location, kind, last.resource)
        if last.end > self._moment.now and last.kind != POSITION:
            self.under_way.setdefault(last.task or self._next_task(last), []).append(last.message())

    def _has_worked_since(self, agent: str, time: float) -> bool:
        return any(visit.start >= time for visit in self._log.by_agent.get(agent, ())[-1:])

    def _next_task(self, activity: BegunActivity) -> str:
        entries = self._moment.state.plan.select_agent(activity.agents[0])
        return next((each.assignment.task for each in entries if each.state == each.PLANNED), "")

    def _state_level(self, name: str) -> None:
        history, ends = self._history.battery(name, self._begun.get(name, ())), {}
        for step in history.steps:
            stated = self._given_tasks.get(step.task)
            ends[step.task] = (stated and stated.task.progress.end_time.seconds) or self._moment.now
        battery = self._given_agents[name].battery
        if (level := history.level(ends)) != (
            battery.level if battery.HasField("level") else battery.capacity
        ):
            self._agent(name).battery.level = level
        if level < battery.reserve - 1e-6:
            fact = f"The battery of {quote(name)} is reckoned at {level:.3g}, which is below its reserve"
            self.warnings.append(f"{fact}. Report a reading if that is wrong.")

    def _state_breaks(self, name: str) -> None:
        now, defined = self._moment.now, self._config.agents[name]
        breaks = self._config.timing_from(now).floating_breaks(defined)
        near = breaks[bisect_right(breaks, (now - DAY,)) : bisect_right(breaks, (now + DAY,))]
        taken = [each.start for each in near if each.start < now < each.end and self._had_room(name, each)]
        if reported := self._moment.state.agent_reports.get(name, AgentReports()).last_break:
            start, end = reported
            if due := next((each for each in near if each.start - each.length < start < each.end), None):
                taken, end = [*taken, due.start], end or start + due.length
            if end > max(now, start) and not self._has_worked_since(name, start):
                self._agent(name).absences.add(
                    start_time={"seconds": int(start)}, end_time={"seconds": int(end)}
                )
        if taken and max(taken) > defined.last_break_time.seconds:
            self._agent(name).last_break_time.FromSeconds(max(taken))

    def _had_room(self, name: str, pause: FloatingBreak) -> bool:
        """Whether the person has been free for long enough since the break could begin."""
        work = [*(visit[:2] for visit in self._log.since(name, pause.start)), *self._set_ups.get(name, ())]
        gaps = spans_worked([(pause.start, self._moment.now)], work)
        return any(end - start >= pause.length for start, end in gaps)
