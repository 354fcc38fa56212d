"""The rules over all the work of one agent."""

from bisect import bisect_right
from collections import defaultdict

from cotakt.v1 import Rule
from cotakt_scheduler.checker.facts import STRAIN_SCALE, AgentFacts, Facts, PlacedTask
from cotakt_scheduler.checker.findings import Findings
from cotakt_scheduler.checker.seconds import FOREVER, ROUNDING, covers, nearest, within
from cotakt_scheduler.support.wording import length


def by_start(work: PlacedTask) -> int:
    """A milestone goes before other work that starts in its second. Milestones that tie stay as listed."""
    return 2 * work.start + (work.start < work.end)


def by_end(work: PlacedTask) -> int:
    return 2 * work.end + (work.start == work.end)


def work_by_agent(facts: Facts, planned: list[PlacedTask]) -> dict[AgentFacts, list[PlacedTask]]:
    """Each agent's work, less milestones with no location: the started first, and each part in time order."""
    routes: dict[AgentFacts, list[PlacedTask]] = {agent: [] for agent in facts.agents.values()}
    for work in sorted(facts.started.values(), key=by_end) + sorted(planned, key=by_start):
        if work.start < work.end or work.is_visit:
            for agent in work.crew:
                route = routes[agent]
                if not route or route[-1] is not work:
                    route.append(work)
    return routes


def check_route(facts: Facts, agent: AgentFacts, route: list[PlacedTask], found: Findings) -> int:
    """It does one task at a time, with travel and changeover between. Returns its seconds of travel."""
    travel_between, changeover_between = facts.timing.exact_travel, facts.timing.changeover
    name, free, here, travelled = agent.id, facts.now, agent.location, 0
    last: PlacedTask | None = None
    for work in route:
        start, end, task, _, _, _, started = work
        if not started:
            travel = travel_between(name, here, task.location)
            changeover = changeover_between(name, last.task.type, task.type) if last else 0
            if travel:
                travelled += nearest(travel)
            # With no task or journey before it, an early start breaks only the release.
            if start < free + changeover + travel - ROUNDING and (last or travel > ROUNDING):
                _report_unready(name, last, work, free, nearest(travel), changeover, found)
            elif last and changeover and not covers(agent.windows, free, start):
                _check_changeover(agent, last, work, changeover, found)
        if last is None or end >= free:
            last, free, here = work, end, task.location
    return travelled


def _report_unready(
    name: str,
    last: PlacedTask | None,
    work: PlacedTask,
    free: int,
    travel: int,
    changeover: int,
    found: Findings,
) -> None:
    task, missing = work.task.id, free + travel + changeover - work.start
    if last and work.start < free:
        description = (
            f"{name} starts {task} at {found.time(work.start)}, while still busy with {last.task.id}."
        )
    else:
        parts = (("travel", travel), ("changeover", changeover))
        needs = " and ".join(f"{length(seconds)} of {what}" for what, seconds in parts if seconds)
        when = f"between {last.task.id} and {task}" if last else f"before {task}"
        description = f"{name} needs {needs} {when}, and is {length(missing)} short."
    tasks = [last.task.id, task] if last else [task]
    found.add(Rule.RULE_AGENT, description, tasks, agents=[name], excess=missing)


def _check_changeover(
    agent: AgentFacts, last: PlacedTask, work: PlacedTask, changeover: int, found: Findings
) -> None:
    """A changeover stops while the agent is off."""
    at_work = sum(end - start for start, end in within(agent.windows, last.end, work.start))
    if at_work < changeover:
        found.add(
            Rule.RULE_AGENT,
            f"{agent.id} needs {length(changeover)} of changeover between {last.task.id} and {work.task.id}, "
            f"but is at work for {length(at_work)} of the time between them.",
            [last.task.id, work.task.id],
            agents=[agent.id],
            excess=changeover - at_work,
        )


def check_strain(agent: AgentFacts, route: list[PlacedTask], found: Findings) -> None:
    """Unstarted work takes no shift past the person's limit."""
    if agent.strain_limit is None:
        return
    by_shift: dict[int, list[PlacedTask]] = defaultdict(list)
    for work in route:
        if work.strain and (begun := bisect_right(agent.shift_starts, work.start)):
            by_shift[agent.shift_starts[begun - 1]].append(work)
    for shift_start, shift in by_shift.items():
        strain = sum(work.strain for work in shift)
        if strain > agent.strain_limit and not shift[-1].started:
            when = "" if shift_start == -FOREVER else f" in the shift from {found.time(shift_start)}"
            found.add(
                Rule.RULE_STRAIN,
                f"{agent.id} has a strain of {strain / STRAIN_SCALE:.12g}{when}, "
                f"above their limit of {agent.strain_limit / STRAIN_SCALE:.12g}.",
                [work.task.id for work in shift],
                agents=[agent.id],
            )
