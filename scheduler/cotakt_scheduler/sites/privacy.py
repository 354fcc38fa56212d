"""Exports, hides and erases what a site holds about one agent's pace."""

import json
import math
from collections import Counter
from collections.abc import Mapping

from cotakt.v1 import Agent, Event, ExportAgentDataResponse, ScheduleFilter, ScheduleSummary, Site, Task
from cotakt.v1.storage_pb2 import StoredOffers, StoredSite
from cotakt_models.errors import Fault, InputError
from cotakt_models.proficiency import Estimator
from cotakt_models.validation.audit import NANOS
from cotakt_scheduler.sites.config import etag_after
from cotakt_scheduler.sites.events.amendments import only_adds_time_off, time_off_in
from cotakt_scheduler.sites.events.index import ACTIVITY, AGENT, AMENDMENT, DEFINING, PINNING, TASK, Fact
from cotakt_scheduler.sites.events.observations import proficiencies
from cotakt_scheduler.sites.events.retention import run_groups
from cotakt_scheduler.sites.live_holds import live_holds
from cotakt_scheduler.sites.planner_records import PlannerRecords
from cotakt_scheduler.sites.planning.entries import planned_task
from cotakt_scheduler.sites.plans import PublishedPlan
from cotakt_scheduler.sites.snapshots import load, stored_site
from cotakt_scheduler.sites.state import SiteState

_TIMING = ("task_started", "task_paused", "task_resumed", "task_progressed", "task_failed")
_CHOOSING = (*PINNING, "task_refused", "task_reserved")


def export(state: SiteState, agent: str, clock: float) -> ExportAgentDataResponse:
    """All that the site holds about `agent`, without other agents' paces."""
    runs = _run_keys(state)
    worked = _tasks_worked(state, agent, runs)
    events = [
        fact.event
        for fact in sorted(state.event_index.by_id.values())
        if (fact.subject[0] == TASK and runs.get(fact.id, fact.subject[1]) in worked)
        or _mentions(fact, agent)
        or _is_author(agent, fact)
    ]
    for event in events:
        if task := _defined(event):
            _drop_paces(task, {pace.agent for pace in task.paces} - {agent})
    return ExportAgentDataResponse(
        agent=state.config.agents.get(agent),
        events=events,
        proficiencies=proficiencies(state.estimator, state.now(clock), agent),
        estimator_json=json.dumps(state.estimator.export(agent)),
        tasks=state.plan.select(ScheduleFilter(agent=agent)).values(),
        holds=state.plan.select_holds(ScheduleFilter(agent=agent)).values(),
        planner=next((each for each in state.planners.stored().planners if each.planner == agent), None),
        approvals=[each for each in state.planners.approvals if agent in (each.planner, each.approver)],
    )


def erased(state: SiteState, agent: str, *, keep_learning: bool = False) -> bytes:
    """A snapshot without the agent's pace or anything that it could be worked out from.

    It replaces the site's whole log. Events keep their ids, so that a repeat does not bring them back.
    """
    stored, estimator = stored_site(state), Estimator.from_state(state.estimator.to_state())
    estimator.erase(agent)
    stored.proficiency = json.dumps(estimator.to_state())
    (planners := PlannerRecords(stored.values)).erase(agent)
    stored.values.CopyFrom(planners.stored())
    in_hand = {name for name, task in state.open.items() if agent in task.crew}
    runs = _run_keys(state)
    past = _tasks_worked(state, agent, runs) - in_hand
    back = -1 if in_hand else _last_return(state, agent)  # Work in hand has its outages taken off.
    holds = {name: each for name, each in live_holds(state).items() if not each.is_over}
    current = {(each.task.task.id, name) for name, each in holds.items()}
    for index, fact in enumerate(state.event_index.by_id.values()):
        blanked = _blanked(fact, agent, back, state, runs) or _past_choice(fact, agent, current, runs)
        event = blanked or _scrubbed(fact, agent, past, state, runs)
        if _is_author(agent, fact):
            (event := event or fact.event).ClearField("author")
        if event:
            stored.events[index] = event.SerializeToString()
            stored.scrubbed_events.append(fact.id)
    for name in [name for name, holder in state.holds.planned.items() if holder == agent]:
        del stored.planned_holders[name]
    # The starts that showed whom a hold keeps may be gone.
    stored.planned_holders.update(
        {n: h.hold.agent for n, h in holds.items() if h.is_under_way and h.hold.agent}
    )
    for entry in stored.site.definition.agents:
        if entry.id == agent and (entry.duration_factors or entry.duration_spreads):
            _clear_paces(entry)
            stored.site.etag = etag_after("", Site(etag=stored.site.etag))
    if not keep_learning and agent in state.config.agents.keys() - state.config.unlearnt:
        stored.site.settings.learning_disabled_agents.append(agent)
        stored.site.etag = etag_after("", Site(etag=stored.site.etag))
    stored.site.revision += 1
    # Planned lengths show the pace too. The agent's tasks are unplaced until the next plan.
    own, old = state.plan.select(ScheduleFilter(agent=agent)), state.plan.summary
    summary = ScheduleSummary(version=old.version + 1, plan_time=old.plan_time, cost=old.cost)
    tasks = {name: task for name, task in state.plan.tasks.items() if name not in own}
    tasks |= {name: planned_task(state.open[name], None) for name in state.open.keys() & own}
    # So do the holds that keep the agent, or that begin or end with one of those tasks.
    unaffected = {n for n, h in holds.items() if own.keys().isdisjoint((h.hold.first, h.hold.last))}
    kept = {
        name: hold for name, hold in state.plan.holds.items() if name in unaffected and hold.agent != agent
    }
    rest = PublishedPlan(summary, tasks, kept)
    del stored.changes[:]
    # Offers and old places are parts of earlier schedules.
    stored.offers.CopyFrom(StoredOffers(bookings=state.offers.bookings.values()))
    stored.ClearField("displacements")
    del stored.decisions[:]
    stored.decisions.extend(state.decisions.without(agent).kept)
    state.assumptions.without(agent).write(stored)
    del stored.paces[:]  # The others' too, since the team's curve had the agent's part.
    stored.changes.append(rest.change_from(None))
    for task in stored.changes[0].tasks:
        if task.override.author == agent:
            task.override.ClearField("author")
    if state.ledger.names():
        _keep_stock(stored, state)
    return stored.SerializeToString()


def _keep_stock(stored: StoredSite, state: SiteState) -> None:
    """Makes up for what the starts that were erased had taken. An open task will take its part again."""
    after, owed = load(stored.SerializeToString()), Counter[str]()
    for name, task in state.open.items():
        if task.stock_changes and name in after.open:
            mode = task.task.modes[task.last_mode]
            owed.update(after.open[name].still_needs(mode))
            owed.subtract(task.still_needs(mode))
    for name in sorted(state.ledger.names()):
        if units := state.ledger.level(name) + owed[name] - after.ledger.level(name):
            after.ledger.correct(name, units, after.event_index)
    del stored.materials[:]
    stored.materials.extend(after.ledger.stored())


def hide_paces(site: Site) -> None:
    """Remove people's paces from the site's agents and tasks. Those of robots and equipment stay."""
    robots = {agent.id for agent in site.definition.agents if agent.kind != Agent.HUMAN}
    for agent in site.definition.agents:
        if agent.kind == Agent.HUMAN:
            _clear_paces(agent)
    for task in site.definition.tasks:
        _drop_paces(task, {pace.agent for pace in task.paces} - robots)


def keep_paces(agents: list[Agent], state: SiteState) -> None:
    """Put the stored paces back into `agents`, which come from a caller who was not shown them."""
    for index, agent in enumerate(agents):
        if (old := state.config.agents.get(agent.id)) and old.kind == Agent.HUMAN:
            if agent.kind in (Agent.ROBOT, Agent.EQUIPMENT):  # Their paces are shown to all.
                cause = "making a person a robot or equipment needs the role `pace`"
                raise InputError([Fault(f"definition.agents[{index}].kind", cause)])
            if not agent.duration_factors:
                agent.duration_factors.update(old.duration_factors)
            if not agent.duration_spreads:
                agent.duration_spreads.extend(old.duration_spreads)


def _clear_paces(agent: Agent) -> None:
    agent.ClearField("duration_factors")
    agent.ClearField("duration_spreads")


def _scrubbed(
    fact: Fact, agent: str, past: set[str], state: SiteState, runs: Mapping[str, str]
) -> Event | None:
    kind, name = fact.subject
    key = runs.get(fact.id, name)
    if fact.kind in DEFINING:
        event = fact.event
        return event if (task := _defined(event)) and _drop_paces(task, {agent}) else None
    if fact.kind == "step_reported" and _mentions(fact, agent):
        report = (event := fact.event).step_reported
        if agent in getattr(state.open.get(f"{report.order}/{report.step}"), "crew", ()):
            return None
        for field in "agents", "start_time", "end_time":
            report.ClearField(field)
        return event
    if fact.kind == "task_overridden" and (event := fact.event).task_overridden.author == agent:
        event.task_overridden.ClearField("author")
        return event
    if kind != TASK or key not in past or fact.kind not in _TIMING:
        return None
    no_effect = Event(id=fact.id, time={"seconds": 1}, task_resumed={"task": name})
    worked = state.task(key)
    if not worked or not (worked.is_open or set(worked.crew) - {agent}):
        return no_effect
    # An open task keeps its units done, and colleagues keep their attempt.
    if fact.kind != "task_started":
        return None
    if not worked.attempt or fact.time / NANOS < worked.attempt.start:
        return no_effect
    if not _mentions(fact, agent):
        return None
    event, standing = fact.event, state.event_index.standing(fact.subject)
    starts = [each for each in standing if each.kind == fact.kind and runs.get(each.id, name) == key]
    # With nobody in an earlier crew, the attempt still counts as handed over, and teaches nothing.
    event.task_started.agents[:] = [other for other in worked.crew if other != agent and fact == starts[-1]]
    return event


def _run_keys(state: SiteState) -> dict[str, str]:
    """By event, the key of the earlier run that it belongs to."""
    return {
        fact.id: run.key
        for name, runs in state.earlier.by_id.items()
        for run, facts in zip(runs, run_groups(state.event_index.by_subject[TASK, name], runs), strict=False)
        for fact in facts
    }


def _blanked(fact: Fact, agent: str, back: int, state: SiteState, runs: Mapping[str, str]) -> Event | None:
    """What replaces a past outage or absence, a break, an activity, or a choice on a closed task."""
    name = fact.subject[1]
    if fact.subject == (AGENT, agent) and fact.time <= back:
        return Event(id=fact.id, time={"seconds": 1}, tick={})
    if fact.subject == (AMENDMENT, agent) and only_adds_time_off(event := fact.event):
        now = state.plan.summary.plan_time.seconds
        if fact.kind == "agent_changed" and all(each.end_time.seconds <= now for each in time_off_in(event)):
            return Event(id=fact.id, time={"seconds": 1}, tick={})
    if fact.subject[0] == ACTIVITY and fact.kind != "battery_read" and _mentions(fact, agent):
        if name == agent:
            return Event(id=fact.id, time={"seconds": 1}, tick={})
        event = fact.event  # The machine stays set up, by nobody.
        del getattr(event, fact.kind).agents[1:]
        return event
    if (
        fact.kind in _CHOOSING
        and _mentions(fact, agent)
        and not _may_be_planned(state, runs.get(fact.id, name))
    ):
        return Event(id=fact.id, time={"seconds": 1}, task_resumed={"task": name})
    return None


def _past_choice(
    fact: Fact, agent: str, current: set[tuple[str, str]], runs: Mapping[str, str]
) -> Event | None:
    """An event with no effect, to replace one that gave the agent to a hold which is not `current`."""
    if fact.kind != "hold_assigned" or (choice := fact.event.hold_assigned).agent != agent:
        return None
    if (runs.get(fact.id, choice.task), choice.hold) in current:
        return None
    return Event(id=fact.id, time={"seconds": 1}, task_resumed={"task": choice.task})


def _may_be_planned(state: SiteState, task: str) -> bool:
    return task in state.open or task in state.unknown


def _last_return(state: SiteState, agent: str) -> int:
    """When the agent last came back and stayed, in nanoseconds, or -1."""
    facts = state.event_index.standing((AGENT, agent))
    downs = {fact.time for fact in facts if fact.kind == "went_down"}
    spans = state.outages.get((AGENT, agent), ())
    # A return may have ended only the outage of another source.
    since = min((first for first, last in spans if last == math.inf), default=math.inf)
    return max((f.time for f in facts if f.time not in downs and f.time / NANOS < since), default=-1)


def _tasks_worked(state: SiteState, agent: str, runs: Mapping[str, str]) -> set[str]:
    starts = (fact for fact in state.event_index.by_id.values() if fact.kind == "task_started")
    return {runs.get(fact.id, fact.subject[1]) for fact in starts if _mentions(fact, agent)}


def _is_author(agent: str, fact: Fact) -> bool:
    return agent.encode() in fact.data and fact.event.author == agent


def _mentions(fact: Fact, agent: str) -> bool:
    if agent.encode() not in fact.data:
        return False
    event = fact.event
    if task := _defined(event):
        demands = [*(role for mode in task.modes for role in mode.crew), *getattr(event, fact.kind).holds]
        named = [name for each in demands for name in (each.agent, *each.barred_agents)]
        return agent in (*named, *task.pinned_agents, *(pace.agent for pace in task.paces))
    if fact.kind == "agent_changed":
        return agent == fact.subject[1]
    detail = getattr(event, fact.kind)
    return agent in (
        *getattr(detail, "agents", ()),
        *getattr(detail, "assigned", {}).values(),
        getattr(detail, "agent", None),
        getattr(detail, "author", None),
    )


def _defined(event: Event) -> Task | None:
    kind = event.WhichOneof("kind") or ""
    return getattr(event, kind).task if kind in DEFINING else None


def _drop_paces(task: Task, agents: set[str]) -> bool:
    indices = [index for index, pace in enumerate(task.paces) if pace.agent in agents]
    for index in reversed(indices):
        del task.paces[index]
    return bool(indices)
